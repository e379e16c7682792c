package diff

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"lookback/engines"
	"lookback/preview/duck"
)

// Row is one differing row. Its cells line up with the diff's Columns; a column that a side lacks is NULL there.
type Row struct {
	Change Change
	// Before is nil for an added row, and After for a removed one.
	Before, After []engines.Cell
	// Differs marks the changed cells of a changed row.
	Differs []bool
}

// Filter chooses some of a diff's rows. The zero value chooses all.
type Filter struct {
	// Changes, unless empty, lists the kinds of row to show.
	Changes []Change
	// Column, if set, keeps the changed rows in which that column differs.
	Column *string
}

func (d *Diff) condition(filter Filter) (where string, count int64, err error) {
	chosen := func(change Change) bool { return len(filter.Changes) == 0 || slices.Contains(filter.Changes, change) }
	if filter.Column != nil {
		i, err := d.findColumn(*filter.Column)
		if err != nil || d.Columns[i].Changed == 0 || !chosen(Changed) {
			return "false", 0, err
		}
		return "contains(cells, " + cellMark(i) + ")", d.Columns[i].Changed, nil
	}
	kinds := []string{"false"}
	for change, rows := range map[Change]int64{Added: d.Added, Removed: d.Removed, Changed: d.Changed} {
		if chosen(change) {
			kinds, count = append(kinds, pairHas[change]), count+rows
		}
	}
	if count == d.DifferingRows() {
		return "true", count, nil
	}
	slices.Sort(kinds)
	return strings.Join(kinds, " OR "), count, nil
}

// Count counts the rows that a filter chooses.
func (d *Diff) Count(filter Filter) (int64, error) {
	_, count, err := d.condition(filter)
	return count, err
}

// Page returns some of the rows that a filter chooses, in order of their keys.
func (d *Diff) Page(ctx context.Context, filter Filter, offset, limit int64) ([]Row, error) {
	where, count, err := d.condition(filter)
	if err != nil || offset >= count || limit <= 0 {
		return []Row{}, err
	}
	// One page is quickest read from the input, and many from a copy of the rows that differ.
	if d.paged.Swap(true) {
		if err := d.Keep(ctx); err != nil {
			return nil, err
		}
	}
	limit = min(limit, count-offset)
	chosen := d.first(d.pairs, where, limit)
	if offset > 0 {
		table, err := d.inOrder(ctx, where)
		if err != nil {
			return nil, err
		}
		chosen = fmt.Sprintf("SELECT *, rowid AS place FROM %s WHERE rowid >= %d AND rowid < %d", table, offset, offset+limit)
	}
	return d.read(ctx, chosen)
}

// first selects the pairs that come first, with their places.
func (d *Diff) first(pairs, where string, limit int64) string {
	return fmt.Sprintf("SELECT *, row_number() OVER (ORDER BY %[3]s) AS place FROM (SELECT * FROM %[1]s WHERE %[2]s ORDER BY %[3]s LIMIT %[4]d)",
		pairs, where, d.order(), limit)
}

// read fetches each side's values on its own: planning one join of two wide tables takes DuckDB seconds.
func (d *Diff) read(ctx context.Context, chosen string) ([]Row, error) {
	pairs, err := d.work.Cells(ctx, "SELECT b_rid, a_rid, cells FROM ("+chosen+") ORDER BY place")
	if err != nil {
		return nil, err
	}
	var cells [2]map[engines.Cell][]engines.Cell
	err = d.withValues(ctx, func(values [2]duck.Relation) error {
		return bothSides(func(side int) (err error) {
			cells[side], err = d.sideValues(ctx, side, values[side], pairs)
			return err
		})
	})
	if err != nil {
		return nil, err
	}
	rows := make([]Row, len(pairs))
	for i, pair := range pairs {
		rows[i] = d.decode(slices.Concat(pair, cells[before][pair[before]], cells[after][pair[after]]))
	}
	return rows, nil
}

// sideValues gives one side's cells by row id, for pairs that start with their two ids. A missing row's are NULL.
func (d *Diff) sideValues(ctx context.Context, side int, rows duck.Relation, pairs [][]engines.Cell) (map[engines.Cell][]engines.Cell, error) {
	values := map[engines.Cell][]engines.Cell{engines.Null: slices.Repeat([]engines.Cell{engines.Null}, len(d.fields))}
	var ids []string
	for _, pair := range pairs {
		if !pair[side].Null {
			ids = append(ids, pair[side].Text)
		}
	}
	if len(ids) == 0 {
		return values, nil
	}
	lines, err := d.work.Cells(ctx, fmt.Sprintf("SELECT rid, %s FROM (%s) WHERE rid IN (%s)", d.sideTexts(side, ""), rows.SQL, strings.Join(ids, ", ")))
	for _, line := range lines {
		values[line[0]] = line[1:]
	}
	return values, err
}

// Each visits every row that a filter chooses, in order, without holding them all. A row is valid during its call.
func (d *Diff) Each(ctx context.Context, filter Filter, visit func(Row) error) error {
	where, _, err := d.condition(filter)
	if err != nil {
		return err
	}
	table, err := d.inOrder(ctx, where)
	if err != nil {
		return err
	}
	var lines engines.Rows
	err = d.withValues(ctx, func(values [2]duck.Relation) (err error) {
		lines, err = d.work.Stream(ctx, make([]engines.Column, pairCells+2*len(d.Columns)), d.beside(values, "SELECT *, rowid AS place FROM "+table))
		return err
	})
	if lines != nil {
		defer lines.Close()
	}
	if err != nil {
		return err
	}
	for lines.Next() {
		if err := visit(d.decode(lines.Row())); err != nil {
			return err
		}
	}
	return lines.Err()
}

func (d *Diff) orderColumns() []string {
	terms := make([]string, d.orderTerms)
	for i := range terms {
		terms[i] = fmt.Sprintf("o%d", i)
	}
	return terms
}

func (d *Diff) order() string {
	return strings.Join(append(d.orderColumns(), "b_rid", "a_rid"), ", ")
}

// inOrder returns a table of the pairs that meet a condition, made once, whose rowid is their place.
func (d *Diff) inOrder(ctx context.Context, where string) (string, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if table, ok := d.ordered[where]; ok {
		return table, nil
	}
	table, err := d.work.Table(ctx, fmt.Sprintf("SELECT b_rid, a_rid, cells FROM %s WHERE %s ORDER BY %s", d.pairs, where, d.order()))
	if err == nil {
		d.ordered[where] = table
	}
	return table, err
}

// sideTexts lists one side's cells, lined up with the diff's columns.
func (d *Diff) sideTexts(side int, table string) string {
	return duck.List(len(d.fields), func(i int) string { return d.fields[i].text(side, table) })
}

// beside selects what decode reads, for the chosen pairs.
func (d *Diff) beside(values [2]duck.Relation, chosen string) string {
	return fmt.Sprintf(`WITH p AS MATERIALIZED (%s) SELECT p.b_rid, p.a_rid, p.cells, %s, %s FROM p
		LEFT JOIN (SELECT * FROM (%s) WHERE rid IN (SELECT b_rid FROM p)) b ON b.rid = p.b_rid
		LEFT JOIN (SELECT * FROM (%s) WHERE rid IN (SELECT a_rid FROM p)) a ON a.rid = p.a_rid ORDER BY p.place`,
		chosen, d.sideTexts(before, "b."), d.sideTexts(after, "a."), values[before].SQL, values[after].SQL)
}

// pairCells counts the cells that come ahead of the values in a line: b_rid, a_rid and cells.
const pairCells = 3

func (d *Diff) decode(line []engines.Cell) Row {
	width := len(d.Columns)
	row := Row{Change: Changed, Before: line[pairCells : pairCells+width], After: line[pairCells+width:], Differs: make([]bool, width)}
	switch {
	case line[before].Null:
		row.Change, row.Before = Added, nil
	case line[after].Null:
		row.Change, row.After = Removed, nil
	}
	for mark := range strings.FieldsFuncSeq(line[pairCells-1].Text, unicode.IsPunct) {
		position, _ := strconv.Atoi(mark) // cellMark wrote it
		row.Differs[position] = true
	}
	return row
}
