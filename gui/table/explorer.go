package table

import (
	"context"
	"reflect"
	"strconv"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"lookback/app/browse"
	"lookback/app/files"
	"lookback/engines"
	"lookback/gui/desk"
	"lookback/gui/finding"
	"lookback/gui/grid"
	"lookback/gui/look"
	"lookback/gui/parts"
	"lookback/gui/task"
	"lookback/gui/words"
)

// explorer is the Data tab: the Table Explorer.
type explorer struct {
	page    *Page
	content fyne.CanvasObject
	// request is what is asked for, and view what is in sight, which is nil until it has opened.
	request browse.ViewRequest
	view    *browse.View
	// asked and askedAt are the last request that was made, and the current snapshot then.
	asked   *browse.ViewRequest
	askedAt string

	grid    *grid.Grid
	pager   *grid.Pager[[]engines.Cell]
	asOf    *parts.Choice[string]
	filters *finding.Controls
	goTo    *parts.Entry
	place   *parts.Text
	aside   *aside
	// shown has the position in the view of each of the grid's columns, after that of the rows' numbers.
	shown        []int
	past, banner parts.Banner

	opening, choosing, adding task.Slot

	explorerActions
}

func newExplorer(p *Page) *explorer {
	e := &explorer{
		page:    p,
		request: browse.ViewRequest{Table: p.ref, InKeyOrder: true},
		asOf:    parts.NewChoice[string](),
		goTo:    parts.NewEntry(words.T("Go to row"), ""),
		place:   parts.Hint("").Clipped(),
		past:    parts.NewBanner(),
		banner:  parts.NewBanner(),
	}
	e.grid = grid.New(grid.Cells, e.cell)
	e.grid.OnHeader, e.grid.OnSelect = e.sortBy, e.showPlace
	e.grid.OnActivate, e.grid.OnCopy = func(grid.Position) { e.showValue() }, func() { e.copySelection(false) }
	e.grid.Menu = e.cellMenu
	e.pager = grid.NewPager[[]engines.Cell](p.Tasks, e.grid, func(err error) { desk.Problem(e.banner, err, e.open) })
	e.aside = newAside(e)
	e.pager.OnPage = e.aside.follow
	e.filters = finding.NewControls(p.Desk, e.grid, words.T("Search all columns"), func() {
		e.request.Filters, e.request.Search = e.filters.List, e.filters.Searched()
		e.open()
	})
	e.asOf.OnPick, e.asOf.MaxWidth, e.goTo.OnSubmitted = e.show, 230, e.jump
	e.makeActions()

	tools := parts.Flow(parts.Captioned(words.T("As of"), e.asOf), parts.Sized(190, 0, e.filters.Search),
		e.filters.Toggle.Button(), e.columns.Button(), e.values.Button(), e.record.Button())
	rows := container.NewBorder(nil, nil, nil, e.aside.content, e.grid)
	where := container.NewBorder(nil, nil, parts.Sized(120, 0, e.goTo), nil, parts.Sized(220, 0, e.place))
	foot := parts.Spread(where, parts.UnlessLow(p.Canvas, e.history.Button()), e.bisect.Button(), e.vanished.Button(), e.export.Button())
	e.content = parts.Fill(rows, parts.Bar(parts.Column(tools, e.filters.Content)), e.past.Container, e.banner.Container, rows,
		parts.NewPanel(look.Surface, parts.Bar(foot)))
	e.filters.OnResize = e.content.Refresh
	return e
}

// show views a snapshot, or the live data for "".
func (e *explorer) show(snapshot string) {
	e.request.Snapshot = snapshot
	e.page.switchTo(e)
}

// Reload opens the view again only if it failed, is of something else, or is of live data that may have moved.
func (e *explorer) Reload() {
	live := parts.Option[string]{Label: words.T("Current (live data)")}
	e.asOf.Offer(append([]parts.Option[string]{live}, e.page.choices(e.request.Snapshot)...), e.request.Snapshot)
	current := e.page.history.CurrentSnapshotID
	moved := e.request.Snapshot == "" && (current == "" || current != e.askedAt)
	if failed := e.view == nil && !e.opening.Busy(); failed || moved || !reflect.DeepEqual(e.asked, &e.request) {
		e.open()
	}
}

// firstPage is a view with its first rows, so that the grid never shows one without the other.
type firstPage struct {
	*browse.View
	rows [][]engines.Cell
}

func (e *explorer) open() {
	p, request := e.page, e.request
	same := reflect.DeepEqual(e.asked, &request)
	if e.asked, e.askedAt = &request, p.history.CurrentSnapshotID; !same {
		e.forget(words.T("Reading…"))
	}
	work := func(ctx context.Context) (first firstPage, err error) {
		if first.View, err = p.App.Browse.OpenView(ctx, request); err != nil {
			return first, err
		}
		if first.rows, err = first.Page(ctx, 0, grid.PageSize(len(first.Columns))); err != nil {
			first.Close()
		}
		return first, err
	}
	desk.Read(p.Desk, &e.opening, words.T("Reading %s", p.ref.Name), work, func(first firstPage, err error) {
		if err != nil {
			e.forget("")
			desk.Problem(e.banner, err, func() {
				e.request.Sort = nil // its column may be what this snapshot lacks
				e.open()
			})
			return
		}
		e.use(first)
	})
}

func (e *explorer) forget(why string) {
	e.closeView()
	e.banner.Clear()
	e.past.Clear()
	e.grid.Empty = why
	e.grid.Reset(0)
	e.showPlace()
}

func (e *explorer) use(first firstPage) {
	e.closeView()
	e.view = first.View
	switch {
	case e.request.Search != "":
		e.grid.Empty = words.T("No row has %q in any column. Change the search, or clear it.", parts.Shorten(e.request.Search))
	case len(e.request.Filters) > 0:
		e.grid.Empty = words.T("No rows match. Press a filter to remove it.")
	default:
		e.grid.Empty = words.T("The table has no rows here.")
	}
	e.pager.Use(e.view.Page, len(e.view.Columns), first.rows)
	e.filters.SetColumns(e.view.Columns)
	e.banner.Say(look.Muted, words.Sentences(e.view.Notes...))
	if snapshot := e.view.Snapshot; e.request.Snapshot != "" {
		e.past.Say(look.Accent, words.T("You are viewing the snapshot of %s. It is read-only.", desk.Brief(*snapshot)),
			parts.NewButton(words.T("Compare with now"), nil, func() { e.page.diff.show(snapshot.ID, e.page.history.CurrentSnapshotID) }),
			parts.NewButton(words.T("Return to Current Data"), nil, func() { e.show("") }).Primary())
	}
	e.layOut()
}

func (e *explorer) cell(at grid.Position) grid.Cell {
	if at.Column == 0 {
		return grid.Cell{Text: words.Number(at.Row + 1), Tone: look.Muted}
	}
	row, arrived := e.pager.Row(at.Row)
	if !arrived {
		return grid.Waiting
	}
	position := e.shown[at.Column-1]
	return e.marked(grid.Value(row[position]), position, row[position])
}

// marked makes a cell stand out if its value has the text that was searched for.
func (e *explorer) marked(cell grid.Cell, position int, value engines.Cell) grid.Cell {
	text, searched := engines.Searched(e.view.Columns[position], e.request.Search)
	if searched && text != "" && strings.Contains(strings.ToLower(value.Text), strings.ToLower(text)) {
		cell.Fill, cell.Bold = look.Warn, true
	}
	return cell
}

func (e *explorer) showPlace() {
	e.adding.Drop()
	switch first, last := e.grid.Selection(); {
	case e.view == nil:
		e.place.SetText("")
	case first.Row < 0:
		e.place.Say(look.Muted, words.Facts(words.Rows(e.view.TotalRows), words.N(len(e.view.Columns), "%s column", "%s columns")))
	case first == last:
		e.place.Say(look.Muted, words.T("Row %s of %s", words.Number(first.Row+1), words.Number(e.view.TotalRows)))
	default:
		e.showSum(false)
	}
	if column, _, selected := e.selectedValue(); selected && e.filters.Value.Text == "" {
		e.filters.Aim(column.Name)
	}
	e.aside.follow()
	parts.Update(e.export, e.history, e.bisect, e.vanished, e.columns)
	e.page.UpdateMenu()
}

var separators = strings.NewReplacer(",", "", ".", "", " ", "", "\u00a0", "", "_", "")

func (e *explorer) jump(text string) {
	row, err := strconv.ParseInt(separators.Replace(text), 10, 64)
	if err != nil || row < 1 || row > e.grid.Rows() {
		e.place.Say(look.Bad, words.T("Write a row from 1 to %s.", words.Number(e.grid.Rows())))
		return
	}
	e.grid.SelectRow(row - 1)
	e.Focus()
}

func (e *explorer) sortBy(column int) {
	if column == 0 || e.view == nil {
		return
	}
	var sort engines.Sort
	if len(e.request.Sort) > 0 {
		sort = e.request.Sort[0]
	}
	e.request.Sort = nil
	if sort = grid.NextSort(sort, e.view.Columns[e.shown[column-1]].Name); sort.Column != "" {
		e.request.Sort = []engines.Sort{sort}
	}
	e.open()
}

func (e *explorer) askExport() {
	p, request := e.page, e.request
	p.Export(p.ref.Name, files.ExportFormats, func(ctx context.Context, path string) (files.Exported, error) {
		// The export has a view of its own, so that it outlives the page.
		view, err := p.App.Browse.OpenView(ctx, request)
		if err != nil {
			return files.Exported{}, err
		}
		defer view.Close()
		return p.App.Files.Export(ctx, view, files.ExportRequest{Path: path})
	})
}

func (e *explorer) Content() fyne.CanvasObject { return e.content }
func (e *explorer) Focus()                     { e.page.Desk.Focus(e.grid) }

func (e *explorer) Close() {
	e.filters.Close()
	e.closeView()
}

func (e *explorer) closeView() {
	task.Drop(&e.opening, &e.choosing, &e.adding, &e.aside.counting)
	e.pager.Close()
	e.aside.fields.SetItems(nil)
	if e.view != nil {
		e.page.Release(e.view)
	}
	e.view = nil
}
