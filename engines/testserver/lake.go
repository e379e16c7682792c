package testserver

import (
	"bufio"
	"encoding/json"
	"io"
	"net/url"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"lookback/engines"
)

// Lake is one test's own nested namespace of the reference catalog, and other writers to it.
// It is an enginetest.Client and an enginetest.Pipeline, through PyIceberg.
type Lake struct {
	// URL is the project's, and Catalog the catalog's own.
	URL, Catalog string
	Namespace    string

	// settings are those of the URL.
	settings url.Values
}

// NewLake makes a fresh namespace on a Shared catalog, whose files are local or on S3.
func NewLake(t testing.TB, onS3 bool) *Lake {
	t.Helper()
	address, err := url.Parse(Shared(t, Options{Engine: Iceberg, S3: onS3}).URL)
	require.NoError(t, err)
	lake := &Lake{Catalog: "http://" + address.Host, Namespace: "lake.test_" + engines.NewID()[:12]}
	lake.settings = address.Query()
	lake.settings.Set("namespace", lake.Namespace)
	lake.URL = "iceberg+" + lake.Catalog + "?" + lake.settings.Encode()
	lake.Python(t, "lake.catalog.create_namespace(lake.namespace)")
	return lake
}

// writer is a process that starts on first use, and ends with the test binary.
type writer struct {
	name     string
	mu       sync.Mutex
	requests io.Writer
	answers  *bufio.Reader
}

var (
	pyIceberg = &writer{name: "pyiceberg"}
	spark     = &writer{name: "spark"}
)

func (w *writer) run(t testing.TB, lake *Lake, code string, args []any) [][]engines.Cell {
	t.Helper()
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.answers == nil {
		command := script(w.name)
		var err error
		w.requests, err = command.StdinPipe()
		require.NoError(t, err)
		_, w.answers = startScript(t, w.name, command)
	}
	request := map[string]any{"uri": lake.Catalog, "namespace": lake.Namespace, "s3": lake.settings.Get("s3-endpoint"), "code": code, "args": args}
	require.NoError(t, json.NewEncoder(w.requests).Encode(request))
	line, err := w.answers.ReadBytes('\n')
	require.NoError(t, err, "%s ended at: %s", w.name, code)
	var answer struct {
		Rows  [][]engines.Cell
		Error string
	}
	require.NoError(t, json.Unmarshal(line, &answer))
	if answer.Error != "" {
		t.Fatalf("%s\n%s", code, answer.Error)
	}
	return answer.Rows
}

// Python runs code with PyIceberg, and returns what it leaves in result. See scripts/test_engine/iceberg_writer.py.
func (l *Lake) Python(t testing.TB, code string, args ...any) [][]engines.Cell {
	t.Helper()
	return pyIceberg.run(t, l, strings.ReplaceAll(code, "\t", ""), args)
}

// Spark runs statements, and returns the result of the last.
func (l *Lake) Spark(t testing.TB, statements ...string) (rows [][]engines.Cell) {
	t.Helper()
	for _, statement := range statements {
		rows = spark.run(t, l, statement, nil)
	}
	return rows
}

// Create makes an empty table, in place of any of that name.
func (l *Lake) Create(t testing.TB, table string, columns []engines.Column) {
	t.Helper()
	l.Python(t, "lake.create(*args)", table, columns)
}

// Replace makes a table hold just these rows, in one snapshot.
func (l *Lake) Replace(t testing.TB, table string, rows [][]engines.Cell) {
	t.Helper()
	l.Python(t, "lake_writes.overwrite(lake[args[0]], lake.typed(*args))", table, rows)
}

// Append adds rows in one snapshot.
func (l *Lake) Append(t testing.TB, table string, rows [][]engines.Cell) {
	t.Helper()
	l.Python(t, "lake[args[0]].append(lake.typed(*args))", table, rows)
}

// Alter adds the columns that are new and drops those that are not listed.
func (l *Lake) Alter(t testing.TB, table string, columns []engines.Column) {
	t.Helper()
	l.Python(t, "lake.alter(*args)", table, columns)
}

// Drop drops a table, and leaves its files.
func (l *Lake) Drop(t testing.TB, table string) {
	t.Helper()
	l.Python(t, "lake.drop(*args)", table)
}

// Read returns a table's live rows.
func (l *Lake) Read(t testing.TB, table string) [][]engines.Cell {
	t.Helper()
	return l.Python(t, "result = lake.read(*args)", table)
}

// Update makes one assignment, written as COLUMN = VALUE.
func (l *Lake) Update(t testing.TB, table, assignment, condition string) {
	t.Helper()
	column, value, _ := strings.Cut(assignment, " = ")
	l.Python(t, "lake.rewrite(*args)", table, "SELECT * REPLACE (if("+condition+", "+value+", "+column+") AS "+column+") FROM rows")
}

// Delete writes position delete files.
func (l *Lake) Delete(t testing.TB, table, condition string) {
	t.Helper()
	l.Python(t, "lake.delete_positions(*args)", table, condition)
}

// Merge is Upsert.
func (l *Lake) Merge(t testing.TB, table string, rows [][]engines.Cell) {
	t.Helper()
	l.Upsert(t, table, rows)
}

// Upsert is PyIceberg's own, which commits up to three snapshots at once.
func (l *Lake) Upsert(t testing.TB, table string, rows [][]engines.Cell) {
	t.Helper()
	l.Python(t, "rows = lake.typed(*args); lake[args[0]].upsert(rows, join_cols=rows.column_names[:1])", table, rows)
}

// Reload is PyIceberg's own overwrite: a delete and an append in one commit.
func (l *Lake) Reload(t testing.TB, table string, rows [][]engines.Cell) {
	t.Helper()
	l.Python(t, "lake[args[0]].overwrite(lake.typed(*args))", table, rows)
}

// Compact rewrites the data files.
func (l *Lake) Compact(t testing.TB, table string) {
	t.Helper()
	l.Python(t, "lake_writes.compact(lake[args[0]])", table)
}
