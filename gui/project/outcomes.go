package project

import (
	"cmp"
	"slices"

	"fyne.io/fyne/v2"

	"lookback/app/batch"
	"lookback/engines/errs"
	"lookback/gui/desk"
	"lookback/gui/grid"
	"lookback/gui/look"
	"lookback/gui/parts"
	"lookback/gui/words"
)

// outcome is what work on a whole project did to one table, or would do.
type outcome struct {
	table  string
	status grid.Cell
	// gist fits on the table's line, and more is shown below once that is selected.
	gist, more string
}

// outcomeOf says of a plan what would become of a table, since nothing has happened to it yet.
func outcomeOf(t batch.Outcome, dryRun bool) outcome {
	row := outcome{table: t.Name, status: desk.Status(t.Status), gist: words.Sentence(t.Reason)}
	switch {
	case dryRun && t.Status == batch.StatusFailed:
		row.status.Text = words.T("not possible")
	case dryRun && t.Status == batch.StatusSkipped:
		row.status.Text = words.T("stays as it is")
	}
	return row
}

// outcomes lists them, with all that there is to say of the selected one below.
type outcomes struct {
	*grid.List[outcome]
	content, box *fyne.Container
	desk         *desk.Desk
}

func newOutcomes(d *desk.Desk) outcomes {
	list := grid.NewList(
		grid.TextField(words.T("Table"), func(o outcome) string { return o.table }),
		grid.Field[outcome]{Column: grid.Column{Title: words.T("Outcome")}, Cell: func(o outcome) grid.Cell { return o.status }},
		grid.WideField(words.T("Detail"), func(o outcome) string { return o.gist }))
	detail, box := parts.Hint(""), parts.Lines()
	list.OnSelect = func() {
		selected, _ := list.Item()
		detail.SetText(words.Join(": ", selected.table, cmp.Or(selected.more, selected.gist, selected.status.Text)))
	}
	return outcomes{list, parts.Lines(box, detail), box, d}
}

// show lists the failures first and selects the first of them, and lists last the tables to which nothing happens.
func (o outcomes) show(items []outcome) {
	ranks := map[look.Tone]int{look.Bad: -2, look.Warn: -1, look.Muted: 1}
	slices.SortStableFunc(items, func(a, b outcome) int { return ranks[a.status.Tone] - ranks[b.status.Tone] })
	o.Reset(0)
	o.SetItems(items)
	parts.Replace(o.box, desk.Boxed(o.Grid, min(len(items), o.desk.RowsThatFit(7, 400))))
	parts.SetVisible(o.box, len(items) > 0)
	if len(items) > 0 && ranks[items[0].status.Tone] < 0 {
		o.SelectRow(0)
	}
	o.OnSelect()
}

// report is what work on a whole project came to, with buttons for what to do next.
type report struct {
	summary string
	tables  []outcome
	offers  []fyne.CanvasObject
}

func (p *Page) showDetails(tone look.Tone, r report) {
	list := newOutcomes(p.Desk)
	p.Dialog(p.name, parts.Wide, parts.Note(tone, r.summary), list.content).Open(nil)
	list.show(r.tables)
}

// submitAll is desk.Submit for work on every table. It shows what became of each, even when some failed.
func submitAll[T any](p *Page, dialog *parts.Dialog, label string, work desk.Work[T], describe func(T) report, handlers ...func(T, error) bool) {
	desk.Submit(p.Desk, dialog, label, work, func(result T) {
		r := describe(result)
		p.Tell(look.Good, r.summary, append(r.offers, parts.NewButton(words.T("Details"), nil, func() { p.showDetails(look.Good, r) }))...)
	}, append(handlers, func(result T, err error) bool {
		if !errs.Is(err, errs.PartialFailure) {
			return false
		}
		dialog.Close()
		r := describe(result)
		r.summary = words.T("Some tables failed.") + " " + r.summary
		p.showDetails(look.Bad, r)
		return true
	})...)
}
