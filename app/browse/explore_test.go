package browse_test

import (
	"context"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lookback/app/apptest"
	"lookback/app/browse"
	"lookback/app/keep"
	"lookback/app/lists"
	"lookback/app/naming"
	"lookback/app/projects"
	"lookback/app/source"
	"lookback/engines"
	"lookback/engines/testserver"
)

var (
	saleColumns = []engines.Column{
		{Name: "id", Type: "BIGINT"}, {Name: "city", Type: "VARCHAR"}, {Name: "price", Type: "DECIMAL(10,2)"},
		{Name: "weight", Type: "DOUBLE"}, {Name: "big", Type: "BIGINT"},
	}
	sales = []string{
		"3,Évora,1.50,0.1,9223372036854775807",
		"1,Porto,2.25,0.2,9223372036854775807",
		"2,Porto,,0.4,1",
		"4,o'brien%,10.00,,1",
		"5,,0.05,,1",
	}
)

func cellsOf(lines []string) (rows [][]engines.Cell) {
	for _, line := range lines {
		rows = append(rows, lists.Map(strings.Split(line, ","), func(text string) engines.Cell { return engines.Cell{Text: text, Null: text == ""} }))
	}
	return rows
}

// everywhere runs a check on a table that got its sales in two writes: locally, on each server, and as an offline copy.
func everywhere(t *testing.T, check func(t *testing.T, ctx context.Context, w *apptest.Workspace, table naming.TableRef)) {
	t.Run("local", func(t *testing.T) {
		w, header := apptest.New(t), []string{strings.Join(engines.ColumnNames(saleColumns), ",")}
		w.Write("sales", slices.Concat(header, sales[:2])...)
		w.Append("sales", slices.Concat(header, sales[2:])...)
		check(t, t.Context(), w, apptest.Ref("sales"))
	})
	for _, engine := range []string{testserver.Databend, testserver.StarRocks} {
		t.Run(engine, func(t *testing.T) {
			db, w, table := testserver.New(t, testserver.Options{Engine: engine}), apptest.New(t), apptest.Ref("dw/sales")
			db.Create(t, "sales", saleColumns)
			db.Append(t, "sales", cellsOf(sales[:2]))
			db.Append(t, "sales", cellsOf(sales[2:]))
			_, err := w.Projects.Add(t.Context(), projects.Request{Name: "dw", Connection: new(db.Connection())})
			require.NoError(t, err)
			check(t, t.Context(), w, table)
			_, err = w.Keep.Pull(t.Context(), keep.PullRequest{Table: table, All: true})
			require.NoError(t, err)
			check(t, source.Offline(t.Context()), w, table)
		})
	}
}

func TestExploringGivesTheSameAnswersWhereverTheRowsAre(t *testing.T) {
	everywhere(t, func(t *testing.T, ctx context.Context, w *apptest.Workspace, table naming.TableRef) {
		open := func(search string) *browse.View {
			view, err := w.Browse.OpenView(ctx, browse.ViewRequest{Table: table, Search: search, InKeyOrder: true})
			require.NoError(t, err)
			t.Cleanup(view.Close)
			return view
		}
		for search, want := range map[string]string{"": "12345", "éVO": "3", "PORTO": "12", "2.25": "1", "2,25": "1", "'": "4", "%": "4", "' OR 1=1 --": "", "NULL": ""} {
			rows, err := open(search).Page(ctx, 0, 10)
			require.NoError(t, err)
			assert.Equal(t, want, strings.Join(lists.Map(rows, func(row []engines.Cell) string { return row[0].Text }), ""), "searching for %q", search)
		}

		common, err := open("").Commonest(ctx, "city")
		require.NoError(t, err)
		assert.Equal(t, engines.ValueCount{Value: engines.Text("Porto"), Rows: 2}, common.Values[0])
		assert.Equal(t, engines.ValueCount{Value: engines.Cell{Null: true}, Rows: 1}, common.Values[3])
		common, err = open("porto").Commonest(ctx, "price")
		require.NoError(t, err)
		assert.Equal(t, []engines.ValueCount{{Value: engines.Text("2.25"), Rows: 1}, {Value: engines.Cell{Null: true}, Rows: 1}}, common.Values)

		sum := func(search string, offset, limit int64, positions ...int) string {
			total, err := open(search).Sum(ctx, offset, limit, positions)
			require.NoError(t, err)
			return total.Digits
		}
		assert.Equal(t, "13.80", sum("", 0, 5, 2))
		assert.Equal(t, "0.7", sum("", 0, 5, 3), "floats add up as they are shown")
		assert.Equal(t, "18446744073709551617", sum("", 0, 5, 4), "past 64 bits")
		assert.Equal(t, "2.00", sum("", 1, 2, 2, 3))
		assert.Equal(t, "2.25", sum("porto", 0, 2, 2))

		listed, err := w.Browse.Snapshots(ctx, table, 0)
		require.NoError(t, err)
		now, then := listed.Snapshots[0].ID, listed.Snapshots[0].BeforeID
		measure := func(m browse.Measure) []float64 {
			figures, err := w.Browse.Measure(ctx, table, m, []string{now, then})
			require.NoError(t, err)
			return []float64{figures[then], figures[now]}
		}
		assert.Equal(t, []float64{3.75, 13.8}, measure(browse.Measure{Figure: browse.Total, Column: "price"}))
		assert.InDeltaSlice(t, []float64{0.3, 0.7}, measure(browse.Measure{Figure: browse.Total, Column: "weight"}), 1e-9)
		assert.Equal(t, []float64{0, 2}, measure(browse.Measure{Figure: browse.Nulls, Column: "weight"}))
		assert.True(t, math.IsNaN(measure(browse.Measure{Figure: browse.Nulls, Column: "gone"})[0]))
		assert.EqualValues(t, 3, measure(browse.Measure{Figure: browse.RowsChanged})[1])
	})
}

func TestASearchCoversAThousandColumns(t *testing.T) {
	names, values := make([]string, 1000), make([]string, 1000)
	for i := range names {
		names[i], values[i] = "c"+strconv.Itoa(i), "v"+strconv.Itoa(i)
	}
	w := apptest.New(t)
	w.Write("wide", strings.Join(names, ","), strings.Join(values, ","), strings.Join(names, ","))
	page, err := w.Browse.Show(t.Context(), browse.ViewRequest{Table: apptest.Ref("wide"), Search: "V999"}, 0, 0)
	require.NoError(t, err)
	assert.EqualValues(t, 1, page.TotalRows)
}

func TestASumWithAnInfinityHasNoDigits(t *testing.T) {
	assert.Empty(t, browse.SumOf(cellsOf([]string{"1", "inf"}), []int{0}).Digits)
	assert.Equal(t, "1000000000000000000000.5", browse.SumOf(cellsOf([]string{"1e+21", "0.5"}), []int{0}).Digits)
}
