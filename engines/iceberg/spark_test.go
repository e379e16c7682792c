//go:build spark

package iceberg_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"lookback/app/apptest"
	"lookback/app/browse"
	"lookback/app/change"
	"lookback/app/projects"
	"lookback/engines"
)

func TestSparkGoesOnAfterEachChange(t *testing.T) {
	for format, deleteFiles := range map[string]string{"2": "PARQUET", "3": "PUFFIN"} {
		t.Run("format "+format, func(t *testing.T) {
			f := start(t, onDisk)
			f.evolveWithSpark(format)
			good, goodRows := f.currentOf(sales), f.readBack()
			f.lake.Spark(t, "UPDATE sales SET price = price * 100 WHERE id % 10 = 3")
			bad := f.currentOf(sales)
			require.Len(t, f.changes(good, bad), 2*20)
			f.lake.Spark(t, "DELETE FROM sales WHERE id = 4")
			require.Equal(t, [][]engines.Cell{row(deleteFiles)}, f.lake.Spark(t, "SELECT DISTINCT file_format FROM lake."+f.lake.Namespace+".sales.delete_files"))
			badRows := f.readBack()

			w := apptest.New(t)
			_, err := w.Projects.Add(t.Context(), projects.Request{Name: "lake", Connection: &engines.Connection{URL: f.lake.URL}})
			require.NoError(t, err)
			request := change.Request{Table: apptest.Ref("lake/sales"), Confirm: sales}
			history := w.History("lake/sales").Snapshots
			// Only the rows that Spark wrote count, although the columns were changed on the way.
			for from, want := range map[string][3]int64{good: {0, 1, 20}, history[len(history)-1].ID: {100, 3, 10}} {
				d, err := w.Browse.OpenDiff(t.Context(), browse.DiffRequest{Table: request.Table, From: from})
				require.NoError(t, err)
				require.Equal(t, want, [3]int64{d.Added, d.Removed, d.Changed})
				d.Close()
			}
			undo := func() {
				_, err := w.Change.Undo(t.Context(), request)
				require.NoError(t, err)
				require.ElementsMatch(t, badRows, f.readBack())
			}
			_, err = w.Change.Revert(t.Context(), change.RevertRequest{Request: request, Snapshot: good})
			require.NoError(t, err)
			require.ElementsMatch(t, goodRows, f.readBack())
			undo()

			mend := func() {
				_, err := w.Change.UndoWrite(t.Context(), change.UndoWriteRequest{Request: request, Snapshot: bad})
				require.NoError(t, err)
				require.ElementsMatch(t, f.lake.Spark(t, sparkTexts+" VERSION AS OF "+good+" WHERE id <> 4"), f.readBack())
			}
			mend()
			undo()
			mend()

			// Spark finds these rows by their partitions, so a row in the wrong one would stay.
			f.lake.Spark(t, "DELETE FROM sales WHERE id IN (3, 113)", "UPDATE sales SET town = 'Faro' WHERE id = 13 AND day = DATE '2026-01-02'")
			require.Len(t, f.readBack(), len(goodRows)-3)
			require.Equal(t, [][]engines.Cell{row(13)}, f.lake.Spark(t, "SELECT id FROM sales WHERE town = 'Faro'"))

			want := f.readBack()
			require.NoError(t, f.engine.Expire(t.Context(), sales, time.Now()))
			_, err = f.engine.Clone(t.Context(), engines.Ref{Table: sales}, "restored")
			require.NoError(t, err)
			require.Empty(t, f.lake.Spark(t, "SELECT id, town, price, day, info, note FROM sales EXCEPT ALL SELECT id, town, price, day, info, note FROM restored"))
			f.lake.Spark(t, "CALL lake.system.rewrite_data_files(table => 'lake."+f.lake.Namespace+".sales', options => map('rewrite-all', 'true'))")
			require.ElementsMatch(t, want, f.readBack())
		})
	}
}

func TestSparkReadsEqualityDeletesAlike(t *testing.T) {
	f := start(t, onDisk)
	first := f.fill(sales, append(items(1, 2, 3), row(nil, "no id")))[0]
	deleted := f.write("lake.delete_equal('sales', 'SELECT unnest([2, NULL]) AS id')")
	require.ElementsMatch(t, f.lake.Spark(t, "SELECT * FROM sales"), f.scan(""))
	require.NoError(t, f.undo(first, deleted))
	require.ElementsMatch(t, f.scan(first), f.lake.Spark(t, "SELECT * FROM sales"))
}

// evolveWithSpark makes a merge-on-read table whose columns and partitioning have changed since its first rows.
func (f fixture) evolveWithSpark(format string) {
	f.lake.Spark(f.T,
		`CREATE TABLE sales (id INT NOT NULL, city STRING, price DECIMAL(9,2), day DATE, old STRING, info STRUCT<a: INT, tags: ARRAY<STRING>>)
			USING iceberg PARTITIONED BY (day, bucket(2, id))
			TBLPROPERTIES ('format-version' = '`+format+`', 'write.delete.mode' = 'merge-on-read', 'write.update.mode' = 'merge-on-read')`,
		`INSERT INTO sales SELECT id, 'city ' || id % 3, id / 4, date_add(DATE '2026-01-01', CAST(id % 2 AS INT)), 'x', named_struct('a', id, 'tags', array('t' || id)) FROM range(100)`,
		"DELETE FROM sales WHERE id IN (1, 2)",
		"ALTER TABLE sales RENAME COLUMN city TO town",
		"ALTER TABLE sales DROP COLUMN old",
		"ALTER TABLE sales ALTER COLUMN id TYPE BIGINT",
		"ALTER TABLE sales ALTER COLUMN price TYPE DECIMAL(20,2)",
		"ALTER TABLE sales RENAME COLUMN info.a TO b",
		"ALTER TABLE sales ADD COLUMN note STRING",
		"ALTER TABLE sales REPLACE PARTITION FIELD bucket(2, id) WITH bucket(3, id)",
		`INSERT INTO sales SELECT id, 'Porto', id / 4, DATE '2026-01-03', named_struct('b', id, 'tags', array('u')), 'new' FROM range(100, 200)`)
}

// sparkTexts spells each value as Lookback does.
const sparkTexts = `SELECT id, town, price, day, '{\'b\': ' || info.b || ', \'tags\': [' || info.tags[0] || ']}', note FROM sales`

// readBack gives the rows that Spark reads, which must be those that Lookback reads.
func (f fixture) readBack() [][]engines.Cell {
	f.Helper()
	rows := f.lake.Spark(f.T, sparkTexts)
	require.ElementsMatch(f, rows, f.scan(""))
	return rows
}
