package table

import (
	"context"

	"lookback/app/browse"
	"lookback/app/lists"
	"lookback/engines"
	"lookback/engines/errs"
	"lookback/gui/desk"
	"lookback/gui/grid"
	"lookback/gui/look"
	"lookback/gui/task"
	"lookback/gui/words"
)

func (e *explorer) addUpColumn() {
	column := e.grid.Selected().Column
	e.grid.Select(grid.Position{Row: e.grid.Rows() - 1, Column: column})
	e.grid.Extend(grid.Position{Column: column})
	if e.adding.Busy() {
		e.showSum(true)
	}
}

// showSum says how much is selected, and what its numbers add up to. Only a sum that was asked for by name may ask to
// fetch many rows.
func (e *explorer) showSum(asked bool) {
	view := e.view
	offset, count, positions := e.selection()
	positions = lists.Where(positions, func(i int) bool { return browse.CanSum(view.Columns[i]) })
	show := func(tone look.Tone, sum string) { e.place.Say(tone, words.Facts(sum, words.Rows(count))) }
	showTotal := func(sum browse.Sum, err error) {
		switch {
		case errs.Is(err, errs.ConfirmationRequired):
			show(look.Muted, words.T("Too many to fetch unasked: use Add up this column"))
		case err != nil:
			show(desk.Explain(err))
		case sum.Digits == "":
			show(look.Muted, words.T("No sum: a value is NaN or infinite"))
		default:
			show(look.Plain, words.T("Sum: %s", words.Decimal(sum.Digits)))
		}
	}
	if len(positions) == 0 {
		show(look.Muted, "")
		return
	}
	if rows, arrived := e.arrivedRows(offset, count); arrived {
		showTotal(browse.SumOf(rows, positions), nil)
		return
	}
	show(look.Muted, words.T("Sum: %s", "…"))
	work := func(ctx context.Context) (browse.Sum, error) { return view.Sum(ctx, offset, count, positions) }
	if asked {
		desk.Read(e.page.Desk, &e.adding, words.T("Adding up"), work, showTotal)
	} else {
		task.Latest(e.page.Tasks, &e.adding, words.T("Adding up"), work, showTotal)
	}
}

// arrivedRows gives some rows if they are in memory, and few enough to add up between two key presses.
func (e *explorer) arrivedRows(offset, count int64) (rows [][]engines.Cell, arrived bool) {
	if count > grid.PageSize(len(e.view.Columns)) {
		return nil, false
	}
	for i := range count {
		row, has := e.pager.Row(offset + i)
		if !has {
			return nil, false
		}
		rows = append(rows, row)
	}
	return rows, true
}
