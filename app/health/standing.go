package health

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"
	"sync"
	"time"

	"lookback/app/audit"
	"lookback/app/findings"
	"lookback/app/history"
	"lookback/app/lists"
	"lookback/app/source"
	"lookback/catalog"
	"lookback/engines"
	"lookback/engines/errs"
	"lookback/engines/say"
)

// State is what has become of a finding.
type State string

// A finding is open until its damage is gone, or somebody accepts its write.
const (
	Open     State = "open"
	Gone     State = "gone"
	Accepted State = "accepted"
)

// Finding is one thing that is or was wrong with a table.
type Finding struct {
	// ID is the same each time that the finding is listed.
	ID string `json:"id"`
	// SnapshotID is the write at fault, and BeforeID the table as it was before. A table that is late has neither.
	SnapshotID string            `json:"snapshot_id"`
	BeforeID   string            `json:"before_id,omitempty"`
	Time       time.Time         `json:"time"`
	Kind       findings.Kind     `json:"kind"`
	Severity   findings.Severity `json:"severity"`
	// Column is the first of Columns, or empty.
	Column  string       `json:"column"`
	Columns []string     `json:"columns,omitempty"`
	Message say.Sentence `json:"message"`
	// Rows counts those that it is about. Where a sample found it, that is an estimate.
	Rows  int64 `json:"rows"`
	State State `json:"state"`

	// Evidence chooses the rows that show it, in a diff of its write on Key.
	Evidence findings.Evidence `json:"-"`
	Key      []string          `json:"-"`
}

func describe(historyID string, v findings.Verdict, f findings.Finding) Finding {
	id := sha256.Sum256([]byte(strings.Join([]string{historyID, v.SnapshotID, string(f.Kind), f.Column()}, "\x00")))
	return Finding{
		ID:         hex.EncodeToString(id[:6]),
		SnapshotID: v.SnapshotID,
		BeforeID:   v.BeforeID,
		Time:       v.Time.UTC(),
		Kind:       f.Kind,
		Severity:   f.Severity,
		Column:     f.Column(),
		Columns:    f.Columns,
		Message:    f.Message,
		Rows:       f.Rows,
		State:      Open,
		Evidence:   f.Evidence,
		Key:        v.Key,
	}
}

// Standing is how a table's findings stand now. It reads the catalog alone, and lasts as long as its transaction.
type Standing struct {
	tx       *catalog.Tx
	table    *history.Table
	verdicts []findings.Verdict
	places   map[string]int
	// These take a longer look, which a table with no findings is spared.
	repairs func() map[string]audit.Entry
	inForce func() inForce
}

// StandingOf covers a table's writes since a time.
func StandingOf(tx *catalog.Tx, t *history.Table, since time.Time) *Standing {
	historyID := t.Record.HistoryID
	s := &Standing{tx: tx, table: t, verdicts: verdictsSince(tx, historyID, since), places: map[string]int{}}
	for i, v := range s.verdicts {
		s.places[v.SnapshotID] = i
	}
	s.repairs = sync.OnceValue(func() map[string]audit.Entry {
		if first := slices.IndexFunc(s.verdicts, findings.Verdict.Flagged); since.IsZero() && first >= 0 {
			since = s.verdicts[first].Time
		}
		return RepairsSince(tx, t.Ref(), since)
	})
	s.inForce = sync.OnceValue(func() inForce {
		if t.Info.Current == nil {
			return inForce{}
		}
		known := slices.Concat(tx.ExpiredSnapshots(historyID), tx.Snapshots(historyID, 0))
		return writesInForce(*t.Info.Current, history.ByID(known), s.repairs())
	})
	return s
}

// isRepair also knows a repair that was judged in the moment before its outcome was recorded.
func (s *Standing) isRepair(id string) bool {
	_, found := s.repairs()[id]
	return found
}

// Findings lists a write's findings, whatever has become of them.
func (s *Standing) Findings(id string) (found []Finding) {
	i, known := s.places[id]
	if !known || len(s.verdicts[i].Findings) == 0 || s.isRepair(id) {
		return nil
	}
	v, force := s.verdicts[i], s.inForce()
	later := lists.Where(s.verdicts[i+1:], func(w findings.Verdict) bool { return len(w.Mends) > 0 && force.has(w.SnapshotID, w.Time) })
	for place, finding := range v.Findings {
		described := describe(s.table.Record.HistoryID, v, finding)
		switch {
		case v.Accepted:
			described.State = Accepted
		case !force.has(id, v.Time), findings.Left(id, place, later) == 0:
			described.State = Gone
		}
		found = append(found, described)
	}
	return found
}

// Flags words why a write is out of line. One that has no verdict keeps what its metadata says.
// open is whether the table still has any of that damage.
func (s *Standing) Flags(written engines.Snapshot, fromMetadata []say.Sentence) (flags []say.Sentence, open bool) {
	i, known := s.places[written.ID]
	if known && s.verdicts[i].Judged && s.verdicts[i].Unread.IsZero() {
		found := s.Findings(written.ID)
		if len(found) == 0 {
			return nil, false
		}
		return s.verdicts[i].Flags(), slices.ContainsFunc(found, func(f Finding) bool { return f.State == Open })
	}
	flags = slices.Concat(fromMetadata, s.tx.OldFlags(s.table.Record.HistoryID, written.ID))
	if known {
		flags = say.Distinct(append(flags, s.verdicts[i].Flags()...))
	}
	if len(flags) == 0 || s.IsAccepted(written.ID) || s.isRepair(written.ID) {
		return nil, false
	}
	return flags, s.inForce().has(written.ID, written.Time)
}

// InForce is whether the table still has a write's work, in whole or in part.
func (s *Standing) InForce(id string, written time.Time) bool { return s.inForce().has(id, written) }

// IsAccepted is whether somebody said that a write was expected.
func (s *Standing) IsAccepted(id string) bool {
	i, known := s.places[id]
	return known && s.verdicts[i].Accepted
}

// late finds a table whose next write is overdue.
func (s *Standing) late() (Finding, bool) {
	loads := lists.Where(lists.Last(s.verdicts, keptProfiles), func(v findings.Verdict) bool { return !v.Repair })
	times := lists.Map(loads, func(v findings.Verdict) time.Time { return v.Time })
	finding, isLate := findings.IsLate(times, s.table.Now())
	if !isLate || s.table.Source.IsOffline() {
		return Finding{}, false
	}
	described := describe(s.table.Record.HistoryID, loads[len(loads)-1], finding)
	described.SnapshotID, described.BeforeID = "", ""
	if s.verdicts[len(s.verdicts)-1].PauseAccepted {
		described.State = Accepted
	}
	return described, true
}

// FlaggedTables names a project's tables that are flagged, as far as is known without a look at any.
func (s *Service) FlaggedTables(ctx context.Context, project string) (flagged map[string]bool, err error) {
	w := s.Workspace
	ctx = source.Offline(ctx)
	from, err := w.OpenProject(ctx, project)
	if err != nil {
		return nil, err
	}
	tables, _, err := w.Tables(ctx, from)
	if err != nil {
		return nil, err
	}
	return catalog.Read(ctx, w.Catalog, func(tx *catalog.Tx) map[string]bool {
		flagged := map[string]bool{}
		for _, t := range tables {
			flagged[t.Record.Name] = StandingOf(tx, t, time.Time{}).line(s.defaultPeriod(), false).Status == Flagged
		}
		return flagged
	})
}

// FindFinding finds one of a table's findings by its id.
func FindFinding(ctx context.Context, t *history.Table, id string) (found Finding, err error) {
	err = t.Catalog.View(ctx, func(tx *catalog.Tx) error {
		s := StandingOf(tx, t, time.Time{})
		for _, v := range s.verdicts {
			var isThere bool
			if found, isThere = lists.Find(s.Findings(v.SnapshotID), func(f Finding) bool { return f.ID == id }); isThere {
				return nil
			}
		}
		return errs.New(errs.NotFound, "no write to table %q has the finding %q; take its id from the project's health", t.Record.Name, id)
	})
	return found, err
}
