// Package workspace is one folder of Lookback's: its catalog, its store and its connections. It opens projects and
// tables by name, and with each look at a table records what happened to it since the last.
package workspace

import (
	"context"
	"errors"
	"path/filepath"
	"strings"
	"time"

	"lookback/app/audit"
	"lookback/app/lists"
	"lookback/app/naming"
	"lookback/app/source"
	"lookback/app/team"
	"lookback/catalog"
	"lookback/engines"
	"lookback/engines/errs"
	"lookback/engines/say"
	"lookback/preview/duck"
	"lookback/preview/store"
)

// Workspace is safe for concurrent use, and other processes may have the same folder open.
type Workspace struct {
	// Home is the workspace's folder.
	Home    string
	Catalog *catalog.Catalog
	DB      *duck.DB
	Store   *store.Store
	Links   *source.Links
	Secrets source.Secrets
	Audit   *audit.Log
	Team    *team.Team
	Now     func() time.Time
	// Settle learns the outcomes of a project's interrupted operations. Opening a project that has some calls it.
	Settle func(context.Context, *source.Source) error
}

// Open opens a workspace, and makes it if need be. The caller sets the two Settle functions.
func Open(ctx context.Context, config Config) (*Workspace, error) {
	config = config.withDefaults()
	home, err := prepareHome(config.Home)
	if err != nil {
		return nil, err
	}
	w := &Workspace{Home: home, Secrets: source.Secrets{Keyring: config.Keyring, Folder: config.SecretFolder}}
	w.Now = func() time.Time { return config.Now().UTC().Truncate(time.Millisecond) }
	w.Catalog, err = catalog.Open(ctx, home, config.Disk)
	if err != nil {
		return nil, err
	}
	w.DB = duck.New(duck.Config{TempRoot: filepath.Join(home, "tmp"), MemoryLimit: config.MemoryLimit, Threads: config.Threads})
	w.Store, err = store.Open(filepath.Join(home, storeFolder), w.DB, config.Disk)
	if err != nil {
		return nil, err
	}
	w.Audit = &audit.Log{Catalog: w.Catalog, Now: w.Now}
	w.Links = &source.Links{
		Catalog:   w.Catalog,
		Passwords: &source.Passwords{Keyring: config.Keyring, Ask: config.AskPassword},
		NewEngine: func(project catalog.Project, passwords engines.Passwords) (engines.Engine, error) {
			return config.NewEngine(project, passwords, w.Catalog, w.Store, w.Now)
		},
	}
	w.Team = &team.Team{Catalog: w.Catalog, Links: w.Links, Audit: w.Audit, Home: home, LeaseTerm: config.LeaseTerm}
	w.Audit.Team = w.Team
	w.Audit.CatchUp = w.CatchUp
	return w, nil
}

// Close ends the connections and removes temporary files.
func (w *Workspace) Close() error { return errors.Join(w.DB.Close(), w.Links.Close()) }

// Revision grows whenever any process changes the workspace. It is cheap enough to poll.
func (w *Workspace) Revision(ctx context.Context) (uint64, error) {
	return catalog.Read(ctx, w.Catalog, (*catalog.Tx).Revision)
}

// Versions lists the versions in the store that the catalog points at. The store calls it under its own lock.
func (w *Workspace) Versions(ctx context.Context) func() ([]string, error) {
	return func() ([]string, error) { return catalog.Read(ctx, w.Catalog, (*catalog.Tx).Versions) }
}

// RemoveUnusedFiles removes the stored files that nothing needs.
func (w *Workspace) RemoveUnusedFiles(ctx context.Context) (store.Freed, error) {
	return w.Store.Collect(ctx, w.Versions(ctx))
}

// FindProject finds a project's record, or names the projects that there are.
func FindProject(tx *catalog.Tx, name string) (catalog.Project, error) {
	project, found := tx.Project(name)
	if found {
		return project, nil
	}
	names := lists.Map(tx.Projects(), func(other catalog.Project) string { return other.Name })
	return project, errs.New(errs.NotFound, "there is no project %q; add it, or use one of: %s", name, say.QuoteList(names, 20))
}

// Project is FindProject in a transaction of its own.
func (w *Workspace) Project(ctx context.Context, name string) (project catalog.Project, err error) {
	err = w.Catalog.View(ctx, func(tx *catalog.Tx) (err error) {
		project, err = FindProject(tx, name)
		return err
	})
	return project, err
}

// OpenProject opens a project for one use case, and reads its shared state if it has one.
func (w *Workspace) OpenProject(ctx context.Context, name string) (*source.Source, error) {
	var project catalog.Project
	var unfinished bool
	read := func(tx *catalog.Tx) (err error) {
		project, err = FindProject(tx, name)
		unfinished = len(tx.UnsettledIn(name))+len(tx.Sweeps(name))+len(tx.Groups(name)) > 0
		return err
	}
	if err := w.Catalog.View(ctx, read); err != nil {
		return nil, err
	}
	from, err := w.Links.Open(ctx, project)
	if err != nil {
		return nil, err
	}
	from = w.Team.CatchUp(ctx, from)
	if from.Project.Shared {
		err = w.Catalog.View(ctx, read)
	}
	if err == nil && unfinished {
		err = w.Settle(ctx, from)
	}
	return from, err
}

// ParseTable reads name or project/name. A name with a slash in it may stand alone if project local has such a table.
func (w *Workspace) ParseTable(ctx context.Context, text string) (naming.TableRef, error) {
	local := naming.TableRef{Project: naming.LocalProject, Name: text}
	project, name, qualified := strings.Cut(text, "/")
	if !qualified {
		return local, nil
	}
	return catalog.Read(ctx, w.Catalog, func(tx *catalog.Tx) naming.TableRef {
		_, isProject := tx.Project(project)
		_, isLocal := tx.LocalTable(naming.LocalProject, text)
		if isLocal && !isProject {
			return local
		}
		return naming.TableRef{Project: project, Name: name}
	})
}
