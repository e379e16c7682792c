package builtin

import (
	"testing"

	"github.com/stretchr/testify/require"

	"lookback/engines"
	"lookback/engines/databend"
	"lookback/engines/errs"
	"lookback/engines/iceberg"
	"lookback/engines/starrocks"
)

func TestAURLsSchemeChoosesItsEngine(t *testing.T) {
	for url, want := range map[string]engines.Engine{
		" Databend://me@127.0.0.1/db":           &databend.Engine{},
		"starrocks://me@127.0.0.1/c/d":          &starrocks.Engine{},
		"iceberg+http://127.0.0.1?namespace=a":  &iceberg.Engine{},
		"iceberg+https://127.0.0.1?namespace=a": &iceberg.Engine{},
	} {
		engine, err := engines.Open(engines.Connection{URL: url}, "")
		require.NoError(t, err)
		require.IsType(t, want, engine)
		require.NoError(t, engine.Close())
	}

	engine, err := engines.Open(engines.Connection{URL: "databend://127.0.0.1"}, "")
	require.Equal(t, errs.BadInput, errs.CodeOf(err))
	require.True(t, engine == nil, "not even a nil pointer")

	_, err = engines.Open(engines.Connection{URL: "mysql://me@127.0.0.1/db"}, "")
	require.Equal(t, errs.BadInput, errs.CodeOf(err))
	require.EqualError(t, err, "that is not a server's URL; write starrocks://user@host:9030/catalog/database or iceberg+https://host/path?namespace=sales or databend://user@host:3307/database")
}
