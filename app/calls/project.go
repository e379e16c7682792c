package calls

import (
	"context"

	"lookback/app"
	"lookback/app/keep"
	"lookback/app/projects"
	"lookback/engines/errs"
)

func projectOperations() []*Operation {
	return []*Operation{
		define(Operation{
			Name: "list_projects", Route: "GET /v1/projects", Title: "List projects", List: "projects",
			Description: "Lists the projects, each with its lock, default retention and nightly cleanup. Start here.",
		}, listProjects),
		define(Operation{
			Name: "lock_project", Route: "POST " + projectPath + "/lock", Title: "Lock a project", Effect: Adds,
			Description: "Makes a project refuse all that changes data or gives up history. " +
				"The lock binds this workspace, or everyone who uses Lookback if the project is shared. It never binds other SQL clients.",
		}, lockProject),
		define(Operation{
			Name: "unlock_project", Route: "POST " + projectPath + "/unlock", Title: "Unlock a project", Effect: Destroys,
			Description: "Removes a project's lock. Someone locked it on purpose: call this only when the person you work for asks for it, " +
				"never to get past project_locked.",
		}, unlockProject),
		define(Operation{
			Name: "get_retention", Route: "GET " + tablePath + "/retention", Title: "Show a table's retention",
			Description: "Gives a table's retention, its oldest restorable point, and what its history and each hold cost in storage.",
		}, getRetention),
		define(Operation{
			Name: "set_table_retention", Route: "PUT " + tablePath + "/retention", Title: "Set a table's retention", Effect: Destroys,
			Description: "Gives a table a longer retention than its project's, or has it inherit that. Lowering it lets the next cleanup remove history for good.",
		}, setTableRetention),
		define(Operation{
			Name: "set_project_retention", Route: "PUT " + projectPath + "/retention", Title: "Set a project's retention", Effect: Destroys,
			Description: "Sets how long a project's snapshots are kept after they stop being current. Lowering it lets the next cleanup remove history for good.",
		}, setProjectRetention),
		define(Operation{
			Name: "cleanup_project", Route: "POST " + projectPath + "/cleanup", Title: "Remove expired snapshots", Effect: Destroys,
			Description: "Removes FOR GOOD the snapshots that no retention or hold keeps. It cannot be undone, so first call it with dry_run " +
				"and show the list to the person you work for.",
		}, cleanupProject),
		define(Operation{
			Name: "set_nightly_cleanup", Route: "PUT " + projectPath + "/nightly-cleanup", Title: "Turn the nightly cleanup on or off", Effect: Destroys,
			Description: "Has cleanup_project run every night, or stops that. Turning it on returns its dry run, to show to the person you work for, " +
				"and removes nothing before the next night.",
		}, setNightly),
	}
}

type projectPage struct {
	projects.ProjectList
	More bool `json:"more"`
}

func listProjects(ctx context.Context, a *app.App, in ListPage) (page projectPage, err error) {
	page.ProjectList, err = a.Projects.ListFresh(ctx)
	page.Projects, page.More = pageOf(page.Projects, in)
	return page, err
}

// EndingALock confirms what would end somebody else's lock.
type EndingALock struct {
	Confirm string `json:"confirm,omitempty" maxLength:"255" doc:"The project's name, if somebody else locked it. Give it only when the person you work for says so."`
}

func lockProject(ctx context.Context, a *app.App, in struct {
	InProject
	WithReason
}) (projects.Project, error) {
	return a.Projects.Lock(ctx, projects.LockRequest{Project: in.Project, Locked: true, Reason: in.Reason})
}

func unlockProject(ctx context.Context, a *app.App, in struct {
	InProject
	WithReason
	EndingALock
}) (projects.Project, error) {
	return a.Projects.Lock(ctx, projects.LockRequest{Project: in.Project, Reason: in.Reason, Confirm: in.Confirm})
}

func getRetention(ctx context.Context, a *app.App, in OnTable) (keep.Storage, error) {
	return a.Keep.Storage(ctx, in.ref())
}

func setTableRetention(ctx context.Context, a *app.App, in struct {
	OnTable
	Days    *int `json:"days,omitempty" minimum:"1" maximum:"90" doc:"At least the project's retention."`
	Inherit bool `json:"inherit,omitempty" doc:"Use the project's retention, instead of days."`
}) (keep.Storage, error) {
	if in.Inherit == (in.Days != nil) {
		return keep.Storage{}, errs.New(errs.BadInput, "a table's retention is either its own or inherited; give days, or set inherit to true")
	}
	if err := a.Keep.SetTableRetention(ctx, in.ref(), in.Days); err != nil {
		return keep.Storage{}, err
	}
	return a.Keep.Storage(ctx, in.ref())
}

func setProjectRetention(ctx context.Context, a *app.App, in struct {
	InProject
	Days int `json:"days" minimum:"1" maximum:"90" doc:"The default for the project's tables."`
}) (projects.Project, error) {
	return a.Keep.SetProjectRetention(ctx, in.Project, in.Days)
}

func cleanupProject(ctx context.Context, a *app.App, in struct {
	InProject
	WithDryRun
}) (keep.Cleanup, error) {
	return a.Keep.Cleanup(ctx, in.Project, in.DryRun)
}

func setNightly(ctx context.Context, a *app.App, in struct {
	InProject
	On bool `json:"on" doc:"Whether the nightly cleanup runs."`
}) (keep.Cleanup, error) {
	return a.Keep.SetNightly(ctx, in.Project, in.On)
}
