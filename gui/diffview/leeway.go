package diffview

import (
	"cmp"
	"slices"
	"strings"

	"fyne.io/fyne/v2"

	"lookback/app/browse"
	"lookback/app/lists"
	"lookback/engines"
	"lookback/gui/desk"
	"lookback/gui/finding"
	"lookback/gui/parts"
	"lookback/gui/words"
)

func isExact(options browse.DiffOptions) bool {
	return len(options.Tolerances)+len(options.Renames)+len(options.Where) == 0 && !options.IgnoreCase
}

func leewayLabel(options browse.DiffOptions) string {
	if isExact(options) {
		return words.T("Tolerance…")
	}
	return words.T("Not exact…")
}

// askLeeway asks what may differ and still pass.
func (v *View) askLeeway() {
	var shared []browse.DiffColumn
	var filterable []engines.Column
	for i, typed := range v.Diff.TableColumns() {
		if column := v.Diff.Columns[i]; column.InBefore() && column.InAfter() {
			shared, filterable = append(shared, column), append(filterable, typed)
		}
	}
	tolerances := newTolerances(v.options.Tolerances, lists.Where(shared, func(c browse.DiffColumn) bool { return c.Numeric && !c.Key && !c.Ignored }))
	ignoreCase := parts.NewCheck(words.T("Ignore letter case"), v.options.IgnoreCase, nil)
	renames := newRenames(v.options.Renames, v.Diff.Columns)
	where := finding.NewFilters(func() {})
	where.SetColumns(filterable)
	where.Add(v.options.Where...)

	dialog := v.Dialog(words.T("What may differ"), parts.Medium+60,
		parts.Hint(words.T("The result counts all that this lets pass.")),
		tolerances.content, parts.Labelled(words.T("Text"), ignoreCase), renames.content,
		parts.Labelled(words.T("Only rows where"), where.Content))
	tolerances.dialog = dialog
	dialog.Ask(words.T("Compare"), func() {
		if !parts.Valid(tolerances.fields...) || !where.AddPending() {
			return
		}
		dialog.Close()
		v.options.Tolerances, v.options.IgnoreCase = tolerances.typed(), ignoreCase.Checked
		v.options.Renames, v.options.Where = renames.chosen(), where.List
		v.open()
	}, lists.Map(tolerances.fields, func(f *parts.Field) *parts.Entry { return f.Entry })...)
	dialog.Open(tolerances.fields[0].Entry)
}

// tolerances has a field for all numbers, and one for each column that was given its own.
type tolerances struct {
	content, rows *fyne.Container
	dialog        *parts.Dialog
	columns       []string
	fields        []*parts.Field
}

func newTolerances(given []browse.Tolerance, numeric []browse.DiffColumn) *tolerances {
	t := &tolerances{rows: parts.Column()}
	t.field("")
	for _, tolerance := range given {
		t.field(tolerance.Column).SetText(words.Stored(tolerance.Amount) + map[bool]string{true: "%"}[tolerance.Percent])
	}
	add := parts.MenuButton(words.T("For one column"), func() []*fyne.MenuItem {
		return lists.Map(numeric, func(column browse.DiffColumn) *fyne.MenuItem {
			return fyne.NewMenuItem(column.Name, func() {
				entry := t.field(column.Name).Entry
				entry.OnSubmitted = t.fields[0].OnSubmitted
				t.dialog.Refresh()
				t.dialog.Focus(entry)
			})
		})
	})
	parts.SetEnabled(len(numeric) > 0, add)
	t.content = parts.Column(t.rows, parts.Labelled("", parts.Row(add)))
	return t
}

func (t *tolerances) field(column string) *parts.Field {
	if i := slices.Index(t.columns, column); i >= 0 {
		return t.fields[i]
	}
	example := words.T("such as %s or %s", words.Stored("0.01"), words.Stored("0.5")+"%")
	check := func(text string) string {
		if _, err := readTolerance(text); err != nil {
			return words.T("Write an amount or a share, %s.", example)
		}
		return ""
	}
	field := parts.NewField(cmp.Or(parts.Shorten(column), words.T("Numbers, by up to")), parts.NewEntry(example, ""), desk.Optional(check))
	t.columns, t.fields = append(t.columns, column), append(t.fields, field)
	t.rows.Add(field.Row)
	return field
}

func readTolerance(text string) (browse.Tolerance, error) {
	amount, _, isShare := strings.Cut(text, "%")
	return browse.ParseTolerance(words.Typed(strings.TrimSpace(amount)) + map[bool]string{true: "%"}[isShare])
}

func (t *tolerances) typed() (typed []browse.Tolerance) {
	for i, field := range t.fields {
		if tolerance, err := readTolerance(field.Text); err == nil {
			tolerance.Column = cmp.Or(tolerance.Column, t.columns[i])
			typed = append(typed, tolerance)
		}
	}
	return typed
}

// renames offers a partner for each column that only the earlier side has.
type renames struct {
	content *fyne.Container
	olds    []string
	news    []*parts.Choice[string]
}

func newRenames(given []browse.Rename, columns []browse.DiffColumn) *renames {
	r, pairs := &renames{content: parts.Column()}, slices.Clone(given)
	options := []parts.Option[string]{{Label: words.T("is not compared")}}
	offer := func(name string) {
		options = append(options, parts.Option[string]{Label: words.T("is now %s", name), Value: name})
	}
	for _, rename := range given {
		offer(rename.New)
	}
	for _, column := range columns {
		switch column.Status {
		case browse.ColumnAdded:
			offer(column.Name)
		case browse.ColumnRemoved:
			pairs = append(pairs, browse.Rename{Old: column.Name})
		}
	}
	parts.SetVisible(r.content, len(options) > 1 && len(pairs) > 0)
	for _, pair := range pairs {
		choice := parts.NewChoice(options...)
		choice.Choose(pair.New)
		r.olds, r.news = append(r.olds, pair.Old), append(r.news, choice)
		r.content.Add(parts.Labelled(words.T("Column %q", parts.Shorten(pair.Old)), parts.Row(choice)))
	}
	return r
}

func (r *renames) chosen() (chosen []browse.Rename) {
	for i, choice := range r.news {
		if name := choice.Value(); name != "" {
			chosen = append(chosen, browse.Rename{Old: r.olds[i], New: name})
		}
	}
	return chosen
}
