package duck

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"

	"lookback/engines"
	"lookback/engines/errs"
)

// Work owns the temporary tables and files of one job, until Close. It is safe for concurrent use.
type Work struct {
	db *DB
	// lowMemory is set once a statement has run out of memory.
	lowMemory atomic.Bool
	// running is held by each statement, and by one in low memory alone.
	running sync.RWMutex
	// packed has a packedFile by the SQL of the relation that reads it.
	packed sync.Map

	mu      sync.Mutex
	tables  []string
	files   []string
	threads int
}

// Begin starts a job.
func (db *DB) Begin() (*Work, error) {
	if err := db.start(); err != nil {
		return nil, err
	}
	return &Work{db: db}, nil
}

// Fit lowers the number of threads, until Close, to what memory allows for a table this wide.
func (w *Work) Fit(columns int) error { return w.capThreads(w.db.threadsFor(columns)) }

// Budget is the memory and the threads for a process that does part of the job.
func (w *Work) Budget() (memory int64, threads int) {
	return w.db.config.MemoryLimit, w.db.threadsFor(1)
}

// Room is the memory that is left for a join, beside threads that each hold a row group of this many bytes.
// It is 0 if they leave too little.
func (w *Work) Room(columns int, groupBytes int64) int64 {
	limit := w.db.bufferLimit()
	if room := limit - int64(w.db.threadsFor(columns))*groupBytes; room > limit/3 {
		return room
	}
	return 0
}

func (w *Work) capThreads(threads int) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.threads != 0 && w.threads <= threads {
		return nil
	}
	earlier := w.threads
	w.threads = threads
	return w.db.limitThreads(threads, earlier)
}

// Exec runs a statement, and returns the number of rows that it wrote.
func (w *Work) Exec(ctx context.Context, statement string) (int64, error) {
	return w.exec(ctx, func(bool) string { return statement })
}

func (w *Work) exec(ctx context.Context, statement func(lowMemory bool) string) (int64, error) {
	var result sql.Result
	err := w.attempt(ctx, func(on runner, lowMemory bool) (err error) {
		result, err = on.ExecContext(ctx, statement(lowMemory))
		return err
	})
	if err != nil {
		return 0, explain(ctx, err)
	}
	return result.RowsAffected()
}

// Ints runs a query that gives one row of whole numbers. NULL is read as 0.
func (w *Work) Ints(ctx context.Context, query string) ([]int64, error) {
	var numbers []int64
	err := w.each(ctx, query, func(rows *sql.Rows, width int) error {
		values := make([]sql.NullInt64, width)
		err := rows.Scan(pointers(values)...)
		for _, value := range values {
			numbers = append(numbers, value.Int64)
		}
		return err
	})
	return numbers, err
}

// Int runs a query that gives one whole number.
func (w *Work) Int(ctx context.Context, query string) (int64, error) {
	numbers, err := w.Ints(ctx, query)
	if err != nil || len(numbers) == 0 {
		return 0, err
	}
	return numbers[0], nil
}

// Cells runs a query whose columns are text or whole numbers. The result is held in memory; see Stream.
func (w *Work) Cells(ctx context.Context, query string) ([][]engines.Cell, error) {
	all := [][]engines.Cell{}
	err := w.each(ctx, query, func(rows *sql.Rows, width int) error {
		values := make([]sql.NullString, width)
		err := rows.Scan(pointers(values)...)
		row := make([]engines.Cell, width)
		for i, value := range values {
			row[i] = engines.Cell{Text: value.String, Null: !value.Valid}
		}
		all = append(all, row)
		return err
	})
	return all, err
}

func (w *Work) each(ctx context.Context, query string, visit func(rows *sql.Rows, width int) error) error {
	return explain(ctx, w.attempt(ctx, func(on runner, _ bool) error {
		// The driver has the whole result by now, so memory cannot run out between two rows.
		rows, err := on.QueryContext(ctx, query)
		if err != nil {
			return err
		}
		defer rows.Close()
		names, err := rows.Columns()
		for err == nil && rows.Next() {
			err = visit(rows, len(names))
		}
		return errors.Join(err, rows.Err())
	}))
}

func pointers[T any](values []T) []any {
	targets := make([]any, len(values))
	for i := range values {
		targets[i] = &values[i]
	}
	return targets
}

// Table keeps a query's result, in order, in a temporary table that spills to disk. It returns the table's name.
func (w *Work) Table(ctx context.Context, query string) (string, error) {
	name := "t_" + engines.NewID()
	w.mu.Lock()
	w.tables = append(w.tables, name)
	w.mu.Unlock()
	_, err := w.Exec(ctx, "CREATE TABLE "+name+" AS "+query)
	return name, err
}

// Drop frees temporary tables before Close.
func (w *Work) Drop(tables ...string) {
	for _, name := range tables {
		// A table that cannot be dropped goes with the process.
		_ = w.db.exec("DROP TABLE IF EXISTS " + name)
	}
}

// File returns a path for a temporary file, on the workspace's own disk.
func (w *Work) File(extension string) string {
	path := filepath.Join(w.db.scratch.dir, engines.NewID()+extension)
	w.mu.Lock()
	defer w.mu.Unlock()
	w.files = append(w.files, path)
	return path
}

// Close drops the job's tables and files.
func (w *Work) Close() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.Drop(w.tables...)
	for _, path := range w.files {
		_ = os.RemoveAll(path) // whatever stays goes with the scratch folder
	}
	if w.threads != 0 {
		_ = w.db.limitThreads(0, w.threads) // at worst, later work uses fewer threads
	}
	w.packed.Clear()
	w.tables, w.files, w.threads = nil, nil, 0
}

// explain turns the failures that a person can do something about into coded errors.
func explain(ctx context.Context, err error) error {
	if err == nil {
		return nil
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	// What follows the first line quotes our SQL.
	text, _, _ := strings.Cut(err.Error(), "\n")
	switch {
	case errs.IsDiskFull(errors.New(text)), strings.Contains(text, "not enough space"), strings.Contains(text, "failed to offload"):
		return errs.New(errs.NoSpace, "the workspace's disk is full, and nothing was changed; free some space and try again")
	case strings.HasPrefix(text, outOfMemory):
		return errs.New(errs.NoSpace,
			"this needs more memory than Lookback may use, and nothing was changed; raise LOOKBACK_MEMORY_LIMIT (%s)", text)
	case strings.HasPrefix(text, "Conversion Error"):
		detail := text
		if _, rest, found := strings.Cut(err.Error(), "Error when converting column"); found {
			detail, _, _ = strings.Cut(strings.TrimSpace(rest), "\n")
		}
		return errs.New(errs.BadInput, "a value does not fit its column's type: %s", strings.TrimPrefix(detail, "Conversion Error: "))
	}
	return fmt.Errorf("DuckDB: %s", text)
}
