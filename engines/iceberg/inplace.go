package iceberg

import (
	"context"
	"fmt"
	"strings"

	"lookback/engines"
	"lookback/preview/duck"
)

// Both sides may end up in one table, which these keep small.
const (
	inPlaceBytes   = 64 << 20
	inPlaceColumns = 200
)

// mayCancelInPlace requires equal counts, without which the shorter side would be padded with rows of NULLs.
func mayCancelInPlace(sides duck.Sides, files totals) bool {
	rows := sides.After.Count
	return rows > 0 && rows == sides.Before.Count && files.bytes <= inPlaceBytes && len(sides.After.Columns) <= inPlaceColumns
}

// cancelInPlace drops the rows that are equal at the same place on both sides. An update that rewrites whole files
// leaves most rows so, and comparing them there needs no hashing. Equal rows cancel however they meet.
func (j *job) cancelInPlace(ctx context.Context, before, after duck.Bag) (_, _ duck.Bag, err error) {
	columns := len(after.Columns)
	differs := make([]string, columns)
	for i, column := range after.Columns {
		a, b := "a."+duck.Col(i), "b."+duck.Col(i)
		if kind := column.Kind(); kind == engines.KindNested || kind == engines.KindFloat {
			a, b = duck.SortKey([]string{a}), duck.SortKey([]string{b})
		}
		differs[i] = a + " IS DISTINCT FROM " + b
	}
	both := duck.List(columns, func(i int) string { return fmt.Sprintf("b.%[1]s AS b%[1]s, a.%[1]s AS a%[1]s", duck.Col(i)) })
	table, err := j.work.Table(ctx, fmt.Sprintf("SELECT b.rid AS brid, a.rid AS arid, %s FROM (%s) b POSITIONAL JOIN (%s) a WHERE %s",
		both, before.SQL, after.SQL, strings.Join(differs, " OR ")))
	if err != nil {
		return before, after, err
	}
	side := func(prefix string) string {
		values := duck.List(columns, func(i int) string { return prefix + duck.Col(i) + " AS " + duck.Col(i) })
		return "SELECT " + prefix + "rid AS rid, " + values + " FROM " + table
	}
	before.SQL, after.SQL = side("b"), side("a")
	before.Count, err = j.work.Count(ctx, before.Relation)
	after.Count = before.Count
	return before, after, err
}
