package app

import (
	"context"
	"errors"
	"slices"

	"lookback/catalog"
	"lookback/engines"
)

// errLookAgain means that another process recorded a newer look at the table while this one was looking.
var errLookAgain = errors.New("look again")

// observe compares a fresh look at a table with the last one, and records what happened in between.
func (t *table) observe(ctx context.Context, fresh engines.Table) error {
	last := t.record
	t.info = fresh
	if t.stored() && last.History == fresh.Incarnation {
		return nil
	}
	replaced, err := t.wasReplaced(ctx, fresh)
	if err != nil {
		return err
	}
	return t.catalog.Remember(ctx, func(tx *catalog.Tx) error {
		if _, err := findProject(tx, t.project.Name); err != nil {
			return err
		}
		latest, found := tx.Table(last.Project, last.Name)
		if found && (latest.History != last.History || currentID(latest.Seen) != currentID(last.Seen)) {
			return errLookAgain
		}
		t.edit(tx, func(record *catalog.Table) {
			if replaced {
				t.endHistory(ctx, tx)
			}
			switch {
			case t.stored():
				record.History = fresh.Incarnation
				return
			case record.History == "":
				record.History = engines.NewID()
			default:
				t.observeMove(ctx, tx, fresh)
			}
			record.Seen, record.SeenAt, record.Gone = fresh, t.now(), false
			if fresh.Current != nil {
				tx.PutSnapshot(record.History, *fresh.Current)
			}
		})
		return nil
	})
}

func (t *table) wasReplaced(ctx context.Context, fresh engines.Table) (bool, error) {
	last := t.record.Seen
	switch {
	case t.record.History == "":
		return false, nil
	case t.stored():
		return true, nil
	case fresh.Incarnation != "" && last.Incarnation != "":
		return fresh.Incarnation != last.Incarnation, nil
	case last.Current == nil || currentID(fresh) == currentID(last):
		return false, nil
	case fresh.Current == nil:
		return true, nil
	}
	// With no id for the table, a history is the same one if it has, or descends from, any snapshot seen before.
	continues := func(snapshots []engines.Snapshot) (bool, error) {
		return catalog.Read(ctx, t.catalog, func(tx *catalog.Tx) bool {
			return slices.ContainsFunc(snapshots, func(s engines.Snapshot) bool {
				_, known := tx.Snapshot(t.record.History, s.ID)
				_, parentKnown := tx.Snapshot(t.record.History, s.Parent)
				return known || parentKnown
			})
		})
	}
	if same, err := continues([]engines.Snapshot{*fresh.Current}); same || err != nil {
		return false, err
	}
	history, err := t.engine.History(ctx, t.record.Physical, 0)
	if err != nil {
		return false, err
	}
	same, err := continues(history)
	return !same, err
}

// endHistory closes the history of a table that was replaced. Its holds are lost, and its copies stay.
func (t *table) endHistory(ctx context.Context, tx *catalog.Tx) {
	record := &t.record
	message := engines.Say("Table %s was replaced, which started a new history.", t.ref())
	lost := t.loseHolds(tx, engines.Say("the table was replaced"))
	if len(lost) > 0 {
		message = engines.Say("Table %s was replaced, which started a new history. These holds were lost: %s.", t.ref(), engines.QuoteList(lost, 10))
	}
	if !t.stored() {
		t.auditNoticed(ctx, tx, ActionTableReplaced, currentID(record.Seen), message)
	}
	if !t.stored() || len(lost) > 0 {
		t.notify(tx, NoticeTableReplaced, t.ref(), record.History, message)
	}
	record.Former = append(record.Former, catalog.FormerHistory{ID: record.History, EndedAt: t.now()})
	record.History, record.Undo, record.RaisedFrom, record.Pins = "", nil, nil, nil
}

// loseHolds marks every hold as lost, and names those that people made.
func (t *table) loseHolds(tx *catalog.Tx, why string) (names []string) {
	for _, hold := range tx.Holds(t.project.Name, t.record.Name) {
		switch {
		case isSafetyName(hold.Name):
			tx.DeleteHold(t.project.Name, t.record.Name, hold.Name)
		case hold.Lost == "":
			hold.Lost, names = why, append(names, hold.Name)
			tx.PutHold(t.project.Name, t.record.Name, hold)
		}
	}
	return names
}

// observeMove notices a table that went back to an earlier snapshot, and may have been written since.
func (t *table) observeMove(ctx context.Context, tx *catalog.Tx, fresh engines.Table) {
	last := t.record.Seen.Current
	if last == nil || fresh.Current == nil || fresh.Current.ID == last.ID || t.isChanging(tx) {
		return
	}
	to, known := tx.Snapshot(t.record.History, fresh.Current.ID)
	if !known {
		to, known = tx.Snapshot(t.record.History, fresh.Current.Parent)
	}
	wasAbandoned := slices.ContainsFunc(tx.Moves(t.record.History), func(move catalog.Move) bool { return move.From == to.ID })
	if !known || to.ID == last.ID || !to.Time.Before(last.Time) && !wasAbandoned {
		return
	}
	tx.AddMove(t.record.History, catalog.Move{Time: t.now(), From: last.ID, To: to.ID})
	t.tellRevertElsewhere(ctx, tx, to.ID, engines.Say("Table %s was reverted outside this workspace, from snapshot %s to %s.",
		t.ref(), engines.ShortID(last.ID), engines.ShortID(to.ID)))
}

func (t *table) tellRevertElsewhere(ctx context.Context, tx *catalog.Tx, snapshot, message string) {
	t.auditNoticed(ctx, tx, ActionRevertElsewhere, snapshot, message)
	t.notify(tx, NoticeRevertElsewhere, t.ref(), engines.NewID(), message)
}

// isChanging is whether this workspace has a change to the table under way, or one whose outcome it has yet to learn.
func (t *table) isChanging(tx *catalog.Tx) bool {
	return slices.ContainsFunc(unsettledIn(tx, t.project.Name), func(intent catalog.Intent) bool {
		return intent.Table.Name == t.record.Name
	})
}

// observeGone records that the server no longer has the table. It is an error unless copies are left to read.
func (t *table) observeGone(ctx context.Context) error {
	hasCopies := false
	err := t.catalog.Remember(ctx, func(tx *catalog.Tx) error {
		t.markGone(tx)
		hasCopies = len(copiesOf(tx, t.record)) > 0
		return nil
	})
	if err == nil && !hasCopies {
		return t.noSuchTable(ctx, t.record.Name)
	}
	return err
}

func (t *table) markGone(tx *catalog.Tx) {
	t.edit(tx, func(record *catalog.Table) { record.Gone, record.Pins = true, nil })
	if lost := t.loseHolds(tx, engines.Say("the table was dropped")); len(lost) > 0 {
		t.notify(tx, NoticeHoldLost, t.ref(), engines.NewID(),
			engines.Say("Table %s is no longer on the server. These holds were lost: %s.", t.ref(), engines.QuoteList(lost, 10)))
	}
}
