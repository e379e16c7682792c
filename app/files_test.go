package app_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"lookback/app/apptest"
	"lookback/app/browse"
	"lookback/app/change"
	"lookback/app/files"
	"lookback/app/keep"
	"lookback/app/naming"
	"lookback/engines"
	"lookback/engines/errs"
	"lookback/preview/duck"
	"lookback/preview/ducktest"
)

func loadLines(t *testing.T, w *apptest.Workspace, request files.LoadRequest, lines ...string) (files.Loaded, error) {
	request.Table, request.Path = apptest.Ref("prices"), apptest.File(t, lines...)
	return w.Files.Load(t.Context(), request)
}

func parquetOf(t *testing.T, query string) string {
	path := filepath.Join(t.TempDir(), "rows.parquet")
	_, err := ducktest.Work(t).Exec(t.Context(), "COPY ("+query+") TO "+duck.Literal(path))
	require.NoError(t, err)
	return path
}

func differingRows(t *testing.T, w *apptest.Workspace, table string) int64 {
	t.Helper()
	d, err := w.Browse.OpenDiff(t.Context(), browse.DiffRequest{Table: apptest.Ref(table)})
	require.NoError(t, err)
	defer d.Close()
	return d.DifferingRows()
}

func exportOf(t *testing.T, w *apptest.Workspace, request browse.ViewRequest, name string) string {
	t.Helper()
	view, err := w.Browse.OpenView(t.Context(), request)
	require.NoError(t, err)
	defer view.Close()
	exported, err := w.Files.Export(t.Context(), view, files.ExportRequest{Path: filepath.Join(t.TempDir(), name)})
	require.NoError(t, err)
	require.Equal(t, view.TotalRows, exported.Rows)
	return exported.File
}

func TestTheSameDataNeverDiffsAsChanged(t *testing.T) {
	w := apptest.New(t)
	w.Write("prices", "id,price,day", "1,1234.5,2026-01-31", "2,2,2026-04-03")
	portuguese := []string{"Preços", " ID ;Price;DAY", "2;2,000;03/04/2026", "1;1.234,50;31/01/2026"}
	w.Write("prices", portuguese...)
	require.Zero(t, differingRows(t, w, "prices"))

	for _, name := range []string{"a.csv", "a.xlsx", "a.jsonl", "a.parquet"} {
		_, err := w.Files.Load(t.Context(), files.LoadRequest{Table: apptest.Ref("prices"), Path: exportOf(t, w, browse.ViewRequest{Table: apptest.Ref("prices")}, name)})
		require.NoError(t, err)
		require.Zero(t, differingRows(t, w, "prices"), name)
	}

	for _, step := range []struct {
		row  string
		want int64
	}{{"3;0,125;01/01/2026", 1}, {"3;n/a;soon", 1}, {"3;n/a;soon", 0}, {"3;7;01/01/2026", 1}} {
		w.Write("prices", append(portuguese, step.row)...)
		require.Equal(t, step.want, differingRows(t, w, "prices"), step.row)
	}
}

func TestOverridesAreRememberedPerTable(t *testing.T) {
	w := apptest.New(t)
	options := files.ReadOptions{Decimal: ",", Skip: new(1), Types: map[string]string{"code": "text", "gone": "text"}}
	_, err := loadLines(t, w, files.LoadRequest{Options: options}, "a;b;c", "code;n;gone", "7;1.234;1")
	require.NoError(t, err)
	for range 2 {
		loaded, err := loadLines(t, w, files.LoadRequest{}, "a;b", "code;n", "8;2.000")
		require.NoError(t, err)
		require.Contains(t, loaded.Notes[0].String(), "--decimal comma --skip 1 --type code=VARCHAR")
		require.Equal(t, []string{"8|2000"}, w.Rows("prices", ""))
	}

	_, err = loadLines(t, w, files.LoadRequest{}, "code;n", "8;1", "9;2")
	apptest.RequireCode(t, errs.BadInput, err, "--skip auto")
	_, err = loadLines(t, w, files.LoadRequest{}, "a;b", "code;n", "8;1.5")
	apptest.RequireCode(t, errs.BadInput, err, "--decimal auto")
	loaded, err := loadLines(t, w, files.LoadRequest{Options: files.ReadOptions{Decimal: files.Auto, Skip: new(-1)}}, "code;n", "8;1.5")
	require.NoError(t, err)
	require.Equal(t, []string{"--type code=VARCHAR", "--type gone=VARCHAR"}, loaded.Options.Flags())

	w.Write("other", "code;n", "7;1.234")
	require.Equal(t, []string{"7|1.234"}, w.Rows("other", ""))
}

func TestAppendingNeverRounds(t *testing.T) {
	w := apptest.New(t)
	w.Write("prices", "n", "1.25")
	_, err := loadLines(t, w, files.LoadRequest{Append: true, Options: files.ReadOptions{Types: map[string]string{"n": "int"}}}, "n", "3")
	apptest.RequireCode(t, errs.ColumnsChanged, err, `"n"`)

	w.Write("whole", "n", "3")
	_, err = w.Files.Load(t.Context(), files.LoadRequest{Table: apptest.Ref("prices"), Append: true, Path: exportOf(t, w, browse.ViewRequest{Table: apptest.Ref("whole")}, "a.parquet")})
	require.NoError(t, err)
	w.Append("prices", "n", "0.125")
	require.Equal(t, []string{"0.125", "1.250", "3.000"}, w.Rows("prices", ""))
}

func TestPreviewAndComparisonStoreNothing(t *testing.T) {
	w := apptest.New(t)
	w.Write("prices", "id,price", "1,1")
	revision, err := w.Workspace.Revision(t.Context())
	require.NoError(t, err)
	stored, err := os.ReadDir(filepath.Join(w.Home(), "store"))
	require.NoError(t, err)
	earlier, later := apptest.File(t, "id,price", "1,1.5", "2,2"), apptest.File(t, "ID;price", "1;1,50", "2;2,25")

	preview, err := w.Files.PreviewLoad(t.Context(), files.LoadRequest{Table: apptest.Ref("prices"), Path: later}, 1)
	require.NoError(t, err)
	require.Equal(t, []string{"1|1.50"}, ducktest.Lines(preview.Rows))
	require.EqualValues(t, 2, preview.FileRows)
	require.Equal(t, "BIGINT", preview.ColumnChanges[0].TypeBefore)

	d, err := w.Files.OpenComparison(t.Context(), files.CompareRequest{Before: earlier, After: later})
	require.NoError(t, err)
	defer d.Close()
	require.Equal(t, []int64{0, 0, 1, 1}, []int64{d.Added, d.Removed, d.Changed, d.Unchanged})
	_, err = w.Files.ExportDiff(t.Context(), d, files.DiffExportRequest{ExportRequest: files.ExportRequest{Path: earlier}})
	apptest.RequireCode(t, errs.BadInput, err, "one of the files")

	revisionNow, err := w.Workspace.Revision(t.Context())
	require.NoError(t, err)
	require.Equal(t, revision, revisionNow)
	storedNow, err := os.ReadDir(filepath.Join(w.Home(), "store"))
	require.NoError(t, err)
	require.Len(t, storedNow, len(stored))
}

func TestAComparedFileThatChangesNeverShowsOtherRows(t *testing.T) {
	w := apptest.New(t)
	earlier := parquetOf(t, "SELECT 1 AS id, 'tea' AS item")
	for _, atOnce := range []bool{false, true} {
		later := parquetOf(t, "SELECT 1 AS id, 'milk' AS item")
		d, err := w.Files.OpenComparison(t.Context(), files.CompareRequest{Before: earlier, After: later, ReadAtOnce: atOnce})
		require.NoError(t, err)
		require.NoError(t, os.Rename(parquetOf(t, "SELECT 1 AS id, 'salt' AS item"), later))

		result, err := d.Result(t.Context(), 0, 10, "")
		_, exportErr := w.Files.ExportDiff(t.Context(), d, files.DiffExportRequest{ExportRequest: files.ExportRequest{Path: filepath.Join(t.TempDir(), "diff.csv")}})
		d.Close()
		if atOnce {
			require.ErrorContains(t, err, "changed while")
			require.ErrorContains(t, exportErr, "changed while")
		} else {
			require.NoError(t, errors.Join(err, exportErr))
			require.Equal(t, "milk", result.Rows[0].After["item"].Text)
		}
	}
}

func TestExportFollowsTheView(t *testing.T) {
	w := apptest.New(t)
	first := w.Write("prices", "id", "1", "2", "10")
	w.Write("prices", "id", "7")
	content, err := os.ReadFile(exportOf(t, w, browse.ViewRequest{
		Table: apptest.Ref("prices"), Snapshot: first,
		Filters: []engines.Filter{{Column: "id", Op: engines.Greater, Value: "1"}}, Sort: []engines.Sort{{Column: "id", Descending: true}},
	}, "a.csv"))
	require.NoError(t, err)
	require.Equal(t, "id\n10\n2\n", string(content))
}

func TestABundleOpensReadOnlyElsewhere(t *testing.T) {
	here, there := apptest.New(t), apptest.New(t)
	first := here.Write("prices", "id,n", "1,1", "2,2")
	_, err := here.Keep.Hold(t.Context(), keep.HoldRequest{Table: apptest.Ref("prices"), Snapshot: first, Name: "before"})
	require.NoError(t, err)
	skipped := here.Write("prices", "id,n", "1,1", "2,3")
	last := here.Write("prices", "id,n", "1,1", "2,4")
	path := filepath.Join(t.TempDir(), "evidence.lookback")
	_, err = here.Files.CreateBundle(t.Context(), files.BundleRequest{Table: apptest.Ref("prices"), Path: path, Snapshots: []string{naming.Current, "before", first}})
	require.NoError(t, err)

	var opened files.OpenedBundle
	for range 2 {
		opened, err = there.Files.OpenBundle(t.Context(), path, "")
		require.NoError(t, err)
		require.Equal(t, "evidence/prices", opened.Table)
	}
	require.Contains(t, opened.Notes[0].String(), "several writes")
	history := there.History(opened.Table)
	require.Equal(t, last, history.CurrentSnapshotID)
	require.Len(t, history.Snapshots, 2)
	require.Equal(t, "before", history.Snapshots[1].Label)
	require.Equal(t, []string{"1|1", "2|2"}, there.Rows(opened.Table, "before"))
	require.Equal(t, []string{"1|1", "2|4"}, there.Rows(opened.Table, ""))
	require.EqualValues(t, 1, differingRows(t, there, opened.Table))

	ref := apptest.Ref(opened.Table)
	_, err = there.Browse.OpenView(t.Context(), browse.ViewRequest{Table: ref, Snapshot: skipped})
	apptest.RequireCode(t, errs.NotFound, err)
	_, err = there.Files.Load(t.Context(), files.LoadRequest{Table: ref, Path: apptest.File(t, "id,n")})
	apptest.RequireCode(t, errs.Unsupported, err, "read-only")
	_, err = there.Files.OpenBundle(t.Context(), path, naming.LocalProject)
	apptest.RequireCode(t, errs.AlreadyExists, err)
	restored, err := there.Change.Restore(t.Context(), change.RestoreRequest{Table: ref, Snapshot: first})
	require.NoError(t, err)
	require.Equal(t, []string{"1|1", "2|2"}, there.Rows(restored.Table, ""))
}
