// Package parts has the small widgets that the screens are made of.
package parts

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"
)

const gap = 6

// stack lays objects out from top to bottom. It gives each its width before asking for its height, which wrapped
// text needs, and gives filler the height that is left.
type stack struct {
	gap    float32
	filler fyne.CanvasObject
}

// Column stacks objects with a little room between them.
func Column(objects ...fyne.CanvasObject) *fyne.Container {
	return container.New(stack{gap: gap}, objects...)
}

// Lines stacks objects with no room between them.
func Lines(objects ...fyne.CanvasObject) *fyne.Container { return container.New(stack{}, objects...) }

// Tight stacks paragraphs as closely as the lines of one.
func Tight(paragraphs ...fyne.CanvasObject) *fyne.Container {
	return container.New(stack{gap: -9}, paragraphs...)
}

// Fill is Lines in which filler, one of the objects, takes the height that is left.
func Fill(filler fyne.CanvasObject, objects ...fyne.CanvasObject) *fyne.Container {
	return container.New(stack{filler: filler}, objects...)
}

func (s stack) MinSize(objects []fyne.CanvasObject) (size fyne.Size) {
	for _, object := range objects {
		if object.Visible() {
			least := object.MinSize()
			size = fyne.NewSize(max(size.Width, least.Width), size.Height+least.Height+s.gap)
		}
	}
	if size.Height != 0 {
		size.Height -= s.gap
	}
	return size
}

func (s stack) Layout(objects []fyne.CanvasObject, size fyne.Size) {
	for _, object := range objects {
		if object.Visible() && object != s.filler {
			object.Resize(fyne.NewSize(size.Width, object.Size().Height))
		}
	}
	spare := size.Height - s.MinSize(objects).Height
	var y float32
	for _, object := range objects {
		if !object.Visible() {
			continue
		}
		height := object.MinSize().Height
		if object == s.filler {
			height += spare
		}
		object.Move(fyne.NewPos(0, y))
		object.Resize(fyne.NewSize(size.Width, height))
		y += height + s.gap
	}
}

// flow lays objects out in a row, and goes on below when it runs out of width, so that no language clips it.
type flow struct{ width float32 }

// Flow is a row that wraps.
func Flow(objects ...fyne.CanvasObject) *fyne.Container { return container.New(&flow{}, objects...) }

func (f *flow) MinSize(objects []fyne.CanvasObject) fyne.Size {
	return f.arrange(objects, func(fyne.CanvasObject, fyne.Position, fyne.Size) {})
}

func (f *flow) Layout(objects []fyne.CanvasObject, size fyne.Size) {
	f.width = size.Width
	f.arrange(objects, func(object fyne.CanvasObject, at fyne.Position, size fyne.Size) {
		object.Move(at)
		object.Resize(size)
	})
}

func (f *flow) arrange(objects []fyne.CanvasObject, place func(fyne.CanvasObject, fyne.Position, fyne.Size)) fyne.Size {
	var largest fyne.Size
	for _, object := range objects {
		if object.Visible() {
			largest = largest.Max(object.MinSize())
		}
	}
	var at fyne.Position
	for _, object := range objects {
		if !object.Visible() {
			continue
		}
		width := object.MinSize().Width
		if at.X > 0 && f.width > 0 && at.X+width > f.width {
			at = fyne.NewPos(0, at.Y+largest.Height+gap)
		}
		place(object, at, fyne.NewSize(width, largest.Height))
		at.X += width + gap
	}
	return fyne.NewSize(largest.Width, at.Y+largest.Height)
}

// Row puts objects side by side.
func Row(objects ...fyne.CanvasObject) *fyne.Container {
	return container.New(layout.NewCustomPaddedHBoxLayout(gap), objects...)
}

// Leading gives main the width that an object on its left leaves.
func Leading(left, main fyne.CanvasObject) *fyne.Container {
	return container.NewBorder(nil, nil, left, nil, main)
}

// Pad leaves a margin around an object.
func Pad(vertical, horizontal float32, object fyne.CanvasObject) *fyne.Container {
	return container.New(layout.NewCustomPaddedLayout(vertical, vertical, horizontal, horizontal), object)
}

// Bar is a padded strip of controls.
func Bar(object fyne.CanvasObject) *fyne.Container { return Pad(gap, 8, object) }

// Sized gives an object a least width and height. Zero leaves one as it is.
func Sized(width, height float32, object fyne.CanvasObject) *fyne.Container {
	room := &canvas.Rectangle{}
	room.SetMinSize(fyne.NewSize(width, height))
	return container.NewStack(room, object)
}

// SetVisible shows or hides an object.
func SetVisible(object fyne.CanvasObject, visible bool) {
	if visible {
		object.Show()
	} else {
		object.Hide()
	}
}

// SetEnabled turns controls on or off.
func SetEnabled(enabled bool, controls ...fyne.Disableable) {
	for _, control := range controls {
		if enabled {
			control.Enable()
		} else {
			control.Disable()
		}
	}
}

// Replace gives a container other objects.
func Replace(in *fyne.Container, objects ...fyne.CanvasObject) {
	in.Objects = objects
	in.Refresh()
}

// Panel is an object on a colour of the theme.
type Panel struct {
	widget.BaseWidget
	fill    fyne.ThemeColorName
	box     canvas.Rectangle
	content fyne.CanvasObject
}

// NewPanel puts content on a colour.
func NewPanel(fill fyne.ThemeColorName, content fyne.CanvasObject) *Panel {
	p := &Panel{fill: fill, content: content}
	p.ExtendBaseWidget(p)
	return p
}

// NewCard is a Panel with round corners and an edge.
func NewCard(fill fyne.ThemeColorName, content fyne.CanvasObject) *Panel {
	p := NewPanel(fill, content)
	p.box.CornerRadius, p.box.StrokeWidth = 6, 1
	return p
}

// CreateRenderer is for Fyne.
func (p *Panel) CreateRenderer() fyne.WidgetRenderer {
	renderer := panelRenderer{widget.NewSimpleRenderer(container.NewStack(&p.box, p.content)), p}
	renderer.paint()
	return renderer
}

type panelRenderer struct {
	fyne.WidgetRenderer
	panel *Panel
}

func (r panelRenderer) paint() {
	r.panel.box.FillColor, r.panel.box.StrokeColor = theme.Color(r.panel.fill), theme.Color(theme.ColorNameSeparator)
}

func (r panelRenderer) Refresh() {
	r.paint()
	r.WidgetRenderer.Refresh()
}
