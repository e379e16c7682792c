package team

import (
	"slices"

	"lookback/app/audit"
	"lookback/app/lists"
	"lookback/app/retention"
	"lookback/catalog"
)

// apply makes a fact true of the catalog. Applying it again changes nothing.
func (r replica) apply(f fact) {
	if f.Kind != kindLease && f.Kind != kindLeaseEnd {
		r.tx.Touch()
	}
	switch f.Kind {
	case kindLease, kindLeaseEnd:
		r.applyLease(f)
	case kindEntry:
		r.applyEntry(f)
	case kindLock:
		r.applyLock(f.Lock)
	case kindRetention:
		r.applyRetention(f)
	case kindNightly:
		r.editProject(func(project *catalog.Project) {
			project.Nightly = !f.NightlyAt.IsZero()
			project.NightlyAt = f.NightlyAt
		})
	case kindKey:
		table := r.table(f.Table)
		table.Key = f.Key
		r.tx.PutTable(table)
	case kindHold:
		r.applyHold(f)
	case kindNote:
		r.applyNote(f)
	case kindAccepted:
		Accept(r.tx, r.knownTable(f.Table), *f.Accepted)
	case kindGroup:
		r.applyGroup(f)
	case kindSweep:
		r.tx.DeleteSweep(r.project, f.Name)
		if f.Sweep {
			r.tx.PutSweep(r.project, catalog.Sweep{OperationID: f.Name, Table: r.table(f.Table).Name})
		}
	case kindUndo, kindRaised, kindMove:
		r.arrive(f)
	}
}

func (r replica) applyLock(lock *catalog.Lock) {
	r.editProject(func(project *catalog.Project) {
		project.Locked = lock != nil
		project.Lock = catalog.Lock{}
		if lock != nil {
			project.Lock = *lock
		}
		if project.Lock.Owner == r.owner {
			project.Lock.Owner = ""
			project.Lock.Computer = ""
		}
	})
}

func (r replica) applyRetention(f fact) {
	if f.Table == "" {
		r.editProject(func(project *catalog.Project) { project.RetentionDays = max(f.Days, retention.MinDays) })
		return
	}
	table := r.table(f.Table)
	table.RetentionDays = f.Days
	r.tx.PutTable(table)
}

func (r replica) importHold(hold catalog.Hold) catalog.Hold {
	if hold.Owner == r.owner {
		hold.Owner = ""
		hold.Computer = ""
	}
	return hold
}

func isSameHold(a, b catalog.Hold) bool {
	return a.Snapshot == b.Snapshot && a.CreatedAt.Equal(b.CreatedAt)
}

func (r replica) applyHold(f fact) {
	if f.Hold == nil {
		r.tx.DeleteHold(r.project, r.table(f.Table).Name, f.Name)
		return
	}
	table, hold := r.knownTable(f.Table), r.importHold(*f.Hold)
	known, found := r.tx.Hold(r.project, table.Name, f.Name)
	if found && isSameHold(known, hold) {
		return
	}
	hold.Name = f.Name
	hold.Unplaced = true
	hold.Incarnation = f.Incarnation
	if table.Seen.Incarnation == f.Incarnation {
		hold.HistoryID = table.HistoryID
	}
	r.tx.PutHold(r.project, table.Name, hold)
}

func (r replica) applyNote(f fact) {
	table, note := r.knownTable(f.Table), *f.Note
	isSame := func(other catalog.Note) bool { return noteName(other) == f.Name }
	if !slices.ContainsFunc(r.tx.Notes(r.project, table.Name), isSame) {
		note.Table = table.Name
		r.tx.AddNote(r.project, note)
	}
}

func (r replica) applyGroup(f fact) {
	if f.Group == nil {
		r.tx.EndGroup(audit.Entry{Project: r.project, Group: f.Name})
		return
	}
	r.tx.PutGroup(catalog.Group{Entry: r.importEntry(fact{Entry: &f.Group.Entry}), Tables: lists.Map(f.Group.Tables, r.ref)})
}
