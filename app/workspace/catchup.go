package workspace

import (
	"context"
	"slices"
	"sync"
	"time"

	"lookback/catalog"
)

// glance is how long a list of everything waits to learn whether a project has been shared.
const glance = time.Second

// CatchUp reads what colleagues have done in the projects that are named, or with no name in all.
// A server that cannot be read leaves its project as it was last seen.
func (w *Workspace) CatchUp(ctx context.Context, names ...string) {
	projects, _ := catalog.Read(ctx, w.Catalog, (*catalog.Tx).Projects)
	var glances sync.WaitGroup
	defer glances.Wait()
	for _, project := range projects {
		switch {
		case project.Connection == nil, len(names) > 0 && !slices.Contains(names, project.Name):
		case project.Shared || len(names) > 0:
			_, _ = w.OpenProject(ctx, project.Name)
		case !w.Links.Passwords.MayAsk(project):
			glances.Go(func() { w.glanceAt(ctx, project) })
		}
	}
}

func (w *Workspace) glanceAt(ctx context.Context, project catalog.Project) {
	brief, stop := context.WithTimeout(ctx, glance)
	defer stop()
	from, err := w.Links.Open(brief, project)
	if err != nil {
		return
	}
	if from, _ = w.Team.Read(brief, from); from.Project.Shared {
		w.Team.CatchUp(ctx, from)
	}
}
