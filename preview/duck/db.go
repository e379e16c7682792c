// Package duck runs DuckDB in memory, and holds the SQL that the other preview packages share.
package duck

import (
	"database/sql"
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"sync"

	"github.com/duckdb/duckdb-go/v2"

	"lookback/engines/errs"
)

// DefaultMemoryLimit is the whole process's budget in bytes.
const DefaultMemoryLimit = 1500 << 20

// Config sets up a DB.
type Config struct {
	// TempRoot is where the DB makes its own scratch folder, for spilling too.
	TempRoot string
	// MemoryLimit is the process's budget in bytes. Zero means DefaultMemoryLimit.
	MemoryLimit int64
	// Threads is the most threads to use. Zero means one per core.
	Threads int
}

// DB is one in-memory DuckDB. It starts on first use, and is safe for concurrent use.
type DB struct {
	config Config

	mu sync.Mutex
	// sql waits for DuckDB to be up. It and scratch are set once, by start.
	sql     func() (*sql.DB, error)
	scratch *scratch
	closed  bool
	threads int
	caps    []int
}

// New returns a DB without starting it.
func New(config Config) *DB {
	if config.MemoryLimit == 0 {
		config.MemoryLimit = DefaultMemoryLimit
	}
	if config.Threads == 0 {
		config.Threads = runtime.GOMAXPROCS(0)
	}
	return &DB{config: config}
}

// bufferShare is DuckDB's share of a process's budget. Its limit leaves out Parquet buffers and the Go heap.
func bufferShare(budget int64) int64 { return budget * 3 / 5 }

func (db *DB) bufferLimit() int64 { return bufferShare(db.config.MemoryLimit) }

// threadsFor caps the threads, each of which holds buffers for every column.
func (db *DB) threadsFor(columns int) int {
	perThread := int64(80<<20) + int64(columns)*(512<<10)
	return max(1, min(db.config.Threads, int(db.bufferLimit()/perThread)))
}

// start returns at once, so that checking files can go on beside the 30 ms that DuckDB takes to come up.
func (db *DB) start() error {
	db.mu.Lock()
	defer db.mu.Unlock()
	if db.closed {
		return errs.New(errs.Cancelled, "the workspace was closed")
	}
	if db.scratch != nil {
		return nil
	}
	scratch, err := newScratch(db.config.TempRoot)
	if err != nil {
		return err
	}
	db.scratch, db.threads = scratch, db.threadsFor(1)
	db.sql = sync.OnceValues(db.connect)
	go db.sql() //nolint:errcheck // the first statement gets the error
	return nil
}

func (db *DB) spillDir() string { return filepath.Join(db.scratch.dir, "spill") }

// Settings are those that any DuckDB of ours starts with, in a process with a budget of memory.
func Settings(budget int64, threads int, spillDir string) url.Values {
	return url.Values{
		"memory_limit":                 {strconv.FormatInt(bufferShare(budget), 10) + "B"},
		"threads":                      {strconv.Itoa(threads)},
		"temp_directory":               {spillDir},
		"autoinstall_known_extensions": {"false"},
		"autoload_known_extensions":    {"false"},
		"allow_community_extensions":   {"false"},
		"enable_external_file_cache":   {"false"},
	}
}

// SetTime is run once DuckDB is up. The calendar follows the locale unless it is set, and would then change how years are written.
const SetTime = "SET GLOBAL TimeZone = 'UTC'; SET GLOBAL Calendar = 'gregorian'"

func (db *DB) connect() (*sql.DB, error) {
	connector, err := duckdb.NewConnector("?"+Settings(db.config.MemoryLimit, db.threadsFor(1), db.spillDir()).Encode(), nil)
	if err != nil {
		return nil, err
	}
	handle := sql.OpenDB(connector)
	if err := prepare(handle); err != nil {
		return nil, errors.Join(err, handle.Close())
	}
	return handle, nil
}

func (db *DB) exec(statement string) error {
	handle, err := db.sql()
	if err == nil {
		_, err = handle.Exec(statement)
	}
	return err
}

func prepare(handle *sql.DB) error {
	// type_pushdown would turn a cast of a CSV column into another parse of its raw text.
	// projection_placement takes time by the square of the number of columns.
	const settings = SetTime + "; SET GLOBAL disabled_optimizers = 'type_pushdown,projection_placement'"
	if _, err := handle.Exec(settings); err != nil {
		return err
	}
	return registerFunctions(handle)
}

// limitThreads applies the lowest cap that any open Work needs, after adding or removing one.
func (db *DB) limitThreads(add, remove int) error {
	db.mu.Lock()
	defer db.mu.Unlock()
	if add > 0 {
		db.caps = append(db.caps, add)
	}
	if i := slices.Index(db.caps, remove); i >= 0 {
		db.caps = slices.Delete(db.caps, i, i+1)
	}
	threads := slices.Min(append([]int{db.threadsFor(1)}, db.caps...))
	if threads == db.threads || db.closed {
		return nil
	}
	db.threads = threads
	return db.exec("SET GLOBAL threads = " + strconv.Itoa(threads))
}

// Close stops DuckDB and removes the scratch folder.
func (db *DB) Close() error {
	db.mu.Lock()
	defer db.mu.Unlock()
	running := db.sql != nil && !db.closed
	db.closed = true
	if !running {
		return nil
	}
	handle, err := db.sql()
	if err != nil {
		return db.scratch.remove()
	}
	// Unless it may have files open, DuckDB only frees memory, and a command that is ending need not wait for that.
	if _, err := os.Stat(db.spillDir()); errors.Is(err, os.ErrNotExist) && handle.Stats().InUse == 0 {
		go handle.Close()
		return db.scratch.remove()
	}
	return errors.Join(handle.Close(), db.scratch.remove())
}

func removeIfThere(path string) error {
	if err := os.Remove(path); !errors.Is(err, os.ErrNotExist) {
		return err
	}
	return nil
}
