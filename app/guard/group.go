package guard

import (
	"context"
	"slices"

	"lookback/app/audit"
	"lookback/app/lists"
	"lookback/app/naming"
	"lookback/app/source"
	"lookback/app/team"
	"lookback/catalog"
	"lookback/engines/say"
)

// BeginGroup records that an operation is about to change some tables, each with an intent of its own that carries
// the entry's Group. The caller holds the project's LockGroups until FinishGroup.
func (op *Operation) BeginGroup(ctx context.Context, tables []naming.TableRef) error {
	group := catalog.Group{Entry: op.Entry, Tables: lists.Map(tables, naming.TableRef.String)}
	op.AtEnd = func(tx *catalog.Tx, _ error) { tx.EndGroup(group.Entry) }
	return op.decide(ctx, func(tx *catalog.Tx) { tx.PutGroup(group) })
}

// settleGroups gives an entry to the work on several tables that was cut off, once each of those has its outcome.
func (g *Guard) settleGroups(ctx context.Context, in *source.Source) error {
	w, project := g.Workspace, in.Project.Name
	unlock, free := w.Catalog.TryLockGroups(project)
	if !free {
		return nil
	}
	defer unlock()
	release, free := w.Team.TryLease(ctx, in, team.OnGroups(project))
	if !free {
		return nil
	}
	defer release()
	return w.Team.Record(ctx, func(tx *catalog.Tx) error {
		for _, group := range tx.Groups(project) {
			isMember := func(intent catalog.Intent) bool { return intent.Entry.Group == group.Entry.Group }
			if !slices.ContainsFunc(tx.UnsettledIn(project), isMember) {
				g.settleGroup(tx, group)
			}
		}
		return nil
	}, project)
}

func (g *Guard) settleGroup(tx *catalog.Tx, group catalog.Group) {
	w, entry := g.Workspace, group.Entry
	members := MembersOf(tx, entry)
	changed := lists.Map(Changed(members), func(member audit.Entry) string { return member.Table })
	left := lists.Where(group.Tables, func(table string) bool {
		hadNothingToDo := func(member audit.Entry) bool { return member.Table == table && member.Outcome == audit.OutcomeNoOp }
		return !slices.Contains(changed, table) && !slices.ContainsFunc(members, hadNothingToDo)
	})
	entry.Outcome = audit.OutcomeFailed
	entry.FinishedAt = w.Now()
	switch {
	case slices.ContainsFunc(members, func(member audit.Entry) bool { return member.Outcome == audit.OutcomeUnknown }):
		entry.Outcome = audit.OutcomeUnknown
		entry.Detail = Undecidable().Detail
	case len(left) == 0:
		entry.Outcome = audit.OutcomeSucceeded
		entry.Detail = say.Text("It was interrupted, and every table had been put back by then.")
	case len(changed) == 0:
		entry.Detail = say.Text("It was interrupted, and no table had been changed.")
	default:
		entry.Detail = say.Text("Putting the tables of project %q back was interrupted. Changed: %s. Not changed: %s. Run it again to finish, or use Undo all.",
			entry.Project, say.QuoteList(changed, 20), say.QuoteList(left, 20))
		w.Audit.Notify(tx, audit.NoticeInterrupted, naming.TableRef{}, entry.Detail)
	}
	tx.Audit(&entry)
	tx.EndGroup(entry)
}

// MembersOf lists, oldest first, the tables' entries in the same group as one.
func MembersOf(tx *catalog.Tx, of audit.Entry) (members []audit.Entry) {
	// The clock may have been set back meanwhile, and a group takes no month.
	for entry := range tx.AuditEntriesSince(of.Time.AddDate(0, -1, 0)) {
		if entry.Group == of.Group && entry.Table != "" {
			members = append(members, entry)
		}
	}
	slices.Reverse(members)
	return members
}

// Changed keeps a group's entries whose change was made, and was not taken back in the same group.
func Changed(members []audit.Entry) (changed []audit.Entry) {
	for _, member := range members {
		earlier := slices.IndexFunc(changed, func(other audit.Entry) bool { return other.Table == member.Table })
		switch {
		case member.ResultSnapshotID == "":
		case earlier >= 0:
			changed = slices.Delete(changed, earlier, earlier+1)
		default:
			changed = append(changed, member)
		}
	}
	return changed
}
