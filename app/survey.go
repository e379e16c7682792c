package app

import (
	"cmp"
	"context"
	"strings"

	"lookback/engines"
)

// The statuses of one table in work on a whole project.
const (
	StatusHeld     = "held"
	StatusReleased = "released"
	StatusRestored = "restored"
	StatusCleaned  = "cleaned"
	StatusSkipped  = "skipped"
	StatusFailed   = "failed"
)

// TableStatus is what became of one table in work on a whole project.
type TableStatus struct {
	Name   string `json:"name"`
	Status string `json:"status"`
	// Reason says why a table was skipped or failed, and Code is the failure's.
	Reason     string `json:"reason"`
	Code       string `json:"code,omitempty"`
	SnapshotID string `json:"snapshot_id,omitempty"`
}

func (s *TableStatus) fail(err error) {
	s.Status, s.Reason, s.Code = StatusFailed, err.Error(), string(engines.CodeOf(err))
}

func (s *TableStatus) skip(reason string) { s.Status, s.Reason = StatusSkipped, reason }

// failures is the error of work in which some tables failed. It names each of them, and why.
func failures[T any](tables []T, status func(T) TableStatus) error {
	var failed []string
	for _, table := range tables {
		if s := status(table); s.Status == StatusFailed {
			failed = append(failed, engines.Say("table %q: %s", s.Name, s.Reason))
		}
	}
	if len(failed) == 0 {
		return nil
	}
	return engines.Errorf(engines.PartialFailure, "%d of %d tables failed:\n%s", len(failed), len(tables), strings.Join(failed, "\n"))
}

// liveTables lists a project's tables, for work that needs its engine.
func (s *session) liveTables(ctx context.Context) ([]*table, error) {
	if s.remote() && ctx.Value(offlineKey{}) == nil {
		s.offline = nil // a change always tries the server
	}
	tables, err := s.tables(ctx)
	return tables, cmp.Or(err, s.offline)
}

// surveyed is a table with its holds, or with the problem that kept them from being read.
type surveyed struct {
	*table
	holds   []Hold
	problem error
}

// survey takes a fresh look at every table. One that fails does not stop the others.
func (s *session) survey(ctx context.Context) ([]*surveyed, error) {
	tables, err := s.liveTables(ctx)
	if err != nil {
		return nil, err
	}
	all := make([]*surveyed, len(tables))
	for i, t := range tables {
		engines.Report(ctx, engines.Say("Looking at tables"), int64(i), int64(len(tables)))
		own := *s
		t.session, all[i] = &own, &surveyed{table: t}
		if !t.record.Gone && t.info.NoHistory == "" {
			fresh, err := own.openTable(ctx, t.record.Name)
			if all[i].problem = err; err != nil {
				continue
			}
			all[i].table = fresh
		}
		all[i].holds, err = all[i].table.holds(ctx)
		all[i].problem = cmp.Or(err, own.offline)
	}
	return all, ctx.Err()
}
