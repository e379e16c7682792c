package viacatalog_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"lookback/engines"
	"lookback/engines/enginetest"
	"lookback/engines/iceberg"
	"lookback/engines/starrocks"
	"lookback/engines/testserver"
	"lookback/engines/viacatalog"
	"lookback/preview/duck"
)

func TestSuite(t *testing.T) {
	enginetest.Run(t, func(t *testing.T) enginetest.Harness {
		db := testserver.New(t, testserver.Options{Engine: testserver.Iceberg})
		return enginetest.Harness{Engine: connect(t, db), Other: connect(t, db), Client: db}
	})
}

func connect(t *testing.T, db *testserver.Database) engines.Engine {
	server, err := starrocks.New(engines.Connection{URL: db.Steward.URL}, "")
	require.NoError(t, err)
	catalog, err := iceberg.New(engines.Connection{URL: db.URL}, "")
	require.NoError(t, err)
	files := duck.New(duck.Config{TempRoot: t.TempDir()})
	catalog.WorkIn(files)
	engine := viacatalog.New(server, catalog)
	t.Cleanup(func() {
		require.NoError(t, engine.Close())
		require.NoError(t, files.Close())
	})
	return engine
}
