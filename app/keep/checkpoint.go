package keep

import (
	"context"
	"slices"
	"time"

	"lookback/app/audit"
	"lookback/app/batch"
	"lookback/app/lists"
	"lookback/app/naming"
	"lookback/app/workspace"
	"lookback/catalog"
	"lookback/engines/errs"
	"lookback/engines/say"
)

// CheckpointRequest names a checkpoint: one hold on the current snapshot of every table of a project.
type CheckpointRequest struct {
	Project, Name string
	// Tables, if set, are the only ones that a new checkpoint holds.
	Tables []string
	// Pull also keeps a copy of each held snapshot.
	Pull   bool
	Reason string
	// Confirm is the checkpoint's name, which it takes to release somebody else's.
	Confirm string
}

// Checkpoint is the result of making or releasing a checkpoint. It is returned beside a PartialFailure too.
type Checkpoint struct {
	Project string          `json:"project"`
	Name    string          `json:"name"`
	Tables  []batch.Outcome `json:"tables"`
	// OfferCopy is whether some table's protection has an end, and no copy was pulled.
	OfferCopy bool           `json:"offer_copy"`
	Notes     []say.Sentence `json:"notes"`
}

// CreateCheckpoint holds every table's current snapshot under one name, which no table may have yet.
func (s *Service) CreateCheckpoint(ctx context.Context, request CheckpointRequest) (Checkpoint, error) {
	result := Checkpoint{Project: request.Project, Name: request.Name, Tables: []batch.Outcome{}, Notes: []say.Sentence{HoldWarning()}}
	if err := naming.CheckHold(request.Name); err != nil {
		return result, err
	}
	survey, err := s.survey(ctx, request.Project, request.Tables...)
	if err != nil {
		return result, err
	}
	for _, table := range survey.Tables {
		hold, taken := survey.Named(table, request.Name)
		if taken && !hold.Lost {
			return result, errs.New(errs.AlreadyExists, "table %q already has a snapshot named %q, so nothing was held; choose another name, or release that one",
				table.Table.Record.Name, request.Name)
		}
	}
	result.Tables, err = batch.Run(ctx, survey.Tables, batch.Work[batch.Outcome]{
		Step:   say.Text("Holding tables"),
		Status: batch.StatusHeld,
		Do: func(table batch.Looked, line *batch.Outcome) error {
			t := table.Table
			if none := t.CheckHistory(); none != nil && table.Problem == nil && !t.NeverWritten() {
				line.Skip(say.Of(none))
				return nil
			}
			held, err := s.holdForCheckpoint(ctx, t.Ref(), request)
			if err != nil {
				return err
			}
			line.SnapshotID = held.SnapshotID
			line.Reason = held.Description
			result.OfferCopy = result.OfferCopy || held.OfferCopy && !request.Pull
			result.Notes = say.Distinct(append(result.Notes, held.Notes...))
			return nil
		},
	})
	return result, err
}

func (s *Service) holdForCheckpoint(ctx context.Context, table naming.TableRef, request CheckpointRequest) (Held, error) {
	held, err := s.Hold(ctx, HoldRequest{Table: table, Snapshot: naming.Current, Name: request.Name, Reason: request.Reason, checkpoint: true})
	if err != nil || !request.Pull || held.SnapshotID == "" {
		return held, err
	}
	if _, err := s.Pull(ctx, PullRequest{Table: table, Snapshots: []string{held.SnapshotID}}); err != nil {
		return held, errs.New(errs.CodeOf(err), "it is held, but its copy could not be pulled: %w", err)
	}
	return held, nil
}

// ReleaseCheckpoint releases the hold with one name on every table that has it.
func (s *Service) ReleaseCheckpoint(ctx context.Context, request CheckpointRequest) (Checkpoint, error) {
	result := Checkpoint{Project: request.Project, Name: request.Name, Tables: []batch.Outcome{}, Notes: []say.Sentence{}}
	in, err := s.Workspace.OpenProject(ctx, request.Project)
	if err != nil {
		return result, err
	}
	project := in.Project
	if err := s.Guard.Admit(audit.ActionRelease, project); err != nil {
		return result, s.Guard.ProjectOperation(ctx, audit.ActionRelease, project, request.Reason).Finish(ctx, err)
	}
	survey, err := TakeSurvey(ctx, s.Workspace, in)
	if err != nil {
		return result, err
	}
	mayHaveIt := lists.Where(survey.Tables, func(table batch.Looked) bool {
		_, found := survey.Named(table, request.Name)
		return found || table.Problem != nil
	})
	if len(mayHaveIt) == 0 {
		return result, NoSuchCheckpoint(request.Project, request.Name)
	}
	for _, table := range mayHaveIt {
		hold, found := survey.Named(table, request.Name)
		if err := hold.checkConfirmed(ctx, project, request.Confirm); found && err != nil {
			return result, s.Guard.ProjectOperation(ctx, audit.ActionRelease, project, request.Reason).Finish(ctx, err)
		}
	}
	result.Tables, err = batch.Run(ctx, mayHaveIt, batch.Work[batch.Outcome]{
		Step:   say.Text("Going through the tables"),
		Status: batch.StatusReleased,
		Do: func(table batch.Looked, line *batch.Outcome) error {
			if table.Problem != nil {
				return table.Problem
			}
			hold, _ := survey.Named(table, request.Name)
			line.SnapshotID = hold.SnapshotID
			_, err := s.ReleaseHold(ctx, ReleaseRequest{Table: table.Table.Ref(), Name: request.Name, Reason: request.Reason, Confirm: request.Confirm})
			return err
		},
	})
	return result, err
}

// NoSuchCheckpoint is the error for a name that no table of a project has.
func NoSuchCheckpoint(project, name string) error {
	return errs.New(errs.NotFound, "no table of project %q has a hold named %q; look at the tables' snapshots for their labels", project, name)
}

// CheckpointSummary is a checkpoint made from this workspace or its team.
type CheckpointSummary struct {
	Name      string    `json:"name"`
	CreatedAt time.Time `json:"created_at"`
	// Actor and Computer are as in a Hold.
	Actor    string `json:"actor,omitempty"`
	Computer string `json:"computer,omitempty"`
	// Tables counts the tables that it holds, and LostTables those whose hold was lost, as of their last looks.
	Tables     int `json:"tables"`
	LostTables int `json:"lost_tables"`
}

// Checkpoints lists a project's checkpoints, newest first. It asks the server only for the team's.
func (s *Service) Checkpoints(ctx context.Context, project string) ([]CheckpointSummary, error) {
	s.Workspace.CatchUp(ctx, project)
	var holds []catalog.Hold
	err := s.Workspace.Catalog.View(ctx, func(tx *catalog.Tx) error {
		for _, table := range tx.Tables(project) {
			holds = append(holds, tx.Holds(project, table.Name)...)
		}
		_, err := workspace.FindProject(tx, project)
		return err
	})
	checkpoints := []CheckpointSummary{}
	for _, hold := range lists.Where(holds, func(hold catalog.Hold) bool { return hold.Checkpoint }) {
		i := slices.IndexFunc(checkpoints, func(c CheckpointSummary) bool { return c.Name == hold.Name })
		if i < 0 {
			i = len(checkpoints)
			checkpoints = append(checkpoints, CheckpointSummary{Name: hold.Name, CreatedAt: hold.CreatedAt, Actor: hold.Actor, Computer: hold.Computer})
		}
		if hold.Lost.IsZero() {
			checkpoints[i].Tables++
		} else {
			checkpoints[i].LostTables++
		}
	}
	slices.SortFunc(checkpoints, func(a, b CheckpointSummary) int { return b.CreatedAt.Compare(a.CreatedAt) })
	return checkpoints, err
}
