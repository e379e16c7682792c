package diff

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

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

// pairHas gives the condition that the pairs with each change meet.
var pairHas = map[Change]string{Added: "b_rid IS NULL", Removed: "a_rid IS NULL", Changed: "cells IS NOT NULL"}

// pairDiffers leaves out the pairs of equal rows.
const pairDiffers = "cells IS DISTINCT FROM ''"

// cellMark stands in a pair's cells for a column that differs. One text is much quicker than a flag for each column.
func cellMark(position int) string { return fmt.Sprintf("'(%d)'", position) }

// keylessOrderColumns bounds the columns that a diff with no key is ordered by.
const keylessOrderColumns = 6

// pair pairs up the values, and counts the pairs.
func (d *Diff) pair(ctx context.Context) error {
	query := d.unpaired()
	if d.key != nil {
		query = d.pairedByKey()
	}
	summed := d.summed()
	// The join of two small files keeps only one thread busy. Many sums are better left until few prove needed.
	sumLater := len(summed) > mostSummedAtOnce
	var beside errgroup.Group
	var totals totals
	if !sumLater {
		beside.Go(func() (err error) {
			totals, err = d.sumValues(ctx, d.values, summed)
			return err
		})
	}
	table, err := d.work.Table(ctx, query)
	if err == nil {
		err = d.setPairs(ctx, differing("SELECT * FROM "+table))
	}
	if err = cmp.Or(err, beside.Wait()); err == nil && sumLater {
		totals, err = d.sumValues(ctx, d.values, slices.DeleteFunc(summed, d.isUntouched))
	}
	d.setTotals(totals)
	return err
}

func differing(pairs string) string {
	return "(SELECT * FROM (" + pairs + ") WHERE " + pairDiffers + ")"
}

// setPairs fills in the summary from the differing pairs.
func (d *Diff) setPairs(ctx context.Context, pairs string) error {
	d.pairs = pairs
	for side, id := range [2]string{"b_rid", "a_rid"} {
		d.rest[side] = d.values[side].Where("rid IN (SELECT " + id + " FROM " + pairs + ")")
	}
	return d.countPairs(ctx)
}

func (d *Diff) countPairs(ctx context.Context) error {
	// A pair counts once for its change, under a negative number, and once for each cell that differs.
	kinds := map[int64]*int64{-1: &d.Added, -2: &d.Removed, -3: &d.Changed}
	d.Added, d.Removed, d.Changed = 0, 0, 0
	for i := range d.Columns {
		d.Columns[i].Changed = 0
	}
	counts, err := d.work.Ints(ctx, fmt.Sprintf(`
		SELECT mark::BIGINT, sum(n)::BIGINT FROM (
			SELECT unnest(regexp_extract_all(marks, '-?\d+')) AS mark, n FROM (
				SELECT CASE WHEN %s THEN '-1' WHEN %s THEN '-2' ELSE '-3' || cells END AS marks, count(*) AS n FROM %s GROUP BY marks)
		) GROUP BY mark`, pairHas[Added], pairHas[Removed], d.pairs))
	for i := 0; i < len(counts); i += 2 {
		if mark := counts[i]; mark < 0 {
			*kinds[mark] = counts[i+1]
		} else {
			d.Columns[mark].Changed = counts[i+1]
		}
	}
	return err
}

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
		SELECT rid AS b_rid, CAST(NULL AS BIGINT) AS a_rid, CAST(NULL AS VARCHAR) AS cells %s FROM (%s) UNION ALL
		SELECT NULL, rid, NULL %s FROM (%s)`, terms[before], d.values[before].SQL, terms[after], d.values[after].SQL)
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

func (d *Diff) pairedByKey() string {
	sides := d.values
	if !d.KeyRepeats {
		return "SELECT " + d.pairColumns() + " FROM " + d.joinOnKey(sides)
	}
	// The order depends on values alone, so every run and every engine pairs the same rows.
	for side, rows := range sides {
		sides[side].SQL = fmt.Sprintf("SELECT *, row_number() OVER (PARTITION BY %s ORDER BY %s) AS turn FROM (%s)",
			d.keyOf(side, ""), duck.SortKey(d.sameOn(d.compared(), side, "")), rows.SQL)
	}
	query := fmt.Sprintf("SELECT %s, coalesce(a.turn, b.turn) AS o%d FROM %s AND b.turn = a.turn", d.pairColumns(), len(d.key), d.joinOnKey(sides))
	d.orderTerms++
	return query
}

// joinOnKey joins two sides as b and a.
func (d *Diff) joinOnKey(sides [2]duck.Relation) string {
	on, other := d.keyTerms(before, "b."), d.keyTerms(after, "a.")
	for n := range on {
		on[n] += " IS NOT DISTINCT FROM " + other[n]
	}
	return fmt.Sprintf("(%s) b FULL JOIN (%s) a ON %s", sides[before].SQL, sides[after].SQL, strings.Join(on, " AND "))
}

// pairColumns lists the columns of the pairs, to select from joinOnKey.
func (d *Diff) pairColumns() string {
	marks := []string{"''"}
	for _, i := range d.compared() {
		if f := d.fields[i]; !d.Columns[i].Key {
			marks = append(marks, fmt.Sprintf("CASE WHEN %s IS DISTINCT FROM %s THEN %s END", f.equatable(before, "b."), f.equatable(after, "a."), cellMark(i)))
		}
	}
	d.orderTerms = len(d.key)
	return fmt.Sprintf("b.rid AS b_rid, a.rid AS a_rid, CASE WHEN b.rid IS NOT NULL AND a.rid IS NOT NULL THEN concat(%s) END AS cells, %s",
		strings.Join(marks, ", "), duck.List(len(d.key), func(n int) string {
			f := d.fields[d.key[n]]
			return fmt.Sprintf("coalesce(%s, %s) AS o%d", f.sortable(after, "a."), f.sortable(before, "b."), n)
		}))
}

// equatable is same, in a form whose SQL equality agrees with the digests that cancel rows.
func (f field) equatable(side int, table string) string {
	if f.column[before].Kind() == engines.KindNested && f.column[after].Kind() == engines.KindNested {
		return duck.SortKey([]string{f.same(side, table)})
	}
	return f.same(side, table)
}
