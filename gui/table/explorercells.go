package table

import (
	"context"

	"fyne.io/fyne/v2"

	"lookback/engines"
	"lookback/gui/desk"
	"lookback/gui/finding"
	"lookback/gui/grid"
	"lookback/gui/parts"
	"lookback/gui/words"
)

func (e *explorer) selectedValue() (column engines.Column, value engines.Cell, selected bool) {
	at := e.grid.Selected()
	row, arrived := e.pager.Row(at.Row)
	if !arrived || at.Column == 0 {
		return column, value, false
	}
	return e.view.Columns[at.Column-1], row[at.Column-1], true
}

func (e *explorer) cellMenu() []*fyne.MenuItem {
	column, value, selected := e.selectedValue()
	onValue := func() bool { return selected }
	same := finding.Is(column.Name, value)
	return parts.Items(
		&parts.Action{Label: words.T("View value"), When: onValue, Do: e.showValue},
		&parts.Action{Label: words.T("Copy"), Do: e.grid.Copy},
		&parts.Action{Label: words.T("Show only rows with this value"), When: onValue, Do: func() { e.filters.Add(same) }},
		nil, e.history,
		&parts.Action{Label: words.T("When did this value appear?"), When: func() bool { return selected && e.bisect.When() }, Do: func() {
			finding.Bisect(e.page.Desk, e.search(append(e.keyFilters(), same)))
		}},
		e.restore)
}

func (e *explorer) showValue() {
	if column, value, selected := e.selectedValue(); selected {
		e.page.ShowValues(column.Name, desk.Side{Heading: column.TypeName(), Value: value})
	}
}

func (e *explorer) copySelection() {
	first, last := e.grid.Selection()
	view, count := e.view, last.Row-first.Row+1
	if last.Column == 0 {
		last.Column = len(view.Columns) // a row's number stands for the whole row
	}
	e.page.CopyRows(count, func(ctx context.Context) (string, error) {
		rows, err := view.Page(ctx, first.Row, count)
		texts := make([][]string, len(rows))
		for i, row := range rows {
			for _, value := range row[max(0, first.Column-1):last.Column] {
				texts[i] = append(texts[i], value.Text)
			}
		}
		return grid.ClipboardText(texts), err
	})
}

// keyFilters choose the selected row by the table's saved key, if it has one.
func (e *explorer) keyFilters() (filters []engines.Filter) {
	row, arrived := e.pager.Row(e.grid.Selected().Row)
	for _, name := range e.page.history.Key {
		if i, err := engines.FindColumn(e.view.Columns, name); arrived && err == nil {
			filters = append(filters, finding.Is(name, row[i]))
		}
	}
	return filters
}

// rowFilters choose the selected row as well as can be, or else the rows in sight.
func (e *explorer) rowFilters() []engines.Filter {
	if filters := e.keyFilters(); len(filters) > 0 {
		return filters
	}
	if column, value, selected := e.selectedValue(); selected {
		return []engines.Filter{finding.Is(column.Name, value)}
	}
	return e.request.Filters
}

func (e *explorer) search(filters []engines.Filter) finding.Search {
	column, _, _ := e.selectedValue()
	return finding.Search{Table: e.page.ref, Column: column.Name, Columns: e.view.Columns, Filters: filters, ShowWrite: e.page.diff.showWrite}
}
