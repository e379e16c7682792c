package team

import (
	"cmp"
	"fmt"
	"slices"

	"lookback/app/audit"
	"lookback/app/retention"
	"lookback/catalog"
)

// A workspace that finds its project shared first sets aside all that it has. It then reads the team's state over its
// own, and sends what it set aside, merged with that.

// waitingFact is a fact from before the workspace joined.
type waitingFact struct {
	Place string `json:"place"`
	Fact  fact   `json:"fact"`
}

func (r replica) join(begun string) {
	r.tx.DeleteShared(r.project, joiningPart)
	for _, f := range r.own() {
		f.Earlier = true
		place := r.tx.NextShared()
		r.tx.PutShared(waitingFact{Place: place, Fact: f}, r.project, joiningPart, place)
	}
	r.editStanding(func(s *standing) { s.Begun = begun })
	r.editProject(func(project *catalog.Project) { project.Shared = true })
	r.tx.Touch()
}

// own lists what a workspace brings to a team. Work that is under way has no lease, so it stays this workspace's to settle.
func (r replica) own() []fact {
	r.gatherAccepted()
	facts := slices.DeleteFunc(r.state().inOrder(), func(f fact) bool {
		isDefault := f.subject == subject{Kind: kindRetention} && f.Days == retention.MinDays
		return isDefault || f.Kind == kindGroup || f.Kind == kindSweep
	})
	var entries []audit.Entry
	for entry := range r.tx.AuditEntries() {
		if entry.Action == audit.ActionRemoveProject && entry.Project == r.project {
			break // what came before was another project of this name
		}
		if r.isTeams(entry) {
			entries = append(entries, entry)
		}
	}
	for _, entry := range slices.Backward(entries) {
		f := r.entryFact(entry)
		f.Intent = nil
		facts = append(facts, f)
	}
	return facts
}

// leave keeps all that the team had, as this workspace's own.
func (r replica) leave() {
	for _, w := range r.joining() {
		r.merge(w.Fact)
	}
	r.tx.DeleteShared(r.project, joiningPart)
	r.tx.DeleteShared(r.project, unsentPart)
	r.editStanding(func(s *standing) {
		s.Begun = ""
		s.Leases = nil
	})
	r.editProject(func(project *catalog.Project) { project.Shared = false })
	r.tx.Touch()
}

// forget leaves a chain that the server no longer has.
func (r replica) forget() {
	r.leave()
	r.tx.DeleteShared(r.project, recordsPart)
	r.tx.DeleteShared(r.project, standingPart)
}

func (r replica) joining() []waitingFact {
	return catalog.SharedUnder[waitingFact](r.tx, r.project, joiningPart)
}

// merge applies a fact from before the workspace joined, as far as that takes nothing from anyone. It returns what it
// applied, and whether the team has yet to be told. The catalog has the team's value of a subject, or else the fact's own.
func (r replica) merge(f fact) (merged fact, isNews bool) {
	project, _ := r.tx.Project(r.project)
	switch f.Kind {
	case kindEntry:
		tied, _ := r.tieOf(f.Name)
		return f, tied.SentIn != r.standing().Begun
	case kindLock:
		if project.Locked && cmp.Or(project.Lock.Owner, r.owner) != f.Lock.Owner {
			return f, false
		}
	case kindNightly:
		if project.Nightly {
			f.NightlyAt = project.NightlyAt
		}
	case kindRetention:
		days := project.RetentionDays
		if f.Table != "" {
			days = r.table(f.Table).RetentionDays
		}
		f.Days = max(f.Days, days)
	case kindKey:
		if key := r.table(f.Table).Key; len(key) > 0 {
			f.Key = key
		}
	case kindHold:
		f.Name = r.freeHoldName(f)
		f.Hold.Name = f.Name
	}
	r.apply(f)
	return f, true
}

// freeHoldName numbers a name that another hold has.
func (r replica) freeHoldName(f fact) string {
	table, name := r.table(f.Table), f.Name
	for n := 2; ; n++ {
		other, taken := r.tx.Hold(r.project, table.Name, name)
		if !taken || isSameHold(other, *f.Hold) {
			return name
		}
		name = fmt.Sprintf("%s (%d)", f.Name, n)
	}
}
