package iceberg

import (
	"context"
	"iter"
	"slices"
	"strconv"

	"lookback/engines"
	"lookback/preview/duck"
)

func numberColumns(n int) []engines.Column {
	return slices.Repeat([]engines.Column{{Type: "BIGINT"}}, n)
}

func numberCells(numbers ...int64) []engines.Cell {
	cells := make([]engines.Cell, len(numbers))
	for i, number := range numbers {
		cells[i] = engines.Text(strconv.FormatInt(number, 10))
	}
	return cells
}

// stage takes rows into DuckDB as they are worked out.
func (j *job) stage(ctx context.Context, columns []engines.Column, rows iter.Seq[[]engines.Cell]) (duck.Relation, error) {
	next, stop := iter.Pull(rows)
	defer stop()
	staged, _, err := j.work.Stage(ctx, &pulledRows{columns: columns, next: next})
	return staged, err
}

type pulledRows struct {
	columns []engines.Column
	next    func() ([]engines.Cell, bool)
	row     []engines.Cell
}

func (r *pulledRows) Columns() []engines.Column { return r.columns }
func (r *pulledRows) Row() []engines.Cell       { return r.row }
func (r *pulledRows) Err() error                { return nil }
func (r *pulledRows) Close() error              { return nil }

func (r *pulledRows) Next() (more bool) {
	r.row, more = r.next()
	return more
}
