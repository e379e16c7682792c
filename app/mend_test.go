package app_test

import (
	"fmt"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"lookback/app/apptest"
	"lookback/app/audit"
	"lookback/app/browse"
	"lookback/app/change"
	"lookback/app/naming"
	"lookback/app/workspace"
	"lookback/catalog"
	"lookback/engines"
	"lookback/engines/errs"
	"lookback/engines/local"
	"lookback/preview/store"
)

func restoreRows(t *testing.T, w *apptest.Workspace, snapshot string, key []string, filters ...string) (change.Change, error) {
	return w.Change.RestoreRows(t.Context(), change.RestoreRowsRequest{Request: confirmed(sales), Snapshot: snapshot, Filters: where(filters...), Key: key})
}

func undoWrite(t *testing.T, w *apptest.Workspace, table naming.TableRef, snapshot string) (change.Change, error) {
	return w.Change.UndoWrite(t.Context(), change.UndoWriteRequest{Request: confirmed(table), Snapshot: snapshot})
}

func TestRestoreRowsBringsBackOnlyTheChosenRows(t *testing.T) {
	w := apptest.New(t)
	good := w.Write("sales", "id,region,price", "1,EU,10", "2,EU,20", "3,US,30", "4,EU,40")
	bad := w.Write("sales", "id,region,price", "1,XX,0", "3,US,0", "4,EU,40", "4,EU,40", "5,EU,50", "6,US,60")

	changed, err := restoreRows(t, w, good, nil, "region = EU")
	require.NoError(t, err)
	require.Equal(t, []string{"1|EU|10", "2|EU|20", "3|US|0", "4|EU|40", "6|US|60"}, w.Rows("sales", ""))
	require.Equal(t, bad, changed.SafetySnapshotID)
	require.Equal(t, audit.ActionRestoreRows, w.Log()[0].Action)

	_, err = w.Change.RestoreRows(t.Context(), change.RestoreRowsRequest{
		Request: confirmed(sales), Snapshot: good, Key: []string{"id"}, Rows: [][]engines.Cell{{engines.Text("3")}},
	})
	require.NoError(t, err)
	require.Contains(t, w.Rows("sales", ""), "3|US|30")

	again, err := restoreRows(t, w, good, nil, "id = 3")
	require.NoError(t, err)
	require.True(t, again.NoOp)
}

func TestRestoreRowsRefusesWhatItCannotDoExactly(t *testing.T) {
	w := apptest.New(t)
	narrow := w.Write("sales", "a", "x")
	keyless := w.Write("sales", "a,b", "x,x", "x,y", "y,x", "y,y")
	current := w.Write("sales", "a,b", "x,x", "x,z", "y,x", "y,y")

	_, err := restoreRows(t, w, narrow, nil, "a = x")
	apptest.RequireCode(t, errs.ColumnsChanged, err, `"b" was added`)
	_, err = restoreRows(t, w, keyless, nil, "a = x")
	apptest.RequireCode(t, errs.BadInput, err, "no key")
	_, err = restoreRows(t, w, keyless, []string{"a"}, "a = x")
	apptest.RequireCode(t, errs.Conflict, err, "key repeats", `a = "x"`)
	_, err = restoreRows(t, w, keyless, []string{"a", "b"}, "a = nothing")
	apptest.RequireCode(t, errs.NotFound, err, "no row matches")
	require.Equal(t, current, w.History("sales").CurrentSnapshotID)
}

func TestAMendThatDoesNotVerifyFails(t *testing.T) {
	w := apptest.New(t, withFaults(faultyEngine{mend: func(request *engines.RowChange) {
		request.Add[0].Keys.Tuples = [][]engines.Cell{{engines.Text("2")}}
	}}))
	good := w.Write("sales", "id,v", "1,a", "2,b")
	w.Write("sales", "id,v", "1,x", "2,y")
	_, err := restoreRows(t, w, good, nil, "id = 1")
	apptest.RequireCode(t, errs.Conflict, err, "does not verify")
}

func TestUndoingADoubledLoadLeavesOneOfEachRow(t *testing.T) {
	w := apptest.New(t)
	w.Write("sales", "id,v", "1,a", "2,b", "2,b")
	doubled := w.Append("sales", "id,v", "1,a", "2,b", "2,b")
	w.Append("sales", "id,v", "3,c")

	_, err := undoWrite(t, w, sales, doubled)
	require.NoError(t, err)
	require.Equal(t, []string{"1|a", "2|b", "2|b", "3|c"}, w.Rows("sales", ""))
}

func TestUndoWriteRefusesWhenALaterWriteTouchedItsRowsEvenIfChangedBack(t *testing.T) {
	w := apptest.New(t)
	w.Write("sales", "id,v", "1,a", "2,a")
	written := w.Write("sales", "id,v", "1,b", "2,a")
	touched := w.Write("sales", "id,v", "1,c", "2,a")
	w.Write("sales", "id,v", "1,b", "2,a")
	untouched := w.Write("sales", "id,v", "1,b", "2,z")

	_, err := undoWrite(t, w, sales, written)
	apptest.RequireCode(t, errs.Conflict, err, touched[24:], `(id = "1")`)
	require.NotContains(t, err.Error(), untouched[24:])

	w.Write("sales", "id,v,w", "1,b,x", "2,z,x")
	_, err = undoWrite(t, w, sales, untouched)
	apptest.RequireCode(t, errs.ColumnsChanged, err, `"w" was added`)
}

func traced(t *testing.T, w *apptest.Workspace, table naming.TableRef, filter string) (trace browse.Trace, events []string) {
	trace, err := w.Browse.Trace(t.Context(), browse.TraceRequest{Table: table, Filters: where(filter)})
	require.NoError(t, err)
	for _, event := range trace.Events {
		events = append(events, fmt.Sprintf("%s %s>%s", event.Change, event.Before["v"].Text, event.After["v"].Text))
	}
	return trace, events
}

func TestRowHistoryFollowsARowAcrossColumnChangesAndSaysHowFarItSees(t *testing.T) {
	w := apptest.New(t)
	w.Write("sales", "id,v", "1,a", "2,x")
	w.Write("sales", "id,v", "1,b", "2,x")
	w.Advance(5 * day)
	w.Write("sales", "id,note,v", "1,n,c", "2,n,x")
	w.Write("sales", "id,note,v", "1,n,c", "2,n,y")
	w.Write("sales", "id,note,v", "2,n,y")

	want := []string{"added >a", "changed a>b", "changed b>c", "removed c>"}
	for _, filter := range []string{"id = 1", "v = b"} {
		trace, events := traced(t, w, sales, filter)
		require.Equal(t, want, events, filter)
		require.True(t, trace.Reach.WholeHistory)
	}

	mustClean(t, w, "local")
	trace, events := traced(t, w, sales, "id = 1")
	require.Equal(t, []string{"present >b", "changed b>c", "removed c>"}, events)
	require.False(t, trace.Reach.WholeHistory)

	found, err := w.Browse.Bisect(t.Context(), sales, where("id = 2"))
	require.NoError(t, err)
	require.True(t, found.AlreadyMatched)
	found, err = w.Browse.Bisect(t.Context(), sales, where("note = n"))
	require.NoError(t, err)
	require.Equal(t, trace.Events[1].SnapshotID, *found.SnapshotID)
}

func TestBisectOverAThousandSnapshotsMakesAtMostTwelveProbes(t *testing.T) {
	var engine engines.Engine
	w := apptest.New(t, func(config *workspace.Config) {
		config.NewEngine = func(project catalog.Project, _ engines.Passwords, c *catalog.Catalog, s *store.Store, now func() time.Time) (engines.Engine, error) {
			engine = local.New(project.Name, c, s, now)
			return engine, nil
		}
	})
	// Loading only where the rows change, and repeating each snapshot in between, keeps this quick.
	starts := map[int]string{}
	var current string
	for i := range 1000 {
		if slices.Contains([]int{0, 1, 2, 500, 617, 998, 999}, i) {
			current = w.Write("sales", "v", strconv.Itoa(i))
			starts[i] = current
			continue
		}
		written, err := engine.Revert(t.Context(), engines.Revert{Table: "sales", To: current, Expect: current})
		require.NoError(t, err)
		current = written.Snapshot
	}
	for i, want := range starts {
		found, err := w.Browse.Bisect(t.Context(), sales, where("v >= "+strconv.Itoa(i)))
		require.NoError(t, err)
		require.Equal(t, want, *found.SnapshotID)
		require.LessOrEqual(t, found.Probes, 12)
	}
}

func TestBisectSaysThatRowsMayHaveComeAndGoneSinceTheFirstSnapshot(t *testing.T) {
	w := apptest.New(t)
	for _, id := range []string{"1", "2", "1"} {
		w.Write("sales", "id", id)
	}
	found, err := w.Browse.Bisect(t.Context(), sales, where("id = 1"))
	require.NoError(t, err)
	require.Contains(t, found.Notes[len(found.Notes)-1].String(), "came and went")
}

func TestARowHistorySaysWhatARollbackLeftBehind(t *testing.T) {
	l := newLake(t, starRocks)
	s := l.threeWrites()
	mustRevert(t, l.Workspace, lakeSales, s[1])

	trace, err := l.Browse.Trace(t.Context(), browse.TraceRequest{Table: lakeSales, Filters: where("id = 4")})
	require.NoError(t, err)
	require.Contains(t, trace.Reach.Description.String(), "that a rollback left behind")
}
