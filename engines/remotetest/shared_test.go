package remotetest_test

import (
	"errors"
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lookback/engines"
	"lookback/engines/errs"
	"lookback/engines/testserver"
)

func TestOneOfSeveralAppendsTakesEachNumber(t *testing.T) {
	for _, name := range []string{testserver.Databend, testserver.StarRocks} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			ctx := t.Context()
			db := testserver.New(t, testserver.Options{Engine: name})
			open := func(url string) engines.Engine {
				engine, err := engines.Open(engines.Connection{URL: url}, db.Server.Password)
				require.NoError(t, err)
				t.Cleanup(func() { _ = engine.Close() })
				return engine
			}
			engine := open(db.URL)
			sharer := engine.(engines.Sharer)
			_, err := sharer.ReadShared(ctx, 1)
			require.ErrorIs(t, err, engines.ErrNotShared)
			require.NoError(t, sharer.CreateShared(ctx))
			require.NoError(t, sharer.CreateShared(ctx))

			var won []engines.SharedRecord
			for round := 0; len(won) < 4 && round < 40; round++ {
				number := int64(len(won) + 1)
				records, results := make([]engines.SharedRecord, 6), make([]error, 6)
				var racers sync.WaitGroup
				for i := range records {
					records[i] = engines.SharedRecord{Number: number, Hash: fmt.Sprint(i), Body: `{"a":"it's \\ \"ação\" \n; --"}`}
					racers.Go(func() { results[i] = sharer.AppendShared(ctx, records[i]) })
				}
				racers.Wait()
				for i, err := range results {
					if !errors.Is(err, engines.ErrOvertaken) {
						require.NoError(t, err)
						won = append(won, records[i])
					}
				}
				require.LessOrEqual(t, int64(len(won)), number, "two records took one number")
			}
			require.Len(t, won, 4)
			require.ErrorIs(t, sharer.AppendShared(ctx, won[1]), engines.ErrOvertaken)

			reader := open(db.ReaderURL()).(engines.Sharer)
			page, err := reader.ReadShared(ctx, 2)
			require.NoError(t, err)
			assert.Equal(t, won[1:], page.Records)
			assert.WithinDuration(t, time.Now(), page.Now, time.Minute)
			assert.Equal(t, errs.AccessDenied, errs.CodeOf(reader.AppendShared(ctx, engines.SharedRecord{Number: 5})))
			tables, err := engine.Tables(ctx)
			require.NoError(t, err)
			assert.Empty(t, tables)
		})
	}
}
