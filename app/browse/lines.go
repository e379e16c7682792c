package browse

import (
	"slices"
	"strings"
	"time"

	"lookback/app/audit"
	"lookback/app/findings"
	"lookback/app/health"
	"lookback/app/history"
	"lookback/app/keep"
	"lookback/app/lists"
	"lookback/app/retention"
	"lookback/catalog"
	"lookback/engines"
	"lookback/engines/say"
)

// lines describes the snapshots of one history.
type lines struct {
	tx       *catalog.Tx
	table    *history.Table
	index    history.Index
	standing *health.Standing
	changes  []audit.Entry
	// stillFlagged has the flagged writes whose damage the table still has.
	stillFlagged map[string]bool
	// The rest are by snapshot id.
	holds map[string][]keep.Hold
	flags map[string][]say.Sentence
	fates map[string]retention.Fate
}

func newLines(tx *catalog.Tx, t *history.Table, survivors []history.Snapshot, holds []keep.Hold) lines {
	oldest := oldestTime(t.Listed.Snapshots, survivors)
	l := lines{
		tx:    tx,
		table: t,
		index: history.ByID(t.Listed.Snapshots),
		holds: map[string][]keep.Hold{},
		flags: findings.FromMetadata(t.Listed.Snapshots),

		standing:     health.StandingOf(tx, t, oldest),
		changes:      health.ChangesSince(tx, t.Ref(), oldest),
		stillFlagged: map[string]bool{},

		fates: keep.Decide(tx, t, holds).Fates,
	}
	for _, survivor := range survivors {
		l.index[survivor.ID] = survivor.Snapshot
	}
	for _, hold := range holds {
		if !hold.Lost {
			l.holds[hold.SnapshotID] = append(l.holds[hold.SnapshotID], hold)
		}
	}
	return l
}

func oldestTime(listed []engines.Snapshot, survivors []history.Snapshot) (oldest time.Time) {
	times := lists.Map(listed, func(s engines.Snapshot) time.Time { return s.Time })
	times = append(times, lists.Map(survivors, func(s history.Snapshot) time.Time { return s.Time })...)
	if len(times) == 0 {
		return oldest
	}
	return slices.MinFunc(times, time.Time.Compare)
}

// listed describes a snapshot that the engine has.
func (l lines) listed(s engines.Snapshot) Snapshot {
	line := l.describe(history.WithCopy(l.tx, l.table.Record.HistoryID, s))
	fate := l.fates[s.ID]
	if l.table.Source.Project.Bundle {
		fate = retention.Fate{Reason: retention.Bundled}
	}
	line.Repair = l.repairOf(s.ID)
	line.TakenBack = l.takenBack(s)
	line.KeptBecause = fate.Reason
	line.ExpiresAt = fate.ExpiresAt.UTC()
	return line
}

func (l lines) describe(s history.Snapshot) Snapshot {
	line := Snapshot{
		Brief:    history.BriefOf(s.Snapshot),
		ParentID: s.Parent,
		WriteID:  l.index.WriteOf(s.Snapshot).ID,
		Bytes:    s.Bytes,
		Holds:    l.holds[s.ID],
		OnDisk:   s.OnDisk(),
		Flags:    lists.OrEmpty(l.tx.OldFlags(s.HistoryID, s.ID)),
	}
	if s.HistoryID == l.table.Record.HistoryID {
		flags, open := l.standing.Flags(s.Snapshot, l.flags[s.ID])
		line.Flags, l.stillFlagged[s.ID] = lists.OrEmpty(flags), open
		line.Findings = l.standing.Findings(s.ID)
		line.Accepted = l.standing.IsAccepted(s.ID)
	}
	if before, known := l.index.Before(s.Snapshot); known {
		line.BeforeID = before.ID
	}
	if s.Copy != nil {
		line.InexactColumns = s.Copy.Inexact
	}
	if rows, known := l.parentRows(s); known {
		line.DeltaRows = new(s.Rows - rows)
	}
	line.label()
	return line
}

func (l lines) parentRows(s history.Snapshot) (rows int64, known bool) {
	if s.Parent == "" {
		return 0, true
	}
	parent, known := l.index[s.Parent]
	if !known {
		parent, known = l.tx.Snapshot(s.HistoryID, s.Parent)
	}
	if !known {
		parent, known = l.tx.ExpiredSnapshot(s.HistoryID, s.Parent)
	}
	return parent.Rows, known
}

// IsUnprotected is whether it is marked as a safety snapshot and nothing keeps it for that, as on a server with no tags.
func (s Snapshot) IsUnprotected() bool {
	return s.Safety && !slices.ContainsFunc(s.Holds, func(hold keep.Hold) bool { return hold.Protection != keep.NotProtected })
}

// label names a snapshot after people's holds, or else its latest safety mark.
func (s *Snapshot) label() {
	var people, safeties []string
	for _, hold := range s.Holds {
		if hold.Safety {
			safeties = append(safeties, hold.Name)
		} else {
			people = append(people, hold.Name)
		}
	}
	s.Held = len(people) > 0
	s.Safety = len(safeties) > 0
	s.Label = strings.Join(people, ", ")
	if s.Safety && !s.Held {
		s.Label = slices.Max(safeties)
	}
}
