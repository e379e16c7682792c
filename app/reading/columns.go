package reading

import (
	"slices"

	"lookback/app/lists"
	"lookback/engines"
	"lookback/engines/say"
	"lookback/preview/diff"
)

// DifferingColumns lists the columns that are added, removed, retyped or renamed, going from now to then.
func DifferingColumns(now, then []engines.Column) []diff.Column {
	// A diff compares a column with the one whose name it took, but going back does not give it that one's values.
	keptNow, added := splitMissing(now, then)
	keptThen, dropped := splitMissing(then, now)
	all := slices.Concat(diff.CompareColumns(keptNow, keptThen), diff.CompareColumns(nil, dropped), diff.CompareColumns(added, nil))
	return lists.Where(all, func(column diff.Column) bool {
		return column.Status != diff.ColumnSame || column.NameBefore != ""
	})
}

func splitMissing(columns, others []engines.Column) (kept, missing []engines.Column) {
	for _, column := range columns {
		if column.IsMissingFrom(others) {
			missing = append(missing, column)
		} else {
			kept = append(kept, column)
		}
	}
	return kept, missing
}

// ChangesSince words what happened to the columns since a snapshot, which is the reverse of going back to it.
func ChangesSince(columns []diff.Column) say.Sentence {
	return say.Join("; ", lists.Map(columns, changeSince)...)
}

func changeSince(column diff.Column) say.Sentence {
	switch column.Status {
	case diff.ColumnRemoved:
		return say.Text("%q was added", column.Name)
	case diff.ColumnAdded:
		return say.Text("%q was removed", column.Name)
	case diff.ColumnRetyped:
		return say.Text("%q was retyped from %s to %s", column.Name, column.Type, column.TypeBefore)
	}
	return say.Text("%q was renamed %q", column.Name, column.NameBefore)
}

// InexactColumns names the columns whose values cannot be read exactly.
func InexactColumns(columns []engines.Column) (names []string) {
	for _, column := range columns {
		if column.Inexact {
			names = append(names, column.Name)
		}
	}
	return names
}

// InexactNotes warns of those columns, if there are any.
func InexactNotes(columns []engines.Column) []say.Sentence {
	inexact := InexactColumns(columns)
	if len(inexact) == 0 {
		return nil
	}
	return []say.Sentence{say.Text("These columns cannot be read exactly: %s.", say.QuoteList(inexact, 10))}
}

// BindKey spells a key as the columns do.
func BindKey(columns []engines.Column, key []string) (bound []string, err error) {
	for _, name := range key {
		position, err := engines.FindColumn(columns, name)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(bound, columns[position].Name) {
			bound = append(bound, columns[position].Name)
		}
	}
	return bound, nil
}
