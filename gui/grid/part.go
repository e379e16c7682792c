package grid

import "unicode/utf8"

// Part is some of a text, from one byte up to another. It may be empty, where the other text has more.
type Part struct{ From, To int }

// Differing is what is left of a text between the start and the end that it shares with another.
func Differing(text, other string) Part {
	part, shortest := Part{To: len(text)}, min(len(text), len(other))
	for part.From < shortest && text[part.From] == other[part.From] {
		part.From++
	}
	for part.From > 0 && part.From < len(text) && !utf8.RuneStart(text[part.From]) {
		part.From--
	}
	for shared := 1; shared <= shortest-part.From && text[len(text)-shared] == other[len(other)-shared]; shared++ {
		part.To--
	}
	for part.To < len(text) && !utf8.RuneStart(text[part.To]) {
		part.To++
	}
	return part
}

// Marking marks a part of a cell's text, and leaves out as much of its start as would push that out of sight.
func (c Cell) Marking(part Part) Cell {
	const lead, ellipsis = 12, "…"
	if start := []rune(c.Text[:part.From]); len(start) > lead+1 {
		kept := ellipsis + string(start[len(start)-lead:])
		c.Text = kept + c.Text[part.From:]
		part = Part{From: len(kept), To: len(kept) + part.To - part.From}
	}
	c.Marked = &part
	return c
}
