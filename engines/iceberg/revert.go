package iceberg

import (
	"cmp"
	"context"
	"slices"

	"lookback/engines"
	"lookback/engines/errs"
	"lookback/engines/iceberg/restapi"
	"lookback/engines/say"
	"lookback/engines/sqlwire"
)

// move takes a table's main branch to a snapshot.
type move struct {
	table
	to *restapi.Snapshot
	// pin, unless it is empty, is the tag for the snapshot that the branch leaves.
	pin string
	// change is nil where the branch is there already.
	change *restapi.Change
}

// Revert moves the main branch, on condition that nobody else has.
func (e *Engine) Revert(ctx context.Context, request engines.Revert) (engines.Written, error) {
	if request.To == "" {
		return engines.Written{}, sqlwire.Expired(engines.Ref{Table: request.Table})
	}
	return e.moveAlone(ctx, request)
}

// Empty writes a snapshot with no files.
func (e *Engine) Empty(ctx context.Context, table, expect string) (engines.Written, error) {
	return e.moveAlone(ctx, engines.Revert{Table: table, Expect: expect})
}

func (e *Engine) moveAlone(ctx context.Context, request engines.Revert) (engines.Written, error) {
	written, err := e.RevertAndPin(ctx, engines.PinnedRevert{Revert: request})
	if err != nil {
		return engines.Written{}, err
	}
	return written[0], nil
}

// CommitsTogether is whether the catalog offers a commit of several tables.
func (e *Engine) CommitsTogether(ctx context.Context) (bool, error) {
	return e.catalog.OffersTransactions(ctx)
}

// RevertAndPin tags the current snapshots of some tables and moves their main branches, in one commit.
func (e *Engine) RevertAndPin(ctx context.Context, requests ...engines.PinnedRevert) ([]engines.Written, error) {
	var moves []move
	written := make([]engines.Written, len(requests))
	for i, request := range requests {
		m, err := e.prepareMove(ctx, request)
		if err != nil {
			return nil, err
		}
		written[i].Snapshot = m.to.Name()
		if m.change != nil {
			moves = append(moves, m)
		}
	}
	switch len(moves) {
	case 0:
		return written, nil
	case 1:
		return written, moves[0].commit(ctx, moves[0].change, moves[0].shownBy)
	}
	return written, e.commitTogether(ctx, moves)
}

func (e *Engine) prepareMove(ctx context.Context, request engines.PinnedRevert) (m move, err error) {
	if m.table, err = e.load(ctx, request.Table); err != nil {
		return m, err
	}
	if request.To != "" {
		if m.to, err = m.find(request.To); err != nil {
			return m, err
		}
	}
	if err := m.expect(request.Expect); err != nil || request.To == request.Expect {
		return m, err
	}
	m.change = restapi.NewChange(m.Table)
	if m.pin = request.Pin; m.pin != "" {
		tag, err := m.newTag(m.pin, request.Expect)
		if err != nil {
			return m, err
		}
		m.change.SetRef(m.pin, tag)
	}
	if m.to == nil {
		if m.to, err = m.newWrite(request.OperationID).snapshot(ctx, nil, plan{}); err == nil {
			m.change.Write(m.to)
		}
		return m, err
	}
	m.change.MoveMain(m.to.ID)
	return m, m.checkRestorable(ctx, m.to)
}

// checkRestorable refuses a snapshot whose files have gone, which would leave the table unreadable for everybody.
func (t table) checkRestorable(ctx context.Context, snapshot *restapi.Snapshot) error {
	target, err := t.plan(ctx, snapshot)
	if err != nil {
		return err
	}
	current, _ := t.plan(ctx, t.Current()) // without it, more files are checked
	returning := without(slices.Concat(target.data, target.deletes), slices.Concat(current.data, current.deletes))
	_, err = inParallel(ctx, returning, func(ctx context.Context, f *file) (struct{}, error) {
		return struct{}{}, t.files.Check(ctx, f.FilePath())
	})
	return err
}

// shownBy is whether a later look shows that the branch went to the snapshot, wherever it has gone since.
func (m move) shownBy(now table) bool {
	// Without the tag, it was somebody else who went to the same snapshot.
	if m.pin != "" && !now.Refs[m.pin].IsTag() {
		return false
	}
	for _, entry := range slices.Backward(now.Log) {
		if slices.Contains(m.Log, entry) {
			break
		}
		if entry.SnapshotID == m.to.ID {
			return true
		}
	}
	// A catalog need not keep the log.
	for s := now.Current(); s != nil; s = now.Parent(s) {
		if s.ID == m.to.ID || m.Snapshot(s.ID) != nil {
			return s.ID == m.to.ID
		}
	}
	return false
}

// commitTogether believes the tables, and not the reply: how atomic a transaction is, is up to the catalog.
func (e *Engine) commitTogether(ctx context.Context, moves []move) error {
	if together, err := e.CommitsTogether(ctx); !together {
		return cmp.Or(err, errs.New(errs.Unsupported, "this catalog cannot change several tables in one commit; revert them one by one"))
	}
	changes := make([]*restapi.Change, len(moves))
	for i, m := range moves {
		changes[i] = m.change
	}
	failure := e.catalog.Commit(ctx, changes...)
	var moved []string
	for _, m := range moves {
		now, err := m.reload(ctx)
		if err != nil {
			return sqlwire.Unknown(err)
		}
		if m.shownBy(now) {
			moved = append(moved, m.Name)
		}
	}
	switch {
	case len(moved) == len(moves):
		return nil
	case len(moved) > 0:
		return sqlwire.Unknown(errs.New(errs.Conflict, "the catalog did not keep to all or nothing, and changed only %s", say.QuoteList(moved, 30)))
	case failure == nil:
		return sqlwire.Unknown(errs.New(errs.Conflict, "the catalog confirmed the commit, but no table shows it"))
	case restapi.InDoubt(failure):
		return sqlwire.Unknown(failure)
	}
	return failure
}
