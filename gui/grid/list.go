package grid

import (
	"fyne.io/fyne/v2/theme"

	"lookback/gui/look"
)

// Field is a column of a List, with the way to show an item in it.
type Field[T any] struct {
	Column
	Cell func(item T) Cell
}

// TextField is a column of plain text that is as wide as it needs to be.
func TextField[T any](title string, text func(item T) string) Field[T] {
	return Field[T]{Column{Title: title}, func(item T) Cell { return Cell{Text: text(item)} }}
}

// NumberField is a TextField that is aligned right.
func NumberField[T any](title string, text func(item T) string) Field[T] {
	field := TextField(title, text)
	field.Right = true
	return field
}

// WideField is a TextField that takes the room left over.
func WideField[T any](title string, text func(item T) string) Field[T] {
	field := TextField(title, text)
	field.Width, field.Stretch = 140, true
	return field
}

// IfRoom makes the field one that is left out when the columns do not all fit.
func (f Field[T]) IfRoom() Field[T] {
	f.Spare = true
	return f
}

// List is a grid of items that are all in memory, one to a row.
type List[T any] struct {
	*Grid
	Items  []T
	fields []Field[T]
}

// NewList makes an empty list. Put its Grid on the screen.
func NewList[T any](fields ...Field[T]) *List[T] {
	l := &List[T]{fields: fields}
	l.Grid = New(OneRow, func(at Position) Cell { return fields[at.Column].Cell(l.Items[at.Row]) })
	l.SetItems(nil)
	return l
}

// SetItems replaces the items.
func (l *List[T]) SetItems(items []T) {
	columns := make([]Column, len(l.fields))
	for i, field := range l.fields {
		columns[i] = field.Column
	}
	l.Items, l.rows = items, int64(len(items))
	l.SetColumns(columns...)
	l.SetRows(l.rows)
	l.Fit()
}

// Item is the selected item.
func (l *List[T]) Item() (item T, selected bool) {
	if l.cursor.Row < 0 {
		return item, false
	}
	return l.Items[l.cursor.Row], true
}

// OnOpen says what a double click or Enter does with an item.
func (l *List[T]) OnOpen(open func(item T)) {
	l.OnActivate = func(at Position) { open(l.Items[at.Row]) }
}

// Toned is a cell whose tone is also shown by its sign.
func Toned(tone look.Tone, text string) Cell { return Cell{Text: text, Tone: tone, Icon: tone.Icon()} }

// Tick is a cell with a check box.
func Tick(on bool) Cell {
	if on {
		return Cell{Icon: theme.CheckButtonCheckedIcon(), Tone: look.Accent}
	}
	return Cell{Icon: theme.CheckButtonIcon(), Tone: look.Muted}
}
