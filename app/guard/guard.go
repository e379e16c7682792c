// Package guard is the one door that every change goes through. It holds a change to the project's lock, keeps two
// changes off one table, refuses one that was planned on an older snapshot, records its intent before and its outcome
// after, and finds out later what became of one that was cut off. In a shared project it does all that for the
// whole team.
package guard

import (
	"cmp"
	"context"

	"lookback/app/history"
	"lookback/app/naming"
	"lookback/app/source"
	"lookback/app/team"
	"lookback/app/workspace"
	"lookback/catalog"
	"lookback/engines"
	"lookback/engines/errs"
)

// Guard guards one workspace.
type Guard struct {
	Workspace *workspace.Workspace
	kinds     map[string]Kind
}

// Kind is a kind of change to an engine. The package that makes such changes declares it.
type Kind struct {
	// Action is its name in the audit log.
	Action string
	// WhenLocked allows it in a locked project, as it can lose nothing.
	WhenLocked bool
	// Recover finds out what became of one that was cut off.
	Recover Recovery
}

// New makes a guard that knows these kinds of change.
func New(w *workspace.Workspace, kinds ...Kind) *Guard {
	g := &Guard{Workspace: w, kinds: map[string]Kind{}}
	for _, kind := range kinds {
		g.kinds[kind.Action] = kind
	}
	return g
}

// Admit refuses an action that the project's lock forbids. It is the only place that decides that.
func (g *Guard) Admit(action string, project catalog.Project) error {
	if !project.Locked || g.kinds[action].WhenLocked {
		return nil
	}
	if whose := team.DescribeLock(project); !whose.IsZero() && (project.Shared || project.Lock.Reason != "") {
		return errs.New(errs.ProjectLocked, "project %q is %s, so nothing was changed; unlock it first", project.Name, whose)
	}
	return errs.New(errs.ProjectLocked, "project %q is locked, so nothing was changed; unlock it first", project.Name)
}

// AdmitLive also refuses a project whose engine is out of reach. Nothing is ever queued.
func (g *Guard) AdmitLive(action string, to *source.Source) error {
	return cmp.Or(g.Admit(action, to.Project), to.CheckOnline())
}

// Update changes the catalog for an action, wholly or not at all, if the lock as it then stands admits that.
// It is for what a team is not told of.
func (g *Guard) Update(ctx context.Context, action, project string, change func(*catalog.Tx, catalog.Project) error) error {
	return g.Workspace.Catalog.Update(ctx, g.admitted(action, project, change))
}

func (g *Guard) admitted(action, project string, change func(*catalog.Tx, catalog.Project) error) func(*catalog.Tx) error {
	return func(tx *catalog.Tx) error {
		record, err := workspace.FindProject(tx, project)
		if err != nil {
			return err
		}
		if err := g.Admit(action, record); err != nil {
			return err
		}
		return change(tx, record)
	}
}

// Request is a change that somebody asked for.
type Request struct {
	Action string
	Table  naming.TableRef
	Reason string
}

// Steps are a change's own part in OnTable. Only Run is needed.
type Steps struct {
	// Run makes the change. It calls the operation's Begin before it touches the engine.
	Run func(*history.Table, *Operation) error
	// Failed adds to the entry of a change that was refused or failed.
	Failed func(*history.Table, *Operation, error)
	// Then follows a recorded success, while the table is still locked.
	Then func(*history.Table) error
}

// OnTable runs a change on a table that is locked, freshly looked at and admitted, and records how it ended.
func (g *Guard) OnTable(ctx context.Context, request Request, steps Steps) error {
	if err := naming.CheckReason(request.Reason); err != nil {
		return err
	}
	t, unlock, err := g.LockTable(ctx, request.Table)
	if err != nil {
		return g.RefuseUnopened(ctx, request, err)
	}
	defer unlock()
	op := g.Operation(ctx, request.Action, t, request.Reason)
	err = g.AdmitLive(request.Action, t.Source)
	if err == nil {
		err = steps.Run(t, op)
	}
	if err != nil && steps.Failed != nil {
		steps.Failed(t, op, err)
	}
	if err := op.Finish(ctx, err); err != nil || steps.Then == nil {
		return err
	}
	return steps.Then(t)
}

// LockTable opens a table that nobody else in this workspace or its team changes until unlock.
func (g *Guard) LockTable(ctx context.Context, ref naming.TableRef) (t *history.Table, unlock func(), err error) {
	return g.lockTable(ctx, ref, g.LockName)
}

// LockCopies is LockTable for a change to this computer's copies, which is none of a team's business.
func (g *Guard) LockCopies(ctx context.Context, ref naming.TableRef) (t *history.Table, unlock func(), err error) {
	return g.lockTable(ctx, ref, func(ctx context.Context, to *source.Source, table catalog.Table) (*source.Source, func(), error) {
		unlock, err := g.Workspace.Catalog.LockTable(ctx, to.Project.Name, table.Name)
		return to, unlock, err
	})
}

type locker func(context.Context, *source.Source, catalog.Table) (fresh *source.Source, unlock func(), err error)

func (g *Guard) lockTable(ctx context.Context, ref naming.TableRef, lock locker) (t *history.Table, unlock func(), err error) {
	to, err := g.Workspace.OpenProject(ctx, ref.Project)
	if err != nil {
		return nil, nil, err
	}
	record, _, err := g.Workspace.FindRecord(ctx, ref.Project, ref.Name)
	if err != nil {
		return nil, nil, err
	}
	to, unlock, err = lock(ctx, to, record)
	if err != nil {
		return nil, nil, err
	}
	t, err = g.Workspace.TableIn(ctx, to, record.Name)
	if err != nil {
		unlock()
		return nil, nil, err
	}
	return t, unlock, nil
}

// LockName takes the lock of a table that need not exist yet, and catches up with what happened during the wait.
// It goes by the table's two names alone.
func (g *Guard) LockName(ctx context.Context, to *source.Source, table catalog.Table) (fresh *source.Source, unlock func(), err error) {
	unlock, err = g.Workspace.Catalog.LockTable(ctx, to.Project.Name, table.Name)
	if err != nil {
		return nil, nil, err
	}
	fresh, unlock, err = g.lease(ctx, to, team.OnTable(to.Project.Name, table.Physical), unlock)
	if err != nil {
		return nil, nil, err
	}
	if err := g.settleTable(ctx, fresh, table.Name); err != nil {
		unlock()
		return nil, nil, err
	}
	return fresh, unlock, nil
}

// CheckExpected refuses a table that is no longer at the snapshot which its caller saw. An empty name expects nothing.
func CheckExpected(ctx context.Context, t *history.Table, expect string) error {
	current := t.Info.CurrentID()
	if expect == "" || expect == current {
		return nil
	}
	expected, err := t.Resolve(ctx, expect)
	if history.IsMissing(err) || err == nil && expected.ID != current {
		return Stale(t, expect)
	}
	return err
}

// Stale is the refusal of a change to a table that has moved on from the expected snapshot.
func Stale(t *history.Table, expected string) error {
	return errs.New(errs.StaleSnapshot, "table %q is now at snapshot %s, not %s, so nothing was changed; look at its history and the plan again",
		t.Record.Name, engines.ShortID(t.Info.CurrentID()), expected)
}
