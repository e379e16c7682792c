package diff

import (
	"context"
	"fmt"
	"strings"

	"lookback/engines"
	"lookback/preview/duck"
)

// Change is what happened to a row.
type Change string

// The changes to a row.
const (
	Added   Change = "added"
	Removed Change = "removed"
	Changed Change = "changed"
)

// keylessOrderColumns bounds the columns that a diff with no key is ordered by.
const keylessOrderColumns = 6

// pair builds the table of pairs, and counts them.
func (d *Diff) pair(ctx context.Context) (err error) {
	query := d.unpaired()
	if d.key != nil {
		if d.KeyRepeats, err = d.keyRepeatsAmongRest(ctx); err != nil {
			return err
		}
		query = d.pairedByKey()
	}
	if d.pairs, err = d.work.Table(ctx, query); err != nil {
		return err
	}
	counters := []string{"change = 'added'", "change = 'removed'", "change = 'changed'"}
	targets := []*int64{&d.Added, &d.Removed, &d.Changed}
	for _, i := range d.changeable() {
		counters, targets = append(counters, differs(i)), append(targets, &d.Columns[i].Changed)
	}
	counts, err := d.work.Ints(ctx, "SELECT "+duck.List(len(counters), func(i int) string {
		return "CAST(count_if(" + counters[i] + ") AS BIGINT)"
	})+" FROM "+d.pairs)
	for i, count := range counts {
		*targets[i] = count
	}
	return err
}

// changeable lists the columns in which a paired row can differ.
func (d *Diff) changeable() []int {
	var positions []int
	for i, column := range d.Columns {
		if d.key != nil && column.Compared() && !column.Key {
			positions = append(positions, i)
		}
	}
	return positions
}

func differs(position int) string { return fmt.Sprintf("d%d", position) }

func (d *Diff) unpaired() string {
	order := d.compared()
	order = order[:min(len(order), keylessOrderColumns)]
	d.orderTerms = len(order)
	var terms [2]string
	for side := range terms {
		for n, i := range order {
			terms[side] += fmt.Sprintf(", %s AS o%d", d.fields[i].sortable(side, ""), n)
		}
	}
	return fmt.Sprintf(`
		SELECT rid AS b_rid, CAST(NULL AS BIGINT) AS a_rid, 'removed' AS change %s FROM (%s) UNION ALL
		SELECT NULL, rid, 'added' %s FROM (%s)`, terms[before], d.rest[before].SQL, terms[after], d.rest[after].SQL)
}

func (d *Diff) keyRepeatsAmongRest(ctx context.Context) (bool, error) {
	repeats, err := d.work.Int(ctx, fmt.Sprintf(
		"SELECT (SELECT count(*) - count(DISTINCT %s) FROM (%s)) + (SELECT count(*) - count(DISTINCT %s) FROM (%s))",
		d.keyOf(before, ""), d.rest[before].SQL, d.keyOf(after, ""), d.rest[after].SQL))
	return repeats > 0, err
}

func (d *Diff) pairedByKey() string {
	var sides [2]string
	for side := range sides {
		turn := "1"
		if d.KeyRepeats {
			// The order depends on values alone, so every run and every engine pairs the same rows.
			turn = fmt.Sprintf("row_number() OVER (PARTITION BY %s ORDER BY %s)",
				d.keyOf(side, ""), duck.SortKey(d.sameOn(d.compared(), side, "")))
		}
		sides[side] = fmt.Sprintf("SELECT *, %s AS k, %s AS turn FROM (%s)", d.keyOf(side, ""), turn, d.rest[side].SQL)
	}
	values := []string{
		"b.rid AS b_rid", "a.rid AS a_rid",
		"CASE WHEN b.rid IS NULL THEN 'added' WHEN a.rid IS NULL THEN 'removed' ELSE 'changed' END AS change",
	}
	for n, i := range d.key {
		values = append(values, fmt.Sprintf("coalesce(%s, %s) AS o%d", d.fields[i].sortable(after, "a."), d.fields[i].sortable(before, "b."), n))
	}
	values = append(values, fmt.Sprintf("coalesce(a.turn, b.turn) AS o%d", len(d.key)))
	d.orderTerms = len(d.key) + 1
	for _, i := range d.changeable() {
		values = append(values, fmt.Sprintf("(b.rid IS NOT NULL AND a.rid IS NOT NULL AND %s) AS %s", d.fields[i].differs(), differs(i)))
	}
	return fmt.Sprintf("SELECT %s FROM (%s) b FULL JOIN (%s) a ON b.k = a.k AND b.turn = a.turn",
		strings.Join(values, ", "), sides[before], sides[after])
}

// differs agrees with the digests that cancel rows, so that a changed row always has a changed cell.
func (f field) differs() string {
	b, a := f.same(before, "b."), f.same(after, "a.")
	if f.column[after].Kind() == engines.KindNested {
		b, a = duck.SortKey([]string{b}), duck.SortKey([]string{a})
	}
	return "(" + b + " IS DISTINCT FROM " + a + ")"
}
