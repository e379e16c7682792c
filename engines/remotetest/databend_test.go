package remotetest_test

import (
	"regexp"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"lookback/engines"
	"lookback/engines/enginetest"
	"lookback/engines/errs"
	"lookback/engines/testserver"
)

func TestDatabendRefusesToOverwriteAConcurrentWrite(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ before, write string }{
		{"INSERT OVERWRITE", "INSERT INTO sales VALUES (9, 'item 9')"},
		{"COMMIT", "UPDATE sales SET id = 9, item = 'item 9'"},
	} {
		s := newScene(t, plainDatabend)
		s.proxy.On(c.before, testserver.Pass, func() { s.db.Exec(t, c.write) })
		_, err := s.revert()
		requireCode(t, errs.StaleSnapshot, err, "look at it again")
		require.Contains(t, s.db.Read(t, sales), items(9)[0])
		require.NotContains(t, s.db.Read(t, sales), good[0])
	}
}

func TestDatabendNamesARetypedColumn(t *testing.T) {
	t.Parallel()
	s := newScene(t, plainDatabend)
	s.db.Exec(t, "ALTER TABLE sales MODIFY COLUMN id DECIMAL(20, 1)")
	s.bad = s.current(sales)
	_, err := s.revert()
	requireCode(t, errs.ColumnsChanged, err, `"id" was retyped from BIGINT to DECIMAL(20, 1); restore the snapshot to a new table`)
}

func TestDatabendKeepCountsAndTransientTables(t *testing.T) {
	t.Parallel()
	for _, options := range []testserver.Options{plainDatabend, taggedDatabend} {
		s := newScene(t, options)
		s.db.Exec(t, "ALTER TABLE sales SET OPTIONS(data_retention_num_snapshots_to_keep = 5)", "CREATE TRANSIENT TABLE fleeting (a INT)")
		requireCode(t, errs.Unsupported, s.engine.Expire(t.Context(), sales, time.Now()), "by number (5)")
		requireCode(t, errs.Unsupported, s.engine.(engines.RetentionRaiser).RaiseRetention(t.Context(), sales), "by number (5)")
		if _, err := s.revert(); s.describe(sales).Abilities.Pin {
			require.NoError(t, err)
		} else {
			requireCode(t, errs.Unsupported, err, "by number (5)")
		}
		abilities := s.describe("fleeting").Abilities
		require.False(t, abilities.Pin)
		require.Contains(t, abilities.NoRevert.String(), "TRANSIENT")
		require.Contains(t, abilities.NoCleanup.String(), "TRANSIENT")
	}
}

func TestDatabendDoesNotRewriteAMaskedTable(t *testing.T) {
	t.Parallel()
	s := newScene(t, taggedDatabend)
	s.db.Exec(t, "ALTER TABLE sales MODIFY COLUMN item SET MASKING POLICY stars")
	_, err := s.revert()
	requireCode(t, errs.Unsupported, err, `policy "stars"`)
	_, err = s.engine.(engines.RowChanger).ChangeRows(t.Context(), engines.RowChange{Table: sales, Expect: s.bad})
	requireCode(t, errs.Unsupported, err, `policy "stars"`)
	require.Equal(t, s.bad, s.current(sales))
}

func TestDatabendPutsBackAnEarlierRetention(t *testing.T) {
	t.Parallel()
	s := newScene(t, plainDatabend)
	s.db.Exec(t, "ALTER TABLE sales SET OPTIONS(data_retention_period_in_hours = 72)")
	before, raiser := s.describe(sales), s.engine.(engines.RetentionRaiser)
	require.NoError(t, raiser.RaiseRetention(t.Context(), sales))
	require.Equal(t, 90*24*time.Hour, s.describe(sales).Retention)
	require.NoError(t, raiser.ResetRetention(t.Context(), sales, before.RetentionSetting))
	require.Equal(t, 72*time.Hour, s.describe(sales).Retention)
}

func TestDatabendMendsByThousandsOfKeys(t *testing.T) {
	t.Parallel()
	s := newScene(t, plainDatabend)
	for _, columns := range [][]string{{"id"}, {"id", "item"}} {
		s.db.Exec(t, "INSERT OVERWRITE sales SELECT number, concat('item ', to_string(number)) FROM numbers(2001)")
		keys := &engines.KeySet{Columns: columns}
		for id := 1; id <= 2000; id++ {
			keys.Tuples = append(keys.Tuples, enginetest.Row(id, "item "+strconv.Itoa(id))[:len(columns)])
		}
		now := s.current(sales)
		_, err := s.engine.(engines.RowChanger).ChangeRows(t.Context(), engines.RowChange{Table: sales, Expect: now, Remove: []engines.Selection{{Snapshot: now, Keys: keys}}})
		require.NoError(t, err)
		require.Equal(t, items(0), s.db.Read(t, sales))
	}
}

func TestDatabendRevertsFromOneEmptySnapshotToAnother(t *testing.T) {
	t.Parallel()
	s := newScene(t, plainDatabend)
	s.good = s.write(nil)
	s.write(bad)
	s.bad = s.write(nil)
	written, err := s.revert()
	require.NoError(t, err)
	require.Equal(t, s.current(sales), written.Snapshot)
}

func TestDatabendPagesATableInEitherStorageFormat(t *testing.T) {
	t.Parallel()
	s := newScene(t, plainDatabend)
	s.needsTestEngine()
	for _, format := range []string{"parquet", "native"} {
		s.db.Exec(t, "CREATE OR REPLACE TABLE sales (id INT, v VARCHAR) STORAGE_FORMAT = '"+format+"'", "INSERT INTO sales VALUES (1, 'a'), (2, 'b')")
		for _, query := range []engines.Query{{Limit: 5}, {Limit: 5, Sample: true}, {Limit: 5, Sort: []engines.Sort{{Column: "id"}}}} {
			rows, err := s.engine.Scan(t.Context(), engines.Ref{Table: sales}, query)
			require.NoError(t, err, format)
			page, err := engines.Collect(rows)
			require.NoError(t, err, format)
			require.ElementsMatch(t, [][]engines.Cell{enginetest.Row("1", "a"), enginetest.Row("2", "b")}, page)
		}
	}
}

// The native storage format of v1.2.895 garbles a wide decimal that most rows of a block share.
func TestDatabendNeverCommitsRowsThatItStoredWrongly(t *testing.T) {
	t.Parallel()
	s := newScene(t, plainDatabend)
	s.needsTestEngine()
	s.db.Exec(t, "CREATE OR REPLACE TABLE sales (d DECIMAL(60, 1)) STORAGE_FORMAT = 'native'", "INSERT INTO sales VALUES (0)")
	for range 20 {
		s.db.Append(t, sales, [][]engines.Cell{enginetest.Row(wideDecimal)})
	}
	s.good = s.current(sales)
	require.Contains(t, s.rowsAt(sales, s.good), enginetest.Row(wideDecimal))
	s.bad = s.write(nil)

	_, err := s.revert()
	requireCode(t, errs.Damaged, err, "did not store the rows as they were")
	require.Equal(t, s.bad, s.current(sales))
	_, err = s.engine.Clone(t.Context(), engines.Ref{Table: sales, Snapshot: s.good}, "restored")
	requireCode(t, errs.Damaged, err, "did not store the rows as they were")
	require.Len(t, s.db.Query(t, "SHOW TABLES"), 1)
}

func TestDatabendDoesNotCleanUpWherePurgeIgnoresTheCut(t *testing.T) {
	t.Parallel()
	s := newScene(t, plainDatabend)
	s.needsTestEngine()
	kept := s.describe(sales).Current
	s.write(items(4))
	s.write(items(5))
	cleanUp := func() {
		requireCode(t, errs.Unsupported, s.engine.Expire(t.Context(), sales, kept.Time), "cannot be told where to stop")
		require.Equal(t, bad, s.rowsAt(sales, kept.ID))
	}
	// The server changes after the table was described, as behind a load balancer.
	s.proxy.On("policy_references", testserver.Pass, func() { s.db.Simulate(t, testserver.PurgeIsVacuum, 1) })
	cleanUp()
	require.NotEmpty(t, s.describe(sales).Abilities.NoCleanup.String())
	cleanUp()
}

func TestDatabendSaysWhatElseAChangeAndAHoldDo(t *testing.T) {
	t.Parallel()
	s := newScene(t, plainDatabend)
	require.Empty(t, s.describe(sales).Abilities.ChangeCaveat.String())
	require.Contains(t, s.describe(sales).Abilities.RaiseCaveat.String(), "VACUUM")
	s.db.Exec(t, "ALTER TABLE sales SET OPTIONS(change_tracking = true)")
	require.Contains(t, s.describe(sales).Abilities.ChangeCaveat.String(), "streams")

	// What the caveat rests on: a file's name starts with a time, which the raised retention pushes ahead.
	require.NoError(t, s.engine.(engines.RetentionRaiser).RaiseRetention(t.Context(), sales))
	s.write(good)
	file := s.db.Query(t, "SELECT block_location FROM fuse_block('"+s.db.Name+"', 'sales')")[0][0].Text
	milliseconds, err := strconv.ParseInt(regexp.MustCompile(`[0-9a-f]{32}`).FindString(file)[:12], 16, 64)
	require.NoError(t, err)
	require.WithinDuration(t, time.Now().AddDate(0, 0, 90), time.UnixMilli(milliseconds), 24*time.Hour)
}

func TestDatabendDoesNotCallAReadableSnapshotExpired(t *testing.T) {
	t.Parallel()
	s := newScene(t, taggedDatabend)
	s.db.Simulate(t, testserver.Vacuumed, 1)
	requireCode(t, errs.Unsupported, s.engine.Pin(t.Context(), engines.Ref{Table: sales, Snapshot: s.good}, "late"), "can still be read")
}

func TestDatabendHoldsATableThatIsBeingWritten(t *testing.T) {
	t.Parallel()
	s := newScene(t, taggedDatabend)
	at, raiser := engines.Ref{Table: sales, Snapshot: s.good}, s.engine.(engines.RetentionRaiser)
	for _, change := range []func() error{
		func() error { return s.engine.Pin(t.Context(), at, "held") },
		func() error { return raiser.RaiseRetention(t.Context(), sales) },
		func() error { return raiser.ResetRetention(t.Context(), sales, "") },
	} {
		s.db.Simulate(t, testserver.BusyTable, 2)
		require.NoError(t, change())
	}
	s.db.Simulate(t, testserver.BusyTable, 100)
	requireCode(t, errs.StaleSnapshot, s.engine.Pin(t.Context(), at, "never"), "written to meanwhile")
}
