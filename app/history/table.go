// Package history knows a table's snapshots: which there are, which of them are writes, and which one a name or a
// time means. It reads no rows, and changes no table.
package history

import (
	"context"
	"slices"
	"time"

	"lookback/app/audit"
	"lookback/app/lists"
	"lookback/app/naming"
	"lookback/app/source"
	"lookback/app/team"
	"lookback/catalog"
	"lookback/engines"
	"lookback/engines/errs"
	"lookback/preview/store"
)

// Table is one table, freshly looked at, for the length of one use case. It is not safe for concurrent use.
type Table struct {
	Source  *source.Source
	Catalog *catalog.Catalog
	Store   *store.Store
	Audit   *audit.Log
	Team    *team.Team
	Now     func() time.Time

	// Record is what Lookback adds to the table.
	Record catalog.Table
	// Info is what the engine says of it, or last said if the source is offline.
	Info engines.Table
	// Listed is as much of the history as has been asked for so far.
	Listed Listing
}

// Ref names the table.
func (t *Table) Ref() naming.TableRef { return naming.Of(t.Record) }

// At names one of its snapshots to the engine. An empty id means the live data.
func (t *Table) At(id string) engines.Ref {
	return engines.Ref{Table: t.Record.Physical, Snapshot: id}
}

// Freshness says whether what is known of the table comes from its server.
func (t *Table) Freshness() source.Freshness { return t.Source.Freshness(t.Record.SeenAt) }

// CheckPresent refuses a table that its server no longer has.
func (t *Table) CheckPresent() error {
	if t.Record.Gone {
		return errs.New(errs.NotFound, "table %q is no longer on the server; name one of its copies to read it, to restore it to a new table, or to replace the table with it", t.Record.Name)
	}
	return nil
}

// CheckHistory refuses a table that has no snapshots to work on.
func (t *Table) CheckHistory() error {
	switch {
	case t.Record.Gone:
		return t.CheckPresent()
	case !t.KeepsHistory():
		return errs.New(errs.Unsupported, "table %q keeps no history: %s", t.Record.Name, t.Info.NoHistory)
	case t.Info.Current == nil:
		return errs.New(errs.NotFound, "table %q has no snapshots yet; it gets one with its first write", t.Record.Name)
	}
	return nil
}

// KeepsHistory is false for a view, or a table of a kind that has no snapshots.
func (t *Table) KeepsHistory() bool { return t.Info.NoHistory.IsZero() }

// NeverWritten is whether the table would keep a history, and has none yet.
func (t *Table) NeverWritten() bool {
	return !t.Record.Gone && t.KeepsHistory() && t.Info.Current == nil
}

// CheckInReach refuses a snapshot whose rows are only on a server that is not being asked.
func (t *Table) CheckInReach(s Snapshot) error {
	offline := t.Source.CheckOnline()
	switch {
	case offline == nil || s.OnDisk():
		return nil
	case s.ID == "":
		return offline
	}
	return errs.New(errs.CodeOf(offline), "snapshot %s of table %q has no copy on this computer, and its server is out of reach; pull it when the server is back",
		s.ShortID(), t.Record.Name)
}

// Edit changes the table's record as it stands in a transaction.
func (t *Table) Edit(tx *catalog.Tx, change func(*catalog.Table)) {
	if latest, found := tx.Table(t.Record.Project, t.Record.Name); found {
		t.Record = latest
	}
	change(&t.Record)
	tx.PutTable(t.Record)
}

// Names gives the two places where snapshots are named: the records of this workspace or its team, and the engine's pins in force.
func (t *Table) Names(ctx context.Context) (records []catalog.Hold, pins []engines.Pin, err error) {
	// A hold is pinned before it is recorded, and forgotten before it is unpinned. Reading in this order,
	// another process's half-made hold never looks lost.
	records, err = catalog.Read(ctx, t.Catalog, func(tx *catalog.Tx) []catalog.Hold {
		return tx.Holds(t.Record.Project, t.Record.Name)
	})
	if err != nil {
		return nil, nil, err
	}
	// Safety marks wait unseen for a table that went away to come back.
	records = slices.DeleteFunc(records, func(record catalog.Hold) bool {
		return naming.IsSafety(record.Name) && !t.HasHistory(record.HistoryID)
	})
	if !t.Info.Abilities.Pin || t.Record.Gone || t.Info.Current == nil {
		return records, nil, nil
	}
	pins, err = t.Source.Past.Pins(ctx, t.Record)
	inForce := func(pin engines.Pin) bool { return pin.Until.IsZero() || pin.Until.After(t.Now()) }
	return records, lists.Where(pins, inForce), err
}

// HasHistory is whether the table is there, and goes on with this history.
func (t *Table) HasHistory(id string) bool { return !t.Record.Gone && t.Record.HistoryID == id }
