package diff

import (
	"fmt"
	"slices"
	"strings"

	"lookback/engines"
	"lookback/preview/duck"
)

// Status is what happened to a column between two snapshots.
type Status string

// The statuses of a column.
const (
	ColumnSame    Status = "same"
	ColumnAdded   Status = "added"
	ColumnRemoved Status = "removed"
	ColumnRetyped Status = "retyped"
)

// Column is one column of a diff.
type Column struct {
	Name   string `json:"name"`
	Status Status `json:"status"`
	// Changed counts the changed rows in which this column differs.
	Changed int64 `json:"changed"`
	// Type is the later type, or the only one.
	Type       string `json:"type"`
	TypeBefore string `json:"type_before,omitempty"`
	// NameBefore is set where the name changed in letter case or edge spaces, or by a Rename.
	NameBefore string `json:"name_before,omitempty"`
	Key        bool   `json:"key,omitempty"`
	Ignored    bool   `json:"ignored,omitempty"`
	Numeric    bool   `json:"numeric,omitempty"`
	// Renamed is whether it is one field of one table that has another name now.
	Renamed bool `json:"renamed,omitempty"`
	// TotalChange is how much a numeric column's sum moved, with its sign, if it did.
	TotalChange string `json:"total_change,omitempty"`
	// WithinTolerance counts the cells that differ by no more than the column's tolerance.
	WithinTolerance int64 `json:"within_tolerance,omitempty"`
}

// InBefore is whether the earlier snapshot has the column.
func (c Column) InBefore() bool { return c.Status != ColumnAdded }

// InAfter is whether the later snapshot has the column.
func (c Column) InAfter() bool { return c.Status != ColumnRemoved }

// Compared is whether rows are compared on the column.
func (c Column) Compared() bool { return c.InBefore() && c.InAfter() && !c.Ignored }

// CompareColumns matches two lists of columns by name. They come in the later order, then the removed ones.
func CompareColumns(before, after []engines.Column) []Column {
	var columns []Column
	for _, pair := range engines.MatchColumns(before, after) {
		columns = append(columns, describePair(before, after, pair))
	}
	return columns
}

func describePair(before, after []engines.Column, pair engines.ColumnPair) Column {
	switch {
	case pair.Before < 0:
		return describe(after[pair.After], ColumnAdded)
	case pair.After < 0:
		return describe(before[pair.Before], ColumnRemoved)
	}
	old := before[pair.Before]
	column := describe(after[pair.After], ColumnSame)
	column.Numeric = column.Numeric && old.Numeric()
	if old.Type != after[pair.After].Type || old.Native != "" && after[pair.After].Native != "" && old.Native != column.Type {
		column.Status, column.TypeBefore = ColumnRetyped, old.TypeName()
	}
	if old.Name != column.Name {
		column.NameBefore = old.Name
	}
	return column
}

// meanTheSame is whether two types hold the same kind of value, however an engine or a file spells and sizes them.
func meanTheSame(a, b engines.Column) bool {
	isText := func(c engines.Column) bool {
		return c.Kind() == engines.KindText || c.Type == "UUID" || strings.HasPrefix(c.Type, "ENUM(")
	}
	areTimestamps := a.Kind() == engines.KindTimestamp && b.Kind() == engines.KindTimestamp
	return a.Type == b.Type || a.Numeric() && b.Numeric() || isText(a) && isText(b) || areTimestamps
}

func describe(column engines.Column, status Status) Column {
	return Column{Name: column.Name, Status: status, Type: column.TypeName(), Numeric: column.Numeric()}
}

// The two sides of a diff, as indexes.
const (
	before = 0
	after  = 1
)

// field is where a diff's column is on each side.
type field struct {
	position [2]int
	column   [2]engines.Column
	// anyCase has texts compared whatever their letter case.
	anyCase bool
}

func (f field) on(side int, table string) string { return table + duck.Col(f.position[side]) }

// same writes the column, on one side, as a value that is equal on both sides exactly when the cells mean the same.
// The two have one SQL type. table is "" or an alias and a dot.
func (f field) same(side int, table string) string {
	if f.foldsCase() {
		return "lower(" + f.exactly(side, table) + ")"
	}
	return f.exactly(side, table)
}

// foldsCase is true only where exactly gives text.
func (f field) foldsCase() bool {
	return f.anyCase && (f.column[before].Kind() == engines.KindText || f.column[after].Kind() == engines.KindText)
}

func (f field) exactly(side int, table string) string {
	value, own := f.on(side, table), f.column[side]
	a, b := f.column[before], f.column[after]
	either := func(kinds ...engines.Kind) bool { return isKind(a, kinds) && isKind(b, kinds) }
	switch {
	case either(engines.KindJSON):
		return duck.NormalJSON(value)
	case a.Type == b.Type:
		return value
	case either(engines.KindFloat):
		return asShortestFloat(value)
	case either(engines.KindInteger, engines.KindDecimal) && commonDecimal(a, b) != "":
		return "CAST(" + value + " AS " + commonDecimal(a, b) + ")"
	case either(engines.KindInteger, engines.KindDecimal, engines.KindFloat, engines.KindText):
		if own.Kind() == engines.KindText {
			return numberUnlessCode(value, f.column[1-side])
		}
		return duck.NormalNumber(duck.ToText(own, value))
	case either(engines.KindDate, engines.KindTimestamp):
		// Instants are written in UTC, and a date is its own midnight.
		return `regexp_replace(` + duck.ToText(own, value) + `, '( 00:00:00)?(\+00)?$', '')`
	}
	return duck.ToText(own, value)
}

// asShortestFloat makes the FLOAT 0.1 equal both to the DOUBLE 0.1, which is written alike, and to the DOUBLE
// 0.10000000149011612, which it becomes when its column is widened.
func asShortestFloat(value string) string {
	return fmt.Sprintf("CASE WHEN %[1]s = %[2]s THEN CAST(CAST(%[1]s AS VARCHAR) AS DOUBLE) ELSE CAST(%[2]s AS DOUBLE) END",
		"TRY_CAST("+value+" AS FLOAT)", value)
}

// numberUnlessCode writes a text to compare with a column of numbers. 12E3 is a code and not 12000, and 1.10 is not
// the 1.1 of a column that has no room for the zero. A half, as in 1.50, is taken for an amount.
func numberUnlessCode(text string, numbers engines.Column) string {
	code := `\d+[eE]\d+`
	_, scale, _ := duck.DecimalShape(numbers)
	if scale == 1 {
		code += `|\d+\.[1-46-9]0`
	}
	return fmt.Sprintf("CASE WHEN regexp_full_match(%[1]s, '%[2]s') THEN 'code ' || %[1]s ELSE %[3]s END", text, code, duck.NormalNumber(text))
}

// sortable writes the column as a value that both sides can be ordered by.
func (f field) sortable(side int, table string) string {
	if f.column[before].Type == f.column[after].Type && !f.foldsCase() {
		return duck.ToValue(f.column[side], f.on(side, table))
	}
	return f.same(side, table)
}

func isKind(column engines.Column, kinds []engines.Kind) bool {
	return slices.Contains(kinds, column.Kind())
}

// commonDecimal is a type that holds every value of two exact types, or "" if there is none.
func commonDecimal(a, b engines.Column) string {
	whole, decimals := 0, 0
	for _, column := range []engines.Column{a, b} {
		precision, scale, isDecimal := duck.DecimalShape(column)
		switch {
		case duck.StoredAsText(column):
			return ""
		case !isDecimal:
			precision = 20
		}
		whole, decimals = max(whole, precision-scale), max(decimals, scale)
	}
	if whole+decimals > 38 {
		return ""
	}
	return fmt.Sprintf("DECIMAL(%d,%d)", whole+decimals, decimals)
}
