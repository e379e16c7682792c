package engines

import "slices"

// Field is a column's identity in a table whose engine numbers them. It outlasts a change of name, place or type.
type Field struct {
	// Table is the table's Incarnation. Ids of different tables have nothing to do with each other.
	Table string `json:"table"`
	ID    int    `json:"id"`
}

// IsSameField is whether two columns are known to be one column of one table.
func (c Column) IsSameField(other Column) bool { return c.Field != Field{} && c.Field == other.Field }

// IsMissingFrom is whether some columns are of this one's table, and none of them is this one, whatever their names.
func (c Column) IsMissingFrom(columns []Column) bool {
	ofItsTable := func(other Column) bool { return other.Field.Table == c.Field.Table }
	return c.Field != Field{} && slices.ContainsFunc(columns, ofItsTable) && !slices.ContainsFunc(columns, c.IsSameField)
}

// matchFields gives the place in before of each column of after that is the same field, or else -1. One that has taken
// the name of an unmatched column is left to be matched with that, so that a name stands for one column of a diff.
func matchFields(before, after []Column) []int {
	byField := map[Field]int{}
	for i, column := range before {
		byField[column.Field] = i
	}
	places := slices.Repeat([]int{-1}, len(after))
	matched := map[int]bool{}
	byName := map[string]int{}
	for i, column := range after {
		if place, found := byField[column.Field]; found && column.Field != (Field{}) {
			places[i], matched[place], byName[column.Name] = place, true, i
		}
	}
	for place := range before {
		// Each match that is undone frees another name.
		for !matched[place] {
			heir, found := byName[before[place].Name]
			if !found || places[heir] < 0 {
				break
			}
			place, places[heir] = places[heir], -1
			matched[place] = false
		}
	}
	return places
}
