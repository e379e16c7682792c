// Package diffview shows a diff, before and after side by side in one grid.
package diffview

import (
	"context"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"lookback/app/browse"
	"lookback/app/lists"
	"lookback/engines/errs"
	"lookback/engines/say"
	"lookback/gui/desk"
	"lookback/gui/finding"
	"lookback/gui/grid"
	"lookback/gui/look"
	"lookback/gui/parts"
	"lookback/gui/task"
	"lookback/gui/words"
)

// Source opens a diff in the background.
type Source func(context.Context, browse.DiffOptions) (*browse.Diff, error)

// View is a diff with its filters.
type View struct {
	*desk.Desk
	// Content is what goes on the screen.
	Content fyne.CanvasObject
	Grid    *grid.Grid
	// Diff is the whole of it, and nil until one has opened.
	Diff *browse.Diff
	// OnChange is told when the diff or the selected rows change.
	OnChange func()
	// RowActions are offered on a right click, after the view's own.
	RowActions []*parts.Action
	// SaveKey, if set, remembers a key for later diffs.
	SaveKey func(key []string)
	// Footer takes the owner's buttons.
	Footer *parts.Toolbar
	// Pattern says what the differing rows have in common. An owner that says so itself can hide it.
	Pattern *fyne.Container

	name    string
	source  Source
	options browse.DiffOptions
	// narrowing chooses the listed part of the diff by its values, and filter the rows of that by what happened to them.
	narrowing browse.Narrowing
	listed    listed
	filter    browse.DiffFilter
	// changedOnly hides the columns in which nothing changed.
	changedOnly bool
	explained   bool
	lanes       []lane
	pager       *grid.Pager[browse.DiffRow]

	opening, narrowingDown, filtering, selecting, summing, explaining task.Slot

	banner, terms parts.Banner
	pattern       *parts.Text
	counts        *parts.Toolbar
	filters       *finding.Controls
	groups        *groups
	actions
}

// New makes a view with no diff yet. name is the start of an export's file name.
func New(d *desk.Desk, name string) *View {
	v := &View{Desk: d, name: name, banner: parts.NewBanner(), terms: parts.NewBanner(), counts: parts.NewToolbar(d.Canvas), OnChange: func() {}}
	v.Grid = grid.New(grid.Cells, v.cell)
	v.Grid.OnSelect, v.Grid.OnActivate, v.Grid.OnCopy = func() { v.OnChange() }, v.showValue, v.copySelection
	v.Grid.OnHeader, v.Grid.Menu = v.sortBy, v.cellMenu
	v.pager = grid.NewPager[browse.DiffRow](d.Tasks, v.Grid, func(err error) { desk.Problem(v.banner, err, v.open) })
	v.pager.OnPage = func() { v.OnChange() }

	v.filters = finding.NewControls(d, v.Grid, words.T("Search"), func() {
		v.narrowing.Where, v.narrowing.Search = v.filters.List, v.filters.Searched()
		v.narrow()
	})
	v.groups = newGroups(v)
	v.makeActions()

	v.pattern = parts.NewText(look.Accent, "")
	v.Pattern, v.Footer = parts.Lines(v.pattern), parts.NewToolbar(d.Canvas)
	more := parts.MenuButton(words.T("Show"), func() []*fyne.MenuItem { return parts.Items(v.next, v.previous, v.onlyChanged, v.columns) })
	tools := parts.NewToolbar(d.Canvas, parts.Sized(130, 0, v.filters.Search), v.filters.Toggle.Button(), v.groups.by, v.leeway.Button(), v.pickKey.Button(), more)
	rows := container.NewBorder(nil, nil, v.groups.content, nil, v.Grid)
	v.Content = parts.Fill(rows, parts.Pad(2, 8, parts.Column(tools.Container, v.filters.Content, v.counts.Container)), parts.Pad(2, 4, v.Pattern),
		v.terms.Container, v.banner.Container, rows, parts.NewPanel(look.Surface, parts.Bar(v.Footer.Container)))
	v.filters.OnResize = v.Content.Refresh
	v.forget()
	return v
}

// Show opens a diff in the place of the one before, and compares it in the same way.
func (v *View) Show(source Source) {
	v.source = source
	v.open()
}

// ForgetColumns drops every choice that names a column, before Show is given other tables.
func (v *View) ForgetColumns() {
	forAll := lists.Where(v.options.Tolerances, func(t browse.Tolerance) bool { return t.Column == "" })
	v.options = browse.DiffOptions{Tolerances: forAll, IgnoreCase: v.options.IgnoreCase}
	v.forget()
	v.showEveryRow()
}

// Idle shows no diff, and says why.
func (v *View) Idle(why string) {
	v.Grid.Empty = why
	v.banner.Clear()
	v.forget()
}

// Close frees the diff.
func (v *View) Close() {
	task.Drop(&v.opening, &v.narrowingDown, &v.filtering, &v.selecting, &v.explaining, &v.groups.counting)
	v.filters.Close()
	v.pager.Close()
	v.list(listed{})
	if v.Diff != nil {
		v.Release(v.Diff)
	}
	v.Diff = nil
}

func (v *View) forget() {
	v.Close()
	v.filter, v.lanes, v.explained = browse.DiffFilter{}, nil, false
	v.terms.Clear()
	v.pattern.SetText("")
	v.groups.clear()
	v.Grid.SetColumns()
	v.Grid.Reset(0)
	v.update()
}

func (v *View) open() {
	v.Idle(words.T("Comparing…"))
	source, options := v.source, v.options
	work := func(ctx context.Context) (*browse.Diff, error) { return source(ctx, options) }
	desk.Read(v.Desk, &v.opening, words.T("Comparing"), work, func(diff *browse.Diff, err error) {
		if err != nil {
			v.Idle("")
			desk.Problem(v.banner, err, v.retry(err))
			return
		}
		v.Diff = diff
		v.terms.Say(look.Accent, oneLine(diff.Terms))
		v.offerColumns()
		v.narrow()
	})
}

// retry drops the options only if they may be the cause, since nothing else would then lead back to a diff.
func (v *View) retry(err error) func() {
	return func() {
		if errs.Is(err, errs.BadInput) || errs.Is(err, errs.NotFound) {
			v.options = browse.DiffOptions{}
		}
		v.open()
	}
}

func oneLine(sentences []say.Sentence) string {
	return words.Join(" ", lists.Map(sentences, words.Sentence)...)
}

// explain adds the totals and any pattern, once the first rows are in sight. They are hints, so a failure is not told.
func (v *View) explain() {
	if !v.listed.summed {
		v.listed.summed = true
		task.Latest(v.Tasks, &v.summing, "", v.listed.ChangedBy, func(changedBy map[string]string, _ error) {
			v.listed.changedBy = changedBy
			v.update()
		})
	}
	if !v.explained && v.Diff.Finding == nil {
		v.explained = true
		task.Latest(v.Tasks, &v.explaining, "", v.Diff.Patterns, func(patterns []say.Sentence, _ error) {
			v.pattern.SetText(oneLine(patterns))
			v.Content.Refresh()
		})
	}
}

// choose lists the rows that a filter chooses.
func (v *View) choose(filter browse.DiffFilter) {
	diff := v.listed.Diff
	fetch := func(ctx context.Context, offset, limit int64) ([]browse.DiffRow, error) {
		return diff.Page(ctx, filter, offset, limit)
	}
	first := func(ctx context.Context) ([]browse.DiffRow, error) {
		return fetch(ctx, 0, grid.PageSize(len(diff.Columns)))
	}
	desk.Read(v.Desk, &v.filtering, words.T("Reading"), first, func(rows []browse.DiffRow, err error) {
		var count int64
		if err == nil {
			count, err = diff.Count(filter)
		}
		if err != nil {
			desk.Problem(v.banner, err, v.open)
			return
		}
		v.filter, v.Grid.Empty = filter, v.whyEmpty()
		v.pager.Use(fetch, len(diff.Columns), rows)
		v.Grid.Reset(count)
		v.layOut()
		v.showColumnOfInterest()
		v.update()
		v.explain()
	})
}

func (v *View) whyEmpty() string {
	switch {
	case v.Diff.DifferingRows() == 0 && v.Diff.WithinTolerance > 0:
		return words.T("No rows differ, apart from what was let pass.")
	case v.Diff.DifferingRows() == 0:
		return words.T("No rows differ.")
	case v.listed.DifferingRows() == 0:
		return words.T("No differing row matches. Clear the search, or press a filter to remove it.")
	}
	return words.T("No rows of that kind. Press the ticked count again to see them all.")
}

// showColumnOfInterest selects the column of the chosen count, the sort or the finding, with both its sides in sight.
func (v *View) showColumnOfInterest() {
	name := v.narrowing.Sort.Column
	switch {
	case v.filter.Column != nil:
		name = *v.filter.Column
	case name == "" && v.Diff.Finding != nil:
		name = v.Diff.Finding.Column
	}
	v.Grid.Select(grid.Position{})
	for i, l := range v.lanes {
		if l.column != markLane && v.Diff.Columns[l.column].Name == name {
			v.Grid.Select(grid.Position{Column: i})
		}
	}
}

func (v *View) update() {
	v.pickKey.Label, v.leeway.Label = words.T("Key…"), leewayLabel(v.options)
	var chips []fyne.CanvasObject
	if v.listed.Diff != nil {
		v.pickKey.Label, chips = keyLabel(v.Diff.Summary), v.countChips()
	}
	v.counts.Set(chips...)
	parts.Update(v.Actions()...)
	v.OnChange()
}
