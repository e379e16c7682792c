package change

import (
	"cmp"
	"context"
	"slices"

	"lookback/app/audit"
	"lookback/app/batch"
	"lookback/app/guard"
	"lookback/app/lists"
	"lookback/app/reading"
	"lookback/app/source"
	"lookback/engines"
	"lookback/engines/errs"
	"lookback/engines/progress"
	"lookback/engines/say"
)

// Togetherness is how an engine changes all of some tables or none.
type Togetherness string

const (
	// OneCommit changes them at once.
	OneCommit Togetherness = "one_commit"
	// TakeBack checks every table first, changes them in turn, and takes those back if one fails.
	TakeBack Togetherness = "take_back"
)

func togethernessOf(ctx context.Context, in *source.Source) (_ Togetherness, err error) {
	_, can := in.Engine.(engines.JointReverter)
	if server, varies := in.Engine.(engines.PinningReverter); varies {
		can, err = server.CommitsTogether(ctx)
	}
	if can {
		return OneCommit, nil
	}
	return TakeBack, err
}

func (all *restoringAll) change(ctx context.Context, in *source.Source) {
	switch {
	case !all.together:
		all.eachAlone(ctx)
	case all.failed():
		all.holdBack()
	case all.result.AllOrNothing == OneCommit:
		all.inOneCommit(ctx, in.Engine)
	default:
		all.inTurn(ctx)
	}
}

func (all *restoringAll) report(ctx context.Context, done int) {
	progress.Report(ctx, say.Text("Going through the tables"), int64(done), int64(len(all.moves)))
}

func (all *restoringAll) failed() bool {
	return slices.ContainsFunc(all.result.Tables, func(line RestoredTable) bool { return line.Status == batch.StatusFailed })
}

// holdBack leaves alone the tables that have not been changed, and that could have gone back.
func (all *restoringAll) holdBack() {
	for _, m := range all.moves {
		if m.line.Changes() && m.line.SafetySnapshotID == "" {
			m.line.Skip(say.Text("it stays as it is, since another table cannot go back"))
		}
	}
}

// joined is one table's part in a commit of several. The table is locked.
type joined struct {
	*execution
	line *RestoredTable
}

// inOneCommit takes each table through the steps of a revert, all of them one step at a time.
func (all *restoringAll) inOneCommit(ctx context.Context, engine engines.Engine) {
	g := all.service.Guard
	var parts []joined
	for i, m := range all.moves {
		all.report(ctx, i)
		t, unlock, err := g.LockTable(ctx, m.asked.request.Table)
		if err != nil {
			m.line.Fail(g.RefuseUnopened(ctx, guard.Request{Action: all.action, Table: m.asked.request.Table, Reason: all.request.Reason}, err))
			continue
		}
		defer unlock()
		e, op := &execution{asked: m.asked}, g.Operation(ctx, all.action, t, all.request.Reason)
		r, err := reading.Begin(t)
		if err == nil {
			defer r.Close()
			err = cmp.Or(g.AdmitLive(all.action, t.Source), e.prepare(ctx, r, op))
		}
		if err != nil || op.NoOp {
			guard.DropSafety(&op.Entry)
			m.line.take(e.result, op.Finish(ctx, err))
			continue
		}
		parts = append(parts, joined{execution: e, line: m.line})
	}
	if all.failed() {
		all.holdBack()
		return
	}
	written, failure := commit(ctx, engine, parts)
	ctx = toTheEnd(ctx)
	for i, part := range parts {
		err := part.op.Finish(ctx, part.conclude(ctx, written[i], failure))
		part.line.take(part.result, err)
	}
}

// commit gives a result for each part, also beside an error.
func commit(ctx context.Context, engine engines.Engine, parts []joined) ([]engines.Written, error) {
	nothing := make([]engines.Written, len(parts))
	for _, part := range parts {
		if err := part.op.Begin(ctx, nil); err != nil {
			return nothing, err
		}
	}
	ctx = toTheEnd(ctx)
	for _, part := range parts {
		if err := part.pin(ctx); err != nil {
			return nothing, err
		}
	}
	for _, part := range parts {
		if err := part.op.Confirm(ctx); err != nil {
			return nothing, err
		}
	}
	progress.Report(ctx, say.Text("Changing the tables in one commit"), 0, 0)
	written, err := revertTogether(ctx, engine, lists.Map(parts, joined.asRevert))
	if err != nil {
		return nothing, err
	}
	return written, nil
}

func revertTogether(ctx context.Context, engine engines.Engine, requests []engines.PinnedRevert) ([]engines.Written, error) {
	if pinner, pins := engine.(engines.PinningReverter); pins {
		return pinner.RevertAndPin(ctx, requests...)
	}
	return engine.(engines.JointReverter).RevertTogether(ctx, lists.Map(requests, func(request engines.PinnedRevert) engines.Revert { return request.Revert }))
}

// inTurn is all or nothing where each table has a commit of its own.
func (all *restoringAll) inTurn(ctx context.Context) {
	for i := range all.moves {
		all.report(ctx, i)
		all.checkFirst(ctx, &all.moves[i])
	}
	// Once a table has changed, stopping would leave half of them so.
	if ctx.Err() == nil {
		ctx = context.WithoutCancel(ctx)
	}
	for i := 0; i < len(all.moves) && !all.failed(); i++ {
		all.report(ctx, i)
		all.moves[i].line.take(all.service.run(ctx, all.moves[i].asked))
	}
	if !all.failed() {
		return
	}
	all.holdBack()
	for _, m := range slices.Backward(all.moves) {
		if m.line.SafetySnapshotID != "" {
			all.takeBack(ctx, m)
		}
	}
}

// checkFirst makes a move's checks, and has it expect the table as it then is.
func (all *restoringAll) checkFirst(ctx context.Context, m *move) {
	t, err := all.service.Workspace.OpenTable(ctx, m.asked.request.Table)
	if err != nil {
		m.line.Fail(err)
		return
	}
	r, err := reading.Begin(t)
	if err == nil {
		defer r.Close()
		_, _, err = m.asked.check(ctx, r)
	}
	if err != nil {
		m.line.Fail(all.refuse(ctx, t, m.line, err))
	}
	m.asked.request.Expect = t.Info.CurrentID()
}

func (all *restoringAll) takeBack(ctx context.Context, m move) {
	line := m.line
	undone, err := all.service.run(ctx, all.revert(m.asked.request.Table, audit.ActionUndo, line.SafetySnapshotID, line.CurrentSnapshotID))
	if err != nil {
		line.Fail(errs.New(errs.CodeOf(err), "it was changed, and could not be taken back: %w; use Undo all", err))
		return
	}
	line.SafetySnapshotID, line.CurrentSnapshotID, line.Notes = "", undone.CurrentSnapshotID, nil
	if line.Status != batch.StatusFailed {
		line.Skip(say.Text("it was changed, and then taken back since another table failed"))
	}
}
