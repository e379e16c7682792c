package app_test

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"lookback/app/apptest"
	"lookback/app/audit"
	"lookback/app/change"
	"lookback/app/guard"
	"lookback/app/keep"
	"lookback/app/lists"
	"lookback/app/repair"
	"lookback/engines/errs"
	"lookback/engines/say"
	"lookback/engines/testserver"
	"lookback/preview/ducktest"
)

func wholeProject(project string, tables ...string) change.ProjectRequest {
	return change.ProjectRequest{Project: project, Confirm: project, Tables: tables}
}

func allBackTo(project string, moment time.Time) change.RestoreAllRequest {
	return change.RestoreAllRequest{ProjectRequest: wholeProject(project), At: moment.Format(time.RFC3339Nano), AllOrNothing: true}
}

func statuses(result change.RestoredProject) map[string]string {
	byName := map[string]string{}
	for _, table := range result.Tables {
		byName[table.Name] = table.Status
		if table.NoOp {
			byName[table.Name] = "same"
		}
	}
	return byName
}

// spoilTwo writes the tables a and b, and then again. It returns a time between the two.
func (l *lake) spoilTwo() time.Time {
	l.fill("a", firstRows)
	l.fill("b", firstRows)
	time.Sleep(5 * time.Millisecond)
	moment := time.Now()
	time.Sleep(5 * time.Millisecond)
	l.replace("a", secondRows...)
	l.replace("b", secondRows...)
	return moment
}

func (l *lake) both() [2][]string { return [2][]string{l.live("a"), l.live("b")} }

var (
	bothGood = [2][]string{firstRows, firstRows}
	bothBad  = [2][]string{secondRows, secondRows}
)

func TestAProjectGoesBackToATimeAndUndoAllTakesThatBack(t *testing.T) {
	onEach(t, bothEngines, func(t *testing.T, l *lake) {
		l.fill("quiet", firstRows)
		request := allBackTo("lake", l.spoilTwo())
		l.fill("newer", thirdRows)
		request.DryRun = true
		planned, err := l.Change.RestoreAll(t.Context(), request)
		require.NoError(t, err)
		require.Equal(t, map[string]string{"a": "restored", "b": "restored", "quiet": "same", "newer": "skipped"}, statuses(planned))
		require.Contains(t, planned.Summary[0].String(), "2 of 4 tables would go back to")
		require.Contains(t, say.Strings(planned.Summary), `Left alone: "newer".`)
		require.Equal(t, l.options == databend, planned.AllOrNothing == change.OneCommit)
		require.Equal(t, bothBad, l.both())

		request.DryRun, request.Planned = false, &planned
		_, err = l.Change.RestoreAll(t.Context(), request)
		require.NoError(t, err)
		require.Equal(t, bothGood, l.both())
		require.Equal(t, audit.ActionRestoreAll, l.Log()[0].Action)

		request.Planned = nil
		again, err := l.Change.RestoreAll(t.Context(), request)
		require.NoError(t, err)
		require.Equal(t, "same", statuses(again)["a"], "or Undo all would forget the way back")

		for _, want := range [][2][]string{bothBad, bothGood} {
			undone, err := l.Change.UndoAll(t.Context(), wholeProject("lake"))
			require.NoError(t, err)
			require.Equal(t, map[string]string{"a": "restored", "b": "restored"}, statuses(undone))
			require.Equal(t, want, l.both())
		}
		require.Equal(t, thirdRows, l.live("newer"))
	})
}

func TestATableThatCannotGoBackStopsAllOrNothingAndNoOtherKind(t *testing.T) {
	onEach(t, bothEngines, func(t *testing.T, l *lake) {
		l.fill("replaced", firstRows)
		request := allBackTo("lake", l.spoilTwo())
		l.db.Drop(t, "replaced")
		l.fill("replaced", secondRows)
		result, err := l.Change.RestoreAll(t.Context(), request)
		apptest.RequireCode(t, errs.PartialFailure, err, "its history does not reach that far")
		require.Equal(t, map[string]string{"a": "skipped", "b": "skipped", "replaced": "failed"}, statuses(result))
		require.Equal(t, bothBad, l.both())
		_, err = l.Change.UndoAll(t.Context(), wholeProject("lake"))
		apptest.RequireCode(t, errs.NotFound, err, "no Restore all to undo")

		request.AllOrNothing, request.Tables = false, []string{"a", "replaced"}
		_, err = l.Change.RestoreAll(t.Context(), request)
		apptest.RequireCode(t, errs.PartialFailure, err)
		require.Equal(t, [2][]string{firstRows, secondRows}, l.both())
	})
}

func TestAWriteThatSlipsIntoOneTableLeavesEveryTableAsItWas(t *testing.T) {
	onEach(t, bothEngines, func(t *testing.T, l *lake) {
		request := allBackTo("lake", l.spoilTwo())
		var once sync.Once
		l.proxy.Intercept(func(_ int, statement string) testserver.Action {
			if strings.HasPrefix(statement, "INSERT OVERWRITE") || strings.Contains(statement, "rollback_to_snapshot") {
				once.Do(func() { l.db.Append(t, "b", ducktest.Cells("9|late")) })
			}
			return testserver.Pass
		})
		result, err := l.Change.RestoreAll(t.Context(), request)
		apptest.RequireCode(t, errs.PartialFailure, err)
		require.Equal(t, string(errs.StaleSnapshot), result.Tables[1].Code)
		require.Equal(t, [2][]string{secondRows, append(slices.Clone(secondRows), "9|late")}, l.both())
		if l.options == starRocks {
			require.Contains(t, result.Tables[0].Reason.String(), "taken back")
		}
		_, err = l.Change.UndoAll(t.Context(), wholeProject("lake"))
		apptest.RequireCode(t, errs.NotFound, err)
	})
}

func TestOneCommitOnDatabendMindsWhatCommitDoesNot(t *testing.T) {
	t.Run("an append that merges", func(t *testing.T) {
		l := newLake(t, databend)
		request := allBackTo("lake", l.spoilTwo())
		var once sync.Once
		l.proxy.On("COMMIT", testserver.Pass, func() { once.Do(func() { l.db.Append(t, "b", ducktest.Cells("9|late")) }) })
		result, err := l.Change.RestoreAll(t.Context(), request)
		if err != nil {
			require.Equal(t, secondRows, l.live("a"))
			require.Contains(t, l.live("b"), "9|late")
			return
		}
		require.Equal(t, bothGood, l.both())
		require.Contains(t, result.Tables[1].Notes[0].String(), "slipped in")
	})
	t.Run("a table replaced meanwhile", func(t *testing.T) {
		l := newLake(t, databend)
		request := allBackTo("lake", l.spoilTwo())
		var overwrites atomic.Int64
		l.proxy.Intercept(func(_ int, statement string) testserver.Action {
			if strings.HasPrefix(statement, "INSERT OVERWRITE") && overwrites.Add(1) == 2 {
				l.db.Exec(t, "CREATE OR REPLACE TABLE a AS SELECT 7::BIGINT AS id, 'new' AS item")
			}
			return testserver.Pass
		})
		_, err := l.Change.RestoreAll(t.Context(), request)
		apptest.RequireCode(t, errs.PartialFailure, err)
		require.Equal(t, [2][]string{{"7|new"}, secondRows}, l.both())
	})
}

func TestAllOrNothingCutAtAnyChangeIsSettledAndCanBeTakenBack(t *testing.T) {
	onEach(t, bothEngines, func(t *testing.T, l *lake) {
		request := allBackTo("lake", l.spoilTwo())
		seen := map[string]bool{}
		l.cutAtEveryChange(func() error {
			_, err := l.Change.RestoreAll(t.Context(), request)
			return err
		}, func(err error) {
			require.NoError(t, l.Guard.Settle(t.Context()))
			group := l.Log()[0].Group
			members := lists.Where(l.Log(), func(entry audit.Entry) bool { return entry.Group == group })
			for i, name := range []string{"lake/a", "lake/b"} {
				isBack := slices.ContainsFunc(guard.Changed(members), func(entry audit.Entry) bool { return entry.Table == name })
				require.Equal(t, map[bool][]string{true: firstRows, false: secondRows}[isBack], l.both()[i])
			}
			state := l.both()
			seen[fmt.Sprint(state)] = true
			require.True(t, err != nil || reflect.DeepEqual(state, bothGood))
			require.Empty(t, notices(t, l.Workspace))
			if !reflect.DeepEqual(state, bothBad) {
				_, err := l.Change.UndoAll(t.Context(), wholeProject("lake"))
				require.NoError(t, err)
			}
			require.Equal(t, bothBad, l.both())
		})
		require.Len(t, seen, map[testserver.Options]int{databend: 2, starRocks: 3}[l.options], "only one commit is never seen half made")
	})
}

func TestANarrowMendCutAtAnyChangeIsWholeOrNotThere(t *testing.T) {
	for part, c := range map[change.Part]struct{ written, want []string }{
		change.Cells:      {secondRows, []string{"1|tea", "2|milk", "3|jam"}},
		change.Duplicates: {[]string{"1|tea", "2|milk", "3|jam", "3|jam"}, []string{"1|tea", "2|milk", "3|jam"}},
	} {
		l := newLake(t, databend)
		request := change.UndoWriteRequest{Request: confirmed(lakeSales), Snapshot: l.fill("sales", firstRows, c.written)[1], Key: []string{"id"}, Part: part}
		l.cutAtEveryChange(func() error {
			_, err := l.Change.UndoWrite(t.Context(), request)
			return err
		}, func(error) {
			l.History("lake/sales")
			if l.Log()[0].Outcome == audit.OutcomeSucceeded {
				require.Equal(t, c.want, l.live("sales"))
				_, err := l.Change.Undo(t.Context(), confirmed(lakeSales))
				require.NoError(t, err)
			}
			require.Equal(t, c.written, l.live("sales"))
			require.Empty(t, notices(t, l.Workspace))
		})
	}
}

func TestAFaultAtAnyStepOfRestoreAllLeavesEachTableWholeAndSaysWhich(t *testing.T) {
	ducktest.SkipIfShort(t)
	start := apptest.New(t)
	start.Write("a", "id", "1")
	start.Write("b", "id", "1")
	good, request := state(t, start), allBackTo("local", start.Now())
	start.Write("a", "id", "2")
	start.Write("b", "id", "2")
	bad := state(t, start)
	for _, together := range []bool{true, false} {
		request.AllOrNothing = together
		told := false
		atEveryStep(t, func(t *testing.T, f *fault) {
			home := copyOf(t, start)
			_, err := apptest.New(t, home, f.inject).Change.RestoreAll(t.Context(), request)
			w := apptest.New(t, home)
			require.Zero(t, mustCheck(t, w).UnknownOutcomes)
			now := state(t, w)
			isGood, isBad := reflect.DeepEqual(good, now), reflect.DeepEqual(bad, now)
			require.True(t, isGood || err != nil)
			require.True(t, isGood || isBad || !together)
			for name, rows := range now {
				isBack := slices.ContainsFunc(w.Log(), func(entry audit.Entry) bool { return entry.Table == name && entry.Outcome == audit.OutcomeSucceeded })
				require.Equal(t, map[bool][]string{true: good[name], false: bad[name]}[isBack], rows)
			}
			if isBad {
				return
			}
			require.Equal(t, audit.ActionRestoreAll, w.Log()[0].Action)
			if f.fatal && !isGood {
				require.Contains(t, notices(t, w)[0].Message.String(), `Changed: "a". Not changed: "b"`)
				told = true
			}
			_, err = w.Change.UndoAll(t.Context(), wholeProject("local"))
			require.NoError(t, err)
			require.Equal(t, bad, state(t, w))
		})
		require.Equal(t, !together, told)
	}
}

func TestRestoreAllRefusesWhatItCannotMean(t *testing.T) {
	w := apptest.New(t)
	threeWrites(w)
	for says, request := range map[string]change.RestoreAllRequest{
		"choose one":          {At: "1h", Label: "eve"},
		"is no time":          {At: "whenever"},
		"in the future":       {At: "2999-01-01"},
		`has no table "nope"`: {At: "1h", ProjectRequest: change.ProjectRequest{Tables: []string{"nope"}}},
	} {
		request.Project, request.Confirm = "local", "local"
		_, err := w.Change.RestoreAll(t.Context(), request)
		require.ErrorContains(t, err, says)
		require.Equal(t, audit.OutcomeRefused, w.Log()[0].Outcome)
	}
}

func TestAGuardOnAServerRollsBackWhatItCanAndSaysWhatItCannot(t *testing.T) {
	onEach(t, bothEngines, func(t *testing.T, l *lake) {
		l.fill("a", firstRows)
		l.fill("b", firstRows)
		failing := func(pipeline func()) (repair.Guarded, error) {
			return l.Repair.GuardRun(t.Context(), repair.GuardRequest{Project: "lake", Confirm: "lake", Program: "load", Run: func() (int, error) {
				pipeline()
				return 1, nil
			}})
		}
		checkpoints := func() []keep.CheckpointSummary {
			all, err := l.Keep.Checkpoints(t.Context(), "lake")
			require.NoError(t, err)
			return all
		}
		result, err := failing(func() { l.db.Append(t, "a", ducktest.Cells("9|late")) })
		require.NoError(t, err)
		require.Equal(t, repair.RolledBack, result.Outcome)
		require.Equal(t, map[string]string{"a": "restored", "b": "skipped"}, statuses(change.RestoredProject{Tables: result.Tables}))
		require.Equal(t, bothGood, l.both())
		require.Empty(t, checkpoints())

		result, err = failing(func() {
			l.db.Append(t, "a", ducktest.Cells("9|late"))
			l.db.Drop(t, "b")
		})
		apptest.RequireCode(t, errs.PartialFailure, err, `table "b"`, "dropped")
		require.Equal(t, repair.Unfinished, result.Outcome)
		require.Equal(t, firstRows, l.live("a"))
		require.Len(t, checkpoints(), 1)
	})
}
