package diffview

import (
	"context"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"

	"lookback/app/files"
	"lookback/app/reading"
	"lookback/gui/look"
	"lookback/gui/parts"
	"lookback/gui/words"
)

// actions are what the view offers.
type actions struct {
	next, previous, pickKey, leeway    *parts.Action
	sort, onlyChanged, columns, export *parts.Action
}

func (v *View) makeActions() {
	opened := func() bool { return v.listed.Diff != nil }
	hasRows := func() bool { return v.Grid.Rows() > 0 }
	v.next = &parts.Action{Label: words.T("Next change"), Key: fyne.KeyJ, When: hasRows, Do: func() { v.step(1) }}
	v.previous = &parts.Action{Label: words.T("Previous change"), Key: fyne.KeyJ, Shift: true, When: hasRows, Do: func() { v.step(-1) }}
	v.pickKey = &parts.Action{Label: words.T("Key…"), Icon: look.KeyIcon, When: opened, Do: v.askKey}
	v.leeway = &parts.Action{Key: fyne.KeyT, Shift: true, When: opened, On: func() bool { return !isExact(v.options) }, Do: v.askLeeway}
	v.sort = &parts.Action{Label: words.T("Sort by this column"), When: func() bool { return v.HasSelection() && v.Grid.Selected().Column > 0 },
		Do: func() { v.sortBy(v.Grid.Selected().Column) }}
	v.onlyChanged = &parts.Action{Label: words.T("Changed columns only"), On: func() bool { return v.changedOnly }, Do: func() {
		v.changedOnly = !v.changedOnly
		v.layOut()
		v.OnChange()
	}}
	v.columns = &parts.Action{Label: words.T("Columns…"), When: opened, Do: v.showColumns}
	v.export = &parts.Action{Label: words.T("Export…"), Icon: theme.DocumentSaveIcon(), Key: fyne.KeyE, When: opened, Do: v.askExport}
}

// Actions lists what the view offers to a menu.
func (v *View) Actions() []*parts.Action {
	return []*parts.Action{v.next, v.previous, v.filters.Find, v.filters.Toggle, v.sort, v.pickKey, v.leeway, v.onlyChanged, v.columns, v.export}
}

// ExportButton is for the owner's footer.
func (v *View) ExportButton() *parts.Button { return v.export.Button() }

func (v *View) cellMenu() []*fyne.MenuItem {
	group := &parts.Action{Label: words.T("Group by this column"), When: v.sort.When, Do: func() {
		v.groups.groupBy(v.Diff.Columns[v.lanes[v.Grid.Selected().Column].column].Name)
	}}
	return parts.Items(append([]*parts.Action{
		{Label: words.T("View value"), Do: func() { v.showValue(v.Grid.Selected()) }},
		{Label: words.T("Copy"), Do: v.Grid.Copy},
		v.sort, group,
	}, v.RowActions...)...)
}

func (v *View) askExport() {
	source, options, narrowing, filter := v.source, v.options, v.narrowing, v.filter
	v.Export(v.name+"-diff", files.DiffExportFormats, func(ctx context.Context, path string) (files.Exported, error) {
		// The export has a diff of its own, so that it outlives the view.
		whole, err := source(reading.AllowLargeTransfers(ctx), options)
		if err != nil {
			return files.Exported{}, err
		}
		defer whole.Close()
		part, err := whole.Narrow(ctx, narrowing)
		if err != nil {
			return files.Exported{}, err
		}
		defer part.Close()
		return v.App.Files.ExportDiff(ctx, part, files.DiffExportRequest{ExportRequest: files.ExportRequest{Path: path}, Filter: filter, Translate: words.Phrase})
	})
}
