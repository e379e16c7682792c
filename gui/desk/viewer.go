package desk

import (
	"bytes"
	"context"
	"encoding/json"
	"unicode/utf8"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"lookback/app/lists"
	"lookback/engines"
	"lookback/gui/grid"
	"lookback/gui/look"
	"lookback/gui/parts"
	"lookback/gui/words"
)

// maxShown bounds the characters that the cell viewer lays out. Copy gives them all.
const maxShown = 20_000

// MaxCopied is the most rows that go to the clipboard.
const MaxCopied = 10_000

// Side is a value in the cell viewer, under a heading.
type Side struct {
	Heading string
	Value   engines.Cell
}

// ShowValues opens the cell viewer on one value, or on two side by side.
func (d *Desk) ShowValues(title string, sides ...Side) {
	columns := container.NewGridWithColumns(len(sides))
	for i, side := range sides {
		shown, about := describeValue(side.Value)
		other, _ := describeValue(sides[len(sides)-1-i].Value)
		text := markedText(shown, grid.Differing(shown, other), []look.Tone{look.Bad, look.Good}[i])
		copyAll := parts.NewButton(words.T("Copy"), theme.ContentCopyIcon(), func() { fyne.CurrentApp().Clipboard().SetContent(side.Value.Text) })
		columns.Add(parts.Column(
			parts.Spread(parts.Hint(words.Facts(side.Heading, about)).Clipped(), copyAll),
			parts.NewCard(look.Surface, parts.Sized(0, 260, container.NewVScroll(text)))))
	}
	d.Dialog(title, parts.Medium+float32(len(sides)-1)*(parts.Wide-parts.Medium), columns).Open(nil)
}

func markedText(text string, part grid.Part, tone look.Tone) *widget.RichText {
	plain := widget.RichTextStyle{Inline: true, TextStyle: fyne.TextStyle{Monospace: true}}
	marked := plain
	marked.ColorName, marked.TextStyle.Underline, marked.TextStyle.Bold = tone.Ink(), true, true
	shown := widget.NewRichText(
		&widget.TextSegment{Text: text[:part.From], Style: plain},
		&widget.TextSegment{Text: text[part.From:part.To], Style: marked},
		&widget.TextSegment{Text: text[part.To:], Style: plain})
	shown.Wrapping = fyne.TextWrapBreak
	return shown
}

func describeValue(value engines.Cell) (shown, about string) {
	if value.Null {
		return "", "NULL"
	}
	shown, length := value.Text, utf8.RuneCountInString(value.Text)
	about = words.N(length, "%s character", "%s characters")
	var indented bytes.Buffer
	switch {
	case length > maxShown:
		return string([]rune(shown)[:maxShown]) + "…", words.T("%s; the first %s are shown", about, words.Number(maxShown))
	case length > 80 && json.Indent(&indented, []byte(shown), "", "  ") == nil:
		shown = indented.String()
	}
	return shown, about
}

// CopyCells is CopyRows for the columns at some positions, of rows that come in pages.
func (d *Desk) CopyCells(page grid.Fetch[[]engines.Cell], columns []engines.Column, offset, count int64, positions []int, withHeaders bool) {
	d.CopyRows(count, func(ctx context.Context) (string, error) {
		var texts [][]string
		if withHeaders {
			texts = append(texts, lists.Map(positions, func(i int) string { return columns[i].Name }))
		}
		rows, err := page(ctx, offset, count)
		for _, row := range rows {
			texts = append(texts, lists.Map(positions, func(i int) string { return row[i].Text }))
		}
		return grid.ClipboardText(texts), err
	})
}

// CopyRows reads a selection that may not all be in memory, and puts it on the clipboard.
func (d *Desk) CopyRows(rows int64, read Work[string]) {
	if rows > MaxCopied {
		d.Tell(look.Warn, words.T("At most %s can be copied at once. Use Export for more.", words.Rows(MaxCopied)))
		return
	}
	Read(d, &d.copying, words.T("Copying"), read, func(text string, err error) {
		if err != nil {
			d.Tell(Explain(err))
			return
		}
		fyne.CurrentApp().Clipboard().SetContent(text)
	})
}
