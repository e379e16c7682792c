package reading

import (
	"context"

	"lookback/app/history"
	"lookback/engines"
	"lookback/engines/errs"
	"lookback/engines/say"
	"lookback/preview/diff"
	"lookback/preview/duck"
)

// toCompare is Between for a diff, which can do without the unchanged rows even where the columns differ.
func (r *Reader) toCompare(ctx context.Context, from, to history.Snapshot, ignore ...string) (diff.Input, error) {
	return r.between(ctx, from, to, ignore, func(ctx context.Context, from, to history.Snapshot) (diff.Input, error) {
		evolver, can := r.Table.Source.Engine.(engines.Evolver)
		if !can || !from.Listed || !to.Listed {
			return r.betweenWhole(ctx, from, to)
		}
		return r.across(ctx, evolver, from, to, func(rows int64) error { return checkTransfer(ctx, LargeTransferError{Rows: rows}) })
	})
}

// across fetches the rows that may differ between snapshots with different columns, if allow lets so many be fetched.
func (r *Reader) across(ctx context.Context, evolver engines.Evolver, from, to history.Snapshot, allow func(rows int64) error) (input diff.Input, err error) {
	before, after, err := evolver.Across(ctx, r.Table.Record.Physical, from.ID, to.ID)
	if err != nil {
		return input, err
	}
	if after.Rows-before.Rows != to.Rows-from.Rows {
		return input, errs.New(errs.Conflict, "the files of snapshots %s and %s do not add up to their row counts; choose other snapshots", from.ShortID(), to.ShortID())
	}
	if err := allow(before.Rows + after.Rows); err != nil {
		return input, err
	}
	stageBoth := func(ctx context.Context, open func(engines.Side) (engines.Rows, error)) (_, _ duck.Relation, err error) {
		var staged [2]duck.Relation
		for i, side := range []engines.Side{before, after} {
			var rows engines.Rows
			if rows, err = open(side); err == nil {
				staged[i], _, err = r.Work.Stage(ctx, rows)
			}
			if err != nil {
				break
			}
		}
		return staged[0], staged[1], err
	}
	input = diff.Input{Sides: diff.ChangeSets, AfterRows: to.Rows, SampleIsWhole: max(from.Rows, to.Rows) <= remoteSampleRows}
	input.Sample = func(ctx context.Context) (_, _ duck.Relation, err error) {
		return stageBoth(ctx, func(side engines.Side) (engines.Rows, error) { return side.First(ctx, remoteSampleRows) })
	}
	input.Before, input.After, err = stageBoth(ctx, func(side engines.Side) (engines.Rows, error) {
		rows, err := side.Open(ctx)
		if err != nil {
			return nil, err
		}
		return engines.Watch(ctx, rows, say.Text("Fetching rows of %s", r.Table.Record.Name), side.Rows), nil
	})
	return input, err
}
