package guard

import (
	"cmp"
	"context"

	"lookback/app/audit"
	"lookback/app/history"
	"lookback/app/naming"
	"lookback/app/team"
	"lookback/app/workspace"
	"lookback/catalog"
	"lookback/engines"
	"lookback/engines/errs"
	"lookback/engines/say"
)

// Operation is one change to an engine: its intent is recorded before it happens, and its outcome after.
type Operation struct {
	// Intent is what it takes to find out what became of the change, should this process die.
	catalog.Intent
	// NoOp marks an operation that had nothing to do.
	NoOp bool
	// AdmitAs, if set, is the action that the lock is asked about, for a kind of change that only sometimes loses nothing.
	AdmitAs string
	// AtEnd, if set, changes the catalog in the transaction that records the outcome. cause is nil after a success.
	AtEnd func(tx *catalog.Tx, cause error)

	guard *Guard
	begun bool
}

// Operation starts an operation on a table. Nothing is recorded yet.
func (g *Guard) Operation(ctx context.Context, action string, t *history.Table, reason string) *Operation {
	op := g.newOperation(ctx, action, t.Source.Project, t.Record.Name, reason)
	op.Table = t.Record
	return op
}

// ProjectOperation starts the entry for work on a whole project.
func (g *Guard) ProjectOperation(ctx context.Context, action string, project catalog.Project, reason string) *Operation {
	return g.newOperation(ctx, action, project, "", reason)
}

func (g *Guard) newOperation(ctx context.Context, action string, project catalog.Project, table, reason string) *Operation {
	entry := g.Workspace.Audit.NewEntry(ctx, action, project, table)
	entry.Reason = reason
	return &Operation{guard: g, Intent: catalog.Intent{Entry: entry, OperationID: engines.NewID()}}
}

// claim is what the operation has a lease for, if its project is shared.
func (op *Operation) claim() team.Claim {
	if op.Table.Project == "" {
		return team.OnGroups(op.Entry.Project)
	}
	return team.OnTable(op.Table.Project, op.Table.Physical)
}

// Begin records the intent, together with any change to the catalog that must come first, which may run more than once.
// It takes the last look at the project's lock. In a shared project, no lock can come between that look and the intent.
func (op *Operation) Begin(ctx context.Context, also func(*catalog.Tx)) error {
	var intent catalog.Intent
	err := op.decide(ctx, func(tx *catalog.Tx) {
		if also != nil {
			also(tx)
		}
		intent = op.Intent
		tx.Intend(&intent)
	})
	if err != nil {
		return err
	}
	op.Intent = intent
	op.begun = true
	return nil
}

func (op *Operation) decide(ctx context.Context, change func(*catalog.Tx)) error {
	claim := op.claim()
	return op.guard.Workspace.Team.DecideUnder(ctx, claim, op.guard.admitted(cmp.Or(op.AdmitAs, op.Entry.Action), claim.Project, func(tx *catalog.Tx, _ catalog.Project) error {
		change(tx)
		return nil
	}))
}

// Confirm refuses to go on if the operation was held up for so long that a colleague took its table.
// It comes just before a write that does not directly follow Begin.
func (op *Operation) Confirm(ctx context.Context) error {
	return op.guard.Workspace.Team.Confirm(ctx, op.claim())
}

// Begun is whether the intent was recorded, so that the engine may have been touched.
func (op *Operation) Begun() bool { return op.begun }

// Finish records how the operation ended, and tells the team. It returns cause, or what went wrong after a success.
func (op *Operation) Finish(ctx context.Context, cause error) error {
	ctx = context.WithoutCancel(ctx)
	w, claim := op.guard.Workspace, op.claim()
	entry := op.Entry
	entry.Outcome = op.outcome(cause)
	if entry.Outcome != audit.OutcomeUnknown {
		entry.FinishedAt = w.Now()
	}
	var lost, untold error
	if op.begun && op.Table.Project != "" {
		lost, untold = op.checkLease(ctx)
	}
	if failure := cmp.Or(cause, lost); failure != nil {
		entry.ErrorCode = string(errs.CodeOf(failure))
		entry.Detail = say.Of(failure)
	}
	err := w.Team.Record(ctx, func(tx *catalog.Tx) error {
		if op.AtEnd != nil {
			op.AtEnd(tx, cause)
		}
		if lost != nil && entry.Outcome != audit.OutcomeFailed {
			w.Audit.Notify(tx, audit.NoticeLeaseLost, naming.Of(op.Table), say.Of(lost))
		}
		tx.Audit(&entry)
		return nil
	}, claim.Project, entry.Project)
	if err == nil && untold == nil {
		untold = op.tellTeam(ctx, cause)
	}
	switch {
	case cause != nil:
		return cause
	case err != nil && op.NoOp:
		return err
	case err != nil:
		return errs.New(errs.PartialFailure,
			"the change was made, but its outcome could not be recorded (%w); the audit log catches up when the workspace can be written again", err)
	case untold != nil && !op.NoOp:
		return errs.New(errs.PartialFailure,
			"the change was made, but the team could not be told (%w); the shared log catches up when this workspace next reaches the server", untold)
	}
	return lost
}

// checkLease follows the change. A lease that is still the operation's then was nobody else's while it ran.
func (op *Operation) checkLease(ctx context.Context) (lost, unread error) {
	kept, err := op.guard.Workspace.Team.HasKept(ctx, op.claim())
	if kept || err != nil {
		return nil, err
	}
	return errs.New(errs.Conflict, "the change to table %q was held up for so long that a colleague took its turn, so the two may have overlapped; look at the table's history and the audit log",
		op.Table.Name), nil
}

// tellTeam leaves a refusal for the end of its lease, which saves a record, or for when the server is back.
func (op *Operation) tellTeam(ctx context.Context, cause error) error {
	t, claim := op.guard.Workspace.Team, op.claim()
	if errs.Is(cause, errs.EngineUnreachable) || !op.begun && cause != nil && t.Holds(claim) {
		return nil
	}
	if claim.Project != op.Entry.Project {
		_ = t.Send(ctx, op.Entry.Project) // a copy can be restored while its own server is down
	}
	return t.Send(ctx, claim.Project)
}

// FinishGroup is Finish for an entry that only ties together operations with intents of their own.
func (op *Operation) FinishGroup(ctx context.Context, cause error) error {
	op.begun = true
	return op.Finish(ctx, cause)
}

func (op *Operation) outcome(cause error) catalog.Outcome {
	switch {
	case cause == nil && op.NoOp:
		return audit.OutcomeNoOp
	case cause == nil:
		return audit.OutcomeSucceeded
	case !op.begun:
		return audit.OutcomeRefused
	case errs.Is(cause, errs.OutcomeUnknown):
		return audit.OutcomeUnknown
	}
	return audit.OutcomeFailed
}

// Refuse records that a request was refused, if its project exists, and returns the cause.
// The request's table has no name for work on a whole project.
func (g *Guard) Refuse(ctx context.Context, request Request, cause error) error {
	project, err := g.Workspace.Project(context.WithoutCancel(ctx), request.Table.Project)
	if err != nil {
		return cause
	}
	return g.newOperation(ctx, request.Action, project, request.Table.Name, request.Reason).Finish(ctx, cause)
}

// RefuseUnopened is Refuse for a table that could not be looked at. One that does not exist gets no entry.
func (g *Guard) RefuseUnopened(ctx context.Context, request Request, cause error) error {
	if request.Table.Name == "" || workspace.IsMissingTable(cause) {
		return cause
	}
	return g.Refuse(ctx, request, cause)
}
