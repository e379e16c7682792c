// Package desk is what every screen shares: the workspace, the window, and the ways to run work and report on it.
package desk

import (
	"context"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"

	"lookback/app"
	"lookback/app/ask"
	"lookback/app/change"
	"lookback/app/files"
	"lookback/app/health"
	"lookback/app/history"
	"lookback/app/keep"
	"lookback/app/naming"
	"lookback/app/source"
	"lookback/engines/errs"
	"lookback/gui/look"
	"lookback/gui/parts"
	"lookback/gui/task"
	"lookback/gui/words"
)

// Desk is handed to each screen.
type Desk struct {
	App    *app.App
	Canvas fyne.Canvas
	Tasks  *task.Runner
	Shell
	// Folder is where a file was last picked.
	Folder string
	// Layouts are remembered from one run to the next, by table.
	Layouts map[string]Layout
	// Asked is remembered too, the latest first.
	Asked *[]Asked

	copying task.Slot
}

// Layout is how a person has arranged a table's columns.
type Layout struct {
	Hidden []string `json:"hidden,omitempty"`
	// Frozen columns come first, and stay put when the rest scroll.
	Frozen []string `json:"frozen,omitempty"`
}

// Asked is a statement in the history of the SQL page, with its tables.
type Asked struct {
	Time      time.Time    `json:"time"`
	Statement string       `json:"statement"`
	Project   string       `json:"project,omitempty"`
	At        string       `json:"at,omitempty"`
	Tables    []AskedTable `json:"tables,omitempty"`
}

// AskedTable is a table that was added to a statement, with the time of its snapshot if it names one.
type AskedTable struct {
	ask.Named
	When string `json:"when,omitempty"`
}

// Shell is the window around the screens.
type Shell interface {
	OpenProject(name string)
	OpenTable(ref naming.TableRef)
	// OpenFinding opens a table on the rows that show a finding.
	OpenFinding(ref naming.TableRef, finding health.Finding)
	// OpenDiff opens a table on the diff of two snapshots.
	OpenDiff(ref naming.TableRef, from, to string)
	// Changed is told of a change in place, before the page is read again.
	Changed(ref naming.TableRef, made change.Change)
	OpenPage(page Page)
	FocusPage()
	// Reload reads everything in sight again.
	Reload()
	// UpdateMenu is called when a page's actions may have come on or gone off.
	UpdateMenu()
	// Tell shows the outcome of some work above the page, until the next page or outcome.
	Tell(tone look.Tone, text string, buttons ...fyne.CanvasObject)
	// Reached records whether a project's server answered.
	Reached(project string, freshness source.Freshness)
	// Assessed records a project's health, for the marks in the tree.
	Assessed(report health.Report)
}

// Page fills the window beside the tree.
type Page interface {
	Content() fyne.CanvasObject
	// Menu gives the page's own menu, or no actions.
	Menu() (title string, actions []*parts.Action)
	// Reload is called when the page opens, and whenever what it shows may have changed.
	Reload()
	// Focus gives the page the keyboard.
	Focus()
	// Close drops the page's reads.
	Close()
}

// Focus gives a control the keyboard, unless a dialog has it.
func (d *Desk) Focus(control fyne.Focusable) {
	if d.Canvas.Overlays().Top() == nil {
		d.Canvas.Focus(control)
	}
}

// Dialog makes a dialog in the window.
func (d *Desk) Dialog(title string, width float32, body ...fyne.CanvasObject) *parts.Dialog {
	dialog := parts.NewDialog(d.Canvas, title, width, body...)
	dialog.GiveBack = d.FocusPage
	return dialog
}

// Problem says in a banner what went wrong, with a way to try again. No error clears the banner.
func Problem(banner parts.Banner, err error, again func()) {
	if err == nil {
		banner.Clear()
		return
	}
	tone, text := Explain(err)
	banner.Say(tone, text, parts.NewButton(words.T("Try again"), theme.ViewRefreshIcon(), again))
}

// Explain words an error. Stopping work is not a failure.
func Explain(err error) (look.Tone, string) {
	if errs.Is(err, errs.Cancelled) {
		return look.Muted, words.T("Stopped before it finished.")
	}
	return look.Bad, words.Error(err)
}

// Offline words a result that did not come from the server, or nothing for one that did.
func Offline(freshness source.Freshness) string {
	switch {
	case !freshness.Offline:
		return ""
	case freshness.SeenAt.IsZero():
		return words.Join(" ", words.T("Offline."), words.Sentence(freshness.OfflineReason))
	}
	seen := words.T("Offline: this is what was last seen, %s (%s).", words.Age(freshness.SeenAt), words.Moment(freshness.SeenAt.Truncate(time.Second)))
	return words.Join(" ", seen, words.Sentence(freshness.OfflineReason))
}

// LastSeen is Offline in one sentence, for a banner. Its buttons give the reason, and try again.
func (d *Desk) LastSeen(freshness source.Freshness, again func()) (text string, buttons []fyne.CanvasObject) {
	if !freshness.Offline {
		return "", nil
	}
	if text = words.T("Offline."); !freshness.SeenAt.IsZero() {
		text = words.T("Offline: this is what was last seen, %s.", words.Age(freshness.SeenAt))
	}
	why := func() { d.Dialog(words.T("Why?"), parts.Narrow, parts.Paragraph(Offline(freshness))).Open(nil) }
	return text, []fyne.CanvasObject{parts.NewButton(words.T("Why?"), nil, why), parts.NewButton(words.T("Try again"), theme.ViewRefreshIcon(), again)}
}

// Release closes something in the background, since that may wait for a read.
func (d *Desk) Release(open interface{ Close() }) { d.Tasks.Go(func(context.Context) { open.Close() }) }

// Brief names a snapshot by its time.
func Brief(s history.Brief) string { return words.Moment(s.CreatedAt) }

// Header is the top of a page: its name, then badges and buttons on the right.
func Header(title *parts.Text, right ...fyne.CanvasObject) fyne.CanvasObject {
	return parts.Bar(parts.Spread(title.Clipped(), right...))
}

// LockBadge marks a locked project.
func LockBadge() fyne.CanvasObject {
	badge := parts.Badge(look.Warn, look.LockIcon, words.T("locked"))
	badge.Hide()
	return badge
}

// HistorySize writes what a table's history takes, and marks an estimate.
func HistorySize(storage keep.Storage) string {
	if storage.Estimated {
		return "~" + words.Size(storage.HistoryBytes)
	}
	return words.Size(storage.HistoryBytes)
}

// Export asks where to save a file, writes it in the background, and tells of the result.
func (d *Desk) Export(name string, formats []string, write func(ctx context.Context, path string) (files.Exported, error)) {
	d.PickTarget(words.T("Export"), name, formats, func(path string) { d.ExportTo(path, write) })
}

// ExportTo is Export to a path that has been picked.
func (d *Desk) ExportTo(path string, write func(ctx context.Context, path string) (files.Exported, error)) {
	Change(d, words.T("Exporting"), func(ctx context.Context) (files.Exported, error) { return write(ctx, path) }, func(result files.Exported) {
		d.Tell(look.Good, words.Join("\n", words.T("Exported %s to %s.", words.Rows(result.Rows), path), words.Sentences(result.Notes...)))
	})
}
