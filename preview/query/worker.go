package query

import (
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strconv"
	"strings"
	"time"

	"lookback/engines"
	"lookback/engines/errs"
	"lookback/preview/duck"
)

// serve is the whole life of a worker. It ends when its parent does, which closes in.
func serve(in io.Reader, out io.Writer) {
	signal.Ignore(os.Interrupt) // Ctrl+C reaches the parent too, which must not take it for a crash
	messages, replies := json.NewDecoder(in), json.NewEncoder(out)
	var t task
	if messages.Decode(&t) != nil {
		os.Exit(1)
	}
	tables := make(chan map[string]Table, 1)
	go func() {
		var given map[string]Table
		for messages.Decode(&given) == nil {
			tables <- given
		}
		os.Exit(1)
	}()
	answers := make(chan reply)
	go t.watch(answers)
	go func() {
		last, err := t.do(tables, answers)
		last.Fault = t.faultOf(err)
		answers <- last
	}()
	for answer := range answers {
		if replies.Encode(answer) != nil || answer.Fault != nil {
			os.Exit(1)
		}
	}
}

func (t task) do(tables <-chan map[string]Table, answers chan<- reply) (reply, error) {
	db, err := t.open()
	if err != nil {
		return reply{}, err
	}
	used, err := parse(db, t.Statement)
	if err != nil {
		return reply{}, err
	}
	answers <- reply{Names: used}
	if err := confine(db, <-tables); err != nil {
		return reply{}, err
	}
	return t.run(db)
}

func (t task) open() (*sql.DB, error) {
	settings := duck.Settings(t.MemoryLimit, t.Threads, "spill")
	settings.Set("allow_persistent_secrets", "false")
	if t.DiskLimit > 0 {
		settings.Set("max_temp_directory_size", strconv.FormatInt(t.DiskLimit, 10)+"B")
	}
	return sql.Open("duckdb", "?"+settings.Encode())
}

// confine names the tables, and then shuts every other way out for good.
func confine(db *sql.DB, tables map[string]Table) error {
	statements := []string{duck.SetTime}
	allowed := []string{duck.Literal(resultFile)}
	for name, table := range tables {
		values := duck.List(len(table.Columns), func(i int) string {
			column, value := table.Columns[i], duck.Col(i)
			if !slices.Contains(table.Copied, i) {
				value = "error(" + duck.Literal(ErrMoreColumns.Error()) + ")"
			}
			return "CAST(" + value + " AS " + column.Type + ") AS " + duck.Identifier(column.Name)
		})
		statements = append(statements, "CREATE VIEW "+duck.Identifier(name)+" AS SELECT "+values+" FROM "+duck.ReadParquet(table.Path))
		allowed = append(allowed, duck.Literal(table.Path), duck.Path(table.Path))
	}
	statements = append(statements,
		"SET allowed_paths = ["+strings.Join(allowed, ", ")+"]",
		"SET enable_external_access = false",
		"SET lock_configuration = true")
	_, err := db.Exec(strings.Join(statements, "; "))
	return err
}

func (t task) run(db *sql.DB) (result reply, err error) {
	// As a literal, the statement cannot become part of ours.
	source := "query(" + duck.Literal(t.Statement) + ")"
	if result.Columns, err = describe(db, source); err != nil {
		return result, err
	}
	width := len(result.Columns)
	stored := duck.List(width, func(i int) string { return duck.ToStored(result.Columns[i], duck.Col(i)) + " AS " + duck.Col(i) })
	written, err := db.Exec(fmt.Sprintf("COPY (SELECT %s FROM %s AS result(%s)) TO %s (FORMAT parquet, ROW_GROUP_SIZE %d, USE_TMP_FILE false)",
		stored, source, duck.Cols(width), duck.Literal(resultFile), duck.GroupRows(width)))
	if err != nil {
		return result, err
	}
	result.Rows, err = written.RowsAffected()
	return result, err
}

func describe(db *sql.DB, source string) (columns []engines.Column, err error) {
	rows, err := db.Query("SELECT column_name, column_type FROM (DESCRIBE SELECT * FROM " + source + ")")
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for err == nil && rows.Next() {
		var column engines.Column
		err = rows.Scan(&column.Name, &column.Type)
		column.Type = strings.ReplaceAll(column.Type, `"NULL"`, "VARCHAR")
		columns = append(columns, column)
	}
	return columns, errors.Join(err, rows.Err())
}

// watch ends a statement that outgrows its limits. DuckDB's own count of its memory leaves out lists and long texts.
func (t task) watch(answers chan<- reply) {
	for range time.Tick(5 * time.Millisecond) {
		if residentBytes() > t.MemoryLimit {
			answers <- reply{Fault: over(overMemory, t.MemoryLimit)}
		}
		if result, err := os.Stat(resultFile); err == nil && t.DiskLimit > 0 && result.Size() > t.DiskLimit {
			answers <- reply{Fault: over(overDisk, t.DiskLimit)}
		}
	}
}

// residentBytes is 0 on any system but Linux.
func residentBytes() int64 {
	var size, pages int64
	status, _ := os.ReadFile("/proc/self/statm")
	_, _ = fmt.Sscan(string(status), &size, &pages)
	return pages * int64(os.Getpagesize())
}

func (t task) faultOf(err error) *fault {
	if own, isOwn := errors.AsType[*fault](err); isOwn || err == nil {
		return own
	}
	// What follows quotes our own statement.
	text, _, _ := strings.Cut(err.Error(), "\n\nLINE ")
	switch {
	case strings.HasSuffix(text, ErrMoreColumns.Error()):
		return &fault{Kind: moreColumns}
	case strings.Contains(text, "failed to offload") && t.DiskLimit > 0:
		return over(overDisk, t.DiskLimit)
	case strings.Contains(text, "failed to offload"), strings.HasPrefix(text, "IO Error") && errs.IsDiskFull(errors.New(text)):
		return &fault{Kind: diskFull}
	case strings.HasPrefix(text, "Out of Memory"):
		return over(overMemory, t.MemoryLimit)
	}
	return &fault{Kind: mistake, Detail: fmt.Sprintf("%.2000s", text)}
}
