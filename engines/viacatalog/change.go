package viacatalog

import (
	"context"
	"slices"

	"lookback/engines"
	"lookback/engines/errs"
	"lookback/engines/sqlwire"
)

// Revert has the catalog move the main branch.
func (e *Engine) Revert(ctx context.Context, request engines.Revert) (engines.Written, error) {
	return e.change(ctx, request.Table, request.Expect, func() (engines.Written, error) { return e.catalog.Revert(ctx, request) })
}

// Empty has the catalog write a snapshot with no files.
func (e *Engine) Empty(ctx context.Context, table, expect string) (engines.Written, error) {
	return e.change(ctx, table, expect, func() (engines.Written, error) { return e.catalog.Empty(ctx, table, expect) })
}

// ChangeRows rewrites the table's files, and has the catalog commit them.
func (e *Engine) ChangeRows(ctx context.Context, request engines.RowChange) (engines.Written, error) {
	return e.change(ctx, request.Table, request.Expect, func() (engines.Written, error) {
		if err := e.checkChosenAlike(ctx, request); err != nil {
			return engines.Written{}, err
		}
		return e.catalog.ChangeRows(ctx, request)
	})
}

// CommitsTogether is whether the catalog offers a commit of several tables.
func (e *Engine) CommitsTogether(ctx context.Context) (bool, error) {
	together, err := e.catalog.CommitsTogether(ctx)
	return together, ofCatalog(err)
}

// RevertAndPin is one commit of the catalog.
func (e *Engine) RevertAndPin(ctx context.Context, requests ...engines.PinnedRevert) ([]engines.Written, error) {
	for _, request := range requests {
		if err := e.checkBefore(ctx, request.Table, request.Expect); err != nil {
			return nil, err
		}
	}
	written, err := e.catalog.RevertAndPin(ctx, requests...)
	for i := 0; err == nil && i < len(requests); i++ {
		err = e.checkShown(ctx, requests[i].Table, requests[i].Expect, written[i])
	}
	return written, err
}

func (e *Engine) change(ctx context.Context, table, expect string, commit func() (engines.Written, error)) (engines.Written, error) {
	if err := e.checkBefore(ctx, table, expect); err != nil {
		return engines.Written{}, err
	}
	written, err := commit()
	if err != nil {
		return written, err
	}
	return written, e.checkShown(ctx, table, expect, written)
}

// checkBefore refuses an account that could not have the server show the change, and an unrelated catalog.
func (e *Engine) checkBefore(ctx context.Context, table, expect string) error {
	current, err := e.FreshCurrent(ctx, table)
	if err != nil {
		return err
	}
	if current != expect {
		return sqlwire.Stale(table)
	}
	return e.checkCatalogHas(ctx, table, expect)
}

// checkShown has the server drop its cache. A table that is registered in two catalogs passes checkBefore, but not this.
func (e *Engine) checkShown(ctx context.Context, table, expect string, written engines.Written) error {
	ctx, cancel := sqlwire.Uncancelled(ctx)
	defer cancel()
	current, err := e.FreshCurrent(ctx, table)
	if err == nil && current == expect && written.Snapshot != expect {
		err = errs.New(errs.Conflict, "the catalog has changed %q, but StarRocks does not show that; check that StarRocks uses this catalog", table)
	}
	if err != nil {
		return sqlwire.Unknown(err)
	}
	return nil
}

// checkChosenAlike refuses to choose rows by values that the server spells otherwise than the files' reader does.
func (e *Engine) checkChosenAlike(ctx context.Context, request engines.RowChange) error {
	at := engines.Ref{Table: request.Table, Snapshot: request.Expect}
	shown, err := e.Columns(ctx, at)
	if err != nil {
		return err
	}
	stored, err := e.catalog.Columns(ctx, at)
	if err != nil {
		return err
	}
	for _, name := range choosingColumns(request) {
		i, shownErr := engines.FindColumn(shown.Columns, name)
		j, storedErr := engines.FindColumn(stored.Columns, name)
		if shownErr != nil || storedErr != nil || !readAlike(shown.Columns[i], stored.Columns[j]) {
			return errs.New(errs.Unsupported, "StarRocks shows column %q otherwise than the table stores it, so rows cannot be chosen by it; choose another key, or add the catalog as a project of its own", name)
		}
	}
	return nil
}

func choosingColumns(request engines.RowChange) (names []string) {
	for _, selection := range slices.Concat(request.Add, request.Remove) {
		for _, filter := range selection.Filters {
			names = append(names, filter.Column)
		}
		if selection.Keys != nil {
			names = append(names, selection.Keys.Columns...)
		}
	}
	return names
}

// readAlike allows for timestamptz, which the server shows in UTC with no zone.
func readAlike(shown, stored engines.Column) bool {
	return !shown.Inexact && (shown.Type == stored.Type || shown.Type == "TIMESTAMP" && stored.Type == "TIMESTAMP WITH TIME ZONE")
}
