package engines

import (
	"encoding/json"
	"errors"
)

// Cell is a value as text, or NULL. The text is one that DuckDB casts to the column's type without loss.
type Cell struct {
	Text string
	Null bool
}

// Null is the NULL cell.
var Null = Cell{Null: true}

// Text returns a cell that is not NULL.
func Text(text string) Cell { return Cell{Text: text} }

// MarshalJSON writes a string or null, so that no digit is lost.
func (c Cell) MarshalJSON() ([]byte, error) {
	if c.Null {
		return []byte("null"), nil
	}
	return json.Marshal(c.Text)
}

// UnmarshalJSON reads a string or null.
func (c *Cell) UnmarshalJSON(data []byte) error {
	*c = Cell{Null: string(data) == "null"}
	return json.Unmarshal(data, &c.Text)
}

// Rows is a stream of rows. Check Err after Next returns false: a server can fail in the middle of a result.
type Rows interface {
	Columns() []Column
	Next() bool
	// Row is valid until the next call of Next.
	Row() []Cell
	Err() error
	Close() error
}

// Collect reads all the rows and closes them.
func Collect(rows Rows) ([][]Cell, error) {
	all := [][]Cell{}
	for rows.Next() {
		all = append(all, append([]Cell(nil), rows.Row()...))
	}
	return all, errors.Join(rows.Err(), rows.Close())
}

// RowsOf streams rows that are in memory.
func RowsOf(columns []Column, rows [][]Cell) Rows {
	return &sliceRows{columns: columns, rest: rows}
}

type sliceRows struct {
	columns []Column
	row     []Cell
	rest    [][]Cell
}

func (r *sliceRows) Columns() []Column { return r.columns }
func (r *sliceRows) Row() []Cell       { return r.row }
func (r *sliceRows) Err() error        { return nil }
func (r *sliceRows) Close() error      { return nil }

func (r *sliceRows) Next() bool {
	if len(r.rest) == 0 {
		return false
	}
	r.row, r.rest = r.rest[0], r.rest[1:]
	return true
}
