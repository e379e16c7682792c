package app

import (
	"context"
	"errors"

	"lookback/engines"
	"lookback/preview/diff"
)

// listedDiscards bounds the discarded writes that a plan lists. All are counted.
const listedDiscards = 20

// Plan is what a change in place would do.
type Plan struct {
	// ConfirmName is what a person has to type.
	ConfirmName string        `json:"confirm_name"`
	Target      SnapshotBrief `json:"target"`
	Current     SnapshotBrief `json:"current"`
	// Discards lists the latest of the writes whose effect is taken out, and DiscardedWrites counts them all.
	Discards        []SnapshotBrief `json:"discards"`
	DiscardedWrites int             `json:"discarded_writes"`
	// RowsCounted is false where counting the rows below would mean fetching too many.
	RowsCounted bool  `json:"rows_counted"`
	RowsReturn  int64 `json:"rows_return"`
	RowsVanish  int64 `json:"rows_vanish"`
	RowsChange  int64 `json:"rows_change"`
	RowsAfter   int64 `json:"rows_after"`
	// Key pairs the rows that change. With none, a changed row counts as one that vanishes and one that returns.
	Key []string `json:"key"`
	// Columns lists the columns that differ, going from now to the snapshot.
	Columns []DiffColumn `json:"columns"`
	// Locked is whether the project's lock would refuse the change.
	Locked bool `json:"locked"`
	// Summary says what would happen, Notes what to watch for, and WayBack how to undo it.
	Summary []string `json:"summary"`
	Notes   []string `json:"notes"`
	WayBack string   `json:"way_back"`
}

func (a *App) planChange(ctx context.Context, action string, request ChangeRequest, prepare preparer) (Change, error) {
	t, err := a.openTable(ctx, request.Table)
	if err != nil {
		return Change{}, err
	}
	r, err := t.beginReading()
	if err != nil {
		return Change{}, err
	}
	defer r.Close()
	current, m, err := r.check(ctx, request.Expect, prepare)
	if err != nil {
		return Change{}, err
	}
	plan := &Plan{
		ConfirmName: t.record.Name, Target: brief(m.target.Snapshot), Current: brief(current.Snapshot), RowsCounted: true, RowsAfter: m.rows,
		Discards: []SnapshotBrief{}, Key: []string{}, Columns: []DiffColumn{}, Notes: []string{}, Locked: t.project.Locked,
	}
	change := Change{
		Action: action, Table: t.ref().String(), SnapshotID: m.target.ID, CurrentSnapshotID: current.ID,
		DryRun: true, NoOp: m.noOp != "", Plan: plan, Message: engines.Say("This was a dry run: nothing was changed."), Notes: []string{},
	}
	if change.NoOp {
		plan.Summary, plan.RowsAfter, change.Message = []string{m.noOp}, current.Rows, m.noOp
		return change, nil
	}
	if err := m.describe(ctx, plan); err != nil {
		return Change{}, err
	}
	if plan.RowsCounted {
		plan.Summary = append(plan.Summary, engines.Say("Rows that return: %s. Rows that vanish: %s. Rows that change: %s.",
			engines.Number(plan.RowsReturn), engines.Number(plan.RowsVanish), engines.Number(plan.RowsChange)))
	}
	plan.Summary = append(plan.Summary, engines.Say("The table goes from %s to %s.", engines.RowCount(current.Rows), engines.RowCount(m.rows)))
	if plan.WayBack = t.wayBack(current); plan.Locked {
		plan.Notes = append(plan.Notes, engines.Say("Project %q is locked, so this would be refused until it is unlocked.", t.project.Name))
	}
	return change, nil
}

// count takes a plan's numbers from a diff that goes from now to afterwards, or from the failure to make one.
func (p *Plan) count(d *diff.Diff, err error) error {
	var large *LargeTransferError
	switch {
	case errors.As(err, &large) && large.Counted:
		p.RowsReturn, p.RowsVanish = large.Added, large.Removed
		p.Notes = append(p.Notes, engines.Say("These counts are the server's. A row that changes counts as one that vanishes and one that returns."))
	case errors.As(err, &large):
		p.RowsCounted = false
		p.Notes = append(p.Notes, engines.Say("The differing rows were not counted, which would mean fetching %s.", engines.RowCount(large.Rows)))
	case err != nil:
		return err
	default:
		p.RowsReturn, p.RowsVanish, p.RowsChange, p.Key = d.Added, d.Removed, d.Changed, d.Key
	}
	return nil
}

// wayBack says how a change from this snapshot can be undone, and for how long.
func (t *table) wayBack(from snapshot) string {
	switch {
	case t.info.Abilities.Pin:
		return engines.Say("Undo goes back to snapshot %s, which is pinned as a safety snapshot until it is released.", from.short())
	case t.record.RaisedFrom != nil && t.info.Retention >= MaxRetentionDays*day:
		return engines.Say("This server cannot pin a safety snapshot. Undo can go back to snapshot %s until %s, but only while a hold keeps the table's retention raised; pull a copy to keep it regardless.",
			from.short(), engines.When(t.now().Add(t.info.Retention)))
	case t.info.Retention > 0:
		return engines.Say("This server cannot pin a safety snapshot. Undo can go back to snapshot %s until %s, when the server's retention runs out; pull a copy to keep it for longer.",
			from.short(), engines.When(t.now().Add(t.info.Retention)))
	}
	return engines.Say("This server cannot pin a safety snapshot. Undo can go back to snapshot %s only until the server's next cleanup; pull a copy to keep it.", from.short())
}
