package app_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"lookback/app/apptest"
	"lookback/app/ask"
	"lookback/app/audit"
	"lookback/app/browse"
	"lookback/app/change"
	"lookback/app/health"
	"lookback/app/keep"
	"lookback/app/projects"
	"lookback/app/source"
	"lookback/engines"
	"lookback/engines/errs"
	"lookback/engines/say"
	"lookback/engines/testserver"
	"lookback/preview/ducktest"
)

// catalogLake is a workspace with the project lake on the reference catalog, behind a gateway.
type catalogLake struct {
	*apptest.Workspace
	t  *testing.T
	db *testserver.Lake
	// fault, once set, gets every request.
	fault atomic.Pointer[catalogFault]
}

type catalogFault func(w http.ResponseWriter, r *http.Request, catalog http.Handler)

func newCatalogLake(t *testing.T, fault catalogFault) *catalogLake {
	l := &catalogLake{t: t, db: testserver.NewLake(t, false)}
	l.fault.Store(&fault)
	connection := l.db.Gateway(t, func(w http.ResponseWriter, r *http.Request, catalog http.Handler) {
		if fault := *l.fault.Load(); fault != nil {
			fault(w, r, catalog)
		} else {
			catalog.ServeHTTP(w, r)
		}
	})
	l.Workspace = apptest.New(t)
	_, err := l.Projects.Add(t.Context(), projects.Request{Name: "lake", Connection: &connection})
	require.NoError(t, err)
	return l
}

func (l *catalogLake) insert(table, values string) string {
	l.db.Python(l.t, "lake.insert(*args)", table, values)
	return l.History("lake/" + table).CurrentSnapshotID
}

func (l *catalogLake) create(table, values string) string {
	l.db.Python(l.t, "lake.create_like(*args)", table, "SELECT 1::BIGINT AS id, '' AS item, 1::BIGINT AS price")
	return l.insert(table, values)
}

func (l *catalogLake) requireLive(table string, want ...string) {
	l.t.Helper()
	require.Equal(l.t, want, slices.Sorted(slices.Values(ducktest.Lines(l.db.Read(l.t, table)))))
}

// goDownAfter lets the first request with some text take effect, and answers neither it nor any later one.
func (l *catalogLake) goDownAfter(text string) {
	var down atomic.Bool
	l.fault.Store(new(catalogFault(func(w http.ResponseWriter, r *http.Request, catalog http.Handler) {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		if strings.Contains(string(body), text) && !down.Swap(true) {
			catalog.ServeHTTP(httptest.NewRecorder(), r)
		}
		if down.Load() {
			panic(http.ErrAbortHandler)
		}
		catalog.ServeHTTP(w, r)
	})))
}

var confirmedSales = change.Request{Table: lakeSales, Confirm: "sales"}

func TestMendsOnIceberg(t *testing.T) {
	l := newCatalogLake(t, nil)
	good := l.create("sales", "VALUES (1, 'tea', 10), (2, 'jam', 20)")
	l.db.Python(t, "lake.rewrite(*args)", "sales", "SELECT id, upper(item) AS item, price * 100 AS price FROM rows")
	bad := l.History("lake/sales").CurrentSnapshotID
	doubled := l.insert("sales", "VALUES (3, 'egg', 30), (3, 'egg', 30)")

	_, err := l.Change.UndoWrite(t.Context(), change.UndoWriteRequest{Request: confirmedSales, Snapshot: doubled, Part: change.Duplicates})
	require.NoError(t, err)
	l.requireLive("sales", "1|TEA|1000", "2|JAM|2000", "3|egg|30")

	key := []string{"id"}
	_, err = l.Change.UndoWrite(t.Context(), change.UndoWriteRequest{Request: confirmedSales, Snapshot: bad, Part: change.Cells, Columns: []string{"price"}, Key: key})
	require.NoError(t, err)
	l.requireLive("sales", "1|TEA|10", "2|JAM|20", "3|egg|30")

	first := []engines.Filter{{Column: "id", Op: engines.Equal, Value: "1"}}
	_, err = l.Change.RestoreRows(t.Context(), change.RestoreRowsRequest{Request: confirmedSales, Snapshot: good, Filters: first, Key: key})
	require.NoError(t, err)
	l.requireLive("sales", "1|tea|10", "2|JAM|20", "3|egg|30")

	_, err = l.Change.Undo(t.Context(), confirmedSales)
	require.NoError(t, err)
	l.insert("sales", "VALUES (4, 'oil', 40)")
	l.requireLive("sales", "1|TEA|10", "2|JAM|20", "3|egg|30", "4|oil|40")
}

func TestAllOrNothingOnIcebergIsOneCommitWhereTheCatalogOffersIt(t *testing.T) {
	withoutTransactions := func(w http.ResponseWriter, r *http.Request, catalog http.Handler) {
		testserver.HideFromReply(w, r, catalog, "transactions/commit")
	}
	for way, fault := range map[change.Togetherness]catalogFault{change.OneCommit: nil, change.TakeBack: withoutTransactions} {
		l := newCatalogLake(t, fault)
		l.create("sales", "VALUES (1, 'tea', 10)")
		l.db.Create(t, "stock", ducktest.Columns("id BIGINT"))
		_, err := l.Keep.CreateCheckpoint(t.Context(), keep.CheckpointRequest{Project: "lake", Name: "before"})
		require.NoError(t, err)
		l.insert("sales", "VALUES (2, 'jam', 20)")
		l.insert("stock", "VALUES (7)")

		request := change.ProjectRequest{Project: "lake", Confirm: "lake"}
		restored, err := l.Change.RestoreAll(t.Context(), change.RestoreAllRequest{ProjectRequest: request, Label: "before", AllOrNothing: true})
		require.NoError(t, err)
		require.Equal(t, way, restored.AllOrNothing)
		l.requireLive("sales", "1|tea|10")
		l.requireLive("stock")

		_, err = l.Change.UndoAll(t.Context(), request)
		require.NoError(t, err)
		l.requireLive("sales", "1|tea|10", "2|jam|20")
		l.requireLive("stock", "7")
	}
}

func TestAMendOnIcebergThatWasCutOffIsSettledAndCanBeUndone(t *testing.T) {
	l := newCatalogLake(t, nil)
	l.create("sales", "VALUES (1, 'tea', 10)")
	bad := l.insert("sales", "VALUES (2, 'jam', 20)")
	l.goDownAfter("add-snapshot")
	_, err := l.Change.UndoWrite(t.Context(), change.UndoWriteRequest{Request: confirmedSales, Snapshot: bad})
	apptest.RequireCode(t, errs.OutcomeUnknown, err)
	l.requireLive("sales", "1|tea|10")

	l.fault.Store(new(catalogFault(nil)))
	_, err = apptest.New(t, apptest.At(l.Home())).Change.Undo(t.Context(), confirmedSales)
	require.NoError(t, err)
	l.requireLive("sales", "1|tea|10", "2|jam|20")
}

func TestACopyOfAnIcebergTableIsReadOfflineAndReplacesIt(t *testing.T) {
	l := newCatalogLake(t, nil)
	good := l.create("sales", "VALUES (1, 'tea', 10)")
	_, err := l.Keep.Pull(t.Context(), keep.PullRequest{Table: lakeSales})
	require.NoError(t, err)

	l.fault.Store(new(catalogFault(func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		w.WriteHeader(http.StatusServiceUnavailable)
	})))
	require.Equal(t, []string{"1|tea|10"}, l.Rows("lake/sales", good))
	l.fault.Store(new(catalogFault(nil)))

	l.db.Drop(t, "sales")
	_, err = apptest.New(t, apptest.At(l.Home())).Change.Replace(t.Context(), change.ReplaceRequest{Request: confirmedSales, Snapshot: good})
	require.NoError(t, err)
	l.requireLive("sales", "1|tea|10")
}

func TestHealthOnIceberg(t *testing.T) {
	l := newCatalogLake(t, nil)
	load := func(night int) string {
		return fmt.Sprintf("SELECT range + %d, if(range %% 3 = 0, 'tea', 'jam'), 10 + range %% 37 FROM range(60)", 60*night)
	}
	l.create("sales", load(0))
	for night := 1; night < 9; night++ {
		l.insert("sales", load(night))
	}
	l.db.Update(t, "sales", "price = price * 100", "id < 160")
	l.db.Compact(t, "sales")
	report, err := l.Health.Report(t.Context(), health.Request{Project: "lake"})
	require.NoError(t, err)
	require.Len(t, report.Tables[0].Findings, 1)
	require.Equal(t, `"price" is 100 times what it was, in all 160 changed rows`, report.Tables[0].Findings[0].Message.String())
}

func TestADiffOnIcebergAllowsForDeleteFiles(t *testing.T) {
	l := newCatalogLake(t, nil)
	first := l.create("sales", "VALUES (1, 'tea', 10), (2, 'jam', 20), (3, 'egg', 30), (4, 'oil', 40)")
	l.db.Delete(t, "sales", "id = 1")
	l.db.Python(t, "lake.delete_equal('sales', 'SELECT 2::BIGINT AS id')")
	l.insert("sales", "VALUES (2, 'jam', 21)")
	d, err := l.Browse.OpenDiff(t.Context(), browse.DiffRequest{Table: lakeSales, From: first})
	require.NoError(t, err)
	defer d.Close()
	require.Equal(t, [4]int64{0, 1, 1, 2}, [4]int64{d.Added, d.Removed, d.Changed, d.Unchanged})
}

func TestADiffOfARewrittenIcebergFileDoesNotDependOnItsOrder(t *testing.T) {
	const rows = "SELECT range AS id, if(range = 1, NULL, 'nan'::DOUBLE) AS ratio, [range] AS list FROM range(6)"
	for _, order := range []string{"id", "id DESC"} {
		l := newCatalogLake(t, nil)
		l.db.Python(t, "lake.create_like('sales', args[0]); lake.insert('sales', args[0])", rows)
		l.db.Python(t, "lake.rewrite('sales', args[0])",
			"SELECT if(id = 5, 9, id) AS id, if(id = 2, NULL, ratio) AS ratio, if(id = 3, [NULL], list) AS list FROM rows ORDER BY "+order)
		d, err := l.Browse.OpenDiff(t.Context(), browse.DiffRequest{Table: lakeSales})
		require.NoError(t, err)
		require.Equal(t, [4]int64{1, 1, 2, 3}, [4]int64{d.Added, d.Removed, d.Changed, d.Unchanged}, order)
		d.Close()
	}
}

func TestAnIcebergTableIsComparedWithAnyOtherAndAskedInSQL(t *testing.T) {
	l := newCatalogLake(t, nil)
	first := l.create("sales", "VALUES (1, 'tea', 10), (2, 'jam', 20)")
	l.db.Python(t, `with lake['sales'].update_schema() as u: u.rename_column('price', 'cost')
		lake.rewrite('sales', 'SELECT id, item, cost + 1 AS cost FROM rows')`)
	l.Write("mine", "id,item,amount", "1,tea,11.0", "2,jam,21.5")
	was, now := ask.Side{Table: lakeSales, Snapshot: first}, ask.Side{Table: lakeSales}
	key, dear := []string{"id"}, []engines.Filter{{Column: "cost", Op: engines.Greater, Value: "15"}}
	for name, request := range map[string]ask.CompareRequest{
		"a filter on a renamed column": {Before: was, After: now, DiffOptions: browse.DiffOptions{Key: key, Where: dear}},
		"a local table": {
			Before: now, After: ask.Side{Table: apptest.Ref("mine")},
			DiffOptions: browse.DiffOptions{Key: key, Renames: []browse.Rename{{Old: "cost", New: "amount"}}},
		},
	} {
		d, err := l.Ask.Compare(t.Context(), request)
		require.NoError(t, err, name)
		require.Equal(t, [3]int64{0, 0, 1}, [3]int64{d.Added, d.Removed, d.Changed}, name)
		d.Close()
	}

	tables := []ask.Named{{Name: "was", Side: was}}
	answer, err := l.Ask.SQL(t.Context(), ask.Question{Statement: "SELECT sum(cost - price) FROM sales JOIN was USING (id)", Project: "lake", Tables: tables})
	require.NoError(t, err)
	defer answer.Close()
	rows, err := answer.Page(t.Context(), 0, 0)
	require.NoError(t, err)
	require.Equal(t, [][]engines.Cell{{engines.Text("2")}}, rows)
}

func TestADiffOnIcebergFollowsRenamedColumns(t *testing.T) {
	l := newCatalogLake(t, nil)
	first := l.create("sales", "VALUES (1, 'tea', 10), (2, 'jam', 20)")
	l.db.Python(t, `with lake['sales'].update_schema() as u: u.rename_column('price', 'cost').rename_column('id', 'key')
		with lake['sales'].update_schema() as u: u.add_column('price', types.LongType())
		lake.rewrite('sales', 'SELECT key, item, if(key = 2, 21, cost) AS cost, 7::BIGINT AS price FROM rows')`)
	check := func(ctx context.Context) {
		d, err := l.Browse.OpenDiff(ctx, browse.DiffRequest{Table: lakeSales, From: first})
		require.NoError(t, err)
		defer d.Close()
		require.Equal(t, [4]int64{0, 0, 1, 1}, [4]int64{d.Added, d.Removed, d.Changed, d.Unchanged})
		require.Equal(t, []string{"key"}, d.Key)
		cost := d.Columns[2]
		require.Equal(t, []any{"cost", "price", true, int64(1)}, []any{cost.Name, cost.NameBefore, cost.Renamed, cost.Changed})
		require.Equal(t, browse.ColumnAdded, d.Columns[3].Status)
		require.True(t, d.TableColumns()[2].Numeric(), "whatever Iceberg calls the type")
	}
	check(t.Context())
	for _, snapshot := range []string{first, "current"} {
		_, err := l.Keep.Pull(t.Context(), keep.PullRequest{Table: lakeSales, Snapshots: []string{snapshot}})
		require.NoError(t, err)
	}
	check(source.Offline(t.Context()))
}

func TestADiffOnIcebergAcrossAChangeOfColumns(t *testing.T) {
	const info = "('info', 'a')"
	for name, test := range map[string]struct {
		alter, row      string
		changed         int64
		readsSharedFile bool
	}{
		"renamed and promoted": {alter: "rename_column('id', 'key').update_column('price', types.LongType())", row: "3, {'a': 3, 'z': 3}"},
		"a field is renamed":   {alter: "rename_column(" + info + ", 'b')", row: "3, {'b': 3, 'z': 3}"},
		"a field is added":     {alter: "add_column(('info', 'n'), types.IntegerType())", row: "3, {'a': 3, 'z': 3, 'n': 3}"},
		"a field is dropped":   {alter: "delete_column(" + info + ")", row: "3, {'z': 3}", changed: 2, readsSharedFile: true},
		"a name is taken over": {alter: "delete_column('price').add_column('price', types.LongType())", row: "{'a': 3, 'z': 3}, 3", changed: 2, readsSharedFile: true},
	} {
		t.Run(name, func(t *testing.T) {
			l := newCatalogLake(t, nil)
			l.db.Python(t, "lake.create_like('sales', args[0]); lake.insert('sales', args[0])", "SELECT range AS id, 5 AS price, {'a': 1, 'z': 2} AS info FROM range(2)")
			first := l.History("lake/sales").CurrentSnapshotID
			shared := l.db.Python(t, "result = [[task.file.file_path[len('file:'):]] for task in lake['sales'].scan().plan_files()]")[0][0].Text
			l.db.Python(t, "with lake['sales'].update_schema() as u: u."+test.alter)
			second := l.insert("sales", "SELECT 3, "+test.row)

			for _, request := range []browse.DiffRequest{{Table: lakeSales, From: first, To: second}, {Table: lakeSales, From: second, To: first}} {
				d, err := l.Browse.OpenDiff(t.Context(), request)
				require.NoError(t, err)
				require.Equal(t, [3]int64{1, test.changed, 2 - test.changed}, [3]int64{d.Added + d.Removed, d.Changed, d.Unchanged})
				require.True(t, d.ColumnsDiffer())
				d.Close()
			}
			require.NoError(t, os.Remove(shared))
			request := browse.DiffRequest{Table: lakeSales, From: first}
			request.NoKey = true
			d, err := l.Browse.OpenDiff(t.Context(), request)
			require.Equal(t, test.readsSharedFile, errs.Is(err, errs.Damaged), err)
			if err == nil {
				d.Close()
			}
		})
	}
}

func TestARevertOnIcebergSaysThatAColumnWhichWasAddedAgainStaysEmpty(t *testing.T) {
	l := newCatalogLake(t, nil)
	first := l.create("sales", "VALUES (1, 'tea', 10)")
	l.db.Python(t, `with lake['sales'].update_schema() as u: u.delete_column('price').rename_column('item', 'product')
		with lake['sales'].update_schema() as u: u.add_column('price', types.LongType())`)
	l.insert("sales", "VALUES (2, 'jam', 20)")
	planned, err := l.Change.Revert(t.Context(), change.RevertRequest{Request: change.Request{Table: lakeSales, DryRun: true}, Snapshot: first})
	require.NoError(t, err)
	notes := say.Join(" ", planned.Plan.Notes...).String()
	require.Contains(t, notes, `Column "item" keeps today's name "product".`)
	require.Contains(t, notes, `Column "price" was removed since, and does not come back.`)
	mustRevert(t, l.Workspace, lakeSales, first)
	l.requireLive("sales", "1|tea|∅")
}

func TestARevertOnIcebergIsOneCommitAndIsSettledWithItsTag(t *testing.T) {
	l := newCatalogLake(t, nil)
	good := l.create("sales", "VALUES (1, 'tea', 10)")
	bad := l.insert("sales", "VALUES (2, 'jam', 20)")
	l.goDownAfter("set-snapshot-ref")
	_, err := l.Change.Revert(t.Context(), change.RevertRequest{Request: confirmedSales, Snapshot: good})
	apptest.RequireCode(t, errs.OutcomeUnknown, err)
	l.requireLive("sales", "1|tea|10")

	l.fault.Store(new(catalogFault(nil)))
	later := apptest.New(t, apptest.At(l.Home()))
	require.Equal(t, keep.ProtectedByTag, snapshotIn(t, later.History("lake/sales"), bad).Holds[0].Protection)
	require.Equal(t, audit.OutcomeSucceeded, later.Log()[0].Outcome)
	_, err = later.Change.Undo(t.Context(), confirmedSales)
	require.NoError(t, err)
	l.requireLive("sales", "1|tea|10", "2|jam|20")
}
