package workspace

import (
	"context"
	"errors"
	"slices"
	"time"

	"lookback/app/audit"
	"lookback/app/history"
	"lookback/app/naming"
	"lookback/app/source"
	"lookback/app/team"
	"lookback/catalog"
	"lookback/engines"
	"lookback/engines/say"
)

// errLookAgain means that another process recorded a newer look at the table while this one was looking.
var errLookAgain = errors.New("look again")

// observe compares a fresh look at a table with the last one, and records what happened in between.
func observe(ctx context.Context, t *history.Table, fresh engines.Table) error {
	last := t.Record
	t.Info = fresh
	if t.Source.IsLocal() && last.HistoryID == fresh.Incarnation {
		return nil
	}
	replaced, err := wasReplaced(ctx, t)
	if err != nil {
		return err
	}
	var returned string
	if replaced && !t.Source.IsLocal() {
		returned, err = formerHistoryOf(ctx, t)
	}
	if err != nil {
		return err
	}
	return t.Catalog.UpdateCache(ctx, func(tx *catalog.Tx) error {
		if _, err := FindProject(tx, last.Project); err != nil {
			return err
		}
		latest, found := tx.Table(last.Project, last.Name)
		if found && (latest.HistoryID != last.HistoryID || latest.Seen.CurrentID() != last.Seen.CurrentID()) {
			return errLookAgain
		}
		differs := replaced || last.HistoryID == "" || last.Seen.CurrentID() != fresh.CurrentID()
		if err := CheckNotSwapping(tx, last); err != nil && differs {
			return err
		}
		t.Edit(tx, func(*catalog.Table) { recordLook(tx, t, replaced, returned) })
		return nil
	})
}

// recordLook changes the table's record to what its Info shows. returned is the earlier history that it has come back with, if any.
func recordLook(tx *catalog.Tx, t *history.Table, replaced bool, returned string) {
	record := &t.Record
	if replaced {
		lost := endHistory(tx, t)
		if returned == "" && !team.ReplacedByColleague(tx, *record) || len(lost) > 0 {
			tellReplaced(tx, t, lost)
		}
	}
	goesOn := false
	switch {
	case t.Source.IsLocal():
		record.HistoryID = t.Info.Incarnation
		record.FirstSeenAt = t.Now()
		return // there is nothing to cache
	case returned != "":
		resumeHistory(tx, t, returned)
	case record.HistoryID == "":
		record.HistoryID = engines.NewID()
		record.FirstSeenAt = t.Now()
	default:
		goesOn = true
	}
	team.Place(tx, record, t.Info.Incarnation, t.Info.RetentionSetting)
	if goesOn {
		observeMove(tx, t)
	}
	if t.Info.Current != nil {
		t.Info.Current = new(source.CacheSnapshot(tx, record.HistoryID, *t.Info.Current))
	}
	record.Seen = t.Info
	record.SeenAt = t.Now()
	record.Gone = false
}

// observeMove notices a table that went back to an earlier snapshot, and may have been written since.
func observeMove(tx *catalog.Tx, t *history.Table) {
	last, now := t.Record.Seen.Current, t.Info.Current
	if last == nil || now == nil || now.ID == last.ID || tx.IsChanging(t.Record) {
		return
	}
	historyID := t.Record.HistoryID
	move := catalog.Move{After: t.Record.SeenAt, Time: t.Now(), From: last.ID}
	to, known := tx.Snapshot(historyID, now.ID)
	if !known {
		to, known = tx.Snapshot(historyID, now.Parent)
		move.Time = now.Time.Add(-time.Microsecond) // it came before the write that followed it
	}
	moves := tx.Moves(historyID)
	wasAbandoned := slices.ContainsFunc(moves, func(move catalog.Move) bool { return move.From == to.ID })
	byColleague := t.Source.Project.Shared && len(moves) > 0 && moves[len(moves)-1].To == to.ID
	if !known || byColleague || to.ID == last.ID || !to.Time.Before(last.Time) && !wasAbandoned {
		return
	}
	move.To = to.ID
	tx.AddMove(historyID, move)
	t.Audit.Noticed(tx, audit.Elsewhere{
		Action:     audit.ActionRevertElsewhere,
		Table:      t.Ref(),
		SnapshotID: to.ID,
		Message:    say.Text("Table %s was reverted outside this workspace, from snapshot %s to %s.", t.Ref(), engines.ShortID(last.ID), engines.ShortID(to.ID)),
	})
}

// observeGone records that the server no longer has the table. It is an error unless copies are left to read.
func observeGone(ctx context.Context, t *history.Table) error {
	hasCopies := false
	err := t.Catalog.UpdateCache(ctx, func(tx *catalog.Tx) error {
		if err := CheckNotSwapping(tx, t.Record); err != nil && !t.Record.Gone {
			return err
		}
		if hasNewHistory(tx, t.Record) {
			return errLookAgain
		}
		markGone(tx, t)
		hasCopies = len(history.Copies(tx, t.Record)) > 0
		return nil
	})
	if err == nil && !hasCopies {
		return noSuchTable(ctx, t.Catalog, t.Record.Project, t.Record.Name)
	}
	return err
}

// hasNewHistory is whether another table has been recorded under the name since a record was read.
func hasNewHistory(tx *catalog.Tx, read catalog.Table) bool {
	latest, found := tx.Table(read.Project, read.Name)
	return found && latest.HistoryID != read.HistoryID
}

func markGone(tx *catalog.Tx, t *history.Table) {
	t.Edit(tx, func(record *catalog.Table) {
		record.Gone = true
		record.Pins = nil
	})
	lost := loseHolds(tx, t, say.Text("the table was dropped"))
	if len(lost) > 0 {
		message := say.Text("Table %s is no longer on the server. These holds were lost: %s.", t.Ref(), say.QuoteList(lost, 10))
		t.Audit.Notify(tx, audit.NoticeHoldLost, t.Ref(), message)
	}
}

// loseHolds marks people's holds as lost, and names them. Safety marks on a server wait for the table to come back.
func loseHolds(tx *catalog.Tx, t *history.Table, why say.Sentence) (names []string) {
	project, table := t.Record.Project, t.Record.Name
	for _, hold := range tx.Holds(project, table) {
		safety := naming.IsSafety(hold.Name)
		switch {
		case safety && t.Source.IsLocal():
			tx.DeleteHold(project, table, hold.Name)
		case hold.Unplaced && !t.Record.Gone: // it may be on the table that took this one's place
		case !safety && hold.Lost.IsZero():
			hold.Lost = why
			tx.PutHold(project, table, hold)
			names = append(names, hold.Name)
		}
	}
	return names
}
