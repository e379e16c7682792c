package project

import (
	"cmp"
	"context"
	"slices"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"

	"lookback/app/change"
	"lookback/app/health"
	"lookback/app/keep"
	"lookback/engines/errs"
	"lookback/gui/desk"
	"lookback/gui/look"
	"lookback/gui/parts"
	"lookback/gui/task"
	"lookback/gui/words"
)

// puttingBack is a dialog that plans a change to several tables, asks for the project's name and makes the change.
type puttingBack struct {
	*Page
	dialog *parts.Dialog
	tables []string
	// change is made anew for each plan, from what the dialog then says.
	change func(context.Context, change.ProjectRequest) (change.RestoredProject, error)

	summary, totals, detail *parts.Text
	warning                 parts.Banner
	list                    outcomes
	typed                   *desk.Confirmation
	reason                  *parts.Field
	slot                    task.Slot
	// planned is nil until there is a plan that changes something.
	planned *change.RestoredProject
}

func (p *Page) newPuttingBack(title, verb string, tables []string, choices ...fyne.CanvasObject) *puttingBack {
	b := &puttingBack{Page: p, tables: tables, summary: parts.Strong(""), totals: parts.Paragraph(""), detail: parts.Hint(""), warning: parts.NewBanner(), list: newOutcomes(p.Desk), reason: desk.ReasonField()}
	b.dialog = p.Dialog(title, parts.Wide, append(choices, parts.Tight(b.summary, b.totals), b.list.content, b.warning.Container, parts.Details(b.detail))...)
	b.typed = desk.NewConfirmation(b.dialog, p.name)
	b.dialog.Foot.Objects = append(b.dialog.Foot.Objects, b.typed.Row, b.reason.Row)
	b.dialog.Ready = func() bool { return b.planned != nil && b.typed.Matches() }
	b.dialog.AskDanger(verb, b.submit, b.typed.Entry, b.reason.Entry)
	return b
}

// forget takes away a plan that is not for what the dialog now says.
func (b *puttingBack) forget() {
	b.planned = nil
	b.slot.Drop()
	b.summary.SetText("")
	b.totals.SetText("")
	b.warning.Clear()
	b.detail.SetText("")
	b.list.show(nil)
	b.dialog.Status.Clear()
	b.dialog.Update()
}

func (b *puttingBack) plan() {
	b.forget()
	run, request := b.change, change.ProjectRequest{Project: b.name, Tables: b.tables, DryRun: true}
	dryRun := func(ctx context.Context) (change.RestoredProject, error) {
		result, err := run(ctx, request)
		return result, unlessPartial(err)
	}
	desk.Prepare(b.Desk, b.dialog, &b.slot, words.T("Working out the plan"), dryRun, func(result change.RestoredProject) {
		b.summary.SetText(words.Sentence(result.Summary[0]))
		b.totals.SetText(totalsOf(result))
		b.warning.Say(look.Warn, warningsOf(result))
		b.detail.SetText(words.Sentences(result.Summary[1:]...))
		b.list.show(restoredOutcomes(result))
		if slices.ContainsFunc(result.Tables, change.RestoredTable.Changes) {
			b.planned = &result
		} else {
			b.dialog.Status.Say(look.Accent, words.T("No table would change."))
		}
	})
}

func (b *puttingBack) submit() {
	run := b.change
	request := change.ProjectRequest{Project: b.name, Tables: b.tables, Confirm: b.typed.Text, Planned: b.planned, Reason: b.reason.Text}
	work := func(ctx context.Context) (change.RestoredProject, error) { return run(ctx, request) }
	submitAll(b.Page, b.dialog, words.T("Putting the tables back"), work, func(result change.RestoredProject) report {
		r := report{summary: words.Sentence(result.Summary[0]), tables: restoredOutcomes(result)}
		r.offers = append(r.offers, parts.NewButton(words.T("Undo all"), theme.ContentUndoIcon(), b.askUndoAll))
		return r
	})
}

// goal is a choice of where to go back to: a time, a checkpoint, or with neither each table's latest hold.
type goal struct {
	isTime bool
	label  string
}

func (p *Page) askRestoreAll(label string) {
	p.askToGoBack(goal{label: label}, nil, time.Now().Add(-health.DefaultPeriod).Truncate(time.Minute))
}

// askPutBack offers to put some tables, or with none all, back to a time.
func (p *Page) askPutBack(tables []string, at time.Time) {
	p.askToGoBack(goal{isTime: true}, tables, at)
}

func (p *Page) askToGoBack(first goal, tables []string, at time.Time) {
	goals := []parts.Option[goal]{
		{Label: words.T("A time"), Value: goal{isTime: true}},
		{Label: words.T("Each table's most recent held snapshot")},
	}
	target := parts.NewChoice(goals...)
	when := parts.NewEntry("", at.Local().Format(time.DateTime+".999"))
	together := parts.NewCheck(words.T("All or nothing"), first.isTime, nil)
	title := words.T("Restore all the tables of %s", p.name)
	if len(tables) > 0 {
		title = words.T("Put back %s of %s", words.Tables(len(tables)), p.name)
	}
	replan := parts.NewButton(words.T("Show the plan"), nil, nil)
	timed := parts.Row(parts.Sized(200, 0, when), replan)
	b := p.newPuttingBack(title, words.T("Restore all"), tables, parts.Labelled(words.T("Go back to"), parts.Flow(target, timed, together)))
	plan := func() {
		chosen := target.Value()
		restore := change.RestoreAllRequest{Label: chosen.label, AllOrNothing: together.Checked}
		if chosen.isTime {
			restore.At = cmp.Or(desk.When(when.Text), " ") // an empty time is a mistake, and means no hold
		}
		b.change = func(ctx context.Context, request change.ProjectRequest) (change.RestoredProject, error) {
			own := restore
			own.ProjectRequest = request
			return p.App.Change.RestoreAll(ctx, own)
		}
		parts.SetVisible(timed, chosen.isTime)
		b.plan()
	}
	replan.OnTapped = plan
	target.OnPick = func(goal) { plan() }
	together.OnChanged = func(bool) { plan() }
	when.OnChanged = func(string) { b.forget() }
	when.OnSubmitted = func(string) { plan() }
	b.dialog.Open(b.typed.Entry)
	desk.Prepare(p.Desk, b.dialog, &b.slot, words.T("Reading"), p.readCheckpoints, func(checkpoints []keep.CheckpointSummary) {
		for _, checkpoint := range checkpoints {
			goals = append(goals, parts.Option[goal]{Label: checkpoint.Name, Value: goal{label: checkpoint.Name}})
		}
		target.Offer(goals, first)
		plan()
	})
}

func (p *Page) askUndoAll() {
	b := p.newPuttingBack(words.T("Undo the last Restore all of %s", p.name), words.T("Undo all"), nil)
	b.change = p.App.Change.UndoAll
	b.dialog.Open(b.typed.Entry)
	b.plan()
}

// unlessPartial is for a dry run, whose result names the tables that would fail.
func unlessPartial(err error) error {
	if errs.Is(err, errs.PartialFailure) {
		return nil
	}
	return err
}
