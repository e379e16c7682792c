package diff

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"lookback/engines"
	"lookback/preview/duck"
)

// rangeLimits steer the planning of key ranges. They decide how quick a diff is, and never what it finds.
type rangeLimits struct {
	// rows, if set, is the most in a range, however many would fit in memory.
	rows int64
	// stride is how many rows one sampled row stands for.
	stride int64
}

const (
	sampleStride = 256
	// maxPasses is how often the ranges may read the tables over between them. Beyond it, digests are quicker.
	maxPasses = 3
)

// keyRanges cuts both sides at the same values of one column of the key.
type keyRanges struct {
	column field
	// cuts are SQL values, each the lowest of the range that it begins.
	cuts []string
	// passes is how often the files are read over in all: once if they are ordered by the column.
	passes int64
}

func (r *keyRanges) count() int { return len(r.cuts) + 1 }

// pick keeps the rows of one range. Whatever the cuts are, every row is in exactly one.
func (r *keyRanges) pick(sides [2]duck.Relation, n int) [2]duck.Relation {
	for side, rows := range sides {
		value := r.column.on(side, "")
		switch {
		case len(r.cuts) == 0:
		case n == 0:
			sides[side] = rows.Where(fmt.Sprintf("%s < %s OR %[1]s IS NULL", value, r.cuts[0]))
		case n == len(r.cuts):
			sides[side] = rows.Where(fmt.Sprintf("%s >= %s", value, r.cuts[n-1]))
		default:
			sides[side] = rows.Where(fmt.Sprintf("%s >= %s AND %[1]s < %[3]s", value, r.cuts[n-1], r.cuts[n]))
		}
	}
	return sides
}

// cuttable is whether a range of the column means the same on both sides, and lets Parquet skip row groups.
func (f field) cuttable() bool {
	kinds := []engines.Kind{engines.KindInteger, engines.KindDecimal, engines.KindDate, engines.KindTimestamp, engines.KindText}
	own := f.column[before]
	return own.Type == f.column[after].Type && !duck.StoredAsText(own) && (isKind(own, kinds) || own.Type == "UUID")
}

// planRanges finds ranges whose joins fit in memory, or nil if a join would not pay. That is so too if the key repeats
// in a sample: a key that repeats enough to blow the join up is all but sure to.
func (d *Diff) planRanges(ctx context.Context, rows [2]int64) (*keyRanges, error) {
	cuttable := slices.DeleteFunc(slices.Clone(d.key), func(i int) bool { return !d.fields[i].cuttable() })
	var parts [2]string
	for side := range parts {
		terms := []string{strconv.Itoa(side) + " AS side", "rid", d.keyOf(side, "") + " AS key"}
		for _, i := range cuttable {
			terms = append(terms, d.fields[i].on(side, "")+" AS k"+strconv.Itoa(i))
		}
		parts[side] = fmt.Sprintf("SELECT %s FROM (%s) WHERE hash(rid) <= %d::UBIGINT",
			strings.Join(terms, ", "), d.values[side].SQL, math.MaxUint64/uint64(d.limits.stride))
	}
	sample, err := d.work.Table(ctx, parts[before]+" UNION ALL "+parts[after])
	if err != nil {
		return nil, err
	}
	defer d.work.Drop(sample)
	repeats, err := d.work.Int(ctx, "SELECT count(*) - count(DISTINCT (side, key)) FROM "+sample)
	if err != nil || repeats > 0 {
		return nil, err
	}
	count, err := d.rangesNeeded(ctx, rows)
	if err != nil || count == 0 {
		return nil, err
	}
	if count == 1 {
		return &keyRanges{}, nil
	}
	var best *keyRanges
	for _, i := range cuttable {
		ranges, err := d.cutEvenly(ctx, sample, i, count)
		if err != nil {
			return nil, err
		}
		if ranges != nil && ranges.passes <= maxPasses && (best == nil || ranges.passes < best.passes) {
			if best = ranges; best.passes == 1 {
				break
			}
		}
	}
	return best, nil
}

// rangesNeeded goes by the first rows of the longer side. If they mislead, DuckDB spills.
// It gives 0 if the rows are so long that reading them leaves no room.
func (d *Diff) rangesNeeded(ctx context.Context, rows [2]int64) (int64, error) {
	side := before
	if rows[after] > rows[before] {
		side = after
	}
	compared := d.compared()
	lengths, err := d.work.Ints(ctx, fmt.Sprintf("SELECT avg(octet_length(%s))::BIGINT, avg(octet_length(%s))::BIGINT FROM (SELECT * FROM (%s) LIMIT 1000)",
		duck.SortKey(d.sameOn(compared, side, "")), d.keyOf(side, ""), d.values[side].SQL))
	if err != nil {
		return 0, err
	}
	room := d.work.Room(len(compared), lengths[0]*min(rows[side], duck.RowGroupRows))
	if room == 0 {
		return 0, nil
	}
	// A row takes its place in the hash table and, should it differ, in the list of pairs and in their table.
	rowBytes := (40 + lengths[0] + 8*int64(len(compared))) + 2*(40+lengths[1])
	return 1 + rows[side]/cmp.Or(d.limits.rows, max(1, room/rowBytes)), nil
}

// cutEvenly gives nil if the column has too few values to cut into even ranges.
func (d *Diff) cutEvenly(ctx context.Context, sample string, position int, count int64) (*keyRanges, error) {
	found, err := d.work.Cells(ctx, fmt.Sprintf(`
		WITH cut AS (SELECT side, rid // %d AS row_group, k%d AS k, ntile(%d) OVER (ORDER BY k%[2]d, rid) AS part FROM %[4]s)
		SELECT CAST(min(k) AS VARCHAR), (SELECT avg(parts)::BIGINT FROM (SELECT max(part) - min(part) + 1 AS parts FROM cut GROUP BY side, row_group))
		FROM cut GROUP BY part ORDER BY part`, duck.RowGroupRows, position, count, sample))
	if err != nil || len(found) == 0 {
		return nil, err
	}
	ranges := &keyRanges{column: d.fields[position]}
	for n, lowest := range found[1:] {
		if lowest[0].Null || lowest[0] == found[n][0] {
			return nil, nil
		}
		ranges.cuts = append(ranges.cuts, duck.ToStored(ranges.column.column[before], duck.Literal(lowest[0].Text)))
	}
	ranges.passes, err = strconv.ParseInt(found[0][1].Text, 10, 64)
	return ranges, err
}
