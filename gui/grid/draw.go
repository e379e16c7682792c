package grid

import (
	"image/color"
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"lookback/gui/look"
)

// pool hands out the same canvas objects for each drawing.
type pool[T fyne.CanvasObject] struct {
	all  []T
	used int
}

func (p *pool[T]) take(create func() T) T {
	if p.used == len(p.all) {
		p.all = append(p.all, create())
	}
	p.used++
	return p.all[p.used-1]
}

type iconKey struct {
	name string
	tone look.Tone
}

type renderer struct {
	*Grid
	boxes pool[*canvas.Rectangle]
	texts pool[*canvas.Text]
	// icons are pooled by drawing, since giving an image another one means parsing it.
	icons     map[iconKey]*pool[*canvas.Image]
	empty     *widget.Label
	objects   []fyne.CanvasObject
	drawn     fyne.Size
	drawnRows int64
}

// CreateRenderer is for Fyne.
func (g *Grid) CreateRenderer() fyne.WidgetRenderer {
	empty := &widget.Label{Alignment: fyne.TextAlignCenter, Wrapping: fyne.TextWrapWord}
	return &renderer{Grid: g, icons: map[iconKey]*pool[*canvas.Image]{}, empty: empty}
}

func (r *renderer) Destroy()                     {}
func (r *renderer) Objects() []fyne.CanvasObject { return r.objects }
func (r *renderer) MinSize() fyne.Size           { return fyne.NewSize(120, r.HeightFor(2)) }

func (r *renderer) Layout(size fyne.Size) {
	if size == r.drawn {
		return
	}
	if row := r.cursor.Row; row >= r.top && row < r.top+r.drawnRows {
		r.top = max(r.top, row-r.pageRows()+1) // a grid that shrinks keeps its cursor in sight
	}
	r.Refresh()
}

func (r *renderer) Refresh() {
	r.drawn, r.objects, r.boxes.used, r.texts.used = r.Size(), r.objects[:0], 0, 0
	for _, icons := range r.icons {
		icons.used = 0
	}
	r.clamp()
	first, count := r.InSight()
	if r.drawnRows = count; r.OnVisible != nil {
		r.OnVisible(first, count)
	}
	r.widen()
	spans := r.spans()
	for row := first; row < first+count; row++ {
		r.drawRow(row, spans)
	}
	r.drawHeader(spans, count)
	r.drawBars()
	if r.rows == 0 && r.Empty != "" {
		r.empty.SetText(r.Empty)
		r.empty.Move(fyne.NewPos(cellPadding, r.headerHeight()+RowHeight))
		r.empty.Resize(fyne.NewSize(r.drawn.Width-2*cellPadding, 3*RowHeight))
		r.objects = append(r.objects, r.empty)
	}
	canvas.Refresh(r.Grid)
}

func (r *renderer) drawRow(row int64, spans []span) {
	y := r.headerHeight() + float32(row-r.top)*RowHeight
	if row%2 == 1 && !r.Bare {
		r.box(look.Stripe, 0, y, r.bodyWidth(), RowHeight)
	}
	for _, s := range spans {
		at := Position{row, s.column}
		cell := r.Shown(at)
		if cell.Fill != look.Plain {
			r.box(cell.Fill.Fill(), s.x, y, s.width, RowHeight)
		}
		if r.selected(at) {
			r.box(theme.ColorNameSelection, s.x, y, s.width, RowHeight)
		}
		r.drawCell(cell, s, y, theme.TextSize())
		if r.focused && r.Selecting == Cells && at == r.cursor {
			r.outline(s.x, y, s.width)
		}
	}
	if r.Selecting != Cells && r.selected(Position{Row: row}) {
		r.box(theme.ColorNamePrimary, 0, y, 3, RowHeight)
		if r.focused && row == r.cursor.Row {
			r.outline(0, y, r.bodyWidth())
		}
	}
}

func (r *renderer) drawHeader(spans []span, rows int64) {
	height := r.headerHeight()
	if height == 0 {
		return
	}
	r.box(theme.ColorNameHeaderBackground, 0, 0, r.drawn.Width, height)
	for _, s := range spans {
		column := r.columns[s.column]
		r.drawCell(Cell{Text: column.Title, Icon: column.Icon, Bold: true}, s, 1, theme.TextSize())
		r.drawCell(Cell{Text: column.Subtitle, Tone: look.Muted}, s, subtitleHeight+2, theme.CaptionTextSize())
		ink, length := theme.ColorNameSeparator, height
		if r.Selecting == Cells {
			length += float32(rows) * RowHeight
		}
		if s.column == r.frozen()-1 {
			ink = theme.ColorNameInputBorder
		}
		r.box(ink, s.x+s.width-1, 0, 1, length)
	}
	r.box(theme.ColorNameSeparator, 0, height-1, r.drawn.Width, 1)
}

func (r *renderer) drawBars() {
	if t := r.rowTrack(); t.last > 0 {
		r.box(theme.ColorNameScrollBar, r.bodyWidth()+2, t.thumbAt(r.top), barWidth-4, t.thumbLength()).CornerRadius = 3
	}
	if t := r.columnTrack(); t.last > 0 {
		x := t.thumbAt(int64(r.left - r.frozen()))
		r.box(theme.ColorNameScrollBar, x, r.drawn.Height-barWidth+2, t.thumbLength(), barWidth-4).CornerRadius = 3
	}
}

func (r *renderer) drawCell(cell Cell, s span, y, size float32) {
	x := s.x + cellPadding + float32(cell.Indent)*indentWidth
	end := s.x + s.width - cellPadding
	if cell.Icon != nil && x+iconSize <= s.x+s.width {
		r.icon(cell.Icon, cell.Tone, x, y+(RowHeight-iconSize)/2)
		x += iconRoom
	}
	r.drawChart(cell.Bars, x, end, y)
	if _, width := fit(cell.Badge, end-x, theme.CaptionTextSize(), false); width > 0 {
		badge := span{s.column, end - width - 2*cellPadding + 4, width + 2*cellPadding + 1}
		r.box(look.Warn.Fill(), badge.x+2, y+3, badge.width-4, RowHeight-6).CornerRadius = 4
		r.drawCell(Cell{Text: cell.Badge, Tone: look.Warn}, badge, y, theme.CaptionTextSize())
		end = badge.x
	}
	shown, width := fit(cell.Text, end-x, size, cell.Bold)
	if shown == "" {
		return
	}
	text := r.texts.take(func() *canvas.Text { return &canvas.Text{} })
	text.Text, text.TextSize, text.Color = shown, size, theme.Color(cell.Tone.Ink())
	text.TextStyle, text.Alignment = fyne.TextStyle{Bold: cell.Bold, Italic: cell.Italic}, fyne.TextAlignLeading
	r.place(text, x, y, end-x, RowHeight)
	if r.columns[s.column].Right {
		text.Alignment, x = fyne.TextAlignTrailing, end-width
	}
	if part := cell.Marked; part != nil {
		_, from := fit(cell.Text[:part.From], width, size, cell.Bold)
		_, to := fit(cell.Text[:part.To], width, size, cell.Bold)
		x, width = x+from, max(to-from, 2)
		r.box(cell.Fill.Ink(), x, y+RowHeight-5, width, 2)
	}
	if cell.Struck {
		r.box(cell.Tone.Ink(), x, y+RowHeight/2, width, 1)
	}
}

// drawChart draws as many of the last bars as fit.
func (r *renderer) drawChart(bars []Bar, start, end, y float32) {
	const step, margin, shortest = 3, 5, 2
	for _, bar := range slices.Backward(bars) {
		if end -= step; end < start {
			return
		}
		height := shortest + bar.Height*(RowHeight-2*margin-shortest)
		r.box(bar.Tone.Ink(), end, y+RowHeight-margin-height, step-1, height)
	}
}

func (r *renderer) box(fill fyne.ThemeColorName, x, y, width, height float32) *canvas.Rectangle {
	box := r.boxes.take(func() *canvas.Rectangle { return &canvas.Rectangle{} })
	box.FillColor, box.StrokeWidth, box.CornerRadius = theme.Color(fill), 0, 0
	r.place(box, x, y, width, height)
	return box
}

func (r *renderer) outline(x, y, width float32) {
	box := r.box(theme.ColorNamePrimary, x, y, width, RowHeight)
	box.StrokeColor, box.FillColor, box.StrokeWidth = box.FillColor, color.Transparent, 1
}

func (r *renderer) icon(icon fyne.Resource, tone look.Tone, x, y float32) {
	key := iconKey{icon.Name(), tone}
	if r.icons[key] == nil {
		r.icons[key] = &pool[*canvas.Image]{}
	}
	image := r.icons[key].take(func() *canvas.Image { return canvas.NewImageFromResource(tone.Paint(icon)) })
	r.place(image, x, y, iconSize, iconSize)
}

func (r *renderer) place(object fyne.CanvasObject, x, y, width, height float32) {
	object.Move(fyne.NewPos(x, y))
	object.Resize(fyne.NewSize(width, height))
	r.objects = append(r.objects, object)
}
