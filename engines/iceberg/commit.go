package iceberg

import (
	"context"

	"lookback/engines/errs"
	"lookback/engines/iceberg/restapi"
	"lookback/engines/sqlwire"
)

// commit sends a change once. If that fails, it looks whether the table shows the change all the same: a reply can
// be lost, and a proxy that tries again makes a commit conflict with itself.
func (t table) commit(ctx context.Context, change *restapi.Change, shows func(now table) bool) error {
	failure := t.engine.catalog.Commit(ctx, change)
	if failure == nil {
		return nil
	}
	now, err := t.reload(ctx)
	isUnseen := err != nil && !errs.Is(err, errs.StaleSnapshot) && !errs.Is(err, errs.NotFound)
	switch {
	case err == nil && shows(now):
		return nil
	case restapi.InDoubt(failure), errs.Is(failure, errs.StaleSnapshot) && isUnseen:
		return sqlwire.Unknown(failure)
	case errs.Is(failure, errs.StaleSnapshot):
		return sqlwire.Stale(t.Name)
	}
	return failure
}

// reload looks at the same table again, even if its caller has given up.
func (t table) reload(ctx context.Context) (table, error) {
	ctx, cancel := sqlwire.Uncancelled(ctx)
	defer cancel()
	now, err := t.engine.load(ctx, t.Name)
	if err == nil && now.UUID != t.UUID {
		err = sqlwire.Stale(t.Name)
	}
	return now, err
}

// expect refuses a table that is no longer at a snapshot.
func (t table) expect(id string) error {
	if t.Current().Name() != id {
		return sqlwire.Stale(t.Name)
	}
	return nil
}
