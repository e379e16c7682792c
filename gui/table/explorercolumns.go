package table

import (
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"

	"lookback/app/lists"
	"lookback/engines"
	"lookback/gui/desk"
	"lookback/gui/grid"
	"lookback/gui/look"
	"lookback/gui/parts"
	"lookback/gui/words"
)

func (e *explorer) layout() desk.Layout { return e.page.Layouts[e.page.ref.String()] }

func toggled(names []string, name string) []string {
	if slices.Contains(names, name) {
		return lists.Where(names, func(other string) bool { return other != name })
	}
	return append(slices.Clip(names), name)
}

// hiding hides a column, or shows it again. freezing is the like.
func hiding(layout desk.Layout, column string) desk.Layout {
	return desk.Layout{Hidden: toggled(layout.Hidden, column), Frozen: layout.Frozen}
}

func freezing(layout desk.Layout, column string) desk.Layout {
	return desk.Layout{Hidden: layout.Hidden, Frozen: toggled(layout.Frozen, column)}
}

func (e *explorer) arrange(layout desk.Layout) {
	table := e.page.ref.String()
	if e.page.Layouts[table] = layout; len(layout.Hidden)+len(layout.Frozen) == 0 {
		delete(e.page.Layouts, table)
	}
	if e.view != nil {
		e.layOut()
	}
}

// layOut gives the grid the view's columns: the frozen ones first, and the hidden ones not at all.
func (e *explorer) layOut() {
	layout := e.layout()
	// A snapshot may have none but the hidden ones.
	allHidden := !slices.ContainsFunc(e.view.Columns, func(c engines.Column) bool { return !slices.Contains(layout.Hidden, c.Name) })
	var frozen, others []int
	for position, column := range e.view.Columns {
		switch {
		case slices.Contains(layout.Hidden, column.Name) && !allHidden:
		case slices.Contains(layout.Frozen, column.Name):
			frozen = append(frozen, position)
		default:
			others = append(others, position)
		}
	}
	e.shown = slices.Concat(frozen, others)
	e.columns.Label = words.T("Columns…")
	if hidden := len(e.view.Columns) - len(e.shown); hidden > 0 {
		e.columns.Label = words.N(hidden, "%s column hidden…", "%s columns hidden…")
	}
	numbers := grid.Column{Title: "#", Right: true, Width: max(44, grid.WidthOf(grid.Cell{Text: words.Number(e.view.TotalRows)}))}
	e.grid.Frozen = 1 + len(frozen)
	e.grid.SetColumns(append([]grid.Column{numbers}, lists.Map(e.shown, e.header)...)...)
	e.grid.SetRows(e.view.TotalRows)
	e.grid.Fit()
	e.showPlace()
}

func (e *explorer) header(position int) grid.Column {
	column := e.view.Columns[position]
	header := grid.ValueColumn(column)
	sorted := len(e.request.Sort) > 0 && e.request.Sort[0].Column == column.Name
	switch {
	case sorted && e.request.Sort[0].Descending:
		header.Icon = theme.MoveDownIcon()
	case sorted:
		header.Icon = theme.MoveUpIcon()
	case slices.Contains(e.view.Key, column.Name):
		header.Icon = look.KeyIcon
	case slices.Contains(e.layout().Frozen, column.Name):
		header.Icon = look.PinIcon
	}
	return header
}

// askColumns lists the columns, to hide and to freeze. The grid behind follows at once.
func (e *explorer) askColumns() {
	all := e.view.Columns
	tickField := func(title string, on func(name string) bool) grid.Field[engines.Column] {
		return grid.Field[engines.Column]{Column: grid.Column{Title: title}, Cell: func(c engines.Column) grid.Cell { return grid.Tick(on(c.Name)) }}
	}
	list := grid.NewList(
		tickField(words.T("Show"), func(name string) bool { return !slices.Contains(e.layout().Hidden, name) }),
		tickField(words.T("Freeze"), func(name string) bool { return slices.Contains(e.layout().Frozen, name) }),
		grid.WideField(words.T("Column"), func(c engines.Column) string { return c.Name }),
		grid.TextField(words.T("Type"), engines.Column.TypeName))
	list.Empty = words.T("No column has that in its name.")
	arrange := func(layout desk.Layout) {
		e.arrange(layout)
		list.Refresh()
	}
	toggle := func(how func(desk.Layout, string) desk.Layout) {
		if column, selected := list.Item(); selected {
			arrange(how(e.layout(), column.Name))
		}
	}
	list.OnClick = func(at grid.Position) {
		if at.Column == 1 {
			toggle(freezing)
		} else {
			toggle(hiding)
		}
	}
	list.OnKey = func(key fyne.KeyName) bool {
		how := map[fyne.KeyName]func(desk.Layout, string) desk.Layout{fyne.KeySpace: hiding, fyne.KeyF: freezing}[key]
		if how != nil {
			toggle(how)
		}
		return how != nil
	}
	name := parts.NewEntry(words.T("Find a column"), "")
	name.OnDown = list.Focus
	name.OnChanged = func(text string) {
		list.SetItems(lists.Where(all, func(c engines.Column) bool { return strings.Contains(strings.ToLower(c.Name), strings.ToLower(text)) }))
		list.SelectRow(0)
	}
	name.OnChanged("")

	dialog := e.page.Dialog(words.T("Columns of %s", e.page.ref.Name), parts.Narrow, name, desk.Boxed(list.Grid, 10))
	dialog.Foot.Add(parts.Hint(words.T("Space shows or hides a column, and F freezes it.")))
	dialog.Extra.Add(parts.NewButton(words.T("Show all"), nil, func() { arrange(desk.Layout{Frozen: e.layout().Frozen}) }))
	dialog.Extra.Add(parts.NewButton(words.T("Hide all but this"), nil, func() {
		kept, _ := list.Item()
		arrange(hiding(desk.Layout{Hidden: engines.ColumnNames(all), Frozen: e.layout().Frozen}, kept.Name))
	}))
	dialog.Open(list.Grid)
}
