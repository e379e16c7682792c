package ask

import (
	"context"

	"lookback/engines"
	"lookback/preview/duck"
	"lookback/preview/readfile"
)

// Identifier writes a table's or a column's name for a statement. It is always in quotes, since it may be a keyword.
func Identifier(name string) string { return duck.Identifier(name) }

// Columns lists the columns that a statement would find in a side.
func (s *Service) Columns(ctx context.Context, side Side) ([]engines.Column, error) {
	if !side.IsFile() {
		view, err := s.open(ctx, side, nil)
		if err != nil {
			return nil, err
		}
		defer view.Close()
		return view.Columns, nil
	}
	work, err := s.Workspace.DB.Begin()
	if err != nil {
		return nil, err
	}
	defer work.Close()
	file, err := readfile.ReadFirst(ctx, work, readfile.Request{Path: side.Path}, 1)
	if err != nil {
		return nil, err
	}
	return file.Relation.Columns, nil
}
