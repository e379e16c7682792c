package app_test

import (
	"context"
	"fmt"
	"os"
	"reflect"
	"slices"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"lookback/app"
	"lookback/app/apptest"
	"lookback/engines"
)

// fault fills the disk at one lasting step of an operation. If it is fatal, no later step happens, as in a crash.
type fault struct {
	at    int
	fatal bool
	steps int
}

func (f *fault) inject(config *app.Config) {
	config.BeforeStep = func(string) error {
		if f.steps++; f.steps == f.at || f.fatal && f.steps > f.at {
			return syscall.ENOSPC
		}
		return nil
	}
}

func (f *fault) struck() bool { return f.steps >= f.at }

// atEveryStep runs a test for each step and each kind of fault, until an operation gets through with no fault.
func atEveryStep(t *testing.T, test func(t *testing.T, f *fault)) {
	for _, fatal := range []bool{false, true} {
		for at := 1; ; at++ {
			f := &fault{at: at, fatal: fatal}
			if !t.Run(fmt.Sprintf("step %d fatal %t", at, fatal), func(t *testing.T) { test(t, f) }) || !f.struck() {
				require.Greater(t, at, 1, "the operation has no step to fail")
				break
			}
		}
	}
}

// state is every table's live rows.
func state(t *testing.T, w *apptest.Workspace) map[string][]string {
	all := map[string][]string{}
	for _, name := range tableNames(t, w, "local") {
		all[name] = w.Rows(name, "")
	}
	return all
}

func copyOf(t *testing.T, w *apptest.Workspace) func(*app.Config) {
	home := t.TempDir()
	require.NoError(t, os.CopyFS(home, os.DirFS(w.Home())))
	return apptest.At(home)
}

func TestAFaultAtAnyStepLeavesTheWorkspaceWhollyOldOrWhollyNew(t *testing.T) {
	start := apptest.New(t)
	s := []string{start.Write("sales", hashes(0, 30)...), start.Write("sales", hashes(2, 31)...), start.Write("sales", hashes(4, 32)...)}
	mustHold(t, start, sales, s[1], "kept")
	old, kept, file := state(t, start), start.Rows("sales", s[1]), apptest.File(t, hashes(5, 33)...)

	for name, operation := range map[string]func(context.Context, *apptest.Workspace) (any, error){
		"load": func(ctx context.Context, w *apptest.Workspace) (any, error) {
			return w.Load(ctx, app.LoadRequest{Table: sales, Path: file})
		},
		"first load": func(ctx context.Context, w *apptest.Workspace) (any, error) {
			return w.Load(ctx, app.LoadRequest{Table: apptest.Ref("new"), Path: file})
		},
		"recreate": func(ctx context.Context, w *apptest.Workspace) (any, error) {
			return w.Load(ctx, app.LoadRequest{Table: sales, Path: file, Recreate: true, Confirm: "sales"})
		},
		"revert": func(ctx context.Context, w *apptest.Workspace) (any, error) {
			return w.Revert(ctx, revertTo(sales, s[0]))
		},
		"restore": func(ctx context.Context, w *apptest.Workspace) (any, error) {
			return w.Restore(ctx, app.RestoreRequest{Table: sales, Snapshot: s[0]})
		},
		"undo_write": func(ctx context.Context, w *apptest.Workspace) (any, error) {
			return w.UndoWrite(ctx, app.UndoWriteRequest{ChangeRequest: confirmed(sales), Snapshot: s[2]})
		},
		"hold": func(ctx context.Context, w *apptest.Workspace) (any, error) {
			return w.Hold(ctx, app.HoldRequest{Table: sales, Snapshot: s[0]})
		},
		"cleanup": func(ctx context.Context, w *apptest.Workspace) (any, error) {
			w.Advance(5 * day)
			return w.Cleanup(ctx, "local", false)
		},
	} {
		t.Run(name, func(t *testing.T) {
			unharmed := apptest.New(t, copyOf(t, start))
			_, err := operation(t.Context(), unharmed)
			require.NoError(t, err)
			done := state(t, unharmed)

			atEveryStep(t, func(t *testing.T, f *fault) {
				home := copyOf(t, start)
				_, err := operation(t.Context(), apptest.New(t, home, f.inject))

				w := apptest.New(t, home)
				require.Zero(t, mustCheck(t, w).UnknownOutcomes)
				want := done
				if err != nil && !engines.Is(err, engines.PartialFailure) {
					apptest.RequireCode(t, engines.NoSpace, err)
					want = old
				}
				require.Equal(t, want, state(t, w))
				require.Equal(t, kept, w.Rows("sales", s[1]))
				if entry := w.Log()[0]; entry.Action == name && !reflect.DeepEqual(old, done) {
					require.Equal(t, reflect.DeepEqual(want, done), entry.Outcome == app.OutcomeSucceeded, entry)
				}
				if entry := w.Log()[0]; entry.Outcome == app.OutcomeFailed {
					require.Empty(t, entry.SafetySnapshotID)
				}
				if name == "revert" && !slices.Equal(want["sales"], old["sales"]) {
					_, err := w.Undo(t.Context(), confirmed(sales))
					require.NoError(t, err)
					require.Equal(t, old, state(t, w))
				}
			})
		})
	}
}
