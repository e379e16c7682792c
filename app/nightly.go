package app

import (
	"context"
	"time"

	"lookback/catalog"
	"lookback/engines"
)

// NightlyHour is the local hour at which the nightly cleanup is due.
const NightlyHour = 3

// lastNight is the latest time at which the nightly cleanup fell due.
func lastNight(now time.Time) time.Time {
	year, month, date := now.Date()
	due := time.Date(year, month, date, NightlyHour, 0, 0, 0, now.Location())
	if due.After(now) {
		due = time.Date(year, month, date-1, NightlyHour, 0, 0, 0, now.Location())
	}
	return due
}

// SetNightly turns a project's nightly cleanup on or off. Turning it on returns its dry run, for the steward to see,
// and removes nothing before the next night.
func (a *App) SetNightly(ctx context.Context, name string, on bool) (result Cleanup, err error) {
	result = Cleanup{Project: name, DryRun: true, Tables: []CleanedTable{}}
	detail := engines.Say("turned off")
	if on {
		detail = engines.Say("turned on")
		if result, err = a.Cleanup(ctx, name, true); err != nil {
			return result, err
		}
	}
	project, err := a.changeProject(ctx, name, ActionNightly, func(_ *catalog.Tx, project *catalog.Project) (string, error) {
		if project.Nightly, project.NightlyAt = on, a.now(); on {
			return detail, checkUnlocked(*project)
		}
		return detail, nil
	})
	result.Nightly = project.Nightly && err == nil
	return result, err
}

// RunNightly cleans each project whose nightly cleanup is on and has not run since it last fell due, however long ago
// that was. A locked project waits, and so does one whose server is out of reach.
func (a *App) RunNightly(ctx context.Context) ([]Cleanup, error) {
	ctx = WithCaller(ctx, Caller{Via: "nightly"})
	unlock, free := a.catalog.TryLockTable("", "nightly")
	defer unlock()
	if !free {
		return nil, nil // another process is at it
	}
	projects, err := catalog.Read(ctx, a.catalog, (*catalog.Tx).Projects)
	var done []Cleanup
	for _, project := range projects {
		if err != nil || !project.Nightly || project.Locked || !project.NightlyAt.Before(lastNight(a.now().Local())) || !a.reachable(ctx, project) {
			continue
		}
		cleanup, failure := a.Cleanup(ctx, project.Name, false)
		done = append(done, cleanup)
		err = a.catalog.Update(ctx, func(tx *catalog.Tx) error {
			if latest, found := tx.Project(project.Name); found {
				latest.NightlyAt = a.now()
				tx.PutProject(latest)
			}
			if failure != nil {
				a.notify(tx, NoticeCleanupFailed, TableRef{}, engines.NewID(), engines.Say("The nightly cleanup of project %q failed: %s", project.Name, failure))
			}
			return nil
		})
	}
	return done, err
}

func (a *App) reachable(ctx context.Context, project catalog.Project) bool {
	if project.Connection == nil {
		return true
	}
	_, err := a.probe(ctx, project, ProjectRequest{})
	return !engines.Is(err, engines.EngineUnreachable)
}

// KeepRunningNightly calls RunNightly now and then every few minutes, until ctx ends. report is told of each run
// that did something or failed.
func (a *App) KeepRunningNightly(ctx context.Context, report func([]Cleanup, error)) {
	for ticks := time.Tick(5 * time.Minute); ; {
		if done, err := a.RunNightly(ctx); (len(done) > 0 || err != nil) && ctx.Err() == nil {
			report(done, err)
		}
		select {
		case <-ticks:
		case <-ctx.Done():
			return
		}
	}
}
