package change

import (
	"cmp"
	"context"
	"slices"
	"time"

	"lookback/app/audit"
	"lookback/app/batch"
	"lookback/app/history"
	"lookback/app/lists"
	"lookback/app/naming"
	"lookback/app/reading"
	"lookback/app/source"
	"lookback/engines"
	"lookback/engines/errs"
	"lookback/engines/say"
)

// ProjectRequest is what every change to several tables has in common.
type ProjectRequest struct {
	Project string
	// Tables, if set, are the only ones to change.
	Tables []string
	// Confirm is the project's name, as a person typed it. A program is Unattended instead.
	Confirm    string
	Unattended bool
	// Planned, if set, is the dry run that a person saw. Only the tables that it would revert are, and each only if it
	// has not moved since.
	Planned *RestoredProject
	Reason  string
	DryRun  bool
}

// RestoreAllRequest asks for a project's tables to go back: each to its most recent held snapshot, unless it says where.
type RestoreAllRequest struct {
	ProjectRequest
	// Label names a checkpoint. At is a date, a time, an age such as 12h, or a checkpoint's name.
	Label, At string
	// AllOrNothing changes no table unless every one can go back.
	AllOrNothing bool
}

// RestoredTable is what became of one table. In a dry run, its status is what would.
type RestoredTable struct {
	batch.Outcome
	Label             string         `json:"label,omitempty"`
	SafetySnapshotID  string         `json:"safety_snapshot_id,omitempty"`
	CurrentSnapshotID string         `json:"current_snapshot_id,omitempty"`
	NoOp              bool           `json:"no_op,omitempty"`
	Plan              *Plan          `json:"plan,omitempty"`
	Notes             []say.Sentence `json:"notes,omitempty"`
}

// Changes is whether the table goes back, or went.
func (t RestoredTable) Changes() bool { return t.Status == batch.StatusRestored && !t.NoOp }

// RestoredProject is the result of RestoreAll and of UndoAll. It is returned beside a PartialFailure too.
type RestoredProject struct {
	Project string `json:"project"`
	DryRun  bool   `json:"dry_run"`
	// At is the time that the tables go back to, if one was given.
	At time.Time `json:"at,omitzero"`
	// AllOrNothing says how that is seen to, if it was asked for.
	AllOrNothing Togetherness `json:"all_or_nothing,omitempty"`
	// Summary says it all in a few sentences.
	Summary []say.Sentence  `json:"summary"`
	Tables  []RestoredTable `json:"tables"`
}

// RestoreAll reverts a project's tables, each with a safety snapshot and an audit entry of its own.
func (s *Service) RestoreAll(ctx context.Context, request RestoreAllRequest) (RestoredProject, error) {
	all := &restoringAll{service: s, request: request.ProjectRequest, action: audit.ActionRevert, together: request.AllOrNothing}
	return all.run(ctx, audit.ActionRestoreAll, func(ctx context.Context, in *source.Source) (destination, error) {
		switch {
		case request.At == "":
			return all.toHolds(ctx, in, request.Label)
		case request.Label != "":
			return destination{}, errs.New(errs.BadInput, "both a time and a checkpoint were given; choose one")
		}
		return all.toMoment(ctx, in, request.At)
	})
}

// destination is where a project's tables go back to.
type destination struct {
	tables []batch.Looked
	// aim finds one table's target, and fills in its line. It leaves a table alone by skipping the line, or as a no-op.
	aim func(ctx context.Context, t *history.Table, line *RestoredTable) (target string, err error)
	// words completes "The tables go back to".
	words say.Sentence
	label string
	at    time.Time
	// keepsSameRows leaves a table alone that has its target's rows already.
	keepsSameRows bool
}

// restoringAll is one change to several tables.
type restoringAll struct {
	service *Service
	request ProjectRequest
	// action is that of each table's entry, and group ties those together.
	action, group string
	together      bool

	to     destination
	result RestoredProject
	moves  []move
}

// move is the change to one table, and its line in the result.
type move struct {
	asked inPlace
	line  *RestoredTable
}

func (all *restoringAll) run(ctx context.Context, action string, find func(context.Context, *source.Source) (destination, error)) (RestoredProject, error) {
	s, request := all.service, all.request
	all.result = RestoredProject{Project: request.Project, DryRun: request.DryRun, Summary: []say.Sentence{}, Tables: []RestoredTable{}}
	if err := naming.CheckReason(request.Reason); err != nil {
		return all.result, err
	}
	if request.Unattended && !request.DryRun && ctx.Err() == nil {
		// A person who cancels sees how far it got. A program that goes away must not leave half a project restored.
		ctx = context.WithoutCancel(ctx)
	}
	in, err := s.Workspace.OpenProject(ctx, request.Project)
	if err != nil {
		return all.result, err
	}
	if request.DryRun {
		err = all.plan(ctx, in, find)
		return all.result, err
	}
	op := s.Guard.ProjectOperation(ctx, action, in.Project, request.Reason)
	all.group = engines.NewID()
	op.Entry.Group = all.group
	unlock, err := all.admit(ctx, action, in)
	if err == nil {
		defer unlock()
		err = all.aim(ctx, in, find)
	}
	if err == nil {
		op.Entry.Label = all.to.label
		err = op.BeginGroup(ctx, lists.Map(all.moves, func(m move) naming.TableRef { return m.asked.request.Table }))
	}
	if err != nil {
		return all.result, op.Finish(ctx, err)
	}
	all.change(ctx, in)
	err = all.conclude()
	op.Entry.Detail = say.Join(" ", all.result.Summary...)
	return all.result, op.FinishGroup(ctx, err)
}

func (all *restoringAll) admit(ctx context.Context, action string, in *source.Source) (unlock func(), err error) {
	if err := all.service.Guard.Admit(action, in.Project); err != nil {
		return nil, err
	}
	if err := naming.CheckConfirmation(all.request.Confirm, in.Project.Name); err != nil && !all.request.Unattended {
		return nil, err
	}
	return all.service.Guard.LockGroups(ctx, in)
}

func (all *restoringAll) plan(ctx context.Context, in *source.Source, find func(context.Context, *source.Source) (destination, error)) error {
	if err := all.aim(ctx, in, find); err != nil {
		return err
	}
	all.eachAlone(ctx)
	if all.together && all.failed() {
		all.holdBack()
	}
	return all.conclude()
}

// aim finds where each table goes, and changes none.
func (all *restoringAll) aim(ctx context.Context, in *source.Source, find func(context.Context, *source.Source) (destination, error)) (err error) {
	if all.to, err = find(ctx, in); err != nil {
		return err
	}
	all.result.At = all.to.at.UTC()
	if all.together {
		if all.result.AllOrNothing, err = togethernessOf(ctx, in); err != nil {
			return err
		}
	}
	asked := map[string]inPlace{}
	lines, _ := batch.Run(ctx, all.to.tables, batch.Work[RestoredTable]{
		Step:   say.Text("Looking at tables"),
		Status: batch.StatusRestored,
		Do: func(table batch.Looked, line *RestoredTable) (err error) {
			if asked[line.Name], err = all.aimOne(ctx, table, line); err != nil {
				return all.refuse(ctx, table.Table, line, err)
			}
			return nil
		},
	})
	all.result.Tables = append(lines, goneSincePlan(all.request.Planned, lines)...)
	for i, line := range all.result.Tables {
		if line.Changes() {
			all.moves = append(all.moves, move{asked: asked[line.Name], line: &all.result.Tables[i]})
		}
	}
	return nil
}

func (all *restoringAll) aimOne(ctx context.Context, table batch.Looked, line *RestoredTable) (inPlace, error) {
	t := table.Table
	if table.Problem != nil {
		return inPlace{}, table.Problem
	}
	target, err := all.to.aim(ctx, t, line)
	if err != nil {
		return inPlace{}, err
	}
	expect, err := checkAsPlanned(t, *line, all.request.Planned)
	if err != nil || !line.Changes() {
		return inPlace{}, err
	}
	if hasRowsOf(t, line.SnapshotID) {
		target, expect = naming.Current, cmp.Or(expect, t.Info.CurrentID())
	}
	return all.revert(t.Ref(), all.action, target, expect), nil
}

func (all *restoringAll) revert(table naming.TableRef, action, target, expect string) inPlace {
	return inPlace{
		action:  action,
		request: Request{Table: table, Unattended: true, Expect: expect, Reason: all.request.Reason, DryRun: all.request.DryRun},
		named:   target,
		group:   all.group,
		propose: func(ctx context.Context, r *reading.Reader, current history.Snapshot) (proposal, error) {
			p, err := proposeRevert(ctx, r, current, target)
			if err != nil || p.sameRows == nil || !all.to.keepsSameRows {
				return p, err
			}
			same, err := p.sameRows(ctx)
			if p.sameRows = nil; same {
				p = proposal{target: p.target, noOp: say.Text("It has the rows of snapshot %s already, so there is nothing to revert.", p.target.ShortID())}
			}
			return p, err
		},
	}
}

// eachAlone plans or makes each move. One that fails stops no other.
func (all *restoringAll) eachAlone(ctx context.Context) {
	for i, m := range all.moves {
		all.report(ctx, i)
		m.line.take(all.service.run(ctx, m.asked))
	}
}

func (t *RestoredTable) take(reverted Change, err error) {
	t.SafetySnapshotID = reverted.SafetySnapshotID
	t.CurrentSnapshotID = reverted.CurrentSnapshotID
	t.Plan = reverted.Plan
	t.Notes = reverted.Notes
	t.NoOp = reverted.NoOp
	if reverted.NoOp {
		t.Reason = reverted.Message
	}
	if err != nil {
		t.Fail(err)
	}
}

// refuse gives a table that is not even tried the audit entry of a refused revert.
func (all *restoringAll) refuse(ctx context.Context, t *history.Table, line *RestoredTable, cause error) error {
	if all.request.DryRun {
		return cause
	}
	op := all.service.Guard.Operation(ctx, all.action, t, all.request.Reason)
	op.Entry.SnapshotID = line.SnapshotID
	op.Entry.Label = line.Label
	op.Entry.Group = all.group
	return op.Finish(ctx, cause)
}

// hasRowsOf is whether a local table has a snapshot's very rows, as after an earlier restore. Reverting again would
// only make Undo forget the way back from that one.
func hasRowsOf(t *history.Table, id string) bool {
	held, _ := t.Listed.Find(id)
	return held.Version != "" && held.Version == t.Info.Current.Version
}

// toRevert finds a table among those that a plan would revert or has found nothing to do for.
func (p *RestoredProject) toRevert(name string) (RestoredTable, bool) {
	return lists.Find(p.Tables, func(line RestoredTable) bool {
		return line.Name == name && line.Status != batch.StatusFailed && line.Status != batch.StatusSkipped
	})
}

// goneSincePlan fails the tables that a plan would revert and that are no longer there.
func goneSincePlan(planned *RestoredProject, done []RestoredTable) (gone []RestoredTable) {
	if planned == nil {
		return nil
	}
	for _, line := range planned.Tables {
		_, meant := planned.toRevert(line.Name)
		reached := slices.ContainsFunc(done, func(other RestoredTable) bool { return other.Name == line.Name })
		if meant && !reached {
			missing := RestoredTable{Outcome: batch.Outcome{Name: line.Name}}
			missing.Fail(errs.New(errs.NotFound, "it was in the plan, and the project has no such table now"))
			gone = append(gone, missing)
		}
	}
	return gone
}

// checkAsPlanned refuses whatever is not as the plan showed. It returns the snapshot to expect.
func checkAsPlanned(t *history.Table, aimed RestoredTable, planned *RestoredProject) (expect string, err error) {
	if planned == nil {
		return "", nil
	}
	line, meant := planned.toRevert(t.Record.Name)
	skipped := aimed.Status == batch.StatusSkipped
	switch {
	case !meant && skipped:
		return "", nil
	case !meant:
		return "", errs.New(errs.StaleSnapshot, "the plan did not revert it, so it was left alone; look at the plan again")
	case skipped || aimed.SnapshotID != line.SnapshotID:
		return "", errs.New(errs.StaleSnapshot, "its holds changed since the plan, or the snapshot that it would go back to, so it was left alone; look at the plan again")
	case line.CurrentSnapshotID == "" && !t.NeverWritten():
		return "", errs.New(errs.StaleSnapshot, "it was written since the plan, so it was left alone; look at the plan again")
	}
	return line.CurrentSnapshotID, nil
}
