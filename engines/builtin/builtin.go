// Package builtin links the engines that Lookback ships with. The programs hand it to app, which knows no engine.
package builtin

import (
	"errors"
	"strings"
	"time"

	"lookback/catalog"
	"lookback/engines"
	_ "lookback/engines/databend" // registers databend://
	"lookback/engines/errs"
	"lookback/engines/iceberg"
	"lookback/engines/iceberg/restapi"
	"lookback/engines/local"
	"lookback/engines/starrocks"
	"lookback/engines/viacatalog"
	"lookback/preview/store"
)

// NewEngine is an app.Config.NewEngine.
func NewEngine(project catalog.Project, passwords engines.Passwords, c *catalog.Catalog, s *store.Store, now func() time.Time) (engines.Engine, error) {
	if project.Connection == nil {
		return local.New(project.Name, c, s, now), nil
	}
	engine, err := engines.Open(*project.Connection, passwords.Server)
	if lake, readsFiles := engine.(*iceberg.Engine); readsFiles {
		lake.WorkIn(s.DB())
	}
	if err != nil || project.Connection.Catalog == "" {
		return engine, err
	}
	joined, err := withCatalog(engine, *project.Connection, passwords.Catalog, s)
	if err != nil {
		return nil, errors.Join(err, engine.Close())
	}
	return joined, nil
}

func withCatalog(engine engines.Engine, connection engines.Connection, password string, s *store.Store) (engines.Engine, error) {
	server, isStarRocks := engine.(*starrocks.Engine)
	if !isStarRocks {
		return nil, errs.New(errs.BadInput, "only a StarRocks project has a catalog behind it; leave the catalog's address out")
	}
	connection.URL = connection.Catalog
	if !strings.HasPrefix(connection.URL, "iceberg+") {
		return nil, errs.New(errs.BadInput, "cannot read the catalog's address; write it as %s", restapi.ExampleURL)
	}
	lake, err := iceberg.New(connection, password)
	if err != nil {
		return nil, errs.New(errs.CodeOf(err), "the catalog: %w", err)
	}
	lake.WorkIn(s.DB())
	return viacatalog.New(server, lake), nil
}
