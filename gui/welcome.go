package gui

import (
	"context"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"

	"lookback/app/demo"
	"lookback/assets"
	"lookback/gui/asking"
	"lookback/gui/desk"
	"lookback/gui/look"
	"lookback/gui/parts"
	"lookback/gui/project"
	"lookback/gui/words"
)

// welcome is the page of a first run.
type welcome struct {
	desk    *desk.Desk
	content fyne.CanvasObject
	demo    *parts.Button
}

func newWelcome(w *Window) *welcome {
	offer := func(title, text string, buttons ...fyne.CanvasObject) fyne.CanvasObject {
		return parts.NewCard(look.Surface, parts.Pad(10, 12, parts.Spread(parts.Tight(parts.Strong(title), parts.Hint(text)), buttons...)))
	}
	icon := canvas.NewImageFromResource(assets.AppIcon())
	icon.SetMinSize(fyne.NewSquareSize(56))
	page := &welcome{desk: w.desk, demo: parts.NewButton(words.T("Open the demo"), theme.MediaPlayIcon(), w.openDemo).Primary()}
	page.content = parts.Middle(720, parts.Column(
		parts.Pad(12, 0, container.NewBorder(nil, nil, container.NewCenter(icon), nil, parts.Pad(0, 8, parts.Tight(parts.Title("Lookback"),
			parts.Hint(words.T("See what a table held before, find what changed, and put it back.")))))),
		offer(words.T("Try it on sample data"), words.T("Four weeks of a coffee shop's nightly loads, some of which went wrong."), page.demo),
		offer(words.T("Work on your lakehouse"), words.T("An Iceberg catalog, StarRocks or Databend. Connecting changes nothing there."),
			parts.NewButton(words.T("Connect to a server…"), theme.StorageIcon(), func() { project.Connect(w.desk) })),
		offer(words.T("Work on files"), words.T("CSV, Excel, JSON Lines or Parquet. You can also drop them on this window."),
			parts.NewButton(words.T("Load a file…"), theme.UploadIcon(), w.pickAndLoad),
			parts.NewButton(words.T("Compare two files…"), look.CompareIcon, func() { asking.PickAndCompare(w.desk) }))))
	return page
}

func (w *Window) openDemo() {
	create := func(ctx context.Context) (demo.Result, error) { return demo.Create(ctx, w.desk.App, time.Now()) }
	desk.Change(w.desk, words.T("Loading the demo"), create, func(result demo.Result) {
		if w.OpenProject(result.Project); result.Created {
			w.Tell(look.Accent, words.T("This is four weeks of a coffee shop's nightly loads. Click a finding to see its rows."))
		}
	})
}

func (p *welcome) Content() fyne.CanvasObject      { return p.content }
func (p *welcome) Menu() (string, []*parts.Action) { return "", nil }
func (p *welcome) Reload()                         {}
func (p *welcome) Focus()                          { p.desk.Focus(p.demo) }
func (p *welcome) Close()                          {}
