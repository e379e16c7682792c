// Package app opens a workspace and wires up the packages below it, which hold every rule. The desktop app, the CLI,
// REST and MCP each hold an App, and the results of its services are their JSON.
package app

import (
	"context"
	"slices"

	"lookback/app/access"
	"lookback/app/ask"
	"lookback/app/audit"
	"lookback/app/browse"
	"lookback/app/change"
	"lookback/app/files"
	"lookback/app/guard"
	"lookback/app/health"
	"lookback/app/keep"
	"lookback/app/notes"
	"lookback/app/projects"
	"lookback/app/repair"
	"lookback/app/report"
	"lookback/app/workspace"
)

// App is one open workspace. It is safe for concurrent use, and other processes may have the same workspace open.
type App struct {
	Workspace *workspace.Workspace
	Guard     *guard.Guard
	Audit     *audit.Log
	Access    *access.Service
	Projects  *projects.Service
	Browse    *browse.Service
	Notes     *notes.Service
	Change    *change.Service
	Keep      *keep.Service
	Health    *health.Service
	Repair    *repair.Service
	Report    *report.Service
	Files     *files.Service
	Ask       *ask.Service
}

// Open opens a workspace, and makes it if need be.
func Open(ctx context.Context, config workspace.Config) (*App, error) {
	w, err := workspace.Open(ctx, config)
	if err != nil {
		return nil, err
	}
	g := guard.New(w, slices.Concat(change.Kinds, keep.Kinds, files.Kinds)...)
	w.Settle = g.SettleProject
	w.Audit.Settle = g.Settle

	a := &App{Workspace: w, Guard: g, Audit: w.Audit}
	a.Access = &access.Service{Workspace: w, Guard: g}
	a.Projects = &projects.Service{Workspace: w, Guard: g}
	a.Browse = &browse.Service{Workspace: w}
	a.Notes = &notes.Service{Workspace: w}
	a.Change = &change.Service{Workspace: w, Guard: g}
	a.Keep = &keep.Service{Workspace: w, Guard: g, Projects: a.Projects}
	a.Health = &health.Service{Workspace: w, Projects: a.Projects, Keep: a.Keep}
	a.Repair = &repair.Service{Workspace: w, Guard: g, Change: a.Change, Keep: a.Keep, Health: a.Health}
	a.Report = &report.Service{Workspace: w, Health: a.Health}
	a.Files = &files.Service{Workspace: w, Guard: g, Browse: a.Browse}
	a.Ask = ask.New(w, a.Browse, a.Files)
	return a, nil
}

// Close ends the connections and removes temporary files.
func (a *App) Close() error { return a.Workspace.Close() }
