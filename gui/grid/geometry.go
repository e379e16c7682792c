package grid

import (
	"slices"
)

// RowHeight is a whole number, so that no rounding builds up.
const RowHeight = 24

const (
	subtitleHeight = 14
	barWidth       = 10
	minThumb       = 28
	minColumn      = 32
	cellPadding    = 8
	iconSize       = 16
	iconRoom       = iconSize + 4
	indentWidth    = 14
)

// span is a column in sight.
type span struct {
	column   int
	x, width float32
}

func (g *Grid) headerHeight() float32 {
	switch {
	case g.Bare || len(g.columns) == 0:
		return 0
	case slices.ContainsFunc(g.columns, func(c Column) bool { return c.Subtitle != "" }):
		return RowHeight + 2 + subtitleHeight
	}
	return RowHeight + 2
}

// HeightFor is the height that shows a number of rows.
func (g *Grid) HeightFor(rows int) float32 {
	return g.headerHeight() + float32(rows)*RowHeight + barWidth
}

func (g *Grid) bodyWidth() float32 { return g.Size().Width - barWidth }

func (g *Grid) pageRows() int64 {
	return max(1, int64((g.Size().Height-g.headerHeight()-barWidth)/RowHeight))
}

func (g *Grid) lastTop() int64 { return max(0, g.rows-g.pageRows()) }

// widthOf is a column's least width, or none for a spare one that has no room. The last of those goes first.
func (g *Grid) widthOf(column int) float32 {
	if !g.columns[column].Spare {
		return g.columns[column].Width
	}
	var needed float32
	for i, other := range g.columns {
		if !other.Spare || i <= column {
			needed += other.Width
		}
	}
	if needed > g.bodyWidth() {
		return 0
	}
	return g.columns[column].Width
}

// frozen leaves out the frozen columns that would crowd out the others.
func (g *Grid) frozen() int {
	var width float32
	for i, column := range g.columns[:min(g.Frozen, len(g.columns))] {
		if width += column.Width; width > g.bodyWidth()*0.6 {
			return i
		}
	}
	return min(g.Frozen, len(g.columns))
}

// leftToShow is the least left at which all of a column is in sight.
func (g *Grid) leftToShow(column int) int {
	frozen, room := g.frozen(), g.bodyWidth()
	if column < frozen {
		return frozen
	}
	for _, c := range g.columns[:frozen] {
		room -= c.Width
	}
	for room -= g.widthOf(column); column > frozen && room >= g.widthOf(column-1); column-- {
		room -= g.widthOf(column - 1)
	}
	return column
}

func (g *Grid) lastLeft() int { return g.leftToShow(len(g.columns) - 1) }

func (g *Grid) clamp() {
	g.top = max(0, min(g.top, g.lastTop()))
	g.left = max(g.frozen(), min(g.left, g.lastLeft()))
}

func (g *Grid) spans() (spans []span) {
	spare, stretching := g.bodyWidth(), float32(0)
	for i, column := range g.columns {
		if spare -= g.widthOf(i); column.Stretch {
			stretching++
		}
	}
	var x float32
	for i, frozen := 0, g.frozen(); x < g.bodyWidth(); i++ {
		if i == frozen {
			i = max(i, g.left)
		}
		if i >= len(g.columns) {
			break
		}
		width := g.widthOf(i)
		if width == 0 && g.columns[i].Spare {
			continue
		}
		if g.columns[i].Stretch && spare > 0 {
			width += float32(int(spare / stretching))
		}
		spans = append(spans, span{i, x, min(width, g.bodyWidth()-x)})
		x += width
	}
	return spans
}

// track is a scroll bar: its extent on the screen, and the offsets that it stands for.
type track struct {
	start, length float32
	page, last    int64
}

func (g *Grid) rowTrack() track {
	return track{g.headerHeight(), g.Size().Height - g.headerHeight() - barWidth, g.pageRows(), g.lastTop()}
}

func (g *Grid) columnTrack() track {
	return track{0, g.bodyWidth(), int64(len(g.columns) - g.lastLeft()), int64(g.lastLeft() - g.frozen())}
}

func (t track) thumbLength() float32 {
	return min(t.length, max(minThumb, t.length*float32(t.page)/float32(t.page+t.last)))
}

func (t track) thumbAt(offset int64) float32 {
	return t.start + (t.length-t.thumbLength())*float32(float64(offset)/float64(t.last))
}

// offsetAt is the offset that puts the middle of the thumb at a place.
func (t track) offsetAt(place float32) int64 {
	share := float64(place-t.start-t.thumbLength()/2) / float64(max(1, t.length-t.thumbLength()))
	return int64(max(0, min(share, 1))*float64(t.last) + 0.5)
}
