package ask_test

import (
	"bytes"
	"context"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lookback/app/apptest"
	"lookback/app/ask"
	"lookback/app/browse"
	"lookback/app/files"
	"lookback/app/keep"
	"lookback/app/lists"
	"lookback/app/source"
	"lookback/app/workspace"
	"lookback/engines"
	"lookback/engines/errs"
	"lookback/engines/progress"
	"lookback/engines/testserver"
)

func shop(t *testing.T) *apptest.Workspace {
	w := apptest.New(t)
	w.Write("orders", "id,customer,amount", "1,10,1.50", "2,10,2.25", "3,20,4.00")
	w.Write("customers", "id,region", "10,North", "20,South")
	w.Advance(48 * time.Hour)
	w.Write("orders", "id,customer,amount", "1,10,1.50", "2,10,2.25", "4,20,100.00")
	w.Write("customers", "id,region", "10,East", "20,South")
	w.Write("salaries", "name,pay", "owner,1")
	return w
}

func question(t *testing.T, w *apptest.Workspace, statement string, tables ...string) ask.Question {
	named, err := ask.ParseNamed(t.Context(), tables, w.Ask.ParseSide)
	require.NoError(t, err)
	return ask.Question{Statement: statement, Tables: named}
}

// linesOf writes each row as "1|a|∅", and closes the answer.
func linesOf(t *testing.T) func(*ask.Answer, error) []string {
	return func(answer *ask.Answer, err error) []string {
		t.Helper()
		require.NoError(t, err)
		defer answer.Close()
		rows, err := answer.Page(t.Context(), 0, 0)
		require.NoError(t, err)
		require.EqualValues(t, len(rows), answer.TotalRows)
		return lists.Map(rows, func(row []engines.Cell) string {
			return strings.Join(lists.Map(row, func(cell engines.Cell) string { return map[bool]string{true: "∅", false: cell.Text}[cell.Null] }), "|")
		})
	}
}

func TestSQLJoinsSnapshotsAndFiles(t *testing.T) {
	w, lines := shop(t), linesOf(t)
	targets := apptest.File(t, "Targets for the year", "", "Region;Target", "North;3,5", "South;10,25")
	asked := question(t, w, `SELECT region, sum(amount) - any_value(target) FROM "Old Orders" o JOIN C ON c.id = o.customer JOIN t USING (region)
		GROUP BY ALL ORDER BY 1 DESC; -- as of then`, "old orders=orders@current~1", "c=customers@current~1", "t="+targets)
	assert.Equal(t, []string{"South|-6.25", "North|0.25"}, lines(w.Ask.SQL(t.Context(), asked)))
}

// Only the columns that a statement names are copied at first.
func TestSQLSeesTheColumnsThatItDoesNotName(t *testing.T) {
	w, lines := shop(t), linesOf(t)
	w.Write("quoted", `id,"a""b"`, "1,x")
	for statement, want := range map[string]string{
		"SELECT count(*) FROM orders":                                           "3",
		"SELECT count(*) FROM orders NATURAL JOIN was":                          "2",
		"SELECT max(#3) FROM orders":                                            "100.00",
		"SELECT max(c) FROM orders o(a, b, c)":                                  "100.00",
		"SELECT o FROM orders o WHERE id = 4":                                   "{'id': 4, 'customer': 20, 'amount': 100.00}",
		"SELECT count(DISTINCT o) FROM orders o":                                "3",
		"SELECT max(try(c + 1)) FROM orders o(a, b, c)":                         "101.00",
		"SELECT count(*) FROM orders o(a, b, c) WHERE c IS NULL":                "0",
		"SELECT count(c) FROM orders o(a, b, c)":                                "3",
		"SELECT count(*) FROM orders PIVOT (sum(amount) FOR id IN (1, 2, 4)) p": "2",
		`SELECT "a""b" FROM quoted`:                                             "x",
	} {
		asked := question(t, w, statement, "was=orders@current~1")
		asked.Project = "local"
		assert.Equal(t, []string{want}, lines(w.Ask.SQL(t.Context(), asked)), statement)
	}
}

func TestSQLDescribesATable(t *testing.T) {
	w := shop(t)
	for _, statement := range []string{"DESCRIBE o", "SUMMARIZE o"} {
		assert.Contains(t, linesOf(t)(w.Ask.SQL(t.Context(), question(t, w, statement, "o=orders")))[2], "amount|DECIMAL(18,2)")
	}
}

func TestSQLReadsAWholeProjectAsOfOneMoment(t *testing.T) {
	w, lines := shop(t), linesOf(t)
	asked := ask.Question{Project: "local", Statement: "SELECT region, sum(amount) FROM orders o JOIN Customers c ON c.id = o.customer GROUP BY ALL ORDER BY 1"}
	assert.Equal(t, []string{"East|3.75", "South|100.00"}, lines(w.Ask.SQL(t.Context(), asked)))

	// salaries did not exist then, and is not read.
	for _, at := range []string{"1d", w.Now().Add(-time.Hour).Format(time.RFC3339)} {
		asked.At = at
		answer, err := w.Ask.SQL(t.Context(), asked)
		assert.Equal(t, []string{"North|3.75", "South|4.00"}, lines(answer, err))
		assert.ElementsMatch(t, []string{"orders", "customers"}, lists.Map(answer.Sides, func(side browse.Side) string { return side.Table }))
	}
}

func TestSQLKeepsEveryValueExact(t *testing.T) {
	w, lines := apptest.New(t), linesOf(t)
	for statement, want := range map[string]string{
		"SELECT sum(x) FROM (VALUES (9223372036854775807), (9223372036854775807)) v(x)":                "18446744073709551614",
		"SELECT NULL, '', ' a', e'x\\ny', [NULL], 1 a, 2 a":                                            "∅|| a|x\ny|[NULL]|1|2",
		"SELECT INTERVAL 1500 MICROSECOND, TIMESTAMPTZ '2026-01-01 12:00:00+02'":                       "00:00:00.0015|2026-01-01 10:00:00+00",
		"SELECT 0.5::DECIMAL(1,1), 'nan'::DOUBLE, {'a''b': 1}, '{\"a\":1}'::JSON":                      "0.5|nan|{'a\\'b': 1}|{\"a\":1}",
		"WITH RECURSIVE n(i) AS (SELECT 1 UNION SELECT i + 1 FROM n WHERE i < 4) SELECT sum(i) FROM n": "10",
		"FROM range(3) SELECT list(range ORDER BY range DESC)":                                         "[2, 1, 0]",
		"PIVOT (VALUES ('a', 1), ('b', 2)) v(k, n) ON k IN ('a', 'b') USING sum(n)":                    "1|2",
		"SELECT column_name FROM (DESCRIBE SELECT 1 AS one)":                                           "one",
	} {
		assert.Equal(t, []string{want}, lines(w.Ask.SQL(t.Context(), ask.Question{Statement: statement})), statement)
	}
}

func TestSQLPagesAndExportsInTheStatementsOrder(t *testing.T) {
	w := apptest.New(t)
	answer, err := w.Ask.SQL(t.Context(), ask.Question{Statement: "SELECT range AS n, '=1+1' AS text FROM range(400000) ORDER BY n DESC"})
	require.NoError(t, err)
	defer answer.Close()
	page, err := answer.Page(t.Context(), 122_879, 3)
	require.NoError(t, err)
	assert.Equal(t, []string{"277120", "277119", "277118"}, lists.Map(page, func(row []engines.Cell) string { return row[0].Text }))

	path := filepath.Join(t.TempDir(), "out.csv")
	_, err = answer.Export(t.Context(), files.ExportRequest{Path: path})
	require.NoError(t, err)
	written, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Regexp(t, `^.?n,text\s+399999,"?'=1\+1`, string(written[:40]))
	assert.Equal(t, 400_001, bytes.Count(written, []byte("\n")))
}

func TestSQLNeverExportsOverOneOfItsTables(t *testing.T) {
	w, path := apptest.New(t), apptest.File(t, "a", "1")
	answer, err := w.Ask.SQL(t.Context(), question(t, w, "FROM f", "f="+path))
	require.NoError(t, err)
	defer answer.Close()
	_, err = answer.Export(t.Context(), files.ExportRequest{Path: path})
	apptest.RequireCode(t, errs.BadInput, err, "one of the statement's tables")
}

func TestSQLReachesNothingButItsTables(t *testing.T) {
	w := shop(t)
	secret, target := apptest.File(t, "word", "swordfish"), filepath.Join(t.TempDir(), "made")
	t.Setenv("LOOKBACK_PASSWORD", "swordfish")
	var calls atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { calls.Add(1) }))
	defer server.Close()

	refused := map[errs.Code][]string{
		errs.AccessDenied: {
			"FROM read_csv('SECRET')", "FROM main.READ_TEXT('SECRET')", "FROM glob('SECRET')", "FROM read_csv('URL/a.csv')",
			"SELECT (SELECT max(content) FROM read_blob('SECRET')) FROM o", "WITH x AS (FROM sniff_csv('SECRET')) FROM x",
			"FROM query('FROM salaries')", "FROM query_table('SECRET')", "FROM duckdb_settings()", "FROM information_schema.tables",
			"SELECT current_setting('temp_directory')", "SELECT ('temp_directory').current_setting()", "SELECT getenv('LOOKBACK_PASSWORD')",
			"DESCRIBE FROM read_csv('SECRET')", "SELECT pg_get_viewdef(1)", "FROM o ORDER BY (FROM enable_logging())", "SHOW ALL TABLES",
		},
		errs.NotFound: {
			"FROM salaries", "FROM 'SECRET'", "FROM 'URL/a.parquet'", "FROM pg_settings", "SUMMARIZE 'SECRET'",
			"WITH pg_settings AS (FROM pg_settings) FROM pg_settings",
		},
		errs.BadInput: {
			"", "-- nothing", "SELECT 1; SELECT 2", "SELEC 1", "SELECT nothing FROM o", "SELECT ?", "SELECT 1\x00",
			"DELETE FROM o", "CREATE TABLE t AS FROM o", "COPY o TO 'TARGET'", "ATTACH 'TARGET'", "EXPORT DATABASE 'TARGET'",
			"INSTALL httpfs FROM 'URL'", "LOAD 'SECRET'", "SET enable_external_access = true", "PRAGMA database_list", "CALL checkpoint()",
			"EXPLAIN ANALYZE COPY o TO 'TARGET'", "FROM o) TO 'TARGET' --", "SELECT '" + strings.Repeat("a", ask.MaxStatementBytes) + "'",
			"WITH gone AS (DELETE FROM o RETURNING *) FROM gone", "WITH made AS (COPY o TO 'TARGET') FROM made",
			// The name passes for one of the statement's own, and DuckDB's settings must then refuse it.
			`FROM (WITH "SECRET" AS (SELECT 1) SELECT 1), "SECRET"`,
		},
	}
	fill := strings.NewReplacer("SECRET", secret, "TARGET", target, "URL", server.URL)
	for code, statements := range refused {
		for _, statement := range statements {
			_, err := w.Ask.SQL(t.Context(), question(t, w, fill.Replace(statement), "o=orders"))
			if assert.Error(t, err, statement) {
				assert.Equal(t, code, errs.CodeOf(err), "%.80s: %v", statement, err)
				assert.NotContains(t, err.Error(), "swordfish")
			}
		}
	}
	assert.NoFileExists(t, target)
	assert.NoDirExists(t, target)
	assert.Zero(t, calls.Load())
	assert.Len(t, w.Rows("orders", ""), 3)
}

const endless = "SELECT count(*) FROM range(1000000000000) WHERE hash(range) = 1"

func TestSQLStopsAtItsLimits(t *testing.T) {
	w := apptest.New(t, func(config *workspace.Config) { config.MemoryLimit = 256 << 20 })
	_, err := w.Ask.SQL(t.Context(), ask.Question{Statement: endless, TimeLimit: 300 * time.Millisecond})
	apptest.RequireCode(t, errs.BadInput, err, "time limit")

	ctx, cancel := context.WithCancel(t.Context())
	ctx = progress.With(ctx, func(progress.State) { cancel() })
	_, err = w.Ask.SQL(ctx, ask.Question{Statement: endless})
	apptest.RequireCode(t, errs.Cancelled, err)

	_, err = w.Ask.SQL(t.Context(), ask.Question{Statement: "SELECT md5(range::VARCHAR) FROM range(1000000000000)", DiskLimit: 1 << 20})
	apptest.RequireCode(t, errs.NoSpace, err, "disk")

	for _, greedy := range []string{"SELECT list(range) FROM range(1000000000)", "SELECT length(repeat(range::VARCHAR, 1000000000)) FROM range(9)"} {
		_, err = w.Ask.SQL(t.Context(), ask.Question{Statement: greedy})
		apptest.RequireCode(t, errs.NoSpace, err, "memory")
	}
	// What can spill is answered, and nothing of the others is left.
	sorted := "SELECT count(DISTINCT md5(range::VARCHAR)) FROM range(5000000)"
	assert.Equal(t, []string{"5000000"}, linesOf(t)(w.Ask.SQL(t.Context(), ask.Question{Statement: sorted})))
	left, err := filepath.Glob(filepath.Join(w.Home(), "tmp", "*", "*"))
	require.NoError(t, err)
	assert.Empty(t, left)
}

func TestASessionSeesEachWrite(t *testing.T) {
	w, lines := shop(t), linesOf(t)
	session := w.Ask.NewSession()
	defer session.Close()
	asked := question(t, w, "SELECT count(*) FROM o", "o=orders")
	assert.Equal(t, []string{"3"}, lines(session.SQL(t.Context(), asked)))
	assert.Equal(t, []string{"3"}, lines(session.SQL(t.Context(), asked)))
	w.Append("orders", "id,customer,amount", "5,10,1.00")
	assert.Equal(t, []string{"4"}, lines(session.SQL(t.Context(), asked)))
}

func TestSQLWorksOnAServerAndThenOnItsCopies(t *testing.T) {
	w, lines := apptest.New(t), linesOf(t)
	db := connect(t, w, "dw", testserver.Databend)
	db.Create(t, "sales", saleColumns)
	db.Append(t, "sales", cellsOf("1,North,1.50"))
	db.Append(t, "sales", cellsOf("2,South,2.25"))
	asked := question(t, w, "FROM now EXCEPT FROM was", "now=dw/sales", "was=dw/sales@current~1")
	assert.Equal(t, []string{"2|South|2.25"}, lines(w.Ask.SQL(t.Context(), asked)))

	_, err := w.Keep.Pull(t.Context(), keep.PullRequest{Table: apptest.Ref("dw/sales"), All: true})
	require.NoError(t, err)
	answer, err := w.Ask.SQL(source.Offline(t.Context()), asked)
	assert.Equal(t, []string{"2|South|2.25"}, lines(answer, err))
	assert.True(t, answer.Offline)
}
