package grid

import (
	"encoding/csv"
	"strings"
	"unicode"
	"unicode/utf8"

	"lookback/engines"
	"lookback/gui/look"
	"lookback/gui/words"
)

// Waiting stands in for a cell whose page has not arrived.
var Waiting = Cell{Text: "…", Tone: look.Muted}

// Value shows a table's value so that NULL, empty text and spaces at the edges can be told apart.
func Value(value engines.Cell) Cell {
	switch {
	case value.Null:
		return Cell{Text: "NULL", Tone: look.Muted, Italic: true}
	case value.Text == "":
		return Cell{Text: words.T("(empty)"), Tone: look.Muted, Italic: true}
	}
	rest := strings.TrimLeftFunc(value.Text, unicode.IsSpace)
	core := strings.TrimRightFunc(rest, unicode.IsSpace)
	if len(core) == len(value.Text) {
		return Cell{Text: core}
	}
	dots := func(spaces string) string { return strings.Repeat("·", utf8.RuneCountInString(spaces)) }
	return Cell{Text: dots(value.Text[:len(value.Text)-len(rest)]) + core + dots(rest[len(core):])}
}

// ValueOf is Value with a number's decimal mark in the window's language. A grid sees to that in its own columns that
// are aligned right.
func ValueOf(column engines.Column, value engines.Cell) Cell {
	cell := Value(value)
	if column.Numeric() {
		cell.Text = words.Stored(cell.Text)
	}
	return cell
}

// Shown is a cell as it is drawn.
func (g *Grid) Shown(at Position) Cell {
	cell := g.CellAt(at)
	if g.columns[at.Column].Right {
		cell.Text = words.Stored(cell.Text)
	}
	return cell
}

// ValueColumn is the header of a table's column.
func ValueColumn(column engines.Column) Column {
	return Column{Title: column.Name, Subtitle: column.TypeName(), Right: column.Numeric()}
}

// ClipboardText writes one value as it is, and several as a spreadsheet pastes them.
func ClipboardText(rows [][]string) string {
	if len(rows) == 1 && len(rows[0]) == 1 {
		return rows[0][0]
	}
	var text strings.Builder
	writer := csv.NewWriter(&text)
	writer.Comma = '\t'
	_ = writer.WriteAll(rows) // a strings.Builder cannot fail
	return text.String()
}
