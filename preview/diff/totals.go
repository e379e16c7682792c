package diff

import (
	"context"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"lookback/engines"
	"lookback/preview/duck"
)

// summed lists the columns for which a diff says how much the total moved.
func (d *Diff) summed() []int {
	return slices.DeleteFunc(d.compared(), func(i int) bool {
		return !d.Columns[i].Numeric || d.Columns[i].Key || slices.ContainsFunc(d.fields[i].column[:], duck.StoredAsText)
	})
}

// mostSummedAtOnce is the most columns to add up before it is known which of them changed.
const mostSummedAtOnce = 64

// isUntouched is whether the counted pairs leave a column's total as it was.
func (d *Diff) isUntouched(position int) bool {
	return d.Added+d.Removed+d.Columns[position].Changed == 0
}

func (d *Diff) setTotals(found totals) {
	for i, sums := range found {
		if !d.isUntouched(i) {
			d.Columns[i].TotalChange = d.fields[i].totalChange(sums)
		}
	}
}

// totals has, by position of the column, each side's sum in one part or more.
type totals map[int][2][]string

func (t totals) add(position, side int, sum string) {
	sums := t[position]
	sums[side] = append(sums[side], sum)
	t[position] = sums
}

// ChangedBy gives, by column name, how far the changed rows alone moved a column's total.
func (d *Diff) ChangedBy(ctx context.Context) (map[string]string, error) {
	summed := slices.DeleteFunc(d.summed(), func(i int) bool { return d.Columns[i].Changed == 0 })
	if len(summed) == 0 {
		return nil, nil
	}
	earlier, later, err := d.Sides(ctx, Filter{Changes: []Change{Changed}})
	if err != nil {
		return nil, err
	}
	found, err := d.sumValues(ctx, [2]duck.Relation{earlier, later}, summed)
	moved := map[string]string{}
	for i, sums := range found {
		moved[d.Columns[i].Name] = d.fields[i].totalChange(sums)
	}
	return moved, err
}

// sumValues adds up two sides. They may have rows that cancel, which add the same to both.
func (d *Diff) sumValues(ctx context.Context, sides [2]duck.Relation, summed []int) (totals, error) {
	found := totals{}
	if len(summed) == 0 {
		return found, nil
	}
	var parts [2]string
	for side := range parts {
		parts[side] = "SELECT " + duck.List(len(summed), func(n int) string {
			f := d.fields[summed[n]]
			return f.sum(side, f.on(side, ""))
		}) + " FROM (" + sides[side].SQL + ")"
	}
	sums, err := d.work.Cells(ctx, parts[before]+" UNION ALL "+parts[after])
	if overflowed(err) {
		return nil, nil // the totals are a courtesy, and the diff stands without them
	}
	for side, row := range sums {
		for n, i := range summed {
			found.add(i, side, row[n].Text)
		}
	}
	return found, err
}

func overflowed(err error) bool {
	return err != nil && (strings.Contains(strings.ToLower(err.Error()), "overflow") || strings.Contains(err.Error(), "Out of Range"))
}

func (f field) isFloat() bool {
	return f.column[before].Kind() == engines.KindFloat || f.column[after].Kind() == engines.KindFloat
}

// sum writes the total of one side's values as text.
func (f field) sum(side int, value string) string {
	function := "sum"
	if f.column[side].Kind() == engines.KindFloat {
		function = "fsum"
	}
	return "CAST(coalesce(" + function + "(" + value + "), 0) AS VARCHAR)"
}

// totalChange takes the earlier side's partial sums from the later one's. It gives "" for no change, or for no number.
func (f field) totalChange(sums [2][]string) string {
	var totals [2]big.Rat
	for side, texts := range sums {
		for _, text := range texts {
			part, isNumber := new(big.Rat).SetString(text)
			if !isNumber {
				return ""
			}
			totals[side].Add(&totals[side], part)
		}
	}
	change := new(big.Rat).Sub(&totals[after], &totals[before])
	if change.Sign() == 0 {
		return ""
	}
	_, scaleBefore, _ := duck.DecimalShape(f.column[before])
	_, scaleAfter, _ := duck.DecimalShape(f.column[after])
	text := change.FloatString(max(scaleBefore, scaleAfter))
	if f.isFloat() {
		rough, _ := change.Float64()
		text = strconv.FormatFloat(rough, 'g', 12, 64)
	}
	if change.Sign() > 0 {
		return "+" + text
	}
	return text
}
