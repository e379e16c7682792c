package apptest

import (
	"context"
	"sync"
	"time"

	"lookback/app/workspace"
	"lookback/catalog"
	"lookback/engines"
	"lookback/engines/local"
	"lookback/preview/store"
)

// Pause stops local reverts half-way: after the intent is recorded and the safety snapshot pinned.
type Pause struct {
	// Reached receives once for each revert that gets there.
	Reached chan struct{}
	// Resume lets every revert go on, now and later.
	Resume  func()
	resumed chan struct{}
}

// NewPause makes a Pause. Give its Option to New.
func NewPause() *Pause {
	p := &Pause{Reached: make(chan struct{}, 100), resumed: make(chan struct{})}
	p.Resume = sync.OnceFunc(func() { close(p.resumed) })
	return p
}

// Option has a workspace's reverts pause.
func (p *Pause) Option(config *workspace.Config) {
	config.NewEngine = func(project catalog.Project, _ engines.Passwords, c *catalog.Catalog, s *store.Store, now func() time.Time) (engines.Engine, error) {
		return pausing{Engine: local.New(project.Name, c, s, now), pause: p}, nil
	}
}

type pausing struct {
	*local.Engine
	pause *Pause
}

func (e pausing) Revert(ctx context.Context, request engines.Revert) (engines.Written, error) {
	e.pause.Reached <- struct{}{}
	<-e.pause.resumed
	return e.Engine.Revert(ctx, request)
}
