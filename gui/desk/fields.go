package desk

import (
	"strconv"
	"strings"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"

	"lookback/app/audit"
	"lookback/app/batch"
	"lookback/app/browse"
	"lookback/app/retention"
	"lookback/gui/grid"
	"lookback/gui/look"
	"lookback/gui/parts"
	"lookback/gui/words"
)

// Checked makes a field's check from one of app's.
func Checked(check func(string) error) func(string) string {
	return func(text string) string { return words.Error(check(text)) }
}

// Optional lets a field be empty.
func Optional(check func(string) string) func(string) string {
	return func(text string) string {
		if text == "" {
			return ""
		}
		return check(text)
	}
}

// CheckDays checks a typed retention.
func CheckDays(text string) string {
	days, err := strconv.Atoi(strings.TrimSpace(text))
	if err != nil {
		return words.T("Write a whole number of days, from %d to %d.", retention.MinDays, retention.MaxDays)
	}
	return words.Error(retention.CheckDays(days))
}

// Days reads a retention that CheckDays has passed.
func Days(field *parts.Field) int {
	days, _ := strconv.Atoi(strings.TrimSpace(field.Text))
	return days
}

// ReasonField asks why, for the audit log.
func ReasonField() *parts.Field {
	return parts.NewField(words.T("Reason"), parts.NewEntry(words.T("Optional; it goes in the audit log"), ""), nil)
}

// Confirmation is the name that a person types before something drastic.
type Confirmation struct {
	*parts.Entry
	// Row is what goes on the screen.
	Row  fyne.CanvasObject
	name string
}

// NewConfirmation asks for a name, and updates the dialog as it is typed.
func NewConfirmation(dialog *parts.Dialog, name string) *Confirmation {
	c := &Confirmation{Entry: parts.NewEntry("", ""), name: name}
	hint := parts.NewText(look.Bad, "")
	c.Row = parts.Labelled(words.T("Confirm"), parts.Lines(parts.Strong(words.T("Type %q to go ahead", name)), c.Entry, hint))
	c.OnChanged = func(text string) {
		if strings.HasPrefix(name, text) {
			hint.SetText("")
		} else {
			hint.SetText(words.T("That is not the name. Letter case and spaces count."))
		}
		dialog.Update()
	}
	return c
}

// Matches is whether the name has been typed exactly.
func (c *Confirmation) Matches() bool { return c.Text == c.name }

// Boxed gives a grid in a dialog an edge, and room for some rows.
func Boxed(g *grid.Grid, rows int) fyne.CanvasObject {
	return parts.Pad(2, 1, parts.NewCard(look.Plain.Fill(), parts.Pad(1, 1, parts.Sized(0, g.HeightFor(rows), g))))
}

// RowsThatFit is how many rows a dialog's grid has room for, up to most, beside a height of other things.
func (d *Desk) RowsThatFit(most int, others float32) int {
	return max(3, min(most, int((d.Canvas.Size().Height-others)/grid.RowHeight)-2))
}

// Status shows an outcome, or a table's status in work on a project.
func Status(status string) grid.Cell {
	tone := look.Good
	switch status {
	case string(audit.OutcomeFailed):
		tone = look.Bad
	case string(audit.OutcomeRefused), string(audit.OutcomeUnknown):
		tone = look.Warn
	case string(audit.OutcomeNoOp), batch.StatusSkipped:
		tone = look.Muted
	}
	return grid.Toned(tone, words.Term(status))
}

// RowsMoved words what a change did to a table's rows, and leaves out what it did not do.
func RowsMoved(returned, vanished, changed int64) string {
	return words.Join(", ",
		words.Unless(returned == 0, words.N(returned, "%s row returned", "%s rows returned")),
		words.Unless(vanished == 0, words.N(vanished, "%s row removed", "%s rows removed")),
		words.Unless(changed == 0, words.N(changed, "%s row changed", "%s rows changed")))
}

// FolderField asks for a table's folder.
func FolderField(folder string) *parts.Field {
	return parts.NewField(words.T("Folder"), parts.NewEntry(words.T("Optional, as in finance/2026"), folder), nil)
}

// RowChange shows what happened to a row.
func RowChange(change browse.RowChange) grid.Cell {
	cell := grid.Cell{Text: words.Term(string(change)), Tone: look.Muted}
	switch change {
	case browse.RowAdded:
		cell.Tone, cell.Icon = look.Good, theme.ContentAddIcon()
	case browse.RowRemoved:
		cell.Tone, cell.Icon = look.Bad, theme.ContentRemoveIcon()
	case browse.RowChanged:
		cell.Tone, cell.Icon = look.Warn, theme.DocumentCreateIcon()
	}
	return cell
}

// When respells a typed date that is in the language's own order, so that app can read it.
func When(text string) string {
	text = strings.TrimSpace(text)
	if moment, isLocal := words.ParseDate(text); isLocal {
		return moment.Format(time.DateOnly)
	}
	return text
}
