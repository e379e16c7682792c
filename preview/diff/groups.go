package diff

import (
	"context"
	"fmt"
	"strconv"

	"lookback/engines"
	"lookback/preview/duck"
)

// MaxGroups is the most groups that are listed.
const MaxGroups = 1000

// Group counts the differing rows that have one value in a column.
type Group struct {
	Value   engines.Cell `json:"value"`
	Added   int64        `json:"added"`
	Removed int64        `json:"removed"`
	Changed int64        `json:"changed"`
	// ID chooses the group's rows in a Narrowing. Values that compare equal may be spelt in several ways.
	ID string `json:"-"`
}

// Groups is a diff's counts by the values of one column, the largest first. A changed row that went from one value to
// another counts under both, so that no value that it touched is missed.
type Groups struct {
	Column string
	Groups []Group
	// Total counts the values, of which only MaxGroups are listed.
	Total int64
}

// grouping has, for each side of a pair from withSides, the id of its value in a column and whether the pair counts under that.
type grouping struct {
	id, counts [2]string
}

func (d *Diff) grouping(column int) (g grouping) {
	f, inBoth := d.fields[column], d.Columns[column].InBefore() && d.Columns[column].InAfter()
	for side, table := range [2]string{"b.", "a."} {
		value := f.text(side, table)
		if inBoth {
			value = f.same(side, table)
		}
		g.id[side] = duck.SortKey([]string{value})
	}
	switch {
	case inBoth:
		g.counts = [2]string{"(p.a_rid IS NULL OR p.b_rid IS NOT NULL AND " + g.id[before] + " <> " + g.id[after] + ")", "p.a_rid IS NOT NULL"}
	case d.Columns[column].InAfter():
		g.counts = [2]string{"p.a_rid IS NULL", "p.a_rid IS NOT NULL"}
	default:
		g.counts = [2]string{"p.b_rid IS NOT NULL", "p.b_rid IS NULL"}
	}
	return g
}

// has is the condition that a pair counts under a group.
func (g grouping) has(id string) string {
	under := func(side int) string { return g.counts[side] + " AND hex(" + g.id[side] + ") = " + duck.Literal(id) }
	return "(" + under(before) + " OR " + under(after) + ")"
}

// GroupBy counts the differing rows by a column.
func (d *Diff) GroupBy(ctx context.Context, column string) (Groups, error) {
	i, err := d.findColumn(column)
	if err != nil {
		return Groups{}, err
	}
	if err := d.Keep(ctx); err != nil {
		return Groups{}, err
	}
	g := d.grouping(i)
	counted := func(side int, table string) string {
		return fmt.Sprintf("SELECT p.b_rid, p.a_rid, p.cells, %s AS id, %s AS shown FROM %s WHERE %s",
			g.id[side], d.fields[i].text(side, table), d.withSides(d.values), g.counts[side])
	}
	lines, err := d.work.Cells(ctx, fmt.Sprintf(`
		SELECT min(shown), count_if(%s)::BIGINT, count_if(%s)::BIGINT, count_if(%s)::BIGINT, count(*) OVER (), hex(id)
		FROM (%s UNION ALL %s) GROUP BY id ORDER BY count(*) DESC, id LIMIT %d`,
		pairHas[Added], pairHas[Removed], pairHas[Changed], counted(after, "a."), counted(before, "b."), MaxGroups))
	groups := Groups{Column: d.Columns[i].Name, Groups: make([]Group, len(lines))}
	for n, line := range lines {
		groups.Groups[n] = Group{Value: line[0], Added: whole(line[1]), Removed: whole(line[2]), Changed: whole(line[3]), ID: line[5].Text}
		groups.Total = whole(line[4])
	}
	return groups, err
}

func whole(count engines.Cell) int64 {
	n, _ := strconv.ParseInt(count.Text, 10, 64) // DuckDB counted it
	return n
}
