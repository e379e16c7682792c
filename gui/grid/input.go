package grid

import (
	"strings"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/widget"
)

const (
	doubleClick = 400 * time.Millisecond
	edgeReach   = 4
	// A notch of the wheel is about 25 units: three rows, or one column.
	wheelPerRow    = 8
	wheelPerColumn = 24
)

// FocusGained is for Fyne.
func (g *Grid) FocusGained() {
	g.focused = true
	g.Refresh()
}

// FocusLost is for Fyne.
func (g *Grid) FocusLost() {
	g.focused, g.shift = false, false
	g.Refresh()
}

// KeyDown is for Fyne.
func (g *Grid) KeyDown(event *fyne.KeyEvent) { g.shift = g.shift || isShift(event) }

// KeyUp is for Fyne.
func (g *Grid) KeyUp(event *fyne.KeyEvent) { g.shift = g.shift && !isShift(event) }

func isShift(event *fyne.KeyEvent) bool {
	return event.Name == desktop.KeyShiftLeft || event.Name == desktop.KeyShiftRight
}

// TypedRune is for Fyne.
func (g *Grid) TypedRune(rune) {}

// TypedKey moves the cursor, and leaves the keys that it has no use for to the window.
func (g *Grid) TypedKey(event *fyne.KeyEvent) {
	if g.OnKey != nil && g.OnKey(event.Name) {
		return
	}
	to := g.cursor
	switch event.Name {
	case fyne.KeyUp:
		to.Row--
	case fyne.KeyDown:
		to.Row++
	case fyne.KeyPageUp:
		to.Row -= g.pageRows()
	case fyne.KeyPageDown:
		to.Row += g.pageRows()
	case fyne.KeyHome:
		to.Row = 0
	case fyne.KeyEnd:
		to.Row = g.rows - 1
	case fyne.KeyLeft:
		to.Column--
	case fyne.KeyRight:
		to.Column++
	default:
		g.otherKey(event)
		return
	}
	if g.Selecting != Cells {
		g.left += to.Column - g.cursor.Column
		to.Column = g.cursor.Column
	}
	g.move(to, g.shift)
}

func (g *Grid) otherKey(event *fyne.KeyEvent) {
	c := fyne.CurrentApp().Driver().CanvasForObject(g)
	switch {
	case (event.Name == fyne.KeyReturn || event.Name == fyne.KeyEnter) && g.OnActivate != nil && g.cursor.Row >= 0:
		g.OnActivate(g.cursor)
	case event.Name == desktop.KeyMenu || event.Name == fyne.KeyF10 && g.shift:
		g.showMenu(fyne.NewPos(4*cellPadding, g.headerHeight()+float32(g.cursor.Row-g.top+1)*RowHeight))
	case c != nil && c.OnTypedKey() != nil:
		c.OnTypedKey()(event)
	}
}

// TypedShortcut copies and selects all.
func (g *Grid) TypedShortcut(shortcut fyne.Shortcut) {
	switch shortcut.(type) {
	case *fyne.ShortcutCopy:
		g.Copy()
	case *fyne.ShortcutSelectAll:
		if g.Selecting == Cells && g.rows > 0 {
			g.anchor, g.cursor = Position{g.rows - 1, len(g.columns) - 1}, Position{}
			g.Extend(g.cursor)
		}
	}
}

// Copy puts the selection on the clipboard.
func (g *Grid) Copy() {
	switch {
	case g.cursor.Row < 0:
	case g.OnCopy != nil:
		g.OnCopy()
	default:
		var texts []string
		for column := range g.columns {
			if at := (Position{g.cursor.Row, column}); g.selected(at) {
				texts = append(texts, g.CellAt(at).Text)
			}
		}
		fyne.CurrentApp().Clipboard().SetContent(strings.Join(texts, "\t"))
	}
}

// Scrolled is for Fyne.
func (g *Grid) Scrolled(event *fyne.ScrollEvent) {
	g.wheel.DX, g.wheel.DY = g.wheel.DX+event.Scrolled.DX, g.wheel.DY+event.Scrolled.DY
	rows, columns := int64(g.wheel.DY/wheelPerRow), int(g.wheel.DX/wheelPerColumn)
	g.wheel.DX, g.wheel.DY = g.wheel.DX-float32(columns)*wheelPerColumn, g.wheel.DY-float32(rows)*wheelPerRow
	g.top, g.left = g.top-rows, g.left-columns
	g.Refresh()
}

// MouseDown selects a cell, or takes hold of a scroll bar or a column's edge.
func (g *Grid) MouseDown(event *desktop.MouseEvent) {
	g.Focus()
	g.drag = nil
	switch place, edge := event.Position, g.edgeAt(event.Position); {
	case edge != nil:
		g.drag = func(to fyne.Position) {
			column := &g.columns[edge.column]
			column.Width, column.Stretch, column.dragged = max(minColumn, to.X-edge.x), false, true
		}
	case place.Y < g.headerHeight():
		g.pressHeader(g.columnAt(place.X), event.Button)
	case place.X >= g.bodyWidth():
		g.drag = func(to fyne.Position) { g.top = g.rowTrack().offsetAt(to.Y) }
		g.Dragged(&fyne.DragEvent{PointEvent: event.PointEvent})
	case place.Y >= g.Size().Height-barWidth:
		g.drag = func(to fyne.Position) { g.left = g.frozen() + int(g.columnTrack().offsetAt(to.X)) }
		g.Dragged(&fyne.DragEvent{PointEvent: event.PointEvent})
	default:
		g.press(event)
	}
}

func (g *Grid) pressHeader(column int, button desktop.MouseButton) {
	switch {
	case column < 0:
	case button != desktop.MouseButtonPrimary && g.Selecting == Cells:
		g.Select(Position{g.top, column}) // so that the menu is about this column
	case button == desktop.MouseButtonPrimary && g.OnHeader != nil:
		g.OnHeader(column)
	}
}

func (g *Grid) press(event *desktop.MouseEvent) {
	at := g.positionAt(event.Position)
	if first, count := g.InSight(); at.Row >= first+count {
		return
	}
	if event.Button != desktop.MouseButtonPrimary {
		if !g.selected(at) {
			g.Select(at)
		}
		return
	}
	again := at == g.cursor && time.Since(g.clickedAt) < doubleClick
	g.clickedAt = time.Now()
	extend := event.Modifier&(fyne.KeyModifierShift|fyne.KeyModifierShortcutDefault) != 0
	g.move(at, extend)
	switch {
	case extend:
	case again && g.OnActivate != nil:
		g.clickedAt = time.Time{}
		g.OnActivate(at)
	case g.OnClick != nil:
		g.OnClick(at)
	case g.Selecting == Cells:
		g.drag = func(to fyne.Position) { g.Extend(g.positionAt(to)) }
	}
}

// MouseUp is for Fyne.
func (g *Grid) MouseUp(*desktop.MouseEvent) {}

// TappedSecondary opens the menu.
func (g *Grid) TappedSecondary(event *fyne.PointEvent) { g.showMenu(event.Position) }

func (g *Grid) showMenu(place fyne.Position) {
	if c := fyne.CurrentApp().Driver().CanvasForObject(g); c != nil && g.Menu != nil && g.cursor.Row >= 0 {
		widget.ShowPopUpMenuAtRelativePosition(fyne.NewMenu("", g.Menu()...), c, place, g)
	}
}

// Dragged is for Fyne.
func (g *Grid) Dragged(event *fyne.DragEvent) {
	if g.drag != nil {
		g.drag(event.Position)
		g.Refresh()
	}
}

// DragEnd is for Fyne.
func (g *Grid) DragEnd() { g.drag = nil }

// MouseIn is for Fyne.
func (g *Grid) MouseIn(event *desktop.MouseEvent) { g.hover = event.Position }

// MouseMoved is for Fyne.
func (g *Grid) MouseMoved(event *desktop.MouseEvent) { g.hover = event.Position }

// MouseOut is for Fyne.
func (g *Grid) MouseOut() {}

// Cursor shows where a column can be resized.
func (g *Grid) Cursor() desktop.Cursor {
	if g.edgeAt(g.hover) != nil {
		return desktop.HResizeCursor
	}
	return desktop.DefaultCursor
}

func (g *Grid) edgeAt(place fyne.Position) *span {
	if place.Y >= g.headerHeight() {
		return nil
	}
	for _, s := range g.spans() {
		if distance := place.X - s.x - s.width; distance > -edgeReach && distance < edgeReach {
			return &s
		}
	}
	return nil
}

func (g *Grid) columnAt(x float32) int {
	for _, s := range g.spans() {
		if x >= s.x && x < s.x+s.width {
			return s.column
		}
	}
	return -1
}

func (g *Grid) positionAt(place fyne.Position) Position {
	at := Position{g.top + int64((place.Y-g.headerHeight())/RowHeight), g.columnAt(place.X)}
	if at.Column < 0 {
		at.Column = g.cursor.Column
	}
	return at
}
