package iceberg_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"lookback/engines"
	"lookback/engines/enginetest"
	"lookback/engines/errs"
	"lookback/engines/iceberg"
	"lookback/engines/testserver"
	"lookback/preview/duck"
)

const (
	onDisk = false
	onS3   = true
	sales  = "sales"
)

var (
	items        = enginetest.Items
	row          = enginetest.Row
	salesColumns = []engines.Column{{Name: "id", Type: "BIGINT"}, {Name: "item", Type: "VARCHAR"}}
)

var _ enginetest.Pipeline = (*testserver.Lake)(nil)

func TestSuite(t *testing.T) {
	enginetest.Run(t, func(t *testing.T) enginetest.Harness {
		f := start(t, onDisk)
		return enginetest.Harness{Engine: f.engine, Other: connect(t, engines.Connection{URL: f.lake.URL}, ""), Client: f.lake, ExactCuts: true}
	})
}

func connect(t *testing.T, connection engines.Connection, password string) *iceberg.Engine {
	t.Helper()
	engine, err := iceberg.New(connection, password)
	require.NoError(t, err)
	db := duck.New(duck.Config{TempRoot: t.TempDir()})
	engine.WorkIn(db)
	t.Cleanup(func() {
		require.NoError(t, engine.Close())
		require.NoError(t, db.Close())
	})
	return engine
}

// fixture is a namespace, and an engine on it. Its methods are about the table sales.
type fixture struct {
	*testing.T
	lake   *testserver.Lake
	engine *iceberg.Engine
}

func start(t *testing.T, s3 bool) fixture {
	t.Helper()
	lake := testserver.NewLake(t, s3)
	return fixture{T: t, lake: lake, engine: connect(t, engines.Connection{URL: lake.URL}, "")}
}

// fill makes a table with one snapshot for each state.
func (f fixture) fill(table string, states ...[][]engines.Cell) (ids []string) {
	f.Helper()
	f.lake.Create(f.T, table, salesColumns)
	for _, rows := range states {
		f.lake.Replace(f.T, table, rows)
		ids = append(ids, f.currentOf(table))
	}
	return ids
}

// write runs PyIceberg, and returns the snapshot that is then current.
func (f fixture) write(code string, args ...any) string {
	f.Helper()
	f.lake.Python(f.T, code, args...)
	return f.currentOf(sales)
}

func (f fixture) currentOf(table string) string {
	f.Helper()
	described, err := f.engine.Describe(f.Context(), table)
	require.NoError(f, err)
	return described.CurrentID()
}

func (f fixture) query(snapshot string, query engines.Query) ([][]engines.Cell, error) {
	rows, err := f.engine.Scan(f.Context(), engines.Ref{Table: sales, Snapshot: snapshot}, query)
	if err != nil {
		return nil, err
	}
	return engines.Collect(rows)
}

func (f fixture) scan(snapshot string) [][]engines.Cell {
	f.Helper()
	rows, err := f.query(snapshot, engines.Query{})
	require.NoError(f, err)
	return rows
}

func (f fixture) changes(from, to string) [][]engines.Cell {
	f.Helper()
	set, err := f.engine.Changes(f.Context(), sales, from, to)
	require.NoError(f, err)
	stream, err := set.Open(f.Context())
	require.NoError(f, err)
	rows, err := engines.Collect(stream)
	require.NoError(f, err)
	return rows
}

// undo takes back the write from one snapshot to another.
func (f fixture) undo(from, to string) error {
	_, err := f.engine.ChangeRows(f.Context(), engines.RowChange{
		Table:  sales,
		Expect: f.currentOf(sales),
		Add:    []engines.Selection{{Snapshot: from}},
		Remove: []engines.Selection{{Snapshot: to}},
	})
	return err
}

func (f fixture) requireLive(table string, want [][]engines.Cell) {
	f.Helper()
	require.ElementsMatch(f, want, f.lake.Read(f.T, table))
}

func requireCode(t testing.TB, code errs.Code, err error) {
	t.Helper()
	require.Error(t, err)
	require.Equal(t, code, errs.CodeOf(err), err.Error())
}
