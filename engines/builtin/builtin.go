// Package builtin links the engines that Lookback ships with. The programs hand it to app, which knows no engine.
package builtin

import (
	"time"

	"lookback/catalog"
	"lookback/engines"
	_ "lookback/engines/databend" // registers databend://
	"lookback/engines/iceberg"
	"lookback/engines/local"
	_ "lookback/engines/starrocks" // registers starrocks://
	"lookback/preview/store"
)

// NewEngine is an app.Config.NewEngine.
func NewEngine(project catalog.Project, password string, c *catalog.Catalog, s *store.Store, now func() time.Time) (engines.Engine, error) {
	if project.Connection == nil {
		return local.New(project.Name, c, s, now), nil
	}
	engine, err := engines.Open(*project.Connection, password)
	if lake, readsFiles := engine.(*iceberg.Engine); readsFiles {
		lake.WorkIn(s.DB())
	}
	return engine, err
}
