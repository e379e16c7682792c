package enginetest

import (
	"context"
	"strconv"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"lookback/engines"
	"lookback/engines/errs"
)

var (
	typedColumns = []engines.Column{
		idColumn, itemColumn,
		{Name: "price", Type: "DECIMAL(18,2)"}, {Name: "ratio", Type: "DOUBLE"}, {Name: "paid", Type: "BOOLEAN"},
		{Name: "day", Type: "DATE"}, {Name: "seen", Type: "TIMESTAMP"},
	}
	typedRows = [][]engines.Cell{
		Row(1, "O'Brien", "-0.25", "0.1", "true", "2026-01-02", "2026-01-02 03:04:05.000006"),
		Row(2, `50% \ a_b`, "10.00", "1e+300", "false", "2025-12-31", "2026-01-02 03:04:05"),
		Row(3, "", "9999999999999999.99", "-2.5", "true", "2026-03-01", "1999-12-31 23:59:59.5"),
		Row(4, nil, nil, nil, nil, nil, nil),
		Row("9007199254740993", "São? \"x\"\n", "9.50", "0.30000000000000004", "false", "2026-01-03", "2030-01-01 00:00:00"),
	}
)

var readCases = []testCase{
	{"values arrive exactly", func(f fixture) {
		id := f.startTyped()
		schema, err := f.Engine.Columns(f.Context(), at(id))
		require.NoError(f, err)
		require.Len(f, schema.Columns, len(typedColumns))
		for i, column := range schema.Columns {
			column.Native, column.Field = "", engines.Field{}
			require.Equal(f, typedColumns[i], column)
		}
		for _, snapshot := range []string{id, ""} {
			require.ElementsMatch(f, typedRows, f.respell(f.scan(at(snapshot), engines.Query{})))
		}
	}},
	{"filters", func(f fixture) {
		id := f.startTyped()
		const big = "9007199254740993"
		for _, c := range []struct {
			filters []string
			want    []string
		}{
			{[]string{"ID = " + big}, []string{big}},
			{[]string{"id = 9007199254740992"}, nil},
			{[]string{"id < 2.5"}, []string{"1", "2"}},
			{[]string{"item = O'Brien"}, []string{"1"}},
			{[]string{"item = o'brien"}, nil},
			{[]string{`item = ""`}, []string{"3"}},
			{[]string{"item != O'Brien"}, []string{"2", "3", big}},
			{[]string{"item ~ BRI"}, []string{"1"}},
			{[]string{"item ~ SÃO?"}, []string{big}},
			{[]string{"item ~ %"}, []string{"2"}},
			{[]string{`item ~ \`}, []string{"2"}},
			{[]string{`item = x\' OR 1=1 --`}, nil},
			{[]string{"id ~ 740"}, []string{big}},
			{[]string{"item is null"}, []string{"4"}},
			{[]string{"price is not null", "price <= 10"}, []string{"1", "2", big}},
			{[]string{"price = 9.5"}, []string{big}},
			{[]string{"price = 9999999999999999.98"}, nil},
			{[]string{"price = -0.251"}, nil},
			{[]string{"ratio = 0.1"}, []string{"1"}},
			{[]string{"ratio >= 1e300"}, []string{"2"}},
			{[]string{"paid = true"}, []string{"1", "3"}},
			{[]string{"day = 2026-01-02"}, []string{"1"}},
			{[]string{"day >= 2026-01-02 12:00"}, []string{"3", big}},
			{[]string{"seen > 2026-01-02 03:04:05"}, []string{"1", big}},
		} {
			filters, err := engines.ParseFilters(c.filters)
			require.NoError(f, err)
			require.ElementsMatch(f, c.want, firstCells(f.scan(at(id), engines.Query{Filters: filters})), c.filters)
			count, err := f.Engine.Count(f.Context(), at(id), filters)
			require.NoError(f, err)
			require.EqualValues(f, len(c.want), count, c.filters)
		}
		_, err := f.Engine.Count(f.Context(), at(id), []engines.Filter{{Column: "id", Op: engines.Equal, Value: "1 OR 1=1"}})
		f.requireCode(errs.BadInput, err)
		_, err = f.Engine.Count(f.Context(), at(id), []engines.Filter{{Column: "nope", Op: engines.IsNull}})
		f.requireCode(errs.NotFound, err)
	}},
	{"sorting is by value, with NULLs last", func(f fixture) {
		id := f.startTyped()
		sorted := func(sort ...engines.Sort) []string { return firstCells(f.scan(at(id), engines.Query{Sort: sort})) }
		const big = "9007199254740993"
		require.Equal(f, []string{"1", big, "2", "3", "4"}, sorted(engines.Sort{Column: "price"}))
		require.Equal(f, []string{"3", "2", big, "1", "4"}, sorted(engines.Sort{Column: "price", Descending: true}))
		require.Equal(f, []string{big, "2", "3", "1", "4"}, sorted(engines.Sort{Column: "paid"}, engines.Sort{Column: "id", Descending: true}))
		f.requireCode(errs.NotFound, drain(f.Engine.Scan(f.Context(), at(id), engines.Query{Sort: []engines.Sort{{Column: "nope"}}})))
	}},
	{"pages show each row once", func(f fixture) {
		f.start()
		var all [][]engines.Cell
		for write := range 4 {
			var rows [][]engines.Cell
			for i := range 25 {
				rows = append(rows, Row((i*37+write*11)%90, "tie "+strconv.Itoa(i%2)))
			}
			f.Client.Append(f.T, sales, rows)
			all = append(all, rows...)
		}
		id := f.current()
		for _, sort := range [][]engines.Sort{nil, {{Column: "item"}}} {
			var paged [][]engines.Cell
			for offset := int64(0); offset < 120; offset += 30 {
				paged = append(paged, f.scan(at(id), engines.Query{Sort: sort, Offset: offset, Limit: 30})...)
			}
			require.ElementsMatch(f, all, paged)
			require.Equal(f, paged[95:], f.scan(at(id), engines.Query{Sort: sort, Offset: 95}))
		}
	}},
	{"changes count duplicates and ignore order", func(f fixture) {
		ids := f.start(
			append(Items(1, 2, 1, 3, 3, 3), Row(nil, nil), Row(5, "")),
			append(Items(3, 1, 1, 2, 2, 4), Row(nil, nil), Row(5, nil), Row(6, "x")),
			nil)
		require.ElementsMatch(f, [][]engines.Cell{
			Row(3, "item 3", -2), Row(2, "item 2", 1), Row(4, "item 4", 1), Row(5, "", -1), Row(5, nil, 1), Row(6, "x", 1),
		}, f.changes(ids[0], ids[1], 3, 4))
		require.Len(f, f.changes(ids[1], ids[0], 4, 3), 6)
		require.Empty(f, f.changes(ids[1], ids[1], 0, 0))
		require.Len(f, f.changes(ids[0], ids[2], 8, 0), 5)
	}},
	{"the smallest change in a value is seen", func(f fixture) {
		before := f.startTyped()
		after := f.replace([][]engines.Cell{
			Row(1, "O'Brien", "-0.25", "0.1", "true", "2026-01-02", "2026-01-02 03:04:05.000007"),
			Row(2, `50% \ a_b `, "10.00", "1e+300", "false", "2025-12-31", "2026-01-02 03:04:05"),
			Row(3, "", "9999999999999999.98", "-2.5", "true", "2026-03-01", "1999-12-31 23:59:59.5"),
			typedRows[3],
			Row("9007199254740993", "São? \"x\"\n", "9.50", "0.3", "false", "2026-01-03", "2030-01-01 00:00:00"),
		})
		require.Len(f, f.changes(before, after, 4, 4), 8)
	}},
	{"awkward names stay names", func(f fixture) {
		var columns []engines.Column
		var before, after []any
		for i, name := range []string{"select", "Order Date", "it's", `a"b`, "preço?", "c1", "c0", "weight", "a;--"} {
			columns = append(columns, engines.Column{Name: name, Type: "BIGINT"})
			before, after = append(before, i), append(after, -i)
		}
		table := f.physicalName(`Vendas "São" 'x'; DROP/$a@b.` + "`\\")
		f.Client.Create(f.T, table, columns)
		f.Client.Append(f.T, table, [][]engines.Cell{Row(before...)})
		f.Client.Append(f.T, table, [][]engines.Cell{Row(after...)})
		require.Equal(f, []string{table}, f.tableNames())
		history, err := f.Engine.History(f.Context(), table, 2)
		require.NoError(f, err)
		now, old := engines.Ref{Table: table, Snapshot: history[0].ID}, engines.Ref{Table: table, Snapshot: history[1].ID}

		require.Equal(f, engines.ColumnNames(columns), f.columnNames(old))
		require.Equal(f, [][]engines.Cell{Row(after...), Row(before...)}, f.scan(now, engines.Query{
			Filters: []engines.Filter{{Column: `a"b`, Op: engines.IsNotNull}}, Sort: []engines.Sort{{Column: "c0"}},
		}))
		changes, err := f.Engine.Changes(f.Context(), table, old.Snapshot, now.Snapshot)
		require.NoError(f, err)
		require.EqualValues(f, 1, changes.Added)
		_, err = f.Engine.Revert(f.Context(), engines.Revert{Table: table, To: old.Snapshot, Expect: now.Snapshot})
		require.NoError(f, err)
		f.requireLive(table, [][]engines.Cell{Row(before...)})
		_, err = f.Engine.Clone(f.Context(), now, "restored")
		require.NoError(f, err)
		require.Equal(f, engines.ColumnNames(columns), f.columnNames(engines.Ref{Table: "restored"}))
	}},
	{"reads run side by side, and survive one that is dropped", func(f fixture) {
		id := f.start(Items(1, 2, 3))[0]
		cancelled, cancel := context.WithCancel(f.Context())
		cancel()
		f.requireCode(errs.Cancelled, drain(f.Engine.Scan(cancelled, at(id), engines.Query{})))
		unfinished, err := f.Engine.Scan(f.Context(), at(id), engines.Query{})
		require.NoError(f, err)
		require.True(f, unfinished.Next())

		var readers errgroup.Group
		for range 4 {
			readers.Go(func() error { return drain(f.Engine.Scan(f.Context(), at(id), engines.Query{})) })
		}
		require.NoError(f, readers.Wait())
		require.NoError(f, unfinished.Close())
		f.requireRowsAt(id, Items(1, 2, 3))
	}},
}

func (f fixture) startTyped() string {
	f.Helper()
	f.Client.Create(f.T, sales, typedColumns)
	return f.replace(typedRows)
}

// respell writes the doubles and timestamps of typed rows one way: engines may spell them differently.
func (f fixture) respell(rows [][]engines.Cell) [][]engines.Cell {
	f.Helper()
	for _, row := range rows {
		if ratio, seen := &row[3], &row[6]; !ratio.Null {
			number, err := strconv.ParseFloat(ratio.Text, 64)
			require.NoError(f, err)
			ratio.Text = strconv.FormatFloat(number, 'g', -1, 64)
			moment, ok := engines.ParseTime(seen.Text, time.UTC)
			require.True(f, ok, seen.Text)
			seen.Text = moment.Format("2006-01-02 15:04:05.999999")
		}
	}
	return rows
}

// changes checks the counts, and returns the differing rows, each once with its net weight.
func (f fixture) changes(from, to string, removed, added int64) [][]engines.Cell {
	f.Helper()
	set, err := f.Engine.Changes(f.Context(), sales, from, to)
	require.NoError(f, err)
	require.Equal(f, []int64{removed, added}, []int64{set.Removed, set.Added})
	stream, err := set.Open(f.Context())
	require.NoError(f, err)
	rows, err := engines.Collect(stream)
	require.NoError(f, err)

	var netted [][]engines.Cell
	places, weights := map[string]int{}, map[string]int{}
	for _, row := range rows {
		require.Len(f, row, len(set.Columns)+1)
		last := len(set.Columns)
		weight, err := strconv.Atoi(row[last].Text)
		require.NoError(f, err)
		key := ""
		for _, cell := range row[:last] {
			key += strconv.Quote(cell.Text) + strconv.FormatBool(cell.Null)
		}
		if _, seen := places[key]; !seen {
			places[key], netted = len(netted), append(netted, row)
		}
		weights[key] += weight
		netted[places[key]][last] = engines.Text(strconv.Itoa(weights[key]))
	}
	return netted
}

func firstCells(rows [][]engines.Cell) []string {
	var cells []string
	for _, row := range rows {
		cells = append(cells, row[0].Text)
	}
	return cells
}
