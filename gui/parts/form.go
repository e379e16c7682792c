package parts

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"lookback/gui/look"
)

const labelWidth = 164

// Labelled puts a label on the left of a control, in line with the others of a form.
func Labelled(label string, control fyne.CanvasObject) *fyne.Container {
	return container.NewBorder(nil, nil, Sized(labelWidth, 0, Lines(Hint(label))), nil, Lines(control))
}

// Field is a labelled entry that says, beside itself, what is wrong with its text.
type Field struct {
	*Entry
	// Row is what goes on the screen.
	Row fyne.CanvasObject
	// OnEdit is told of each change to the text.
	OnEdit func()

	problem *Text
	check   func(text string) string
}

// NewField makes a field. check words what is wrong with a text, if anything is, and may be nil.
func NewField(label string, entry *Entry, check func(text string) string) *Field {
	f := &Field{Entry: entry, problem: NewText(look.Bad, ""), check: check}
	f.Row = Labelled(label, Lines(entry, f.problem))
	entry.OnChanged = func(string) {
		if f.problem.Visible() {
			f.Valid()
		}
		if f.OnEdit != nil {
			f.OnEdit()
		}
	}
	return f
}

// Complain says what is wrong with the text, until that changes.
func (f *Field) Complain(problem string) { f.problem.SetText(problem) }

// Valid checks the text, and shows the result.
func (f *Field) Valid() bool {
	problem := ""
	if f.check != nil {
		problem = f.check(f.Text)
	}
	f.Complain(problem)
	return problem == ""
}

// Valid checks every field, so that all that is wrong shows at once.
func Valid(fields ...*Field) bool {
	valid := true
	for _, field := range fields {
		valid = field.Valid() && valid
	}
	return valid
}

// Fact is a labelled text. It takes no room if the text is empty.
func Fact(label, text string) fyne.CanvasObject {
	fact := Labelled(label, Paragraph(text))
	SetVisible(fact, text != "")
	return fact
}
