package diffview

import (
	"context"
	"slices"

	"fyne.io/fyne/v2/theme"

	"lookback/app/browse"
	"lookback/engines"
	"lookback/gui/desk"
	"lookback/gui/grid"
	"lookback/gui/look"
	"lookback/gui/words"
)

type side int

const (
	// either is for a column in which no row changed, so that one value stands for both sides.
	either side = iota
	before
	after
)

// lane is a column of the grid: one side of a column of the diff, or the mark of what happened to the row.
type lane struct {
	column int
	side   side
}

const markLane = -1

func (l lane) value(row browse.DiffRow) (value engines.Cell, has bool) {
	cells := row.After
	if l.side == before || l.side == either && cells == nil {
		cells = row.Before
	}
	if cells == nil {
		return value, false
	}
	return cells[l.column], true
}

// longCell is the length from which the eye no longer finds a difference by itself.
const longCell = 16

// changedCell is this side of a changed cell, spelt out if it would look like the other.
func (l lane) changedCell(row browse.DiffRow, column browse.DiffColumn) grid.Cell {
	own, other := browse.TellApart(row.Before[l.column], row.After[l.column], func(cell engines.Cell) string { return grid.Value(cell).Text })
	if l.side != before {
		own, other = other, own
	}
	cell, beside := grid.Value(own), grid.Value(other)
	if column.Numeric || own.Null || other.Null || min(len(own.Text), len(other.Text)) < longCell {
		return cell
	}
	part := grid.Differing(cell.Text, beside.Text)
	if len(cell.Text) < 2*longCell {
		cell.Marked = &part
		return cell
	}
	return cell.Marking(part)
}

// layOut puts the key first, and each column's two sides next to each other.
func (v *View) layOut() {
	if v.Diff == nil {
		return
	}
	lanes, headers := []lane{{column: markLane}}, []grid.Column{{Title: words.T("Change"), Width: markWidth()}}
	add := func(i int, s side, subtitle string) {
		column := v.Diff.Columns[i]
		header := grid.Column{Title: column.Name, Subtitle: subtitle, Right: column.Numeric}
		switch sort := v.narrowing.Sort; {
		case sort.Column == column.Name && sort.Descending:
			header.Icon = theme.MoveDownIcon()
		case sort.Column == column.Name:
			header.Icon = theme.MoveUpIcon()
		case column.Key:
			header.Icon = look.KeyIcon
		}
		lanes, headers = append(lanes, lane{i, s}), append(headers, header)
	}
	for i, column := range v.Diff.Columns {
		if column.Key {
			add(i, either, column.Type)
		}
	}
	v.Grid.Frozen = len(lanes)
	for i, column := range v.Diff.Columns {
		switch {
		case column.Key:
		case column.Status == browse.ColumnAdded:
			add(i, after, words.T("new column"))
		case column.Status == browse.ColumnRemoved:
			add(i, before, words.T("removed column"))
		case column.Changed > 0 || column.Status == browse.ColumnRetyped || column.Ignored && !v.changedOnly:
			add(i, before, words.T("before"))
			add(i, after, words.T("after"))
		case !v.changedOnly || len(v.Diff.Key) == 0: // with no key, the whole row is the change
			add(i, either, column.Type)
		}
	}
	v.lanes = lanes
	v.Grid.SetColumns(headers...)
	v.Grid.Fit()
}

func markWidth() (width float32) {
	for _, change := range []browse.RowChange{browse.RowAdded, browse.RowRemoved, browse.RowChanged} {
		width = max(width, grid.WidthOf(desk.RowChange(change)))
	}
	return width
}

func (v *View) cell(at grid.Position) grid.Cell {
	row, arrived := v.pager.Row(at.Row)
	if !arrived {
		return grid.Waiting
	}
	l := v.lanes[at.Column]
	if l.column == markLane {
		return desk.RowChange(row.Change)
	}
	value, has := l.value(row)
	if !has {
		return grid.Cell{}
	}
	cell, differs := grid.Value(value), row.Change == browse.RowChanged && row.Differs[l.column]
	if differs {
		cell = l.changedCell(row, v.Diff.Columns[l.column])
	}
	switch {
	case row.Change == browse.RowAdded:
		cell.Fill = look.Good
	case row.Change == browse.RowRemoved:
		cell.Fill = look.Bad
	case differs && l.side == before:
		cell.Fill, cell.Struck = look.Bad, true
	case differs:
		cell.Fill, cell.Bold = look.Good, true
	}
	return cell
}

// step moves to the next changed cell in a direction. A row that was added or removed is one change.
func (v *View) step(direction int) {
	v.Focus(v.Grid)
	at := v.Grid.Selected()
	if v.stepWithin(at.Row, at.Column+direction, direction) {
		return
	}
	row, start := at.Row+int64(direction), 0
	if direction < 0 {
		start = len(v.lanes) - 1
	}
	if row >= 0 && row < v.Grid.Rows() && !v.stepWithin(row, start, direction) {
		v.Grid.Select(grid.Position{Row: row})
	}
}

func (v *View) stepWithin(index int64, from, direction int) bool {
	row, _ := v.pager.Row(index)
	for i := from; row.Change == browse.RowChanged && i >= 0 && i < len(v.lanes); i += direction {
		if v.lanes[i].side == after && row.Differs[v.lanes[i].column] {
			v.Grid.Select(grid.Position{Row: index, Column: i - 1}) // brings the earlier value into sight too
			v.Grid.Select(grid.Position{Row: index, Column: i})
			return true
		}
	}
	return false
}

func (v *View) showValue(at grid.Position) {
	row, arrived := v.pager.Row(at.Row)
	if !arrived || v.lanes[at.Column].column == markLane {
		return
	}
	i := v.lanes[at.Column].column
	column := v.Diff.Columns[i]
	var sides []desk.Side
	if row.Before != nil && column.InBefore() {
		sides = append(sides, desk.Side{Heading: words.T("before"), Value: row.Before[i]})
	}
	if row.After != nil && column.InAfter() {
		sides = append(sides, desk.Side{Heading: words.T("after"), Value: row.After[i]})
	}
	if len(sides) > 0 {
		v.ShowValues(column.Name, sides...)
	}
}

// selection gives a way to read the selected rows in the background, since they may not all be in memory.
func (v *View) selection() (count int64, read desk.Work[[]browse.DiffRow]) {
	first, last := v.Grid.Selection()
	diff, filter, count := v.listed.Diff, v.filter, last.Row-first.Row+1
	return count, func(ctx context.Context) ([]browse.DiffRow, error) { return diff.Page(ctx, filter, first.Row, count) }
}

func (v *View) copySelection() {
	first, last := v.Grid.Selection()
	lanes := v.lanes[first.Column : last.Column+1]
	count, read := v.selection()
	v.CopyRows(count, func(ctx context.Context) (string, error) {
		rows, err := read(ctx)
		texts := make([][]string, len(rows))
		for i, row := range rows {
			for _, l := range lanes {
				value := engines.Text(words.Term(string(row.Change)))
				if l.column != markLane {
					value, _ = l.value(row)
				}
				texts[i] = append(texts[i], value.Text)
			}
		}
		return grid.ClipboardText(texts), err
	})
}

// HasSelection is whether there is a diff with a row selected.
func (v *View) HasSelection() bool { return v.Diff != nil && v.Grid.Selected().Row >= 0 }

// SelectedKeys gives the names of the columns that tell rows apart, and their values in the selected rows.
// With no key, that is every column that was compared.
func (v *View) SelectedKeys(use func(names []string, keys [][]engines.Cell)) {
	var names []string
	var lanes []lane
	for i, column := range v.Diff.Columns {
		if column.Key || len(v.Diff.Key) == 0 && column.Compared() {
			names, lanes = append(names, column.Name), append(lanes, lane{column: i})
		}
	}
	count, read := v.selection()
	if count > desk.MaxCopied {
		v.Tell(look.Warn, words.T("Select at most %s. For more, use Undo this write or Revert / Restore.", words.Rows(desk.MaxCopied)))
		return
	}
	desk.Read(v.Desk, &v.selecting, words.T("Reading"), read, func(rows []browse.DiffRow, err error) {
		if err != nil {
			v.Tell(desk.Explain(err))
			return
		}
		keys := make([][]engines.Cell, len(rows))
		for i, row := range rows {
			for _, l := range lanes {
				value, _ := l.value(row)
				keys[i] = append(keys[i], value)
			}
		}
		use(names, slices.CompactFunc(keys, slices.Equal))
	})
}
