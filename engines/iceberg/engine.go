// Package iceberg is the engine for one namespace of an Iceberg REST catalog. The catalog makes each commit, as a
// compare-and-swap. The tables' files are read and written here, with DuckDB.
package iceberg

import (
	"context"
	"errors"
	"net/http"
	"sync"

	"github.com/apache/iceberg-go"
	lru "github.com/hashicorp/golang-lru/v2"

	"lookback/engines"
	"lookback/engines/errs"
	"lookback/engines/iceberg/restapi"
	"lookback/engines/iceberg/storage"
	"lookback/engines/say"
	"lookback/engines/sqlwire"
	"lookback/preview/duck"
)

// Engine works on the tables of one namespace.
type Engine struct {
	catalog   *restapi.Client
	account   storage.Account
	transport *http.Transport

	db    *duck.DB
	cache fileCache
	// manifests and layouts go by the locations of files, which never change.
	manifests *lru.Cache[string, []iceberg.ManifestEntry]
	layouts   *lru.Cache[string, *layout]

	mu sync.Mutex
	// scratch owns the cached files, from the first job on.
	scratch *duck.Work
}

var _ interface {
	engines.Engine
	engines.Prober
	engines.Namer
	engines.Builder
	engines.Examiner
	engines.PointerLog
	engines.Selector
	engines.RowChanger
	engines.PinningReverter
	engines.Emptier
} = (*Engine)(nil)

func init() {
	open := func(connection engines.Connection, password string) (engines.Engine, error) {
		engine, err := New(connection, password)
		if err != nil {
			return nil, err
		}
		return engine, nil
	}
	engines.Register("iceberg+https", restapi.ExampleURL, open)
	engines.Register("iceberg+http", "", open)
}

// New checks the connection's settings. It connects when first used, and reads no rows before WorkIn.
func New(connection engines.Connection, password string) (*Engine, error) {
	address, err := restapi.ParseAddress(connection.URL)
	if err != nil {
		return nil, err
	}
	transport, err := restapi.NewTransport(connection, address)
	if err != nil {
		return nil, err
	}
	secret, s3Secret := address.SplitPassword(password)
	e := &Engine{
		catalog:   restapi.NewClient(connection, address, secret, transport),
		account:   storage.Account{Address: address, S3Secret: s3Secret, Transport: transport},
		transport: transport,
	}
	e.manifests, _ = lru.New[string, []iceberg.ManifestEntry](256) // only a size below 1 fails
	e.layouts, _ = lru.New[string, *layout](4096)
	return e, nil
}

// WorkIn gives the engine the workspace's DuckDB, so that both stay within one memory limit.
func (e *Engine) WorkIn(db *duck.DB) { e.db = db }

// Close ends the engine's connections, and removes its cached files.
func (e *Engine) Close() error {
	e.transport.CloseIdleConnections()
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.scratch != nil {
		e.scratch.Close()
	}
	return nil
}

// PhysicalName derives a name that every catalog, and every engine's SQL, can spell.
func (e *Engine) PhysicalName(display string) string { return sqlwire.PhysicalName(display) }

// Probe lists the tables, and tries to reach the files of one.
func (e *Engine) Probe(ctx context.Context) (engines.Server, error) {
	tables, err := e.Tables(ctx)
	if err != nil {
		return engines.Server{}, err
	}
	server := engines.Server{Version: "Iceberg REST catalog"}
	server.Notes = append(server.Notes, say.Text("A catalog does not list an account's privileges, so only reading was tried."))
	if together, _ := e.CommitsTogether(ctx); !together { // the catalog has answered by now
		server.Notes = append(server.Notes, say.Text("This catalog cannot change several tables in one commit, so all or nothing takes back what it did."))
	}
	if len(tables) == 0 {
		return server, nil
	}
	if err := e.tryFiles(ctx, tables[0].Name); err != nil {
		server.Notes = append(server.Notes, say.Text("The files of %q cannot be read: %s.", tables[0].Name, say.Of(err)))
	}
	return server, nil
}

func (e *Engine) tryFiles(ctx context.Context, name string) error {
	table, err := e.load(ctx, name)
	if err != nil {
		return err
	}
	_, err = table.listManifests(ctx, table.Current())
	return err
}

// Tables lists the tables, without Lookback's own.
func (e *Engine) Tables(ctx context.Context) ([]engines.Table, error) {
	names, err := e.catalog.List(ctx)
	if err == nil && len(names) == 0 {
		err = e.catalog.CheckNamespace(ctx)
	}
	var tables []engines.Table
	for _, name := range names {
		if !sqlwire.IsOwn(name) {
			tables = append(tables, engines.Table{Name: name})
		}
	}
	return tables, err
}

// table is one look at a table, and the way to its files.
type table struct {
	*restapi.Table
	engine *Engine
	files  storage.Files
}

func (e *Engine) load(ctx context.Context, name string) (table, error) {
	loaded, err := e.catalog.Load(ctx, name)
	if errs.Is(err, errs.NotFound) {
		// A namespace that has gone must not pass for a dropped table.
		if err := e.catalog.CheckNamespace(ctx); errors.Is(err, engines.ErrNoDatabase) {
			return table{}, err
		}
		return table{}, sqlwire.MissingTable(name)
	}
	if err != nil {
		return table{}, err
	}
	return e.tableOf(loaded), nil
}

func (e *Engine) tableOf(loaded *restapi.Table) table {
	return table{Table: loaded, engine: e, files: storage.Files{Account: e.account, Table: loaded}}
}
