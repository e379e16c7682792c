package keep

import (
	"context"
	"slices"
	"time"

	"lookback/app/audit"
	"lookback/app/history"
	"lookback/app/lists"
	"lookback/app/naming"
	"lookback/app/source"
	"lookback/catalog"
	"lookback/engines/errs"
	"lookback/engines/say"
)

// Copy is a remote snapshot's rows on this computer.
type Copy struct {
	history.Brief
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

func copiesOf(ctx context.Context, t *history.Table) ([]history.Snapshot, error) {
	return catalog.Read(ctx, t.Catalog, func(tx *catalog.Tx) []history.Snapshot { return history.Copies(tx, t.Record) })
}

// Copies lists a table's copies. It asks no server.
func (s *Service) Copies(ctx context.Context, table naming.TableRef) (CopyList, error) {
	t, err := s.Workspace.OpenTable(source.Offline(ctx), table)
	if errs.Is(err, errs.EngineUnreachable) {
		t, err = s.Workspace.OpenTable(ctx, table) // it has never been looked at
	}
	if err != nil {
		return CopyList{}, err
	}
	copies, err := copiesOf(ctx, t)
	if err != nil {
		return CopyList{}, err
	}
	list := CopyList{Table: t.Ref().String(), Copies: make([]Copy, len(copies))}
	var versions []string
	for i, kept := range slices.Backward(copies) {
		versions = append(versions, kept.Copy.Version)
		bytes, err := t.Store.DiskBytes(versions...)
		if err != nil {
			return CopyList{}, err
		}
		list.Copies[i] = Copy{
			Brief:          history.BriefOf(kept.Snapshot),
			PulledAt:       kept.Copy.PulledAt,
			Bytes:          bytes - list.Bytes,
			InexactColumns: kept.Copy.Inexact,
			FormerHistory:  kept.HistoryID != t.Record.HistoryID,
		}
		list.Bytes = bytes
	}
	return list, nil
}

// RemovedCopies is the result of RemoveCopies.
type RemovedCopies struct {
	Table      string   `json:"table"`
	Removed    []string `json:"removed"`
	FreedBytes int64    `json:"freed_bytes"`
}

// RemoveCopies deletes the copies of some snapshots, or of all if none is named. Removing a copy that may be all that
// is left of its snapshot needs the table's name as confirmation.
func (s *Service) RemoveCopies(ctx context.Context, table naming.TableRef, snapshots []string, confirm string) (RemovedCopies, error) {
	result := RemovedCopies{Table: table.String(), Removed: []string{}}
	t, unlock, err := s.Guard.LockCopies(ctx, table)
	if err != nil {
		return result, err
	}
	defer unlock()
	if t.Source.Project.Bundle {
		return result, t.Source.CheckOnline()
	}
	doomed, err := copiesToRemove(ctx, t, snapshots, confirm)
	if err != nil {
		return result, err
	}
	err = s.Guard.Update(ctx, audit.ActionRemoveCopy, table.Project, func(tx *catalog.Tx, project catalog.Project) error {
		for _, kept := range doomed {
			tx.DeleteCopy(kept.HistoryID, kept.ID)
			entry := t.Audit.NewEntry(ctx, audit.ActionRemoveCopy, project, t.Record.Name)
			entry.SnapshotID = kept.ID
			t.Audit.Done(tx, entry, say.Sentence{})
		}
		return nil
	})
	if err != nil {
		return result, err
	}
	result.Removed = lists.Map(doomed, idOf)
	result.FreedBytes, err = freeSpace(ctx, s.Workspace)
	return result, err
}

func idOf(s history.Snapshot) string { return s.ID }

func copiesToRemove(ctx context.Context, t *history.Table, names []string, confirm string) ([]history.Snapshot, error) {
	if len(names) == 0 {
		all, err := copiesOf(ctx, t)
		if err != nil {
			return nil, err
		}
		names = lists.Map(all, idOf)
	}
	doomed, err := t.ResolveEach(ctx, names)
	for _, s := range doomed {
		mayBeTheLast := !s.Listed || t.Source.IsOffline()
		switch {
		case s.Copy == nil:
			return nil, errs.New(errs.NotFound, "snapshot %s of table %q has no copy to remove", s.ShortID(), t.Record.Name)
		case mayBeTheLast && confirm != t.Record.Name:
			return nil, errs.New(errs.ConfirmationRequired,
				"the copy of snapshot %s may be all that is left of it; to delete it for good, confirm with the name %q", s.ShortID(), t.Record.Name)
		}
	}
	return doomed, err
}
