package engines_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"lookback/engines"
)

// fields reads names that end in their ids, as in "a1 b2".
func fields(table, list string) (columns []engines.Column) {
	for word := range strings.FieldsSeq(list) {
		columns = append(columns, engines.Column{Name: word[:1], Field: engines.Field{Table: table, ID: int(word[1] - '0')}})
	}
	return columns
}

func TestColumnsOfOneTableAreMatchedByField(t *testing.T) {
	for name, test := range map[string]struct {
		before, after []engines.Column
		want          [][2]int
	}{
		"renamed":                 {fields("t", "a1 b2"), fields("t", "c1"), [][2]int{{0, 0}, {1, -1}}},
		"swapped names":           {fields("t", "a1 b2"), fields("t", "b1 a2"), [][2]int{{0, 0}, {1, 1}}},
		"its old name is reused":  {fields("t", "a1"), fields("t", "b1 a2"), [][2]int{{0, 0}, {-1, 1}}},
		"dropped and added again": {fields("t", "a1"), fields("t", "a2"), [][2]int{{0, 0}}},
		"takes a dropped name":    {fields("t", "c3 b2 a1"), fields("t", "a2 b3"), [][2]int{{2, 0}, {1, 1}, {0, -1}}},
		"another table":           {fields("t", "a1 b2"), fields("u", "b1 a2"), [][2]int{{1, 0}, {0, 1}}},
	} {
		var got [][2]int
		for _, pair := range engines.MatchColumns(test.before, test.after) {
			got = append(got, [2]int{pair.Before, pair.After})
		}
		assert.Equal(t, test.want, got, name)
	}
}
