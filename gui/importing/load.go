// Package importing brings files in: the import preview, and bundles.
package importing

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"fyne.io/fyne/v2/container"

	"lookback/app/ask"
	"lookback/app/files"
	"lookback/app/naming"
	"lookback/app/projects"
	"lookback/gui/asking"
	"lookback/gui/desk"
	"lookback/gui/diffview"
	"lookback/gui/grid"
	"lookback/gui/look"
	"lookback/gui/parts"
	"lookback/gui/readform"
	"lookback/gui/task"
	"lookback/gui/words"
)

const previewRows = 100

// Open does what dropped files call for: it opens a bundle, previews one file, or compares two.
func Open(d *desk.Desk, into naming.TableRef, paths ...string) {
	switch {
	case len(paths) == 2:
		asking.Compare(d, ask.Side{Path: paths[0]}, ask.Side{Path: paths[1]})
	case len(paths) != 1:
		d.Tell(look.Warn, words.T("Drop one file to load it, or two to compare them."))
	case strings.EqualFold(filepath.Ext(paths[0]), files.BundleExtension):
		openBundle(d, paths[0])
	default:
		previewLoad(d, into, paths[0])
	}
}

// PickAndLoad asks for a file and opens it. What the table leaves empty is suggested.
func PickAndLoad(d *desk.Desk, into naming.TableRef) {
	d.PickFile(words.T("Open a file or a bundle"), func(path string) { Open(d, into, path) }, files.BundleExtension)
}

func openBundle(d *desk.Desk, path string) {
	work := func(ctx context.Context) (files.OpenedBundle, error) { return d.App.Files.OpenBundle(ctx, path, "") }
	desk.Change(d, words.T("Opening the bundle"), work, func(bundle files.OpenedBundle) {
		d.OpenTable(naming.TableRef{Project: bundle.Project, Name: bundle.Name})
		made := words.T("A bundle of %s, made by %s on %s.", bundle.Source, bundle.CreatedBy, words.Moment(bundle.CreatedAt))
		d.Tell(look.Good, words.Join("\n", made, words.Sentences(bundle.Notes...)))
	})
}

type loadMode int

const (
	replaceRows loadMode = iota
	appendRows
	recreateTable
)

// loading is the import preview.
type loading struct {
	*desk.Desk
	dialog  *parts.Dialog
	path    string
	preview *files.LoadPreview
	slot    task.Slot

	project             *parts.Choice[string]
	mode                *parts.Choice[loadMode]
	kind                *parts.Choice[string]
	name, folder, typed *parts.Field
	options             *readform.Form
	grid                *grid.Grid
	summary             *parts.Text
	notes               parts.Banner
}

func previewLoad(d *desk.Desk, into naming.TableRef, path string) {
	stem, _, _ := strings.Cut(filepath.Base(path), ".")
	l := &loading{Desk: d, path: path, summary: parts.Hint("").Clipped(), notes: parts.NewBanner(), folder: desk.FolderField(""),
		project: parts.NewChoice(parts.Names(naming.LocalProject)...),
		name:    parts.NewField(words.T("Table"), parts.NewEntry("", cmp.Or(into.Name, stem)), desk.Checked(naming.Check)),
		typed:   parts.NewField(words.T("Confirm"), parts.NewEntry(words.T("Type the table's name. Its holds will be lost."), ""), nil),
		mode: parts.NewChoice(parts.Option[loadMode]{Label: words.T("Replace the rows, and keep the history"), Value: replaceRows},
			parts.Option[loadMode]{Label: words.T("Add to the rows"), Value: appendRows},
			parts.Option[loadMode]{Label: words.T("Start a new history"), Value: recreateTable}),
	}
	l.mode.MaxWidth, l.project.MaxWidth = parts.LeastChoice, parts.LeastChoice
	l.options = readform.New(l.read)
	l.makeGrid()
	l.typed.Row.Hide()
	l.name.OnEdit, l.project.OnPick = l.readSoon, func(string) { l.read() }
	l.mode.OnPick = func(mode loadMode) {
		parts.SetVisible(l.typed.Row, mode == recreateTable)
		l.read()
	}
	target := container.NewGridWithColumns(2, parts.Column(l.name.Row, l.folder.Row),
		parts.Column(parts.Labelled(words.T("Project"), l.project), parts.Labelled(words.T("If the table exists"), l.mode)))
	l.dialog = d.Dialog(words.T("Load %s", filepath.Base(path)), parts.Wide, target, l.typed.Row, l.options.Content, l.notes.Container,
		desk.Boxed(l.grid, d.RowsThatFit(8, 420)), parts.Spread(l.summary, parts.Caption(words.Control("type")), l.kind))
	l.dialog.Extra.Add(parts.NewButton(words.T("Compare with another file…"), look.CompareIcon, func() {
		l.dialog.Close()
		asking.PickLater(d, path)
	}))
	l.dialog.Ready = func() bool { return l.preview != nil }
	l.dialog.Ask(words.T("Load"), l.submit, l.name.Entry, l.folder.Entry, l.typed.Entry)
	l.dialog.Open(l.name.Entry)
	desk.Prepare(d, l.dialog, &l.slot, words.T("Reading"), d.App.Projects.List, func(list projects.ProjectList) {
		var names []string
		for _, project := range list.Projects {
			if project.Kind == projects.KindLocal {
				names = append(names, project.Name)
			}
		}
		if !slices.Contains(names, into.Project) {
			into.Project = naming.LocalProject
			l.name.SetText(stem)
		}
		l.project.Offer(parts.Names(names...), into.Project)
		l.read()
	})
}

func (l *loading) makeGrid() {
	l.grid = grid.New(grid.Cells, func(at grid.Position) grid.Cell { return grid.Value(l.preview.Rows[at.Row][at.Column]) })
	l.kind = parts.NewChoice(append([]parts.Option[string]{{Label: words.T("automatic"), Value: files.Auto}, {Label: words.T("text"), Value: "text"},
		{Label: words.T("number"), Value: "number"}}, parts.Names("BIGINT", "DOUBLE", "DATE", "TIMESTAMP", "BOOLEAN")...)...)
	selected := func() string { return l.grid.Columns()[l.grid.Selected().Column].Title }
	l.kind.Disable()
	l.grid.OnHeader = func(column int) { l.grid.Select(grid.Position{Column: column}) }
	l.grid.OnSelect = func() {
		l.kind.Enable()
		l.kind.Choose(cmp.Or(l.options.Value.Types[selected()], files.Auto))
	}
	l.kind.OnPick = func(kind string) {
		l.options.SetType(selected(), kind)
		l.read()
	}
}

func (l *loading) request() files.LoadRequest {
	return files.LoadRequest{Table: naming.TableRef{Project: l.project.Value(), Name: l.name.Text}, Path: l.path, Folder: l.folder.Text,
		Append: l.mode.Value() == appendRows, Recreate: l.mode.Value() == recreateTable, Confirm: l.typed.Text, Options: l.options.Value}
}

// readSoon waits for a pause in typing, since another table may have the file read in another way.
func (l *loading) readSoon() { task.AfterTyping(l.Tasks, &l.slot, l.read) }

func (l *loading) read() {
	request := l.request()
	if naming.Check(request.Table.Name) != nil {
		request.Table.Name = ""
	}
	l.preview = nil
	l.grid.Reset(0)
	work := func(ctx context.Context) (files.LoadPreview, error) {
		return l.App.Files.PreviewLoad(ctx, request, previewRows)
	}
	desk.Prepare(l.Desk, l.dialog, &l.slot, words.T("Reading the file"), work, func(preview files.LoadPreview) {
		l.preview = &preview
		columns := make([]grid.Column, len(preview.Columns))
		for i, column := range preview.Columns {
			columns[i] = grid.ValueColumn(column)
		}
		l.grid.SetColumns(columns...)
		l.grid.Reset(int64(len(preview.Rows)))
		l.grid.Fit()
		l.options.Show(preview.Guesses)
		l.summary.SetText(words.Facts(words.Rows(preview.FileRows), words.N(len(columns), "%s column", "%s columns")))
		l.notes.Say(look.Warn, words.Join("\n", diffview.ColumnDifferences(preview.ColumnChanges), words.Sentences(preview.Notes...)))
	})
}

func (l *loading) submit() {
	if !parts.Valid(l.name) {
		return
	}
	l.slot.Drop()
	request := l.request()
	work := func(ctx context.Context) (files.Loaded, error) { return l.App.Files.Load(ctx, request) }
	desk.Submit(l.Desk, l.dialog, words.T("Loading %s", request.Table.Name), work, func(loaded files.Loaded) {
		l.OpenTable(request.Table)
		l.Tell(look.Good, words.Join("\n", words.T("Loaded %s into %q.", words.Rows(loaded.FileRows), request.Table.Name), words.Sentences(loaded.Notes...)))
	})
}
