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

// sumChanges works out how much each numeric column's total moved. Rows that cancelled add the same to both sides.
func (d *Diff) sumChanges(ctx context.Context) error {
	numeric := slices.DeleteFunc(d.compared(), func(i int) bool {
		return !d.Columns[i].Numeric || d.Columns[i].Key || !summable(d.fields[i].column[before]) || !summable(d.fields[i].column[after])
	})
	if len(numeric) == 0 || d.DifferingRows() == 0 {
		return nil
	}
	var parts [2]string
	for side := range parts {
		parts[side] = "SELECT " + duck.List(len(numeric), func(n int) string {
			f := d.fields[numeric[n]]
			if f.column[side].Kind() == engines.KindFloat {
				return "CAST(coalesce(fsum(" + f.on(side, "") + "), 0) AS VARCHAR)"
			}
			return "CAST(coalesce(sum(" + f.on(side, "") + "), 0) AS VARCHAR)"
		}) + " FROM (" + d.values[side].SQL + ")"
	}
	sums, err := d.work.Cells(ctx, parts[before]+" UNION ALL "+parts[after])
	if err != nil {
		if strings.Contains(strings.ToLower(err.Error()), "overflow") || strings.Contains(err.Error(), "Out of Range") {
			return nil // the totals are a courtesy, and the diff stands without them
		}
		return err
	}
	for n, i := range numeric {
		d.Columns[i].TotalChange = d.fields[i].subtract(sums[after][n].Text, sums[before][n].Text)
	}
	return nil
}

func summable(column engines.Column) bool { return !duck.StoredAsText(column) }

func (f field) subtract(later, earlier string) string {
	a, okA := new(big.Rat).SetString(later)
	b, okB := new(big.Rat).SetString(earlier)
	if !okA || !okB || a.Sub(a, b).Sign() == 0 {
		return ""
	}
	_, scaleBefore, _ := duck.DecimalShape(f.column[before])
	_, scaleAfter, _ := duck.DecimalShape(f.column[after])
	text := a.FloatString(max(scaleBefore, scaleAfter))
	if f.column[before].Kind() == engines.KindFloat || f.column[after].Kind() == engines.KindFloat {
		rough, _ := a.Float64()
		text = strconv.FormatFloat(rough, 'g', 12, 64)
	}
	if a.Sign() > 0 {
		return "+" + text
	}
	return text
}
