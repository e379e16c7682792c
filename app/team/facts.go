package team

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"time"

	"lookback/app/lists"
	"lookback/catalog"
)

// What a change shares is found by comparing the catalog before and after it, so that no change has to list its own facts.

type state map[subject]fact

func (s state) add(f fact) { s[f.subject] = f }

// inOrder keeps a table's notes and moves oldest first, as their names start with their times.
func (s state) inOrder() []fact {
	return slices.SortedFunc(maps.Values(s), func(a, b fact) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Table, b.Table), cmp.Compare(a.Name, b.Name))
	})
}

// state is all that the catalog has to share of the project, apart from its audit entries.
func (r replica) state() state {
	all := state{}
	project, _ := r.tx.Project(r.project)
	all.add(fact{subject: subject{Kind: kindRetention}, Days: project.RetentionDays})
	if project.Locked {
		lock := project.Lock
		lock.Owner = cmp.Or(lock.Owner, r.owner)
		lock.Computer = cmp.Or(lock.Computer, Computer())
		all.add(fact{subject: subject{Kind: kindLock}, Lock: &lock})
	}
	if project.Nightly {
		all.add(fact{subject: subject{Kind: kindNightly}, NightlyAt: project.NightlyAt})
	}
	for _, group := range r.tx.Groups(r.project) {
		group.Entry = *r.exportEntry(group.Entry).Entry
		group.Tables = lists.Map(group.Tables, r.physicalOfRef)
		all.add(fact{subject: subject{Kind: kindGroup, Name: group.Entry.Group}, Group: &group})
	}
	for _, sweep := range r.tx.Sweeps(r.project) {
		all.add(fact{subject: subject{Kind: kindSweep, Table: PhysicalName(r.tx, r.project, sweep.Table), Name: sweep.OperationID}, Sweep: true})
	}
	for _, table := range r.tx.Tables(r.project) {
		r.addTable(all, table)
	}
	return all
}

func (r replica) addTable(all state, table catalog.Table) {
	about := func(kind, name string) subject { return subject{Kind: kind, Table: table.Physical, Name: name} }
	incarnation := table.Seen.Incarnation
	if len(table.Key) > 0 {
		all.add(fact{subject: about(kindKey, ""), Key: table.Key})
	}
	if table.RetentionDays > 0 {
		all.add(fact{subject: about(kindRetention, ""), Days: table.RetentionDays})
	}
	if table.Undo != nil {
		all.add(fact{subject: about(kindUndo, ""), Incarnation: incarnation, Undo: table.Undo})
	}
	if table.RaisedFrom != nil {
		all.add(fact{subject: about(kindRaised, ""), Incarnation: incarnation, RaisedFrom: table.RaisedFrom})
	}
	for _, hold := range r.tx.Holds(r.project, table.Name) {
		all.add(fact{subject: about(kindHold, hold.Name), Incarnation: incarnationOf(table, hold), Hold: r.exportHold(hold)})
	}
	for _, note := range r.tx.Notes(r.project, table.Name) {
		note.Table = ""
		all.add(fact{subject: about(kindNote, noteName(note)), Note: &note})
	}
	for _, accepted := range AcceptedWrites(r.tx, table) {
		all.add(fact{subject: about(kindAccepted, accepted.SnapshotID), Accepted: &accepted})
	}
	// Each workspace notices for itself the moves that other tools made.
	for _, move := range lists.Where(r.tx.Moves(table.HistoryID), func(move catalog.Move) bool { return move.After.IsZero() }) {
		all.add(fact{subject: about(kindMove, stamp(move.Time)), Incarnation: incarnation, Move: &move})
	}
}

func stamp(moment time.Time) string { return moment.UTC().Format("20060102T150405.000") }

func noteName(note catalog.Note) string {
	return stamp(note.Time) + "-" + hashOf(note.SnapshotID, note.Actor, note.Text)[:12]
}

// exportHold leaves out what only this workspace can make sense of.
func (r replica) exportHold(hold catalog.Hold) *catalog.Hold {
	hold.Owner = cmp.Or(hold.Owner, r.owner)
	hold.Computer = cmp.Or(hold.Computer, Computer())
	hold.HistoryID = ""
	hold.Unplaced = false
	hold.Incarnation = ""
	return &hold
}

func incarnationOf(table catalog.Table, hold catalog.Hold) string {
	switch {
	case hold.Unplaced:
		return hold.Incarnation
	case hold.HistoryID == table.HistoryID:
		return table.Seen.Incarnation
	}
	former, _ := lists.Find(table.Former, func(former catalog.FormerHistory) bool { return former.ID == hold.HistoryID })
	return former.Incarnation
}

// watch starts watching a transaction. What it returns gives the facts of all that has been done since.
func (r replica) watch() func() []fact {
	before, records := r.state(), r.tx.AuditRecords()
	return func() []fact {
		after, changed := r.state(), state{}
		for about, f := range after {
			if !reflect.DeepEqual(f, before[about]) {
				changed.add(f)
			}
		}
		for about, f := range before {
			gone := fact{subject: about, Incarnation: f.Incarnation}
			if _, still := after[about]; !still && gone.isWhole() {
				changed.add(gone)
			}
		}
		return append(changed.inOrder(), lists.Map(r.entriesAfter(records), r.entryFact)...)
	}
}
