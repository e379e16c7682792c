package gui

import (
	"fmt"
	"slices"

	"fyne.io/fyne/v2"

	"lookback/app/ask"
	"lookback/app/naming"
	"lookback/gui/asking"
	"lookback/gui/auditlog"
	"lookback/gui/help"
	"lookback/gui/importing"
	"lookback/gui/look"
	"lookback/gui/parts"
	"lookback/gui/project"
	"lookback/gui/words"
)

// UpdateMenu is for desk.Shell. It makes the menu again only if that would differ.
func (w *Window) UpdateMenu() {
	if w.page == nil {
		return
	}
	title, actions := w.page.Menu()
	items := parts.Items(actions...)
	state := fmt.Sprintf("%p %v %v", w.page, w.settings.Language, w.settings.Theme)
	for _, item := range items {
		state += fmt.Sprint(item.Label, item.Disabled, item.Checked)
	}
	if state == w.menuState {
		return
	}
	w.menuState = state
	menus := []*fyne.Menu{w.fileMenu(), w.viewMenu(), w.helpMenu()}
	if len(items) > 0 {
		menus = slices.Insert(menus, 1, fyne.NewMenu(title, items...))
	}
	for _, menu := range menus {
		for _, item := range menu.Items {
			if do := item.Action; do != nil && !item.IsQuit {
				item.Action = func() { w.unlessInDialog(do) }
			}
		}
	}
	w.window.SetMainMenu(fyne.NewMainMenu(menus...))
}

// unlessInDialog keeps shortcuts from acting on the page behind a dialog.
func (w *Window) unlessInDialog(do func()) {
	if w.desk.Canvas.Overlays().Top() == nil {
		do()
	}
}

func (w *Window) fileMenu() *fyne.Menu {
	items := parts.Items(
		&parts.Action{Label: words.T("Connect to a server…"), Key: fyne.KeyN, Do: func() { project.Connect(w.desk) }},
		&parts.Action{Label: words.T("New local project…"), Do: func() { project.NewLocal(w.desk) }},
		nil,
		&parts.Action{Label: words.T("Load a file or open a bundle…"), Key: fyne.KeyO, Do: w.pickAndLoad},
		&parts.Action{Label: words.T("Compare any two…"), Key: fyne.KeyM, Do: w.openCompare},
		&parts.Action{Label: words.T("Ask in SQL…"), Key: fyne.KeyM, Shift: true, Do: w.openSQL},
		&parts.Action{Label: words.T("Compare two files…"), Key: fyne.KeyO, Shift: true, Do: func() { asking.PickAndCompare(w.desk) }},
		nil,
		&parts.Action{Label: words.T("Check the workspace…"), Do: func() { auditlog.Check(w.desk) }},
		nil,
		&parts.Action{Label: words.T("Quit"), Key: fyne.KeyQ, Do: w.askToClose})
	items[len(items)-1].IsQuit = true
	return fyne.NewMenu(words.T("File"), items...)
}

func (w *Window) pickAndLoad() {
	importing.PickAndLoad(w.desk, naming.TableRef{Project: w.settings.Last.Project})
}

func (w *Window) openCompare() { asking.Compare(w.desk, ask.Side{Table: w.lastPlace}, ask.Side{}) }

func (w *Window) openSQL() { asking.SQL(w.desk, w.lastPlace) }

func (w *Window) openAudit() { w.OpenPage(auditlog.NewLog(w.desk, nil)) }

func (w *Window) viewMenu() *fyne.Menu {
	items := parts.Items(
		&parts.Action{Label: words.T("Find a table"), Key: fyne.KeyK, Do: w.tree.focusSearch},
		&parts.Action{Label: words.T("Audit log"), Key: fyne.KeyL, Do: w.openAudit},
		&parts.Action{Label: words.T("Notices"), Key: fyne.KeyI, Do: func() { auditlog.ShowNotices(w.desk) }},
		&parts.Action{Label: words.T("Refresh (F5)"), Do: w.Reload},
		nil)
	system := words.T("As the system")
	return fyne.NewMenu(words.T("View"), append(items,
		settingMenu(w, words.T("Theme"), &w.settings.Theme, []parts.Option[look.Mode]{
			{Label: system}, {Label: words.T("Light"), Value: look.Light}, {Label: words.T("Dark"), Value: look.Dark}}),
		settingMenu(w, words.T("Language"), &w.settings.Language, []parts.Option[words.Language]{
			{Label: system}, {Label: "English", Value: words.English}, {Label: "Português", Value: words.Portuguese}}))...)
}

func settingMenu[T comparable](w *Window, label string, setting *T, options []parts.Option[T]) *fyne.MenuItem {
	menu := fyne.NewMenu("")
	for _, option := range options {
		menu.Items = append(menu.Items, &fyne.MenuItem{Label: option.Label, Checked: *setting == option.Value, Action: func() {
			*setting = option.Value
			w.saveSettings()
			w.build()
		}})
	}
	return &fyne.MenuItem{Label: label, ChildMenu: menu}
}

func (w *Window) showHelp(section help.Section) { help.Show(w.desk, section, w.window.MainMenu()) }

func (w *Window) helpMenu() *fyne.Menu {
	return fyne.NewMenu(words.T("Help"), parts.Items(
		&parts.Action{Label: words.T("Guide (F1)"), Do: func() { w.showHelp(help.Guide) }},
		&parts.Action{Label: words.T("Glossary"), Do: func() { w.showHelp(help.Glossary) }},
		&parts.Action{Label: words.T("Shortcuts"), Do: func() { w.showHelp(help.Shortcuts) }},
		nil,
		&parts.Action{Label: words.T("Welcome"), Do: func() { w.OpenPage(newWelcome(w)) }},
		&parts.Action{Label: words.T("Open the demo"), Do: w.openDemo},
		&parts.Action{Label: words.T("About Lookback"), Do: func() {
			w.desk.Dialog("Lookback", parts.Narrow, parts.Tight(
				parts.Fact(words.T("Version"), w.options.Version), parts.Fact(words.T("Workspace"), w.desk.App.Workspace.Home))).Open(nil)
		}})...)
}
