package browse

import (
	"context"

	"lookback/app/naming"
	"lookback/app/reading"
	"lookback/catalog"
	"lookback/engines"
	"lookback/engines/errs"
)

// SetKey saves the key that a table's diffs use. No columns clears it.
func (s *Service) SetKey(ctx context.Context, table naming.TableRef, key []string) error {
	view, err := s.OpenView(ctx, ViewRequest{Table: table})
	if err != nil {
		return err
	}
	defer view.Close()
	key, err = reading.BindKey(view.Columns, key)
	if err != nil {
		return err
	}
	return s.Workspace.Team.Decide(ctx, table.Project, func(tx *catalog.Tx) error {
		view.table.Edit(tx, func(record *catalog.Table) { record.Key = key })
		return nil
	})
}

// RowChoice is how to ask for one row, and no other, in a row history or a bisection.
type RowChoice struct {
	Filters []engines.Filter
	// Key is empty where only all of its values together tell the row from the others.
	Key []string
}

// ChooseRow finds the filters for one of a view's rows: by the saved key, a suggested one, or else every column.
func (s *Service) ChooseRow(ctx context.Context, request ViewRequest, row []engines.Cell) (RowChoice, error) {
	view, err := s.OpenView(ctx, ViewRequest{Table: request.Table, Snapshot: request.Snapshot})
	if err != nil {
		return RowChoice{}, err
	}
	defer view.Close()
	if len(row) != len(view.Columns) {
		return RowChoice{}, errs.New(errs.ColumnsChanged, "the columns of table %q have changed; look at its rows again", request.Table.Name)
	}
	key, err := reading.BindKey(view.Columns, view.table.Record.Key)
	if err != nil || len(key) == 0 {
		key, err = suggestKeyFor(ctx, view, row)
	}
	if len(key) == 0 {
		return RowChoice{Filters: filtersFor(view.Columns, engines.ColumnNames(view.Columns), row)}, err
	}
	return RowChoice{Filters: filtersFor(view.Columns, key, row), Key: key}, nil
}

// suggestKeyFor gives the suggested key if it tells this row from every other. It comes from a sample, so it may
// repeat further on.
func suggestKeyFor(ctx context.Context, view *View, row []engines.Cell) ([]string, error) {
	s, err := view.table.Resolve(ctx, view.SnapshotID)
	if err != nil {
		return nil, err
	}
	r, err := reading.Begin(view.table)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	key, err := r.SuggestKey(ctx, s)
	if err != nil || len(key) == 0 {
		return nil, err
	}
	matches, err := r.Count(ctx, s, filtersFor(view.Columns, key, row))
	if err != nil || matches != 1 {
		return nil, err
	}
	return key, nil
}

func filtersFor(columns []engines.Column, names []string, row []engines.Cell) (filters []engines.Filter) {
	for _, name := range names {
		if position, err := engines.FindColumn(columns, name); err == nil {
			filters = append(filters, engines.FilterFor(name, row[position]))
		}
	}
	return filters
}
