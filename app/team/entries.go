package team

import (
	"cmp"
	"strconv"
	"strings"

	"lookback/app/audit"
	"lookback/app/lists"
	"lookback/catalog"
	"lookback/engines"
)

// An entry has its own number in each workspace's log, and one name for the team. The ties between the two are filed
// outside the project, since the log outlives that.

// tie is what a workspace knows of an entry's name.
type tie struct {
	ID uint64 `json:"id"`
	// SentIn is the standing's Begun when the shared state was last seen to have the entry.
	SentIn string `json:"sent_in,omitempty"`
}

func (r replica) tieOf(name string) (tie, bool) {
	return catalog.Shared[tie](r.tx, "", r.project, "entry", name)
}

func (r replica) putTie(name string, to tie) {
	r.tx.PutShared(to, "", r.project, "entry", name)
	r.tx.PutShared(name, "", r.project, "name", strconv.FormatUint(to.ID, 10))
}

// nameOf gives an entry a name if it has none.
func (r replica) nameOf(entry audit.Entry) string {
	name, named := catalog.Shared[string](r.tx, "", r.project, "name", strconv.FormatUint(entry.ID, 10))
	if !named {
		name = engines.NewID()
		r.putTie(name, tie{ID: entry.ID})
	}
	return name
}

// isTeams is whether an entry belongs in the shared log. A restore belongs to both of its projects.
func (r replica) isTeams(entry audit.Entry) bool {
	return !audit.IsPrivate(entry.Action) && (entry.Project == r.project || strings.HasPrefix(entry.NewTable, r.project+"/"))
}

func (r replica) entriesAfter(records uint64) []audit.Entry {
	return lists.Where(r.tx.AuditRecordsAfter(records), r.isTeams)
}

func (r replica) exportEntry(entry audit.Entry) fact {
	f := fact{subject: subject{Kind: kindEntry, Table: r.physicalOfRef(entry.Table)}, NewTable: r.physicalOfRef(entry.NewTable), Entry: &entry}
	entry.ID = 0
	entry.Computer = cmp.Or(entry.Computer, Computer())
	return f
}

// entryFact has the intent of an operation with no outcome, so that anyone can settle it.
func (r replica) entryFact(entry audit.Entry) fact {
	f := r.exportEntry(entry)
	f.Name = r.nameOf(entry)
	intent, unsettled := lists.Find(r.tx.UnsettledIn(r.project), func(intent catalog.Intent) bool { return intent.Entry.ID == entry.ID })
	if !unsettled {
		return f
	}
	intent.Entry = audit.Entry{}
	intent.Table = catalog.Table{Physical: intent.Table.Physical, Seen: engines.Table{Incarnation: intent.Table.Seen.Incarnation}}
	if intent.Hold != nil {
		intent.Hold = r.exportHold(*intent.Hold)
	}
	f.Intent = &intent
	return f
}

func (r replica) importEntry(f fact) audit.Entry {
	entry := *f.Entry
	entry.ID = 0
	entry.Project = r.project
	if f.Table != "" {
		entry.Table = r.ref(f.Table)
	}
	if f.NewTable != "" {
		entry.NewTable = r.ref(f.NewTable)
	}
	return entry
}

// applyEntry adds a record to this workspace's log, unless that has the outcome already.
func (r replica) applyEntry(f fact) {
	entry := r.importEntry(f)
	tied, _ := r.tieOf(f.Name)
	known, isKnown := r.tx.AuditEntry(tied.ID)
	if isKnown {
		entry.ID = known.ID
		entry.Computer = known.Computer
	}
	tellsNothing := !entry.IsSettled() || entry.Outcome == known.Outcome && entry.ErrorCode == known.ErrorCode
	switch {
	case isKnown && known.IsSettled() && tellsNothing:
	case f.Intent != nil && !entry.IsSettled():
		entry.ID = r.intend(entry, *f.Intent)
	default:
		r.tx.Audit(&entry)
		if entry.Action == audit.ActionReplace && entry.Outcome == audit.OutcomeSucceeded {
			r.arrive(f)
		}
	}
	r.putTie(f.Name, tie{ID: entry.ID, SentIn: r.standing().Begun})
}

// intend leaves the table's history empty. Whoever settles the intent looks whether it is still the same.
func (r replica) intend(entry audit.Entry, intent catalog.Intent) (id uint64) {
	intent.Entry = entry
	intent.Table.Project = r.project
	intent.Table.Name = r.table(intent.Table.Physical).Name
	if intent.Hold != nil {
		intent.Hold = new(r.importHold(*intent.Hold))
	}
	r.tx.Intend(&intent)
	return intent.Entry.ID
}
