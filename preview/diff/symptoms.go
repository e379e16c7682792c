package diff

import (
	"context"
	"fmt"

	"lookback/preview/duck"
)

// NullCount is how often a column is NULL in the earlier snapshot's sample, and in the rows that the later one gained.
type NullCount struct {
	Column               string
	Before, BeforeRows   int64
	Written, RowsWritten int64
}

// Symptoms are counts from which to judge the write between two snapshots.
type Symptoms struct {
	// RepeatedKeys counts the keys that the write left on more rows than before, and on more than one.
	RepeatedKeys int64
	// KeyRepeatedBefore is whether the key was not unique to begin with.
	KeyRepeatedBefore bool
	Nulls             []NullCount
}

// Symptoms examines the differing rows against the sample, whose files must still be open.
func (d *Diff) Symptoms(ctx context.Context) (symptoms Symptoms, err error) {
	compared := d.compared()
	if d.Added+d.Changed == 0 || len(compared) == 0 {
		return symptoms, nil
	}
	sides, err := d.sample()
	if err != nil {
		return symptoms, err
	}
	var counts [2][]int64
	for side, rows := range [2]duck.Relation{sides[before], d.rest[after]} {
		filled := duck.List(len(compared), func(n int) string { return "count(" + d.fields[compared[n]].on(side, "") + ")" })
		if counts[side], err = d.work.Ints(ctx, "SELECT count(*), "+filled+" FROM ("+rows.SQL+")"); err != nil {
			return symptoms, err
		}
	}
	for n, i := range compared {
		symptoms.Nulls = append(symptoms.Nulls, NullCount{
			Column: d.Columns[i].Name,
			Before: counts[before][0] - counts[before][n+1], BeforeRows: counts[before][0],
			Written: counts[after][0] - counts[after][n+1], RowsWritten: counts[after][0],
		})
	}
	if d.key == nil {
		return symptoms, nil
	}
	repeats, err := d.work.Ints(ctx, fmt.Sprintf(`
		SELECT count(*) FILTER (gained > 0 AND had + gained > 1), count(*) FILTER (had > 1) FROM (
			SELECT sum(had) AS had, sum(gained) AS gained FROM (
				SELECT %[1]s AS k, 1 AS had, 0 AS gained FROM (%[3]s) UNION ALL
				SELECT %[1]s, 0, -1 FROM (%[4]s) UNION ALL SELECT %[2]s, 0, 1 FROM (%[5]s)) GROUP BY k)`,
		d.keyOf(before, ""), d.keyOf(after, ""), sides[before].SQL, d.rest[before].SQL, d.rest[after].SQL))
	if err == nil {
		symptoms.RepeatedKeys, symptoms.KeyRepeatedBefore = repeats[0], repeats[1] > 0
	}
	return symptoms, err
}
