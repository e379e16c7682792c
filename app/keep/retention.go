package keep

import (
	"context"
	"time"

	"lookback/app/audit"
	"lookback/app/history"
	"lookback/app/naming"
	"lookback/app/projects"
	"lookback/app/retention"
	"lookback/catalog"
	"lookback/engines/errs"
	"lookback/engines/say"
)

// RetentionDays is the longer of a table's own retention and its project's.
func RetentionDays(t *history.Table) int { return retention.Days(t.Source.Project, t.Record) }

// retentionOf also counts a longer retention on the server.
func retentionOf(t *history.Table) time.Duration {
	return max(time.Duration(RetentionDays(t))*retention.Day, t.Info.Retention)
}

// Decide says what a cleanup would do with the listed history. Other people's tags count.
func Decide(tx *catalog.Tx, t *history.Table, holds []Hold) retention.Decision {
	in := retention.Input{
		History:   t.Listed.Snapshots,
		Now:       t.Now(),
		Retention: retentionOf(t),
		Held:      map[string]bool{},
		Pinned:    map[string]bool{},
		LeftAt:    map[string]time.Time{},
	}
	for _, hold := range holds {
		if hold.Pinned {
			in.Pinned[hold.SnapshotID] = true
		}
		// A pin on damaged files still keeps what follows, since a backup can bring them back.
		keepsLater := hold.Held() || hold.Pinned && !hold.Safety
		since, known := heldSince(t.Listed, hold)
		if !keepsLater || !known {
			continue
		}
		in.Held[hold.SnapshotID] = true
		if in.HeldSince.IsZero() || since.Before(in.HeldSince) {
			in.HeldSince = since
		}
	}
	for _, move := range tx.Moves(t.Record.HistoryID) {
		in.LeftAt[move.From] = move.Time
	}
	return retention.Decide(in)
}

// heldSince is the time of a hold's snapshot, or of the oldest that is listed if the listing stops short of it.
func heldSince(listed history.Listing, hold Hold) (since time.Time, known bool) {
	if held, found := listed.Find(hold.SnapshotID); found {
		return held.Time, true
	}
	if listed.Whole || len(listed.Snapshots) == 0 || hold.SnapshotID == "" {
		return since, false
	}
	return listed.Snapshots[len(listed.Snapshots)-1].Time, true
}

// SetProjectRetention sets a project's default. It takes effect at the next cleanup.
func (s *Service) SetProjectRetention(ctx context.Context, name string, days int) (projects.Project, error) {
	if err := retention.CheckDays(days); err != nil {
		return projects.Project{}, err
	}
	return s.Projects.Edit(ctx, name, audit.ActionRetention, func(project *catalog.Project) (say.Sentence, error) {
		before := project.RetentionDays
		project.RetentionDays = days
		return s.retentionChange(*project, before, days)
	})
}

// retentionChange words a change of retention. A locked project takes only a longer one, which gives up no history.
func (s *Service) retentionChange(project catalog.Project, before, after int) (detail say.Sentence, err error) {
	if after < before {
		err = s.Guard.Admit(audit.ActionRetention, project)
	}
	return say.Text("retention in days went from %d to %d", before, after), err
}

// SetTableRetention lengthens one table's retention. Nil makes it inherit the project's.
func (s *Service) SetTableRetention(ctx context.Context, table naming.TableRef, days *int) error {
	t, err := s.Workspace.OpenTable(ctx, table)
	if err != nil {
		return err
	}
	project := t.Source.Project
	own := 0
	if days != nil {
		own = *days
		if err := checkTableDays(project, own); err != nil {
			return err
		}
	}
	entry := t.Audit.NewEntry(ctx, audit.ActionRetention, project, t.Record.Name)
	return t.Team.Decide(ctx, project.Name, func(tx *catalog.Tx) error {
		project, _ := tx.Project(project.Name)
		var before int
		t.Edit(tx, func(record *catalog.Table) {
			before = retention.Days(project, *record)
			record.RetentionDays = own
		})
		detail, err := s.retentionChange(project, before, retention.Days(project, t.Record))
		if err != nil {
			return err
		}
		t.Audit.Done(tx, entry, detail)
		return nil
	})
}

func checkTableDays(project catalog.Project, days int) error {
	if err := retention.CheckDays(days); err != nil {
		return err
	}
	if days < project.RetentionDays {
		return errs.New(errs.BadInput, "a table can lengthen its project's retention of %d days but not shorten it; give %d or more, or let it inherit",
			project.RetentionDays, project.RetentionDays)
	}
	return nil
}
