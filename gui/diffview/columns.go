package diffview

import (
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"

	"lookback/app/browse"
	"lookback/engines/say"
	"lookback/gui/desk"
	"lookback/gui/grid"
	"lookback/gui/look"
	"lookback/gui/parts"
	"lookback/gui/words"
)

func keyLabel(summary browse.DiffSummary) string {
	key := parts.Shorten(strings.Join(summary.Key, ", "))
	switch summary.KeySource {
	case browse.KeyNone:
		return words.T("No key")
	case browse.KeySaved:
		return words.T("Key: %s (saved)", key)
	case browse.KeySuggested:
		return words.T("Key: %s (suggested)", key)
	}
	return words.T("Key: %s", key)
}

// ColumnDifferences says which columns were added, removed or retyped, if any were.
func ColumnDifferences(columns []browse.DiffColumn) string {
	var added, removed, retyped []string
	for _, column := range columns {
		switch column.Status {
		case browse.ColumnAdded:
			added = append(added, column.Name)
		case browse.ColumnRemoved:
			removed = append(removed, column.Name)
		case browse.ColumnRetyped:
			retyped = append(retyped, column.Name)
		}
	}
	list := func(heading string, names []string) string {
		if len(names) == 0 {
			return ""
		}
		return heading + " " + say.QuoteList(names, 6) + "."
	}
	return words.Join(" ", list(words.T("Columns added:"), added), list(words.T("Columns removed:"), removed), list(words.T("Columns retyped:"), retyped))
}

func columnType(column browse.DiffColumn) string {
	if column.Status == browse.ColumnRetyped {
		return words.T("%s (was %s)", column.Type, column.TypeBefore)
	}
	return column.Type
}

func (v *View) showColumns() {
	list := grid.NewList(
		grid.WideField(words.T("Column"), func(c browse.DiffColumn) string { return c.Name }),
		grid.TextField(words.T("Type"), columnType),
		grid.TextField(words.T("Change"), func(c browse.DiffColumn) string {
			if c.Status == browse.ColumnSame {
				return ""
			}
			return words.Term(string(c.Status))
		}),
		grid.NumberField(words.T("Rows changed"), func(c browse.DiffColumn) string { return words.Number(c.Changed) }),
		grid.NumberField(words.T("Total moved by"), func(c browse.DiffColumn) string { return words.Decimal(v.listed.changedBy[c.Name]) }),
		grid.NumberField(words.T("With rows added and removed"), func(c browse.DiffColumn) string { return words.Decimal(c.TotalChange) }))
	list.SetItems(v.listed.Columns)
	dialog := v.Dialog(words.T("Columns"), parts.Wide, desk.Boxed(list.Grid, min(14, len(list.Items))))
	dialog.Ready = func() bool {
		column, _ := list.Item()
		return column.Changed > 0
	}
	dialog.Ask(words.T("Show the rows where it changed"), func() {
		if column, _ := list.Item(); v.listed.Diff != nil {
			v.choose(browse.DiffFilter{Column: &column.Name})
		}
		dialog.Close()
	})
	list.OnSelect, list.OnActivate = dialog.Update, func(grid.Position) { dialog.Confirm.Tapped(nil) }
	dialog.Open(list.Grid)
}

func (v *View) askKey() {
	key, ignore := slices.Clone(v.Diff.Key), slices.Clone(v.options.Ignore)
	tick := func(title string, names *[]string) grid.Field[browse.DiffColumn] {
		return grid.Field[browse.DiffColumn]{Column: grid.Column{Title: title, Width: 90}, Cell: func(c browse.DiffColumn) grid.Cell {
			if slices.Contains(*names, c.Name) {
				return grid.Cell{Icon: theme.CheckButtonCheckedIcon(), Tone: look.Accent, Text: words.T("yes")}
			}
			return grid.Cell{Icon: theme.CheckButtonIcon(), Tone: look.Muted}
		}}
	}
	list := grid.NewList(tick(words.T("Key"), &key), tick(words.T("Ignore"), &ignore),
		grid.WideField(words.T("Column"), func(c browse.DiffColumn) string { return c.Name }), grid.TextField(words.T("Type"), columnType))
	list.Selecting = grid.Cells
	list.SetItems(slices.DeleteFunc(slices.Clone(v.Diff.Columns), func(c browse.DiffColumn) bool { return !c.InBefore() || !c.InAfter() }))
	list.OnClick = func(at grid.Position) {
		name, into, from := list.Items[at.Row].Name, &key, &ignore
		if at.Column == 1 {
			into, from = from, into
		}
		isName := func(other string) bool { return other == name }
		if *from = slices.DeleteFunc(*from, isName); slices.Contains(*into, name) {
			*into = slices.DeleteFunc(*into, isName)
		} else {
			*into = append(*into, name)
		}
		list.Refresh()
	}
	list.OnKey = func(pressed fyne.KeyName) bool {
		if pressed == fyne.KeySpace && list.Selected().Row >= 0 {
			list.OnClick(list.Selected())
		}
		return pressed == fyne.KeySpace
	}
	save := parts.NewCheck(words.T("Remember this key for the table"), false, nil)
	parts.SetVisible(save, v.SaveKey != nil)
	dialog := v.Dialog(words.T("How rows are matched"), parts.Narrow,
		parts.Hint(words.T("Rows with the same key are shown as one changed row. With no key, rows are only added or removed.")),
		desk.Boxed(list.Grid, min(12, len(list.Items))), save)
	dialog.Ask(words.T("Compare"), func() {
		dialog.Close()
		v.options.Key, v.options.NoKey, v.options.Ignore = key, len(key) == 0, ignore
		if v.open(); save.Checked {
			v.SaveKey(key)
		}
	})
	list.OnActivate = func(grid.Position) { dialog.Confirm.Tapped(nil) }
	dialog.Open(list.Grid)
	list.Select(grid.Position{})
}
