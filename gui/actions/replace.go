package actions

import (
	"context"

	"fyne.io/fyne/v2"

	"lookback/app/change"
	"lookback/app/naming"
	"lookback/engines/errs"
	"lookback/gui/desk"
	"lookback/gui/look"
	"lookback/gui/parts"
	"lookback/gui/task"
	"lookback/gui/words"
)

// replacing is the part of a dialog that chooses a table to replace, shows the plan, and asks for that table's name.
type replacing struct {
	*desk.Desk
	dialog *parts.Dialog
	from   change.ReplaceRequest

	body, view, foot, confirm *fyne.Container
	project                   *parts.Choice[string]
	name, reason              *parts.Field
	slot                      task.Slot
	// plan and typed are nil until there is a plan that can be carried out.
	plan  *change.Replaced
	typed *desk.Confirmation
}

func newReplacing(d *desk.Desk, dialog *parts.Dialog, of Subject) *replacing {
	table, snapshot := of.Table, of.Snapshot
	r := &replacing{
		Desk:    d,
		dialog:  dialog,
		from:    change.ReplaceRequest{Request: change.Request{Table: table}, Snapshot: snapshot.ID},
		view:    parts.Column(),
		confirm: parts.Column(),
		project: projectChoice(d, of),
		name:    parts.NewField(words.T("Table"), parts.NewEntry("", table.Name), desk.Checked(naming.Check)),
		reason:  desk.ReasonField(),
	}
	r.project.OnPick = func(string) { r.load("") }
	r.name.OnEdit = func() { r.load("") }
	r.body = parts.Column(parts.Labelled(words.T("Project"), parts.Row(r.project)), r.name.Row, r.view)
	r.foot = parts.Column(r.confirm, r.reason.Row)
	dialog.Body.Add(r.body)
	dialog.Foot.Add(r.foot)
	return r
}

func (r *replacing) request() change.ReplaceRequest {
	request := r.from
	request.Project = r.project.Value()
	request.Name = r.name.Text
	return request
}

func (r *replacing) ready() bool { return r.plan != nil && r.typed.Matches() }

// load shows a fresh plan, under a warning if there is one.
func (r *replacing) load(warning string) {
	r.plan = nil
	r.slot.Drop()
	parts.Replace(r.view)
	parts.Replace(r.confirm)
	if !r.name.Valid() {
		r.dialog.Status.Clear()
		r.dialog.Update()
		return
	}
	request := r.request()
	request.DryRun = true
	dryRun := func(ctx context.Context) (change.Replaced, error) { return r.App.Change.Replace(ctx, request) }
	desk.Prepare(r.Desk, r.dialog, &r.slot, words.T("Working out the plan"), dryRun, func(result change.Replaced) {
		parts.Replace(r.view, parts.Note(look.Warn, warning), planView(replacementLead(result.Plan), result.Plan))
		if !result.Plan.Locked {
			r.plan = &result
			r.askName(result.Plan.ConfirmName)
		}
	})
}

func replacementLead(plan *change.Plan) string {
	built := words.T("Table %s is built anew as it was at %s, with %s.", plan.ConfirmName, desk.Brief(plan.Target), words.Rows(plan.Target.Rows))
	if plan.WayBack.IsZero() {
		return built
	}
	return words.Join(" ", built, words.T("The present one, with %s, is set aside.", words.Rows(plan.Current.Rows)))
}

func (r *replacing) askName(name string) {
	r.typed = desk.NewConfirmation(r.dialog, name)
	r.typed.OnSubmitted = func(string) { r.dialog.Confirm.Tapped(nil) }
	parts.Replace(r.confirm, r.typed.Row)
	r.dialog.Refresh()
	if r.Canvas.Focused() != r.name.Entry {
		r.dialog.Focus(r.typed.Entry)
	}
}

func (r *replacing) submit() {
	request := r.request()
	request.Confirm = r.typed.Text
	request.Planned = &r.plan.Change
	request.Reason = r.reason.Text
	work := func(ctx context.Context) (change.Replaced, error) { return r.App.Change.Replace(ctx, request) }
	built := words.T("Built %s anew, and verified its %s.", request.Confirm, words.Rows(r.plan.Plan.Target.Rows))
	done := func(result change.Replaced) {
		tone := look.Good
		if len(result.SlippedIn) > 0 {
			tone = look.Warn
		}
		table := naming.TableRef{Project: request.Project, Name: request.Confirm}
		open := parts.NewButton(words.T("Open it"), look.TableIcon, func() { r.OpenTable(table) })
		r.Changed(table, result.Change)
		r.Tell(tone, words.Join("\n", built, words.Sentences(result.Notes...)), open)
	}
	desk.Submit(r.Desk, r.dialog, words.T("Replacing %s", request.Name), work, done, func(_ change.Replaced, err error) bool {
		stale := errs.Is(err, errs.StaleSnapshot) && !r.dialog.Closed()
		if stale {
			r.load(words.T("The table was written to after you saw the plan, so nothing was changed. This is the new plan."))
		}
		return stale
	})
}
