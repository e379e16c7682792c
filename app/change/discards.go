package change

import (
	"context"
	"slices"

	"lookback/app/history"
	"lookback/app/lists"
	"lookback/engines"
	"lookback/engines/errs"
	"lookback/engines/say"
)

// listedDiscards bounds the discarded writes that a plan lists.
const listedDiscards = 20

// DiscardedWrite is a write whose work a change takes back. Its rows are the whole table's, after it.
type DiscardedWrite struct {
	history.Brief
	// DeltaRows is what the write did to the row count, where that is known.
	DeltaRows *int64 `json:"delta_rows"`
	// RowsTakenBack counts the rows that it added, removed or changed and that lose that, where they were counted.
	RowsTakenBack *int64 `json:"rows_taken_back"`
	// Columns names those that it changed in these rows.
	Columns []string `json:"columns,omitempty"`
	// Partly marks a write of which some work stays, or may stay.
	Partly bool `json:"partly,omitempty"`
	// Description says all that in words.
	Description say.Sentence `json:"description"`

	// onlyCells marks a write of which no whole row is taken back.
	onlyCells bool
}

// discard describes a listed write from its metadata.
func discard(listed history.Index, written engines.Snapshot) DiscardedWrite {
	discarded := DiscardedWrite{Brief: history.BriefOf(written)}
	before, known := listed.Before(written)
	if !known && written.Parent != "" {
		return discarded
	}
	delta := written.Rows - before.Rows
	discarded.DeltaRows = &delta
	switch {
	case delta > 0:
		discarded.Description = say.Text("it left %s more", say.Rows(delta))
	case delta < 0:
		discarded.Description = say.Text("it left %s fewer", say.Rows(-delta))
	default:
		discarded.Description = say.Text("it kept the row count")
	}
	return discarded
}

// takeBack says what is lost of a write, from a diff of those rows before and after it.
func (w *DiscardedWrite) takeBack(added, removed, changed int64, columns []ChangedColumn) {
	w.RowsTakenBack = new(added + removed + changed)
	w.Columns = namesOf(columns)
	var parts []say.Sentence
	if added > 0 {
		parts = append(parts, say.Text("it added %s", say.Rows(added)))
	}
	if removed > 0 {
		parts = append(parts, say.Text("it removed %s", say.Rows(removed)))
	}
	if changed > 0 {
		parts = append(parts, say.Text("it changed %s in %s", say.QuoteList(w.Columns, listedColumns), say.Rows(changed)))
	}
	if len(parts) == 0 {
		parts = append(parts, say.Text("it changed no row"))
	}
	switch {
	case w.Partly && w.onlyCells:
		parts = append(parts, say.Text("the rest of it stays"))
	case w.Partly:
		parts = append(parts, say.Text("its other rows stay"))
	}
	w.Description = say.Join("; ", parts...)
}

// describeDiscards lists the writes that the table has had and the target has not. It follows the count of the rows.
func describeDiscards(ctx context.Context, t *history.Table, plan *Plan, target engines.Snapshot) error {
	discarded, err := writesMissingFrom(ctx, t, target)
	if err != nil || len(discarded) == 0 {
		return err
	}
	index := history.ByID(t.Listed.Snapshots)
	plan.DiscardedWrites = len(discarded)
	for _, written := range discarded[:min(len(discarded), listedDiscards)] {
		plan.Discards = append(plan.Discards, discard(index, written))
	}
	// The plan's own counts are those of a write that is the only one to go.
	before, _ := index.Before(discarded[0])
	if before.ID == index.WriteOf(target).ID && plan.RowsCounted && len(plan.Columns) == 0 {
		plan.Discards[0].takeBack(plan.RowsVanish, plan.RowsReturn, plan.RowsChange, plan.ChangedColumns)
	}
	plan.summarise(say.Plural(int64(len(discarded)), "This discards %s later write.", "This discards %s later writes."))
	return nil
}

// writesMissingFrom lists, newest first, the writes in the table now that are later than a snapshot and not in it.
func writesMissingFrom(ctx context.Context, t *history.Table, target engines.Snapshot) ([]engines.Snapshot, error) {
	if _, _, err := t.FindListed(ctx, target.ID); err != nil {
		return nil, err
	}
	kept := map[string]bool{}
	for s, listed := target, true; listed && !kept[s.ID]; s, listed = t.Listed.Find(s.Parent) {
		kept[s.ID] = true
	}
	later := lists.Where(t.Listed.Lineage(), func(s engines.Snapshot) bool { return !kept[s.ID] && !s.Time.Before(target.Time) })
	err := t.ExamineAll(ctx, later)
	return lists.Where(later, engines.Snapshot.IsWrite), err
}

// snapshotsAfter lists the snapshots from just after one up to the current one, oldest first.
func snapshotsAfter(ctx context.Context, t *history.Table, written history.Snapshot) ([]history.Snapshot, error) {
	if written.ID == t.Info.CurrentID() {
		return nil, nil // finding the current snapshot lists no history
	}
	line := t.Listed.Lineage()
	i := slices.IndexFunc(line, func(s engines.Snapshot) bool { return s.ID == written.ID })
	if i < 0 {
		return nil, errs.New(errs.SnapshotExpired, "some of the writes after %s have expired, so nobody can tell whether they touched its rows; restore rows or revert instead", written.ShortID())
	}
	later := line[:i]
	if err := t.ExamineAll(ctx, later); err != nil {
		return nil, err
	}
	slices.Reverse(later)
	return t.Locate(ctx, later...)
}
