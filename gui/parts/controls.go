package parts

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"
)

// Fyne gives a key only to the focused control. Those here hand on the keys that belong to the window.
func handOn(from fyne.CanvasObject, event *fyne.KeyEvent) bool {
	c := canvasOf(from)
	if c == nil || c.OnTypedKey() == nil {
		return false
	}
	switch event.Name {
	case fyne.KeyEscape, fyne.KeyF1, fyne.KeyF5:
	case fyne.KeyPageUp, fyne.KeyPageDown:
		if dialogOf(from) == nil {
			return false
		}
	default:
		return false
	}
	c.OnTypedKey()(event)
	return true
}

// submits has Enter press the main button of the control's dialog. One that destroys something takes more than that.
func submits(from fyne.CanvasObject, event *fyne.KeyEvent) bool {
	if event.Name != fyne.KeyReturn && event.Name != fyne.KeyEnter {
		return false
	}
	if d := dialogOf(from); d != nil && d.Confirm != nil && d.Confirm.Importance != widget.DangerImportance {
		d.Confirm.Tapped(nil)
	}
	return true
}

func canvasOf(object fyne.CanvasObject) fyne.Canvas {
	return fyne.CurrentApp().Driver().CanvasForObject(object)
}

// Button is a button that Enter presses too.
type Button struct{ widget.Button }

// NewButton makes a button. The icon may be nil.
func NewButton(label string, icon fyne.Resource, do func()) *Button {
	b := &Button{}
	b.Text, b.Icon, b.OnTapped = label, icon, do
	b.ExtendBaseWidget(b)
	return b
}

// Primary marks the button as the obvious next action.
func (b *Button) Primary() *Button {
	b.Importance = widget.HighImportance
	return b
}

func (b *Button) standOut(on bool) {
	if b.Importance = widget.MediumImportance; on {
		b.Importance = widget.HighImportance
	}
	b.Refresh()
}

// Quiet takes the button's background away.
func (b *Button) Quiet() *Button {
	b.Importance = widget.LowImportance
	return b
}

// MinSize leaves more room beside the words than the dense theme would.
func (b *Button) MinSize() fyne.Size {
	if b.Text == "" {
		return b.Button.MinSize()
	}
	return b.Button.MinSize().AddWidthHeight(8, 0)
}

// TypedKey is for Fyne.
func (b *Button) TypedKey(event *fyne.KeyEvent) {
	if event.Name == fyne.KeyReturn || event.Name == fyne.KeyEnter {
		b.Tapped(nil)
	} else if !handOn(b, event) {
		b.Button.TypedKey(event)
	}
}

// MenuButton is a button that drops a menu.
func MenuButton(label string, items func() []*fyne.MenuItem) *Button {
	b := NewButton(label, theme.MenuDropDownIcon(), nil)
	b.IconPlacement = widget.ButtonIconTrailingText
	b.OnTapped = func() {
		widget.ShowPopUpMenuAtRelativePosition(fyne.NewMenu("", items()...), canvasOf(b), fyne.NewPos(0, b.Size().Height), b)
	}
	return b
}

// Chip is a button that stays on, and shows that with a tick as well as a colour.
func Chip(label string, icon fyne.Resource, on bool, do func()) *Button {
	if on {
		return NewButton(label, theme.ConfirmIcon(), do).Primary()
	}
	return NewButton(label, icon, do)
}

// Entry is one line of text to type.
type Entry struct {
	widget.Entry
	// OnDown is called for the down arrow, which leads from a search to its results.
	OnDown func()
}

// NewEntry makes an entry.
func NewEntry(placeholder, text string) *Entry {
	e := &Entry{}
	e.PlaceHolder, e.Text, e.CursorColumn = placeholder, text, len([]rune(text))
	e.Wrapping = fyne.TextWrap(fyne.TextTruncateClip)
	e.ExtendBaseWidget(e)
	return e
}

// NewPassword makes an entry that hides what is typed.
func NewPassword(placeholder string) *Entry {
	e := NewEntry(placeholder, "")
	e.Password = true
	return e
}

// TypedKey is for Fyne.
func (e *Entry) TypedKey(event *fyne.KeyEvent) {
	if event.Name == fyne.KeyDown && e.OnDown != nil {
		e.OnDown()
	} else if !handOn(e, event) {
		e.Entry.TypedKey(event)
	}
}

// Check is a check box.
type Check struct{ widget.Check }

// NewCheck makes a check box. changed may be nil.
func NewCheck(label string, on bool, changed func(bool)) *Check {
	c := &Check{}
	c.Text, c.Checked, c.OnChanged = label, on, changed
	c.ExtendBaseWidget(c)
	return c
}

// TypedKey is for Fyne.
func (c *Check) TypedKey(event *fyne.KeyEvent) { _ = handOn(c, event) || submits(c, event) }

// Option is one thing that a Choice offers.
type Option[T comparable] struct {
	Label string
	Value T
}

// LeastChoice is a MaxWidth with which a row of dropdowns fits a small window.
const LeastChoice = 140

// Choice is a dropdown of values.
type Choice[T comparable] struct {
	widget.Select
	// OnPick is told when a person picks a value.
	OnPick   func(T)
	MaxWidth float32
	options  []Option[T]
}

// NewChoice makes a dropdown with its first option chosen.
func NewChoice[T comparable](options ...Option[T]) *Choice[T] {
	c := &Choice[T]{MaxWidth: 330}
	c.PlaceHolder = " "
	c.OnChanged = func(string) {
		if c.OnPick != nil {
			c.OnPick(c.Value())
		}
	}
	c.ExtendBaseWidget(c)
	if len(options) > 0 {
		c.Offer(options, options[0].Value)
	}
	return c
}

// Names makes options of texts that stand for themselves.
func Names(names ...string) []Option[string] {
	options := make([]Option[string], len(names))
	for i, name := range names {
		options[i] = Option[string]{name, name}
	}
	return options
}

// Distinguished adds its value to each label that another option has too.
func Distinguished(options []Option[string]) []Option[string] {
	uses := map[string]int{}
	for _, option := range options {
		uses[option.Label]++
	}
	for i, option := range options {
		if uses[option.Label] > 1 {
			options[i].Label += " (" + option.Value + ")"
		}
	}
	return options
}

// Offer replaces the options, whose labels must differ, and chooses one without calling OnPick.
func (c *Choice[T]) Offer(options []Option[T], chosen T) {
	c.options, c.Options = options, make([]string, len(options))
	for i, option := range options {
		c.Options[i] = option.Label
	}
	c.Choose(chosen)
}

// Choose chooses a value without calling OnPick.
func (c *Choice[T]) Choose(value T) {
	c.Selected = ""
	for _, option := range c.options {
		if option.Value == value {
			c.Selected = option.Label
			break
		}
	}
	c.Refresh()
}

// Value is what is chosen.
func (c *Choice[T]) Value() (value T) {
	if i := c.SelectedIndex(); i >= 0 {
		return c.options[i].Value
	}
	return value
}

// MinSize is wide enough for the longest option, up to MaxWidth.
func (c *Choice[T]) MinSize() fyne.Size {
	size := c.Select.MinSize()
	for _, label := range c.Options {
		if size.Width = max(size.Width, fyne.MeasureText(label, theme.TextSize(), fyne.TextStyle{}).Width+46); size.Width >= c.MaxWidth {
			return fyne.NewSize(c.MaxWidth, size.Height)
		}
	}
	return size
}

// TypedKey is for Fyne.
func (c *Choice[T]) TypedKey(event *fyne.KeyEvent) {
	if !handOn(c, event) && !submits(c, event) {
		c.Select.TypedKey(event)
	}
}
