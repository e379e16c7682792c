package diffview

import (
	"slices"

	"fyne.io/fyne/v2"

	"lookback/app/browse"
	"lookback/gui/desk"
	"lookback/gui/look"
	"lookback/gui/parts"
	"lookback/gui/words"
)

// maxColumnChips bounds the columns whose counts are in sight. Columns… has them all.
const maxColumnChips = 5

// countChips are the counts, each of which is also a filter.
func (v *View) countChips() []fyne.CanvasObject {
	chip := func(label string, icon fyne.Resource, on bool, filter browse.DiffFilter) *parts.Button {
		if on {
			filter = browse.DiffFilter{}
		}
		return parts.Chip(label, icon, on, func() {
			v.choose(filter)
			v.Focus(v.Grid)
		})
	}
	kind := func(change browse.RowChange, count int64, label string) fyne.CanvasObject {
		sign := desk.RowChange(change)
		button := chip(label, sign.Tone.Paint(sign.Icon), slices.Contains(v.filter.Changes, change), browse.DiffFilter{Changes: []browse.RowChange{change}})
		parts.SetEnabled(count > 0, button)
		return button
	}
	d := v.listed
	chips := []fyne.CanvasObject{
		kind(browse.RowAdded, d.Added, words.N(d.Added, "%s row added", "%s rows added")),
		kind(browse.RowRemoved, d.Removed, words.N(d.Removed, "%s row removed", "%s rows removed")),
		kind(browse.RowChanged, d.Changed, words.N(d.Changed, "%s row changed", "%s rows changed")),
	}
	switch all := v.Diff.DifferingRows(); {
	case d.DifferingRows() < all:
		chips = append(chips, parts.Caption(words.T("of %s that differ", words.Number(all))))
	case d.Finding == nil:
		chips = append(chips, parts.Caption(words.T("%s the same", words.Number(d.Unchanged))))
	}
	shown := 0
	for _, column := range d.Columns {
		on := v.filter.Column != nil && *v.filter.Column == column.Name
		if on || column.Changed > 0 && shown < maxColumnChips {
			label := parts.Shorten(column.Name) + ": " + words.Number(column.Changed)
			if moved := d.changedBy[column.Name]; moved != "" {
				label += " " + words.T("(total %s)", words.Decimal(moved))
			}
			chips, shown = append(chips, chip(label, look.FilterIcon, on, browse.DiffFilter{Column: &column.Name})), shown+1
		}
	}
	return chips
}
