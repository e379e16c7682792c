package project

import (
	"context"

	"lookback/app/naming"
	"lookback/app/projects"
	"lookback/engines/errs"
	"lookback/engines/say"
	"lookback/gui/desk"
	"lookback/gui/look"
	"lookback/gui/parts"
	"lookback/gui/task"
	"lookback/gui/words"
)

func (p *Page) showSettings() {
	was := p.project
	days := parts.NewField(words.T("Days to keep"), parts.NewEntry("", words.Number(was.RetentionDays)), desk.CheckDays)
	lock := parts.NewCheck(words.T("Refuse loads, reverts, restores, releases and cleanups"), was.Locked, nil)
	dialog := p.Dialog(words.T("Settings of %s", p.name), parts.Medium)
	instead := func(label string, do func()) *parts.Button {
		return parts.NewButton(label, nil, func() {
			dialog.Close()
			do()
		})
	}
	dialog.Extra.Add(instead(words.T("Remove the project…"), p.askRemove))
	parts.SetVisible(dialog.Extra, p.name != naming.LocalProject)
	if was.Kind == projects.KindBundle {
		dialog.Open(nil)
		return
	}
	if was.Connection != nil {
		edit := instead(words.T("Edit or test…"), func() { askConnection(p.Desk, &was) })
		dialog.Body.Add(parts.Labelled(words.T("Connection"), parts.Spread(parts.Paragraph(was.URL).Clipped(), edit)))
		dialog.Body.Add(p.sharingRow(instead))
	}
	nightly := parts.Spread(parts.Paragraph(words.T("Off: nothing expires until you clean up.")), instead(words.T("Turn on…"), p.askNightly))
	if was.Nightly {
		nightly = parts.Spread(parts.Paragraph(words.T("On: snapshots past their retention are removed each night.")),
			parts.NewButton(words.T("Turn off"), nil, func() { p.setNightly(dialog, false, words.T("The nightly cleanup is off.")) }))
	}
	dialog.Body.Add(days.Row)
	if was.Connection != nil {
		apply := parts.NewButton(words.T("Apply on the server…"), nil, func() {
			if parts.Valid(days) {
				dialog.Close()
				p.askOnServer(desk.Days(days))
			}
		})
		dialog.Body.Add(parts.Labelled("", parts.Spread(parts.Hint(words.T("Other tools' cleanups go by the server's own retention.")), apply)))
	}
	dialog.Body.Add(parts.Labelled(words.T("Nightly cleanup"), nightly))
	dialog.Body.Add(parts.Labelled(words.T("Lock"), parts.Lines(lock, parts.Hint(words.Join("\n", describeLock(was), words.Sentence(projects.LockScope(was.Shared)))))))
	reason := desk.ReasonField()
	reason.Row.Hide()
	lock.OnChanged = func(locked bool) { parts.SetVisible(reason.Row, locked != was.Locked) }
	dialog.Body.Add(reason.Row)
	typed := desk.NewLateConfirmation(dialog)
	dialog.Ask(words.T("Save"), func() {
		if !parts.Valid(days) {
			return
		}
		request := projects.LockRequest{Project: p.name, Locked: lock.Checked, Reason: reason.Text, Confirm: typed.Text()}
		desk.Submit(p.Desk, dialog, words.T("Saving"), p.save(was, desk.Days(days), request), func(any) {}, func(_ any, err error) bool {
			return errs.Is(err, errs.ConfirmationRequired) && typed.Ask(p.name, err)
		})
	}, days.Entry, reason.Entry)
	dialog.Open(days.Entry)
}

func describeLock(project projects.Project) string {
	if project.Lock == nil {
		return ""
	}
	return words.Sentence(project.Lock.Description) + "."
}

// save unlocks first and locks last, so that the lock is never in the way of the retention.
func (p *Page) save(was projects.Project, days int, lock projects.LockRequest) desk.Work[any] {
	return func(ctx context.Context) (_ any, err error) {
		if was.Locked && !lock.Locked {
			_, err = p.App.Projects.Lock(ctx, lock)
		}
		if err == nil && days != was.RetentionDays {
			_, err = p.App.Keep.SetProjectRetention(ctx, p.name, days)
		}
		if err == nil && lock.Locked && !was.Locked {
			_, err = p.App.Projects.Lock(ctx, lock)
		}
		return nil, err
	}
}

func (p *Page) askRemove() {
	dialog := p.Dialog(words.T("Remove project %q", p.name), parts.Narrow,
		parts.Note(look.Warn, words.T("Its tables and copies on this computer are deleted for good. Nothing on a server is touched, and the audit log stays.")))
	typed := desk.NewConfirmation(dialog, p.name)
	warnings := func(ctx context.Context) ([]say.Sentence, error) { return p.App.Projects.RemovalWarnings(ctx, p.name) }
	dialog.Foot.Add(typed.Row)
	dialog.Ready = typed.Matches
	dialog.AskDanger(words.T("Remove"), func() {
		confirm := typed.Text
		work := func(ctx context.Context) (projects.RemovedProject, error) {
			return p.App.Projects.Remove(ctx, p.name, confirm)
		}
		desk.Submit(p.Desk, dialog, words.T("Removing"), work, func(projects.RemovedProject) {
			p.OpenProject(naming.LocalProject)
			p.Tell(look.Good, words.T("Removed project %q.", p.name))
		})
	}, typed.Entry)
	dialog.Open(typed.Entry)
	desk.Prepare(p.Desk, dialog, new(task.Slot), words.T("Reading"), warnings, func(warnings []say.Sentence) {
		dialog.Body.Add(parts.Note(look.Bad, words.Sentences(warnings...)))
	})
}
