package iceberg

import (
	"context"
	"fmt"

	"lookback/engines"
	"lookback/preview/duck"
)

// streaming runs a query of a job on a table. The rows are in a file by then, which goes when they are closed.
func (e *Engine) streaming(ctx context.Context, table string, query func(*job) (columns []engines.Column, sql string, err error)) (engines.Rows, error) {
	j, err := e.begin(ctx, table)
	if err != nil {
		return nil, err
	}
	var rows engines.Rows
	columns, sql, err := query(j)
	if err == nil {
		rows, err = j.work.Stream(ctx, columns, sql)
	}
	if err != nil {
		j.close()
		return nil, err
	}
	return duck.OnClose(rows, j.close), nil
}

// Scan reads rows. All the pages of a snapshot follow one order.
func (e *Engine) Scan(ctx context.Context, at engines.Ref, query engines.Query) (engines.Rows, error) {
	return e.streaming(ctx, at.Table, func(j *job) ([]engines.Column, string, error) {
		v, err := j.view(at.Snapshot)
		if err != nil {
			return nil, "", err
		}
		sql, err := j.page(ctx, v, query)
		return v.columns, "SELECT " + duck.Texts(v.columns) + " FROM (" + sql + ")", err
	})
}

func (j *job) page(ctx context.Context, v view, query engines.Query) (string, error) {
	order, err := duck.OrderBy(v.columns, query.Sort)
	if err != nil {
		return "", err
	}
	p, err := j.plan(ctx, v.snapshot)
	if err != nil {
		return "", err
	}
	files, offset := p.data, query.Offset
	if len(query.Filters) == 0 && len(query.Sort) == 0 {
		files, offset = filesOfPage(files, offset, query.Limit)
	}
	rows, err := j.rows(ctx, files, v)
	if err != nil {
		return "", err
	}
	rows, err = rows.Filter(query.Filters)
	if len(query.Sort) == 0 && query.Offset == 0 && query.Limit == 0 {
		return rows.SQL, err
	}
	sql := "SELECT * FROM (" + rows.SQL + ") ORDER BY " + order
	if query.Limit > 0 {
		sql += fmt.Sprint(" LIMIT ", query.Limit)
	}
	return sql + fmt.Sprint(" OFFSET ", offset), err
}

// filesOfPage leaves out the files that are sure to be before or after a page, and gives its offset in the others.
func filesOfPage(files []*file, offset, limit int64) ([]*file, int64) {
	for len(files) > 0 && len(files[0].deletes) == 0 && files[0].Count() <= offset {
		offset -= files[0].Count()
		files = files[1:]
	}
	var rows int64
	for i, f := range files {
		rows += f.leastRows()
		if limit > 0 && rows >= offset+limit {
			return files[:i+1], offset
		}
	}
	return files, offset
}

// leastRows is how many rows a data file is sure to have left.
func (f *file) leastRows() int64 {
	rows := f.Count()
	for _, deletes := range f.deletes {
		if deletes.isEquality() {
			return 0
		}
		rows -= deletes.Count()
	}
	return max(rows, 0)
}

// Count counts the rows that match every filter.
func (e *Engine) Count(ctx context.Context, at engines.Ref, filters []engines.Filter) (int64, error) {
	j, err := e.begin(ctx, at.Table)
	if err != nil {
		return 0, err
	}
	defer j.close()
	rows, err := j.selected(ctx, engines.Selection{Snapshot: at.Snapshot, Filters: filters})
	if err != nil {
		return 0, err
	}
	return j.work.Count(ctx, rows)
}

// Select looks rows up by their keys.
func (e *Engine) Select(ctx context.Context, table string, selection engines.Selection, limit int64) (engines.Rows, error) {
	return e.streaming(ctx, table, func(j *job) ([]engines.Column, string, error) {
		rows, err := j.selected(ctx, selection)
		return rows.Columns, "SELECT " + duck.Texts(rows.Columns) + " FROM (" + rows.Limit(limit).SQL + ")", err
	})
}

// selected reads a selection's rows, with its patch or its number of copies.
func (j *job) selected(ctx context.Context, selection engines.Selection) (rows duck.Relation, err error) {
	v, err := j.view(selection.Snapshot)
	if err == nil {
		rows, err = j.allRows(ctx, v)
	}
	if err == nil {
		rows, err = j.work.Select(ctx, rows, selection)
	}
	if err == nil && selection.Copies > 0 {
		return rows.Copies(selection.Copies), nil
	}
	if err != nil || selection.Patch == nil {
		return rows, err
	}
	cells, err := j.selected(ctx, engines.Selection{Snapshot: selection.Patch.From, Keys: selection.Keys})
	if err != nil {
		return rows, err
	}
	return j.work.Patch(ctx, rows, cells, selection.Keys.Columns, selection.Patch.Columns)
}
