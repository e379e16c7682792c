package parts

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
)

// These layouts make do with the room that there is, so that a small window neither grows nor clips.

const (
	// leastBeside is the width that anything needs to stay beside its buttons, and leastParagraph that of a long text.
	leastBeside    = 120
	leastParagraph = 280
)

type spread struct{ width float32 }

// Spread gives main the width that the objects on its right leave. If that is too little, they go below it.
func Spread(main fyne.CanvasObject, right ...fyne.CanvasObject) *fyne.Container {
	return container.New(&spread{}, main, Flow(right...))
}

// beside gives the width of the objects on the right, and whether they fit there.
func (s *spread) beside(objects []fyne.CanvasObject) (width float32, fits bool) {
	for _, object := range objects[1].(*fyne.Container).Objects {
		if object.Visible() {
			width += object.MinSize().Width + gap
		}
	}
	least := max(leastBeside, objects[0].MinSize().Width)
	if text, isText := objects[0].(*Text); isText && text.Wrapping == fyne.TextWrapWord {
		least = min(leastParagraph, fyne.MeasureText(text.String(), theme.TextSize(), fyne.TextStyle{}).Width)
	}
	return width, s.width == 0 || width == 0 || s.width-width >= least
}

func (s *spread) MinSize(objects []fyne.CanvasObject) fyne.Size {
	main, right := objects[0].MinSize(), objects[1].MinSize()
	if !objects[0].Visible() {
		return right
	}
	if _, fits := s.beside(objects); fits {
		return main.Max(right)
	}
	return fyne.NewSize(max(main.Width, right.Width), main.Height+right.Height+gap/2)
}

func (s *spread) Layout(objects []fyne.CanvasObject, size fyne.Size) {
	s.width = size.Width
	main, right := objects[0], objects[1]
	width, fits := s.beside(objects)
	if !fits {
		right.Resize(fyne.NewSize(size.Width, right.Size().Height))
		width = 0
	} else {
		right.Resize(fyne.NewSize(width, right.Size().Height))
	}
	height := right.MinSize().Height
	right.Resize(fyne.NewSize(right.Size().Width, height))
	if fits {
		main.Resize(fyne.NewSize(size.Width-width, size.Height))
		right.Move(fyne.NewPos(size.Width-width+gap, float32(int((size.Height-height)/2))))
		return
	}
	main.Resize(fyne.NewSize(size.Width, size.Height-height-gap/2))
	right.Move(fyne.NewPos(0, size.Height-height-gap/2))
}

type undemanding struct{ least fyne.Size }

// Undemanding asks for no more than a least size, whatever is in it. Fyne makes a window grow to what its content asks
// for, and a paragraph that has no width yet asks for a line for each word.
func Undemanding(least fyne.Size, object fyne.CanvasObject) *fyne.Container {
	return container.New(undemanding{least}, object)
}

func (u undemanding) MinSize([]fyne.CanvasObject) fyne.Size { return u.least }

func (undemanding) Layout(objects []fyne.CanvasObject, size fyne.Size) { objects[0].Resize(size) }

type ifRoom struct{ least float32 }

// IfRoom puts extra above main, as long as that leaves main a least height.
func IfRoom(extra, main fyne.CanvasObject, least float32) *fyne.Container {
	return container.New(ifRoom{least}, Lines(extra), main)
}

func (ifRoom) MinSize(objects []fyne.CanvasObject) fyne.Size { return objects[1].MinSize() }

func (r ifRoom) Layout(objects []fyne.CanvasObject, size fyne.Size) {
	extra, main := objects[0].(*fyne.Container), objects[1]
	height := extra.MinSize().Height
	if extra.Hidden = size.Height-height < r.least; extra.Hidden {
		height = 0
	}
	extra.Resize(fyne.NewSize(size.Width, height))
	main.Move(fyne.NewPos(0, height))
	main.Resize(fyne.NewSize(size.Width, size.Height-height))
}

// lowWindow is the height below which a window has no room for explanations.
const lowWindow = 680

// IsLow is whether a window is that low.
func IsLow(window fyne.Canvas) bool { return window.Size().Height < lowWindow }

type unlessLow struct{ window fyne.Canvas }

// UnlessLow leaves an object out of a low window.
func UnlessLow(window fyne.Canvas, object fyne.CanvasObject) *fyne.Container {
	return container.New(unlessLow{window}, Lines(object))
}

func (u unlessLow) MinSize(objects []fyne.CanvasObject) fyne.Size {
	if IsLow(u.window) {
		return fyne.Size{}
	}
	return objects[0].MinSize()
}

func (u unlessLow) Layout(objects []fyne.CanvasObject, size fyne.Size) {
	objects[0].(*fyne.Container).Hidden = IsLow(u.window)
	objects[0].Resize(size)
}

type middle struct{ most float32 }

// Middle puts an object in the middle of its room, at a width or as much of it as fits.
func Middle(most float32, object fyne.CanvasObject) *fyne.Container {
	return container.New(middle{most}, object)
}

func (middle) MinSize(objects []fyne.CanvasObject) fyne.Size { return objects[0].MinSize() }

func (m middle) Layout(objects []fyne.CanvasObject, size fyne.Size) {
	place(objects[0], m.most, size, 0.5)
}

// place centres an object across its room, and leaves a share of the spare height above it.
func place(object fyne.CanvasObject, mostWidth float32, room fyne.Size, above float32) {
	width := min(mostWidth, room.Width-2*dialogMargin)
	object.Resize(fyne.NewSize(width, object.Size().Height))
	height := min(object.MinSize().Height, room.Height-2*dialogMargin)
	object.Resize(fyne.NewSize(width, height))
	object.Move(fyne.NewPos(float32(int((room.Width-width)/2)), float32(int((room.Height-height)*above))))
}

// Captioned keeps a caption with its control, where a Flow would part them.
func Captioned(caption string, control fyne.CanvasObject) *fyne.Container {
	return container.NewHBox(Caption(caption), control)
}
