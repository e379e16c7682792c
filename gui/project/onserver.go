package project

import (
	"context"
	"slices"

	"lookback/app/keep"
	"lookback/gui/desk"
	"lookback/gui/grid"
	"lookback/gui/look"
	"lookback/gui/parts"
	"lookback/gui/task"
	"lookback/gui/words"
)

func onServerReport(result keep.OnServer) (r report) {
	set := 0
	for _, t := range result.Tables {
		row := outcomeOf(t.Outcome)
		if t.Status == keep.StatusSet {
			set++
			row.status = grid.Toned(look.Good, words.T("set"))
			row.detail = describeOnServer(t)
		}
		if t.Status == keep.StatusSet && result.DryRun {
			row.status = grid.Toned(look.Accent, words.T("will be set"))
		}
		r.tables = append(r.tables, row)
	}
	r.summary = words.T("Set the server's own retention of %s.", words.Tables(set))
	return r
}

func describeOnServer(t keep.TableOnServer) string {
	text := words.T("To %s hours.", words.Number(t.ToHours))
	if t.FromHours != nil {
		text = words.T("From %s to %s hours.", words.Number(*t.FromHours), words.Number(t.ToHours))
	}
	if t.Shortens {
		text += " " + words.T("That exposes %s to other tools' cleanups.", words.Snapshots(t.Exposed))
	}
	return text
}

// askOnServer shows what a retention of so many days would change on the server, and offers to save and apply it.
func (p *Page) askOnServer(days int) {
	ready, list, typed := false, newOutcomes(), (*desk.Confirmation)(nil)
	dialog := p.Dialog(words.T("Apply the retention of %s on the server", p.name), parts.Medium,
		parts.Paragraph(words.T("Other tools' cleanups go by each table's own setting on the server. This sets it to Lookback's, and removes no snapshot.")), list.content)
	dialog.Ready = func() bool { return ready && (typed == nil || typed.Matches()) }
	request := keep.OnServerRequest{Project: p.name}
	if days != p.project.RetentionDays {
		request.Days = &days
	}
	dialog.Ask(words.T("Apply"), func() {
		request := request
		if typed != nil {
			request.Confirm = typed.Text
		}
		work := func(ctx context.Context) (keep.OnServer, error) { return p.App.Keep.RetentionOnServer(ctx, request) }
		submitAll(p, dialog, words.T("Saving"), work, onServerReport)
	})
	dialog.Open(nil)
	dryRun := request
	dryRun.DryRun = true
	plan := func(ctx context.Context) (keep.OnServer, error) {
		planned, err := p.App.Keep.RetentionOnServer(ctx, dryRun)
		return planned, unlessPartial(err)
	}
	desk.Prepare(p.Desk, dialog, new(task.Slot), words.T("Working out the plan"), plan, func(planned keep.OnServer) {
		list.show(onServerReport(planned).tables)
		if planned.Shortens {
			typed = desk.NewConfirmation(dialog, p.name)
			dialog.Body.Add(parts.Note(look.Warn, words.Sentences(planned.Notes...)))
			dialog.Foot.Add(typed.Row)
		}
		ready = slices.ContainsFunc(planned.Tables, func(t keep.TableOnServer) bool { return t.Status == keep.StatusSet })
	})
}
