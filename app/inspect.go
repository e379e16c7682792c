package app

import (
	"context"
	"slices"

	"lookback/app/flags"
	"lookback/catalog"
	"lookback/preview/diff"
	"lookback/preview/store"
)

// quickInspection is the most bytes of changes that a load inspects by itself.
const quickInspection = 1 << 20

func quickToInspect(parent, version *store.Version) bool {
	return parent.ID != version.ID && version.OwnBytes() <= quickInspection && (store.Related(parent, version) || parent.Bytes() <= quickInspection)
}

// Inspect reads a write's change set for repeated keys and columns gone NULL, which its metadata cannot show.
// What it finds stays among the snapshot's flags. A small local load is inspected as it lands.
func (a *App) Inspect(ctx context.Context, ref TableRef, spec string) ([]string, error) {
	t, err := a.openTable(ctx, ref)
	if err != nil {
		return nil, err
	}
	written, err := t.resolve(ctx, spec)
	if err != nil {
		return nil, err
	}
	return t.inspect(ctx, written)
}

// InspectLatest inspects a table's latest writes, as far back as their parents are still listed.
func (a *App) InspectLatest(ctx context.Context, ref TableRef, writes int) error {
	if writes <= 0 {
		return nil
	}
	t, err := a.openTable(ctx, ref)
	if err != nil {
		return err
	}
	history, err := t.history(ctx, writes+1)
	line := lineage(history)
	for i := 0; i < min(writes, len(line)-1) && err == nil; i++ {
		var written snapshot
		if written, err = t.locate(ctx, line[i]); err == nil {
			_, err = t.inspect(ctx, written)
		}
	}
	return err
}

func (t *table) inspect(ctx context.Context, written snapshot) ([]string, error) {
	if written.Parent == "" || flags.IsRepair(written.Snapshot) {
		return []string{}, nil
	}
	parent, err := t.parentOf(ctx, written)
	if err != nil {
		return nil, err
	}
	r, err := t.beginReading()
	if err != nil {
		return nil, err
	}
	defer r.Close()
	d, err := r.compare(ctx, parent, written, diff.Options{})
	if err != nil {
		return nil, err
	}
	symptoms, err := d.Symptoms(ctx)
	if err != nil {
		return nil, err
	}
	findings := flags.FromChanges(d.Key, symptoms)
	if written.Shape == "" && d.ColumnsDiffer() {
		findings = append(findings, flags.ColumnsChanged())
	}
	known, err := catalog.Read(ctx, t.catalog, func(tx *catalog.Tx) []string { return tx.Findings(written.history, written.ID) })
	if err != nil || slices.Equal(known, findings) {
		return orEmpty(findings), err
	}
	return orEmpty(findings), t.catalog.Update(ctx, func(tx *catalog.Tx) error {
		tx.PutFindings(written.history, written.ID, findings)
		return nil
	})
}
