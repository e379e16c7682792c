package table

import (
	"context"

	"lookback/app/browse"
	"lookback/engines"
	"lookback/gui/desk"
	"lookback/gui/finding"
	"lookback/gui/words"
)

func (e *explorer) selectedValue() (column engines.Column, value engines.Cell, selected bool) {
	at := e.grid.Selected()
	row, arrived := e.pager.Row(at.Row)
	if !arrived || at.Column == 0 {
		return column, value, false
	}
	return e.selectedColumn(), row[e.shown[at.Column-1]], true
}

// selectedColumn is the cursor's, or the first if that is on the rows' numbers.
func (e *explorer) selectedColumn() engines.Column {
	return e.view.Columns[e.shown[max(0, e.grid.Selected().Column-1)]]
}

// selection gives the selected rows, and the positions in the view of the selected columns.
func (e *explorer) selection() (offset, count int64, positions []int) {
	first, last := e.grid.Selection()
	return first.Row, last.Row - first.Row + 1, e.shown[max(0, first.Column-1):last.Column]
}

func (e *explorer) showValue() {
	if column, value, selected := e.selectedValue(); selected {
		e.page.ShowValues(column.Name, desk.Side{Heading: column.TypeName(), Value: value})
	}
}

func (e *explorer) copySelection(withHeaders bool) {
	offset, count, positions := e.selection()
	if len(positions) == 0 {
		positions = e.shown // a row's number stands for the whole row
	}
	e.page.CopyCells(e.view.Page, e.view.Columns, offset, count, positions, withHeaders)
}

// chooseRow starts a search on the selected row alone, or with none selected on the rows in sight.
func (e *explorer) chooseRow(use func(finding.Search)) {
	p, request, search := e.page, e.request, e.inquiry()
	row, selected := e.pager.Row(e.grid.Selected().Row)
	if !selected {
		use(search)
		return
	}
	work := func(ctx context.Context) (browse.RowChoice, error) { return p.App.Browse.ChooseRow(ctx, request, row) }
	desk.Read(p.Desk, &e.choosing, words.T("Reading"), work, func(choice browse.RowChoice, err error) {
		if err != nil {
			p.Tell(desk.Explain(err))
			return
		}
		search.Filters, search.Key = choice.Filters, choice.Key
		use(search)
	})
}

func (e *explorer) inquiry() finding.Search {
	column, _, _ := e.selectedValue()
	return finding.Search{Table: e.page.ref, Column: column.Name, Columns: e.view.Columns, Filters: e.request.Filters, ShowWrite: e.page.diff.showWrite}
}
