package readfile

import (
	"cmp"
	"context"
	"slices"

	"lookback/engines"
	"lookback/preview/duck"
)

// ReadPair reads two files that are to be compared. Each column is read alike in both, and what one file shows of
// its decimal mark or dates settles the other.
func ReadPair(ctx context.Context, work *duck.Work, paths [2]string, options Options) (files [2]*File, err error) {
	var sources [2]source
	var requests [2]Request
	var natural [2][]engines.Column
	var habits [2]Habits
	for i, path := range paths {
		// A type may be for a column that only the other file has.
		requests[i] = Request{Path: path, Remembered: options}
		if sources[i], err = examine(ctx, work, requests[i]); err == nil {
			natural[i], habits[i], err = sources[i].foresee(requests[i])
		}
		if err != nil {
			return files, inFile(path, err)
		}
	}
	for name := range options.Types {
		if _, err := engines.FindColumn(natural[0], name); err != nil {
			if _, err := engines.FindColumn(natural[1], name); err != nil {
				return files, engines.Errorf(engines.BadInput, "--type: %w", err)
			}
		}
	}
	for i := range paths {
		requests[i].Habits = Habits{
			Decimal: cmp.Or(habits[i].Decimal, habits[1-i].Decimal), DateFormat: cmp.Or(habits[i].DateFormat, habits[1-i].DateFormat),
		}
		if natural[i], _, err = sources[i].foresee(requests[i]); err != nil {
			return files, inFile(paths[i], err)
		}
	}
	for i := range paths {
		requests[i].Existing = typedOnlyThere(natural[i], natural[1-i])
		if files[i], err = sources[i].read(ctx, requests[i], -1); err != nil {
			return files, inFile(paths[i], err)
		}
	}
	return files, nil
}

// typedOnlyThere lists the columns that are text here, with the type that they have there. Read as that type,
// their values are spelt as there, so that only those which are not of it differ.
func typedOnlyThere(here, there []engines.Column) []engines.Column {
	var typed []engines.Column
	for _, pair := range engines.MatchColumns(there, here)[:len(here)] {
		if column := here[pair.After]; pair.Before >= 0 && column.Type == textType && there[pair.Before].Type != textType {
			column.Type = there[pair.Before].Type
			typed = append(typed, column)
		}
	}
	return typed
}

func (s *survey) foresee(request Request) ([]engines.Column, Habits, error) {
	plans, planner, err := s.plan(request)
	if err != nil {
		return nil, Habits{}, err
	}
	columns := make([]engines.Column, len(plans))
	for i, c := range plans {
		columns[i] = c.Column
	}
	return columns, planner.habits, nil
}

func (f *parquetFile) foresee(Request) ([]engines.Column, Habits, error) {
	return slices.Clone(f.relation.Columns), Habits{}, nil
}
