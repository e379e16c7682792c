package table

import (
	"context"
	"slices"
	"strconv"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"lookback/app/browse"
	"lookback/engines"
	"lookback/gui/desk"
	"lookback/gui/grid"
	"lookback/gui/look"
	"lookback/gui/parts"
	"lookback/gui/task"
	"lookback/gui/words"
)

// pane is what stands beside the Explorer's grid.
type pane int

const (
	noPane pane = iota
	recordPane
	valuesPane
)

const asideWidth = 300

// aside follows the Explorer's cursor with its whole row, or with its column's commonest values.
type aside struct {
	*explorer
	content, steps *fyne.Container
	pane           pane
	title, remark  *parts.Text
	fields         *grid.List[int]
	common         *grid.List[engines.ValueCount]

	// counted and countedIn are the column and the view that common is of.
	counted   engines.Column
	countedIn *browse.View
	counting  task.Slot
}

func newAside(e *explorer) *aside {
	a := &aside{explorer: e, title: parts.Strong("").Clipped(), remark: parts.Hint("")}
	a.makeFields()
	a.makeCommon()
	a.steps = parts.Row(
		parts.NewButton("", theme.NavigateBackIcon(), func() { a.step(-1) }).Quiet(),
		parts.NewButton("", theme.NavigateNextIcon(), func() { a.step(1) }).Quiet())
	head := parts.Spread(a.title, a.steps, parts.NewButton("", theme.CancelIcon(), func() { a.open(noPane) }).Quiet())
	body := container.NewStack(a.fields.Grid, a.common.Grid)
	panel := parts.Sized(asideWidth, 0, parts.Fill(body, parts.NewPanel(look.Surface, parts.Pad(2, 4, head)), body, a.remark))
	a.content = container.NewBorder(nil, nil, widget.NewSeparator(), nil, panel)
	a.content.Hide()
	return a
}

// makeFields lists every column, hidden ones too, by its position.
func (a *aside) makeFields() {
	value := func(position int) (engines.Cell, bool) {
		row, arrived := a.pager.Row(a.grid.Selected().Row)
		if !arrived {
			return engines.Cell{}, false
		}
		return row[position], true
	}
	a.fields = grid.NewList(
		grid.Field[int]{Column: grid.Column{Width: 120, Stretch: true}, Cell: func(position int) grid.Cell {
			return grid.Cell{Text: a.view.Columns[position].Name, Tone: look.Muted}
		}},
		grid.Field[int]{Column: grid.Column{Width: 160, Stretch: true}, Cell: func(position int) grid.Cell {
			if found, arrived := value(position); arrived {
				return a.marked(grid.ValueOf(a.view.Columns[position], found), position, found)
			}
			return grid.Waiting
		}})
	a.fields.Bare = true
	a.fields.OnOpen(func(position int) {
		if found, arrived := value(position); arrived {
			column := a.view.Columns[position]
			a.page.ShowValues(column.Name, desk.Side{Heading: column.TypeName(), Value: found})
		}
	})
	a.fields.OnKey = func(key fyne.KeyName) bool {
		direction := map[fyne.KeyName]int64{fyne.KeyLeft: -1, fyne.KeyRight: 1}[key]
		if direction != 0 {
			a.step(direction)
		}
		return direction != 0
	}
}

func (a *aside) step(direction int64) { a.grid.SelectRow(a.grid.Selected().Row + direction) }

func (a *aside) makeCommon() {
	type count = engines.ValueCount
	a.common = grid.NewList(
		grid.Field[count]{Column: grid.Column{Title: words.T("Value"), Width: 100, Stretch: true}, Cell: func(c count) grid.Cell { return grid.ValueOf(a.counted, c.Value) }},
		grid.NumberField(words.T("Rows"), func(c count) string { return words.Number(c.Rows) }),
		grid.NumberField("%", func(c count) string {
			return strconv.FormatFloat(100*float64(c.Rows)/float64(max(1, a.countedIn.TotalRows)), 'f', 1, 64)
		}))
	filter := func(at grid.Position) {
		if same := engines.FilterFor(a.counted.Name, a.common.Items[at.Row].Value); !slices.Contains(a.filters.List, same) {
			a.filters.Add(same)
		}
	}
	a.common.OnClick, a.common.OnActivate = filter, filter
}

// toggle completes an action that opens a pane, and closes it again.
func (a *aside) toggle(p pane, action parts.Action) *parts.Action {
	action.On = func() bool { return a.pane == p }
	action.Do = func() {
		if a.pane == p {
			a.open(noPane)
		} else {
			a.open(p)
		}
	}
	return &action
}

func (a *aside) open(p pane) {
	a.counting.Drop()
	a.pane, a.countedIn = p, nil
	a.fields.SetItems(nil)
	a.common.SetItems(nil)
	parts.SetVisible(a.content, p != noPane)
	parts.SetVisible(a.steps, p == recordPane)
	parts.SetVisible(a.fields.Grid, p == recordPane)
	parts.SetVisible(a.common.Grid, p == valuesPane)
	parts.Update(a.record, a.values)
	a.explorer.content.Refresh()
	a.showPlace()
	a.page.Desk.Focus(map[pane]*grid.Grid{noPane: a.grid, recordPane: a.fields.Grid, valuesPane: a.common.Grid}[p])
}

func (a *aside) follow() {
	switch {
	case a.pane == noPane:
	case a.view == nil || a.view.TotalRows == 0:
		a.fields.SetItems(nil)
		a.common.Empty = ""
		a.common.SetItems(nil)
		a.remark.SetText("")
	case a.pane == recordPane:
		a.showRecord()
	case a.countedIn != a.view || a.grid.Selected().Column > 0 && a.selectedColumn() != a.counted:
		a.count()
	}
}

func (a *aside) showRecord() {
	row := a.grid.Selected().Row
	if row < 0 {
		first, _ := a.grid.InSight()
		a.grid.SelectRow(first) // which calls this again
		return
	}
	positions := make([]int, len(a.view.Columns))
	for i := range positions {
		positions[i] = i
	}
	a.title.SetText(words.T("Row %s of %s", words.Number(row+1), words.Number(a.view.TotalRows)))
	a.remark.SetText("")
	a.fields.SetItems(positions)
}

func (a *aside) count() {
	view, column := a.view, a.selectedColumn()
	a.counted, a.countedIn = column, view
	a.title.SetText(column.Name)
	a.remark.SetText("")
	a.common.Empty = words.T("Counting…")
	a.common.SetItems(nil)
	work := func(ctx context.Context) (browse.Commonest, error) { return view.Commonest(ctx, column.Name) }
	desk.Read(a.page.Desk, &a.counting, words.T("Counting the values of %s", column.Name), work, func(common browse.Commonest, err error) {
		a.common.Empty = ""
		a.common.SetItems(common.Values)
		switch {
		case err != nil:
			a.remark.Say(desk.Explain(err))
		case common.OtherRows > 0:
			a.remark.Say(look.Muted, words.N(common.OtherRows, "%s more row has another value.", "%s more rows have other values."))
		default:
			a.remark.Say(look.Muted, words.T("Click a value to see only its rows."))
		}
	})
}
