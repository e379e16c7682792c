package diff

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"lookback/engines"
	"lookback/engines/say"
	"lookback/preview/duck"
)

// Narrowing chooses and orders a diff's rows by their values. A changed row is chosen if either of its sides would be.
type Narrowing struct {
	// Search is looked for in every column, whatever its letter case.
	Search string
	Where  []engines.Filter
	// Sort, if it names a column, goes by the later value, or for a removed row the earlier.
	Sort engines.Sort
	// Group, if it has an ID, is the one of GroupBy's groups whose rows are chosen.
	GroupBy string
	Group   Group
}

// IsZero is whether it leaves a diff as it is.
func (n Narrowing) IsZero() bool {
	return n.Search == "" && len(n.Where) == 0 && n.Sort.Column == "" && n.Group.ID == ""
}

// Narrow gives a diff of just some of these rows, with counts of its own. It lasts until Release, or this one's end.
func (d *Diff) Narrow(ctx context.Context, n Narrowing) (*Diff, error) {
	if err := d.Keep(ctx); err != nil {
		return nil, err
	}
	chosen, err := d.chosenBy(n)
	if err != nil {
		return nil, err
	}
	order := "p." + strings.ReplaceAll(d.order(), ", ", ", p.")
	if n.Sort.Column != "" {
		i, err := d.findColumn(n.Sort.Column)
		if err != nil {
			return nil, err
		}
		direction := map[bool]string{false: " ASC", true: " DESC"}[n.Sort.Descending]
		order = d.fields[i].latest(d.fields[i].ordered) + direction + " NULLS LAST, " + order
	}
	table, err := d.work.Table(ctx, fmt.Sprintf("SELECT p.b_rid, p.a_rid, p.cells, row_number() OVER (ORDER BY %s) AS o0 FROM %s WHERE %s",
		order, d.withSides(d.values), chosen))
	if err != nil {
		return nil, err
	}
	part := &Diff{
		Summary: d.Summary, work: d.work, fields: d.fields, key: d.key, sample: d.sample,
		orderTerms: 1, values: d.values, kept: true, ordered: map[string]string{},
	}
	part.Columns = slices.Clone(d.Columns)
	part.Terms = slices.Concat(d.Terms, n.terms())
	if err := part.setPairs(ctx, table); err != nil {
		return nil, err
	}
	return part, part.sumAgain(ctx)
}

func (d *Diff) chosenBy(n Narrowing) (string, error) {
	var sides [2]string
	for side, id := range [2]string{"p.b_rid", "p.a_rid"} {
		tests := []string{"true"}
		for _, filter := range n.Where {
			test, err := d.test(side, filter)
			if err != nil {
				return "", err
			}
			tests = append(tests, test)
		}
		if n.Search != "" {
			tests = append(tests, fmt.Sprintf("contains(lower(concat_ws(chr(1), %s)), lower(%s))", d.sideTexts(side, ""), duck.Literal(n.Search)))
		}
		sides[side] = id + " IN (SELECT rid FROM (" + d.values[side].Where(strings.Join(tests, " AND ")).SQL + "))"
	}
	chosen := "(" + sides[before] + " OR " + sides[after] + ")"
	if n.Group.ID == "" {
		return chosen, nil
	}
	i, err := d.findColumn(n.GroupBy)
	if err != nil {
		return "", err
	}
	return chosen + " AND " + d.grouping(i).has(n.Group.ID), nil
}

func (n Narrowing) terms() (terms []say.Sentence) {
	if len(n.Where) > 0 {
		terms = append(terms, say.Text("Only differing rows where %s are counted.", joined(n.Where)))
	}
	if n.Group.ID != "" {
		terms = append(terms, say.Text("Only differing rows where %s are counted.", engines.FilterFor(n.GroupBy, n.Group.Value).String()))
	}
	if n.Search != "" {
		terms = append(terms, say.Text("Only differing rows that contain %q are counted.", n.Search))
	}
	return terms
}

// sumAgain gives the columns the totals of just the pairs' rows.
func (d *Diff) sumAgain(ctx context.Context) error {
	for i := range d.Columns {
		d.Columns[i].TotalChange = ""
	}
	sums, err := d.sumValues(ctx, d.rest, slices.DeleteFunc(d.summed(), d.isUntouched))
	d.setTotals(sums)
	return err
}

// Release frees what Narrow made.
func (d *Diff) Release() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.work.Drop(append(slices.Collect(maps.Values(d.ordered)), d.pairs)...)
}

// latest is a value of a pair's later row, or of its only one, for selecting from withSides.
func (f field) latest(value func(side int, table string) string) string {
	switch {
	case f.position[before] < 0:
		return value(after, "a.")
	case f.position[after] < 0:
		return value(before, "b.")
	}
	return fmt.Sprintf("CASE WHEN p.a_rid IS NULL THEN %s ELSE %s END", value(before, "b."), value(after, "a."))
}

// ordered is sortable, but for the eye: numbers of two types go by their size, and a column may be on one side only.
func (f field) ordered(side int, table string) string {
	value := duck.ToValue(f.column[side], f.on(side, table))
	switch {
	case f.position[1-side] < 0:
		return value
	case f.column[before].Type != f.column[after].Type && f.column[before].Numeric() && f.column[after].Numeric():
		return "CAST(" + value + " AS DOUBLE)"
	}
	return f.sortable(side, table)
}
