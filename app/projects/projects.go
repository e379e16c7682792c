// Package projects adds, connects, locks, shares and removes projects. It never looks at their tables.
package projects

import (
	"context"
	"time"

	"lookback/app/audit"
	"lookback/app/guard"
	"lookback/app/lists"
	"lookback/app/naming"
	"lookback/app/retention"
	"lookback/app/workspace"
	"lookback/catalog"
	"lookback/engines"
	"lookback/engines/errs"
	"lookback/engines/say"
)

// Service keeps a workspace's projects.
type Service struct {
	Workspace *workspace.Workspace
	Guard     *guard.Guard
}

// Project is a named group of tables.
type Project struct {
	Name string `json:"name"`
	// Kind is local, bundle, or the scheme of the URL.
	Kind string `json:"kind"`
	URL  string `json:"url,omitempty"`
	// Catalog is the URL of the Iceberg catalog that a StarRocks project names.
	Catalog       string    `json:"catalog,omitempty"`
	Locked        bool      `json:"locked"`
	RetentionDays int       `json:"retention_days"`
	Nightly       bool      `json:"nightly"`
	SeenAt        time.Time `json:"seen_at,omitzero"`
	// Shared is whether its server keeps its lock, holds and audit log for a team.
	Shared bool `json:"shared"`
	// Lock is set for a locked project, unless it was locked before that was recorded.
	Lock *Lock `json:"lock,omitempty"`
	// Connection is nil unless the project is on a server.
	Connection *engines.Connection `json:"-"`
	Notes      []say.Sentence      `json:"notes,omitempty"`
}

// The kinds of project that have no server.
const (
	KindLocal  = "local"
	KindBundle = "bundle"
)

func describe(record catalog.Project) Project {
	project := Project{
		Name:          record.Name,
		Kind:          KindLocal,
		Locked:        record.Locked,
		RetentionDays: record.RetentionDays,
		Nightly:       record.Nightly,
		SeenAt:        record.SeenAt,
		Shared:        record.Shared,
		Lock:          describeLock(record),
		Connection:    record.Connection,
	}
	switch {
	case record.Bundle:
		project.Kind = KindBundle
	case record.Connection != nil:
		project.URL = record.Connection.URL
		project.Catalog = record.Connection.Catalog
		project.Kind = record.URL().Scheme
	}
	return project
}

// ProjectList is the projects, by name.
type ProjectList struct {
	Projects []Project `json:"projects"`
}

// List lists the projects. It asks no server.
func (s *Service) List(ctx context.Context) (ProjectList, error) {
	records, err := catalog.Read(ctx, s.Workspace.Catalog, (*catalog.Tx).Projects)
	return ProjectList{Projects: lists.Map(records, describe)}, err
}

// ListFresh is List after reading what colleagues have done.
func (s *Service) ListFresh(ctx context.Context) (ProjectList, error) {
	s.Workspace.CatchUp(ctx)
	return s.List(ctx)
}

// Find describes one project. It asks no server.
func (s *Service) Find(ctx context.Context, name string) (Project, error) {
	record, err := s.Workspace.Project(ctx, name)
	return describe(record), err
}

// Request describes a project to add, or the new connection of one.
type Request struct {
	Name string
	// Connection is nil for a local project.
	Connection *engines.Connection
	// Password, if set, goes to the OS keyring, or is kept until this process ends where there is none.
	Password *string
	// CatalogPassword is the same for the connection's Catalog.
	CatalogPassword *string
	// SkipTest saves a connection without trying it.
	SkipTest bool
}

// Add adds a local project, or one on a server that it has first connected to.
func (s *Service) Add(ctx context.Context, request Request) (Project, error) {
	if err := naming.CheckProject(request.Name); err != nil {
		return Project{}, err
	}
	checkFree := func(tx *catalog.Tx) error { return CheckFree(tx, request.Name) }
	if err := s.Workspace.Catalog.View(ctx, checkFree); err != nil {
		return Project{}, err
	}
	record := catalog.Project{Name: request.Name, ID: engines.NewID(), RetentionDays: retention.MinDays}
	notes, err := s.connect(ctx, &record, request)
	if err != nil {
		return Project{}, err
	}
	err = s.Workspace.Catalog.Update(ctx, func(tx *catalog.Tx) error {
		if err := checkFree(tx); err != nil {
			return err
		}
		tx.PutProject(record)
		return nil
	})
	if err == nil && record.Connection != nil && !request.SkipTest {
		record, notes = s.joinTeam(ctx, record, notes)
	}
	added := describe(record)
	added.Notes = notes
	return added, err
}

// joinTeam finds out whether a new project is shared. If that fails, its first use does.
func (s *Service) joinTeam(ctx context.Context, record catalog.Project, notes []say.Sentence) (catalog.Project, []say.Sentence) {
	in, err := s.Workspace.OpenProject(ctx, record.Name)
	if err != nil || !in.Project.Shared {
		return record, notes
	}
	return in.Project, append(notes, say.Text("This project is shared: its lock, holds and audit log are the whole team's."))
}

// CheckFree refuses a name that a project has.
func CheckFree(tx *catalog.Tx, name string) error {
	if _, taken := tx.Project(name); taken {
		return errs.New(errs.AlreadyExists, "there is already a project %q; choose another name", name)
	}
	return nil
}

// Edit changes a project's record and audits that, in one transaction. An error from edit leaves both undone.
// In a shared project, edit may run more than once.
func (s *Service) Edit(ctx context.Context, name, action string, edit func(*catalog.Project) (detail say.Sentence, err error)) (Project, error) {
	return s.edit(ctx, name, action, "", edit)
}

func (s *Service) edit(ctx context.Context, name, action, reason string, edit func(*catalog.Project) (say.Sentence, error)) (Project, error) {
	w, now := s.Workspace, s.Workspace.Now()
	var record catalog.Project
	change := func(tx *catalog.Tx) (err error) {
		record, err = workspace.FindProject(tx, name)
		if err != nil {
			return err
		}
		detail, err := edit(&record)
		if err != nil {
			return err
		}
		tx.PutProject(record)
		entry := w.Audit.NewEntry(ctx, action, record, "")
		entry.Time = now
		entry.Reason = reason
		w.Audit.Done(tx, entry, detail)
		return nil
	}
	var err error
	if audit.IsPrivate(action) {
		err = w.Catalog.Update(ctx, change)
	} else {
		err = w.Team.Decide(ctx, name, change)
	}
	return describe(record), err
}
