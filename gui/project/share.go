package project

import (
	"context"

	"fyne.io/fyne/v2"

	"lookback/app/projects"
	"lookback/engines/errs"
	"lookback/gui/desk"
	"lookback/gui/look"
	"lookback/gui/parts"
	"lookback/gui/task"
	"lookback/gui/words"
)

// sharingRow is the settings' line about the team. instead makes a button that leaves the settings.
func (p *Page) sharingRow(instead func(label string, do func()) *parts.Button) fyne.CanvasObject {
	row := parts.Spread(parts.Paragraph(words.T("Off: the lock, holds and audit log are this workspace's alone.")), instead(words.T("Share…"), p.askShare))
	if p.project.Shared {
		row = parts.Spread(parts.Paragraph(words.T("On: the whole team has one lock, one set of holds and one audit log.")), instead(words.T("Stop sharing…"), p.askUnshare))
	}
	return parts.Labelled(words.T("Sharing"), row)
}

func (p *Page) askShare() {
	planned := false
	dialog := p.Dialog(words.T("Share %s with the team", p.name), parts.Medium)
	share := func(dryRun bool) desk.Work[projects.Sharing] {
		return func(ctx context.Context) (projects.Sharing, error) { return p.App.Projects.Share(ctx, p.name, dryRun) }
	}
	dialog.Ready = func() bool { return planned }
	dialog.Ask(words.T("Share"), func() { desk.Submit(p.Desk, dialog, words.T("Sharing the project"), share(false), p.tellSharing) })
	dialog.Open(nil)
	desk.Prepare(p.Desk, dialog, new(task.Slot), words.T("Working out the plan"), share(true), func(plan projects.Sharing) {
		for _, line := range plan.Plan {
			dialog.Body.Add(parts.Paragraph(words.Sentence(line)))
		}
		if plan.NoOp {
			dialog.Body.Add(parts.Paragraph(words.Sentence(plan.Message)))
		}
		dialog.Body.Add(parts.Note(look.Warn, words.Sentences(plan.Notes...)))
		planned = true
	})
}

func (p *Page) askUnshare() {
	dialog := p.Dialog(words.T("Stop sharing %s", p.name), parts.Narrow,
		parts.Paragraph(words.T("This ends the sharing for everyone. Each workspace keeps the lock, the holds and the audit log as its own, and no longer obeys the others.")))
	typed := desk.NewLateConfirmation(dialog)
	dialog.AskDanger(words.T("Stop sharing"), func() {
		confirm := typed.Text()
		work := func(ctx context.Context) (projects.Sharing, error) {
			return p.App.Projects.Unshare(ctx, p.name, confirm)
		}
		desk.Submit(p.Desk, dialog, words.T("Saving"), work, p.tellSharing, func(_ projects.Sharing, err error) bool {
			return errs.Is(err, errs.ConfirmationRequired) && typed.Ask(p.name, err)
		})
	})
	dialog.Open(nil)
}

func (p *Page) tellSharing(result projects.Sharing) {
	p.Tell(look.Good, words.Sentence(result.Message))
}
