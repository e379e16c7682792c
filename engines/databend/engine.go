// Package databend is the engine for one database on a Databend server.
package databend

import (
	"context"
	"regexp"
	"strings"
	"sync/atomic"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"lookback/engines"
	"lookback/engines/say"
	"lookback/engines/sqlwire"
)

// Engine works on the FUSE tables of one database.
type Engine struct {
	sqlwire.Reader
	sqlwire.Uploader
	pool     *sqlwire.Pool
	cloner   sqlwire.Cloner
	database string
	// origins are by snapshot: the server can reach one only by way of all the newer ones.
	origins *lru.Cache[string, origin]
	// snapshotFields are by a snapshot's clause and the names of its columns.
	snapshotFields *lru.Cache[string, []sqlwire.Field]
	tagsRefused    atomic.Pointer[time.Time]
}

const (
	keptOrigins     = 100_000
	keptFields      = 64
	tagRefusalLasts = 10 * time.Second
)

var _ interface {
	engines.Engine
	engines.Prober
	engines.Namer
	engines.Builder
	engines.RetentionRaiser
	engines.RowChanger
	engines.Examiner
} = (*Engine)(nil)

const exampleURL = "databend://user@host:3307/database"

func init() {
	engines.Register("databend", exampleURL, func(connection engines.Connection, password string) (engines.Engine, error) {
		engine, err := New(connection, password)
		if err != nil {
			return nil, err
		}
		return engine, nil
	})
}

// New checks the connection's settings. It connects when first used.
func New(connection engines.Connection, password string) (*Engine, error) {
	address, err := sqlwire.ParseAddress(connection.URL, exampleURL)
	if err != nil {
		return nil, err
	}
	e := &Engine{database: address.Path[0]}
	e.origins, _ = lru.New[string, origin](keptOrigins) // only a size below 1 is refused
	e.snapshotFields, _ = lru.New[string, []sqlwire.Field](keptFields)
	quoted, err := quote(e.database)
	if err != nil {
		return nil, err
	}
	if e.pool, err = sqlwire.NewPool(connection, address, password, dialect{database: quoted}); err != nil {
		return nil, err
	}
	e.Reader = sqlwire.NewReader(e.pool, e.resolve, e.layouts)
	e.cloner = sqlwire.Cloner{
		Pool: e.pool, Names: e.names, Quote: quote, Qualify: e.qualify, RenameTo: "RENAME TO", DropFiles: "ALL",
		Settings: []string{"ddl_column_type_nullable = 0"},
	}
	e.Uploader = e.newUploader()
	return e, nil
}

// Close ends the engine's connections.
func (e *Engine) Close() error { return e.pool.Close() }

// PhysicalName derives a name that the server can quote from any display name.
func (e *Engine) PhysicalName(display string) string { return sqlwire.PhysicalName(display) }

// quote writes a name. Backticks have no escape, and a backslash breaks double quotes.
func quote(name string) (string, error) {
	switch {
	case name == "" || strings.ContainsRune(name, 0):
	case !strings.Contains(name, "`"):
		return "`" + name + "`", nil
	case !strings.Contains(name, `\`):
		return `"` + strings.ReplaceAll(name, `"`, `""`) + `"`, nil
	}
	return "", sqlwire.Unquotable(name)
}

func (e *Engine) qualify(table string) (string, error) {
	database, _ := quote(e.database) // New checked it
	quoted, err := quote(table)
	return database + "." + quoted, err
}

// function calls a table function whose first argument is the database.
func (e *Engine) function(name string, arguments ...string) string {
	call := name + "(" + sqlwire.String(e.database)
	for _, argument := range arguments {
		call += ", " + sqlwire.String(argument)
	}
	return call + ")"
}

type dialect struct {
	// database is the project's, quoted.
	database string
}

func (dialect) Prepare(ctx context.Context, session *sqlwire.Session) (string, error) {
	err := session.Set(ctx,
		"timezone = 'UTC'", "sql_dialect = 'PostgreSQL'", "quoted_ident_case_sensitive = 1",
		"enable_experimental_table_ref = 1",
		// A server-wide limit would cut a result short without a word.
		"max_result_rows = 0",
		// SHOW GRANTS is to list what the account has through its roles too.
		"enable_expand_roles = 1",
		// Neither may take two snapshots of a table for the same.
		"enable_cse_optimizer = 0", "enable_query_result_cache = 0",
		// On a Parquet table, fetching columns late fails for a short page that is ordered by _row_id.
		"lazy_read_threshold = 0",
		// A revert must be one snapshot, and must not purge the way back.
		"enable_compact_after_write = 0", "enable_auto_analyze = 0", "enable_auto_vacuum = 0")
	if err != nil {
		return "", err
	}
	id, err := session.Query(ctx, "SELECT connection_id()")
	return id.First().Text, err
}

func (dialect) LoginHint() say.Sentence {
	return say.Text("Databend also refuses an account that is locked, is barred by a network policy, or has a sha256_password instead of a double_sha1_password")
}

func (dialect) Label(string) string { return "" }

func (dialect) Kill(id string) string { return "KILL QUERY " + sqlwire.String(id) }

func (dialect) Alive(ctx context.Context, pool *sqlwire.Pool, id string) (bool, error) {
	found, err := pool.Query(ctx, "SELECT id FROM system.processes WHERE id = "+sqlwire.String(id))
	return len(found.Rows) > 0, err
}

func (d dialect) FindDatabase(ctx context.Context, pool *sqlwire.Pool) error {
	return pool.Exec(ctx, "SHOW TABLES FROM "+d.database+" LIKE ''")
}

var (
	errorCode = regexp.MustCompile(`Code: (\d+)`)
	faults    = map[string]sqlwire.Fault{
		"5100": sqlwire.BadLogin, "2201": sqlwire.BadLogin, "1063": sqlwire.NoPrivilege,
		"1003": sqlwire.NoDatabase, "1119": sqlwire.NoDatabase, "1025": sqlwire.NoTable,
		"2013": sqlwire.NoSnapshot, "3001": sqlwire.NoSnapshot, behindVacuum: sqlwire.NoSnapshot, "2748": sqlwire.NoSnapshot,
		"2745": sqlwire.NoTag, "2302": sqlwire.NameTaken, "2746": sqlwire.NameTaken,
		"1005": sqlwire.Rejected, "1006": sqlwire.Rejected, "1065": sqlwire.Rejected,
		"4001": sqlwire.Concurrent, "2009": sqlwire.Concurrent, "2801": sqlwire.UnknownSetting,
		"1002": sqlwire.NotOffered, "1008": sqlwire.NotOffered, "1402": sqlwire.NotOffered, "1404": sqlwire.NotOffered, "2747": sqlwire.NotOffered,
	}
)

func (dialect) Classify(number uint16, message string) sqlwire.Fault {
	// The handshake answers in MySQL's own numbers.
	if number == 1045 || number == 1698 {
		return sqlwire.BadLogin
	}
	// An older server lacks some table functions, and says so with the code of a missing table.
	if strings.Contains(message, "Unknown table function") {
		return sqlwire.NotOffered
	}
	if code := errorCode.FindStringSubmatch(message); code != nil {
		return faults[code[1]]
	}
	return sqlwire.Unexplained
}
