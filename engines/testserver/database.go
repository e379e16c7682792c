package testserver

import (
	"database/sql"
	"net/url"
	"path"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/go-sql-driver/mysql"
	"github.com/stretchr/testify/require"

	"lookback/engines"
	"lookback/engines/sqlwire"
)

// Database is one test's own database, and a second client on it. It is an enginetest.Client.
type Database struct {
	// URL is the project's. It names Steward, which has only the grants that docs/engines.md asks for.
	URL     string
	Steward Account
	// Name is the database's, without its catalog.
	Name   string
	Server *Server

	// db is the second client, which may do everything.
	db      *sql.DB
	catalog string
	reader  func() string
}

// New makes a fresh database on a Shared server. On Iceberg it is a namespace, and the second client goes through the
// StarRocks stand-in, whose accounts then reach the same tables.
func New(t testing.TB, options Options) *Database {
	t.Helper()
	server := Shared(t, options)
	if options.Engine != Iceberg {
		return server.Database(t)
	}
	catalog, _, _ := strings.Cut(server.URL, "?")
	database := New(t, Options{Engine: StarRocks, catalog: strings.TrimPrefix(catalog, "iceberg+")})
	database.URL = catalog + "?namespace=" + database.Name
	return database
}

// Database makes a fresh database, which on a real server is dropped when the test ends.
func (s *Server) Database(t testing.TB) *Database {
	t.Helper()
	address, err := url.Parse(s.URL)
	require.NoError(t, err)
	address.Path = path.Join(path.Dir(address.Path), "lookback_test_"+engines.NewID()[:12])
	name := strings.ReplaceAll(address.Path[1:], "/", ".")
	open := func(database string) *Database {
		config := mysql.NewConfig()
		config.Net, config.Addr, config.User, config.Passwd = "tcp", address.Host, address.User.Username(), s.Password
		config.DBName, config.Logger = database, &mysql.NopLogger{}
		connector, err := mysql.NewConnector(config)
		require.NoError(t, err)
		db := sql.OpenDB(connector)
		// One connection, so that a transaction can span statements.
		db.SetMaxOpenConns(1)
		t.Cleanup(func() { _ = db.Close() })
		return &Database{URL: address.String(), Name: path.Base(address.Path), Server: s, db: db}
	}
	open("").Exec(t, "CREATE DATABASE "+name)
	database := open(name)
	database.catalog = path.Base(path.Dir(address.Path))
	if s.Real {
		t.Cleanup(func() {
			for _, table := range database.Query(t, "SHOW TABLES") {
				_, _ = database.db.Exec("DROP TABLE " + quote(table[0].Text))
			}
			_, _ = database.db.Exec("DROP DATABASE " + name)
		})
	}
	database.Steward = database.AccountWithout(t)
	database.URL = database.Steward.URL
	database.reader = sync.OnceValue(func() string {
		return database.AccountWithout(t, "INSERT", "DELETE", "ALTER", "CREATE", "DROP", "SUPER", "SELECT ON system.").URL
	})
	return database
}

// Connection reaches the database as Steward.
func (d *Database) Connection() engines.Connection {
	return engines.Connection{URL: d.URL, CAFile: d.Server.CAFile}
}

// Exec runs statements in the engine's own SQL. Table names need no database.
func (d *Database) Exec(t testing.TB, statements ...string) {
	t.Helper()
	for _, statement := range statements {
		d.Query(t, statement)
	}
}

// Query returns a result as the server writes it.
func (d *Database) Query(t testing.TB, statement string) [][]engines.Cell {
	t.Helper()
	shown := statement[:min(len(statement), 500)]
	rows, err := d.db.Query(statement)
	require.NoError(t, err, shown)
	defer rows.Close()
	names, err := rows.Columns()
	require.NoError(t, err)
	values, targets := make([]sql.NullString, len(names)), make([]any, len(names))
	for i := range values {
		targets[i] = &values[i]
	}
	var all [][]engines.Cell
	for rows.Next() {
		require.NoError(t, rows.Scan(targets...))
		row := make([]engines.Cell, len(values))
		for i, value := range values {
			row[i] = engines.Cell{Text: value.String, Null: !value.Valid}
		}
		all = append(all, row)
	}
	require.NoError(t, rows.Err(), shown)
	return all
}

// Create makes an empty table, in place of any of that name.
func (d *Database) Create(t testing.TB, table string, columns []engines.Column) {
	t.Helper()
	definitions := make([]string, len(columns))
	for i, column := range columns {
		definitions[i] = define(column)
	}
	create := "CREATE TABLE " + quote(table) + " (" + strings.Join(definitions, ", ") + ")"
	if d.Server.engine == Databend {
		// That is the default on object storage. On a plain disk it is another format, which is planned differently.
		create += " STORAGE_FORMAT = 'parquet'"
	}
	d.Exec(t, "DROP TABLE IF EXISTS "+quote(table), create)
}

// Replace makes an unpartitioned table hold just these rows, in one snapshot.
func (d *Database) Replace(t testing.TB, table string, rows [][]engines.Cell) {
	t.Helper()
	if len(rows) == 0 {
		d.Exec(t, "TRUNCATE TABLE "+quote(table))
		return
	}
	d.Exec(t, "INSERT OVERWRITE "+quote(table)+values(rows))
}

// Append adds rows in one snapshot.
func (d *Database) Append(t testing.TB, table string, rows [][]engines.Cell) {
	t.Helper()
	d.Exec(t, "INSERT INTO "+quote(table)+values(rows))
}

// Alter adds the columns that are new and drops those that are not listed.
func (d *Database) Alter(t testing.TB, table string, columns []engines.Column) {
	t.Helper()
	var old []string
	for _, row := range d.Query(t, "DESC "+quote(table)) {
		old = append(old, row[0].Text)
	}
	for _, column := range columns {
		if !slices.Contains(old, column.Name) {
			d.Exec(t, "ALTER TABLE "+quote(table)+" ADD COLUMN "+define(column))
		}
	}
	for _, name := range old {
		if !slices.Contains(engines.ColumnNames(columns), name) {
			d.Exec(t, "ALTER TABLE "+quote(table)+" DROP COLUMN "+quote(name))
		}
	}
}

// Drop drops a table.
func (d *Database) Drop(t testing.TB, table string) {
	t.Helper()
	d.Exec(t, "DROP TABLE "+quote(table))
}

// Read returns a table's live rows.
func (d *Database) Read(t testing.TB, table string) [][]engines.Cell {
	t.Helper()
	return d.Query(t, "SELECT * FROM "+quote(table))
}

func define(column engines.Column) string {
	kind := column.Type
	if name, ok := map[string]string{"VARCHAR": "STRING", "TIMESTAMP": "DATETIME", "INTEGER": "INT"}[kind]; ok {
		kind = name
	}
	return quote(column.Name) + " " + kind
}

func quote(name string) string { return "`" + name + "`" }

func values(rows [][]engines.Cell) string {
	tuples := make([]string, len(rows))
	for i, row := range rows {
		literals := make([]string, len(row))
		for j, cell := range row {
			if literals[j] = sqlwire.String(cell.Text); cell.Null {
				literals[j] = "NULL"
			}
		}
		tuples[i] = "(" + strings.Join(literals, ", ") + ")"
	}
	return " VALUES " + strings.Join(tuples, ", ")
}
