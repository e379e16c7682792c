package change

import (
	"context"
	"errors"
	"slices"

	"lookback/app/history"
	"lookback/app/lists"
	"lookback/app/reading"
	"lookback/engines/errs"
	"lookback/engines/progress"
	"lookback/engines/say"
	"lookback/preview/diff"
	"lookback/preview/duck"
)

// describeLaterWork lists the writes since the snapshot that touched the chosen rows, newest first. All that they did
// to those rows is lost, the good with the bad.
func (r *rowRestore) describeLaterWork(ctx context.Context, plan *Plan) error {
	later, err := snapshotsAfter(ctx, r.reader.Table, r.from)
	if errs.Is(err, errs.SnapshotExpired) {
		plan.note(say.Text("Some writes since that snapshot have expired, so they cannot be listed. Whatever they did to these rows is lost too."))
		return nil
	}
	if err != nil {
		return err
	}
	writes := lists.Where(later, history.Snapshot.IsWrite)
	slices.Reverse(writes)
	latest := writes[:min(len(writes), listedDiscards)]
	for i, written := range latest {
		progress.Report(ctx, say.Text("Checking later writes"), int64(i), int64(len(latest)))
		discarded, touched, err := r.workLost(ctx, written, len(writes) == 1)
		if err != nil {
			return err
		}
		if touched {
			plan.Discards = append(plan.Discards, discarded)
		}
	}
	plan.DiscardedWrites = len(plan.Discards)
	if plan.DiscardedWrites > 0 {
		plan.summarise(say.Plural(int64(plan.DiscardedWrites),
			"This discards what %s later write did to those rows.", "This discards what %s later writes did to those rows."))
	}
	if unread := len(writes) - len(latest); unread > 0 {
		plan.note(say.Text("Only the latest %d writes were looked at one by one. Whatever the %s before them did to these rows is lost too.",
			listedDiscards, say.Number(int64(unread))))
	}
	return nil
}

// workLost says what one write did to the chosen rows. only is whether it is the only one since the snapshot.
func (r *rowRestore) workLost(ctx context.Context, written history.Snapshot, only bool) (discarded DiscardedWrite, touched bool, err error) {
	discarded = discard(history.ByID(r.reader.Table.Listed.Snapshots), written.Snapshot)
	made := r.since
	if !only {
		made, err = madeBy(ctx, r.reader, written)
	}
	_, tooLarge := errors.AsType[*reading.LargeTransferError](err)
	if tooLarge || errs.Is(err, errs.ColumnsChanged) {
		discarded.Partly = true
		discarded.Description = say.Text("it may have touched these rows")
		return discarded, true, nil
	}
	if err != nil {
		return discarded, false, err
	}
	before, err := withKeys(ctx, r.reader.Work, made.Removed.Relation, r.keys)
	if err != nil {
		return discarded, false, err
	}
	after, err := withKeys(ctx, r.reader.Work, made.Added.Relation, r.keys)
	if err != nil || before.Count+after.Count == 0 {
		return discarded, false, err
	}
	d, err := r.compare(ctx, before, after)
	if err != nil {
		return discarded, false, err
	}
	if r.columns != nil {
		return r.cellsLost(ctx, discarded, before, after, d)
	}
	discarded.Partly = before.Count+after.Count < made.Rows()
	discarded.takeBack(d.Added, d.Removed, d.Changed, changedColumns(d))
	return discarded, true, nil
}

// cellsLost is workLost where only some columns are put back.
func (r *rowRestore) cellsLost(ctx context.Context, discarded DiscardedWrite, before, after duck.Bag, whole *diff.Diff) (DiscardedWrite, bool, error) {
	isKept := func(name string) bool { return !slices.Contains(r.columns, name) }
	options := diff.Options{Key: r.key, Ignore: lists.Where(namesOf(changedColumns(whole)), isKept)}
	d, err := diff.Compare(ctx, r.reader.Work, diff.Input{Before: before.Relation, After: after.Relation}, options)
	if err != nil {
		return discarded, false, err
	}
	discarded.Partly, discarded.onlyCells = true, true
	discarded.takeBack(0, 0, d.Changed, changedColumns(d))
	return discarded, d.Changed > 0, nil
}

func madeBy(ctx context.Context, r *reading.Reader, written history.Snapshot) (reading.Difference, error) {
	start, err := r.Table.StartOf(ctx, written)
	if err != nil {
		return reading.Difference{}, err
	}
	return r.Difference(ctx, start, written)
}
