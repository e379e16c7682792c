package guard

import (
	"context"
	"errors"

	"lookback/app/source"
	"lookback/app/team"
	"lookback/engines"
)

// A lock file keeps one workspace's processes apart, and in a shared project a lease keeps the workspaces apart.
// The file is always taken first.

// lease follows the taking of a lock file, which unlock gives up. It reads the shared state, since the project may have
// been shared a moment ago. A server that is out of reach gives an offline source, which no change is admitted to.
func (g *Guard) lease(ctx context.Context, to *source.Source, claim team.Claim, unlock func()) (fresh *source.Source, release func(), err error) {
	defer func() {
		if err != nil {
			unlock()
		}
	}()
	project, err := g.Workspace.Project(ctx, to.Project.Name)
	if err != nil {
		return nil, nil, err
	}
	fresh, err = g.Workspace.Team.Read(ctx, to.ForChange(project))
	switch {
	case fresh.IsOffline():
		return fresh, unlock, nil
	case errors.Is(err, engines.ErrNoDatabase):
		return fresh.WithoutServer(err), unlock, nil
	case err != nil:
		return nil, nil, team.CannotRead(project, err)
	case !fresh.Project.Shared:
		return fresh, unlock, nil
	}
	endLease, err := g.Workspace.Team.Lease(ctx, fresh, claim)
	if err != nil {
		return nil, nil, err
	}
	release = func() {
		endLease()
		unlock()
	}
	project, err = g.Workspace.Project(ctx, project.Name)
	if err != nil {
		endLease()
		return nil, nil, err
	}
	return fresh.ForChange(project), release, nil
}

// LockGroups waits until nobody else is working on several tables of a project, and keeps them out until unlock.
func (g *Guard) LockGroups(ctx context.Context, in *source.Source) (unlock func(), err error) {
	unlock, err = g.Workspace.Catalog.LockGroups(ctx, in.Project.Name)
	if err != nil {
		return nil, err
	}
	_, unlock, err = g.lease(ctx, in, team.OnGroups(in.Project.Name), unlock)
	return unlock, err
}

// LeaseAlso follows LockName, for a new table that turns out to need another physical name.
func (g *Guard) LeaseAlso(ctx context.Context, in *source.Source, physical string) (release func(), err error) {
	return g.Workspace.Team.Lease(ctx, in, team.OnTable(in.Project.Name, physical))
}
