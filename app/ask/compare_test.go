package ask_test

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lookback/app/apptest"
	"lookback/app/ask"
	"lookback/app/browse"
	"lookback/app/lists"
	"lookback/app/projects"
	"lookback/engines"
	"lookback/engines/errs"
	"lookback/engines/testserver"
)

var saleColumns = []engines.Column{{Name: "id", Type: "BIGINT"}, {Name: "region", Type: "VARCHAR"}, {Name: "amount", Type: "DECIMAL(10,2)"}}

func cellsOf(lines ...string) [][]engines.Cell {
	return lists.Map(lines, func(line string) []engines.Cell {
		return lists.Map(strings.Split(line, ","), func(text string) engines.Cell { return engines.Cell{Text: text, Null: text == ""} })
	})
}

func connect(t *testing.T, w *apptest.Workspace, project, engine string) *testserver.Database {
	db := testserver.New(t, testserver.Options{Engine: engine})
	_, err := w.Projects.Add(t.Context(), projects.Request{Name: project, Connection: new(db.Connection())})
	require.NoError(t, err)
	return db
}

func tryCompare(ctx context.Context, w *apptest.Workspace, before, after string, options browse.DiffOptions, groupBy string) (browse.DiffResult, error) {
	sides, err := lists.Parse([]string{before, after}, func(text string) (ask.Side, error) { return w.Ask.ParseSide(ctx, text) })
	if err != nil {
		return browse.DiffResult{}, err
	}
	d, err := w.Ask.Compare(ctx, ask.CompareRequest{Before: sides[0], After: sides[1], DiffOptions: options})
	if err != nil {
		return browse.DiffResult{}, err
	}
	defer d.Close()
	return d.Result(ctx, 0, 100, groupBy)
}

// counts are the rows added, removed, changed, unchanged and let pass.
func counts(result browse.DiffResult) [5]int64 {
	return [5]int64{result.Added, result.Removed, result.Changed, result.Unchanged, result.WithinTolerance}
}

var (
	production = []string{"1,North,10.00", "2,North,20.00", "3,South,30.00", "4,South,40.00", "5,East,50.00", "6,East,", "7,West,70.00"}
	// Row 2 is rounded, 3 in other letters, 4 wrong, 5 moved, 7 lost and 8 new.
	trial        = []string{"1,North,10.000", "2,North,20.004", "3,SOUTH,30.000", "4,South,44.000", "5,West,50.000", "6,East,", "8,West,80.000"}
	trialColumns = []engines.Column{{Name: "id", Type: "INTEGER"}, {Name: "zone", Type: "VARCHAR"}, {Name: "amount", Type: "DECIMAL(12,3)"}}
)

func TestAnyTwoSidesCompareAlike(t *testing.T) {
	w := apptest.New(t)
	withHeader := func(columns []engines.Column, rows []string) []string {
		return append([]string{strings.Join(engines.ColumnNames(columns), ",")}, rows...)
	}
	for name, lines := range map[string][]string{"production": withHeader(saleColumns, production), "trial": withHeader(trialColumns, trial)} {
		w.Write(name, lines...)
	}
	w.Write("both", withHeader(saleColumns, production)...)
	w.Write("both", withHeader(trialColumns, trial)...)
	pairs := [][2]string{
		{"production", "trial"},
		{"both@current~1", "both"},
		{"production", apptest.File(t, withHeader(trialColumns, trial)...)},
		{apptest.File(t, withHeader(saleColumns, production)...), "trial@current"},
		{apptest.File(t, withHeader(saleColumns, production)...), apptest.File(t, withHeader(trialColumns, trial)...)},
	}
	var onServer [][2]string
	if !testing.Short() {
		for project, engine := range map[string]string{"bend": testserver.Databend, "rocks": testserver.StarRocks} {
			db, other := connect(t, w, project, engine), testserver.New(t, testserver.Options{Engine: engine})
			db.Create(t, "production", saleColumns)
			db.Append(t, "production", cellsOf(production...))
			for name, database := range map[string]*testserver.Database{"_live": db, "_test": other} {
				database.Create(t, "trial", trialColumns)
				database.Append(t, "trial", cellsOf(trial...))
				asOwner := engines.Connection{URL: db.Server.URL[:strings.LastIndex(db.Server.URL, "/")+1] + database.Name}
				_, err := w.Projects.Add(t.Context(), projects.Request{Name: project + name, Connection: &asOwner})
				require.NoError(t, err)
			}
			onServer = append(onServer, [2]string{project + "/production", project + "/trial"}, [2]string{project + "_live/production@current", project + "_test/trial"})
			// One account's rows are not read with another's rights.
			pairs = append(pairs, [2]string{project + "/production", project + "_test/trial"})
		}
		pairs = append(pairs, [2]string{"bend/production", "rocks/trial"}, [2]string{"rocks/production", "trial"}, [2]string{pairs[3][0], "bend/trial"})
	}
	for _, pair := range slices.Concat(pairs, onServer) {
		t.Run(filepath.Base(pair[0])+" with "+filepath.Base(pair[1]), func(t *testing.T) {
			options := browse.DiffOptions{Key: []string{"id"}, Renames: []browse.Rename{{Old: "region", New: "zone"}}}
			compare := func() browse.DiffResult {
				result, err := tryCompare(t.Context(), w, pair[0], pair[1], options, "zone")
				require.NoError(t, err)
				return result
			}
			exact := compare()
			assert.Equal(t, [5]int64{1, 1, 4, 2, 0}, counts(exact))
			groups := lists.Map(exact.Groups, func(g browse.Group) string { return fmt.Sprint(g.Value.Text, " ", g.Added, g.Removed, g.Changed) })
			assert.Equal(t, []string{"West 1 1 1", "South 0 0 2", "East 0 0 1", "North 0 0 1", "SOUTH 0 0 1"}, groups, "a row that moved counts in both places")
			assert.Equal(t, slices.Contains(onServer, pair), exact.OnServer)
			if pair[1] != "both" {
				assert.False(t, exact.ColumnsDiffer(), "the types mean the same")
			}

			options.Tolerances = []browse.Tolerance{{Amount: "0.004"}}
			assert.Equal(t, [5]int64{1, 1, 3, 3, 1}, counts(compare()))
			options.IgnoreCase = true
			assert.Equal(t, [5]int64{1, 1, 2, 4, 2}, counts(compare()))
			options.Tolerances = []browse.Tolerance{{Column: "amount", Amount: "10", Percent: true}}
			lenient := compare()
			assert.Equal(t, [5]int64{1, 1, 1, 5, 3}, counts(lenient))
			assert.Len(t, lenient.Terms, 3)

			options = browse.DiffOptions{Key: options.Key, Renames: options.Renames, Where: []engines.Filter{{Column: "zone", Op: engines.Equal, Value: "East"}}}
			assert.Equal(t, [5]int64{0, 1, 0, 1, 0}, counts(compare()))
		})
	}
}

func TestAToleranceIsExactAtItsEdge(t *testing.T) {
	w := apptest.New(t)
	w.Write("a", "id,n", "1,0.10", "2,1.10", "3,9007199254740993.00", "4,0", "5,", "6,-100")
	w.Write("b", "id,n", "1,0.11", "2,1.111", "3,9007199254740993.02", "4,", "5,0", "6,-101")
	for tolerance, changed := range map[string][]string{"0.01": {"2", "3", "4", "5", "6"}, "1%": {"1", "4", "5"}, "n=1e3": {"4", "5"}} {
		parsed, err := browse.ParseTolerance(tolerance)
		require.NoError(t, err)
		result, err := tryCompare(t.Context(), w, "a", "b", browse.DiffOptions{Key: []string{"id"}, Tolerances: []browse.Tolerance{parsed}}, "")
		require.NoError(t, err)
		assert.Equal(t, changed, lists.Map(result.Rows, func(row browse.ChangedRow) string { return row.After["id"].Text }), tolerance)
	}
}

func TestASideThatIsNotThereIsNamed(t *testing.T) {
	w := apptest.New(t)
	w.Write("mail@home", "id", "1")
	w.Write("mail@home", "id", "1", "2")
	result, err := tryCompare(t.Context(), w, "mail@home@current~1", "mail@home", browse.DiffOptions{}, "")
	require.NoError(t, err)
	assert.Equal(t, [5]int64{1, 0, 0, 1, 0}, counts(result))

	for side, says := range map[string]string{
		"lost.csv": `no file "lost.csv", and project "local" has no table`, "data/lost.csv": "no project", "./lost.csv": "no file", "mail@home@nothing": "nothing",
	} {
		_, err := tryCompare(t.Context(), w, side, "mail@home", browse.DiffOptions{}, "")
		apptest.RequireCode(t, errs.NotFound, err, says)
	}
	for _, side := range []string{"mail@home@", t.TempDir()} {
		_, err = tryCompare(t.Context(), w, side, "mail@home", browse.DiffOptions{}, "")
		apptest.RequireCode(t, errs.BadInput, err)
	}
}

func TestOptionsThatCannotApplyAreRefused(t *testing.T) {
	w := apptest.New(t)
	w.Write("a", "id,name,n", "1,x,1")
	w.Write("b", "id,title,n", "1,x,2")
	for says, options := range map[string]browse.DiffOptions{
		"part of the key": {Key: []string{"id"}, Tolerances: []browse.Tolerance{{Column: "id", Amount: "1"}}},
		"as numbers":      {Tolerances: []browse.Tolerance{{Column: "title", Amount: "1"}}},
		"give a key":      {NoKey: true, Tolerances: []browse.Tolerance{{Amount: "1"}}},
		"would both be":   {Renames: []browse.Rename{{Old: "name", New: "n"}}},
		"second side":     {Renames: []browse.Rename{{Old: "name", New: "label"}}},
		`"title"`:         {Where: []engines.Filter{{Column: "title", Op: engines.IsNull}}},
	} {
		_, err := tryCompare(t.Context(), w, "a", "b", options, "")
		assert.ErrorContains(t, err, says)
	}
}
