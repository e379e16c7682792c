package diff

import (
	"context"

	"lookback/engines"
	"lookback/engines/errs"
	"lookback/preview/duck"
)

// keepMatching narrows an input, and its samples, to the rows that match every filter.
func (d *Diff) keepMatching(ctx context.Context, in Input, filters []engines.Filter) (Input, error) {
	if len(filters) == 0 {
		return in, nil
	}
	d.values = [2]duck.Relation{in.Before, in.After}
	var where [2]string
	for _, filter := range filters {
		i, err := d.findColumn(filter.Column)
		if err != nil {
			return in, err
		}
		if column := d.Columns[i]; !column.InBefore() || !column.InAfter() {
			return in, errs.New(errs.BadInput, "column %q is only on one side, so it cannot choose the rows to compare; filter on another", column.Name)
		}
		for side := range where {
			test, err := d.test(side, filter)
			if err != nil {
				return in, err
			}
			where[side] += test + " AND "
		}
	}
	where[before] += "true"
	where[after] += "true"

	in.Before = in.Before.Where(where[before])
	in.After = in.After.Where(where[after])
	if sample := in.Sample; sample != nil {
		in.Sample = func(ctx context.Context) (duck.Relation, duck.Relation, error) {
			earlier, later, err := sample(ctx)
			return earlier.Where(where[before]), later.Where(where[after]), err
		}
	}
	if in.Sides == ChangeSets {
		return in, nil
	}
	err := in.count(ctx, d.work)
	return in, err
}

func (in *Input) count(ctx context.Context, work *duck.Work) (err error) {
	in.BeforeRows, err = work.Count(ctx, in.Before)
	if err == nil {
		in.AfterRows, err = work.Count(ctx, in.After)
	}
	return err
}

// test writes a filter as a condition on one side's values. It is false on a side that lacks the column.
func (d *Diff) test(side int, filter engines.Filter) (string, error) {
	i, err := d.findColumn(filter.Column)
	if err != nil || d.fields[i].position[side] < 0 {
		return "false", err
	}
	filter.Column = d.fields[i].column[side].Name
	return duck.Condition(d.values[side].Columns, []engines.Filter{filter})
}
