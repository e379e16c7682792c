// Package grid is the one table widget of the desktop app. It keeps whole-number offsets and draws only what is in
// sight, so it costs the same, and lands as exactly, with ten rows as with a billion.
package grid

import (
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/widget"

	"lookback/gui/look"
)

// Column is a header and a width.
type Column struct {
	Title, Subtitle string
	Icon            fyne.Resource
	// Width is the least width. It grows to suit the cells in sight, or with Stretch to share the room left over.
	Width   float32
	Stretch bool
	Right   bool
	// Spare marks one that is left out when the columns do not all fit.
	Spare bool

	// dragged marks a width that a person chose.
	dragged bool
}

// Cell is what is drawn in one place.
type Cell struct {
	Text                 string
	Tone, Fill           look.Tone
	Icon                 fyne.Resource
	Bold, Italic, Struck bool
	Indent               int
	// Marked, if set, is the part of the text that stands out, in the ink of the fill.
	Marked *Part
	// Badge is a word at the right edge, for a state.
	Badge string
	// Bars are a small chart, in place of any text.
	Bars []Bar
}

// Bar is one bar of a chart in a cell. Its height is from 0 to 1.
type Bar struct {
	Height float32
	Tone   look.Tone
}

// Position is a cell's place.
type Position struct {
	Row    int64
	Column int
}

// Selecting is what can be selected.
type Selecting int

// The ways to select.
const (
	OneRow Selecting = iota
	// TwoRows adds a second row with Shift or Ctrl.
	TwoRows
	// Cells extends to a rectangle with Shift.
	Cells
)

// Grid shows rows that it asks for one cell at a time. Set its fields before it is shown.
type Grid struct {
	widget.BaseWidget

	// CellAt must answer at once.
	CellAt    func(at Position) Cell
	Selecting Selecting
	// Frozen is how many columns stay put when the rest scroll.
	Frozen int
	// Bare leaves out the header and the stripes.
	Bare bool
	// Empty is shown when there are no rows.
	Empty string

	// OnVisible is told which rows are about to be drawn.
	OnVisible func(first, count int64)
	OnSelect  func()
	// OnClick is for one click, and OnActivate for a double click or Enter.
	OnClick, OnActivate func(at Position)
	OnHeader            func(column int)
	// OnKey sees a key first, and says whether it took it.
	OnKey func(key fyne.KeyName) bool
	// OnCopy takes the place of copying the text that is shown.
	OnCopy func()
	// Menu lists what a right click offers.
	Menu func() []*fyne.MenuItem

	columns []Column
	rows    int64
	// top is the first row in sight, and left the first column after the frozen ones.
	top  int64
	left int
	// The selection runs from anchor to cursor. Their row is -1 when there is none.
	cursor, anchor Position
	focused, shift bool
	wheel          fyne.Delta
	drag           func(to fyne.Position)
	clickedAt      time.Time
	hover          fyne.Position
}

// New makes an empty grid.
func New(selecting Selecting, cellAt func(at Position) Cell) *Grid {
	g := &Grid{CellAt: cellAt, Selecting: selecting, cursor: Position{Row: -1}, anchor: Position{Row: -1}}
	g.ExtendBaseWidget(g)
	return g
}

// Columns lists the columns.
func (g *Grid) Columns() []Column { return g.columns }

// SetColumns replaces the columns. Call SetRows next, which draws.
func (g *Grid) SetColumns(columns ...Column) {
	if len(columns) != len(g.columns) {
		g.left, g.cursor.Column, g.anchor.Column = 0, 0, 0
	}
	g.columns = columns
}

// Rows counts the rows.
func (g *Grid) Rows() int64 { return g.rows }

// SetRows says how many rows there are now, and draws them. It keeps the place and the selection where it can.
func (g *Grid) SetRows(rows int64) {
	g.rows = rows
	g.cursor.Row, g.anchor.Row = min(g.cursor.Row, rows-1), min(g.anchor.Row, rows-1)
	g.Refresh()
}

// Reset is SetRows for rows that have nothing to do with those before.
func (g *Grid) Reset(rows int64) {
	g.top, g.cursor.Row, g.anchor.Row = 0, -1, -1
	g.SetRows(rows)
}

// Selected is the cell that the cursor is on. Its row is -1 if there is none.
func (g *Grid) Selected() Position { return g.cursor }

// Selection gives the first and last corners of what is selected.
func (g *Grid) Selection() (first, last Position) {
	return Position{min(g.anchor.Row, g.cursor.Row), min(g.anchor.Column, g.cursor.Column)},
		Position{max(g.anchor.Row, g.cursor.Row), max(g.anchor.Column, g.cursor.Column)}
}

// Select selects one cell and brings it into sight.
func (g *Grid) Select(at Position) { g.move(at, false) }

// SelectRow is Select in the cursor's column.
func (g *Grid) SelectRow(row int64) { g.move(Position{row, g.cursor.Column}, false) }

// Extend moves the cursor and leaves the other end of the selection where it is.
func (g *Grid) Extend(to Position) { g.move(to, true) }

// Mark selects one row or two, and leaves the view where it is. A row of -1 selects nothing.
func (g *Grid) Mark(rows ...int64) {
	g.anchor.Row, g.cursor.Row = rows[0], rows[len(rows)-1]
	g.Refresh()
}

// InSight gives the rows in sight.
func (g *Grid) InSight() (first, count int64) { return g.top, min(g.pageRows(), g.rows-g.top) }

// Focus gives the grid the keyboard.
func (g *Grid) Focus() {
	if c := fyne.CurrentApp().Driver().CanvasForObject(g); c != nil {
		c.Focus(g)
	}
}

func (g *Grid) move(to Position, extend bool) {
	if g.rows == 0 || len(g.columns) == 0 {
		return
	}
	g.cursor = Position{max(0, min(to.Row, g.rows-1)), max(0, min(to.Column, len(g.columns)-1))}
	if !extend || g.Selecting == OneRow || g.anchor.Row < 0 {
		g.anchor = g.cursor
	}
	g.reveal()
	g.Refresh()
	if g.OnSelect != nil {
		g.OnSelect()
	}
}

func (g *Grid) reveal() {
	if g.Size().IsZero() {
		return
	}
	g.top = max(min(g.top, g.cursor.Row), g.cursor.Row-g.pageRows()+1)
	if frozen := g.frozen(); g.Selecting == Cells && g.cursor.Column >= frozen {
		g.left = max(min(g.left, g.cursor.Column), g.leftToShow(g.cursor.Column))
	}
}

func (g *Grid) selected(at Position) bool {
	first, last := g.Selection()
	if g.Selecting != Cells {
		return at.Row == first.Row || at.Row == last.Row
	}
	return at.Row >= first.Row && at.Row <= last.Row && at.Column >= first.Column && at.Column <= last.Column
}
