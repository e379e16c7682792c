package diff

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"

	"lookback/engines"
	"lookback/engines/say"
	"lookback/preview/duck"
)

const (
	// A pattern takes so many rows, and is looked for in so many columns.
	fewestInPattern  = 3
	mostPatternWidth = 200
	// A shared value is told of if rows picked at random would share it more seldom than this.
	patternChance = 0.01
	// longestInPattern bounds the letters of a value that a sentence quotes.
	longestInPattern = 40
)

// Patterns says what all the removed, all the added or all the changed rows have in common, where that is striking.
// Each sentence is true of every such row. Only whether it is striking comes from a sample.
func (d *Diff) Patterns(ctx context.Context) (patterns []say.Sentence, err error) {
	if max(d.Added, d.Removed, d.Changed) < fewestInPattern {
		return nil, nil
	}
	if err := d.Keep(ctx); err != nil {
		return nil, err
	}
	counts := map[Change]int64{Removed: d.Removed, Added: d.Added, Changed: d.Changed}
	for _, change := range []Change{Removed, Added, Changed} {
		if counts[change] < fewestInPattern {
			continue
		}
		shared, err := d.sharedValue(ctx, change, counts[change])
		if err != nil {
			return nil, err
		}
		patterns = append(patterns, shared...)
	}
	moves, err := d.sharedMoves(ctx)
	return append(patterns, moves...), err
}

// sharedValue finds the value that all rows with one change have, and that is rarest in the earlier table.
func (d *Diff) sharedValue(ctx context.Context, change Change, rows int64) ([]say.Sentence, error) {
	side, id := before, "b_rid"
	if change == Added {
		side, id = after, "a_rid"
	}
	columns := d.compared()
	columns = columns[:min(len(columns), mostPatternWidth)]
	chosen := d.values[side].Where("rid IN (SELECT " + id + " FROM " + d.pairs + " WHERE " + pairHas[change] + ")")
	found, err := d.work.Cells(ctx, "SELECT "+duck.List(len(columns), func(n int) string { return onlyValue(d.fields[columns[n]].text(side, "")) })+" FROM ("+chosen.SQL+")")
	if err != nil || len(columns) == 0 {
		return nil, err
	}
	var shared []int
	values := map[int]engines.Cell{}
	for n, i := range columns {
		if value, isOnly := readOnlyValue(found[0][2*n:]); isOnly {
			shared, values[i] = append(shared, i), value
		}
	}
	if len(shared) == 0 {
		return nil, nil
	}
	rarest, share, err := d.rarest(ctx, shared, values)
	if err != nil || math.Pow(share, float64(rows)) > patternChance || share > 0.9 {
		return nil, err
	}
	name, value := d.Columns[rarest].Name, quoted(values[rarest])
	return []say.Sentence{map[Change]say.Sentence{
		Removed: say.Text("All %s removed rows have %s %s.", say.Number(rows), name, value),
		Added:   say.Text("All %s added rows have %s %s.", say.Number(rows), name, value),
		Changed: say.Text("All %s changed rows had %s %s.", say.Number(rows), name, value),
	}[change]}, nil
}

// rarest picks the column whose value has the least share of the earlier side's sample.
func (d *Diff) rarest(ctx context.Context, columns []int, values map[int]engines.Cell) (column int, share float64, err error) {
	sample, err := d.sample(ctx)
	if err != nil {
		return 0, 0, err
	}
	counts, err := d.work.Ints(ctx, "SELECT "+duck.List(len(columns), func(n int) string {
		value := "NULL"
		if cell := values[columns[n]]; !cell.Null {
			value = duck.Literal(cell.Text)
		}
		return "count_if(" + d.fields[columns[n]].text(before, "") + " IS NOT DISTINCT FROM " + value + ")::BIGINT"
	})+", count(*) FROM ("+sample[before].SQL+")")
	if err != nil {
		return 0, 0, err
	}
	sampled, counts := counts[len(columns)], counts[:len(columns)]
	least := slices.Min(counts)
	return columns[slices.Index(counts, least)], float64(least+1) / float64(sampled+1), nil
}

// sharedMoves finds the columns whose changed cells all became one value, or all moved by one factor or amount.
func (d *Diff) sharedMoves(ctx context.Context) (moves []say.Sentence, err error) {
	const mostTold = 3
	columns := slices.DeleteFunc(d.compared(), func(i int) bool { return d.Columns[i].Changed < fewestInPattern })
	slices.SortStableFunc(columns, func(a, b int) int { return cmp.Compare(d.Columns[b].Changed, d.Columns[a].Changed) })
	for _, i := range columns[:min(len(columns), mostTold)] {
		f := d.fields[i]
		factor, step := "CAST(NULL AS VARCHAR)", "CAST(NULL AS VARCHAR)"
		if d.Columns[i].Numeric {
			was, is := "TRY_CAST("+f.text(before, "b.")+" AS DOUBLE)", "TRY_CAST("+f.text(after, "a.")+" AS DOUBLE)"
			factor, step = "printf('%.9g', "+is+" / "+was+")", "printf('%+.9g', "+is+" - "+was+")"
		}
		found, err := d.work.Cells(ctx, fmt.Sprintf("SELECT %s, %s, %s FROM %s WHERE contains(p.cells, %s)",
			onlyValue(f.text(after, "a.")), onlyValue(step), onlyValue(factor), d.withSides(d.values), cellMark(i)))
		if err != nil {
			return nil, err
		}
		if move := describeMove(d.Columns[i], found[0]); !move.IsZero() {
			moves = append(moves, move)
		}
	}
	return moves, nil
}

func describeMove(column Column, found []engines.Cell) say.Sentence {
	rows := say.Number(column.Changed)
	number := func(at int) (string, bool) {
		value, isOnly := readOnlyValue(found[at:])
		parsed, err := strconv.ParseFloat(value.Text, 64)
		return value.Text, isOnly && err == nil && parsed != 0 && !math.IsNaN(parsed) && !math.IsInf(parsed, 0)
	}
	if value, isOnly := readOnlyValue(found); isOnly {
		return say.Text("In all %s rows where %s changed, it became %s.", rows, column.Name, quoted(value))
	}
	if step, isOnly := number(2); isOnly {
		return say.Text("In all %s rows where %s changed, it moved by %s.", rows, column.Name, say.Digits(step))
	}
	if factor, isOnly := number(4); isOnly && factor != "1" {
		return say.Text("In all %s rows where %s changed, it is %s times what it was.", rows, column.Name, say.Digits(factor))
	}
	return say.Sentence{}
}

// onlyValue selects two cells: whether a text is the same in all rows, and what it is.
func onlyValue(text string) string {
	return fmt.Sprintf("CAST(count(%[1]s) = 0 OR count(%[1]s) = count(*) AND min(%[1]s) = max(%[1]s) AS VARCHAR), min(%[1]s)", text)
}

func readOnlyValue(cells []engines.Cell) (value engines.Cell, isOnly bool) {
	return cells[1], cells[0].Text == "true"
}

func quoted(value engines.Cell) string {
	if value.Null {
		return "NULL"
	}
	if letters := []rune(value.Text); len(letters) > longestInPattern {
		return strconv.Quote(string(letters[:longestInPattern]) + "…")
	}
	return strconv.Quote(value.Text)
}
