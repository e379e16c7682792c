package parts

import (
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"lookback/gui/look"
)

// Text is a paragraph in a tone. It takes no room while it is empty.
type Text struct {
	widget.RichText
	segment *widget.TextSegment
}

// NewText makes a paragraph that wraps.
func NewText(tone look.Tone, text string) *Text {
	t := &Text{segment: &widget.TextSegment{Text: text, Style: widget.RichTextStyle{ColorName: tone.Ink(), Inline: true}}}
	t.Segments, t.Wrapping, t.Scroll, t.Hidden = []widget.RichTextSegment{t.segment}, fyne.TextWrapWord, container.ScrollNone, text == ""
	t.ExtendBaseWidget(t)
	return t
}

// Paragraph is plain Text.
func Paragraph(text string) *Text { return NewText(look.Plain, text) }

// Hint is muted Text.
func Hint(text string) *Text { return NewText(look.Muted, text) }

// Caption is muted Text that stays on one line.
func Caption(text string) *Text {
	t := Hint(text)
	t.Wrapping = fyne.TextWrapOff
	return t
}

// Strong is bold Text.
func Strong(text string) *Text {
	t := Paragraph(text)
	t.segment.Style.TextStyle.Bold = true
	return t
}

// Title is the name of a page or a dialog.
func Title(text string) *Text {
	t := Strong(text)
	t.segment.Style.SizeName = theme.SizeNameSubHeadingText
	return t
}

// Clipped keeps the text on one line, and ends it with an ellipsis where it does not fit.
func (t *Text) Clipped() *Text {
	t.Wrapping, t.Truncation = fyne.TextWrapOff, fyne.TextTruncateEllipsis
	return t
}

// SetText changes the words.
func (t *Text) SetText(text string) {
	if text != t.segment.Text {
		t.segment.Text = text
		SetVisible(t, text != "")
		t.Refresh()
	}
}

// Say changes the words and their tone.
func (t *Text) Say(tone look.Tone, text string) {
	t.segment.Style.ColorName = tone.Ink()
	t.SetText(text)
	t.Refresh()
}

// Banner is a message across a view, with a sign and perhaps buttons. It takes no room while it says nothing.
type Banner struct{ *fyne.Container }

// A message of more than about maxBannerLines scrolls, so that it cannot crowd out the view.
const maxBannerLines, charactersPerLine = 8, 100

// NewBanner makes a banner that says nothing yet.
func NewBanner() Banner {
	b := Banner{container.NewStack()}
	b.Hide()
	return b
}

// Note is a banner that says one thing.
func Note(tone look.Tone, text string) fyne.CanvasObject {
	b := NewBanner()
	b.Say(tone, text)
	return b.Container
}

// Say replaces the message. Empty text hides the banner.
func (b Banner) Say(tone look.Tone, text string, buttons ...fyne.CanvasObject) {
	if text == "" {
		b.Clear()
		return
	}
	sign := Lines(Pad(7, 0, widget.NewIcon(tone.Paint(tone.Icon()))))
	var message fyne.CanvasObject = Paragraph(text)
	if len(text)+charactersPerLine*strings.Count(text, "\n") > maxBannerLines*charactersPerLine {
		message = Sized(0, 120, container.NewVScroll(message))
	}
	b.Show()
	Replace(b.Container, NewPanel(tone.Fill(), Pad(3, 10, container.NewBorder(nil, nil, sign, nil, Spread(message, buttons...)))))
}

// Clear hides the banner.
func (b Banner) Clear() {
	b.Objects = nil
	b.Hide()
}

// Badge is a word with an icon, for a state such as locked.
func Badge(tone look.Tone, icon fyne.Resource, text string) fyne.CanvasObject {
	word := Caption(text)
	word.segment.Style.ColorName = tone.Ink()
	return NewCard(tone.Fill(), Pad(0, 6, container.NewHBox(widget.NewIcon(tone.Paint(icon)), word)))
}

// Shorten cuts a user's text to a length that suits a button.
func Shorten(text string) string {
	const longest = 32
	letters := []rune(strings.ReplaceAll(text, "\n", " "))
	if len(letters) > longest {
		return string(letters[:longest-1]) + "…"
	}
	return string(letters)
}
