package browse

import (
	"context"
	"slices"
	"time"

	"lookback/app/findings"
	"lookback/app/health"
	"lookback/app/history"
	"lookback/app/keep"
	"lookback/app/lists"
	"lookback/app/naming"
	"lookback/app/notes"
	"lookback/app/retention"
	"lookback/app/source"
	"lookback/app/workspace"
	"lookback/catalog"
	"lookback/engines/say"
)

// Snapshot is one line of a table's history.
type Snapshot struct {
	history.Brief
	ParentID string `json:"parent_id,omitempty"`
	// WriteID is the write that gave it its rows: itself, unless it is housekeeping.
	WriteID string `json:"write_id"`
	// BeforeID is the table as it was before that write, if that is still here.
	BeforeID string `json:"before_id,omitempty"`
	// DeltaRows is against the parent. It is null where the parent's size is not known.
	DeltaRows *int64 `json:"delta_rows"`
	Bytes     int64  `json:"bytes"`
	Label     string `json:"label"`
	// Held is whether a person's hold protects it now.
	Held    bool `json:"held"`
	Safety  bool `json:"safety"`
	Current bool `json:"current"`
	// Flags say, in words, why the write looks out of line.
	Flags []say.Sentence `json:"flags"`
	// Findings are what an inspection of the write found, and Accepted is whether somebody said that it was expected.
	Findings []health.Finding `json:"findings,omitempty"`
	Accepted bool             `json:"accepted,omitempty"`
	Holds    []keep.Hold      `json:"holds,omitempty"`
	// Repair is set on one that Lookback made, and TakenBack on a write that such a change undid.
	Repair    *Repair   `json:"repair,omitempty"`
	TakenBack TakenBack `json:"taken_back,omitempty"`
	// Notes are what people wrote on it, oldest first.
	Notes []notes.Note `json:"notes,omitempty"`
	// KeptBecause says why cleanup would keep it now. It is empty for one that the next cleanup removes.
	KeptBecause retention.Reason `json:"kept_because"`
	// ExpiresAt is when its retention ends, unless something else keeps it.
	ExpiresAt time.Time `json:"expires_at,omitzero"`
	// OnDisk is whether it can be read with no server, and InexactColumns names what its copy lacks.
	OnDisk         bool     `json:"on_disk"`
	InexactColumns []string `json:"inexact_columns,omitempty"`
}

// History is a table's snapshots: the current one, then newest first.
type History struct {
	Table string `json:"table"`
	source.Freshness
	// NoHistory is the reason why the table keeps none.
	NoHistory         say.Sentence `json:"no_history,omitzero"`
	CurrentSnapshotID string       `json:"current_snapshot_id"`
	// OldestRestorableAt is null where that would take reading the rest of a server's history.
	OldestRestorableAt *time.Time `json:"oldest_restorable_at"`
	Snapshots          []Snapshot `json:"snapshots"`
	// More is whether the limit left older snapshots out.
	More bool `json:"more"`
	// CopyOnly lists the snapshots that survive only on this computer. They can be viewed, diffed and restored locally.
	CopyOnly  []Snapshot  `json:"copy_only,omitempty"`
	LostHolds []keep.Hold `json:"lost_holds,omitempty"`
	// ExpiredNotes are the notes on snapshots that the table no longer has.
	ExpiredNotes []notes.Note `json:"expired_notes,omitempty"`
	// FlaggedSnapshotID is the latest flagged write whose damage the table still has.
	FlaggedSnapshotID string `json:"flagged_snapshot_id,omitempty"`
	// UndoSnapshotID is the safety snapshot that Undo would go back to, unless that is known to be gone.
	UndoSnapshotID string   `json:"undo_snapshot_id,omitempty"`
	Key            []string `json:"key,omitempty"`
	Folder         string   `json:"folder,omitempty"`
	Locked         bool     `json:"locked"`
	// CanMend is whether Restore rows and Undo this write work on this table.
	CanMend bool `json:"can_mend"`
}

// Snapshots lists a table's history. A limit of 0 lists all of it.
func (s *Service) Snapshots(ctx context.Context, table naming.TableRef, limit int) (History, error) {
	if err := lists.CheckPage(limit); err != nil {
		return History{}, err
	}
	return workspace.Read(ctx, s.Workspace, table, func(t *history.Table) (History, error) {
		if !t.KeepsHistory() {
			return History{}, t.CheckHistory()
		}
		if err := listFor(ctx, t, limit); err != nil {
			return History{}, err
		}
		holds, err := keep.Holds(ctx, t)
		if err != nil {
			return History{}, err
		}
		return catalog.Read(ctx, t.Catalog, func(tx *catalog.Tx) History { return describeHistory(tx, t, holds, limit) })
	})
}

// listFor lists and examines what it takes to show the latest snapshots.
func listFor(ctx context.Context, t *history.Table, limit int) error {
	var toList, toExamine int
	if limit > 0 {
		toList = limit + findings.Window // a write is judged against those before it
		toExamine = limit + 1            // one more is needed for the last change in the row count
	}
	listed, err := t.List(ctx, toList)
	if err != nil {
		return err
	}
	return t.ExamineAll(ctx, listed[:lists.InPage(len(listed), 0, toExamine)])
}

func describeHistory(tx *catalog.Tx, t *history.Table, holds []keep.Hold, limit int) History {
	listed := t.Listed.Snapshots
	shown := listed[:lists.InPage(len(listed), 0, limit)]
	h := History{
		Table:          t.Ref().String(),
		Freshness:      t.Freshness(),
		More:           len(shown) < len(listed),
		LostHolds:      lists.Where(holds, func(hold keep.Hold) bool { return hold.Lost }),
		UndoSnapshotID: undoTarget(t, holds),
		Key:            t.Record.Key,
		Folder:         t.Record.Folder,
		Locked:         t.Source.Project.Locked,
		CanMend:        t.Source.CanMend(),
	}
	survivors := onlyHere(tx, t)
	lines := newLines(tx, t, survivors, holds)
	h.Snapshots = lists.Map(shown, lines.listed)
	for _, survivor := range survivors {
		h.CopyOnly = append(h.CopyOnly, lines.describe(survivor))
	}
	h.addNotes(tx, t)
	if len(shown) == 0 {
		return h
	}
	h.CurrentSnapshotID = shown[0].ID
	h.Snapshots[0].Current = true
	oldest, known := tx.OldestSnapshot(t.Record.HistoryID)
	if known && (t.Source.IsLocal() || t.Listed.Whole) {
		h.OldestRestorableAt = new(oldest.Time.UTC())
	}
	flagged, _ := lists.Find(h.Snapshots, func(s Snapshot) bool { return lines.stillFlagged[s.ID] })
	h.FlaggedSnapshotID = flagged.ID
	return h
}

// undoTarget is the safety snapshot of the change to undo, unless that is known to be gone or damaged.
func undoTarget(t *history.Table, holds []keep.Hold) string {
	undo := t.Record.Undo
	if undo == nil || t.Record.Gone {
		return ""
	}
	expired := t.Listed.Whole && !t.Listed.Has(undo.Safety)
	damaged := slices.ContainsFunc(holds, func(hold keep.Hold) bool {
		return hold.SnapshotID == undo.Safety && hold.Pinned && hold.Protection == keep.NotProtected
	})
	if expired || damaged {
		return ""
	}
	return undo.Safety
}

// onlyHere lists the snapshots that survive only on this computer. A copy is known to be one only if the listing
// reaches back past it.
func onlyHere(tx *catalog.Tx, t *history.Table) []history.Snapshot {
	return lists.Where(history.Survivors(tx, t.Record), func(s history.Snapshot) bool {
		_, expired := tx.ExpiredSnapshot(s.HistoryID, s.ID)
		canTell := t.Listed.Whole || expired || t.Record.Gone
		return s.HistoryID != t.Record.HistoryID || canTell && !t.Listed.Has(s.ID)
	})
}
