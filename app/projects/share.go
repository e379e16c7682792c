package projects

import (
	"context"
	"slices"
	"strings"

	"lookback/app/audit"
	"lookback/app/guard"
	"lookback/app/naming"
	"lookback/app/source"
	"lookback/app/team"
	"lookback/catalog"
	"lookback/engines"
	"lookback/engines/errs"
	"lookback/engines/say"
)

// Sharing is the result of Share or Unshare, or the plan of a Share.
type Sharing struct {
	Project string `json:"project"`
	DryRun  bool   `json:"dry_run"`
	// Shared is whether the project is shared now, and NoOp whether it was as asked already.
	Shared bool `json:"shared"`
	NoOp   bool `json:"no_op"`
	// Table is where the server keeps the state.
	Table string `json:"table"`
	// Grants and Brings are set by Share.
	Grants  *engines.SharingGrants `json:"grants,omitempty"`
	Brings  *team.Brought          `json:"brings,omitempty"`
	Message say.Sentence           `json:"message"`
	// Plan says what sharing creates, moves and needs, and Notes what else to know.
	Plan  []say.Sentence `json:"plan,omitempty"`
	Notes []say.Sentence `json:"notes"`
}

// Share has the project's server keep its lock, holds, settings and audit entries for everyone who connects to it.
func (s *Service) Share(ctx context.Context, name string, dryRun bool) (Sharing, error) {
	result := Sharing{Project: name, DryRun: dryRun, Table: engines.SharedTable, Notes: []say.Sentence{LockScope(true)}}
	in, sharer, err := s.openSharer(ctx, name)
	if err != nil {
		return result, err
	}
	if err := s.planSharing(ctx, sharer, &result); err != nil {
		return result, err
	}
	_, unreadable := s.Workspace.Team.Read(ctx, in)
	result.Shared = in.Project.Shared
	result.NoOp = result.Shared && unreadable == nil
	switch {
	case result.NoOp:
		result.Plan = nil
		result.Message = say.Text("Project %s is shared already.", name)
	case dryRun:
		result.Message = say.Text("This was a dry run: nothing was created.")
	default:
		result.Message = say.Text("Project %s is shared. Every workspace that connects to it now has the same lock, holds and audit log.", name)
	}
	if dryRun {
		return result, nil
	}
	err = s.Workspace.Team.Begin(ctx, in)
	if needed := slices.Concat(result.Grants.Create, result.Grants.Write); errs.Is(err, errs.AccessDenied) && len(needed) > 0 {
		err = errs.New(errs.AccessDenied, "%w; sharing needs these grants: %s", err, strings.Join(needed, "; "))
	}
	result.Shared = result.Shared || err == nil
	return result, err
}

func (s *Service) openSharer(ctx context.Context, name string) (*source.Source, engines.Sharer, error) {
	in, err := s.Workspace.OpenProject(ctx, name)
	if err != nil {
		return nil, nil, err
	}
	if !in.IsServer() {
		return nil, nil, errs.New(errs.Unsupported, "project %q is not on a server, so it cannot be shared; share a project on Databend, StarRocks or Iceberg", name)
	}
	if err := in.CheckOnline(); err != nil {
		return nil, nil, err
	}
	sharer, canShare := in.Engine.(engines.Sharer)
	if !canShare {
		return nil, nil, errs.New(errs.Unsupported, "project %q is on %s, where Lookback cannot keep a team's state; share a project on Databend, StarRocks or Iceberg", name, in.Project.URL().Scheme)
	}
	return in, sharer, nil
}

func (s *Service) planSharing(ctx context.Context, sharer engines.Sharer, result *Sharing) error {
	grants, err := sharer.SharingGrants(ctx)
	if err != nil {
		return err
	}
	brings, err := s.Workspace.Team.Count(ctx, result.Project)
	result.Grants = &grants
	result.Brings = &brings
	result.Plan = []say.Sentence{
		say.Text("Sharing creates one table in the project's database, %s, and nothing else.", engines.SharedTable),
		say.Text("That table gets this workspace's lock, retention, holds and checkpoints (%d), keys (%d), accepted writes (%d), notes (%d) and audit entries (%d).",
			brings.Holds, brings.Keys, brings.Accepted, brings.Notes, brings.AuditEntries),
	}
	result.Plan = append(result.Plan, describeGrants(grants)...)
	return err
}

func describeGrants(grants engines.SharingGrants) []say.Sentence {
	if len(grants.Create) == 0 {
		return []say.Sentence{say.Text("This account must be allowed to create a table there. Every account must then be allowed to read that table and its files, and to write to them before it can change anything.")}
	}
	return []say.Sentence{
		say.Text("To create it, this account needs: GRANT %s", strings.Join(grants.Create, "; ")),
		say.Text("To change anything, every account then needs: GRANT %s", strings.Join(grants.Write, "; ")),
		say.Text("To see the team's lock, holds and log, an account needs: GRANT %s", strings.Join(grants.Read, "; ")),
	}
}

// Unshare ends the sharing for everyone. Each workspace keeps the team's state as its own. Under somebody else's lock
// it needs the project's name as confirmation, since newcomers would no longer be bound.
func (s *Service) Unshare(ctx context.Context, name, confirm string) (Sharing, error) {
	result := Sharing{Project: name, Table: engines.SharedTable, Notes: []say.Sentence{}}
	in, err := s.Workspace.OpenProject(ctx, name)
	if err != nil {
		return result, err
	}
	if !in.Project.Shared {
		result.NoOp = true
		result.Message = say.Text("Project %s is not shared.", name)
		_, err = s.Workspace.Team.Read(ctx, in)
		return result, err
	}
	err = in.CheckOnline()
	if err == nil {
		err = s.Workspace.Team.End(ctx, in, func(record catalog.Project) error { return checkLockConfirmed(ctx, record, confirm) })
	}
	if err != nil {
		result.Shared = true
		return result, s.Guard.Refuse(ctx, guard.Request{Action: audit.ActionUnshare, Table: naming.TableRef{Project: name}}, err)
	}
	result.Message = say.Text("Project %s is no longer shared. Each workspace keeps the lock, the holds, the settings and the audit log as its own.", name)
	result.Notes = append(result.Notes,
		say.Text("Table %s stays on the server, so that colleagues can read it to its end. It can be dropped once each of them has connected.", engines.SharedTable))
	return result, nil
}
