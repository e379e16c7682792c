package actions

import (
	"context"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/widget"

	"lookback/app/change"
	"lookback/app/history"
	"lookback/app/naming"
	"lookback/engines/errs"
	"lookback/gui/desk"
	"lookback/gui/look"
	"lookback/gui/parts"
	"lookback/gui/task"
	"lookback/gui/words"
)

// Subject is a snapshot to go back to, and what is known of its table.
type Subject struct {
	Table    naming.TableRef
	Folder   string
	Snapshot history.Brief
	// Offline is whether the table's server does not answer, and Unreachable whether that or anything else rules out a revert.
	Offline, Unreachable bool
	// Suspect, if set, is a write that could be taken out alone instead.
	Suspect *history.Brief
}

// way is one of the things that can be done with a snapshot, and its part of the dialog.
type way struct {
	verb       string
	importance widget.Importance
	views      []fyne.CanvasObject
	ready      func() bool
	enter      func()
	submit     func()
}

// RevertOrRestore offers to revert a table to a snapshot, to restore that to a new table, or to replace a table with it.
func RevertOrRestore(d *desk.Desk, of Subject) {
	dialog := d.Dialog(words.T("Revert / Restore %s", of.Table.Name), parts.Medium)
	revert := newPlanned(d, dialog, of.Table, func(ctx context.Context, request change.Request) (change.Change, error) {
		return d.App.Change.Revert(ctx, change.RevertRequest{Request: request, Snapshot: of.Snapshot.ID})
	})
	narrower := offerNarrower(d, dialog, of)
	dialog.Body.Objects = []fyne.CanvasObject{narrower, revert.view}
	restore := newRestoring(d, dialog, of)
	replace := newReplacing(d, dialog, of)
	ways := []way{
		{
			verb: words.T("Revert"), importance: widget.DangerImportance, views: []fyne.CanvasObject{narrower, revert.view, revert.form},
			ready: revert.ready, submit: revert.submit,
			enter: func() {
				revert.load("")
				dialog.Focus(revert.typed.Entry)
			},
		},
		{
			verb: words.T("Restore"), importance: widget.HighImportance, views: []fyne.CanvasObject{restore.form},
			ready: func() bool { return true }, submit: restore.submit, enter: restore.enter,
		},
		{
			verb: words.T("Replace"), importance: widget.DangerImportance, views: []fyne.CanvasObject{replace.body, replace.foot},
			ready: replace.ready, submit: replace.submit,
			enter: func() { replace.load("") },
		},
	}
	chosen := 0
	if of.Unreachable {
		chosen = 1
	}
	dialog.Ready = func() bool { return ways[chosen].ready() }
	dialog.AskDanger(words.T("Revert"), func() { ways[chosen].submit() },
		revert.typed.Entry, revert.reason.Entry, restore.name.Entry, restore.folder.Entry, restore.reason.Entry, replace.reason.Entry)
	labels := []string{words.T("Revert in place"), words.T("Restore as a new table"), words.T("Replace…")}
	choice := parts.NewRadio(labels, func(index int) {
		chosen = index
		task.Drop(&revert.slot, &restore.slot, &replace.slot)
		dialog.Status.Clear()
		for i, w := range ways {
			for _, view := range w.views {
				parts.SetVisible(view, i == chosen)
			}
		}
		dialog.Confirm.Text = ways[chosen].verb
		dialog.Confirm.Importance = ways[chosen].importance
		ways[chosen].enter()
		dialog.Update()
		dialog.Refresh()
	})
	dialog.Head.Add(choice.Container)
	dialog.Open(revert.typed.Entry)
	choice.Pick(chosen)
}

// offerNarrower leads from a revert to the undoing of one write.
func offerNarrower(d *desk.Desk, dialog *parts.Dialog, of Subject) fyne.CanvasObject {
	offer := parts.NewBanner()
	if write := of.Suspect; write != nil {
		offer.Say(look.Accent, words.T("If only the write of %s is wrong, undo it and keep the others.", words.Time(write.CreatedAt)),
			parts.NewButton(words.T("Undo this write"), nil, func() {
				dialog.Close()
				UndoWrite(d, of.Table, *write, nil)
			}).Primary())
	}
	return parts.Lines(offer.Container)
}

// projectChoice offers the projects that can take a new table. It starts at the table's own, unless that is a bundle or offline.
func projectChoice(d *desk.Desk, of Subject) *parts.Choice[string] {
	first := of.Table.Project
	if of.Offline {
		first = naming.LocalProject
	}
	choice := parts.NewChoice(parts.Names(first)...)
	task.Start(d.Tasks, &task.Task{}, d.App.Change.RestoreTargets, func(names []string, _ error) {
		choice.Offer(parts.Names(names...), first)
		if choice.Value() == "" {
			choice.Choose(naming.LocalProject)
		}
	})
	return choice
}

type restoring struct {
	*desk.Desk
	dialog               *parts.Dialog
	request              change.RestoreRequest
	name, folder, reason *parts.Field
	project              *parts.Choice[string]
	form                 *fyne.Container
	why                  *parts.Text
	slot                 task.Slot
}

func newRestoring(d *desk.Desk, dialog *parts.Dialog, of Subject) *restoring {
	table, snapshot := of.Table, of.Snapshot
	r := &restoring{
		Desk: d, dialog: dialog, request: change.RestoreRequest{Table: table, Snapshot: snapshot.ID},
		name:    parts.NewField(words.T("Name"), parts.NewEntry("", change.DefaultRestoreName(table.Name, snapshot.ID)), desk.Checked(naming.Check)),
		folder:  desk.FolderField(of.Folder),
		reason:  desk.ReasonField(),
		project: projectChoice(d, of),
		why:     parts.Hint(""),
	}
	r.project.OnPick = func(string) {
		r.slot.Drop()
		r.why.SetText("")
	}
	r.form = parts.Column(
		parts.Strong(words.T("A new table gets the %s that %s had at %s.", words.Rows(snapshot.Rows), table.Name, desk.Brief(snapshot))),
		r.name.Row, r.folder.Row, parts.Labelled(words.T("Project"), parts.Lines(parts.Row(r.project), r.why)), r.reason.Row)
	dialog.Body.Add(r.form)
	return r
}

// enter turns to the local project if the table's own would refuse the snapshot.
func (r *restoring) enter() {
	r.dialog.Focus(r.name.Entry)
	request := r.request
	request.Project, request.DryRun = r.project.Value(), true
	if request.Project == naming.LocalProject || request.Project != request.Table.Project {
		return
	}
	try := func(ctx context.Context) (change.Restored, error) { return r.App.Change.Restore(ctx, request) }
	r.dialog.OnClose = r.slot.Drop
	task.Latest(r.Tasks, &r.slot, "", try, func(_ change.Restored, err error) {
		if errs.Is(err, errs.Unsupported) || errs.Is(err, errs.EngineUnreachable) {
			r.project.Choose(naming.LocalProject)
			r.why.SetText(words.Error(err))
		}
	})
}

func (r *restoring) submit() {
	if !parts.Valid(r.name) {
		return
	}
	r.slot.Drop()
	request := r.request
	request.Project, request.Name, request.Folder, request.Reason = r.project.Value(), r.name.Text, r.folder.Text, r.reason.Text
	if request.Folder == "" {
		request.Folder = "/"
	}
	work := func(ctx context.Context) (change.Restored, error) { return r.App.Change.Restore(ctx, request) }
	desk.Submit(r.Desk, r.dialog, words.T("Restoring to %s", request.Name), work, func(restored change.Restored) {
		open := parts.NewButton(words.T("Open it"), look.TableIcon, func() { r.OpenTable(naming.TableRef{Project: restored.Project, Name: restored.Name}) })
		made := words.T("Made table %q, with %s.", restored.Name, words.Rows(restored.Rows))
		r.Tell(look.Good, words.Join("\n", made, words.Sentences(restored.Notes...)), open)
	}, desk.Beside[change.Restored](r.dialog, r.name, errs.AlreadyExists))
}
