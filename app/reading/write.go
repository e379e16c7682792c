package reading

import (
	"context"
	"fmt"

	"lookback/app/history"
	"lookback/engines"
	"lookback/preview/diff"
	"lookback/preview/duck"
	"lookback/preview/profile"
)

const (
	// A server sends a write's change set whole up to so many rows, and else a sample of about sampledChanges.
	wholeChanges   = 20_000
	sampledChanges = 8_000
	// wholeSnapshots bounds the rows that are fetched unasked where a server cannot work out a change set.
	wholeSnapshots = 200_000
	// serverKeys bounds the keys that a server is asked for at once, and twinRows the rows that they may find.
	serverKeys = 1_000
	twinRows   = 50_000
)

// Write gets what it takes to profile a write, on a key or none. However large the write, few rows are fetched.
// It gives a LargeTransferError where that cannot be done.
func (r *Reader) Write(ctx context.Context, from, to history.Snapshot, key []string) (write profile.Write, err error) {
	write = profile.Write{Before: from.Rows, After: to.Rows, Table: after{r, to}}
	var input diff.Input
	if from.OnDisk() && to.OnDisk() {
		input, err = r.betweenOnDisk(ctx, from, to)
	} else {
		input, write.Gained, err = r.fewChanges(ctx, from, to, key)
	}
	if err != nil {
		return write, err
	}
	input.SampleIsWhole = false
	write.Columns = input.After.Columns
	write.Diff, err = diff.Compare(ctx, r.Work, input, diff.Options{Key: key, NoKey: len(key) == 0})
	return write, err
}

// fewChanges gives a server's change set. If that is a sample, gained counts the rows that the whole one adds.
func (r *Reader) fewChanges(ctx context.Context, from, to history.Snapshot, key []string) (input diff.Input, gained int64, err error) {
	changes, err := r.checkedChanges(ctx, from, to, nil)
	if CannotCompare(err) {
		input, err = r.fewRows(ctx, from, to)
		return input, 0, err
	}
	if rows := changes.Removed + changes.Added; err == nil && rows > wholeChanges && changes.Sample != nil {
		gained = changes.Added
		changes, err = changes.Sample(ctx, key, rows/sampledChanges)
	}
	if err != nil {
		return input, 0, err
	}
	input.Sides = diff.ChangeSets
	input.Before, input.After, err = r.Work.StageChanges(ctx, changes)
	return input, gained, err
}

// fewRows stands in for a change set that the server cannot work out.
func (r *Reader) fewRows(ctx context.Context, from, to history.Snapshot) (diff.Input, error) {
	allow := func(rows int64, _ bool) error {
		if rows > wholeSnapshots {
			return &LargeTransferError{Rows: rows}
		}
		return nil
	}
	if files, can := r.Table.Source.Engine.(fileReader); can {
		return r.fromFiles(ctx, files, from, to, allow)
	}
	if err := allow(from.Rows+to.Rows, false); err != nil {
		return diff.Input{}, err
	}
	return r.betweenWhole(ctx, from, to)
}

// Repeating keeps those of a diff's added rows that its later snapshot has more than once. Where they are too many to
// look up, it keeps all.
func (r *Reader) Repeating(ctx context.Context, d *diff.Diff, to history.Snapshot, added duck.Relation) (duck.Relation, error) {
	table := after{r, to}
	if d.Added > min(int64(table.MostKeys()), profile.SampleRows(len(added.Columns))) {
		return added, nil
	}
	keys, err := profile.Repeating(ctx, profile.Write{Diff: d, Columns: added.Columns, Table: table})
	if err != nil {
		return added, err
	}
	return r.Work.Select(ctx, added, engines.Selection{Keys: keys})
}

// Sample gives up to limit rows from among a snapshot's first.
func (r *Reader) Sample(ctx context.Context, s history.Snapshot, limit int64) (columns []engines.Column, rows [][]engines.Cell, err error) {
	first, err := r.sample(ctx, s)
	if err != nil {
		return nil, nil, err
	}
	if err := r.Work.Fit(len(first.Columns)); err != nil {
		return nil, nil, err
	}
	rows, err = r.Work.Cells(ctx, fmt.Sprintf("SELECT %s FROM (SELECT * FROM (%s) ORDER BY hash(rid) LIMIT %d)", duck.Texts(first.Columns), first.SQL, limit))
	return first.Columns, rows, err
}

// after is a table after a write, as a profile asks about it.
type after struct {
	reader   *Reader
	snapshot history.Snapshot
}

func (a after) Has(ctx context.Context, filter engines.Filter) (bool, error) {
	rows, err := a.reader.Count(ctx, a.snapshot, []engines.Filter{filter})
	return rows > 0, err
}

func (a after) MostKeys() int {
	if a.snapshot.OnDisk() {
		return twinRows / 2
	}
	return serverKeys
}

func (a after) Twins(ctx context.Context, selection engines.Selection) ([][]engines.Cell, error) {
	work := a.reader.Work
	rows, err := a.selected(ctx, selection)
	if err != nil {
		return nil, err
	}
	// Most often no key repeats, and only the key's columns have been read to learn that.
	keys, err := duck.RepeatedKeys(rows, selection.Keys.Columns)
	if err != nil {
		return nil, err
	}
	if keys.Relation, err = work.Keep(ctx, keys.Relation); err != nil {
		return nil, err
	}
	if repeated, err := work.Count(ctx, keys.Relation); repeated == 0 || err != nil {
		return nil, err
	}
	if rows, err = rows.WithKeys(keys); err != nil {
		return nil, err
	}
	return work.Cells(ctx, fmt.Sprintf("SELECT %s FROM (%s) LIMIT %d", duck.Texts(rows.Columns), rows.SQL, twinRows))
}

func (a after) selected(ctx context.Context, selection engines.Selection) (duck.Relation, error) {
	r, t := a.reader, a.reader.Table
	server, isServer := t.Source.Engine.(engines.Selector)
	if a.snapshot.OnDisk() || !isServer {
		rows, err := r.Whole(ctx, a.snapshot)
		if err != nil {
			return rows, err
		}
		return r.Work.Select(ctx, rows, selection)
	}
	selection.Snapshot = a.snapshot.ID
	rows, err := server.Select(ctx, t.Record.Physical, selection, twinRows)
	if err != nil {
		return duck.Relation{}, err
	}
	staged, _, err := r.Work.Stage(ctx, rows)
	return staged, err
}
