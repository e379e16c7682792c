package browse

import (
	"context"

	"lookback/app/lists"
	"lookback/app/reading"
	"lookback/engines"
)

// mostSortedUnasked is the largest table that is sorted by a key that nobody has saved. Beyond it, that takes seconds.
const mostSortedUnasked = 1_000_000

// sortByKey leaves the rows in their stored order where no key can be had.
func (v *View) sortByKey(ctx context.Context) {
	key, err := reading.BindKey(v.Columns, v.table.Record.Key)
	if err != nil || len(key) == 0 {
		key, _ = reading.BindKey(v.Columns, v.suggestedKey(ctx))
	}
	v.Key = key
	v.query.Sort = lists.Map(key, func(column string) engines.Sort { return engines.Sort{Column: column} })
}

func (v *View) suggestedKey(ctx context.Context) []string {
	if v.Snapshot == nil || v.Snapshot.Rows > mostSortedUnasked || v.TotalRows < 2 {
		return nil
	}
	s, err := v.table.Resolve(ctx, v.SnapshotID)
	if err != nil {
		return nil
	}
	r, err := reading.Begin(v.table)
	if err != nil {
		return nil
	}
	defer r.Close()
	key, _ := r.SuggestKey(ctx, s)
	return key
}
