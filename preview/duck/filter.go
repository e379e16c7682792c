package duck

import (
	"math/big"
	"strings"

	"lookback/engines"
)

// Condition writes filters as one SQL condition on a relation's columns.
func Condition(columns []engines.Column, filters []engines.Filter) (string, error) {
	conditions := []string{"true"}
	for _, filter := range filters {
		test, err := filter.Condition(columns, func(position int, bound engines.Filter) string {
			return condition(columns[position], Col(position), bound)
		})
		if err != nil {
			return "", err
		}
		conditions = append(conditions, test)
	}
	return strings.Join(conditions, " AND "), nil
}

// Filter keeps the rows that match every filter.
func (r Relation) Filter(filters []engines.Filter) (Relation, error) {
	if len(filters) == 0 {
		return r, nil
	}
	where, err := Condition(r.Columns, filters)
	return r.Where(where), err
}

// OrderBy writes a total order: the sorts, then the row id.
func OrderBy(columns []engines.Column, sorts []engines.Sort) (string, error) {
	var terms []string
	for _, sort := range sorts {
		position, err := engines.FindColumn(columns, sort.Column)
		if err != nil {
			return "", err
		}
		direction := " ASC NULLS LAST"
		if sort.Descending {
			direction = " DESC NULLS LAST"
		}
		terms = append(terms, ToValue(columns[position], Col(position))+direction)
	}
	return strings.Join(append(terms, "rid"), ", "), nil
}

func condition(column engines.Column, name string, filter engines.Filter) string {
	value, op, literal := ToValue(column, name), " "+string(filter.Op)+" ", Literal(filter.Value)
	switch filter.Op {
	case engines.IsNull, engines.IsNotNull:
		return name + op
	case engines.Contains:
		return "contains(lower(" + ToText(column, name) + "), lower(" + literal + "))"
	}
	switch column.Kind() {
	case engines.KindInteger, engines.KindDecimal:
		return exactNumberCondition(column, value, filter)
	case engines.KindDate:
		return value + op + cast(literal, "TIMESTAMP")
	case engines.KindTimestamp:
		if strings.Contains(column.Type, "ZONE") || column.Type == "TIMESTAMP_NS" {
			return value + op + cast(literal, column.Type)
		}
		return value + op + cast(literal, "TIMESTAMP")
	case engines.KindJSON:
		return NormalJSON(name) + op + NormalJSON(literal)
	case engines.KindNested:
		return ToText(column, name) + op + literal
	}
	return value + op + cast(literal, column.Type)
}

// exactNumberCondition compares without rounding the filter's value, even if the column's type cannot hold it.
func exactNumberCondition(column engines.Column, value string, filter engines.Filter) string {
	_, scale, _ := DecimalShape(column)
	unit := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(scale)), nil)
	wanted, _ := new(big.Rat).SetString(filter.Value) // Bind has checked it
	wanted.Mul(wanted, new(big.Rat).SetInt(unit))
	floor := new(big.Int).Div(wanted.Num(), wanted.Denom())

	op := filter.Op
	if !wanted.IsInt() {
		switch op {
		case engines.Equal:
			return "false"
		case engines.NotEqual:
			return value + " IS NOT NULL"
		case engines.Less:
			op = engines.AtMost
		case engines.AtLeast:
			op = engines.Greater
		}
	}
	bound := "TRY_CAST('" + new(big.Rat).SetFrac(floor, unit).FloatString(scale) + "' AS " + column.Type + ")"
	beyondRange := "false"
	below := op == engines.Less || op == engines.AtMost
	if op == engines.NotEqual || op != engines.Equal && below == (floor.Sign() > 0) {
		beyondRange = value + " IS NOT NULL"
	}
	return "(CASE WHEN " + bound + " IS NULL THEN " + beyondRange + " ELSE " + value + " " + string(op) + " " + bound + " END)"
}
