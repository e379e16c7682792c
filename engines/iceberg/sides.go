package iceberg

import (
	"context"
	"slices"

	"github.com/apache/iceberg-go"

	"lookback/engines"
	"lookback/preview/duck"
)

// Sides gives the two sides of a diff, as part of its work. They leave out the files that both snapshots have, unless a
// change of columns makes those read differently.
func (e *Engine) Sides(ctx context.Context, work *duck.Work, name, fromID, toID string, allow duck.Allow) (sides duck.Sides, err error) {
	sides.Release = func() {}
	t, err := e.load(ctx, name)
	if err != nil {
		return sides, err
	}
	j, err := t.join(work)
	if err != nil {
		return sides, err
	}
	sides.Release = j.release
	from, err := j.view(fromID)
	if err != nil {
		return sides, err
	}
	to, err := j.view(toID)
	if err != nil {
		return sides, err
	}
	sameColumns := duck.SameColumns(from.columns, to.columns)
	alike := align(&from, &to)
	earlier, later, err := j.filesOf(ctx, from, to, alike)
	both := plan{data: slices.Concat(earlier, later)}.totals()
	if err == nil {
		err = allow(both.records, sameColumns)
	}
	if err == nil {
		sides.Before, err = j.counted(ctx, earlier, from)
	}
	if err == nil {
		sides.After, err = j.counted(ctx, later, to)
	}
	if err == nil && sameFields(from.schema, to.schema) && mayCancelInPlace(sides, both) {
		sides.Before, sides.After, err = j.cancelInPlace(ctx, sides.Before, sides.After)
	}
	sides.First = func(ctx context.Context, limit int64) (before, after duck.Relation, err error) {
		if before, err = j.first(ctx, from, limit); err == nil {
			after, err = j.first(ctx, to, limit)
		}
		return before, after, err
	}
	return sides, err
}

func (j *job) counted(ctx context.Context, files []*file, v view) (rows duck.Bag, err error) {
	rows.Count = plan{data: files}.totals().records
	rows.Relation, err = j.rows(ctx, files, v)
	if err == nil && slices.ContainsFunc(files, func(f *file) bool { return len(f.deletes) > 0 }) {
		rows.Count, err = j.work.Count(ctx, rows.Relation)
	}
	return rows, err
}

func (j *job) first(ctx context.Context, v view, limit int64) (duck.Relation, error) {
	sql, err := j.page(ctx, v, engines.Query{Limit: limit})
	if err != nil {
		return duck.Relation{}, err
	}
	return j.work.Keep(ctx, duck.Relation{Columns: v.columns, SQL: sql})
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
