// Package builtin makes the engine that a project names. The programs hand it to app, which knows no engine.
package builtin

import (
	"time"

	"lookback/catalog"
	"lookback/engines"
	"lookback/engines/local"
	"lookback/preview/store"
)

// NewEngine is an app.Config.NewEngine.
func NewEngine(project catalog.Project, _ string, c *catalog.Catalog, s *store.Store, now func() time.Time) (engines.Engine, error) {
	if project.Connection == nil {
		return local.New(project.Name, c, s, now), nil
	}
	return nil, engines.Errorf(engines.BadInput,
		"that is not a server's URL; write starrocks://user@host:9030/catalog/database or databend://user@host:3307/database")
}
