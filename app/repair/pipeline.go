package repair

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"lookback/app/audit"
	"lookback/app/batch"
	"lookback/app/change"
	"lookback/app/findings"
	"lookback/app/health"
	"lookback/app/keep"
	"lookback/app/lists"
	"lookback/app/naming"
	"lookback/app/reading"
	"lookback/engines"
	"lookback/engines/errs"
	"lookback/engines/say"
)

// Trigger is the least that makes a guard put the project back. A command that fails always does.
type Trigger string

// The triggers.
const (
	OnFailure Trigger = "failure"
	OnSevere  Trigger = "severe"
	OnAny     Trigger = "any"
)

// How a guarded run ends.
const (
	Kept       = "kept"
	RolledBack = "rolled_back"
	// Unfinished could not be judged, or not wholly rolled back. Its checkpoint stays.
	Unfinished = "unfinished"
)

// GuardRequest asks for a pipeline to be run between a checkpoint and a look at the project's health.
type GuardRequest struct {
	Project string
	// Tables, if set, are the only ones that are guarded.
	Tables  []string
	Confirm string
	On      Trigger
	// Pull keeps a copy of each table, for a pipeline that may replace it.
	Pull   bool
	Reason string
	// Program names the pipeline in the audit log. Its arguments may hold secrets, and are not told.
	Program string
	// Run runs the pipeline, while no lock is held. An error means that it never started.
	Run func() (exitCode int, err error)
}

// Guarded is the result of a guarded run. It is returned beside a PartialFailure too.
type Guarded struct {
	Project    string `json:"project"`
	Checkpoint string `json:"checkpoint"`
	Outcome    string `json:"outcome"`
	// ExitCode is the command's own.
	ExitCode int          `json:"exit_code"`
	Message  say.Sentence `json:"message"`
	// Findings are those on the writes that were made meanwhile.
	Findings []TableFinding         `json:"findings"`
	Tables   []change.RestoredTable `json:"tables"`
	Notes    []say.Sentence         `json:"notes"`
}

// TableFinding is a finding, and the table that has it.
type TableFinding struct {
	Table string `json:"table"`
	health.Finding
}

// guarding is one guarded run.
type guarding struct {
	*Service
	request GuardRequest
	result  Guarded
	began   time.Time
	// held has each table's snapshot at the checkpoint, and written the ids of the snapshots since.
	held    map[string]string
	written map[string][]string
}

// GuardRun makes a checkpoint, runs a pipeline, and puts back the tables that it wrote if it failed or left a finding.
func (s *Service) GuardRun(ctx context.Context, request GuardRequest) (Guarded, error) {
	g := &guarding{Service: s, request: request, began: s.Workspace.Now(), held: map[string]string{}, written: map[string][]string{}}
	g.request.On = cmp.Or(request.On, OnSevere)
	name := "guard " + g.began.UTC().Format("20060102-150405-") + engines.NewID()[:4]
	g.result = Guarded{Project: request.Project, Checkpoint: name, Findings: []TableFinding{}, Tables: []change.RestoredTable{}, Notes: []say.Sentence{}}
	if !slices.Contains([]Trigger{OnFailure, OnSevere, OnAny}, g.request.On) {
		return g.result, errs.New(errs.BadInput, "%q is nothing to roll back on; write failure, severe or any", request.On)
	}
	s.Workspace.CatchUp(ctx, request.Project) // a colleague may have locked it
	project, err := s.Workspace.Project(ctx, request.Project)
	if err := cmp.Or(err, naming.CheckReason(request.Reason)); err != nil {
		return g.result, err
	}
	op := s.Guard.ProjectOperation(ctx, audit.ActionGuard, project, request.Reason)
	// A locked project could not be put back.
	if err := cmp.Or(s.Guard.Admit(audit.ActionGuard, project), naming.CheckConfirmation(request.Confirm, project.Name)); err != nil {
		return g.result, op.Finish(ctx, err)
	}
	op.Entry.Label = name
	// Nobody is there to agree, and asking again would mean running the pipeline again.
	ctx = reading.AllowLargeTransfers(ctx)
	if err := g.start(ctx); err != nil {
		return g.result, op.Finish(ctx, err)
	}
	// A signal that ended the pipeline must not keep its half-done work from being taken back.
	ctx = context.WithoutCancel(ctx)
	if err = g.judge(ctx); err != nil {
		g.result.Outcome = Unfinished
		err = errs.New(errs.PartialFailure, "%w\ncheckpoint %q stays, so Restore all can still go back to it; release it afterwards", err, name)
	} else {
		g.release(ctx)
	}
	op.Entry.Detail = g.result.Message
	return g.result, op.FinishGroup(ctx, err)
}

// start makes the checkpoint and runs the pipeline. After an error it has not run.
func (g *guarding) start(ctx context.Context) error {
	request := g.request
	checkpoint, err := g.Keep.CreateCheckpoint(ctx, keep.CheckpointRequest{
		Project: request.Project,
		Name:    g.result.Checkpoint,
		Tables:  request.Tables,
		Pull:    request.Pull,
		Reason:  request.Reason,
	})
	for _, table := range checkpoint.Tables {
		if table.Status == batch.StatusSkipped {
			g.note(say.Text("Table %q is not guarded: %s", table.Name, table.Reason))
			continue
		}
		g.held[table.Name] = table.SnapshotID
	}
	if errs.Is(err, errs.PartialFailure) {
		err = errs.New(errs.Conflict, "the command was not run, since the checkpoint could not be made: %s", say.Of(err))
	}
	if err == nil {
		err = ctx.Err()
	}
	if err == nil {
		g.result.ExitCode, err = request.Run()
	}
	if err != nil {
		g.release(context.WithoutCancel(ctx))
	}
	return err
}

func (g *guarding) note(sentence say.Sentence) { g.result.Notes = append(g.result.Notes, sentence) }

func (g *guarding) release(ctx context.Context) {
	_, err := g.Keep.ReleaseCheckpoint(ctx, keep.CheckpointRequest{Project: g.request.Project, Name: g.result.Checkpoint, Reason: g.request.Reason})
	if err != nil && !errs.Is(err, errs.NotFound) {
		g.note(say.Text("Checkpoint %q could not be released: %s", g.result.Checkpoint, say.Of(err)))
	}
}

// judge keeps the pipeline's work, or rolls it back.
func (g *guarding) judge(ctx context.Context) error {
	g.result.Message = say.Text("%q ran, and what it wrote could not be checked.", g.request.Program)
	if err := g.findWritten(ctx); err != nil {
		return err
	}
	cause := say.Text("%q failed with exit code %d", g.request.Program, g.result.ExitCode)
	if g.result.ExitCode == 0 {
		unchecked := g.inspect(ctx)
		i := slices.IndexFunc(g.result.Findings, func(f TableFinding) bool { return f.Severity == findings.Severe || g.request.On == OnAny })
		if i < 0 && unchecked == nil {
			g.result.Outcome = Kept
			g.result.Message = say.Text("Kept what %q wrote, in %s.", g.request.Program, say.Plural(int64(len(g.written)), "%s table", "%s tables"))
		}
		if i < 0 {
			return unchecked
		}
		cause = say.Text("%q left a finding in table %q, %s", g.request.Program, g.result.Findings[i].Table, g.result.Findings[i].Brief())
	}
	if err := g.rollBack(ctx, cause); err != nil {
		g.result.Message = say.Text("%s, and its work could not all be rolled back.", cause)
		return err
	}
	g.result.Outcome = RolledBack
	back := len(lists.Where(g.result.Tables, change.RestoredTable.Changes))
	g.result.Message = say.Text("%s, so %s went back to before it ran.", cause, say.Plural(int64(back), "%s table", "%s tables"))
	return nil
}

// findWritten gives each table its line, as one that is left alone.
func (g *guarding) findWritten(ctx context.Context) error {
	w := g.Workspace
	in, err := w.OpenProject(ctx, g.request.Project)
	if err != nil {
		return err
	}
	tables, err := batch.Chosen(ctx, w, in, g.request.Tables)
	if err != nil {
		return err
	}
	looked, err := batch.Look(ctx, w, tables, nil)
	for _, table := range looked {
		name := table.Table.Record.Name
		line := change.RestoredTable{Outcome: batch.Outcome{Name: name, SnapshotID: g.held[name]}}
		_, isHeld := g.held[name]
		since, isWritten := snapshotsSince(ctx, table, g.held[name])
		switch {
		case !isHeld:
			line.Skip(say.Text("it is not in the checkpoint, so it stays as it is"))
		case isWritten:
			g.written[name] = since
			line.Skip(say.Text("what was written to it is kept"))
		default:
			line.Skip(say.Text("it was not written"))
		}
		g.result.Tables = append(g.result.Tables, line)
	}
	return err
}

// snapshotsSince lists a table's snapshots after one. A table that cannot be looked at may have been written.
func snapshotsSince(ctx context.Context, table batch.Looked, heldID string) (ids []string, isWritten bool) {
	t := table.Table
	if table.Problem != nil || t.Record.Gone {
		return nil, true
	}
	if t.Info.CurrentID() == heldID {
		return nil, false
	}
	if _, _, err := t.FindListed(ctx, heldID); err != nil {
		return nil, true
	}
	line := t.Listed.Lineage()
	end := slices.IndexFunc(line, func(s engines.Snapshot) bool { return s.ID == heldID })
	if end >= 0 {
		line = line[:end]
	}
	isWritten = end < 0 || t.ExamineAll(ctx, line) != nil || slices.ContainsFunc(line, engines.Snapshot.IsWrite)
	return lists.Map(line, func(s engines.Snapshot) string { return s.ID }), isWritten
}

func (g *guarding) writtenNames() []string { return slices.Sorted(maps.Keys(g.written)) }

// inspect gathers the findings on the pipeline's writes. Its error is for a table that could not be checked.
func (g *guarding) inspect(ctx context.Context) (unchecked error) {
	if g.request.On == OnFailure || len(g.written) == 0 {
		return nil
	}
	// The server's clock dates the writes, so they are known by their ids.
	since := g.began.Add(-health.DefaultPeriod).Format(time.RFC3339)
	report, err := g.Health.Report(ctx, health.Request{Project: g.request.Project, Since: since, Tables: g.writtenNames()})
	if err != nil {
		return err
	}
	unchecked = offline(report)
	for _, table := range report.Tables {
		for _, finding := range table.Findings {
			if slices.Contains(g.written[table.Name], finding.SnapshotID) {
				g.result.Findings = append(g.result.Findings, TableFinding{Table: table.Name, Finding: finding})
			}
		}
		switch {
		case table.Status == health.Learning:
			g.note(say.Text("Table %q is still learning, so only plain faults would show in it.", table.Name))
		case !table.Reason.IsZero():
			unchecked = errs.New(errs.Conflict, "table %q could not be checked: %s", table.Name, table.Reason)
		}
	}
	return unchecked
}

func offline(report health.Report) error {
	if report.Offline {
		return errs.New(errs.EngineUnreachable, "%s", report.OfflineReason)
	}
	return nil
}

func (g *guarding) rollBack(ctx context.Context, cause say.Sentence) error {
	if len(g.written) == 0 {
		return nil
	}
	reason := cmp.Or(g.request.Reason, cause.String())
	restored, err := g.Change.RestoreAll(ctx, change.RestoreAllRequest{
		ProjectRequest: change.ProjectRequest{Project: g.request.Project, Tables: g.writtenNames(), Unattended: true, Reason: reason},
		Label:          g.result.Checkpoint,
	})
	for _, line := range restored.Tables {
		if line.Status == batch.StatusSkipped {
			// The pipeline itself released the checkpoint.
			line.Fail(errs.New(errs.NotFound, "%s", line.Reason))
		}
		g.result.Tables[slices.IndexFunc(g.result.Tables, func(own change.RestoredTable) bool { return own.Name == line.Name })] = line
	}
	return cmp.Or(err, batch.Failures(g.result.Tables))
}
