package iceberg_test

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"lookback/engines"
	"lookback/engines/errs"
)

// everyType has one row of awkward values, one of NULLs, and one of empty collections.
const everyType = `SELECT * FROM (VALUES
	(1, 1.1::FLOAT, -0.0::DOUBLE, 12345678901234567890.123456789::DECIMAL(38,9), -0.05::DECIMAL(2,2), DATE '1969-12-31', TIME '23:59:59.999999',
		TIMESTAMP '1969-12-31 23:59:59.000001', TIMESTAMPTZ '2026-03-01 10:00:00+01', '\x00\xFFa'::BLOB,
		['a, b', NULL, 'NULL', ''''], MAP {'k=': [1.5::DOUBLE, NULL]}, {'x': 1, 'in ner': {'y': '}'}}, [{'n': 1}, NULL]),
	(2, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(3, 'nan', 'inf', 0, 0, DATE '0001-01-01', TIME '00:00:00', TIMESTAMP '9999-12-31 00:00:00', TIMESTAMPTZ '1900-01-01 00:00:00+00', ''::BLOB,
		[], MAP {}, {'x': NULL, 'in ner': NULL}, [])
	) t(id, f, d, wide, tiny, day, clock, moment, instant, bytes, list, map, struct, structs)`

func TestEveryTypeIsReadAndWrittenAsPyIcebergDoes(t *testing.T) {
	f := start(t, onDisk)
	full := f.write("lake.create_like('sales', args[0]); lake.insert('sales', args[0])", everyType)
	want := f.lake.Read(t, sales)
	require.Len(t, want, 3)
	require.Equal(t, want, f.scan(full))

	emptied := f.write("lake['sales'].delete()")
	require.NoError(t, f.undo(full, emptied))
	f.requireLive(sales, want)
	require.Empty(t, f.changes(full, f.currentOf(sales)))
}

func TestColumnsAreMatchedByFieldID(t *testing.T) {
	f := start(t, onDisk)
	old := f.write(`lake.create_like('sales', args[0]); lake.insert('sales', args[0])`,
		`SELECT 1 AS id, 'a' AS one, 'b' AS other, 'gone' AS again, 0.1::FLOAT AS ratio, 1.5::DECIMAL(4,1) AS price, [{'x': 1, 'y': 'why'}] AS nested`)
	f.write(`
		with lake['sales'].update_schema() as u: u.rename_column('one', 'swap').delete_column('again').delete_column(('nested', 'element', 'y'))
		with lake['sales'].update_schema() as u: u.rename_column('other', 'one').rename_column(('nested', 'element', 'x'), 'y')
		with lake['sales'].update_schema() as u: u.rename_column('swap', 'other').add_column('again', types.StringType())
		with lake['sales'].update_schema() as u: u.update_column('id', types.LongType()).update_column('ratio', types.DoubleType())
		with lake['sales'].update_schema() as u: u.update_column('price', types.DecimalType(20, 1))
		with lake['sales'].update_schema() as u: u.add_column(('nested', 'element', 'x'), types.StringType())`)
	schema, err := f.engine.Columns(t.Context(), engines.Ref{Table: sales})
	require.NoError(t, err)
	require.Equal(t, []string{"id", "other", "one", "ratio", "price", "nested", "again"}, engines.ColumnNames(schema.Columns))
	require.Equal(t, [][]engines.Cell{row(1, "a", "b", "0.10000000149011612", "1.5", "[{'y': 1, 'x': NULL}]", nil)}, f.scan(""))
	require.Equal(t, [][]engines.Cell{row(1, "a", "b", "gone", "0.1", "1.5", "[{'x': 1, 'y': why}]")}, f.scan(old))
	requireCode(t, errs.ColumnsChanged, f.undo(old, old))
}

func TestAColumnThatWasDroppedAndAddedAgainChangesASharedFile(t *testing.T) {
	f := start(t, onDisk)
	before := f.fill(sales, items(1))[0]
	after := f.write(`
		with lake['sales'].update_schema() as u: u.delete_column('item')
		with lake['sales'].update_schema() as u: u.add_column('item', types.StringType())
		lake.insert('sales', "SELECT 2, 'new'")`)
	require.ElementsMatch(t, [][]engines.Cell{row(1, "item 1", -1), row(1, nil, 1), row(2, "new", 1)}, f.changes(before, after))
}

func TestEqualityDeletesTakeOnlyOlderRowsOfTheirPartition(t *testing.T) {
	f := start(t, onDisk)
	first := f.fill(sales, append(items(1, 2, 3), row(nil, "no id")))[0]
	deleted := f.write("lake.delete_equal('sales', 'SELECT unnest([2, NULL]) AS id')")
	require.ElementsMatch(t, items(1, 3), f.scan(deleted))
	require.ElementsMatch(t, [][]engines.Cell{row(2, "item 2", -1), row(nil, "no id", -1)}, f.changes(first, deleted))

	partitioned := f.write(`
		with lake['sales'].update_spec() as u: u.add_identity('item')
		lake.insert('sales', "VALUES (2, 'a'), (2, 'b'), (3, 'a')")
		lake.delete_equal('sales', 'SELECT unnest([1, 2]) AS id', 'a')`)
	left := append(items(1, 3), row(2, "b"), row(3, "a"))
	require.ElementsMatch(t, left, f.scan(partitioned))

	require.NoError(t, f.undo(first, deleted))
	require.ElementsMatch(t, append(left, row(2, "item 2"), row(nil, "no id")), f.scan(""))

	f.write("with lake['sales'].update_schema() as u: u.delete_column('id')")
	require.Len(t, f.scan(""), 6, "a delete counts after its column is dropped")
}

func TestPagesAndCountsAllowForPositionDeletes(t *testing.T) {
	f := start(t, onDisk)
	f.fill(sales, items(1, 2, 3))
	f.lake.Append(t, sales, items(4, 5, 6))
	f.lake.Delete(t, sales, "id IN (4, 5)")
	f.lake.Delete(t, sales, "id = 4")
	f.lake.Append(t, sales, items(7, 8))
	for offset, id := range []int{1, 2, 3, 6, 7, 8} {
		page, err := f.query("", engines.Query{Offset: int64(offset), Limit: 1})
		require.NoError(t, err)
		require.Equal(t, items(id), page)
	}
	table, err := f.engine.Describe(t.Context(), sales)
	require.NoError(t, err)
	require.True(t, table.Current.Provisional)
	examined, err := f.engine.Examine(t.Context(), sales, *table.Current)
	require.NoError(t, err)
	require.EqualValues(t, 6, examined.Rows)
}

func TestImportedFilesGoByTheNameMappingAndTheirPartition(t *testing.T) {
	f := start(t, onDisk)
	f.write(`
		lake.create_like('sales', "SELECT 1 AS id, DATE '2026-01-02' AS day, [1] AS list")
		with lake['sales'].update_spec() as u: u.add_identity('day')
		pq.write_table(query("SELECT [7] AS list, DATE '2026-01-02' AS day, 1 AS id"), args[0])
		lake['sales'].add_files([args[0]])
		pq.write_table(query("SELECT [7] AS list, 1 AS id"), args[0])
		with lake['sales'].update_schema() as u: u.rename_column('id', 'key')`, t.TempDir()+"/day=1999-01-01 [x].parquet")
	require.Equal(t, [][]engines.Cell{row(1, "2026-01-02", "[7]")}, f.scan(""))
}

func TestADiffReadsOnlyTheFilesThatDiffer(t *testing.T) {
	f := start(t, onDisk)
	before := f.fill(sales, items(1, 2))[0]
	shared := f.dataFiles()[0]
	f.lake.Append(t, sales, items(3))
	require.NoError(t, os.Remove(shared))
	require.Equal(t, [][]engines.Cell{row(3, "item 3", 1)}, f.changes(before, f.currentOf(sales)))

	_, err := f.query("", engines.Query{})
	requireCode(t, errs.Damaged, err)
	require.ErrorContains(t, err, shared)
}

func TestASampleOfChangesKeepsAKeysRowsTogether(t *testing.T) {
	f := start(t, onDisk)
	f.fill(sales)
	before := f.write(`lake.insert('sales', "SELECT range, 'old' FROM range(1000)")`)
	after := f.write(`lake.rewrite('sales', "SELECT id, 'new' AS item FROM rows")`)
	set, err := f.engine.Changes(t.Context(), sales, before, after)
	require.NoError(t, err)
	sample, err := set.Sample(t.Context(), []string{"id"}, 10)
	require.NoError(t, err)
	require.Equal(t, sample.Removed, sample.Added)
	require.InDelta(t, 100, sample.Added, 40)
}

func TestWhatCannotBeReadExactlyIsRefusedByName(t *testing.T) {
	f := start(t, onDisk)
	for name, code := range map[string]string{
		"odd":             `lake.catalog.create_table((*lake.namespace, 'sales'), pa.schema([('odd', pa.struct([('a', pa.int32()), ('A', pa.int32())]))]))`,
		"file_row_number": `lake.create_like('sales', 'SELECT 5 AS file_row_number'); lake.insert('sales', 'SELECT 5')`,
	} {
		f.write(code)
		_, err := f.query("", engines.Query{})
		requireCode(t, errs.Unsupported, err)
		require.ErrorContains(t, err, `"`+name+`"`)
		f.lake.Drop(t, sales)
	}
}

// dataFiles lists the paths of the live data files.
func (f fixture) dataFiles() (paths []string) {
	for _, file := range f.lake.Python(f.T, "result = [[task.file.file_path] for task in lake['sales'].scan().plan_files()]") {
		paths = append(paths, strings.TrimPrefix(file[0].Text, "file://"))
	}
	return paths
}
