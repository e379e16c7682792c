// Package viacatalog is a StarRocks project that names the Iceberg REST catalog behind it. StarRocks reads the tables,
// and the catalog reverts and mends them, since only it can do that on condition that nobody has written meanwhile.
package viacatalog

import (
	"context"
	"errors"
	"slices"

	"lookback/engines"
	"lookback/engines/errs"
	"lookback/engines/iceberg"
	"lookback/engines/starrocks"
)

// Engine is StarRocks' engine, apart from the changes in place.
type Engine struct {
	*starrocks.Engine
	catalog *iceberg.Engine
}

var _ interface {
	engines.Engine
	engines.Prober
	engines.RowChanger
	engines.PinningReverter
	engines.Emptier
} = (*Engine)(nil)

// New joins two ways to the same tables, and closes both in the end.
func New(server *starrocks.Engine, catalog *iceberg.Engine) *Engine {
	return &Engine{Engine: server, catalog: catalog}
}

// Close ends the connections to both.
func (e *Engine) Close() error { return errors.Join(e.Engine.Close(), e.catalog.Close()) }

// Probe tries both, and checks on one table that the catalog is the one behind the server.
func (e *Engine) Probe(ctx context.Context) (engines.Server, error) {
	server, err := e.Engine.Probe(ctx)
	if err != nil {
		return server, err
	}
	catalog, err := e.catalog.Probe(ctx)
	if err != nil {
		return server, ofCatalog(err)
	}
	server.Notes = append(server.Notes, catalog.Notes...)
	tables, err := e.Tables(ctx)
	for _, table := range tables {
		// The server's own test has reported a table that cannot be opened.
		if described, err := e.Engine.Describe(ctx, table.Name); err == nil && described.Current != nil {
			return server, e.checkCatalogHas(ctx, table.Name, described.CurrentID())
		}
	}
	return server, err
}

// Describe also says what a mend does.
func (e *Engine) Describe(ctx context.Context, name string) (engines.Table, error) {
	table, err := e.Engine.Describe(ctx, name)
	if table.Abilities.RevertMovesPointer {
		table.Abilities.ChangeCaveat = iceberg.ChangeCaveat()
	}
	return table, err
}

// checkCatalogHas goes by a snapshot's id, which no unrelated table shares.
func (e *Engine) checkCatalogHas(ctx context.Context, table, snapshot string) error {
	history, err := e.catalog.History(ctx, table, 0)
	if err != nil && !errs.Is(err, errs.NotFound) {
		return ofCatalog(err)
	}
	if !slices.ContainsFunc(history, func(s engines.Snapshot) bool { return s.ID == snapshot }) {
		return errs.New(errs.BadInput, "the project's catalog does not have the table %q that StarRocks shows; give the address and the namespace of the catalog that StarRocks uses", table)
	}
	return nil
}

// ofCatalog keeps a refusal by the catalog from being taken for one of the server's password.
func ofCatalog(err error) error {
	if errs.Is(err, errs.AccessDenied) {
		return errs.New(errs.AccessDenied, "%w (a StarRocks project has a separate password for its catalog: give it in the project's settings, or in LOOKBACK_CATALOG_PASSWORD_<PROJECT>)", err)
	}
	return err
}
