// Package gui is Lookback's desktop app. This package is the window: the tree, the menus and the status bar.
// The screens are in its sub-packages, and every rule is in app.
package gui

import (
	"cmp"
	"context"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"

	"lookback/app"
	"lookback/app/audit"
	"lookback/app/change"
	"lookback/app/health"
	"lookback/app/naming"
	"lookback/app/source"
	"lookback/gui/desk"
	"lookback/gui/help"
	"lookback/gui/importing"
	"lookback/gui/look"
	"lookback/gui/parts"
	"lookback/gui/project"
	"lookback/gui/table"
	"lookback/gui/task"
	"lookback/gui/words"
)

// Options say how a window starts.
type Options struct {
	Version string
	// Demo opens on the sample project, and makes it if need be.
	Demo bool
	// Post runs a function on the window's thread. It is fyne.Do, except in tests.
	Post func(func())
	// Poll is how often the workspace is checked for changes by other programs.
	Poll time.Duration
}

// Window is the app's one window, and the desk.Shell of its screens.
type Window struct {
	desk     *desk.Desk
	window   fyne.Window
	options  Options
	settings settings

	tree     *tree
	status   *statusBar
	outcome  parts.Banner
	pageArea *fyne.Container
	page     desk.Page
	// lastPlace is the project or table that was open last, even if another kind of page is now.
	lastPlace naming.TableRef
	// menuState is what the menu was last made from.
	menuState string
	// stale is whether the workspace has changed since it was last read.
	stale     bool
	passwords passwords
}

// New fills a window with a workspace, and starts to read it. Call Stop before closing the workspace.
func New(ctx context.Context, window fyne.Window, workspace *app.App, options Options) *Window {
	w := &Window{window: window, options: options, settings: loadSettings(workspace.Workspace.Home)}
	runner := task.NewRunner(audit.WithCaller(ctx, audit.Caller{Via: "gui"}), options.Post)
	w.desk = &desk.Desk{App: workspace, Canvas: window.Canvas(), Tasks: runner, Shell: w}
	if w.settings.Layouts == nil {
		w.settings.Layouts = map[string]desk.Layout{}
	}
	w.desk.Layouts, w.desk.Asked = w.settings.Layouts, &w.settings.Asked
	window.SetPadded(false)
	window.SetCloseIntercept(w.askToClose)
	window.SetOnDropped(func(_ fyne.Position, dropped []fyne.URI) {
		paths := make([]string, len(dropped))
		for i, uri := range dropped {
			paths[i] = uri.Path()
		}
		w.Drop(paths...)
	})
	window.Canvas().SetOnTypedKey(w.typedKey)
	w.build()
	window.Resize(w.settings.size())
	if options.Demo {
		w.openDemo()
	}
	w.watch()
	return w
}

// build makes everything in the window, in the language and colours of the settings.
func (w *Window) build() {
	w.settings.apply()
	if w.tree != nil {
		w.tree.reading.Drop()
	}
	w.tree, w.status, w.outcome, w.pageArea = newTree(w), newStatusBar(w.desk), parts.NewBanner(), container.NewStack()
	split := container.NewHSplit(w.tree.content, parts.Undemanding(fyne.NewSquareSize(400), parts.Fill(w.pageArea, w.outcome.Container, w.pageArea)))
	split.Offset = 0.18
	w.window.SetContent(parts.Undemanding(leastSize, parts.Fill(split, split, w.status.content)))
	switch last := w.settings.Last; {
	case last.Name != "":
		w.OpenTable(last)
	case last.Project != "":
		w.OpenProject(last.Project)
	default:
		w.OpenPage(newWelcome(w))
	}
	w.tree.reload()
	w.status.reload()
}

// Stop remembers the window's state, and ends its work.
func (w *Window) Stop() {
	w.page.Close()
	w.desk.Tasks.Stop()
	w.saveSettings()
}

// Busy is whether any work is under way.
func (w *Window) Busy() bool { return len(w.desk.Tasks.Running()) > 0 }

// Drop takes files that were dropped on the window.
func (w *Window) Drop(paths ...string) { importing.Open(w.desk, w.settings.Last, paths...) }

// OpenProject is for desk.Shell.
func (w *Window) OpenProject(name string) {
	w.open(project.New(w.desk, name), naming.TableRef{Project: name})
}

// OpenTable is for desk.Shell.
func (w *Window) OpenTable(ref naming.TableRef) { w.open(table.New(w.desk, ref), ref) }

// OpenFinding is for desk.Shell.
func (w *Window) OpenFinding(ref naming.TableRef, finding health.Finding) {
	page := table.New(w.desk, ref)
	w.open(page, ref)
	page.ShowFinding(finding)
}

// OpenDiff is for desk.Shell.
func (w *Window) OpenDiff(ref naming.TableRef, from, to string) {
	page := table.New(w.desk, ref)
	w.open(page, ref)
	page.ShowDiff(from, to)
}

// Changed is for desk.Shell.
func (w *Window) Changed(ref naming.TableRef, made change.Change) {
	if page, isTable := w.page.(*table.Page); isTable {
		page.ShowResult(ref, made)
	}
}

// OpenPage is for desk.Shell.
func (w *Window) OpenPage(page desk.Page) { w.open(page, naming.TableRef{}) }

func (w *Window) open(page desk.Page, place naming.TableRef) {
	if w.page != nil {
		w.page.Close()
	}
	w.page, w.settings.Last = page, place
	w.lastPlace = cmp.Or(place, w.lastPlace)
	w.outcome.Clear()
	parts.Replace(w.pageArea, page.Content())
	w.tree.reveal(place)
	w.window.SetTitle(words.Join(" – ", words.Join(" / ", place.Project, place.Name), "Lookback"))
	page.Reload()
	page.Focus()
	w.UpdateMenu()
}

// FocusPage is for desk.Shell.
func (w *Window) FocusPage() { w.page.Focus() }

// Reload is for desk.Shell.
func (w *Window) Reload() {
	w.tree.reload()
	w.status.reload()
	w.page.Reload()
}

// Tell is for desk.Shell.
func (w *Window) Tell(tone look.Tone, text string, buttons ...fyne.CanvasObject) {
	w.outcome.Say(tone, text, append(buttons, parts.NewButton("", theme.CancelIcon(), w.outcome.Clear).Quiet())...)
}

// Reached is for desk.Shell.
func (w *Window) Reached(project string, freshness source.Freshness) {
	w.tree.offline[project] = freshness.Offline
	w.tree.reload()
	w.status.reload()
}

// Assessed is for desk.Shell.
func (w *Window) Assessed(report health.Report) {
	for _, table := range report.Tables {
		w.tree.statuses[naming.TableRef{Project: report.Project, Name: table.Name}] = table.Status
	}
	w.Reached(report.Project, report.Freshness)
}

func (w *Window) typedKey(event *fyne.KeyEvent) {
	dialog, inDialog := w.desk.Canvas.Overlays().Top().(*parts.Dialog)
	switch {
	case event.Name == fyne.KeyEscape && inDialog:
		dialog.Close()
	case event.Name == fyne.KeyEscape:
		w.page.Focus()
	case event.Name == fyne.KeyPageUp && inDialog:
		dialog.Page(-1)
	case event.Name == fyne.KeyPageDown && inDialog:
		dialog.Page(1)
	case event.Name == fyne.KeyF1 && !inDialog:
		w.showHelp(help.Guide)
	case event.Name == fyne.KeyF5:
		w.Reload()
	}
}

func (w *Window) askToClose() {
	quit := func() {
		w.settings.Width, w.settings.Height = w.window.Canvas().Size().Components()
		w.window.Close()
	}
	if !w.desk.Tasks.Changing() {
		quit()
		return
	}
	dialog := w.desk.Dialog(words.T("A change is still running"), parts.Narrow,
		parts.Paragraph(words.T("Quitting stops it. If its outcome is not known by then, Lookback finds that out the next time it opens.")))
	dialog.AskDanger(words.T("Stop it and quit"), quit)
	dialog.Dismiss.SetText(words.T("Keep working"))
	dialog.Open(nil)
}
