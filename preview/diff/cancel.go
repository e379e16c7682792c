package diff

import (
	"context"
	"strconv"

	"golang.org/x/sync/errgroup"

	"lookback/preview/duck"
)

// match cancels the rows that are the same on both sides, and pairs the rest.
func (d *Diff) match(ctx context.Context, input Input, noKey bool) (err error) {
	d.values = [2]duck.Relation{input.Before, input.After}
	// Where a key is unique, equal rows meet in its join and cancel there, which saves working out digests.
	if input.MostlyDiffer && d.key != nil {
		if err := d.keepValues(ctx); err != nil {
			return err
		}
		repeats, err := d.keyRepeatsAmongValues(ctx)
		if err != nil {
			return err
		}
		if !repeats {
			return d.pair(ctx)
		}
	}
	if err := d.cancel(ctx); err != nil {
		return err
	}
	if d.key == nil && !noKey {
		if err := d.suggestKey(ctx); err != nil {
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

// cancel leaves among the values only the rows that have no equal on the other side.
func (d *Diff) cancel(ctx context.Context) error {
	var sides [2]duck.Side
	for side := range sides {
		if sides[side] = (duck.Side{Rows: d.values[side], Same: d.sameOn(d.compared(), side, "")}); len(sides[side].Same) == 0 {
			sides[side].Same = []string{strconv.Itoa(side)}
		}
	}
	removed, added, err := d.work.Surplus(ctx, sides[before], sides[after])
	if err != nil {
		return err
	}
	d.values = [2]duck.Relation{removed.Relation, added.Relation}
	return d.keepValues(ctx)
}

// keepValues reads both sides at once, since a small file gives work to only one thread.
func (d *Diff) keepValues(ctx context.Context) error {
	var reads errgroup.Group
	for side := range d.values {
		reads.Go(func() (err error) {
			d.values[side], err = d.work.Keep(ctx, d.values[side])
			return err
		})
	}
	return reads.Wait()
}
