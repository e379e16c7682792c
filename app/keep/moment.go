package keep

import (
	"context"
	"slices"
	"time"

	"lookback/app/naming"
	"lookback/app/workspace"
	"lookback/catalog"
	"lookback/engines"
	"lookback/engines/errs"
	"lookback/engines/say"
)

// Moment is the function of that name, for a front.
func (s *Service) Moment(ctx context.Context, project, text string) (time.Time, error) {
	return Moment(ctx, s.Workspace, project, text)
}

// Moment reads a time in a project's past: a checkpoint's name, an age such as 12h or 3d, a date, or a time.
func Moment(ctx context.Context, w *workspace.Workspace, project, text string) (time.Time, error) {
	age, isAge := naming.Age(text)
	moment, isTime := engines.ParseTime(text, time.Local)
	if !isAge && !isTime {
		w.CatchUp(ctx, project) // it may be a colleague's checkpoint
	}
	var made []time.Time
	err := w.Catalog.View(ctx, func(tx *catalog.Tx) error {
		for _, table := range tx.Tables(project) {
			if hold, found := tx.Hold(project, table.Name, text); found && hold.Checkpoint {
				made = append(made, hold.CreatedAt)
			}
		}
		_, err := workspace.FindProject(tx, project)
		return err
	})
	if err != nil {
		return time.Time{}, err
	}
	if len(made) > 0 {
		return slices.MinFunc(made, time.Time.Compare), nil
	}
	if isAge {
		return w.Now().Add(-age), nil
	}
	switch {
	case !isTime:
		return moment, errs.New(errs.BadInput, "%q is no time, and no checkpoint of project %q; write a date such as 2026-03-01, a time, or an age such as 12h or 3d", text, project)
	case moment.After(w.Now()):
		return moment, errs.New(errs.BadInput, "%s is in the future; give an earlier time", say.Instant(moment))
	}
	return moment, nil
}
