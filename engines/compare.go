package engines

import "context"

// Comparer is a server that can net one table against another where the data lives.
type Comparer interface {
	// Compare gives the change set from one of its tables to a table of the other engine, which may be itself.
	// It gives Unsupported unless both are one account on one server, and that can compare their columns.
	// The change set has a column for each of the comparison's, in a type that holds both sides' values. It may leave out
	// the rows that differ only in columns that are ignored, or on one side only.
	Compare(ctx context.Context, other Engine, comparison Comparison) (ChangeSet, error)
}

// Comparison names two tables, and says which of their columns go together.
type Comparison struct {
	Before, After Compared
	Columns       []ColumnPair
	// Ignore has positions in Columns.
	Ignore []int
}

// Compared is one side of a Comparison.
type Compared struct {
	At      Ref
	Filters []Filter
	// Columns are those that the positions go by. If the table has others by now, the result is ColumnsChanged.
	Columns []Column
}
