// Package actions has the dialogs that change one table or what is kept of it.
package actions

import (
	"context"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"

	"lookback/app/audit"
	"lookback/app/change"
	"lookback/app/naming"
	"lookback/engines/errs"
	"lookback/gui/desk"
	"lookback/gui/look"
	"lookback/gui/parts"
	"lookback/gui/task"
	"lookback/gui/words"
)

// inPlace is one of app's changes to a table in place. It is called once for the plan, and once to do it.
type inPlace func(context.Context, change.Request) (change.Change, error)

// planned is the part of a dialog that shows a plan, asks for the table's name and makes the change.
type planned struct {
	*desk.Desk
	dialog *parts.Dialog
	table  naming.TableRef
	change inPlace
	// after, if set, follows a change that was made, and told of.
	after func(made change.Change, told string)

	view, form *fyne.Container
	reason     *parts.Field
	typed      *desk.Confirmation
	slot       task.Slot
	// plan is nil until there is one that can be carried out.
	plan *change.Change
}

func newPlanned(d *desk.Desk, dialog *parts.Dialog, table naming.TableRef, change inPlace) *planned {
	p := &planned{Desk: d, dialog: dialog, table: table, change: change, view: parts.Column(), reason: desk.ReasonField()}
	p.typed = desk.NewConfirmation(dialog, table.Name)
	p.form = parts.Column(p.typed.Row, p.reason.Row)
	dialog.Body.Add(p.view)
	dialog.Foot.Add(p.form)
	return p
}

func (p *planned) ready() bool { return p.plan != nil && p.typed.Matches() }

// load shows a fresh plan, under a warning if there is one.
func (p *planned) load(warning string) {
	p.plan = nil
	parts.Replace(p.view)
	run := p.change
	dryRun := func(ctx context.Context) (change.Change, error) {
		return run(ctx, change.Request{Table: p.table, DryRun: true})
	}
	desk.Prepare(p.Desk, p.dialog, &p.slot, words.T("Working out the plan"), dryRun, func(result change.Change) {
		if result.NoOp || result.Plan == nil {
			parts.Replace(p.view, parts.Note(look.Accent, nothingToDo(result)))
			return
		}
		if !result.Plan.Locked {
			p.plan = &result
		}
		parts.Replace(p.view, parts.Note(look.Warn, warning), planView(leadOf(p.table.Name, result), result.Plan))
	})
}

func nothingToDo(result change.Change) string {
	if result.Action == audit.ActionRevert {
		return words.T("The table has this snapshot's rows already, so there is nothing to revert.")
	}
	return words.Sentence(result.Message)
}

func (p *planned) submit() {
	request := change.Request{Table: p.table, Confirm: p.typed.Text, Planned: p.plan, Reason: p.reason.Text}
	run := p.change
	work := func(ctx context.Context) (change.Change, error) { return run(ctx, request) }
	done := func(result change.Change) { p.tell(request.Planned.Plan, result) }
	desk.Submit(p.Desk, p.dialog, words.T("Changing %s", p.table.Name), work, done, func(_ change.Change, err error) bool {
		if !errs.Is(err, errs.StaleSnapshot) || p.dialog.Closed() {
			return false
		}
		p.typed.SetText("")
		p.load(words.T("The table was written to after you saw the plan, so nothing was changed. This is the new plan."))
		return true
	})
}

func (p *planned) tell(plan *change.Plan, result change.Change) {
	if result.NoOp {
		p.Tell(look.Accent, words.Sentence(result.Message))
		return
	}
	p.Changed(p.table, result)
	text := outcomeOf(p.table.Name, plan, result)
	if result.SafetySnapshotID == "" {
		p.Tell(look.Warn, text)
	} else {
		p.Tell(toneOf(result), text, undoButton(p.Desk, p.table))
	}
	if p.after != nil {
		p.after(result, text)
	}
}

func toneOf(result change.Change) look.Tone {
	if len(result.SlippedIn) > 0 {
		return look.Warn
	}
	return look.Good
}

func undoButton(d *desk.Desk, table naming.TableRef) fyne.CanvasObject {
	return parts.NewButton(words.T("Undo"), theme.ContentUndoIcon(), func() { Undo(d, table) })
}

// askInPlace opens the dialog of a change. choices go above its plan.
func askInPlace(d *desk.Desk, table naming.TableRef, title, verb string, change inPlace, choices ...fyne.CanvasObject) *planned {
	dialog := d.Dialog(title, parts.Medium, choices...)
	p := newPlanned(d, dialog, table, change)
	dialog.Ready = p.ready
	dialog.AskDanger(verb, p.submit, p.typed.Entry, p.reason.Entry)
	dialog.Open(p.typed.Entry)
	p.load("")
	return p
}

// Undo offers to take back the last change in place.
func Undo(d *desk.Desk, table naming.TableRef) {
	askInPlace(d, table, words.T("Undo the last change to %s", table.Name), words.T("Undo"), d.App.Change.Undo)
}
