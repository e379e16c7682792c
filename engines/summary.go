package engines

import "context"

// Summariser is a server that sums up a column where the data lives. Both methods give Unsupported for a column that it
// cannot do that for.
type Summariser interface {
	// Commonest gives at most limit of the column's values, the most frequent first. NULL is a value too.
	Commonest(ctx context.Context, of ColumnOf, limit int) ([]ValueCount, error)
	// Total adds up a numeric column. Unless it must be exact, it may be rounded.
	Total(ctx context.Context, of ColumnOf, exact bool) (string, error)
}

// ColumnOf is one column, in the rows of a snapshot that match every filter.
type ColumnOf struct {
	At      Ref
	Filters []Filter
	Column  string
}

// ValueCount is a value, and the number of rows that have it.
type ValueCount struct {
	Value Cell
	Rows  int64
}
