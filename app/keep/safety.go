package keep

import (
	"context"
	"slices"
	"time"

	"lookback/app/audit"
	"lookback/app/batch"
	"lookback/app/guard"
	"lookback/app/history"
	"lookback/app/lists"
	"lookback/app/naming"
	"lookback/engines/errs"
	"lookback/engines/say"
)

// SafetyRequest asks for a project's old safety snapshots to be released.
type SafetyRequest struct {
	Project string
	// OlderThan is an age such as 12h or 7d. It counts from the change that pinned a snapshot, not from its write.
	OlderThan string
	DryRun    bool
	Reason    string
	// PlannedUpTo, if set, is a dry run's UpTo. Nothing is released that became old enough after that was shown.
	PlannedUpTo time.Time
}

// SafetyRelease is the result of ReleaseSafety. It is returned beside a PartialFailure too.
type SafetyRelease struct {
	Project string `json:"project"`
	DryRun  bool   `json:"dry_run"`
	// UpTo is the latest time at which a safety snapshot that is old enough was made.
	UpTo time.Time `json:"up_to"`
	// Released counts those that were released, or would be.
	Released int           `json:"released"`
	Tables   []SafetyTable `json:"tables"`
	// Warning names the tables that lose their Undo.
	Warning say.Sentence `json:"warning,omitzero"`
}

// SafetyTable is what became of one table's safety snapshots.
type SafetyTable struct {
	batch.Outcome
	Released []string `json:"released"`
	// Kept counts the newer ones, and those that other workspaces made.
	Kept int `json:"kept"`
	// LosesUndo is whether the snapshot that Undo goes back to is left with no pin, so that a cleanup can remove it.
	LosesUndo bool `json:"loses_undo"`
}

// ReleaseSafety releases the safety snapshots that this workspace made in a project, from an age on. It never releases
// a person's hold, nor a colleague's way back.
func (s *Service) ReleaseSafety(ctx context.Context, request SafetyRequest) (SafetyRelease, error) {
	result := SafetyRelease{Project: request.Project, DryRun: request.DryRun, Tables: []SafetyTable{}}
	age, isAge := naming.Age(request.OlderThan)
	if !isAge {
		return result, errs.New(errs.BadInput, "%q is not an age; write one such as 12h, 7d or 2w, or 0s for every safety snapshot", request.OlderThan)
	}
	if err := naming.CheckReason(request.Reason); err != nil {
		return result, err
	}
	result.UpTo = s.Workspace.Now().Add(-age)
	if planned := request.PlannedUpTo; !planned.IsZero() && planned.Before(result.UpTo) {
		result.UpTo = planned
	}
	survey, err := s.surveyForRelease(ctx, request)
	if err != nil {
		return result, err
	}
	result.Tables, err = batch.Run(ctx, survey.Tables, batch.Work[SafetyTable]{
		Step:   say.Text("Going through the tables"),
		Status: batch.StatusReleased,
		Do: func(table batch.Looked, line *SafetyTable) error {
			line.Released = []string{}
			if table.Problem != nil {
				return table.Problem
			}
			holds := survey.Holds[table.Table.Record.Name]
			if request.DryRun || len(oldSafeties(holds, result.UpTo)) == 0 {
				return line.releaseOld(table.Table, holds, result.UpTo, func(Hold) error { return nil })
			}
			return s.releaseSafetyOf(ctx, table.Table.Ref(), request.Reason, result.UpTo, line)
		},
	})
	result.sumUp()
	return result, err
}

// surveyForRelease audits a refusal, unless it is of a dry run. That works in a locked project too.
func (s *Service) surveyForRelease(ctx context.Context, request SafetyRequest) (survey Survey, err error) {
	if request.DryRun {
		return s.survey(ctx, request.Project)
	}
	in, err := s.Workspace.OpenProject(ctx, request.Project)
	if err != nil {
		return survey, err
	}
	project := in.Project
	err = s.Guard.Admit(audit.ActionRelease, project)
	if err == nil {
		survey, err = TakeSurvey(ctx, s.Workspace, in)
	}
	if err != nil {
		err = s.Guard.ProjectOperation(ctx, audit.ActionRelease, project, request.Reason).Finish(ctx, err)
	}
	return survey, err
}

// releaseSafetyOf chooses again under the table's lock, as the table may have changed since the survey.
func (s *Service) releaseSafetyOf(ctx context.Context, table naming.TableRef, reason string, upTo time.Time, line *SafetyTable) error {
	request := guard.Request{Action: audit.ActionRelease, Table: table, Reason: reason}
	t, unlock, err := s.Guard.LockTable(ctx, table)
	if err != nil {
		return s.Guard.RefuseUnopened(ctx, request, err)
	}
	defer unlock()
	if err := s.Guard.AdmitLive(request.Action, t.Source); err != nil {
		return s.Guard.Refuse(ctx, request, err)
	}
	holds, err := Holds(ctx, t)
	if err != nil {
		return s.Guard.Refuse(ctx, request, err)
	}
	return line.releaseOld(t, holds, upTo, func(hold Hold) error {
		op := s.Guard.Operation(ctx, request.Action, t, reason)
		return op.Finish(ctx, release(ctx, t, op, hold))
	})
}

// oldSafeties come oldest first, so that the table's Undo is the last to go.
func oldSafeties(holds []Hold, upTo time.Time) []Hold {
	old := lists.Where(holds, func(hold Hold) bool {
		return hold.Safety && hold.Record != nil && hold.Record.Owner == "" && !hold.Record.CreatedAt.After(upTo)
	})
	slices.SortStableFunc(old, func(a, b Hold) int { return a.Record.CreatedAt.Compare(b.Record.CreatedAt) })
	return old
}

// releaseOld stops at the first failure. The line then says what had been done by then.
func (line *SafetyTable) releaseOld(t *history.Table, holds []Hold, upTo time.Time, release func(Hold) error) (err error) {
	for _, hold := range oldSafeties(holds, upTo) {
		err = release(hold)
		if err != nil {
			break
		}
		line.Released = append(line.Released, hold.Name)
	}
	left := lists.Where(holds, func(hold Hold) bool { return !slices.Contains(line.Released, hold.Name) })
	line.Kept = len(lists.Where(left, func(hold Hold) bool { return hold.Safety }))
	line.LosesUndo = protectsUndo(t, holds) && !protectsUndo(t, left)
	if err == nil && len(line.Released) == 0 {
		line.Skip(say.Text("this workspace has no safety snapshot of it that is old enough"))
	}
	return err
}

func protectsUndo(t *history.Table, holds []Hold) bool {
	undo := t.Record.Undo
	return undo != nil && slices.ContainsFunc(holds, func(hold Hold) bool {
		return hold.SnapshotID == undo.Safety && hold.Protection != NotProtected
	})
}

func (r *SafetyRelease) sumUp() {
	var losing []string
	for _, table := range r.Tables {
		r.Released += len(table.Released)
		if table.LosesUndo {
			losing = append(losing, table.Name)
		}
	}
	const named = 20
	switch {
	case len(losing) == 0:
	case r.DryRun:
		r.Warning = say.Text("Undo would be lost for %s, once a cleanup removes the snapshot that it goes back to.", say.QuoteList(losing, named))
	default:
		r.Warning = say.Text("Undo will be lost for %s, once a cleanup removes the snapshot that it goes back to.", say.QuoteList(losing, named))
	}
}
