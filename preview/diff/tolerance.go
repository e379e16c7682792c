package diff

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"lookback/engines/errs"
	"lookback/engines/say"
	"lookback/preview/duck"
)

// Tolerance is how far a number may be from the earlier side's, and still pass for it.
type Tolerance struct {
	// Column is empty for every column of numbers that has no tolerance of its own.
	Column string
	// Amount is a number, in digits.
	Amount string
	// Percent makes the amount a share of the earlier value.
	Percent bool
}

var toleranceText = regexp.MustCompile(`(?s)^(?:(.+)=)?\s*((?:\d{1,40}(?:\.\d{0,40})?|\.\d{1,40})(?:[eE][+-]?\d{1,2})?)\s*(%?)\s*$`)

// ParseTolerance reads N, N%, COLUMN=N or COLUMN=N%.
func ParseTolerance(text string) (Tolerance, error) {
	parts := toleranceText.FindStringSubmatch(text)
	if parts == nil {
		return Tolerance{}, errs.New(errs.BadInput, "cannot read the tolerance %q; write a number with a decimal point, as in 0.01, 0.5%% or price=0.01", text)
	}
	return Tolerance{Column: parts[1], Amount: parts[2], Percent: parts[3] != ""}, nil
}

func (t Tolerance) describe() say.Sentence {
	amount := t.Amount
	if t.Percent {
		amount += "%"
	}
	return say.Join("=", say.Verbatim(t.Column), say.Digits(amount))
}

// leeway has the tolerances of each column that has any, by position. A cell passes if it is within one of them.
type leeway map[int][]Tolerance

func (d *Diff) leeway(options Options) (leeway, error) {
	if options.NoKey && len(options.Tolerances) > 0 {
		return nil, errs.New(errs.BadInput, "a tolerance is between two rows with the same key; give a key, or drop the tolerance")
	}
	own := leeway{}
	var general []Tolerance
	for _, tolerance := range options.Tolerances {
		if tolerance.Column == "" {
			general = append(general, tolerance)
			continue
		}
		i, err := d.findColumn(tolerance.Column)
		switch {
		case err != nil:
			return nil, err
		case !d.Columns[i].Compared() || !d.Columns[i].Numeric:
			return nil, errs.New(errs.BadInput, "column %q is not compared as numbers on both sides, so it can have no tolerance; name another", d.Columns[i].Name)
		case d.Columns[i].Key:
			return nil, errs.New(errs.BadInput, "column %q is part of the key, which must be equal; give the tolerance to another", d.Columns[i].Name)
		}
		own[i] = append(own[i], tolerance)
	}
	for _, i := range d.compared() {
		if own[i] == nil && general != nil && d.Columns[i].Numeric {
			own[i] = general
		}
	}
	return own, nil
}

// tolerate takes the marks off the cells that are within their tolerance, and drops the pairs that have none left.
func (d *Diff) tolerate(ctx context.Context, allowed leeway) error {
	if len(allowed) > 0 && d.key == nil && d.Added > 0 && d.Removed > 0 {
		d.warn(say.Text("No key was found to pair rows on, so the tolerance let nothing pass. Give a key."))
	}
	maps.DeleteFunc(allowed, func(i int, _ []Tolerance) bool { return d.Columns[i].Changed == 0 })
	if len(allowed) == 0 {
		return nil
	}
	marks := []string{"''"}
	for i, column := range d.Columns {
		if column.Changed == 0 {
			continue
		}
		differs := "contains(p.cells, " + cellMark(i) + ")"
		marks = append(marks, fmt.Sprintf("CASE WHEN NOT %s THEN NULL WHEN %s THEN NULL ELSE %s END", differs, d.fields[i].within(allowed[i]), cellMark(i)))
	}
	cells := "CASE WHEN p.cells IS NOT NULL THEN concat(" + strings.Join(marks, ", ") + ") END AS cells"
	table, err := d.work.Table(ctx, "SELECT * FROM "+differing("SELECT p.* REPLACE ("+cells+") FROM "+d.withSides(d.values)))
	if err != nil {
		return err
	}
	exact := d.Summary
	exact.Columns = slices.Clone(d.Columns)
	err = d.setPairs(ctx, table)
	d.WithinTolerance += exact.Changed - d.Changed
	for i := range allowed {
		d.Columns[i].WithinTolerance = exact.Columns[i].Changed - d.Columns[i].Changed
	}
	return err
}

// withSides joins the pairs, as p, to their rows, as b and a.
func (d *Diff) withSides(values [2]duck.Relation) string {
	return fmt.Sprintf("%s p LEFT JOIN (%s) b ON b.rid = p.b_rid LEFT JOIN (%s) a ON a.rid = p.a_rid", d.pairs, values[before].SQL, values[after].SQL)
}

// within is the condition that a pair's two cells are within one of some tolerances.
func (f field) within(tolerances []Tolerance) string {
	tests := []string{"false"}
	for _, tolerance := range tolerances {
		tests = append(tests, duck.Within(f.text(before, "b."), f.text(after, "a."), tolerance.Amount, tolerance.Percent))
	}
	return strings.Join(tests, " OR ")
}

// text is one side's cell, which is NULL on a side that lacks the column.
func (f field) text(side int, table string) string {
	if f.position[side] < 0 {
		return "CAST(NULL AS VARCHAR)"
	}
	return duck.ToText(f.column[side], f.on(side, table))
}
