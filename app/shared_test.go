package app_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"lookback/app/apptest"
	"lookback/app/audit"
	"lookback/app/change"
	"lookback/app/health"
	"lookback/app/keep"
	"lookback/app/lists"
	"lookback/app/naming"
	"lookback/app/projects"
	"lookback/app/workspace"
	"lookback/engines"
	"lookback/engines/errs"
	"lookback/engines/progress"
	"lookback/engines/testserver"
	"lookback/preview/ducktest"
)

var (
	iceberg  = testserver.Options{Engine: testserver.Iceberg}
	sharable = []testserver.Options{databend, starRocks, iceberg}
)

// A colleague has a workspace of their own, in which the project is called dw.
var dwSales = apptest.Ref("dw/sales")

func (l *lake) teammate(options ...func(*workspace.Config)) *lake {
	other := &lake{Workspace: apptest.New(l.t, options...), t: l.t, options: l.options, db: l.db, proxy: l.db.Proxy(l.t)}
	other.connect(other.proxy.URL)
	return other
}

func (l *lake) connect(url string) {
	_, err := l.Projects.Add(l.t.Context(), projects.Request{Name: "dw", Connection: &engines.Connection{URL: url}})
	require.NoError(l.t, err)
}

func (l *lake) share() {
	shared, err := l.Projects.Share(l.t.Context(), "lake", false)
	require.NoError(l.t, err)
	require.True(l.t, shared.Shared)
}

// logged lists what the log says happened, oldest first, after catching up.
func (l *lake) logged() (lines []string) {
	log, err := l.Audit.List(l.t.Context(), audit.Filter{})
	require.NoError(l.t, err)
	for _, entry := range slices.Backward(log.Entries) {
		lines = append(lines, strings.TrimSpace(entry.Action+" "+string(entry.Outcome)+" "+entry.Reason))
	}
	return lines
}

func (l *lake) holdNames(table string) (names []string) {
	for _, s := range l.History(table).Snapshots {
		for _, hold := range lists.Where(s.Holds, keep.Hold.Held) {
			names = append(names, hold.Name)
		}
	}
	return slices.Sorted(slices.Values(names))
}

func (l *lake) serverTables() []string { return ducktest.Lines(l.db.Query(l.t, "SHOW TABLES")) }

func onEachAtOnce(t *testing.T, servers []testserver.Options, test func(t *testing.T, l *lake)) {
	t.Parallel()
	onEach(t, servers, test)
}

func TestASharedLockBindsAColleagueWhoConnectedBefore(t *testing.T) {
	onEachAtOnce(t, []testserver.Options{databend, oldStarRocks, iceberg}, func(t *testing.T, l *lake) {
		ctx, s := t.Context(), l.threeWrites()
		bo := l.teammate()
		bo.History("dw/sales")
		plan, err := l.Projects.Share(ctx, "lake", true)
		require.NoError(t, err)
		require.Equal(t, l.options != iceberg, strings.Contains(strings.Join(plan.Grants.Write, ""), engines.SharedTable))
		mustRevert(t, l.Workspace, lakeSales, s[1])
		require.Equal(t, []string{"sales"}, l.serverTables(), "nothing is created until it is asked for")

		cy := l.teammate()
		l.share()
		require.Eventually(t, func() bool { return len(cy.logged()) == 2 }, time.Minute, time.Second, "the log alone finds the sharing")
		require.Equal(t, []string{"sales"}, tableNames(t, l.Workspace, "lake"))
		_, err = l.Browse.Snapshots(ctx, apptest.Ref("lake/"+engines.SharedTable), 0)
		apptest.RequireCode(t, errs.ReservedName, err)
		_, err = l.Projects.Lock(audit.WithCaller(ctx, audit.Caller{Actor: "closing"}), projects.LockRequest{Project: "lake", Locked: true, Reason: "year's close"})
		require.NoError(t, err)

		_, err = bo.Change.Revert(ctx, revertTo(dwSales, s[0]))
		apptest.RequireCode(t, errs.ProjectLocked, err, "closing", "year's close")
		_, err = bo.Keep.Cleanup(ctx, "dw", false)
		apptest.RequireCode(t, errs.ProjectLocked, err)
		require.Equal(t, secondRows, l.live("sales"))
		relocked, err := bo.Projects.SetLock(ctx, "dw", true)
		require.NoError(t, err)
		require.Equal(t, "closing", relocked.Lock.Actor, "locking again takes nothing over")
		_, err = bo.Projects.SetLock(ctx, "dw", false)
		apptest.RequireCode(t, errs.ConfirmationRequired, err, `"dw"`)
		_, err = bo.Projects.Unshare(ctx, "dw", "")
		apptest.RequireCode(t, errs.ConfirmationRequired, err)
		_, err = bo.Projects.Lock(ctx, projects.LockRequest{Project: "dw", Confirm: "dw", Reason: "urgent"})
		require.NoError(t, err)

		_, err = bo.Change.Undo(ctx, confirmed(dwSales))
		require.NoError(t, err)
		require.Equal(t, thirdRows, l.live("sales"), "a revert from before the sharing is anyone's to undo")
		require.False(t, l.History("lake/sales").Locked)
		want := []string{"revert succeeded", "share succeeded", "lock succeeded year's close", "revert refused", "cleanup refused",
			"lock succeeded", "unlock refused", "unshare refused", "unlock succeeded urgent", "undo succeeded"}
		require.Equal(t, want, l.logged())
		require.Equal(t, want, bo.logged())
		require.Equal(t, []string{"lake/sales", "dw/sales"}, []string{l.Log()[0].Table, bo.Log()[0].Table})
		require.Empty(t, append(notices(t, l.Workspace), notices(t, bo.Workspace)...))

		ours, err := l.Audit.Verify(ctx, "")
		require.NoError(t, err)
		bo.proxy.SetDown(true)
		theirs, err := bo.Audit.Verify(ctx, ours.Shared[0].Head)
		require.NoError(t, err)
		require.True(t, theirs.Shared[0].Offline)
		require.Equal(t, want, bo.logged())
	})
}

func TestHoldsHaveOwnersAndEveryCleanupKeepsThem(t *testing.T) {
	onEachAtOnce(t, []testserver.Options{databend, databendWithTags, starRocks, iceberg}, func(t *testing.T, l *lake) {
		ctx, s := t.Context(), l.threeWrites()
		l.share()
		bo, cy := l.teammate(), l.teammate()
		ours := mustHold(t, l.Workspace, lakeSales, s[1], "")
		theirs := mustHold(t, bo.Workspace, dwSales, s[1], "")
		require.Equal(t, []string{ours.Name, theirs.Name}, cy.holdNames("dw/sales"))

		released, err := l.Keep.Release(ctx, lakeSales, s[1], "")
		require.NoError(t, err)
		require.Equal(t, []string{ours.Name}, released.Names)
		_, err = l.Keep.Release(ctx, lakeSales, s[1], "")
		apptest.RequireCode(t, errs.ConfirmationRequired, err, theirs.Name)
		cy.Advance(3 * day)
		mustClean(t, cy.Workspace, "dw")
		require.Equal(t, secondRows, bo.Rows("dw/sales", s[1]))
		require.Equal(t, []string{theirs.Name}, bo.holdNames("dw/sales"))

		_, err = cy.Keep.ReleaseHold(ctx, keep.ReleaseRequest{Table: dwSales, Name: s[1], Confirm: theirs.Name})
		require.NoError(t, err)
		require.Contains(t, cy.Log()[0].Detail.String(), "Made by")
		storage, err := bo.Keep.Storage(ctx, dwSales)
		require.NoError(t, err)
		require.Empty(t, storage.Holds)
		require.LessOrEqual(t, storage.ServerHours, 24, "the last release puts back what the first hold raised")
		require.Empty(t, notices(t, bo.Workspace))
	})
}

func TestWorkspacesAreMergedAndUnsharingLosesNothing(t *testing.T) {
	t.Parallel()
	l := newLake(t, databend)
	ctx, s := t.Context(), l.threeWrites()
	bo := l.teammate()
	for i, w := range []*lake{l, bo} {
		table := []naming.TableRef{lakeSales, dwSales}[i]
		mustHold(t, w.Workspace, table, s[i], "close")
		_, err := w.Notes.Add(ctx, table, s[0], fmt.Sprint("it's note ", i))
		require.NoError(t, err)
		_, err = w.Keep.SetProjectRetention(ctx, table.Project, []int{7, 30}[i])
		require.NoError(t, err)
	}
	require.NoError(t, bo.Browse.SetKey(ctx, dwSales, []string{"id"}))
	_, err := bo.Keep.CreateCheckpoint(ctx, keep.CheckpointRequest{Project: "dw", Name: "before"})
	require.NoError(t, err)
	_, err = bo.Projects.SetLock(ctx, "dw", true)
	require.NoError(t, err)

	l.share()
	bo.History("dw/sales")
	cy := l.teammate()
	requireAll := func(w *lake, project string, shared bool) {
		t.Helper()
		history := w.History(project + "/sales")
		require.Equal(t, []string{"before", "close", "close (2)"}, w.holdNames(project+"/sales"))
		require.Equal(t, []any{true, []string{"id"}, 2}, []any{history.Locked, history.Key, len(snapshotIn(t, history, s[0]).Notes)})
		found, err := w.Projects.Find(ctx, project)
		require.NoError(t, err)
		require.Equal(t, []any{30, shared}, []any{found.RetentionDays, found.Shared})
		require.ElementsMatch(t, l.logged(), w.logged())
	}
	requireAll(l, "lake", true)
	requireAll(bo, "dw", true)
	requireAll(cy, "dw", true)
	require.Len(t, l.logged(), 9)

	_, err = bo.Projects.Unshare(ctx, "dw", "")
	require.NoError(t, err)
	requireAll(l, "lake", false)
	requireAll(cy, "dw", false)
	require.False(t, l.teammate().History("dw/sales").Locked)
	l.share()
	requireAll(cy, "dw", true)
	require.Len(t, l.logged(), 11)

	_, err = l.Projects.Lock(ctx, projects.LockRequest{Project: "lake", Confirm: "lake"})
	require.NoError(t, err)
	_, err = cy.Keep.ReleaseCheckpoint(ctx, keep.CheckpointRequest{Project: "dw", Name: "before"})
	apptest.RequireCode(t, errs.ConfirmationRequired, err)
	for _, name := range cy.holdNames("dw/sales") {
		_, err = cy.Keep.ReleaseHold(ctx, keep.ReleaseRequest{Table: dwSales, Name: name, Confirm: name})
		require.NoError(t, err)
	}
	storage, err := l.Keep.Storage(ctx, lakeSales)
	require.NoError(t, err)
	require.Equal(t, 24, storage.ServerHours, "the setting from before the first hold comes back")
}

func TestChangesAreRefusedWithoutTheSharedStateAndViewingGoesOn(t *testing.T) {
	onEachAtOnce(t, bothEngines, func(t *testing.T, l *lake) {
		ctx, s := t.Context(), l.threeWrites()
		l.share()
		mustHold(t, l.Workspace, lakeSales, s[0], "close")
		requireOnlyLooks := func(w *lake, table naming.TableRef, code errs.Code, says string) {
			t.Helper()
			_, err := w.Change.Revert(ctx, revertTo(table, s[0]))
			apptest.RequireCode(t, code, err, says)
			_, err = w.Projects.SetLock(ctx, table.Project, true)
			apptest.RequireCode(t, code, err, says)
			require.Equal(t, firstRows, w.Rows(table.String(), s[0]))
			require.False(t, w.History(table.String()).Locked)
			require.Equal(t, thirdRows, l.live("sales"))
		}
		reader := &lake{Workspace: apptest.New(t), t: t}
		reader.connect(l.db.ReaderURL())
		require.Equal(t, []string{"close"}, reader.holdNames("dw/sales"))
		requireOnlyLooks(reader, dwSales, errs.AccessDenied, "could not be written")

		narrow := l.db.AccountWithout(t, "SELECT")
		on := map[string]string{testserver.Databend: " ON ", testserver.StarRocks: " ON TABLE "}[l.options.Engine]
		l.db.Exec(t, "GRANT SELECT"+on+l.db.Name+".sales TO ROLE "+narrow.Role)
		blind := &lake{Workspace: apptest.New(t), t: t}
		blind.connect(narrow.URL)
		requireOnlyLooks(blind, dwSales, errs.AccessDenied, "could not be read")

		next := l.db.Query(t, "SELECT max(seq) + 1 FROM "+engines.SharedTable)[0][0].Text
		l.db.Exec(t, "INSERT INTO "+engines.SharedTable+" VALUES ("+next+`, '', '{"version":2}')`)
		requireOnlyLooks(l, lakeSales, errs.Unsupported, "upgrade Lookback")
		l.db.Exec(t, "DELETE FROM "+engines.SharedTable+" WHERE seq = "+next)

		bo := l.teammate()
		l.db.Exec(t, "UPDATE "+engines.SharedTable+" SET body = replace(body, 'share', 'other') WHERE seq = 2")
		_, err := bo.Audit.Verify(ctx, "")
		apptest.RequireCode(t, errs.Damaged, err, "record 2 was altered")
		l.db.Exec(t, "DELETE FROM "+engines.SharedTable+" WHERE seq > 1")
		requireOnlyLooks(bo, dwSales, errs.Damaged, "record 2 is gone")
		require.Equal(t, audit.NoticeSharedDamaged, notices(t, bo.Workspace)[0].Kind)

		l.db.Drop(t, engines.SharedTable)
		requireOnlyLooks(l, lakeSales, errs.Damaged, "record 1 is gone")
		l.share()
		require.Equal(t, []string{"close"}, l.teammate().holdNames("dw/sales"))
		mustRevert(t, bo.Workspace, dwSales, s[0])
		require.Contains(t, notices(t, bo.Workspace)[0].Message.String(), "replaced by a new one")
	})
}

func shortLease(config *workspace.Config) { config.LeaseTerm = 3 * time.Second }

// at calls a function when a change reaches a step.
func at(ctx context.Context, step string, do func()) context.Context {
	return progress.With(ctx, func(state progress.State) {
		if strings.HasPrefix(state.Step.String(), step) {
			do()
		}
	})
}

func TestAColleagueSettlesAndUndoesAChangeThatWasCutOff(t *testing.T) {
	onEachAtOnce(t, sharable, func(t *testing.T, l *lake) {
		ctx, s := t.Context(), l.threeWrites()
		l.share()
		bo := l.teammate(shortLease)
		_, err := bo.Change.Revert(at(ctx, "Verifying", func() { bo.proxy.SetDown(true) }), revertTo(dwSales, s[0]))
		apptest.RequireCode(t, errs.OutcomeUnknown, err)

		_, err = l.Change.Undo(ctx, confirmed(lakeSales))
		require.NoError(t, err)
		require.Equal(t, thirdRows, l.live("sales"))
		want := []string{"share succeeded", "revert succeeded", "undo succeeded"}
		require.Equal(t, want, l.logged())
		bo.proxy.SetDown(false)
		require.Equal(t, want, bo.logged())
		require.Equal(t, want, l.logged())
		require.Equal(t, l.History("lake/sales").UndoSnapshotID, bo.History("dw/sales").UndoSnapshotID)
	})
}

func TestAColleaguePutsBackATableThatWasLeftBetweenTwoRenames(t *testing.T) {
	t.Parallel()
	l := newLake(t, starRocks)
	ctx, s := t.Context(), l.threeWrites()
	l.share()
	mustHold(t, l.Workspace, lakeSales, s[1], "kept")
	bo := l.teammate(shortLease)
	bo.proxy.On("RENAME `sales`", testserver.CutBefore, func() { bo.proxy.SetDown(true) })
	_, err := bo.Change.Replace(ctx, change.ReplaceRequest{Request: confirmed(dwSales), Snapshot: s[0]})
	apptest.RequireCode(t, errs.OutcomeUnknown, err)
	require.NotContains(t, l.serverTables(), "sales")

	mustHold(t, l.Workspace, lakeSales, s[0], "after")
	require.Equal(t, thirdRows, l.live("sales"))
	require.Equal(t, []string{"after", "kept"}, l.holdNames("lake/sales"))
	require.Equal(t, []string{engines.SharedTable, "sales"}, l.serverTables())
	require.Equal(t, []string{"share succeeded", "hold succeeded", "replace failed", "hold succeeded"}, l.logged())
}

func TestAHolderThatLostItsLeaseDoesNotGoUnnoticed(t *testing.T) {
	t.Parallel()
	l := newLake(t, starRocks)
	ctx, s := t.Context(), l.threeWrites()
	l.share()
	bo := l.teammate(shortLease)
	overtake := func(name string) func() {
		return func() {
			bo.proxy.SetDown(true)
			mustHold(t, l.Workspace, lakeSales, s[1], name)
			bo.proxy.SetDown(false)
		}
	}
	_, err := bo.Change.Revert(at(ctx, "Changing", overtake("late")), revertTo(dwSales, s[0]))
	apptest.RequireCode(t, errs.Conflict, err, "may have overlapped")
	require.Equal(t, audit.NoticeLeaseLost, notices(t, bo.Workspace)[0].Kind)
	log, err := l.Audit.List(ctx, audit.Filter{Action: audit.ActionRevert})
	require.NoError(t, err)
	require.Len(t, log.Entries, 1)
	require.Equal(t, []any{audit.OutcomeSucceeded, "conflict"}, []any{log.Entries[0].Outcome, log.Entries[0].ErrorCode})

	// Held up before the write, it writes nothing.
	bo.proxy.On("CREATE TAG", testserver.Pass, func() {
		bo.proxy.Intercept(func(_ int, statement string) testserver.Action {
			if strings.Contains(statement, engines.SharedTable) {
				return testserver.CutBefore
			}
			return testserver.Pass
		})
		mustHold(t, l.Workspace, lakeSales, s[1], "early")
		bo.proxy.Intercept(nil)
	})
	_, err = bo.Change.Revert(ctx, revertTo(dwSales, s[1]))
	apptest.RequireCode(t, errs.Conflict, err, "nothing was changed")
	require.Equal(t, firstRows, l.live("sales"))
}

func TestAnAppendWhoseAnswerWasLostCountsOnce(t *testing.T) {
	onEachAtOnce(t, sharable, func(t *testing.T, l *lake) {
		l.share()
		commit := map[string]string{testserver.Databend: "COMMIT", testserver.StarRocks: "fast_forward", testserver.Iceberg: "add-snapshot"}[l.options.Engine]
		l.proxy.On(commit, testserver.CutAfter, nil)
		_, err := l.Projects.SetLock(t.Context(), "lake", true)
		require.NoError(t, err)
		require.Equal(t, []string{"share succeeded", "lock succeeded"}, l.teammate().logged())
	})
}

func TestEveryKindOfChangeIsTheTeams(t *testing.T) {
	onEachAtOnce(t, sharable, func(t *testing.T, l *lake) {
		ctx, s := t.Context(), l.fill("sales", firstRows, secondRows)
		l.fill("stock", firstRows)
		l.share()
		bo := l.teammate()
		_, err := l.Keep.CreateCheckpoint(ctx, keep.CheckpointRequest{Project: "lake", Name: "before"})
		require.NoError(t, err)
		l.replace("sales", thirdRows...)
		l.replace("stock", thirdRows...)
		all := change.RestoreAllRequest{ProjectRequest: change.ProjectRequest{Project: "dw", Confirm: "dw"}, Label: "before", AllOrNothing: true}
		restored, err := bo.Change.RestoreAll(ctx, all)
		require.NoError(t, err)
		require.Len(t, restored.Tables, 2)
		require.Equal(t, [][]string{secondRows, firstRows}, [][]string{l.live("sales"), l.live("stock")})
		_, err = l.Change.UndoAll(ctx, change.ProjectRequest{Project: "lake", Confirm: "lake"})
		require.NoError(t, err)
		require.Equal(t, [][]string{thirdRows, thirdRows}, [][]string{l.live("sales"), l.live("stock")})

		safety, err := l.Keep.ReleaseSafety(ctx, keep.SafetyRequest{Project: "lake", OlderThan: "0s"})
		require.NoError(t, err)
		require.Equal(t, []int{2, 1}, []int{safety.Released, safety.Tables[0].Kept}, "a colleague's way back stays")

		made, err := l.Change.Restore(ctx, change.RestoreRequest{Table: lakeSales, Snapshot: s[0], Name: "Old Sales"})
		require.NoError(t, err)
		mustHold(t, l.Workspace, apptest.Ref(made.Table), "current", "kept")
		require.Equal(t, []string{"kept"}, bo.holdNames("dw/old_sales"))
		again, err := bo.Change.Restore(ctx, change.RestoreRequest{Table: dwSales, Snapshot: s[1], Name: "Old Sales"})
		require.NoError(t, err)
		require.Equal(t, secondRows, l.live(again.Physical))
		replaced, err := l.Change.Replace(ctx, change.ReplaceRequest{Request: confirmed(lakeSales), Snapshot: s[0]})
		require.NoError(t, err)
		mustHold(t, l.Workspace, lakeSales, "current", "new")
		require.Equal(t, []string{"new"}, bo.holdNames("dw/sales"))
		require.Equal(t, []string{"before"}, bo.holdNames("dw/"+*replaced.SetAside))
		require.Equal(t, l.logged(), bo.logged())
		require.Empty(t, append(notices(t, l.Workspace), notices(t, bo.Workspace)...))
	})
}

func TestATeamAcceptsAWriteAndCleansUpOnce(t *testing.T) {
	t.Parallel()
	l := newLake(t, databend)
	ctx := t.Context()
	for night := range 9 {
		l.priced("sales", 60*night, 60)
	}
	l.db.Update(t, "sales", "price = price * 100", "id < 160")
	bo := l.teammate()
	status := func(w *lake) health.Status {
		report, err := w.Health.Report(ctx, health.Request{Project: "dw"})
		require.NoError(t, err)
		return report.Tables[0].Status
	}
	require.Equal(t, health.Flagged, status(bo))
	l.share()
	_, err := l.Health.Accept(ctx, health.AcceptRequest{Table: lakeSales, Snapshot: "current"})
	require.NoError(t, err)
	require.Equal(t, []health.Status{health.OK, health.OK}, []health.Status{status(bo), status(l.teammate())})

	_, err = l.Keep.SetNightly(ctx, "lake", true)
	require.NoError(t, err)
	bo.History("dw/sales")
	var runs []int
	for _, w := range []*lake{bo, l} {
		w.Advance(3 * day)
		done, err := w.Keep.RunNightly(ctx)
		require.NoError(t, err)
		runs = append(runs, len(done))
	}
	require.Equal(t, []int{1, 0}, runs)
}

func TestRetentionIsAppliedOnTheServerAfterItsPlan(t *testing.T) {
	onEachAtOnce(t, sharable, func(t *testing.T, l *lake) {
		ctx := t.Context()
		l.threeWrites()
		onServer := func() int {
			storage, err := l.Keep.Storage(ctx, lakeSales)
			require.NoError(t, err)
			return storage.ServerHours
		}
		before := onServer()
		request := keep.OnServerRequest{Project: "lake", Days: new(14), DryRun: true}
		plan, err := l.Keep.RetentionOnServer(ctx, request)
		require.NoError(t, err)
		require.Equal(t, []any{14 * 24, false, before}, []any{plan.Tables[0].ToHours, plan.Shortens, onServer()})
		request.DryRun = false
		_, err = l.Keep.RetentionOnServer(ctx, request)
		require.NoError(t, err)
		require.Equal(t, 14*24, onServer())

		l.Advance(3 * day)
		request.Days = new(2)
		refused, err := l.Keep.RetentionOnServer(ctx, request)
		apptest.RequireCode(t, errs.ConfirmationRequired, err)
		require.Equal(t, []int{2, 14 * 24}, []int{refused.Tables[0].Exposed, onServer()})
		request.Confirm = "lake"
		_, err = l.Projects.SetLock(ctx, "lake", true)
		require.NoError(t, err)
		_, err = l.Keep.RetentionOnServer(ctx, request)
		apptest.RequireCode(t, errs.ProjectLocked, err)
		_, err = l.Projects.SetLock(ctx, "lake", false)
		require.NoError(t, err)
		_, err = l.Keep.RetentionOnServer(ctx, request)
		require.NoError(t, err)
		require.Equal(t, 2*24, onServer())
		require.Equal(t, "the server's retention in hours went from 336 to 48", l.Log()[0].Detail.String())
	})
}
