package parts

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
)

// Toolbar is a Flow that keeps to one line in a low window, where a button at its end unfolds the rest.
type Toolbar struct {
	*fyne.Container
	flow     flow
	canvas   fyne.Canvas
	unfold   *Button
	unfolded bool
}

// NewToolbar makes a toolbar. What matters most goes first.
func NewToolbar(c fyne.Canvas, objects ...fyne.CanvasObject) *Toolbar {
	t := &Toolbar{canvas: c}
	t.Container = container.New(toolbarLayout{t})
	t.unfold = NewButton("", theme.MoreHorizontalIcon(), func() {
		t.unfolded = !t.unfolded
		t.Refresh()
	})
	t.Set(objects...)
	return t
}

// Set replaces the objects. Each gets a holder, so that folding it away leaves its own visibility to its owner.
func (t *Toolbar) Set(objects ...fyne.CanvasObject) {
	var holders []fyne.CanvasObject
	for _, object := range append(objects, t.unfold) {
		holders = append(holders, container.NewStack(object))
	}
	Replace(t.Container, holders...)
}

// fold hides the holders of what is to be out of sight.
func (t *Toolbar) fold() {
	holders := t.Objects[:len(t.Objects)-1]
	ends := make([]float32, len(holders))
	var end float32
	for i, holder := range holders {
		if holder := holder.(*fyne.Container); holder.Objects[0].Visible() {
			end += holder.MinSize().Width + gap
			ends[i] = end
		}
	}
	isTight := t.flow.width > 0 && end-gap > t.flow.width && IsLow(t.canvas)
	for i, holder := range holders {
		holder.(*fyne.Container).Hidden = ends[i] == 0 || isTight && !t.unfolded && ends[i]+t.unfold.MinSize().Width > t.flow.width
	}
	t.Objects[len(holders)].(*fyne.Container).Hidden = !isTight
}

type toolbarLayout struct{ bar *Toolbar }

func (l toolbarLayout) MinSize(objects []fyne.CanvasObject) fyne.Size {
	l.bar.fold()
	return l.bar.flow.MinSize(objects)
}

func (l toolbarLayout) Layout(objects []fyne.CanvasObject, size fyne.Size) {
	l.bar.flow.width = size.Width
	l.bar.fold()
	l.bar.flow.Layout(objects, size)
}
