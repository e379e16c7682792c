package keep

import (
	"context"
	"time"

	"lookback/app/audit"
	"lookback/app/naming"
	"lookback/app/team"
	"lookback/catalog"
	"lookback/engines/say"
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
func (s *Service) SetNightly(ctx context.Context, name string, on bool) (result Cleanup, err error) {
	result = Cleanup{Project: name, DryRun: true, Tables: []CleanedTable{}}
	if on {
		result, err = s.Cleanup(ctx, name, true)
	}
	if err != nil {
		return result, err
	}
	now := s.Workspace.Now()
	_, err = s.Projects.Edit(ctx, name, audit.ActionNightly, func(project *catalog.Project) (say.Sentence, error) {
		project.Nightly = on
		project.NightlyAt = now
		if on {
			return say.Text("turned on"), s.Guard.Admit(audit.ActionCleanup, *project)
		}
		return say.Text("turned off"), nil
	})
	result.Nightly = on && err == nil
	return result, err
}

// RunNightly cleans each project whose nightly cleanup is on and has not run since it last fell due, however long ago
// that was. A locked project waits, and so does one whose server is out of reach. A team cleans a shared project once.
func (s *Service) RunNightly(ctx context.Context) (done []Cleanup, err error) {
	ctx = audit.WithCaller(ctx, audit.Caller{Via: "nightly"})
	unlock, free := s.Workspace.Catalog.TryLockTable("", "nightly")
	if !free {
		return nil, nil // another process is at it
	}
	defer unlock()
	all, err := catalog.Read(ctx, s.Workspace.Catalog, (*catalog.Tx).Projects)
	if err != nil {
		return nil, err
	}
	for _, project := range all {
		if !s.isDue(project) || !s.Projects.InReach(ctx, project) {
			continue
		}
		release, ours := s.claimNight(ctx, project.Name)
		if !ours {
			continue
		}
		cleanup, failure := s.Cleanup(ctx, project.Name, false)
		done = append(done, cleanup)
		err := s.recordNight(ctx, project.Name, failure)
		release()
		if err != nil {
			return done, err
		}
	}
	return done, nil
}

// claimNight is false if a colleague is running the cleanup of a shared project, or has run it.
func (s *Service) claimNight(ctx context.Context, name string) (release func(), ours bool) {
	w := s.Workspace
	in, err := w.OpenProject(ctx, name)
	if err != nil || !in.Project.Shared {
		return func() {}, true // the cleanup tells of a failure
	}
	if !s.isDue(in.Project) {
		return nil, false
	}
	release, free := w.Team.TryLease(ctx, in, team.OnNightly(name))
	if !free {
		return nil, false
	}
	project, err := w.Project(ctx, name)
	if err != nil || !s.isDue(project) {
		release()
		return nil, false
	}
	return release, true
}

func (s *Service) isDue(project catalog.Project) bool {
	return project.Nightly &&
		project.NightlyAt.Before(lastNight(s.Workspace.Now().Local())) &&
		s.Guard.Admit(audit.ActionCleanup, project) == nil
}

func (s *Service) recordNight(ctx context.Context, name string, failure error) error {
	w := s.Workspace
	return w.Team.Record(ctx, func(tx *catalog.Tx) error {
		if project, found := tx.Project(name); found {
			project.NightlyAt = w.Now()
			tx.PutProject(project)
		}
		if failure != nil {
			w.Audit.Notify(tx, audit.NoticeCleanupFailed, naming.TableRef{}, say.Text("The nightly cleanup of project %q failed: %s", name, failure))
		}
		return nil
	}, name)
}

// RunEveryNight calls RunNightly now and then every few minutes, until ctx ends. report is told of each run
// that did something or failed.
func (s *Service) RunEveryNight(ctx context.Context, report func([]Cleanup, error)) {
	ticks := time.Tick(5 * time.Minute)
	for {
		done, err := s.RunNightly(ctx)
		if (len(done) > 0 || err != nil) && ctx.Err() == nil {
			report(done, err)
		}
		select {
		case <-ticks:
		case <-ctx.Done():
			return
		}
	}
}
