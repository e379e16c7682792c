package desk

import (
	"lookback/gui/look"
	"lookback/gui/parts"
	"lookback/gui/words"
)

// LateConfirmation is a name that a dialog asks for only once its work has been refused for the lack of it, as when a
// hold turns out to be a colleague's.
type LateConfirmation struct {
	dialog *parts.Dialog
	typed  *Confirmation
}

// NewLateConfirmation takes over a dialog's foot. Nothing shows yet.
func NewLateConfirmation(dialog *parts.Dialog) *LateConfirmation {
	return &LateConfirmation{dialog: dialog}
}

// Text is what has been typed, if anything was asked for.
func (c *LateConfirmation) Text() string {
	if c.typed == nil {
		return ""
	}
	return c.typed.Text
}

// Ask shows a refusal, and asks for the name. It is false if the dialog has been closed.
func (c *LateConfirmation) Ask(name string, refusal error) bool {
	dialog := c.dialog
	if dialog.Closed() {
		return false
	}
	c.typed = NewConfirmation(dialog, name)
	c.typed.OnSubmitted = func(string) { dialog.Confirm.Tapped(nil) }
	parts.Replace(dialog.Foot, parts.Note(look.Warn, words.Error(refusal)), c.typed.Row)
	dialog.Update()
	dialog.Focus(c.typed.Entry)
	return true
}
