package engines

import "strings"

// anywhere is the operator of a search. It has no column, and is not among those that ParseFilter reads.
const anywhere Op = "anywhere"

// Search is the filter that a row passes if any of its values contains a text, in any letter case.
func Search(text string) Filter { return Filter{Op: anywhere, Value: text} }

// Searched gives the text that a search looks for in a column, and whether it looks there at all.
// A number may be typed with a decimal comma.
func Searched(column Column, text string) (string, bool) {
	if column.Numeric() {
		return strings.Replace(text, ",", ".", 1), true
	}
	return text, column.Kind() != KindBinary
}

// Condition writes the filter as SQL. test writes that of a bound filter on the column at a position.
func (f Filter) Condition(columns []Column, test func(position int, bound Filter) string) (string, error) {
	if f.Op != anywhere {
		position, bound, err := f.Bind(columns)
		if err != nil {
			return "", err
		}
		return test(position, bound), nil
	}
	var tests []string
	for position, column := range columns {
		if text, searched := Searched(column, f.Value); searched {
			tests = append(tests, test(position, Filter{Column: column.Name, Op: Contains, Value: text}))
		}
	}
	return anyOf(tests), nil
}

// anyOf nests by halves, since a parser limits the depth of an expression and a table may have a thousand columns.
func anyOf(tests []string) string {
	switch len(tests) {
	case 0:
		return "1 = 0"
	case 1:
		return tests[0]
	}
	half := len(tests) / 2
	return "(" + anyOf(tests[:half]) + " OR " + anyOf(tests[half:]) + ")"
}
