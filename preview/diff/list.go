package diff

import (
	"context"

	"lookback/preview/duck"
)

// List gives the first differing rows of two bags that are already in tables, and no counts. It is for many small
// diffs, where the number of statements is what costs.
func List(ctx context.Context, work *duck.Work, earlier, later duck.Bag, options Options, limit int64) ([]Column, []Row, error) {
	d := &Diff{work: work, values: [2]duck.Relation{earlier.Relation, later.Relation}}
	if err := d.matchColumns(earlier.Columns, later.Columns, options); err != nil {
		return nil, nil, err
	}
	if err := d.takeKey(options); err != nil {
		return nil, nil, err
	}
	var pairs string
	switch {
	case earlier.Count == 0 || later.Count == 0:
		d.key = nil // there is nothing to cancel or pair
		pairs = "(" + d.unpaired() + ")"
	case d.key != nil && earlier.Count == 1 && later.Count == 1:
		pairs = differing(d.pairedByKey())
	default:
		if err := d.match(ctx, Input{Before: earlier.Relation, After: later.Relation, Sides: ChangeSets}, Options{NoKey: true}); err != nil {
			return nil, nil, err
		}
		pairs = d.pairs
	}
	rows, err := d.read(ctx, d.first(pairs, "true", limit))
	return d.Columns, rows, err
}
