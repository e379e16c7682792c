package table

import (
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"

	"lookback/app/browse"
	"lookback/app/change"
	"lookback/engines"
	"lookback/gui/actions"
	"lookback/gui/finding"
	"lookback/gui/parts"
	"lookback/gui/words"
)

// explorerActions are what the Data tab offers.
type explorerActions struct {
	columns, values, record                  *parts.Action
	hide, freeze, withHeaders, addUp         *parts.Action
	export, history, bisect, restore, revert *parts.Action
	vanished                                 *parts.Action
}

func (e *explorer) makeActions() {
	p := e.page
	opened := func() bool { return e.view != nil }
	onColumn := func() bool { return opened() && e.grid.Selected().Column > 0 }
	searchable := func() bool { return opened() && len(p.all) > 0 }
	inPast := func() bool { return opened() && e.request.Snapshot != "" && e.view.Snapshot != nil }

	e.columns = &parts.Action{Label: words.T("Columns…"), When: opened, Do: e.askColumns}
	e.record = e.aside.toggle(recordPane, parts.Action{Label: words.T("One record"), Key: fyne.KeyB})
	e.values = e.aside.toggle(valuesPane, parts.Action{Label: words.T("Commonest values"), Key: fyne.KeyB, Shift: true})
	e.hide = &parts.Action{Label: words.T("Hide this column"), When: func() bool { return onColumn() && len(e.shown) > 1 }, Do: func() {
		e.arrange(hiding(e.layout(), e.selectedColumn().Name))
	}}
	e.freeze = &parts.Action{Label: words.T("Freeze this column"), When: onColumn,
		On: func() bool { return onColumn() && slices.Contains(e.layout().Frozen, e.selectedColumn().Name) },
		Do: func() { e.arrange(freezing(e.layout(), e.selectedColumn().Name)) }}
	e.withHeaders = &parts.Action{Label: words.T("Copy with headers"), Key: fyne.KeyC, Shift: true,
		When: func() bool { return e.grid.Selected().Row >= 0 }, Do: func() { e.copySelection(true) }}
	e.addUp = &parts.Action{Label: words.T("Add up this column"), When: func() bool { return onColumn() && browse.CanSum(e.selectedColumn()) }, Do: e.addUpColumn}

	e.export = &parts.Action{Label: words.T("Export…"), Icon: theme.DocumentSaveIcon(), Key: fyne.KeyE, When: opened, Do: e.askExport}
	e.history = &parts.Action{Label: words.T("Row history"), Key: fyne.KeyY, Shift: true, When: searchable, Do: func() {
		e.chooseRow(func(search finding.Search) { finding.RowHistory(p.Desk, search) })
	}}
	e.bisect = &parts.Action{Label: words.T("When did this start?"), When: searchable, Do: func() { finding.Bisect(p.Desk, e.inquiry()) }}
	e.vanished = &parts.Action{Label: words.T("When did they vanish?"), When: searchable, Do: func() { finding.BisectGone(p.Desk, e.inquiry()) }}
	e.revert = &parts.Action{Label: words.T("Revert / Restore"), Key: fyne.KeyR, When: inPast, Do: func() { p.revertTo(*e.view.Snapshot) }}
	// Under a search, the filters choose more rows than are in sight.
	e.restore = &parts.Action{Label: words.T("Restore the filtered rows…"),
		When: func() bool {
			return inPast() && p.history.CanMend && len(e.request.Filters) > 0 && e.request.Search == ""
		},
		Do: func() {
			actions.RestoreRows(p.Desk, p.ref, *e.view.Snapshot, change.RestoreRowsRequest{Filters: e.request.Filters}, engines.ColumnNames(e.view.Columns))
		}}
}

func (e *explorer) Menu() (string, []*parts.Action) {
	goTo := &parts.Action{Label: words.T("Go to row"), Key: fyne.KeyG, Do: func() { e.page.Desk.Focus(e.goTo) }}
	return "", []*parts.Action{e.filters.Find, e.filters.Toggle, goTo, e.columns, e.record, e.values, e.withHeaders, e.history, e.bisect, e.vanished, e.restore, e.revert, e.export}
}

func (e *explorer) cellMenu() []*fyne.MenuItem {
	column, value, selected := e.selectedValue()
	onValue := func() bool { return selected }
	same := engines.FilterFor(column.Name, value)
	appeared := func(search finding.Search) {
		if !slices.Contains(search.Filters, same) {
			search.Filters = append(search.Filters, same)
		}
		finding.Bisect(e.page.Desk, search)
	}
	return parts.Items(
		&parts.Action{Label: words.T("View value"), When: onValue, Do: e.showValue},
		&parts.Action{Label: words.T("Copy"), Do: e.grid.Copy},
		e.withHeaders,
		&parts.Action{Label: words.T("Show only rows with this value"), When: onValue, Do: func() { e.filters.Add(same) }},
		nil,
		&parts.Action{Label: words.T("Sort by this column"), When: e.freeze.When, Do: func() { e.sortBy(e.grid.Selected().Column) }},
		e.values, e.addUp, e.freeze, e.hide,
		nil,
		e.history,
		&parts.Action{Label: words.T("When did this value appear?"), When: func() bool { return selected && e.bisect.When() }, Do: func() { e.chooseRow(appeared) }},
		e.restore)
}
