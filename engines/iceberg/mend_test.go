package iceberg_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"lookback/engines"
	"lookback/engines/errs"
)

func TestAMendPutsEachRowInItsPartition(t *testing.T) {
	const rows = `SELECT * FROM (VALUES
		(1::BIGINT, 'São Paulo', -10.55::DECIMAL(9,2), DATE '1969-12-31', TIMESTAMP '1969-12-31 23:59:59.5', TIMESTAMPTZ '2026-03-01 00:30:00+01', true, '\xFF\x00'::BLOB),
		(-7, 'a/b=c', 0.01, DATE '2026-01-31', TIMESTAMP '2026-01-01 00:00:00', TIMESTAMPTZ '1960-01-01 00:00:00+00', false, 'x'::BLOB),
		(NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL)) t(id, city, price, day, moment, instant, paid, bytes)`
	for name, fields := range map[string]string{
		"identity": "[(c, transforms.IdentityTransform()) for c in ['id', 'city', 'price', 'day', 'moment', 'instant', 'paid', 'bytes']]",
		"bucket":   "[(c, transforms.BucketTransform(97)) for c in ['id', 'city', 'price', 'day', 'moment', 'instant', 'bytes']]",
		"truncate": "[(c, transforms.TruncateTransform(2)) for c in ['id', 'city', 'price', 'bytes']]",
		"times":    "[('day', transforms.MonthTransform()), ('moment', transforms.HourTransform()), ('instant', transforms.DayTransform())]",
		"years":    "[('day', transforms.DayTransform()), ('moment', transforms.YearTransform()), ('instant', transforms.MonthTransform())]",
	} {
		t.Run(name, func(t *testing.T) {
			f := start(t, onDisk)
			full := f.write("lake.create_like('sales', args[0]); lake.insert('sales', args[0])", rows)
			want := f.lake.Read(t, sales)
			emptied := f.write("lake['sales'].delete()\nwith lake['sales'].update_spec() as u: [u.add_field(c, t, 'by_' + c) for c, t in " + fields + "]")
			require.NoError(t, f.undo(full, emptied))
			require.Len(t, f.dataFiles(), 3)
			f.lake.Python(t, "lake.check_partitions('sales')")
			f.requireLive(sales, want)
			pruned := f.lake.Python(t, `result = [[str(lake['sales'].scan(test).count())] for test in args]`, "id = -7", "price < 0.00", "day = '1969-12-31'", "city is null")
			require.Equal(t, [][]engines.Cell{row(1), row(1), row(1), row(1)}, pruned)

			// This one writes the manifest of the first again.
			_, err := f.engine.ChangeRows(t.Context(), engines.RowChange{
				Table: sales, Expect: f.currentOf(sales),
				Remove: []engines.Selection{{Snapshot: full, Filters: []engines.Filter{{Column: "id", Op: engines.IsNull}}}},
			})
			require.NoError(t, err)
			f.lake.Python(t, "lake.check_partitions('sales')")
			f.requireLive(sales, want[:2])
		})
	}
}

func TestAMendRewritesOnlyTheFilesWithItsRows(t *testing.T) {
	for _, format := range []string{"1", "2"} {
		t.Run("format "+format, func(t *testing.T) {
			f := start(t, onDisk)
			f.write(`lake.create_like('sales', "SELECT 1::BIGINT AS id, '' AS item", **{'format-version': args[0]})`, format)
			f.lake.Append(t, sales, items(1, 2))
			untouched := f.dataFiles()[0]
			f.lake.Append(t, sales, items(3, 4, 4))
			current := f.currentOf(sales)
			_, err := f.engine.ChangeRows(t.Context(), engines.RowChange{
				Table: sales, Expect: current, Rows: new(int64(4)),
				Remove: []engines.Selection{{Snapshot: current, Copies: 1, Filters: []engines.Filter{{Column: "id", Op: engines.Equal, Value: "4"}}}},
			})
			require.NoError(t, err)
			require.Contains(t, f.dataFiles(), untouched)
			f.lake.Append(t, sales, items(5))
			f.requireLive(sales, items(1, 2, 3, 4, 5))
			table, err := f.engine.Describe(t.Context(), sales)
			require.NoError(t, err)
			require.EqualValues(t, 5, table.Current.Rows, "the next writer carries the totals on")
		})
	}
}

func TestAMendKeepsDeletedRowsDeleted(t *testing.T) {
	f := start(t, onDisk)
	f.fill(sales, items(1, 2, 3))
	f.lake.Append(t, sales, items(4, 5))
	f.lake.Delete(t, sales, "id IN (1, 4)")
	current := f.currentOf(sales)
	_, err := f.engine.ChangeRows(t.Context(), engines.RowChange{
		Table: sales, Expect: current,
		Remove: []engines.Selection{{Snapshot: current, Filters: []engines.Filter{{Column: "id", Op: engines.Equal, Value: "2"}}}},
	})
	require.NoError(t, err)
	f.requireLive(sales, items(3, 5))
}

func TestAMendThatDoesNotAddUpChangesNothing(t *testing.T) {
	f := start(t, onDisk)
	ids := f.fill(sales, items(1), items(2), items(3))
	requireCode(t, errs.Conflict, f.undo(ids[0], ids[1]))
	_, err := f.engine.ChangeRows(t.Context(), engines.RowChange{
		Table: sales, Expect: ids[2], Add: []engines.Selection{{Snapshot: ids[0]}}, Rows: new(int64(3)),
	})
	requireCode(t, errs.Conflict, err)
	require.Equal(t, ids[2], f.currentOf(sales))
}

func TestRequiredColumnsAndUUIDsSurviveAMend(t *testing.T) {
	f := start(t, onDisk)
	full := f.write(`
		schema = pa.schema([pa.field('id', pa.int64(), nullable=False), ('key', pa.uuid())])
		lake.catalog.create_table((*lake.namespace, 'sales'), schema).append(pa.table([[1], [uuid.UUID(int=255).bytes]], schema=schema))`)
	require.NoError(t, f.undo(full, f.write("lake['sales'].delete()")))
	want := [][]engines.Cell{row(1, "00000000-0000-0000-0000-0000000000ff")}
	require.Equal(t, want, f.scan(""))
	f.requireLive(sales, want)
}

func TestFixedIsReadButNotWritten(t *testing.T) {
	f := start(t, onDisk)
	full := f.write(`
		rows = pa.table({'code': pa.array([b'ab'], pa.binary(2))})
		lake.catalog.create_table((*lake.namespace, 'sales'), rows.schema).append(rows)`)
	require.Equal(t, [][]engines.Cell{row("ab")}, f.scan(full))
	err := f.undo(full, f.write("lake['sales'].delete()"))
	requireCode(t, errs.Unsupported, err)
	require.ErrorContains(t, err, `"code"`)
}

func TestACloneKeepsThePartitioning(t *testing.T) {
	f := start(t, onDisk)
	f.write(`
		lake.create_like('sales', "SELECT 0 AS dropped, 1::BIGINT AS id, '' AS item")
		with lake['sales'].update_schema() as u: u.delete_column('dropped')
		with lake['sales'].update_spec() as u: u.add_field('id', transforms.BucketTransform(4))`)
	f.lake.Append(t, sales, items(1, 2, 3, 4))
	_, err := f.engine.Clone(t.Context(), engines.Ref{Table: sales, Snapshot: f.currentOf(sales)}, "restored")
	require.NoError(t, err)
	f.requireLive("restored", items(1, 2, 3, 4))
	spec := f.lake.Python(t, "lake.check_partitions('restored'); result = [[str(field.transform) for field in lake['restored'].spec().fields]]")
	require.Equal(t, [][]engines.Cell{row("bucket[4]")}, spec)
}

func TestEmptyingCanBeReverted(t *testing.T) {
	f := start(t, onDisk)
	full := f.fill(sales, items(1, 2))[0]
	written, err := f.engine.Empty(t.Context(), sales, full)
	require.NoError(t, err)
	f.requireLive(sales, nil)
	_, err = f.engine.Revert(t.Context(), engines.Revert{Table: sales, To: full, Expect: written.Snapshot})
	require.NoError(t, err)
	f.requireLive(sales, items(1, 2))
}
