// Package builtin makes the engine that a project names. The programs hand it to app, which knows no engine.
package builtin

import (
	"strings"
	"time"

	"lookback/catalog"
	"lookback/engines"
	"lookback/engines/databend"
	"lookback/engines/local"
	"lookback/engines/starrocks"
	"lookback/preview/store"
)

// NewEngine is an app.Config.NewEngine.
func NewEngine(project catalog.Project, password string, c *catalog.Catalog, s *store.Store, now func() time.Time) (engines.Engine, error) {
	if project.Connection == nil {
		return local.New(project.Name, c, s, now), nil
	}
	switch scheme, _, _ := strings.Cut(strings.ToLower(strings.TrimSpace(project.Connection.URL)), "://"); scheme {
	case "databend":
		return orError(databend.New(*project.Connection, password))
	case "starrocks":
		return orError(starrocks.New(*project.Connection, password))
	}
	return nil, engines.Errorf(engines.BadInput,
		"that is not a server's URL; write starrocks://user@host:9030/catalog/database or databend://user@host:3307/database")
}

// orError keeps a nil pointer from becoming an Engine that is not nil.
func orError(engine engines.Engine, err error) (engines.Engine, error) {
	if err != nil {
		return nil, err
	}
	return engine, nil
}
