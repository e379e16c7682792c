package reading

import (
	"context"

	"lookback/app/history"
	"lookback/engines"
	"lookback/engines/errs"
	"lookback/engines/progress"
	"lookback/engines/say"
	"lookback/preview/diff"
	"lookback/preview/duck"
	"lookback/preview/store"
)

// Compare diffs two snapshots, with the table's saved key unless the options give one.
func (r *Reader) Compare(ctx context.Context, from, to history.Snapshot, options diff.Options) (*diff.Diff, error) {
	input, err := r.inputFor(ctx, from, to, options)
	if err != nil {
		return nil, err
	}
	options.SavedKey = r.Table.Record.Key
	return diff.Compare(ctx, r.Work, input, options)
}

func (r *Reader) inputFor(ctx context.Context, from, to history.Snapshot, options diff.Options) (input diff.Input, err error) {
	switch {
	case len(options.Renames) > 0:
		// Rows that are stored alike need not be equal under other names.
		if from, to, err = r.examine(ctx, from, to); err != nil {
			return input, err
		}
		return r.betweenWhole(ctx, from, to)
	case len(options.Where) == 0:
		return r.toCompare(ctx, from, to, options.Ignore...)
	}
	// A change in an ignored column can still take a row into the filter, or out of it.
	input, err = r.toCompare(ctx, from, to)
	if err == nil && input.Sides == diff.ChangeSets {
		input.AfterRows, err = r.Count(ctx, to, options.Where)
	}
	return input, err
}

func (r *Reader) examine(ctx context.Context, from, to history.Snapshot) (_, _ history.Snapshot, err error) {
	if from, err = r.Table.Examine(ctx, from); err == nil {
		to, err = r.Table.Examine(ctx, to)
	}
	return from, to, err
}

// Between gives what a diff of two snapshots starts from: their change set where that can be had, and else both whole.
// A server leaves out the rows that differ only in ignored columns.
func (r *Reader) Between(ctx context.Context, from, to history.Snapshot, ignore ...string) (diff.Input, error) {
	from, to, err := r.examine(ctx, from, to)
	if err != nil {
		return diff.Input{}, err
	}
	if from.OnDisk() && to.OnDisk() {
		return r.betweenOnDisk(ctx, from, to)
	}
	if from.Listed && to.Listed && !r.Table.Source.IsOffline() {
		input, err := r.betweenOnEngine(ctx, from, to, ignore)
		if !CannotCompare(err) {
			return input, err
		}
	}
	return r.betweenWhole(ctx, from, to)
}

// CannotCompare is whether an engine declined to work out a change set, so that the snapshots must be read whole.
func CannotCompare(err error) bool {
	return errs.Is(err, errs.ColumnsChanged) || errs.Is(err, errs.Unsupported)
}

// sampled starts an input whose sides may lack the unchanged rows, from which a key is suggested.
func (r *Reader) sampled(from, to history.Snapshot) diff.Input {
	return diff.Input{
		AfterRows:     to.Rows,
		SampleIsWhole: fitsInSample(from) && fitsInSample(to),
		Sample: func(ctx context.Context) (before, after duck.Relation, err error) {
			before, err = r.sample(ctx, from)
			if err != nil {
				return before, after, err
			}
			after, err = r.sample(ctx, to)
			return before, after, err
		},
	}
}

func (r *Reader) betweenOnDisk(ctx context.Context, from, to history.Snapshot) (diff.Input, error) {
	earlier, later, err := r.Versions(ctx, from, to)
	if err != nil {
		return diff.Input{}, err
	}
	input := r.sampled(from, to)
	input.BeforeRows = earlier.Rows
	input.AfterRows = later.Rows
	input.Sides = diff.WholeTables
	if store.Related(earlier, later) {
		input.Sides = diff.ChangeSets
	}
	input.Before, input.After, err = store.Between(earlier, later)
	return input, err
}

// Changes has the engine count the exact difference between two of its snapshots.
func (r *Reader) Changes(ctx context.Context, fromID, toID string, ignore ...string) (engines.ChangeSet, error) {
	progress.Report(ctx, say.Text("Counting changes on the server"), 0, 0)
	return r.Table.Source.Engine.Changes(ctx, r.Table.Record.Physical, fromID, toID, ignore...)
}

// checkedChanges is Changes for the nearest snapshots that have these two's rows, checked against their row counts.
func (r *Reader) checkedChanges(ctx context.Context, from, to history.Snapshot, ignore []string) (engines.ChangeSet, error) {
	fromID, toID, err := r.Table.Nearest(ctx, from, to)
	if err != nil {
		return engines.ChangeSet{}, err
	}
	changes, err := r.Changes(ctx, fromID, toID, ignore...)
	if err == nil && changes.Added-changes.Removed != to.Rows-from.Rows {
		err = errs.New(errs.Conflict, "the server's comparison of snapshots %s and %s does not add up to their row counts; a row policy may hide some rows from this account",
			from.ShortID(), to.ShortID())
	}
	return changes, err
}

func (r *Reader) betweenOnEngine(ctx context.Context, from, to history.Snapshot, ignore []string) (diff.Input, error) {
	changes, err := r.checkedChanges(ctx, from, to, ignore)
	if err != nil {
		return diff.Input{}, err
	}
	if err := CheckChangeTransfer(ctx, changes); err != nil {
		return diff.Input{}, err
	}
	input := r.sampled(from, to)
	input.Sides = diff.ChangeSets
	input.Before, input.After, err = r.Work.StageChanges(ctx, changes)
	return input, err
}

func (r *Reader) betweenWhole(ctx context.Context, from, to history.Snapshot) (input diff.Input, err error) {
	if err := r.CheckWholeTransfer(ctx, from, to); err != nil {
		return input, err
	}
	input.AfterRows = to.Rows
	input.SampleIsWhole = max(from.Rows, to.Rows) <= diff.SampleRows
	input.Before, err = r.Whole(ctx, from)
	if err != nil {
		return input, err
	}
	input.After, err = r.Whole(ctx, to)
	return input, err
}
