package parts

import "fyne.io/fyne/v2"

// NewEditor makes an entry for several lines of code.
func NewEditor(placeholder, text string) *Entry {
	e := NewEntry(placeholder, text)
	e.MultiLine, e.Wrapping, e.TextStyle.Monospace = true, fyne.TextWrapWord, true
	return e
}

// AcceptsTab is for Fyne. Tab leads out of an editor too, or the keyboard would be caught there.
func (e *Entry) AcceptsTab() bool { return false }
