package reading

import (
	"context"
	"errors"

	"lookback/app/history"
	"lookback/engines/errs"
	"lookback/preview/diff"
	"lookback/preview/duck"
)

// fileReader is an engine that reads its tables' files on this computer, so that their rows need not travel as text.
// It can leave out the files that two snapshots share even if their columns differ.
type fileReader interface {
	Sides(ctx context.Context, work *duck.Work, table, from, to string, allow duck.Allow) (duck.Sides, error)
}

var errCancelFirst = errors.New("so many rows are better cancelled before they are paired")

// toCompare is Between for a diff, which can do without the unchanged rows even where the columns differ.
func (r *Reader) toCompare(ctx context.Context, from, to history.Snapshot, ignore ...string) (diff.Input, error) {
	files, can := r.Table.Source.Engine.(fileReader)
	if !can || !from.Listed || !to.Listed || from.OnDisk() && to.OnDisk() {
		return r.Between(ctx, from, to, ignore...)
	}
	input, err := r.fromFiles(ctx, files, from, to, func(rows int64, sameColumns bool) error {
		if sameColumns && rows > LargeTransfer {
			return errCancelFirst
		}
		return checkTransfer(ctx, LargeTransferError{Rows: rows})
	})
	if errors.Is(err, errCancelFirst) {
		return r.Between(ctx, from, to, ignore...)
	}
	return input, err
}

func (r *Reader) fromFiles(ctx context.Context, files fileReader, from, to history.Snapshot, allow duck.Allow) (input diff.Input, err error) {
	if from, to, err = r.examine(ctx, from, to); err != nil {
		return input, err
	}
	sides, err := files.Sides(ctx, r.Work, r.Table.Record.Physical, from.ID, to.ID, allow)
	r.releases = append(r.releases, sides.Release)
	if err == nil && sides.After.Count-sides.Before.Count != to.Rows-from.Rows {
		err = errs.New(errs.Conflict, "the files of snapshots %s and %s do not add up to their row counts; choose other snapshots", from.ShortID(), to.ShortID())
	}
	return diff.Input{
		Before:        sides.Before.Relation,
		After:         sides.After.Relation,
		Sides:         diff.ChangeSets,
		AfterRows:     to.Rows,
		SampleIsWhole: max(from.Rows, to.Rows) <= RemoteSampleRows,
		Sample: func(ctx context.Context) (before, after duck.Relation, err error) {
			return sides.First(ctx, RemoteSampleRows)
		},
	}, err
}
