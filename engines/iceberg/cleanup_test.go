package iceberg_test

import (
	"net/http"
	"os"
	"regexp"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"lookback/engines"
	"lookback/engines/errs"
)

func TestCleanupDeletesOnlyTheFilesThatNothingNeeds(t *testing.T) {
	f := start(t, onDisk)
	f.fill(sales)
	var ids, files []string
	for id := range 5 {
		f.lake.Replace(t, sales, items(id))
		ids = append(ids, f.currentOf(sales))
		files = append(files, f.dataFiles()[0])
	}
	f.write("lake['sales'].manage_snapshots().create_tag(int(args[0]), 'kept').create_branch(int(args[1]), 'audit').commit()", ids[1], ids[2])
	// The next snapshot's manifest says that this one's file was deleted.
	_, err := f.engine.Revert(t.Context(), engines.Revert{Table: sales, To: ids[3], Expect: ids[4]})
	require.NoError(t, err)
	f.lake.Append(t, sales, items(9))

	require.NoError(t, f.engine.Expire(t.Context(), sales, time.Now()))
	require.NoFileExists(t, files[0])
	require.NoFileExists(t, files[4])
	require.Equal(t, items(1), f.scan(ids[1]))
	require.Equal(t, items(2), f.scan(ids[2]))
	f.requireLive(sales, items(3, 9))
}

func TestCleanupKeepsTheFilesOfATagThatCameTooLate(t *testing.T) {
	for _, codec := range []string{"none", "gzip"} {
		f := start(t, onDisk)
		old := f.fill(sales, items(1))[0]
		file := f.dataFiles()[0]
		f.write("lake['sales'].transaction().set_properties({'write.metadata.compression-codec': args[0]}).commit_transaction()", codec)
		f.lake.Replace(t, sales, items(2))
		err := f.atCommits(func(w http.ResponseWriter, r *http.Request, catalog http.Handler) {
			f.lake.Python(t, "lake['sales'].manage_snapshots().create_tag(int(args[0]), 'late').commit()", old)
			catalog.ServeHTTP(w, r)
		}).engine.Expire(t.Context(), sales, time.Now())
		requireCode(t, errs.Conflict, err)
		require.FileExists(t, file)

		metadata := regexp.MustCompile(`register "(.+)" as`).FindStringSubmatch(err.Error())[1]
		rescue := "result = [[str(lake.catalog.register_table((*lake.namespace, 'rescued'), args[0]).scan(snapshot_id=int(args[1])).to_arrow()['id'][0])]]"
		require.Equal(t, [][]engines.Cell{row(1)}, f.lake.Python(t, rescue, metadata, old))
	}
}

func TestCleanupLeavesImportedFiles(t *testing.T) {
	f := start(t, onDisk)
	f.fill(sales)
	imported := t.TempDir() + "/imported.parquet"
	old := f.write(`pq.write_table(query("SELECT 1::BIGINT AS id, 'a' AS item"), args[0]); lake['sales'].add_files(args)`, imported)
	f.lake.Replace(t, sales, items(2))
	require.NoError(t, f.engine.Expire(t.Context(), sales, time.Now()))
	_, err := f.query(old, engines.Query{})
	requireCode(t, errs.SnapshotExpired, err)
	require.FileExists(t, imported)
}

func TestCleanupFollowsTheTablesOwnRules(t *testing.T) {
	f := start(t, onDisk)
	for refusal, code := range map[string]string{
		"gc.enabled": "lake['sales'].transaction().set_properties({'gc.enabled': 'false'}).commit_transaction()",
		`"audit"`:    "lake['sales'].manage_snapshots().create_branch(int(args[0]), 'audit', max_snapshot_age_ms=1000).commit()",
		"":           "lake['sales'].transaction().set_properties({'history.expire.min-snapshots-to-keep': '2'}).commit_transaction()",
	} {
		ids := f.fill(sales, items(1), items(2))
		f.write(code, ids[1])
		err := f.engine.Expire(t.Context(), sales, time.Now())
		if refusal == "" {
			require.NoError(t, err)
		} else {
			requireCode(t, errs.Unsupported, err)
			require.ErrorContains(t, err, refusal)
		}
		require.Equal(t, items(1), f.scan(ids[0]))
	}
}

func TestARevertKeepsTheBranchsLimits(t *testing.T) {
	f := start(t, onDisk)
	ids := f.fill(sales, items(1), items(2))
	f.write("lake['sales'].manage_snapshots().create_branch(int(args[0]), 'main', min_snapshots_to_keep=7).commit()", ids[1])
	_, err := f.engine.Revert(t.Context(), engines.Revert{Table: sales, To: ids[0], Expect: ids[1]})
	require.NoError(t, err)
	require.Equal(t, [][]engines.Cell{row(7)}, f.lake.Python(t, "result = [[str(lake['sales'].refs()['main'].min_snapshots_to_keep)]]"))
}

func TestARevertToASnapshotWhoseFilesAreGoneIsRefused(t *testing.T) {
	f := start(t, onDisk)
	old := f.fill(sales, items(1))[0]
	gone := f.dataFiles()[0]
	f.lake.Replace(t, sales, items(2))
	require.NoError(t, os.Remove(gone))
	_, err := f.engine.Revert(t.Context(), engines.Revert{Table: sales, To: old, Expect: f.currentOf(sales)})
	requireCode(t, errs.Damaged, err)
	f.requireLive(sales, items(2))
}
