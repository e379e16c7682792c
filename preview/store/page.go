package store

import (
	"context"
	"fmt"
	"sort"
	"strings"

	"lookback/engines"
	"lookback/preview/duck"
)

// maxPageRows is the most rows that a scan holds in memory; longer ones stream.
const maxPageRows = 10_000

// Count counts the rows that match every filter.
func (v *Version) Count(ctx context.Context, filters []engines.Filter) (int64, error) {
	if len(filters) == 0 {
		return v.Rows, nil
	}
	rows, err := v.All()
	if err == nil {
		rows, err = rows.Filter(filters)
	}
	if err != nil {
		return 0, err
	}
	work, err := v.store.db.Begin()
	if err != nil {
		return 0, err
	}
	defer work.Close()
	return work.Count(ctx, rows)
}

// Scan reads rows as text. They stay readable after the version is closed.
func (v *Version) Scan(ctx context.Context, query engines.Query) (engines.Rows, error) {
	work, err := v.store.db.Begin()
	if err != nil {
		return nil, err
	}
	rows, err := v.scan(ctx, work, query)
	if err != nil {
		work.Close()
		return nil, err
	}
	return duck.OnClose(rows, work.Close), nil
}

func (v *Version) scan(ctx context.Context, work *duck.Work, query engines.Query) (engines.Rows, error) {
	if err := work.Fit(len(v.Columns)); err != nil {
		return nil, err
	}
	isPage := query.Limit > 0 && query.Limit <= maxPageRows
	var chosen string
	var err error
	switch {
	case len(query.Filters)+len(query.Sort) == 0 && query.Limit > 0:
		chosen, err = v.stretch(ctx, work, query.Offset, query.Limit)
	case isPage && query.Offset > 0 && v.Rows > sortedEachTime:
		return v.orderedPage(ctx, work, query)
	default:
		chosen, err = v.ordered(query)
		chosen += window(query.Offset, query.Limit)
	}
	if err != nil {
		return nil, err
	}
	texts := "SELECT " + duck.Texts(v.Columns) + " FROM (" + chosen + ")"
	if !isPage {
		return work.Stream(ctx, v.Columns, texts)
	}
	cells, err := work.Cells(ctx, texts)
	return engines.RowsOf(v.Columns, cells), err
}

// ordered selects all the rows that a query's filters match, in its order.
func (v *Version) ordered(query engines.Query) (string, error) {
	order, err := duck.OrderBy(v.Columns, query.Sort)
	if err != nil {
		return "", err
	}
	rows, err := v.All()
	if err != nil {
		return "", err
	}
	rows, err = rows.Filter(query.Filters)
	return "SELECT " + duck.Cols(len(v.Columns)) + " FROM (" + rows.SQL + ") ORDER BY " + order, err
}

func window(offset, limit int64) string {
	if limit == 0 {
		return fmt.Sprintf(" OFFSET %d", offset)
	}
	return fmt.Sprintf(" LIMIT %d OFFSET %d", limit, offset)
}

const blockRows = 4096

// gap counts the removed rows up to the end of a block of row ids.
type gap struct{ block, removed int64 }

// stretch selects rows by position, and reads only the parts of files that hold them.
func (v *Version) stretch(ctx context.Context, work *duck.Work, offset, limit int64) (string, error) {
	if offset >= v.Rows {
		return duck.Empty(v.Columns).SQL, nil
	}
	limit = min(limit, v.Rows-offset)
	removed, anyRemoved, err := v.removed(0, len(v.layers))
	if err != nil {
		return "", err
	}
	var gaps []gap
	if anyRemoved {
		if gaps, err = v.store.gaps.get(v.ID, func() ([]gap, error) { return countGaps(ctx, work, removed) }); err != nil {
			return "", err
		}
	}
	livingBefore := func(block int64) int64 {
		if i := sort.Search(len(gaps), func(i int) bool { return gaps[i].block >= block }); i > 0 {
			return block*blockRows - gaps[i-1].removed
		}
		return block * blockRows
	}
	blockOf := func(position int64) int64 {
		return int64(sort.Search(int(v.end()/blockRows), func(b int) bool { return livingBefore(int64(b)+1) > position }))
	}
	first := blockOf(offset)
	low, high := first*blockRows, (blockOf(offset+limit-1)+1)*blockRows
	rows, err := v.idRange(low, high)
	if anyRemoved {
		rows = without(rows, removed.Where(fmt.Sprintf("rid >= %d AND rid < %d", low, high)))
	}
	return "SELECT * FROM (" + rows.SQL + ") ORDER BY rid" + window(offset-livingBefore(first), limit), err
}

func countGaps(ctx context.Context, work *duck.Work, removed duck.Relation) ([]gap, error) {
	counts, err := work.Ints(ctx, fmt.Sprintf("SELECT rid // %d, count(*) FROM (%s) GROUP BY 1 ORDER BY 1", blockRows, removed.SQL))
	var gaps []gap
	for i, total := 0, int64(0); i < len(counts); i += 2 {
		total += counts[i+1]
		gaps = append(gaps, gap{block: counts[i], removed: total})
	}
	return gaps, err
}

// idRange is the added rows with ids from low up to high, removed or not. At least one exists.
func (v *Version) idRange(low, high int64) (duck.Relation, error) {
	var parts []string
	for i, l := range v.layers {
		if l.Added == nil || v.starts[i] >= high || v.starts[i+1] <= low {
			continue
		}
		rows, err := v.added(i, i+1)
		if err != nil {
			return rows, err
		}
		parts = append(parts, fmt.Sprintf("%s WHERE file_row_number >= %d AND file_row_number < %d",
			rows.SQL, max(0, low-v.starts[i]), high-v.starts[i]))
	}
	return duck.Relation{Columns: v.Columns, SQL: strings.Join(parts, " UNION ALL ")}, nil
}

// Head is the rows among the first ones added, at most limit of them.
func (v *Version) Head(limit int64) (duck.Relation, error) {
	if v.Rows <= limit {
		return v.All()
	}
	rows, err := v.idRange(0, limit)
	if err != nil {
		return rows, err
	}
	removed, _, err := v.removed(0, len(v.layers))
	return without(rows, removed.Where(fmt.Sprintf("rid < %d", limit))), err
}
