package workspace

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"lookback/app/history"
	"lookback/app/lists"
	"lookback/app/naming"
	"lookback/app/source"
	"lookback/catalog"
	"lookback/engines"
	"lookback/engines/errs"
	"lookback/engines/say"
)

// Read runs a use case that only reads a table. If the server goes away in the middle, the use case runs again from
// its start, offline, so that no part of it has to allow for that.
func Read[T any](ctx context.Context, w *Workspace, ref naming.TableRef, read func(*history.Table) (T, error)) (result T, err error) {
	t, err := w.OpenTable(ctx, ref)
	if err != nil {
		return result, err
	}
	result, err = read(t)
	if !errs.Is(err, errs.EngineUnreachable) || t.Source.IsOffline() {
		return result, err
	}
	t, opening := w.TableIn(ctx, t.Source.WithoutServer(err), t.Record.Name)
	if opening != nil {
		return result, err
	}
	fromCopies, failure := read(t)
	if failure != nil {
		return result, err
	}
	return fromCopies, nil
}

// OpenTable takes a fresh look at a table.
func (w *Workspace) OpenTable(ctx context.Context, ref naming.TableRef) (*history.Table, error) {
	from, err := w.OpenProject(ctx, ref.Project)
	if err != nil {
		return nil, err
	}
	return w.TableIn(ctx, from, ref.Name)
}

// TableIn takes a fresh look at a table of an open project. The table's own Source says whether its server answered.
func (w *Workspace) TableIn(ctx context.Context, from *source.Source, name string) (*history.Table, error) {
	if name == "" {
		return nil, errs.New(errs.BadInput, "no table was named; write TABLE or PROJECT/TABLE")
	}
	if name == engines.SharedTable && from.IsServer() {
		return nil, errs.New(errs.ReservedName, "%q is where Lookback keeps a team's state; choose another name", name)
	}
	for {
		t, err := w.lookAt(ctx, from, name)
		if !errors.Is(err, errLookAgain) {
			return t, err
		}
	}
}

func (w *Workspace) lookAt(ctx context.Context, from *source.Source, name string) (*history.Table, error) {
	record, known, err := w.FindRecord(ctx, from.Project.Name, name)
	if err != nil {
		return nil, err
	}
	var fresh engines.Table
	from, err = from.Contact(func(engine engines.Engine) (err error) {
		fresh, err = engine.Describe(ctx, record.Physical)
		return err
	})
	t := w.AsLastSeen(from, record)
	seenBefore := record.HistoryID != ""
	if seenBefore && from.Project.Shared && !from.IsOffline() && mayBeColleagues(record, fresh) {
		_, _ = w.Team.Read(ctx, from) // without it, the change is told of as another tool's
	}
	switch {
	case errors.Is(err, engines.ErrNoDatabase):
		return t, fallBackOnCopies(ctx, t, err)
	case errs.Is(err, errs.NotFound) && seenBefore:
		return t, observeGone(ctx, t)
	case errs.Is(err, errs.NotFound), from.Project.Bundle && !known:
		return nil, noSuchTable(ctx, w.Catalog, from.Project.Name, name)
	case err != nil:
		return nil, err
	case from.IsOffline() && !seenBefore:
		return nil, from.CheckOnline()
	case from.IsOffline():
		return t, nil
	}
	if err := observe(ctx, t, fresh); err != nil || t.Info.Current == nil {
		return t, err
	}
	err = t.ExamineAll(ctx, []engines.Snapshot{*t.Info.Current})
	if errs.Is(err, errs.EngineUnreachable) {
		t.Source = from.WithoutServer(err)
		return t, nil
	}
	return t, err
}

// mayBeColleagues is whether a look shows what a change can do that began after the shared state was read.
func mayBeColleagues(record catalog.Table, fresh engines.Table) bool {
	last := record.Seen
	return fresh.Incarnation != last.Incarnation || last.Abilities.RevertMovesPointer && fresh.CurrentID() != last.CurrentID()
}

// AsLastSeen is a table without a look at it.
func (w *Workspace) AsLastSeen(from *source.Source, record catalog.Table) *history.Table {
	return &history.Table{
		Source:  from,
		Catalog: w.Catalog,
		Store:   w.Store,
		Audit:   w.Audit,
		Team:    w.Team,
		Now:     w.Now,
		Record:  record,
		Info:    record.Seen,
	}
}

// FindRecord finds a table's record by its display name or else its physical one, or makes one up.
func (w *Workspace) FindRecord(ctx context.Context, project, name string) (record catalog.Table, known bool, err error) {
	err = w.Catalog.View(ctx, func(tx *catalog.Tx) error {
		record, known = tx.Table(project, name)
		if !known {
			record, known = lists.Find(tx.Tables(project), func(other catalog.Table) bool { return other.Physical == name })
		}
		return nil
	})
	if !known {
		record = catalog.Table{Project: project, Name: name, Physical: name}
	}
	return record, known, err
}

// fallBackOnCopies goes offline for a table that has copies to read, and otherwise fails. A database that is missing
// may be back in a moment, so nothing is recorded of its tables.
func fallBackOnCopies(ctx context.Context, t *history.Table, missing error) error {
	copies, err := catalog.Read(ctx, t.Catalog, func(tx *catalog.Tx) []history.Snapshot { return history.Copies(tx, t.Record) })
	if err != nil || len(copies) == 0 {
		return cmp.Or(err, missing)
	}
	t.Source = t.Source.WithoutServer(missing)
	return nil
}

// IsMissingTable is whether an error says that a table is not there, which a missing database does not.
func IsMissingTable(err error) bool {
	return errs.Is(err, errs.NotFound) && !errors.Is(err, engines.ErrNoDatabase)
}

func noSuchTable(ctx context.Context, c *catalog.Catalog, project, name string) error {
	var names, elsewhere []string
	err := c.View(ctx, func(tx *catalog.Tx) error {
		for _, other := range tx.Projects() {
			for _, table := range tx.Tables(other.Name) {
				switch {
				case table.Gone || table.HistoryID == "":
				case strings.EqualFold(table.Name, name):
					elsewhere = append(elsewhere, naming.Of(table).String())
				case other.Name == project:
					names = append(names, table.Name)
				}
			}
		}
		return nil
	})
	switch {
	case err != nil:
		return err
	case len(elsewhere) > 0:
		return errs.New(errs.NotFound, "project %q has no table %q; did you mean %s?", project, name, say.QuoteList(elsewhere, 3))
	case len(names) > 0:
		return errs.New(errs.NotFound, "project %q has no table %q; it has %s", project, name, say.QuoteList(names, 10))
	}
	return errs.New(errs.NotFound, "project %q has no table %q; list its tables, or load a file to make one", project, name)
}
