package app

import (
	"context"
	"slices"
	"time"

	"lookback/catalog"
	"lookback/engines"
)

// Copy is a remote snapshot's rows on this computer.
type Copy struct {
	SnapshotBrief
	PulledAt time.Time `json:"pulled_at"`
	// Bytes is the size of the files that this copy added to those it builds on.
	Bytes          int64    `json:"bytes"`
	InexactColumns []string `json:"inexact_columns,omitempty"`
	// FormerHistory marks a copy from before the table was replaced.
	FormerHistory bool `json:"former_history,omitempty"`
}

// CopyList is a table's copies, newest first.
type CopyList struct {
	Table  string `json:"table"`
	Copies []Copy `json:"copies"`
	// Bytes is the space that they take together.
	Bytes int64 `json:"bytes"`
}

func copiesOf(tx *catalog.Tx, record catalog.Table) (copies []snapshot) {
	for _, history := range record.Histories() {
		copies = append(copies, copiesIn(tx, history)...)
	}
	return copies
}

func copiesIn(tx *catalog.Tx, history string) (copies []snapshot) {
	for _, c := range tx.Copies(history) {
		copies = append(copies, snapshot{Snapshot: c.Snapshot, history: history, copy: &c})
	}
	return copies
}

// Copies lists a table's copies. It asks no server.
func (a *App) Copies(ctx context.Context, ref TableRef) (CopyList, error) {
	t, err := a.openTable(Offline(ctx), ref)
	if engines.Is(err, engines.EngineUnreachable) {
		t, err = a.openTable(ctx, ref) // it has never been looked at
	}
	if err != nil {
		return CopyList{}, err
	}
	copies, err := catalog.Read(ctx, a.catalog, func(tx *catalog.Tx) []snapshot { return copiesOf(tx, t.record) })
	list := CopyList{Table: t.ref().String(), Copies: make([]Copy, len(copies))}
	var older []string
	for i, s := range slices.Backward(copies) {
		if err != nil {
			return list, err
		}
		before := list.Bytes
		older = append(older, s.copy.Version)
		list.Bytes, err = a.store.DiskBytes(older...)
		list.Copies[i] = Copy{
			SnapshotBrief: brief(s.Snapshot), PulledAt: s.copy.PulledAt, Bytes: list.Bytes - before,
			InexactColumns: s.copy.Inexact, FormerHistory: s.history != t.record.History,
		}
	}
	return list, err
}

// RemovedCopies is the result of RemoveCopies.
type RemovedCopies struct {
	Table      string   `json:"table"`
	Removed    []string `json:"removed"`
	FreedBytes int64    `json:"freed_bytes"`
}

// RemoveCopies deletes the copies of some snapshots, or of all if none is named. Removing a copy that may be all that
// is left of its snapshot needs the table's name as confirmation.
func (a *App) RemoveCopies(ctx context.Context, ref TableRef, specs []string, confirm string) (RemovedCopies, error) {
	result := RemovedCopies{Table: ref.String(), Removed: []string{}}
	t, unlock, err := a.lockTable(ctx, ref)
	if err != nil {
		return result, err
	}
	defer unlock()
	if t.project.Bundle {
		return result, t.offline
	}
	doomed, err := t.copiesToRemove(ctx, specs, confirm)
	if err != nil {
		return result, err
	}
	err = a.catalog.Update(ctx, func(tx *catalog.Tx) error {
		for _, s := range doomed {
			tx.DeleteCopy(s.history, s.ID)
			entry := a.newEntry(ctx, ActionRemoveCopy, t.project, t.record.Name)
			entry.SnapshotID, entry.Outcome = s.ID, catalog.Succeeded
			tx.Audit(&entry)
			result.Removed = append(result.Removed, s.ID)
		}
		return checkUnlocked(t.project)
	})
	if err == nil {
		result.FreedBytes, err = a.freeSpace(ctx)
	}
	return result, err
}

func (t *table) copiesToRemove(ctx context.Context, specs []string, confirm string) (doomed []snapshot, err error) {
	if len(specs) == 0 {
		all, err := catalog.Read(ctx, t.catalog, func(tx *catalog.Tx) []snapshot { return copiesOf(tx, t.record) })
		if err != nil {
			return nil, err
		}
		for _, s := range all {
			specs = append(specs, s.ID)
		}
	}
	for _, spec := range specs {
		s, err := t.resolve(ctx, spec)
		switch {
		case err != nil:
			return nil, err
		case s.copy == nil:
			return nil, engines.Errorf(engines.NotFound, "snapshot %s of table %q has no copy to remove", s.short(), t.record.Name)
		case (!s.listed || t.offline != nil) && confirm != t.record.Name:
			return nil, engines.Errorf(engines.ConfirmationRequired,
				"the copy of snapshot %s may be all that is left of it; to delete it for good, confirm with the name %q", s.short(), t.record.Name)
		}
		doomed = append(doomed, s)
	}
	return doomed, nil
}
