package diff

import (
	"context"
	"strconv"

	"lookback/preview/duck"
)

// match cancels the rows that are the same on both sides, and pairs the rest. Where a key is unique, equal rows meet
// in its join and cancel there, which saves working out digests.
func (d *Diff) match(ctx context.Context, input Input, options Options) error {
	noKey := options.NoKey
	d.values = [2]duck.Relation{input.Before, input.After}
	switch {
	case options.IgnoreCase:
		return d.matchInAnyCase(ctx, noKey)
	case input.Sides == ChangeSets && d.key != nil:
		repeats, err := d.keyRepeatsAmongValues(ctx)
		if err != nil {
			return err
		}
		if !repeats {
			return d.pair(ctx)
		}
	case input.Sides == WholeTables && !noKey:
		return d.matchWholeTables(ctx, [2]int64{input.BeforeRows, input.AfterRows})
	}
	return d.matchByDigests(ctx, noKey)
}

// matchByDigests works for any rows and any key, or none.
func (d *Diff) matchByDigests(ctx context.Context, noKey bool) error {
	if _, err := d.cancel(ctx); err != nil {
		return err
	}
	return d.pairRest(ctx, noKey)
}

// matchInAnyCase cancels exactly first, which tells how many rows cancel only for their letter case being ignored.
func (d *Diff) matchInAnyCase(ctx context.Context, noKey bool) error {
	differing, err := d.cancel(ctx)
	if err != nil {
		return err
	}
	for i := range d.fields {
		d.fields[i].anyCase = true
	}
	stillDiffering, err := d.cancel(ctx)
	if err != nil {
		return err
	}
	d.CaseOnly = differing - stillDiffering
	d.WithinTolerance = d.CaseOnly
	return d.pairRest(ctx, noKey)
}

func (d *Diff) pairRest(ctx context.Context, noKey bool) (err error) {
	if d.key == nil && !noKey {
		if err := d.suggestKey(ctx, d.values); err != nil {
			return err
		}
	}
	if d.key != nil {
		if d.KeyRepeats, err = d.keyRepeatsAmongValues(ctx); err != nil {
			return err
		}
	}
	return d.pair(ctx)
}

// cancel leaves among the values only the rows that have no equal on the other side, and counts the later side's.
func (d *Diff) cancel(ctx context.Context) (left int64, err error) {
	var sides [2]duck.Side
	for side := range sides {
		if sides[side] = (duck.Side{Rows: d.values[side], Same: d.sameOn(d.compared(), side, "")}); len(sides[side].Same) == 0 {
			sides[side].Same = []string{strconv.Itoa(side)}
		}
	}
	removed, added, err := d.work.Unmatched(ctx, sides[before], sides[after])
	if err != nil {
		return 0, err
	}
	return added.Count, d.keepValues(ctx, [2]duck.Relation{removed.Relation, added.Relation})
}
