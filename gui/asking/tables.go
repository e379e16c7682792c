package asking

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"

	"lookback/app/ask"
	"lookback/app/lists"
	"lookback/app/naming"
	"lookback/engines"
	"lookback/gui/desk"
	"lookback/gui/grid"
	"lookback/gui/parts"
	"lookback/gui/task"
	"lookback/gui/words"
)

func (p *sqlPage) setTables(tables []desk.AskedTable) {
	p.tables = tables
	chips := make([]fyne.CanvasObject, len(tables))
	for i, table := range tables {
		what := filepath.Base(table.Path)
		if !table.IsFile() {
			what = words.Facts(table.Table.String(), table.When)
		}
		label := parts.Shorten(table.Name) + " = " + what
		chips[i] = parts.NewButton(label, theme.CancelIcon(), func() { p.setTables(slices.Concat(tables[:i], tables[i+1:])) })
	}
	parts.SetVisible(p.chips, len(tables) > 0)
	parts.Replace(p.chips, chips...)
	p.content.Refresh()
}

func namedOf(tables []desk.AskedTable) []ask.Named {
	return lists.Map(tables, func(table desk.AskedTable) ask.Named { return table.Named })
}

// askTable gives a name to a snapshot or a file, from any project.
func (p *sqlPage) askTable() {
	name := parts.NewField(words.T("Name in SQL"), parts.NewEntry(words.T("such as %s", `"old"`), ""), desk.Checked(naming.Check))
	var dialog *parts.Dialog
	picker := newSidePicker(p.Desk, ask.Side{Table: naming.TableRef{Project: p.project.Value()}}, func() { dialog.Update() })
	dialog = p.Dialog(words.T("Add a table"), parts.Medium+80, parts.Labelled(words.T("Rows of"), picker.content), name.Row)
	dialog.Ready, dialog.OnClose = picker.isChosen, picker.close
	dialog.Ask(words.T("Add"), func() {
		if !name.Valid() {
			return
		}
		dialog.Close()
		added := desk.AskedTable{Named: ask.Named{Name: strings.TrimSpace(name.Text), Side: picker.side}}
		if added.Snapshot != "" {
			added.When = picker.when.describe()
		}
		others := lists.Where(p.tables, func(other desk.AskedTable) bool { return !strings.EqualFold(other.Name, added.Name) })
		p.setTables(append(others, added))
	}, name.Entry)
	dialog.Open(picker.project)
}

// showNames lists the tables that a statement can read, each with its columns, and types the one that is picked.
func (p *sqlPage) showNames() {
	tables := grid.NewList(grid.WideField(words.T("Table"), func(table ask.Named) string { return table.Name }))
	columns := grid.NewList(grid.WideField(words.T("Column"), func(c engines.Column) string { return c.Name }), grid.TextField(words.T("Type"), engines.Column.TypeName))
	dialog := p.Dialog(words.T("Insert a name"), parts.Medium, container.NewGridWithColumns(2, desk.Boxed(tables.Grid, 10), desk.Boxed(columns.Grid, 10)))
	var slot task.Slot
	var picked string
	tables.OnSelect = func() {
		table, _ := tables.Item()
		picked = table.Name
		columns.Reset(0)
		columns.SetItems(nil)
		work := func(ctx context.Context) ([]engines.Column, error) { return p.App.Ask.Columns(ctx, table.Side) }
		desk.Prepare(p.Desk, dialog, &slot, words.T("Reading"), work, columns.SetItems)
	}
	columns.OnSelect = func() {
		column, _ := columns.Item()
		picked = column.Name
	}
	dialog.Ready = func() bool { return picked != "" }
	dialog.Ask(words.T("Insert"), func() {
		dialog.Close()
		p.Focus()
		for _, letter := range ask.Identifier(picked) {
			p.editor.TypedRune(letter)
		}
	})
	tables.OnActivate = func(grid.Position) { dialog.Confirm.Tapped(nil) }
	columns.OnActivate = tables.OnActivate
	dialog.Open(tables.Grid)
	project := p.project.Value()
	desk.Prepare(p.Desk, dialog, &slot, words.T("Reading"), tableNames(p.Desk, project), func(names []string) {
		tables.SetItems(slices.Concat(namedOf(p.tables), lists.Map(names, func(name string) ask.Named {
			return ask.Named{Name: name, Side: ask.Side{Table: naming.TableRef{Project: project, Name: name}}}
		})))
		tables.SelectRow(0)
	})
}
