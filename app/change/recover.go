package change

import (
	"context"
	"slices"

	"lookback/app/guard"
	"lookback/app/history"
	"lookback/app/lists"
	"lookback/app/reading"
	"lookback/catalog"
	"lookback/engines"
	"lookback/engines/errs"
)

// recoverInPlace looks for the result of a change in place, and verifies it as the change itself would have.
func recoverInPlace(ctx context.Context, t *history.Table, intent catalog.Intent) (guard.Finding, error) {
	result, certain, err := findResult(reading.AllowLargeTransfers(ctx), t, intent)
	if err != nil {
		return guard.Finding{}, err
	}
	safety := intent.Hold
	if result == "" && certain {
		if t.Source.IsLocal() && safety != nil {
			_ = t.Source.Engine.Unpin(ctx, t.Record.Physical, safety.Name) // it may never have been pinned
		}
		return guard.HappenedIf(false), nil
	}
	found := guard.Undecidable()
	if result != "" {
		found = guard.HappenedIf(true)
		found.ResultSnapshotID = result
	}
	found.Record = func(tx *catalog.Tx) {
		if safety != nil {
			tx.PutHold(t.Record.Project, t.Record.Name, *safety)
		}
		if result != "" {
			recordChanged(tx, t, intent.Entry, result)
		}
	}
	return found, nil
}

// findResult gives the snapshot that a change made. Where it finds none, certain is whether there cannot have been one.
func findResult(ctx context.Context, t *history.Table, intent catalog.Intent) (result string, certain bool, err error) {
	listed, err := t.List(ctx, 0)
	if err != nil {
		return "", false, err
	}
	if t.Source.IsLocal() {
		made, _ := lists.Find(listed, func(s engines.Snapshot) bool { return s.OperationID == intent.OperationID })
		return made.ID, true, nil
	}
	line := t.Listed.Lineage()
	place := func(id string) int {
		return slices.IndexFunc(line, func(s engines.Snapshot) bool { return s.ID == id })
	}
	before := place(intent.Entry.SafetySnapshotID)
	isMend := intent.Fingerprint != ""
	if t.Info.Abilities.RevertMovesPointer && intent.Entry.SnapshotID != "" && !isMend {
		// The table went to the target if that is on its line, and where it was before is not between the two.
		target := place(intent.Entry.SnapshotID)
		if target >= 0 && (before < 0 || before > target) {
			return line[target].ID, true, verifyCount(ctx, t, line[target].ID, intent.Rows)
		}
		return "", before >= 0, nil
	}
	if before < 0 {
		return "", false, nil
	}
	return findWritten(ctx, t, intent, line[:before+1])
}

// findWritten is findResult among the snapshots from the current one back to the one that the change began on.
func findWritten(ctx context.Context, t *history.Table, intent catalog.Intent, line []engines.Snapshot) (result string, certain bool, err error) {
	r, err := reading.Begin(t)
	if err != nil {
		return "", false, err
	}
	defer r.Close()
	later := line[:len(line)-1]
	if err := t.ExamineAll(ctx, later); err != nil {
		return "", false, err
	}
	for i, written := range slices.Backward(later) {
		matches, err := isResult(ctx, r, intent, line[i+1], written)
		if matches || err != nil {
			return written.ID, true, err
		}
	}
	// Another write may have been merged with the change, so any later one leaves room for doubt.
	return "", !slices.ContainsFunc(later, engines.Snapshot.IsWrite), nil
}

// isResult is whether the write from parent to written is what the intent describes.
func isResult(ctx context.Context, r *reading.Reader, intent catalog.Intent, parent, written engines.Snapshot) (bool, error) {
	onEngine := func(s engines.Snapshot) history.Snapshot { return history.Snapshot{Snapshot: s, Listed: true} }
	switch {
	case written.Rows != intent.Rows || !written.IsWrite():
		return false, nil
	case intent.Entry.SnapshotID == "":
		return true, nil // the table was to be emptied
	case intent.Fingerprint != "":
		return hasFingerprint(ctx, r, onEngine(parent), onEngine(written), intent.Fingerprint)
	}
	target, listed := r.Table.Listed.Find(intent.Entry.SnapshotID)
	if !listed {
		return false, nil
	}
	err := verifySame(ctx, r, onEngine(target), onEngine(written))
	if isMismatch(err) {
		return false, nil
	}
	return err == nil, err
}

func hasFingerprint(ctx context.Context, r *reading.Reader, parent, written history.Snapshot, want string) (bool, error) {
	made, err := r.Difference(ctx, parent, written)
	if errs.Is(err, errs.ColumnsChanged) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	fingerprint, err := r.Work.Fingerprint(ctx, made.Removed.Relation, made.Added.Relation)
	return fingerprint == want, err
}
