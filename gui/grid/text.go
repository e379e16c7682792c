package grid

import (
	"strings"
	"unicode"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"
)

type glyph struct {
	letter rune
	bold   bool
	size   float32
}

// glyphWidths spares shaping each text several times to find where to cut it. Only the window's thread uses it.
var glyphWidths = map[glyph]float32{}

func (g glyph) width() float32 {
	width, known := glyphWidths[g]
	if !known {
		width = fyne.MeasureText(strings.Repeat(string(g.letter), 8), g.size, fyne.TextStyle{Bold: g.bold}).Width / 8
		glyphWidths[g] = width
	}
	return width
}

// fit puts text on one line, cuts it with an ellipsis if it is wider than room, and measures what is left.
func fit(text string, room, size float32, bold bool) (string, float32) {
	var line strings.Builder
	var width, cutWidth float32
	cut, ellipsis := 0, glyph{'…', bold, size}.width()
	for _, letter := range text {
		if letter == '\n' {
			letter = '¶'
		} else if unicode.IsControl(letter) {
			letter = '¤'
		}
		if width += (glyph{letter, bold, size}).width(); width > room {
			if ellipsis > room {
				return "", 0
			}
			return line.String()[:cut] + "…", cutWidth + ellipsis
		}
		if line.WriteRune(letter); width+ellipsis <= room {
			cut, cutWidth = line.Len(), width
		}
	}
	return line.String(), width
}

const (
	maxFitted  = 340
	fitSamples = 60
)

// Fit gives each column that has no width yet one that suits its header and its first rows.
func (g *Grid) Fit() {
	for i := range g.columns {
		column := &g.columns[i]
		if column.Width > 0 {
			continue
		}
		width := cellWidth(Cell{Text: column.Title, Bold: true, Icon: column.Icon})
		_, subtitle := fit(column.Subtitle, maxFitted, theme.CaptionTextSize(), false)
		for row := range min(g.rows, fitSamples) {
			width = max(width, cellWidth(g.CellAt(Position{row, i})))
		}
		column.Width = float32(int(max(width, subtitle, minColumn))) + 2*cellPadding + 6
	}
	g.Refresh()
}

// widen makes room for the cells in sight, which may be longer than the first: ids grow digits, for one.
func (g *Grid) widen() {
	first, count := g.InSight()
	for _, s := range g.spans() {
		column := &g.columns[s.column]
		for row := first; row < first+count && column.Width > 0 && !column.Stretch && !column.dragged; row++ {
			column.Width = max(column.Width, WidthOf(g.CellAt(Position{row, s.column})))
		}
	}
}

// WidthOf is the width of a column that shows all of a cell.
func WidthOf(cell Cell) float32 { return float32(int(cellWidth(cell))) + 2*cellPadding + 2 }

func cellWidth(cell Cell) float32 {
	_, width := fit(cell.Text, maxFitted, theme.TextSize(), cell.Bold)
	if cell.Icon != nil {
		width += iconRoom
	}
	return width
}
