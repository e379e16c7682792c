package app_test

import (
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"lookback/app/apptest"
	"lookback/app/audit"
	"lookback/app/change"
	"lookback/engines/errs"
	"lookback/engines/testserver"
	"lookback/preview/ducktest"
)

// seesaw has lake/sales replaced again and again, from two local tables in turn, and checks each time.
type seesaw struct {
	*lake
	rows [2][]string
	at   int
	// aside is the rows of each table that was set aside.
	aside    map[string][]string
	outcomes map[bool]int
}

func newSeesaw(l *lake) *seesaw {
	l.Write("0", "id,item", "1,tea", "2,milk")
	l.Write("1", "id,item", "1,tea", "2,cream", "3,jam")
	l.fill("sales", firstRows)
	return &seesaw{lake: l, rows: [2][]string{firstRows, secondRows}, aside: map[string][]string{}, outcomes: map[bool]int{}}
}

func (s *seesaw) request() change.ReplaceRequest {
	from := apptest.Ref([]string{"1", "0"}[s.at])
	return change.ReplaceRequest{Request: change.Request{Table: from, Confirm: "sales"}, Snapshot: "current", Project: "lake", Name: "sales"}
}

// check starts afresh, and requires every table to be wholly old or wholly new, as the log says.
func (s *seesaw) check(t *testing.T, since uint64, err error) {
	t.Helper()
	names := tableNames(t, s.Workspace, "lake")
	replaced := slices.Equal(s.rows[1-s.at], s.live("sales"))
	if entry := s.Log()[0]; entry.ID > since {
		require.NotEqual(t, audit.OutcomeUnknown, entry.Outcome)
		require.Equal(t, replaced, entry.Outcome == audit.OutcomeSucceeded, entry)
		if replaced {
			s.aside[entry.Label] = s.rows[s.at]
			require.Equal(t, s.rows[s.at], s.live(entry.Label))
			s.at = 1 - s.at
		}
	}
	if !errs.Is(err, errs.OutcomeUnknown) && !errs.Is(err, errs.PartialFailure) {
		require.Equal(t, replaced, err == nil, err)
	}
	s.outcomes[replaced]++
	require.Equal(t, s.rows[s.at], s.Rows("lake/sales", ""))
	require.Len(t, names, len(s.aside)+1)
	require.ElementsMatch(t, names, s.onServer())
	requireNothingNoticed(t, s.Workspace)
}

func (s *seesaw) lastEntry() uint64 {
	if log := s.Log(); len(log) > 0 {
		return log[0].ID
	}
	return 0
}

func changes(statement string) bool {
	return slices.ContainsFunc([]string{"CREATE", "INSERT", "DELETE", "COMMIT", "DROP", "ALTER"}, func(verb string) bool { return strings.HasPrefix(statement, verb) })
}

// cutAtEveryChange is cutAtEveryStatement for the statements that change something, each cut before and after it ran.
// The server stays out of reach, as it is for a process that was killed, or else only that connection is lost.
func (l *lake) cutAtEveryChange(operation func() error, check func(error)) {
	for _, staysDown := range []bool{true, false} {
		for round, reached := int64(2), true; reached; round++ {
			var counted atomic.Int64
			l.proxy.Intercept(func(_ int, statement string) testserver.Action {
				if !changes(statement) || counted.Add(1) != round/2 {
					return testserver.Pass
				}
				if staysDown {
					l.proxy.Isolate()
				}
				return []testserver.Action{testserver.CutBefore, testserver.CutAfter}[round%2]
			})
			err := operation()
			reached = counted.Load() >= round/2
			l.proxy.Intercept(nil)
			l.proxy.SetDown(false)
			l.Advance(time.Minute)
			check(err)
		}
	}
}

func TestAReplacementCutAtAnyChangeLeavesTheOldTableOrBoth(t *testing.T) {
	onEach(t, bothEngines, func(t *testing.T, l *lake) {
		s := newSeesaw(l)
		var since uint64
		l.cutAtEveryChange(func() error {
			since = s.lastEntry()
			_, err := l.Change.Replace(t.Context(), s.request())
			return err
		}, func(err error) { s.check(t, since, err) })
		require.Greater(t, s.outcomes[true], 2, "some that were cut had taken effect")
		require.Greater(t, s.outcomes[false], 20)
	})
}

func TestADroppedTableCutAtAnyChangeIsWholeOrStillGone(t *testing.T) {
	onEach(t, bothEngines, func(t *testing.T, l *lake) {
		l.fill("sales", firstRows)
		copied := l.copyCurrent("lake/sales")
		l.db.Drop(t, "sales")
		for _, operation := range []func() error{
			func() error {
				_, err := l.Change.Replace(t.Context(), replaceWith(lakeSales, copied))
				return err
			},
			func() error {
				name := "new_" + l.Now().Format("150405")
				_, err := l.Change.Restore(t.Context(), change.RestoreRequest{Table: lakeSales, Snapshot: copied, Name: name})
				return err
			},
		} {
			l.cutAtEveryChange(operation, func(err error) {
				tableNames(t, l.Workspace, "lake")
				made, outcome := l.onServer(), l.Log()[0].Outcome
				if len(made) == 0 {
					require.Error(t, err)
					require.Equal(t, audit.OutcomeFailed, outcome)
					return
				}
				require.Len(t, made, 1)
				require.Equal(t, audit.OutcomeSucceeded, outcome)
				require.Equal(t, firstRows, l.live(made[0]))
				l.db.Drop(t, made[0])
			})
		}
		requireNothingNoticed(t, l.Workspace)
	})
}

func TestAFullDiskOrACrashAtAnyStepOfAReplacementOnAServer(t *testing.T) {
	onEach(t, bothEngines, func(t *testing.T, l *lake) {
		s := newSeesaw(l)
		atEveryStep(t, func(t *testing.T, f *fault) {
			since := s.lastEntry()
			_, err := apptest.New(t, apptest.At(l.Home()), f.inject).Change.Replace(t.Context(), s.request())
			l.Advance(time.Minute)
			s.check(t, since, err)
		})
		require.Greater(t, s.outcomes[true], 2, "some whose outcome was not recorded had taken effect")
		require.Positive(t, s.outcomes[false])
	})
}

func TestAFullDiskOrACrashAtAnyStepOfALocalReplacement(t *testing.T) {
	ducktest.SkipIfShort(t)
	start := apptest.New(t)
	s := threeWrites(start)
	mustHold(t, start, sales, s[1], "kept")
	last := start.Rows("sales", "")
	outcomes := map[bool]bool{}
	atEveryStep(t, func(t *testing.T, f *fault) {
		home := copyOf(t, start)
		_, err := apptest.New(t, home, f.inject).Change.Replace(t.Context(), replaceWith(sales, s[0]))

		w := apptest.New(t, home)
		require.Zero(t, mustCheck(t, w).UnknownOutcomes)
		entry := w.Log()[0]
		replaced := entry.Action == audit.ActionReplace && entry.Outcome == audit.OutcomeSucceeded
		require.Equal(t, replaced, err == nil || errs.Is(err, errs.PartialFailure), err)
		want, held := map[string][]string{"sales": last}, "sales"
		if replaced {
			want, held = map[string][]string{"sales": firstRows, entry.Label: last}, entry.Label
		}
		require.Equal(t, want, state(t, w))
		require.True(t, snapshotIn(t, w.History(held), s[1]).Held)
		requireNothingNoticed(t, w)
		outcomes[replaced] = true
	})
	require.Len(t, outcomes, 2)
}

// beforeRename runs a hook just before the nth rename from now.
func (l *lake) beforeRename(nth int64, hook func()) {
	var renames atomic.Int64
	l.proxy.Intercept(func(_ int, statement string) testserver.Action {
		if strings.HasPrefix(statement, "ALTER") && renames.Add(1) == nth {
			hook()
		}
		return testserver.Pass
	})
}

func TestAWriteDuringAReplacementIsNeverLost(t *testing.T) {
	onEach(t, bothEngines, func(t *testing.T, l *lake) {
		s := l.fill("sales", firstRows, secondRows)
		l.proxy.On("CREATE TABLE `", testserver.Pass, func() { l.db.Append(t, "sales", ducktest.Cells("4|early")) })
		_, err := l.Change.Replace(t.Context(), replaceWith(lakeSales, s[0]))
		apptest.RequireCode(t, errs.StaleSnapshot, err)
		require.Equal(t, []string{"sales"}, l.onServer())

		l.beforeRename(1, func() { l.db.Append(t, "sales", ducktest.Cells("5|late")) })
		replaced := mustReplace(t, l.Workspace, replaceWith(lakeSales, s[0]))
		require.Equal(t, firstRows, l.live("sales"))
		require.Equal(t, slices.Concat(secondRows, []string{"4|early", "5|late"}), l.live(*replaced.SetAside))
		require.Equal(t, []string{l.History("lake/" + *replaced.SetAside).CurrentSnapshotID}, replaced.SlippedIn)
		require.Contains(t, l.Log()[0].Detail.String(), "slipped in")
	})
}

func TestATableMadeBetweenTheRenamesIsLeftAlone(t *testing.T) {
	onEach(t, withTags, func(t *testing.T, l *lake) {
		s := l.fill("sales", firstRows, secondRows)
		mustHold(t, l.Workspace, lakeSales, s[0], "good")
		l.beforeRename(2, func() { l.db.Exec(t, "CREATE TABLE sales (id BIGINT)", "INSERT INTO sales VALUES (9)") })
		_, err := l.Change.Replace(t.Context(), replaceWith(lakeSales, s[0]))
		aside := l.Log()[0].Label
		apptest.RequireCode(t, errs.Conflict, err, aside)
		require.Equal(t, []string{"9"}, l.Rows("lake/sales", ""))
		require.Equal(t, secondRows, l.live(aside))
		require.True(t, snapshotIn(t, l.History("lake/"+aside), s[0]).Held)
		require.Len(t, l.onServer(), 2)
	})
}

func TestALookBetweenTheRenamesTakesNoTableForDropped(t *testing.T) {
	onEach(t, withTags, func(t *testing.T, l *lake) {
		s := l.fill("sales", firstRows, secondRows)
		mustHold(t, l.Workspace, lakeSales, s[0], "good")
		other := apptest.New(t, apptest.At(l.Home()))
		var names []string
		var looking error
		l.beforeRename(2, func() {
			names = tableNames(t, other, "lake")
			_, looking = other.Browse.Snapshots(t.Context(), lakeSales, 0)
		})
		mustReplace(t, l.Workspace, replaceWith(lakeSales, s[0]))
		require.Equal(t, []string{"sales"}, names)
		apptest.RequireCode(t, errs.Busy, looking, "being replaced")
		requireNothingNoticed(t, l.Workspace)
	})
}
