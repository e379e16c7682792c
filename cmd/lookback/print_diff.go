package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"lookback/app/browse"
	"lookback/engines"
	"lookback/engines/say"
)

// contextColumns is how many columns a listing of rows is filled up to, after its key and its changed columns.
const contextColumns = 8

func (c *cli) printDiff(result browse.DiffResult) {
	c.tellFreshness(result.Freshness)
	if result.From != nil && result.To != nil {
		c.out.line(bold(result.Table), plain(fmt.Sprintf("  %s (%s) → %s (%s)",
			result.From.ShortID, say.Instant(result.From.CreatedAt), result.To.ShortID, say.Instant(result.To.CreatedAt))))
	}
	if result.From == nil && len(result.Files) < len(result.Sides) {
		c.out.line(plain(result.Sides[0].Describe().String()), bold(" → "), plain(result.Sides[1].Describe().String()))
	}
	if result.Finding != nil {
		c.out.line(yellow("Only the rows that show this finding: "), plain(result.Finding.Message.String()))
	}
	key := "no key"
	if len(result.Key) > 0 {
		key = fmt.Sprintf("key %s (%s)", strings.Join(result.Key, ", "), result.KeySource)
	}
	c.out.line(green(say.Number(result.Added).String()+" added"), plain(", "), red(say.Number(result.Removed).String()+" removed"), plain(", "),
		yellow(say.Number(result.Changed).String()+" changed"), plain(", "+say.Number(result.Unchanged).String()+" unchanged; "+key))
	for _, term := range result.Terms {
		c.out.line(yellow(term.String()))
	}
	c.printColumnChanges(result.Columns)
	c.printGroups(result)
	if len(result.Rows) > 0 {
		c.out.say("")
		c.printChangedRows(result)
	}
	if result.More {
		c.out.line(faint(fmt.Sprintf("%s more. Raise --limit to list them.", say.Number(result.DifferingRows()-int64(len(result.Rows))))))
	}
	c.tell(result.Warnings...)
}

func (c *cli) printColumnChanges(columns []browse.DiffColumn) {
	g := newGrid("Column", ">Changed", ">Total of all rows", "")
	for _, column := range columns {
		status := plain("")
		switch column.Status {
		case browse.ColumnAdded:
			status = green("added (" + column.Type + ")")
		case browse.ColumnRemoved:
			status = red("removed")
		case browse.ColumnRetyped:
			status = yellow("retyped from " + column.TypeBefore + " to " + column.Type)
		}
		if column.Changed > 0 || status.text != "" {
			g.add(plain(column.Name), when(column.Compared(), say.Number(column.Changed).String()), plain(column.TotalChange), status)
		}
	}
	if len(g.rows) > 0 {
		c.out.say("")
		c.out.grid(g)
	}
}

func (c *cli) printGroups(result browse.DiffResult) {
	if len(result.Groups) == 0 {
		return
	}
	g := newGrid(result.GroupBy, ">Added", ">Removed", ">Changed")
	g.clip = true
	count := func(rows int64) span { return plain(say.Number(rows).String()) }
	for _, group := range result.Groups {
		g.add(cellSpan(group.Value), count(group.Added), count(group.Removed), count(group.Changed))
	}
	c.out.say("")
	c.out.grid(g)
	if listed := int64(len(result.Groups)); listed < result.GroupCount {
		c.out.line(faint(fmt.Sprintf("The largest %s of %s groups.", say.Number(listed), say.Number(result.GroupCount))))
	}
}

// columnsToList keeps the key and every changed column, and as many others as there is room for.
func columnsToList(result browse.DiffResult) (listed []browse.DiffColumn, leftOut int) {
	matters := func(column browse.DiffColumn) bool { return column.Key || column.Changed > 0 || len(result.Key) == 0 }
	room := contextColumns - len(slices.DeleteFunc(slices.Clone(result.Columns), func(c browse.DiffColumn) bool { return !matters(c) }))
	for _, column := range result.Columns {
		switch {
		case matters(column):
			listed = append(listed, column)
		case room > 0 && !column.Ignored:
			listed, room = append(listed, column), room-1
		default:
			leftOut++
		}
	}
	return listed, leftOut
}

func (c *cli) printChangedRows(result browse.DiffResult) {
	columns, leftOut := columnsToList(result)
	g := newGrid("")
	g.clip = true
	for _, column := range columns {
		g.column(column.Name, column.Numeric)
	}
	for _, row := range result.Rows {
		cells := []span{changeMark(row.Change)}
		for _, column := range columns {
			cells = append(cells, diffCell(row, column.Name))
		}
		g.add(cells...)
	}
	c.out.grid(g)
	if leftOut > 0 {
		c.out.line(faint(fmt.Sprintf("Columns with no change left out: %d. --json has them all.", leftOut)))
	}
}

func changeMark(change browse.RowChange) span {
	return cmp.Or(map[browse.RowChange]span{browse.RowAdded: green("+"), browse.RowRemoved: red("-"), browse.RowChanged: yellow("~")}[change], plain("="))
}

func diffCell(row browse.ChangedRow, column string) span {
	before, inBefore := row.Before[column]
	after, inAfter := row.After[column]
	switch {
	case slices.Contains(row.ChangedColumns, column):
		before, after = browse.TellApart(before, after, func(cell engines.Cell) string { return printable(cellSpan(cell).text) })
		return span{text: cellSpan(before).text + " → " + cellSpan(after).text, colour: "1;33", whole: true}
	case inAfter && row.Change == browse.RowAdded:
		return green(cellSpan(after).text)
	case inAfter:
		return cellSpan(after)
	case inBefore:
		return red(cellSpan(before).text)
	}
	return plain("")
}
