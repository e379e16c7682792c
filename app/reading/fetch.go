package reading

import (
	"context"

	"lookback/app/history"
	"lookback/app/lists"
	"lookback/engines"
	"lookback/engines/errs"
	"lookback/engines/say"
	"lookback/preview/duck"
)

// A server can end a result early and call that success: a cap on rows, a row policy, a stale cache. So every read is
// counted against what the snapshot is known to have.

// Counted has the length of a stream checked at its end.
func Counted(rows engines.Rows, check func(read int64) error) engines.Rows {
	return &countedRows{Rows: rows, check: check}
}

type countedRows struct {
	engines.Rows
	check func(read int64) error
	read  int64
	ended bool
	err   error
}

func (r *countedRows) Next() bool {
	if r.Rows.Next() {
		r.read++
		return true
	}
	if r.ended {
		return false
	}
	r.ended = true
	r.err = r.Rows.Err()
	if r.err == nil {
		r.err = r.check(r.read)
	}
	return false
}

func (r *countedRows) Err() error { return r.err }

// CheckCount refuses a read that did not give the rows that there are.
func CheckCount(t *history.Table, read, expected int64) error {
	if read == expected {
		return nil
	}
	return errs.New(errs.Conflict, "reading table %q gave %s where there are %s, so the result was not used; a limit on results or a row policy may hide some from this account",
		t.Record.Name, say.Rows(read), say.Number(expected))
}

// Stage takes a table's rows from the engine into a job, with progress.
func Stage(ctx context.Context, t *history.Table, work *duck.Work, rows engines.Rows, expected int64) (duck.Relation, error) {
	watched := engines.Watch(ctx, rows, say.Text("Fetching rows of %s", t.Record.Name), expected)
	relation, _, err := work.Stage(ctx, watched)
	return relation, err
}

// Fetch stages the rows of a snapshot that a query chooses, which are known to be so many.
func (r *Reader) Fetch(ctx context.Context, s history.Snapshot, query engines.Query, expected int64) (duck.Relation, error) {
	rows, err := r.Table.Source.Engine.Scan(ctx, r.Table.At(s.ID), query)
	if err != nil {
		return duck.Relation{}, err
	}
	check := func(read int64) error { return CheckCount(r.Table, read, expected) }
	return Stage(ctx, r.Table, r.Work, Counted(rows, check), expected)
}

// fetchFirst stages a sample of a snapshot's rows. A limit of 0 means all.
func (r *Reader) fetchFirst(ctx context.Context, s history.Snapshot, limit int64) (duck.Relation, error) {
	if err := r.Table.CheckInReach(s); err != nil {
		return duck.Relation{}, err
	}
	s, err := r.Table.Examine(ctx, s)
	if err != nil {
		return duck.Relation{}, err
	}
	return r.Fetch(ctx, s, engines.Query{Limit: limit, Sample: limit > 0}, lists.InPage(s.Rows, 0, limit))
}

// CheckTransfer asks before many rows are fetched from a server.
func CheckTransfer(ctx context.Context, rows int64) error {
	return checkTransfer(ctx, LargeTransferError{Rows: rows})
}
