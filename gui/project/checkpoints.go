package project

import (
	"context"

	"fyne.io/fyne/v2/theme"

	"lookback/app/batch"
	"lookback/app/keep"
	"lookback/app/naming"
	"lookback/engines/errs"
	"lookback/gui/actions"
	"lookback/gui/desk"
	"lookback/gui/grid"
	"lookback/gui/look"
	"lookback/gui/parts"
	"lookback/gui/task"
	"lookback/gui/words"
)

func checkpointOutcomes(checkpoint keep.Checkpoint) (done int, tables []outcome) {
	for _, t := range checkpoint.Tables {
		if tables = append(tables, outcomeOf(t)); t.Status == batch.StatusHeld || t.Status == batch.StatusReleased {
			done++
		}
	}
	return done, tables
}

func (p *Page) askCheckpoint() {
	name := parts.NewField(words.T("Name"), parts.NewEntry(words.T("For example: before the Q2 reload"), ""), desk.Checked(naming.CheckHold))
	reason, pull := desk.ReasonField(), parts.NewCheck(words.T("Also keep a copy of each table on this computer"), false, nil)
	parts.SetVisible(pull, p.project.Connection != nil)
	dialog := p.Dialog(words.T("Create a checkpoint of %s", p.name), parts.Narrow,
		parts.Paragraph(words.T("A checkpoint holds the current snapshot of every table under one name.")),
		name.Row, reason.Row, pull, parts.Note(look.Warn, words.Sentence(keep.HoldWarning())))
	dialog.Ask(words.T("Create Checkpoint"), func() {
		if !parts.Valid(name) {
			return
		}
		request := keep.CheckpointRequest{Project: p.name, Name: name.Text, Reason: reason.Text, Pull: pull.Checked}
		work := func(ctx context.Context) (keep.Checkpoint, error) { return p.App.Keep.CreateCheckpoint(ctx, request) }
		submitAll(p, dialog, words.T("Holding"), work, p.checkpointReport, desk.Beside[keep.Checkpoint](dialog, name, errs.AlreadyExists, errs.ReservedName))
	}, name.Entry, reason.Entry)
	dialog.Open(name.Entry)
}

func (p *Page) checkpointReport(checkpoint keep.Checkpoint) report {
	held, tables := checkpointOutcomes(checkpoint)
	r := report{summary: words.T("Checkpoint %q holds %s.", checkpoint.Name, words.Tables(held)), tables: tables}
	if checkpoint.OfferCopy {
		r.summary += " " + words.T("The server protects it only until a date; copies on this computer last longer.")
		var pulls []keep.PullRequest
		for _, t := range checkpoint.Tables {
			if t.Status == batch.StatusHeld && t.SnapshotID != "" {
				pulls = append(pulls, keep.PullRequest{Table: naming.TableRef{Project: p.name, Name: t.Name}, Snapshots: []string{t.SnapshotID}})
			}
		}
		r.offers = append(r.offers, parts.NewButton(words.T("Pull copies"), theme.DownloadIcon(), func() { actions.Pull(p.Desk, pulls...) }))
	}
	r.summary = words.Join("\n", r.summary, actions.HoldNotes(checkpoint.Notes))
	return r
}

func (p *Page) readCheckpoints(ctx context.Context) ([]keep.CheckpointSummary, error) {
	return p.App.Keep.Checkpoints(ctx, p.name)
}

func (p *Page) showCheckpoints() {
	type summary = keep.CheckpointSummary
	list := grid.NewList(
		grid.WideField(words.T("Name"), func(c summary) string { return c.Name }),
		grid.TextField(words.Zoned(words.T("When")), func(c summary) string { return words.Time(c.CreatedAt) }),
		grid.NumberField(words.T("Tables"), func(c summary) string { return words.Number(c.Tables) }),
		grid.NumberField(words.T("Holds lost"), func(c summary) string { return words.Number(c.LostTables) }))
	list.Empty = words.T("No checkpoints yet. Create one before a risky reload.")
	dialog := p.Dialog(words.T("Checkpoints of %s", p.name), parts.Medium, desk.Boxed(list.Grid, 7))
	then := func(do func(name string)) func() {
		return func() {
			if chosen, selected := list.Item(); selected {
				dialog.Close()
				do(chosen.Name)
			}
		}
	}
	release := parts.NewButton(words.T("Release"), nil, then(p.askReleaseCheckpoint))
	release.Disable()
	dialog.Extra.Add(release)
	dialog.Ready = func() bool { return len(list.Items) > 0 }
	dialog.Ask(words.T("Restore all…"), then(p.askRestoreAll))
	dialog.Open(list.Grid)
	desk.Prepare(p.Desk, dialog, new(task.Slot), words.T("Reading"), p.readCheckpoints, func(checkpoints []summary) {
		list.SetItems(checkpoints)
		list.SelectRow(0)
		parts.SetEnabled(dialog.Ready(), release)
	})
}

func (p *Page) askReleaseCheckpoint(name string) {
	reason := desk.ReasonField()
	dialog := p.Dialog(words.T("Release checkpoint %q", name), parts.Narrow,
		parts.Paragraph(words.T("Its snapshots return to the normal lifecycle. Once their retention is over, a cleanup removes them for good.")), reason.Row)
	typed := desk.NewLateConfirmation(dialog)
	dialog.Ask(words.T("Release"), func() {
		request := keep.CheckpointRequest{Project: p.name, Name: name, Reason: reason.Text, Confirm: typed.Text()}
		work := func(ctx context.Context) (keep.Checkpoint, error) { return p.App.Keep.ReleaseCheckpoint(ctx, request) }
		submitAll(p, dialog, words.T("Releasing"), work, func(checkpoint keep.Checkpoint) report {
			released, tables := checkpointOutcomes(checkpoint)
			return report{summary: words.T("Released %q on %s.", name, words.Tables(released)), tables: tables}
		}, func(_ keep.Checkpoint, err error) bool {
			return errs.Is(err, errs.ConfirmationRequired) && typed.Ask(name, err)
		})
	}, reason.Entry)
	dialog.Open(reason.Entry)
}
