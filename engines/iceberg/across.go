package iceberg

import (
	"context"
	"slices"

	"github.com/apache/iceberg-go"

	"lookback/engines"
	"lookback/preview/duck"
)

var _ engines.Evolver = (*Engine)(nil)

// Across leaves out the files that two snapshots share, unless a change of columns makes those read differently.
func (e *Engine) Across(ctx context.Context, name, fromID, toID string) (before, after engines.Side, err error) {
	j, err := e.begin(ctx, name)
	if err != nil {
		return before, after, err
	}
	defer j.close()
	from, err := j.view(fromID)
	if err != nil {
		return before, after, err
	}
	to, err := j.view(toID)
	if err != nil {
		return before, after, err
	}
	alike := align(&from, &to)
	earlier, later, err := j.filesOf(ctx, from, to, alike)
	if err != nil {
		return before, after, err
	}
	if before, err = j.side(ctx, from, earlier); err != nil {
		return before, after, err
	}
	after, err = j.side(ctx, to, later)
	return before, after, err
}

// align has the older view read a nested column in the newer one's shape, where that hides no value. It says whether
// any file then reads alike in the columns that a diff compares.
func align(from, to *view) (alike bool) {
	pairs := engines.MatchColumns(from.columns, to.columns)
	older, newer := from, to
	// A type is only ever widened, and so by the schema that was made later.
	if older.schema.ID > newer.schema.ID {
		older, newer = newer, older
		for i, pair := range pairs {
			pairs[i] = engines.ColumnPair{Before: pair.After, After: pair.Before}
		}
	}
	fields := slices.Clone(older.schema.Fields())
	alike = slices.ContainsFunc(older.columns, func(column engines.Column) bool { return !column.IsMissingFrom(newer.columns) })
	for _, pair := range pairs {
		if pair.Before < 0 || pair.After < 0 {
			continue
		}
		was, is := fields[pair.Before], newer.schema.Field(pair.After)
		then, now := &older.columns[pair.Before], &newer.columns[pair.After]
		switch {
		case was.ID != is.ID || !keepsFields(was.Type, is.Type):
			alike = false
		case then.Kind() != engines.KindNested:
		case then.Type != now.Type:
			fields[pair.Before].Type = is.Type
			then.Native, now.Native, then.Type = then.Type, now.Type, now.Type
		case !was.Type.Equals(is.Type):
			alike = false // its fields have swapped their names and places, which only the values can show
		}
	}
	older.schema = iceberg.NewSchema(older.schema.ID, fields...)
	return alike
}

// keepsFields is whether a type has every field, at any depth, that it had.
func keepsFields(was, is iceberg.Type) bool {
	then, isNested := was.(iceberg.NestedType)
	now, stillNested := is.(iceberg.NestedType)
	if !isNested || !stillNested {
		return isNested == stillNested
	}
	for _, field := range then.Fields() {
		if !slices.ContainsFunc(now.Fields(), func(kept iceberg.NestedField) bool { return kept.ID == field.ID && keepsFields(field.Type, kept.Type) }) {
			return false
		}
	}
	return true
}

func (j *job) side(ctx context.Context, v view, files []*file) (side engines.Side, err error) {
	stream := func(ctx context.Context, query func(*job) (string, error)) (engines.Rows, error) {
		return j.engine.streaming(ctx, j.Name, func(j *job) ([]engines.Column, string, error) {
			sql, err := query(j)
			return v.columns, "SELECT " + duck.Texts(v.columns) + " FROM (" + sql + ")", err
		})
	}
	side.Open = func(ctx context.Context) (engines.Rows, error) {
		return stream(ctx, func(j *job) (string, error) {
			rows, err := j.rows(ctx, files, v)
			return rows.SQL, err
		})
	}
	side.First = func(ctx context.Context, limit int64) (engines.Rows, error) {
		return stream(ctx, func(j *job) (string, error) { return j.page(ctx, v, engines.Query{Limit: limit}) })
	}
	// Only a file with deletes has to be fetched to be counted.
	var thinned []*file
	for _, f := range files {
		if len(f.deletes) > 0 {
			thinned = append(thinned, f)
		} else {
			side.Rows += f.Count()
		}
	}
	rows, err := j.rows(ctx, thinned, v)
	if err != nil {
		return side, err
	}
	left, err := j.work.Count(ctx, rows)
	side.Rows += left
	return side, err
}
