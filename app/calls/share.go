package calls

import (
	"context"

	"lookback/app"
	"lookback/app/keep"
	"lookback/app/projects"
)

func shareOperations() []*Operation {
	return []*Operation{
		define(Operation{
			Name: "share_project", Route: "POST " + projectPath + "/share", Title: "Share a project with the team", Effect: Adds,
			Description: "Creates a table on the project's server, and keeps the lock, holds, settings and audit log there for everyone who uses Lookback. " +
				"Call it with dry_run first, and show the person you work for what it creates and which grants it needs.",
		}, shareProject),
		define(Operation{
			Name: "unshare_project", Route: "POST " + projectPath + "/unshare", Title: "Stop sharing a project", Effect: Destroys,
			Description: "Ends the sharing for the whole team. Each workspace keeps what was shared, but no longer obeys the others. " +
				"Call this only when the person you work for asks for it.",
		}, unshareProject),
		define(Operation{
			Name: "apply_retention_on_server", Route: "POST " + projectPath + "/retention/on-server", Title: "Apply the retention on the server", Effect: Destroys,
			Description: "Sets each table's own retention on the server to Lookback's. A shorter one lets other tools remove history sooner, " +
				"so first call it with dry_run and show the list to the person you work for.",
		}, applyRetentionOnServer),
	}
}

func shareProject(ctx context.Context, a *app.App, in struct {
	InProject
	WithDryRun
}) (projects.Sharing, error) {
	return a.Projects.Share(ctx, in.Project, in.DryRun)
}

func unshareProject(ctx context.Context, a *app.App, in struct {
	InProject
	EndingALock
}) (projects.Sharing, error) {
	return a.Projects.Unshare(ctx, in.Project, in.Confirm)
}

func applyRetentionOnServer(ctx context.Context, a *app.App, in struct {
	InProject
	Table   string `json:"only_table,omitempty" maxLength:"255" doc:"The only table to set. Default: all."`
	Confirm string `json:"confirm,omitempty" maxLength:"255" doc:"The project's name, which it takes to shorten what the server keeps."`
	WithReason
	WithDryRun
}) (keep.OnServer, error) {
	return a.Keep.RetentionOnServer(ctx, keep.OnServerRequest{Project: in.Project, Table: in.Table, Confirm: in.Confirm, Reason: in.Reason, DryRun: in.DryRun})
}
