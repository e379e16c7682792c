package app_test

import (
	"context"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"lookback/app/apptest"
	"lookback/app/audit"
	"lookback/app/browse"
	"lookback/app/change"
	"lookback/app/keep"
	"lookback/app/naming"
	"lookback/app/workspace"
	"lookback/catalog"
	"lookback/engines"
	"lookback/engines/local"
	"lookback/preview/ducktest"
	"lookback/preview/store"
)

const day = 24 * time.Hour

var sales = apptest.Ref("sales")

func TestMain(m *testing.M) {
	ducktest.Seed(6)
	os.Exit(m.Run())
}

func confirmed(table naming.TableRef) change.Request {
	return change.Request{Table: table, Confirm: table.Name}
}

func revertTo(table naming.TableRef, snapshot string) change.RevertRequest {
	return change.RevertRequest{Request: confirmed(table), Snapshot: snapshot}
}

func mustRevert(t *testing.T, w *apptest.Workspace, table naming.TableRef, snapshot string) change.Change {
	t.Helper()
	change, err := w.Change.Revert(t.Context(), revertTo(table, snapshot))
	require.NoError(t, err)
	return change
}

func mustHold(t *testing.T, w *apptest.Workspace, table naming.TableRef, snapshot, name string) keep.Held {
	t.Helper()
	held, err := w.Keep.Hold(t.Context(), keep.HoldRequest{Table: table, Snapshot: snapshot, Name: name})
	require.NoError(t, err)
	return held
}

func mustClean(t *testing.T, w *apptest.Workspace, project string) keep.Cleanup {
	t.Helper()
	cleanup, err := w.Keep.Cleanup(t.Context(), project, false)
	require.NoError(t, err)
	return cleanup
}

func mustCheck(t *testing.T, w *apptest.Workspace) keep.Checked {
	t.Helper()
	checked, err := w.Keep.Check(t.Context())
	require.NoError(t, err)
	return checked
}

func notices(t *testing.T, w *apptest.Workspace) []audit.Notice {
	t.Helper()
	list, err := w.Audit.Notices(t.Context())
	require.NoError(t, err)
	return list.Notices
}

func tableNames(t *testing.T, w *apptest.Workspace, project string) (names []string) {
	t.Helper()
	list, err := w.Browse.Tables(t.Context(), project)
	require.NoError(t, err)
	for _, table := range list.Tables {
		names = append(names, table.Name)
	}
	return names
}

func ids(history browse.History) (all []string) {
	for _, s := range history.Snapshots {
		all = append(all, s.ID)
	}
	return all
}

func snapshotIn(t *testing.T, history browse.History, id string) browse.Snapshot {
	t.Helper()
	for _, s := range history.Snapshots {
		if s.ID == id {
			return s
		}
	}
	require.FailNow(t, "the history lacks a snapshot", id)
	return browse.Snapshot{}
}

func where(texts ...string) []engines.Filter {
	filters, err := engines.ParseFilters(texts)
	if err != nil {
		panic(err)
	}
	return filters
}

// threeWrites gives sales three snapshots, oldest first.
func threeWrites(w *apptest.Workspace) []string {
	return []string{
		w.Write("sales", "id,item", "1,tea", "2,milk"),
		w.Write("sales", "id,item", "1,tea", "2,cream", "3,jam"),
		w.Write("sales", "id,item", "2,cream", "3,jam", "4,salt"),
	}
}

// faultyEngine is the real embedded engine, with some of its methods gone wrong.
type faultyEngine struct {
	*local.Engine
	pin    func() error
	revert func(ctx context.Context, sound *local.Engine, request engines.Revert) (engines.Written, error)
	mend   func(request *engines.RowChange)
}

func (e faultyEngine) Pin(ctx context.Context, at engines.Ref, name string) error {
	if e.pin != nil {
		return e.pin()
	}
	return e.Engine.Pin(ctx, at, name)
}

func (e faultyEngine) Revert(ctx context.Context, request engines.Revert) (engines.Written, error) {
	if e.revert != nil {
		return e.revert(ctx, e.Engine, request)
	}
	return e.Engine.Revert(ctx, request)
}

func (e faultyEngine) ChangeRows(ctx context.Context, request engines.RowChange) (engines.Written, error) {
	if e.mend != nil {
		e.mend(&request)
	}
	return e.Engine.ChangeRows(ctx, request)
}

func withFaults(faults faultyEngine) func(*workspace.Config) {
	return func(config *workspace.Config) {
		config.NewEngine = func(project catalog.Project, _ engines.Passwords, c *catalog.Catalog, s *store.Store, now func() time.Time) (engines.Engine, error) {
			faults.Engine = local.New(project.Name, c, s, now)
			return faults, nil
		}
	}
}

// now is a moment that is clear of the milliseconds before and after it.
func now() string {
	time.Sleep(2 * time.Millisecond)
	defer time.Sleep(2 * time.Millisecond)
	return time.Now().Format(time.RFC3339Nano)
}
