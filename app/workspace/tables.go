package workspace

import (
	"context"
	"slices"

	"lookback/app/history"
	"lookback/app/naming"
	"lookback/app/source"
	"lookback/app/team"
	"lookback/catalog"
	"lookback/engines"
)

// Tables lists a project's tables, with what is known of each without a look of its own, and gives the source that
// they came from. A table that is gone from the server stays listed while it has copies or holds.
func (w *Workspace) Tables(ctx context.Context, from *source.Source) ([]*history.Table, *source.Source, error) {
	project := from.Project.Name
	// A table that another process makes after this read is not taken for one that has gone.
	before, err := catalog.Read(ctx, w.Catalog, func(tx *catalog.Tx) []catalog.Table { return tx.Tables(project) })
	if err != nil {
		return nil, nil, err
	}
	var listed []engines.Table
	from, err = from.Contact(func(engine engines.Engine) (err error) {
		listed, err = engine.Tables(ctx)
		return err
	})
	neverSeen := from.IsServer() && from.Project.SeenAt.IsZero() && len(before) == 0
	switch {
	case err != nil:
	case from.IsOffline() && neverSeen:
		err = from.CheckOnline()
	case !from.IsOffline() && !from.IsLocal():
		err = w.Catalog.UpdateCache(ctx, func(tx *catalog.Tx) error { return w.recordListing(tx, from, before, listed) })
	}
	if err != nil {
		return nil, nil, err
	}
	tables, err := catalog.Read(ctx, w.Catalog, func(tx *catalog.Tx) []*history.Table {
		if from.IsLocal() {
			return w.localTables(tx, from, listed)
		}
		return w.seenTables(tx, from)
	})
	return tables, from, err
}

// LiveTables is Tables for work that needs the engine.
func (w *Workspace) LiveTables(ctx context.Context, from *source.Source) ([]*history.Table, error) {
	tables, from, err := w.Tables(ctx, from.ForChange(from.Project))
	if err != nil {
		return nil, err
	}
	return tables, from.CheckOnline()
}

// localTables leaves out a record whose table the engine does not have yet.
func (w *Workspace) localTables(tx *catalog.Tx, from *source.Source, listed []engines.Table) (tables []*history.Table) {
	infos := map[string]engines.Table{}
	for _, info := range listed {
		infos[info.Name] = info
	}
	for _, record := range tx.Tables(from.Project.Name) {
		if info, isListed := infos[record.Physical]; isListed {
			t := w.AsLastSeen(from, record)
			t.Info = info
			tables = append(tables, t)
		}
	}
	return tables
}

func (w *Workspace) seenTables(tx *catalog.Tx, from *source.Source) (tables []*history.Table) {
	isPersons := func(hold catalog.Hold) bool { return !naming.IsSafety(hold.Name) }
	for _, record := range tx.Tables(from.Project.Name) {
		held := slices.ContainsFunc(tx.Holds(record.Project, record.Name), isPersons)
		if record.Gone && !held && len(history.Copies(tx, record)) == 0 {
			continue
		}
		t := w.AsLastSeen(from, record)
		if t.Info.Current != nil {
			t.Info.Current = new(source.BestKnown(tx, record.HistoryID, *t.Info.Current))
		}
		tables = append(tables, t)
	}
	return tables
}

// recordListing brings the records in line with the tables that a server has listed.
func (w *Workspace) recordListing(tx *catalog.Tx, from *source.Source, before []catalog.Table, listed []engines.Table) error {
	project, err := FindProject(tx, from.Project.Name)
	if err != nil {
		return err
	}
	project.SeenAt = w.Now()
	tx.PutProject(project)

	records := map[string]catalog.Table{}
	for _, record := range tx.Tables(project.Name) {
		records[record.Physical] = record
	}
	beingRestored := map[string]bool{}
	for _, intent := range tx.UnsettledIn(project.Name) {
		beingRestored[intent.Table.Physical] = true
	}
	swapping := func(physical string) bool {
		_, found := tx.Swapping(project.Name, physical)
		return found
	}
	present := map[string]bool{}
	for _, info := range listed {
		present[info.Name] = true
		record, known := records[info.Name]
		unchanged := known && !record.Gone && record.Seen.NoHistory.Equal(info.NoHistory)
		if unchanged || !known && beingRestored[info.Name] || swapping(info.Name) {
			continue
		}
		if !known {
			record = catalog.Table{Project: project.Name, Name: team.FreeName(tx, project.Name, info.Name), Physical: info.Name}
		}
		record.Gone = false
		record.Seen.NoHistory = info.NoHistory
		tx.PutTable(record)
	}
	for _, record := range before {
		if !present[record.Physical] && !record.Gone && !swapping(record.Physical) && !hasNewHistory(tx, record) {
			markGone(tx, w.AsLastSeen(from, record))
		}
	}
	return nil
}
