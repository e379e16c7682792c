// Package finding chooses rows, and finds out when they changed.
package finding

import (
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"

	"lookback/engines"
	"lookback/gui/look"
	"lookback/gui/parts"
	"lookback/gui/words"
)

// Filters edits a list of filters.
type Filters struct {
	// Content is what goes on the screen.
	Content fyne.CanvasObject
	// Value is where a filter's value is typed.
	Value *parts.Entry
	List  []engines.Filter

	// editor is the part of Content in which a filter is made.
	editor  fyne.CanvasObject
	changed func()
	columns []engines.Column
	column  *parts.Choice[string]
	op      *parts.Choice[engines.Op]
	chips   *fyne.Container
	problem *parts.Text
}

// NewFilters makes an editor with no columns yet.
func NewFilters(changed func()) *Filters {
	f := &Filters{changed: changed, Value: parts.NewEntry(words.T("Value"), ""), column: parts.NewChoice[string](), chips: parts.Flow(), problem: parts.NewText(look.Bad, "")}
	var ops []parts.Option[engines.Op]
	for _, op := range engines.Ops {
		ops = append(ops, parts.Option[engines.Op]{Label: opLabel(op), Value: op})
	}
	f.op = parts.NewChoice(ops...)
	f.op.OnPick = func(op engines.Op) { parts.SetEnabled(op.TakesValue(), f.Value) }
	f.Value.OnSubmitted = func(string) { f.addTyped() }
	f.Value.OnChanged = func(string) { f.problem.SetText("") }
	add := parts.NewButton(words.T("Add filter"), look.FilterIcon, f.addTyped)
	f.chips.Hide()
	f.column.MaxWidth = 160
	f.editor = parts.Flow(f.column, f.op, parts.Sized(140, 0, f.Value), add)
	f.Content = parts.Column(f.editor, f.problem, f.chips)
	return f
}

// SetColumns says which columns can be filtered.
func (f *Filters) SetColumns(columns []engines.Column) {
	f.columns = columns
	names, chosen := engines.ColumnNames(columns), f.column.Value()
	if len(names) > 0 && !slices.Contains(names, chosen) {
		chosen = names[0]
	}
	f.column.Offer(parts.Names(names...), chosen)
}

// Aim chooses the column of the next filter.
func (f *Filters) Aim(column string) { f.column.Choose(column) }

func (f *Filters) addTyped() {
	filter := engines.Filter{Column: f.column.Value(), Op: f.op.Value()}
	if filter.Op.TakesValue() {
		filter.Value = f.Value.Text
	}
	if f.isOnNumbers(filter) {
		filter.Value = words.Typed(filter.Value)
	}
	if _, _, err := filter.Bind(f.columns); err != nil {
		f.problem.SetText(words.Error(err))
		return
	}
	f.Value.SetText("")
	f.Add(filter)
}

// AddPending adds a filter that was typed and not yet added, and says whether none is left waiting.
func (f *Filters) AddPending() bool {
	if f.Value.Text != "" {
		f.addTyped()
	}
	return f.Value.Text == ""
}

// Add adds filters.
func (f *Filters) Add(filters ...engines.Filter) { f.set(slices.Concat(f.List, filters)) }

func (f *Filters) set(list []engines.Filter) {
	f.List = list
	chips := make([]fyne.CanvasObject, len(list))
	for i, filter := range list {
		chips[i] = parts.NewButton(f.describe(filter), theme.CancelIcon(), func() { f.set(slices.Concat(list[:i], list[i+1:])) })
	}
	parts.SetVisible(f.chips, len(list) > 0)
	parts.Replace(f.chips, chips...)
	f.changed()
}

func (f *Filters) isOnNumbers(filter engines.Filter) bool {
	position, err := engines.FindColumn(f.columns, filter.Column)
	return err == nil && f.columns[position].Numeric()
}

func (f *Filters) describe(filter engines.Filter) string {
	if f.isOnNumbers(filter) {
		filter.Value = words.Stored(filter.Value)
	}
	if filter.Value == "" && filter.Op.TakesValue() {
		filter.Value = words.T("(empty)")
	}
	return words.Join(" ", parts.Shorten(filter.Column), opLabel(filter.Op), parts.Shorten(filter.Value))
}

func opLabel(op engines.Op) string {
	switch op {
	case engines.Contains:
		return words.T("contains")
	case engines.IsNull:
		return words.T("is NULL")
	case engines.IsNotNull:
		return words.T("is not NULL")
	}
	return string(op)
}
