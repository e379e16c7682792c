// Package query runs a person's own SQL statement over some tables.
//
// DuckDB's settings alone are not meant to confine a statement, and one can outgrow its memory limit or crash it. So
// each runs in a process of its own, which has no secret in its environment and sees only copies of those tables.
package query

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"lookback/engines"
	"lookback/engines/errs"
	"lookback/engines/progress"
	"lookback/engines/say"
	"lookback/preview/duck"
)

// MaxStatementBytes is the length of the longest statement.
const MaxStatementBytes = 100_000

// resultFile is in the worker's folder.
const resultFile = "result.parquet"

// Table is a copy of some rows that a statement can read.
type Table struct {
	Path    string
	Columns []engines.Column
	// Copied has the positions of the columns that the file holds.
	Copied []int
}

// Wanted is whether a statement seems to use a column.
type Wanted func(column string) bool

// Everything wants every column.
func Everything(string) bool { return true }

// Positions lists the columns to copy. There is always one, since a file needs that to count its rows.
func (wanted Wanted) Positions(columns []engines.Column) (positions []int) {
	for i, column := range columns {
		if wanted(column.Name) {
			positions = append(positions, i)
		}
	}
	if positions == nil {
		return []int{0}
	}
	return positions
}

// Copy makes a Table, which lasts until the work is closed.
func Copy(ctx context.Context, work *duck.Work, rows duck.Relation, wanted Wanted) (table Table, err error) {
	table = Table{Path: work.File(".parquet"), Columns: rows.Columns, Copied: wanted.Positions(rows.Columns)}
	values := duck.List(len(table.Copied), func(n int) string { return duck.Col(table.Copied[n]) })
	_, err = work.WriteParquet(ctx, "SELECT "+values+" FROM ("+rows.SQL+")", len(table.Copied), table.Path)
	return table, err
}

// ErrMoreColumns says that a statement used a column that it does not name, as a NATURAL JOIN does. Run it again with AllColumns.
var ErrMoreColumns = errors.New("a column was not copied for the statement")

// Request is a statement, and all that it can reach.
type Request struct {
	Statement string
	// Find gives the table with a name that the statement uses. If there is none, its error is a NoSuchName.
	Find func(name string, wanted Wanted) (Table, error)
	// AllColumns wants even those that the statement does not name.
	AllColumns bool
	// DiskLimit, if set, bounds both the result and what is spilled on the way, in bytes.
	DiskLimit int64
}

// NoSuchName is Find's error for a name that it does not know.
type NoSuchName struct{ Reason error }

func (e NoSuchName) Error() string { return e.Reason.Error() }
func (e NoSuchName) Unwrap() error { return e.Reason }

// Run gives a statement's rows, whose ids count from 0 in their order. They last until the work is closed.
func Run(ctx context.Context, work *duck.Work, request Request) (result duck.Bag, err error) {
	if err := checkText(request.Statement); err != nil {
		return result, err
	}
	folder := work.File("")
	if err := os.Mkdir(folder, 0o700); err != nil {
		return result, err
	}
	w, err := startWorker(ctx, folder)
	if err != nil {
		return result, err
	}
	defer w.stop()

	memory, threads := work.Budget()
	parsed, err := w.ask(task{Statement: request.Statement, MemoryLimit: memory, Threads: threads, DiskLimit: request.DiskLimit})
	if err != nil {
		return result, err
	}
	tables, err := request.findAll(parsed.Names)
	if err != nil {
		return result, err
	}
	progress.Report(ctx, say.Text("Running the statement"), 0, 0)
	done, err := w.ask(tables)
	if err == nil {
		err = duck.CheckColumns(done.Columns)
	}
	values := "SELECT file_row_number AS rid, " + duck.Cols(len(done.Columns)) + " FROM " + duck.ReadParquet(filepath.Join(folder, resultFile))
	return duck.Bag{Relation: duck.Relation{Columns: done.Columns, SQL: values}, Count: done.Rows}, err
}

func checkText(statement string) error {
	switch {
	case len(statement) > MaxStatementBytes:
		return errs.New(errs.BadInput, "the statement is over %s; shorten it, or put its values in a file and name that as a table", say.Size(MaxStatementBytes))
	case !utf8.ValidString(statement) || strings.Contains(statement, "\x00"):
		return errs.New(errs.BadInput, "the statement is not UTF-8 text; type it again")
	}
	return nil
}

func (r Request) findAll(used names) (map[string]Table, error) {
	statement := strings.ToLower(r.Statement)
	wanted := func(column string) bool {
		return r.AllColumns || used.Star || strings.Contains(statement, strings.ToLower(column))
	}
	tables := map[string]Table{}
	for _, name := range used.Tables {
		table, err := r.Find(name, wanted)
		_, isUnknown := errors.AsType[NoSuchName](err)
		// Outside its WITH, such a name would be one of DuckDB's own views.
		isOwn := slices.Contains(used.Defined, strings.ToLower(name)) && !isSystemName(name)
		switch {
		case err == nil:
			tables[name] = table
		case !isUnknown || !isOwn:
			return nil, err
		}
	}
	return tables, nil
}
