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
		query = d.pairedByKey()
	}
	if d.pairs, err = d.work.Table(ctx, query); err != nil {
		return err
	}
	for side, id := range [2]string{"b_rid", "a_rid"} {
		d.rest[side] = d.values[side].Where("rid IN (SELECT " + id + " FROM " + d.pairs + ")")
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
		SELECT NULL, rid, 'added' %s FROM (%s)`, terms[before], d.values[before].SQL, terms[after], d.values[after].SQL)
}

func (d *Diff) keyRepeatsAmongValues(ctx context.Context) (bool, error) {
	var repeats [2]string
	for side := range repeats {
		repeats[side] = fmt.Sprintf("SELECT 1 FROM (%s) GROUP BY %s HAVING count(*) > 1", d.values[side].SQL, strings.Join(d.keyTerms(side, ""), ", "))
	}
	found, err := d.work.Int(ctx, "SELECT count(*) FROM ("+repeats[before]+" UNION ALL "+repeats[after]+")")
	return found > 0, err
}

func (d *Diff) keyTerms(side int, table string) []string {
	terms := make([]string, len(d.key))
	for n, i := range d.key {
		terms[n] = d.fields[i].equatable(side, table)
	}
	return terms
}

// pairedByKey leaves out the pairs in which nothing differs.
func (d *Diff) pairedByKey() string {
	sides := [2]string{d.values[before].SQL, d.values[after].SQL}
	var on []string
	values := []string{
		"b.rid AS b_rid", "a.rid AS a_rid",
		"CASE WHEN b.rid IS NULL THEN 'added' WHEN a.rid IS NULL THEN 'removed' ELSE 'changed' END AS change",
	}
	for n, i := range d.key {
		f := d.fields[i]
		on = append(on, f.equatable(before, "b.")+" IS NOT DISTINCT FROM "+f.equatable(after, "a."))
		values = append(values, fmt.Sprintf("coalesce(%s, %s) AS o%d", f.sortable(after, "a."), f.sortable(before, "b."), n))
	}
	if d.orderTerms = len(d.key); d.KeyRepeats {
		// The order depends on values alone, so every run and every engine pairs the same rows.
		for side := range sides {
			sides[side] = fmt.Sprintf("SELECT *, row_number() OVER (PARTITION BY %s ORDER BY %s) AS turn FROM (%s)",
				d.keyOf(side, ""), duck.SortKey(d.sameOn(d.compared(), side, "")), sides[side])
		}
		on, values = append(on, "b.turn = a.turn"), append(values, fmt.Sprintf("coalesce(a.turn, b.turn) AS o%d", d.orderTerms))
		d.orderTerms++
	}
	anyDiffers := []string{"change <> 'changed'"}
	for _, i := range d.changeable() {
		values = append(values, fmt.Sprintf("(b.rid IS NOT NULL AND a.rid IS NOT NULL AND %s) AS %s", d.fields[i].differs(), differs(i)))
		anyDiffers = append(anyDiffers, differs(i))
	}
	return fmt.Sprintf("SELECT * FROM (SELECT %s FROM (%s) b FULL JOIN (%s) a ON %s) WHERE greatest(%s)",
		strings.Join(values, ", "), sides[before], sides[after], strings.Join(on, " AND "), strings.Join(anyDiffers, ", "))
}

// equatable is same, in a form whose SQL equality agrees with the digests that cancel rows.
func (f field) equatable(side int, table string) string {
	if f.column[before].Kind() == engines.KindNested && f.column[after].Kind() == engines.KindNested {
		return duck.SortKey([]string{f.same(side, table)})
	}
	return f.same(side, table)
}

func (f field) differs() string {
	return "(" + f.equatable(before, "b.") + " IS DISTINCT FROM " + f.equatable(after, "a.") + ")"
}
