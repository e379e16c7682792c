package project

import (
	"context"

	"lookback/app/batch"
	"lookback/app/keep"
	"lookback/app/lists"
	"lookback/gui/desk"
	"lookback/gui/grid"
	"lookback/gui/look"
	"lookback/gui/parts"
	"lookback/gui/task"
	"lookback/gui/words"
)

// showOffline says what of the project works with no server, and offers to pull the rest.
func (p *Page) showOffline() {
	list := grid.NewList(
		grid.TextField(words.T("Table"), func(t keep.Offline) string { return t.Name }),
		grid.NumberField(words.T("Copies"), func(t keep.Offline) string { return words.Number(t.Copies) }),
		grid.Field[keep.Offline]{Column: grid.Column{Title: words.T("Works offline"), Width: 200, Stretch: true}, Cell: offlineCell})
	list.Empty = words.T("No tables here yet. Those made in the database appear by themselves.")
	summary := parts.Strong("")
	all := parts.NewCheck(words.T("Every snapshot, not only the current ones"), false, nil)
	dialog := p.Dialog(words.T("Work offline on %s", p.name), parts.Medium, summary, desk.Boxed(list.Grid, 7),
		parts.Hint(words.T("Copies can be viewed, compared, exported and restored to a local table. Changing a table needs the server.")), all)
	dialog.Ready = func() bool { return len(list.Items) > 0 }
	dialog.Ask(words.T("Pull the project"), func() {
		everything := all.Checked
		work := func(ctx context.Context) ([]batch.Outcome, error) {
			return p.App.Keep.PullProject(ctx, p.name, everything)
		}
		submitAll(p, dialog, words.T("Pulling %s", p.name), work, pullReport)
	})
	dialog.Open(all)
	read := func(ctx context.Context) ([]keep.Offline, error) { return p.App.Keep.WhatWorksOffline(ctx, p.name) }
	desk.Prepare(p.Desk, dialog, new(task.Slot), words.T("Reading"), read, func(tables []keep.Offline) {
		current := lists.Where(tables, func(t keep.Offline) bool { return t.Current })
		summary.SetText(words.T("This computer has the current rows of %s of %s.", words.Number(len(current)), words.Tables(len(tables))))
		list.SetItems(tables)
	})
}

func offlineCell(t keep.Offline) grid.Cell {
	cell := grid.Toned(look.Good, words.T("its current rows"))
	switch {
	case t.Copies == 0:
		return grid.Cell{Text: words.Facts(words.T("nothing"), words.Phrase(t.NoHistory)), Tone: look.Muted}
	case !t.Current:
		cell = grid.Toned(look.Warn, words.T("as it was at %s", words.Time(t.LatestAt)))
	}
	if t.Inexact {
		cell = grid.Toned(look.Warn, words.Facts(cell.Text, words.T("some columns are not exact")))
	}
	return cell
}

func pullReport(tables []batch.Outcome) report {
	pulled := lists.Where(tables, func(t batch.Outcome) bool { return t.Status == keep.StatusPulled })
	return report{
		summary: words.T("This computer has the current rows of %s of %s.", words.Number(len(pulled)), words.Tables(len(tables))),
		tables:  lists.Map(tables, func(t batch.Outcome) outcome { return outcomeOf(t, false) }),
	}
}
