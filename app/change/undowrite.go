package change

import (
	"cmp"
	"context"
	"slices"

	"lookback/app/audit"
	"lookback/app/health"
	"lookback/app/history"
	"lookback/app/lists"
	"lookback/app/naming"
	"lookback/app/reading"
	"lookback/catalog"
	"lookback/engines"
	"lookback/engines/errs"
	"lookback/engines/progress"
	"lookback/engines/say"
	"lookback/preview/diff"
	"lookback/preview/duck"
)

// Part is a part of a write that can be taken out on its own. The zero Part is all of it.
type Part string

// The parts.
const (
	// Cells are those that it changed. The rows that it added stay, and those that it removed stay away.
	Cells Part = "cells"
	// Duplicates are the copies that it added of a row.
	Duplicates Part = "duplicates"
	// Removed are the rows that it removed.
	Removed Part = "removed"
	// someRows is all that it did to the rows that some filters choose.
	someRows Part = "rows"
)

// UndoWriteRequest asks for one write, or a part of it, to be taken out of a table.
type UndoWriteRequest struct {
	Request
	// Snapshot is the one that the write made.
	Snapshot string
	// Key tells whether a later write touched the same rows. If empty, it is the saved key, or else a suggested one.
	Key  []string
	Part Part
	// Filters choose the rows that match them before the write or after it, and Columns choose among its Cells.
	Filters []engines.Filter
	Columns []string
	// SkipConflicts leaves alone the Cells or Duplicates that were changed again, where it would otherwise refuse.
	SkipConflicts bool
}

// OnePart is the part that was asked for, where each is a switch of its own.
func OnePart(cells, duplicates, removed bool) (chosen Part, err error) {
	for part, asked := range map[Part]bool{Cells: cells, Duplicates: duplicates, Removed: removed} {
		if asked && chosen != "" {
			return "", errs.New(errs.BadInput, "a write's cells, its duplicates and the rows that it removed are mended apart; choose one of them")
		}
		if asked {
			chosen = part
		}
	}
	return chosen, nil
}

func (request UndoWriteRequest) check() error {
	switch {
	case len(request.Columns) > 0 && request.Part != Cells:
		return errs.New(errs.BadInput, "columns choose among a write's cells; ask for its cells, or leave the columns out")
	case request.SkipConflicts && request.Part != Cells && request.Part != Duplicates:
		return errs.New(errs.BadInput, "only conflicts among a write's cells or duplicates can be skipped; ask for one of those")
	}
	return nil
}

// UndoWrite takes one write out and keeps the later ones. It refuses if any of those touched what it would change.
func (s *Service) UndoWrite(ctx context.Context, request UndoWriteRequest) (Change, error) {
	return s.run(ctx, inPlace{
		action:  audit.ActionUndoWrite,
		request: request.Request,
		named:   request.Snapshot,
		filters: request.Filters,
		propose: request.propose,
	})
}

// writeUndo is the mend that takes out a write, or a part of it.
type writeUndo struct {
	mend
	request UndoWriteRequest
	// start is the table as it was before. A table's first write has none.
	start   history.Snapshot
	written history.Snapshot
	// later are the snapshots after it, oldest first.
	later []history.Snapshot
	// made is what it did, and paired that as a diff.
	made   reading.Difference
	paired *diff.Diff

	// summary says what is taken out, and leavesSome whether some of the write's work stays.
	summary    say.Sentence
	leavesSome bool
	conflicts  conflicts
}

func (request UndoWriteRequest) propose(ctx context.Context, r *reading.Reader, current history.Snapshot) (p proposal, err error) {
	t := r.Table
	if err := cmp.Or(request.check(), checkCanMend(t)); err != nil {
		return p, err
	}
	written, err := findWrite(ctx, t, request.Snapshot)
	if err != nil {
		return p, err
	}
	p.target = written
	switch {
	case written.Midway:
		return p, errs.New(errs.BadInput, "snapshot %s is only the first half of a write; name the snapshot after it", written.ShortID())
	case written.Housekeeping:
		p.noOp = say.Text("Snapshot %s is the engine's housekeeping and not a write, so there is nothing to undo.", written.ShortID())
		return p, nil
	}
	u := &writeUndo{mend: mend{reader: r, current: current, part: request.Part}, request: request, written: written}
	if u.part == "" && len(request.Filters) > 0 {
		u.part = someRows
	}
	if err := u.readWrite(ctx); err != nil {
		return p, err
	}
	if u.made.Rows() == 0 {
		p.noOp = say.Text("Write %s changed no row, so there is nothing to undo.", written.ShortID())
		return p, nil
	}
	u.paired, err = r.PairUp(ctx, u.made, request.Key)
	if err != nil {
		return p, err
	}
	u.key = u.paired.Key
	switch u.part {
	case Cells:
		err = u.chooseCells(ctx, &p)
	case Duplicates:
		err = u.chooseDuplicates(ctx, &p)
	default:
		err = u.chooseRows(ctx, &p)
	}
	if p.noOp.IsZero() {
		p.write = u
		p.mend = &u.mend
		p.rows = u.rowsAfter()
	}
	return p, err
}

// findWrite takes a name that counts from the current snapshot to mean a write, and an id to mean just that snapshot.
func findWrite(ctx context.Context, t *history.Table, name string) (history.Snapshot, error) {
	found, err := t.ResolveListed(ctx, name)
	if err != nil || !naming.IsRelative(name) {
		return found, err
	}
	return t.WriteOf(ctx, found)
}

// readWrite finds the write's change set, and the writes after it.
func (u *writeUndo) readWrite(ctx context.Context) (err error) {
	r := u.reader
	u.later, err = snapshotsAfter(ctx, r.Table, u.written)
	if err != nil {
		return err
	}
	if err := r.CheckSameColumns(ctx, u.written, u.current); err != nil {
		return err
	}
	u.remove = []engines.Selection{{Snapshot: u.written.ID}}
	if u.written.Parent == "" {
		return u.readFirstWrite(ctx)
	}
	u.start, err = r.Table.StartOf(ctx, u.written)
	if err != nil {
		return err
	}
	if err := history.CheckListed(r.Table, u.start); err != nil {
		return err
	}
	if err := r.CheckSameColumns(ctx, u.start, u.written); err != nil {
		return err
	}
	u.add = []engines.Selection{{Snapshot: u.start.ID}}
	u.made, err = r.Difference(ctx, u.start, u.written)
	return err
}

// readFirstWrite reads a table's first write, which added all of its rows.
func (u *writeUndo) readFirstWrite(ctx context.Context) error {
	if err := u.reader.CheckWholeTransfer(ctx, u.written); err != nil {
		return err
	}
	rows, err := u.reader.Whole(ctx, u.written)
	u.made.Added = duck.Bag{Relation: rows, Count: u.written.Rows}
	u.made.Removed = duck.Bag{Relation: duck.Empty(rows.Columns)}
	return err
}

// step is one later write.
type step struct{ from, to history.Snapshot }

// laterSteps lists the later writes, newest first. It leaves out those that this workspace has reverted since.
func (u *writeUndo) laterSteps(ctx context.Context) (steps []step, err error) {
	t := u.reader.Table
	repairs, err := catalog.Read(ctx, t.Catalog, func(tx *catalog.Tx) map[string]audit.Entry { return health.RepairsSince(tx, t.Ref(), u.written.Time) })
	line := slices.DeleteFunc(append([]history.Snapshot{u.written}, u.later...), func(s history.Snapshot) bool { return s.Midway })
	for i := len(line) - 1; i > 0; i-- {
		target := -1
		if repair := repairs[line[i].ID]; repair.Action == audit.ActionRevert || repair.Action == audit.ActionUndo {
			target = slices.IndexFunc(line[:i], func(s history.Snapshot) bool { return s.ID == repair.SnapshotID })
		}
		switch {
		case target >= 0:
			i = target + 1
		case !line[i].Housekeeping:
			steps = append(steps, step{from: line[i-1], to: line[i]})
		}
	}
	return steps, err
}

// follow hands on what each step did to the rows with some keys, if it touched any.
func (u *writeUndo) follow(ctx context.Context, steps []step, keys duck.Keys, use func(step, reading.Difference) error) error {
	follower := u.reader.Follow(keys)
	for i, later := range steps {
		progress.Report(ctx, say.Text("Checking later writes"), int64(i), int64(len(steps)))
		touched, err := follower.Difference(ctx, later.from, later.to)
		if err == nil && touched.Rows() > 0 {
			err = use(later, touched)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (u *writeUndo) describe(ctx context.Context, plan *Plan) (err error) {
	undone := u.paired
	if u.part != "" {
		if undone, err = u.compare(ctx, u.in, u.out); err != nil {
			return err
		}
	}
	plan.RowsReturn = undone.Removed
	plan.RowsVanish = undone.Added
	plan.RowsChange = undone.Changed
	plan.Key = undone.Key
	plan.ChangedColumns = changedColumns(undone)
	plan.Conflicts = u.conflicts.listed
	plan.ConflictCount = u.conflicts.count

	delta := u.made.Added.Count - u.made.Removed.Count
	discarded := DiscardedWrite{Brief: history.BriefOf(u.written.Snapshot), DeltaRows: &delta, Partly: u.leavesSome, onlyCells: u.part == Cells}
	discarded.takeBack(undone.Added, undone.Removed, undone.Changed, plan.ChangedColumns)
	plan.Discards = []DiscardedWrite{discarded}
	plan.DiscardedWrites = 1

	plan.summarise(u.summary)
	if plan.KeptWrites = len(lists.Where(u.later, history.Snapshot.IsWrite)); plan.KeptWrites > 0 {
		plan.summarise(say.Plural(int64(plan.KeptWrites), "This keeps %s later write.", "This keeps %s later writes."))
	}
	return nil
}
