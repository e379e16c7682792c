package keep

import (
	"cmp"
	"context"
	"slices"
	"time"

	"lookback/app/audit"
	"lookback/app/batch"
	"lookback/app/guard"
	"lookback/app/history"
	"lookback/app/naming"
	"lookback/app/retention"
	"lookback/catalog"
	"lookback/engines"
	"lookback/engines/errs"
	"lookback/engines/say"
)

// OnServerRequest asks for tables' retention to become the server's own setting, which other tools' cleanups go by.
type OnServerRequest struct {
	Project string
	// Table, if set, is the only one.
	Table string
	// Days, if set, first becomes the table's retention, or else the project's. 0 makes a table inherit.
	Days   *int
	DryRun bool
	// Confirm is the project's name, which it takes to shorten what the server keeps.
	Confirm string
	Reason  string
}

// OnServer is the result of RetentionOnServer. It is returned beside a PartialFailure too.
type OnServer struct {
	Project string          `json:"project"`
	DryRun  bool            `json:"dry_run"`
	Tables  []TableOnServer `json:"tables"`
	// Shortens is whether the server would keep some table's snapshots for less long.
	Shortens bool           `json:"shortens"`
	Notes    []say.Sentence `json:"notes"`
}

// TableOnServer is the change to one table's setting.
type TableOnServer struct {
	batch.Outcome
	// FromHours is null where the server does not say.
	FromHours *int `json:"from_hours"`
	ToHours   int  `json:"to_hours"`
	// Exposed counts the snapshots that other tools' cleanups could take afterwards, and not before.
	Exposed  int  `json:"exposed"`
	Shortens bool `json:"shortens"`
}

// StatusSet is the status of a table whose setting was changed, or would be.
const StatusSet = "set"

// RetentionOnServer sets each table's retention on its server to Lookback's. It removes no snapshot.
func (s *Service) RetentionOnServer(ctx context.Context, request OnServerRequest) (OnServer, error) {
	result := OnServer{Project: request.Project, DryRun: request.DryRun, Tables: []TableOnServer{}, Notes: []say.Sentence{}}
	survey, err := s.surveyOnServer(ctx, request)
	if err != nil {
		return result, err
	}
	work := batch.Work[TableOnServer]{
		Step:   say.Text("Going through the tables"),
		Status: StatusSet,
		Do: func(table batch.Looked, line *TableOnServer) error {
			if table.Problem != nil {
				return table.Problem
			}
			return line.plan(ctx, table.Table, request)
		},
	}
	result.Tables, err = batch.Run(ctx, survey.Tables, work)
	result.Shortens = slices.ContainsFunc(result.Tables, func(line TableOnServer) bool { return line.Shortens })
	if result.Shortens {
		result.Notes = append(result.Notes, say.Text("With a shorter setting, other tools' cleanups can remove snapshots sooner. A tag saves only its own snapshot from them."))
	}
	if request.DryRun {
		return result, err
	}
	if result.Shortens {
		if err := s.checkShortening(survey.Tables[0].Table.Source.Project, request); err != nil {
			return result, s.Guard.Refuse(ctx, guard.Request{Action: audit.ActionServerRetention, Table: naming.TableRef{Project: request.Project}, Reason: request.Reason}, err)
		}
	}
	if err := s.setDays(ctx, request); err != nil {
		return result, err
	}
	planned := result.Tables
	work.Do = func(table batch.Looked, line *TableOnServer) error {
		i := slices.IndexFunc(planned, func(other TableOnServer) bool { return other.Name == line.Name })
		if planned[i].Status != StatusSet {
			*line = planned[i]
			return nil
		}
		return s.setOnServer(ctx, table.Table.Ref(), request, line)
	}
	result.Tables, err = batch.Run(ctx, survey.Tables, work)
	return result, err
}

func (s *Service) surveyOnServer(ctx context.Context, request OnServerRequest) (Survey, error) {
	if err := naming.CheckReason(request.Reason); err != nil {
		return Survey{}, err
	}
	if days := request.Days; days != nil && (*days != 0 || request.Table == "") {
		if err := retention.CheckDays(*days); err != nil {
			return Survey{}, err
		}
	}
	in, err := s.Workspace.OpenProject(ctx, request.Project)
	if err != nil {
		return Survey{}, err
	}
	if _, canSet := in.Engine.(engines.RetentionSetter); !canSet {
		return Survey{}, cmp.Or(in.CheckOnline(),
			errs.New(errs.Unsupported, "project %q has no server whose retention Lookback can set; its own retention is all that applies", request.Project))
	}
	if request.Table == "" {
		return TakeSurvey(ctx, s.Workspace, in)
	}
	return TakeSurvey(ctx, s.Workspace, in, request.Table)
}

func (s *Service) setDays(ctx context.Context, request OnServerRequest) (err error) {
	table := naming.TableRef{Project: request.Project, Name: request.Table}
	switch {
	case request.Days == nil:
	case request.Table == "":
		_, err = s.SetProjectRetention(ctx, request.Project, *request.Days)
	case *request.Days == 0:
		err = s.SetTableRetention(ctx, table, nil)
	default:
		err = s.SetTableRetention(ctx, table, request.Days)
	}
	return err
}

func (s *Service) checkShortening(project catalog.Project, request OnServerRequest) error {
	return cmp.Or(s.Guard.Admit(audit.ActionRetention, project), naming.CheckConfirmation(request.Confirm, project.Name))
}

func (request OnServerRequest) retentionOf(t *history.Table) time.Duration {
	project, table := t.Source.Project, t.Record
	switch {
	case request.Days == nil:
	case request.Table == "":
		project.RetentionDays = *request.Days
	default:
		table.RetentionDays = *request.Days
	}
	return time.Duration(retention.Days(project, table)) * retention.Day
}

func (line *TableOnServer) plan(ctx context.Context, t *history.Table, request OnServerRequest) error {
	from, to := t.Info.Retention, request.retentionOf(t)
	line.ToHours = int(to.Hours())
	if from > 0 {
		line.FromHours = new(int(from.Hours()))
	}
	switch none := t.CheckHistory(); {
	case none != nil && !t.NeverWritten():
		line.Skip(say.Of(none))
	case !t.Info.Abilities.NoRaise.IsZero():
		line.Skip(t.Info.Abilities.NoRaise)
	case t.Record.RaisedFrom != nil:
		line.Skip(say.Text("a hold keeps its retention raised; apply this again once that is released"))
	case t.Info.RetentionSetting == t.Source.Engine.(engines.RetentionSetter).RetentionSetting(to):
		line.Skip(say.Text("the server has that setting already"))
	case to < from || from == 0:
		return line.countExposed(ctx, t, from, to)
	}
	return nil
}

// countExposed is for a setting that is shorter, or that takes the place of one which the server does not tell.
func (line *TableOnServer) countExposed(ctx context.Context, t *history.Table, from, to time.Duration) error {
	line.Shortens = to < from
	if t.NeverWritten() {
		return nil
	}
	listed, err := t.List(ctx, 0)
	for _, snapshot := range listed {
		age := t.Now().Sub(snapshot.Time)
		if snapshot.ID != t.Info.CurrentID() && age > to && (from == 0 || age <= from) {
			line.Exposed++
		}
	}
	line.Shortens = line.Shortens || line.Exposed > 0
	return err
}

// setOnServer plans again under the table's lock, as a hold may have raised the retention since.
func (s *Service) setOnServer(ctx context.Context, table naming.TableRef, request OnServerRequest, line *TableOnServer) error {
	asked := guard.Request{Action: audit.ActionServerRetention, Table: table, Reason: request.Reason}
	return s.Guard.OnTable(ctx, asked, guard.Steps{Run: func(t *history.Table, op *guard.Operation) error {
		if err := line.plan(ctx, t, request); err != nil || line.Status != StatusSet {
			op.NoOp = true
			return err
		}
		if line.Shortens || line.FromHours == nil {
			op.AdmitAs = audit.ActionRetention
		}
		if line.Shortens {
			if err := s.checkShortening(t.Source.Project, request); err != nil {
				return err
			}
		}
		setter := t.Source.Engine.(engines.RetentionSetter)
		op.RetentionSetting = setter.RetentionSetting(request.retentionOf(t))
		op.Entry.Detail = say.Text("the server's retention was set to %d hours", line.ToHours)
		if line.FromHours != nil {
			op.Entry.Detail = say.Text("the server's retention in hours went from %d to %d", *line.FromHours, line.ToHours)
		}
		if err := op.Begin(ctx, nil); err != nil {
			return err
		}
		return setter.SetRetention(context.WithoutCancel(ctx), t.Record.Physical, op.RetentionSetting)
	}})
}

func recoverServerRetention(_ context.Context, t *history.Table, intent catalog.Intent) (guard.Finding, error) {
	return guard.HappenedIf(t.Info.RetentionSetting == intent.RetentionSetting), nil
}
