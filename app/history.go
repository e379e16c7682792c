package app

import (
	"context"
	"slices"
	"time"

	"lookback/catalog"
	"lookback/engines"
)

// history lists at least limit snapshots, or all there are: the current one, then newest first. 0 asks for all.
func (t *table) history(ctx context.Context, limit int) ([]engines.Snapshot, error) {
	if t.listedAll || limit > 0 && len(t.listed) >= limit || t.record.Gone || t.info.Current == nil {
		return t.listed, nil
	}
	var listed []engines.Snapshot
	err := t.ask(func() (err error) {
		listed, err = t.engine.History(ctx, t.record.Physical, limit)
		return err
	})
	if err != nil {
		return nil, err
	}
	all := limit == 0 || len(listed) < limit
	switch {
	case t.offline != nil:
		listed, err = t.cachedHistory(ctx, limit)
		all = limit == 0 || len(listed) < limit
	case !t.stored():
		err = t.cacheHistory(ctx, listed, all)
	}
	if len(listed) > 0 {
		t.info.Current = &listed[0]
	}
	t.listed, t.listedAll = listed, all
	return listed, err
}

func (t *table) cachedHistory(ctx context.Context, limit int) ([]engines.Snapshot, error) {
	return catalog.Read(ctx, t.catalog, func(tx *catalog.Tx) []engines.Snapshot {
		others := slices.DeleteFunc(tx.Snapshots(t.record.History, limit), func(s engines.Snapshot) bool { return s.ID == t.currentID() })
		return append([]engines.Snapshot{*t.info.Current}, others...)
	})
}

// cacheHistory keeps a listing for offline use. A whole one also shows which snapshots have expired.
func (t *table) cacheHistory(ctx context.Context, listed []engines.Snapshot, all bool) error {
	if len(listed) == 0 {
		return nil
	}
	return t.catalog.Remember(ctx, func(tx *catalog.Tx) error {
		history, live := t.record.History, map[string]bool{}
		for i, snapshot := range slices.Backward(listed) {
			live[snapshot.ID] = true
			// A server says less of a snapshot once those around it have expired.
			if cached, known := tx.Snapshot(history, snapshot.ID); known && snapshot.Parent == "" && cached.Parent != "" {
				listed[i] = cached
			} else if !known || cached.Rows != snapshot.Rows {
				tx.PutSnapshot(history, snapshot)
			}
		}
		if !all {
			return nil
		}
		// One that is newer than the last look may have been cached by another process since this listing.
		for _, cached := range tx.Snapshots(history, 0) {
			if !live[cached.ID] && (cached.Time.Before(listed[0].Time) || t.wasLeft(tx, cached)) {
				tx.ExpireSnapshot(history, cached)
			}
		}
		return nil
	})
}

// wasLeft is whether the table is known to have moved back from this snapshot, or from a later one.
func (t *table) wasLeft(tx *catalog.Tx, snapshot engines.Snapshot) bool {
	return slices.ContainsFunc(tx.Moves(t.record.History), func(move catalog.Move) bool {
		return move.From == snapshot.ID || move.Time.After(snapshot.Time)
	})
}

// search lists more and more of the history until found is content with it, or there is no more.
func (t *table) search(ctx context.Context, found func(history []engines.Snapshot) bool) (bool, error) {
	for _, limit := range []int{32, 1024, 0} {
		history, err := t.history(ctx, limit)
		if err != nil || found(history) {
			return err == nil, err
		}
		if t.listedAll {
			break
		}
	}
	return false, nil
}

// findListed finds a snapshot that the engine has, by its id.
func (t *table) findListed(ctx context.Context, id string) (snapshot engines.Snapshot, found bool, err error) {
	found, err = t.search(ctx, func(history []engines.Snapshot) bool {
		i := slices.IndexFunc(history, func(s engines.Snapshot) bool { return s.ID == id })
		if i >= 0 {
			snapshot = history[i]
		}
		return i >= 0
	})
	return snapshot, found, err
}

func byID(history []engines.Snapshot) map[string]engines.Snapshot {
	index := make(map[string]engines.Snapshot, len(history))
	for _, snapshot := range history {
		index[snapshot.ID] = snapshot
	}
	return index
}

// lineage is the current snapshot and its ancestors, as far back as they are listed without a gap.
func lineage(history []engines.Snapshot) []engines.Snapshot {
	if len(history) == 0 {
		return nil
	}
	index, line := byID(history), history[:1:1]
	for parent, ok := index[history[0].Parent]; ok && len(line) < len(history); parent, ok = index[parent.Parent] {
		line = append(line, parent)
	}
	return line
}

// SnapshotBrief names a snapshot in a plan or a result.
type SnapshotBrief struct {
	ID        string    `json:"id"`
	ShortID   string    `json:"short_id"`
	CreatedAt time.Time `json:"created_at"`
	Rows      int64     `json:"rows"`
	Operation string    `json:"operation"`
}

func brief(s engines.Snapshot) SnapshotBrief {
	return SnapshotBrief{ID: s.ID, ShortID: engines.ShortID(s.ID), CreatedAt: s.Time.UTC(), Rows: s.Rows, Operation: s.Operation}
}

func briefs(snapshots []engines.Snapshot) []SnapshotBrief {
	all := make([]SnapshotBrief, len(snapshots))
	for i, snapshot := range snapshots {
		all[i] = brief(snapshot)
	}
	return all
}
