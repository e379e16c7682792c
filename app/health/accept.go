package health

import (
	"cmp"
	"context"
	"time"

	"lookback/app/audit"
	"lookback/app/findings"
	"lookback/app/history"
	"lookback/app/lists"
	"lookback/app/naming"
	"lookback/app/team"
	"lookback/app/workspace"
	"lookback/catalog"
	"lookback/engines"
	"lookback/engines/errs"
	"lookback/engines/say"
)

// AcceptRequest says that a write was expected.
type AcceptRequest struct {
	Table    naming.TableRef
	Snapshot string
	Reason   string
}

// Acceptance is the result of Accept.
type Acceptance struct {
	Table      string `json:"table"`
	SnapshotID string `json:"snapshot_id"`
	// Findings are those that it closed. With none, nothing was changed.
	Findings []Finding    `json:"findings"`
	Message  say.Sentence `json:"message"`
}

// Accept closes a write's findings, and has the table learn from it. On the last write of a table that is late and
// otherwise fine, it says that no other is due. It works in a locked project, and offline unless that is shared.
func (s *Service) Accept(ctx context.Context, request AcceptRequest) (Acceptance, error) {
	if err := naming.CheckReason(request.Reason); err != nil {
		return Acceptance{}, err
	}
	return workspace.Read(ctx, s.Workspace, request.Table, func(t *history.Table) (result Acceptance, err error) {
		id, err := inspectedWrite(ctx, t, request.Snapshot)
		if err != nil {
			return result, err
		}
		result = Acceptance{Table: t.Ref().String(), SnapshotID: id, Findings: []Finding{}}
		err = withLedger(ctx, t, func(l *ledger) error { return l.accept(ctx, request.Reason, &result) })
		return result, err
	})
}

// inspectedWrite finds a write that has a verdict, or gives it one. A verdict outlives its snapshot.
func inspectedWrite(ctx context.Context, t *history.Table, name string) (string, error) {
	named, err := t.Resolve(ctx, name)
	if history.IsMissing(err) {
		verdicts, _ := catalog.Read(ctx, t.Catalog, func(tx *catalog.Tx) []findings.Verdict { return verdictsSince(tx, t.Record.HistoryID, time.Time{}) })
		if v, found := lists.Find(verdicts, func(v findings.Verdict) bool { return v.SnapshotID == name || engines.ShortID(v.SnapshotID) == name }); found {
			return v.SnapshotID, nil
		}
	}
	if err != nil {
		return "", err
	}
	written, err := t.WriteOf(ctx, named)
	if err != nil || t.Source.IsOffline() {
		return written.ID, err
	}
	return written.ID, inspectSince(ctx, t, written.Time)
}

func (l *ledger) accept(ctx context.Context, reason string, result *Acceptance) error {
	t, id := l.table, result.SnapshotID
	place := l.index(id)
	if place < 0 {
		return cmp.Or(t.Source.CheckOnline(), errs.New(errs.NotFound, "snapshot %s is not a write that table %q has now; choose one from its health", engines.ShortID(id), t.Record.Name))
	}
	v := l.writes[place].Verdict
	err := t.Catalog.View(ctx, func(tx *catalog.Tx) error {
		standing := StandingOf(tx, t, time.Time{})
		result.Findings = append(result.Findings, lists.Where(standing.Findings(id), func(f Finding) bool { return f.State != Accepted })...)
		late, isLate := standing.late()
		if isLate && late.State == Open && place == len(l.writes)-1 && len(result.Findings) == 0 {
			result.Findings, v.PauseAccepted = append(result.Findings, late), true
		}
		return nil
	})
	if err != nil {
		return err
	}
	if len(result.Findings) == 0 && (v.Unread.IsZero() || v.Accepted) {
		result.Message = say.Text("Write %s of %s has no finding to accept.", engines.ShortID(id), t.Ref())
		return nil
	}
	result.Message = say.Text("Accepted write %s of %s. The table now counts such a write as normal.", engines.ShortID(id), t.Ref())
	if v.PauseAccepted {
		result.Message = say.Text("Accepted that %s has no write due. It is not late again until after its next one.", t.Ref())
	} else {
		v.Accepted = true
	}
	entry := t.Audit.NewEntry(ctx, audit.ActionAccept, t.Source.Project, t.Record.Name)
	entry.SnapshotID, entry.Reason = id, reason
	// The audit log holds no row's values, as a finding's own words may.
	kinds := lists.Map(result.Findings, func(f Finding) say.Sentence { return f.Brief() })
	for i := range result.Findings {
		result.Findings[i].State = Accepted
	}
	record := func(tx *catalog.Tx) { t.Audit.Done(tx, entry, say.Join("; ", kinds...)) }
	if !t.Source.Project.Shared {
		return l.judge(ctx, place+1, func(tx *catalog.Tx) {
			l.put(tx, v)
			record(tx)
			tx.Touch()
		})
	}
	err = t.Team.Decide(ctx, t.Record.Project, func(tx *catalog.Tx) error {
		team.Accept(tx, t.Record, team.Accepted{SnapshotID: id, Write: v.Accepted, Pause: v.PauseAccepted})
		record(tx)
		return nil
	})
	if err != nil {
		return err
	}
	return l.judge(ctx, place+1, func(tx *catalog.Tx) { l.put(tx, v) })
}

// takeAccepted gives the verdicts what the team has accepted, and judges the writes from the first of those again.
func (l *ledger) takeAccepted(ctx context.Context) error {
	all, err := catalog.Read(ctx, l.table.Catalog, func(tx *catalog.Tx) []team.Accepted { return team.AcceptedWrites(tx, l.table.Record) })
	first := len(l.writes)
	for _, accepted := range all {
		place := l.index(accepted.SnapshotID)
		if place < 0 {
			continue
		}
		v := l.writes[place].Verdict
		if accepted.Write && !v.Accepted || accepted.Pause && !v.PauseAccepted {
			v.Accepted = v.Accepted || accepted.Write
			v.PauseAccepted = v.PauseAccepted || accepted.Pause
			first = min(first, place)
		}
	}
	if err != nil || first == len(l.writes) {
		return err
	}
	return l.judge(ctx, first+1, func(tx *catalog.Tx) {
		l.put(tx, l.writes[first].Verdict)
		tx.Touch()
	})
}

// Brief words a finding with no value from any row.
func (f Finding) Brief() say.Sentence {
	what := f.Kind.Name()
	if f.Column != "" {
		what = say.Text("%s in %s", what, say.QuoteList(f.Columns, 4))
	}
	if f.Rows == 0 {
		return what
	}
	return say.Text("%s (%s)", what, say.Rows(f.Rows))
}
