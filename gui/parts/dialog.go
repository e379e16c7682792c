package parts

import (
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"lookback/gui/look"
	"lookback/gui/words"
)

// The widths of dialogs.
const (
	Narrow = 540
	Medium = 700
	Wide   = 1000
)

const dialogMargin = 20

// Dialog is a card over the window. It is as tall as its body, which scrolls when the window is too low for it.
type Dialog struct {
	widget.BaseWidget
	// Body scrolls, and Foot stays in sight below it.
	Body, Foot *fyne.Container
	// Status says what went wrong, or what is going on.
	Status Banner
	// Confirm is nil in a dialog that only informs.
	Confirm, Dismiss *Button
	// Extra holds the buttons on the left.
	Extra *fyne.Container
	// Ready says whether Confirm may be pressed. Nil means always. Call Update when its answer may have changed.
	Ready   func() bool
	OnClose func()
	// GiveBack is called if closing leaves nothing with the keyboard.
	GiveBack func()

	canvas        fyne.Canvas
	width         float32
	first         fyne.Focusable
	card, buttons *fyne.Container
	busy, closed  bool
}

// NewDialog makes a dialog with a Close button.
func NewDialog(c fyne.Canvas, title string, width float32, body ...fyne.CanvasObject) *Dialog {
	d := &Dialog{canvas: c, width: width, Body: Column(body...), Foot: Column(), Status: NewBanner(), Extra: Row()}
	d.Dismiss = NewButton(words.T("Close"), nil, d.Close)
	d.buttons = Row(d.Dismiss)
	scroll := container.New(scrollFit{d}, container.NewVScroll(d.Body))
	d.card = container.New(stack{gap: 8, filler: scroll}, Title(title).Clipped(), scroll, d.Foot, d.Status.Container,
		container.NewHBox(d.Extra, layout.NewSpacer(), d.buttons))
	d.ExtendBaseWidget(d)
	return d
}

// Ask gives the dialog its main button, which Enter presses in any of the entries.
func (d *Dialog) Ask(label string, do func(), entries ...*Entry) {
	d.Confirm = NewButton(label, nil, do).Primary()
	d.Dismiss.SetText(words.T("Cancel"))
	d.buttons.Add(d.Confirm)
	for _, entry := range entries {
		entry.OnSubmitted = func(string) { d.Confirm.Tapped(nil) }
	}
}

// AskDanger is Ask for something that replaces or removes data.
func (d *Dialog) AskDanger(label string, do func(), entries ...*Entry) {
	d.Ask(label, do, entries...)
	d.Confirm.Importance = widget.DangerImportance
}

// Open shows the dialog, with the keyboard on a control, or on Close if that is nil.
func (d *Dialog) Open(focus fyne.Focusable) {
	d.Update()
	d.canvas.Overlays().Add(d)
	d.Resize(d.canvas.Size())
	if focus == nil {
		focus = d.Dismiss
	}
	d.first = focus
	d.canvas.Focus(focus)
}

// Focus gives the keyboard to a control that was added after the dialog opened.
func (d *Dialog) Focus(control fyne.Focusable) { d.canvas.Focus(control) }

// Update turns Confirm on or off.
func (d *Dialog) Update() {
	if d.Confirm != nil {
		SetEnabled(!d.busy && (d.Ready == nil || d.Ready()), d.Confirm)
	}
}

// SetBusy keeps Confirm off while its work runs. Closing the dialog meanwhile leaves the work running.
func (d *Dialog) SetBusy(busy bool) {
	if d.busy = busy; busy {
		d.Dismiss.SetText(words.T("Continue in the background"))
	} else if d.Confirm != nil {
		d.Dismiss.SetText(words.T("Cancel"))
	} else {
		d.Dismiss.SetText(words.T("Close"))
	}
	d.Update()
}

// Closed is whether the dialog has been closed.
func (d *Dialog) Closed() bool { return d.closed }

// Close takes the dialog away, and leaves those that opened over it.
func (d *Dialog) Close() {
	if d.closed {
		return
	}
	d.closed = true
	overlays := d.canvas.Overlays()
	above := slices.Clone(overlays.List()[slices.Index(overlays.List(), fyne.CanvasObject(d))+1:])
	overlays.Remove(d)
	for _, overlay := range above {
		if other, isDialog := overlay.(*Dialog); isDialog {
			other.Open(other.first)
		}
	}
	if d.canvas.Focused() == nil && d.GiveBack != nil {
		d.GiveBack()
	}
	if d.OnClose != nil {
		d.OnClose()
	}
}

// Tapped keeps clicks from the window below.
func (d *Dialog) Tapped(*fyne.PointEvent) {}

// CreateRenderer is for Fyne.
func (d *Dialog) CreateRenderer() fyne.WidgetRenderer {
	card := NewCard(theme.ColorNameOverlayBackground, Pad(12, 14, d.card))
	return widget.NewSimpleRenderer(NewPanel(look.Scrim, container.New(centred{d}, card)))
}

// scrollFit asks for the height of the whole body, or as much of it as the window has room for.
type scrollFit struct{ *Dialog }

func (s scrollFit) MinSize([]fyne.CanvasObject) fyne.Size {
	room := s.canvas.Size().Height - 2*dialogMargin - 120 - s.Foot.MinSize().Height
	if s.Status.Visible() {
		room -= s.Status.MinSize().Height
	}
	return fyne.NewSize(0, max(40, min(s.Body.MinSize().Height, room)))
}

func (s scrollFit) Layout(objects []fyne.CanvasObject, size fyne.Size) {
	s.Body.Resize(fyne.NewSize(size.Width, s.Body.Size().Height))
	objects[0].Resize(size)
}

type centred struct{ *Dialog }

// MinSize follows the card's height only so that Fyne lays the dialog out again when that changes.
func (c centred) MinSize(objects []fyne.CanvasObject) fyne.Size {
	return fyne.NewSize(0, min(objects[0].MinSize().Height, c.canvas.Size().Height))
}

func (c centred) Layout(objects []fyne.CanvasObject, size fyne.Size) {
	card, width := objects[0], min(c.width, size.Width-2*dialogMargin)
	card.Resize(fyne.NewSize(width, card.Size().Height))
	height := min(card.MinSize().Height, size.Height-2*dialogMargin)
	card.Resize(fyne.NewSize(width, height))
	card.Move(fyne.NewPos(float32(int((size.Width-width)/2)), float32(int((size.Height-height)*0.4))))
}
