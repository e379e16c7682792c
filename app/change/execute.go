package change

import (
	"context"

	"lookback/app/guard"
	"lookback/app/history"
	"lookback/app/naming"
	"lookback/app/reading"
	"lookback/catalog"
	"lookback/engines"
	"lookback/engines/errs"
	"lookback/engines/progress"
	"lookback/engines/say"
)

// execution is a change in place that is under way: record the intent, pin the present state, change, verify.
type execution struct {
	asked  inPlace
	result Change

	table    *history.Table
	op       *guard.Operation
	proposal proposal
	before   history.Snapshot
	// safeties are the safety snapshots to record.
	safeties []catalog.Hold
}

func (e *execution) run(ctx context.Context, t *history.Table, op *guard.Operation) error {
	r, err := reading.Begin(t)
	if err != nil {
		return err
	}
	defer r.Close()
	if err := e.prepare(ctx, r, op); err != nil || op.NoOp {
		return err
	}
	if err := op.Begin(ctx, nil); err != nil {
		guard.DropSafety(&op.Entry)
		return err
	}
	ctx = toTheEnd(ctx)
	var written engines.Written
	err = e.pin(ctx)
	if err == nil {
		err = op.Confirm(ctx)
	}
	if err == nil {
		progress.Report(ctx, say.Text("Changing %s", t.Record.Name), 0, 0)
		written, err = e.apply(ctx)
	}
	return e.conclude(ctx, written, err)
}

// toTheEnd is for a change that has begun. It runs to its end, whatever becomes of the caller.
func toTheEnd(ctx context.Context) context.Context {
	return reading.AllowLargeTransfers(context.WithoutCancel(ctx))
}

// prepare does all that comes before the intent is recorded.
func (e *execution) prepare(ctx context.Context, r *reading.Reader, op *guard.Operation) error {
	e.table = r.Table
	e.op = op
	e.result = Change{Action: e.asked.action, Table: r.Table.Ref().String(), Notes: []say.Sentence{}}
	op.Entry.Filters = filterTexts(e.asked.filters)
	op.Entry.Group = e.asked.group
	op.AtEnd = e.keepWayBack
	if err := e.check(ctx, r); err != nil {
		return err
	}
	e.result.Notes = append(e.result.Notes, e.proposal.notes...)
	if e.proposal.noOp.IsZero() {
		return e.describeIntent(ctx)
	}
	op.NoOp = true
	e.result.NoOp = true
	e.result.Message = e.proposal.noOp
	return nil
}

// conclude follows the write, or its failure.
func (e *execution) conclude(ctx context.Context, written engines.Written, failure error) error {
	e.settleSafety(ctx, failure)
	if failure != nil {
		return failure
	}
	e.describeWritten(ctx, written)
	if err := e.verify(ctx, written); err != nil {
		return err
	}
	e.op.Entry.Detail = say.Join(" ", e.result.Notes...)
	if e.op.Entry.Part != "" {
		e.op.Entry.Detail = say.Join(" ", e.proposal.done, e.op.Entry.Detail)
	}
	return nil
}

func (e *execution) check(ctx context.Context, r *reading.Reader) (err error) {
	e.before, e.proposal, err = e.asked.check(ctx, r)
	e.op.Entry.SnapshotID = e.proposal.target.ID
	e.result.SnapshotID = e.proposal.target.ID
	if request := e.asked.request; err == nil && !request.Unattended {
		err = naming.CheckConfirmation(request.Confirm, e.table.Record.Name)
	}
	if err == nil {
		e.result.CurrentSnapshotID = e.before.ID
	}
	return err
}

// describeIntent gathers what the audit log says of the change, and what it takes to settle it after a crash.
func (e *execution) describeIntent(ctx context.Context) (err error) {
	p, op := e.proposal, e.op
	op.Table = e.table.Record
	op.Rows = p.rows
	op.Entry.RowsBefore = new(e.before.Rows)
	op.Entry.RowsAfter = new(p.rows)
	if p.mend != nil {
		err = e.describeMend(ctx)
	}
	if p.sameRows != nil {
		e.result.SameRows, err = p.sameRows(ctx)
	}
	if err != nil || p.noWayBack {
		return err
	}
	op.Hold = new(safetyHold(e.table, e.before.Snapshot, op.OperationID[:4]))
	op.Entry.SafetySnapshotID = e.before.ID
	op.Entry.Label = op.Hold.Name
	return nil
}

func (e *execution) describeMend(ctx context.Context) (err error) {
	var plan Plan
	if err := e.proposal.write.describe(ctx, &plan); err != nil {
		return err
	}
	plan.fillScope(&e.op.Entry.Scope)
	e.op.Entry.Part = string(e.proposal.mend.part)
	if !e.table.Source.IsLocal() {
		e.op.Fingerprint, err = e.proposal.mend.fingerprint(ctx)
	}
	return err
}

// pinner is nil unless the change is a revert whose own commit pins the safety snapshot.
func (e *execution) pinner() engines.PinningReverter {
	if pinner, can := e.table.Source.Engine.(engines.PinningReverter); can && e.proposal.mend == nil {
		return pinner
	}
	return nil
}

func (e *execution) pin(ctx context.Context) error {
	if safety := e.op.Hold; safety != nil && safety.Pinned && e.pinner() == nil {
		return pinSafety(ctx, e.table, *safety)
	}
	return nil
}

// asRevert is the request for a change that is no mend.
func (e *execution) asRevert() engines.PinnedRevert {
	revert := engines.Revert{Table: e.table.Record.Physical, To: e.proposal.target.ID, Expect: e.before.ID, OperationID: e.op.OperationID}
	return engines.PinnedRevert{Revert: revert, Pin: e.op.Entry.Label}
}

func (e *execution) apply(ctx context.Context) (engines.Written, error) {
	if e.pinner() == nil {
		return e.proposal.write.apply(ctx, e.op.OperationID)
	}
	written, err := e.pinner().RevertAndPin(ctx, e.asRevert())
	if err != nil {
		return engines.Written{}, err
	}
	return written[0], nil
}

// settleSafety keeps the safety snapshot of a change that may have happened, and drops that of one that did not.
func (e *execution) settleSafety(ctx context.Context, failure error) {
	t, safety := e.table, e.op.Hold
	switch {
	case safety == nil:
	case errs.Is(failure, errs.OutcomeUnknown) && e.pinner() != nil:
		// The pin is there only if the revert is, so it is recorded when that is settled.
	case failure == nil, errs.Is(failure, errs.OutcomeUnknown):
		e.safeties = append(e.safeties, *safety)
	default:
		guard.DropSafety(&e.op.Entry)
		if safety.Pinned && e.pinner() == nil {
			_ = t.Source.Engine.Unpin(ctx, t.Record.Physical, safety.Name) // one that stays is listed, and can be released
		}
	}
}

// describeWritten says what the change did, and keeps the writes that slipped in before it.
func (e *execution) describeWritten(ctx context.Context, written engines.Written) {
	e.op.Entry.ResultSnapshotID = written.Snapshot
	result := &e.result
	result.SafetySnapshotID = e.op.Entry.SafetySnapshotID
	result.CurrentSnapshotID = written.Snapshot
	result.SlippedIn = written.SlippedIn
	result.Message = e.proposal.done
	if result.SameRows {
		result.Message = say.Join(" ", result.Message, say.Text("That changed no row: the table had the same rows already."))
	}
	for _, id := range written.SlippedIn {
		safety, note := keepSlippedWrite(ctx, e.table, id)
		e.safeties = append(e.safeties, safety)
		result.Notes = append(result.Notes, note)
	}
	result.Notes = append(result.Notes, describeWayBack(e.table, e.before, e.proposal))
}

// verify looks at the table again, and compares the result with what was meant.
func (e *execution) verify(ctx context.Context, written engines.Written) error {
	t := e.table
	progress.Report(ctx, say.Text("Verifying %s", t.Record.Name), 0, 0)
	t.ForgetListing()
	result, err := t.WithID(ctx, written.Snapshot)
	if err == nil {
		err = e.proposal.write.verify(ctx, result)
	}
	switch {
	case isMismatch(err):
		return errs.New(errs.Conflict, "table %q was changed, but the result does not verify: %w; %s", t.Record.Name, err, e.undoAdvice(written))
	case err != nil:
		return errs.New(errs.OutcomeUnknown, "table %q was changed, but the result could not be verified (%w); %s", t.Record.Name, err, e.undoAdvice(written))
	}
	e.result.CurrentSnapshotID = t.Info.CurrentID()
	if mayBeWrittenSince(ctx, t, result) {
		again := say.Text("The table has been written again since, and is now at snapshot %s.", engines.ShortID(t.Info.CurrentID()))
		e.result.Notes = append(e.result.Notes, again)
	}
	return nil
}

// mayBeWrittenSince is false if the table is known to have had only housekeeping after a snapshot.
func mayBeWrittenSince(ctx context.Context, t *history.Table, s history.Snapshot) bool {
	if t.Info.CurrentID() == s.ID {
		return false
	}
	current, err := t.Resolve(ctx, naming.Current)
	if err != nil {
		return true
	}
	same, err := t.SameWrite(ctx, s, current)
	return !same || err != nil
}

func (e *execution) undoAdvice(written engines.Written) say.Sentence {
	switch {
	case e.op.Hold == nil:
		return say.Text("there is no Undo, since snapshot %s is damaged", e.before.ShortID())
	case len(written.SlippedIn) > 0:
		latest := written.SlippedIn[len(written.SlippedIn)-1]
		return say.Text("another write (snapshot %s) slipped in; Undo goes back to snapshot %s, from before it", engines.ShortID(latest), e.before.ShortID())
	}
	return say.Text("Undo goes back to snapshot %s", e.before.ShortID())
}

// keepWayBack runs in the transaction that records the outcome.
func (e *execution) keepWayBack(tx *catalog.Tx, _ error) {
	for _, safety := range e.safeties {
		tx.PutHold(e.table.Record.Project, e.table.Record.Name, safety)
	}
	if after := e.op.Entry.ResultSnapshotID; after != "" {
		recordChanged(tx, e.table, e.op.Entry, after)
	}
}
