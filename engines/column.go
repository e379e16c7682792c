package engines

import (
	"strings"

	"lookback/engines/errs"
	"lookback/engines/say"
)

// Column is a name and a type.
type Column struct {
	Name string `json:"name"`
	// Type is a DuckDB type in its usual spelling, such as BIGINT, DECIMAL(18,2) or TIMESTAMP WITH TIME ZONE.
	Type string `json:"type"`
	// Native is the server's own name for the type, for a column that came from one.
	Native string `json:"native_type,omitempty"`
	// Inexact marks a column whose values cannot be read exactly, so that a change in it can go unseen.
	Inexact bool `json:"inexact,omitempty"`
	// NotNull marks a column that its server is known to keep free of NULL.
	NotNull bool `json:"not_null,omitempty"`
	// Field is zero unless the column's engine numbers them.
	Field Field `json:"field,omitzero"`
}

// Schema is the columns of a snapshot.
type Schema struct {
	Columns []Column
	// Note says so when these are today's columns because the server cannot give the snapshot's own.
	Note say.Sentence
}

// Kind groups the types that are compared, filtered and aligned alike.
type Kind int

// The kinds of type.
const (
	KindOther Kind = iota
	KindText
	KindInteger
	KindDecimal
	KindFloat
	KindBoolean
	KindDate
	KindTimestamp
	KindJSON
	KindBinary
	KindNested
)

// Kind classifies the column's type.
func (c Column) Kind() Kind {
	name, _, _ := strings.Cut(c.Type, "(")
	if strings.HasSuffix(c.Type, "]") {
		return KindNested
	}
	switch name {
	case "VARCHAR":
		return KindText
	case "TINYINT", "SMALLINT", "INTEGER", "BIGINT", "HUGEINT", "BIGNUM",
		"UTINYINT", "USMALLINT", "UINTEGER", "UBIGINT", "UHUGEINT":
		return KindInteger
	case "DECIMAL":
		return KindDecimal
	case "FLOAT", "DOUBLE":
		return KindFloat
	case "BOOLEAN":
		return KindBoolean
	case "DATE":
		return KindDate
	case "TIMESTAMP", "TIMESTAMP_S", "TIMESTAMP_MS", "TIMESTAMP_NS", "TIMESTAMP WITH TIME ZONE", "TIMESTAMPTZ":
		return KindTimestamp
	case "JSON":
		return KindJSON
	case "BLOB":
		return KindBinary
	case "STRUCT", "MAP", "UNION":
		return KindNested
	}
	return KindOther
}

// Numeric is whether the column holds numbers.
func (c Column) Numeric() bool {
	kind := c.Kind()
	return kind == KindInteger || kind == KindDecimal || kind == KindFloat
}

// TypeName is the type as its owner would write it.
func (c Column) TypeName() string {
	if c.Native != "" {
		return c.Native
	}
	return c.Type
}

// FindColumn returns the position of the column with this name, or else of the only one that differs from it
// just in letter case or edge spaces.
func FindColumn(columns []Column, name string) (int, error) {
	var near []int
	for i, column := range columns {
		if column.Name == name {
			return i, nil
		}
		if foldName(column.Name) == foldName(name) {
			near = append(near, i)
		}
	}
	if len(near) == 1 {
		return near[0], nil
	}
	return 0, errs.New(errs.NotFound, "there is no column %q; use one of: %s", name, say.QuoteList(ColumnNames(columns), 30))
}

// ColumnNames lists the names in order.
func ColumnNames(columns []Column) []string {
	names := make([]string, len(columns))
	for i, column := range columns {
		names[i] = column.Name
	}
	return names
}

// ColumnPair is one column in two snapshots. A position is -1 on the side that lacks it.
type ColumnPair struct {
	Before, After int
}

// MatchColumns pairs columns by their Field, then by name, and what is left by name apart from letter case and edge spaces.
// Pairs come in the order of after, followed by the removed columns.
func MatchColumns(before, after []Column) []ColumnPair {
	pairs := make([]ColumnPair, len(after))
	taken := make([]bool, len(before))
	for i, place := range matchFields(before, after) {
		pairs[i] = ColumnPair{Before: place, After: i}
		if place >= 0 {
			taken[place] = true
		}
	}
	for _, spell := range []func(string) string{func(name string) string { return name }, foldName} {
		free := map[string][]int{}
		for i, column := range before {
			if !taken[i] {
				free[spell(column.Name)] = append(free[spell(column.Name)], i)
			}
		}
		for i, column := range after {
			name := spell(column.Name)
			if pairs[i].Before < 0 && len(free[name]) > 0 {
				pairs[i].Before, free[name] = free[name][0], free[name][1:]
				taken[pairs[i].Before] = true
			}
		}
	}
	for i := range before {
		if !taken[i] {
			pairs = append(pairs, ColumnPair{Before: i, After: -1})
		}
	}
	return pairs
}

func foldName(name string) string { return strings.ToLower(strings.TrimSpace(name)) }
