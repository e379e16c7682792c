package change

import (
	"context"
	"slices"

	"lookback/app/audit"
	"lookback/app/batch"
	"lookback/app/guard"
	"lookback/app/history"
	"lookback/app/lists"
	"lookback/app/naming"
	"lookback/app/source"
	"lookback/catalog"
	"lookback/engines/errs"
	"lookback/engines/say"
)

// UndoAll takes back a project's last Restore all, as one: every table that it changed goes back to its safety snapshot,
// or none does. Undoing twice redoes it.
func (s *Service) UndoAll(ctx context.Context, request ProjectRequest) (RestoredProject, error) {
	all := &restoringAll{service: s, request: request, action: audit.ActionUndo, together: true}
	return all.run(ctx, audit.ActionUndoAll, all.toSafety)
}

// lastGroup has the entries of the tables that were last changed together.
func lastGroup(tx *catalog.Tx, project string) []audit.Entry {
	var grouped []audit.Entry
	for entry := range tx.AuditEntries() {
		if entry.Project == project && entry.Group != "" {
			grouped = append(grouped, entry)
		}
	}
	// A colleague who joins a team brings entries that are older than their numbers.
	if slices.ContainsFunc(grouped, func(entry audit.Entry) bool { return entry.Computer != "" }) {
		slices.SortStableFunc(grouped, func(a, b audit.Entry) int { return b.Time.Compare(a.Time) })
	}
	seen := map[string]bool{}
	for _, entry := range grouped {
		if seen[entry.Group] {
			continue
		}
		seen[entry.Group] = true
		if changed := guard.Changed(guard.MembersOf(tx, entry)); len(changed) > 0 {
			return changed
		}
	}
	return nil
}

func (all *restoringAll) toSafety(ctx context.Context, in *source.Source) (to destination, err error) {
	project := in.Project.Name
	changed, err := catalog.Read(ctx, all.service.Workspace.Catalog, func(tx *catalog.Tx) []audit.Entry { return lastGroup(tx, project) })
	if err != nil {
		return to, err
	}
	if len(changed) == 0 {
		return to, errs.New(errs.NotFound, "project %q has no Restore all to undo; to take back a change to one table, undo that", project)
	}
	entryOf := func(name string) (audit.Entry, bool) {
		table := naming.TableRef{Project: project, Name: name}.String()
		return lists.Find(changed, func(entry audit.Entry) bool { return entry.Table == table })
	}
	names, err := catalog.Read(ctx, all.service.Workspace.Catalog, func(tx *catalog.Tx) []string {
		return lists.Where(lists.Map(tx.Tables(project), func(t catalog.Table) string { return t.Name }), func(name string) bool {
			_, found := entryOf(name)
			return found
		})
	})
	if err != nil {
		return to, err
	}
	if i := slices.IndexFunc(all.request.Tables, func(name string) bool { return !slices.Contains(names, name) }); i >= 0 {
		return to, errs.New(errs.NotFound, "the last Restore all did not change table %q; it changed %s", all.request.Tables[i], say.QuoteList(names, 10))
	}
	if len(all.request.Tables) > 0 {
		names = all.request.Tables
	}
	to.words = say.Text("just before they were put back, at %s", say.Instant(changed[0].Time))
	to.keepsSameRows = true
	to.aim = func(ctx context.Context, t *history.Table, line *RestoredTable) (string, error) {
		entry, _ := entryOf(t.Record.Name)
		if line.SnapshotID = entry.SafetySnapshotID; line.SnapshotID == "" {
			return "", errs.New(errs.Damaged, "it has no safety snapshot, since it was damaged; choose the other tables")
		}
		_, err := t.ResolveListed(ctx, line.SnapshotID)
		return line.SnapshotID, err
	}
	to.tables, err = all.lookAtEach(ctx, in, names)
	return to, err
}

// lookAtEach is look for tables that may have been dropped, and must then fail.
func (all *restoringAll) lookAtEach(ctx context.Context, in *source.Source, names []string) ([]batch.Looked, error) {
	w := all.service.Workspace
	if _, err := w.LiveTables(ctx, in); err != nil {
		return nil, err
	}
	tables, err := catalog.Read(ctx, w.Catalog, func(tx *catalog.Tx) []*history.Table {
		chosen := lists.Where(tx.Tables(in.Project.Name), func(t catalog.Table) bool { return slices.Contains(names, t.Name) })
		return lists.Map(chosen, func(record catalog.Table) *history.Table { return w.AsLastSeen(in, record) })
	})
	if err != nil {
		return nil, err
	}
	return batch.Look(ctx, w, tables, nil)
}
