package browse

import (
	"context"
	"math/big"
	"strings"

	"lookback/app/reading"
	"lookback/engines"
	"lookback/engines/say"
	"lookback/preview/duck"
	"lookback/preview/totals"
)

// Sum is the exact total of some cells. NULLs add nothing, and a floating-point value counts as the decimal that it is
// shown as, so 0.1 and 0.2 make 0.3.
type Sum struct {
	// Digits is the total. It is empty if a NaN or an infinity is among the cells.
	Digits string
}

// CanSum is whether a column's cells have an exact total.
func CanSum(column engines.Column) bool { return column.Numeric() && !column.Inexact }

// adding is a sum under way. It keeps as many decimals as the longest of its numbers has.
type adding struct {
	total      big.Rat
	decimals   int
	notANumber bool
}

func (a *adding) add(digits string) {
	var number big.Rat
	if _, isNumber := number.SetString(digits); !isNumber {
		a.notANumber = true
		return
	}
	a.total.Add(&a.total, &number)
	if _, fraction, _ := strings.Cut(digits, "."); !strings.ContainsAny(fraction, "eE") {
		a.decimals = max(a.decimals, len(fraction))
	}
}

func (a *adding) addRow(row []engines.Cell, positions []int) {
	for _, position := range positions {
		if !row[position].Null {
			a.add(row[position].Text)
		}
	}
}

func (a *adding) sum() Sum {
	if a.notANumber {
		return Sum{}
	}
	needed, _ := a.total.FloatPrec()
	return Sum{Digits: a.total.FloatString(max(needed, a.decimals))}
}

// SumOf adds up the columns at some positions, in rows that have been read.
func SumOf(rows [][]engines.Cell, positions []int) Sum {
	var a adding
	for _, row := range rows {
		a.addRow(row, positions)
	}
	return a.sum()
}

// Sum adds up the columns at some positions, in a stretch of the view's rows.
func (v *View) Sum(ctx context.Context, offset, limit int64, positions []int) (Sum, error) {
	if offset == 0 && limit >= v.TotalRows {
		return v.sumColumns(ctx, positions)
	}
	if v.version == nil {
		if err := reading.CheckTransfer(ctx, limit); err != nil {
			return Sum{}, err
		}
	}
	rows, err := v.Rows(ctx, offset, limit)
	if err != nil {
		return Sum{}, err
	}
	rows = engines.Watch(ctx, rows, say.Text("Adding up"), limit)
	defer rows.Close()
	var a adding
	for rows.Next() {
		a.addRow(rows.Row(), positions)
	}
	return a.sum(), rows.Err()
}

func (v *View) sumColumns(ctx context.Context, positions []int) (Sum, error) {
	var a adding
	for _, position := range positions {
		digits, err := v.total(ctx, v.Columns[position].Name, true)
		if err != nil {
			return Sum{}, err
		}
		a.add(digits)
	}
	return a.sum(), nil
}

// total adds up a whole column. It gives no digits where that has no total.
func (v *View) total(ctx context.Context, column string, exact bool) (string, error) {
	return sumUp(ctx, v, column,
		func(server engines.Summariser, of engines.ColumnOf) (string, error) {
			return server.Total(ctx, of, exact)
		},
		func(work *duck.Work, rows duck.Relation) (string, error) {
			found, err := totals.Of(ctx, work, rows)
			if err != nil || len(found) == 0 || !found[0].IsNumber() {
				return "", err
			}
			return found[0].Text(0), nil
		})
}
