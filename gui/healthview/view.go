// Package healthview is a project's Health tab: whether anything is wrong, and where.
package healthview

import (
	"context"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"

	"lookback/app/health"
	"lookback/app/lists"
	"lookback/app/naming"
	"lookback/app/repair"
	"lookback/engines/errs"
	"lookback/gui/actions"
	"lookback/gui/desk"
	"lookback/gui/grid"
	"lookback/gui/look"
	"lookback/gui/parts"
	"lookback/gui/task"
	"lookback/gui/words"
)

// View is a desk.Page.
type View struct {
	*desk.Desk
	project string
	report  health.Report

	content fyne.CanvasObject
	summary *parts.Text
	since   *parts.Choice[string]
	banner  parts.Banner
	list    *grid.List[line]
	detail  *parts.Text

	show, accept, watch    *parts.Action
	tick, putBack, account *parts.Action
	watched                health.Watch
	// ticked has the names of the tables that are to be put back together.
	ticked map[string]bool

	inspecting, reading task.Slot
	// again is whether something changed during the inspection, and stopped whether a person cancelled it.
	again, stopped bool
	// period is the one that was last chosen.
	period string
}

// New makes the view of a project. putBack offers to put some tables, or with none all, back to a time.
func New(d *desk.Desk, project string, putBack func(tables []string, at time.Time)) *View {
	v := &View{Desk: d, project: project, summary: parts.Title(""), banner: parts.NewBanner(), detail: parts.Hint(""), ticked: map[string]bool{}}
	v.makeList()
	v.makeSince()
	hasWrite := func() bool {
		selected, _ := v.list.Item()
		return selected.finding != nil && selected.finding.SnapshotID != ""
	}
	v.show = &parts.Action{Label: words.T("Show the rows"), Icon: look.CompareIcon, Key: fyne.KeyD, When: hasWrite, Do: v.openSelected}
	v.accept = &parts.Action{Label: words.T("Accept…"), Icon: theme.ConfirmIcon(), Do: v.acceptSelected, When: func() bool {
		selected, _ := v.list.Item()
		return selected.finding != nil
	}}
	v.watch = &parts.Action{Label: words.T("Watch…"), Icon: theme.VisibilityIcon(), Do: v.askWatch}
	hasTables := func() bool { return len(v.report.Tables) > 0 }
	v.tick = &parts.Action{Label: words.T("Tick or untick"), When: hasTables, Do: v.tickSelected}
	v.putBack = &parts.Action{Icon: theme.HistoryIcon(), When: hasTables, Do: func() {
		tables := v.tickedTables()
		putBack(tables, repair.BeforeTrouble(v.report, tables))
	}}
	v.account = &parts.Action{Label: words.T("Report…"), Icon: theme.DocumentIcon(), When: hasTables, Do: func() { actions.Report(d, project, v.period) }}
	v.list.Menu = func() []*fyne.MenuItem { return parts.Items(v.show, v.accept, v.tick) }
	top := parts.Spread(v.summary, parts.Captioned(words.T("Since"), v.since), v.watch.Button())
	foot := parts.Lines(v.detail, parts.Flow(v.show.Button().Primary(), v.accept.Button(), v.putBack.Button(), v.account.Button()))
	v.content = parts.Fill(v.list.Grid, parts.Bar(top), v.banner.Container, v.list.Grid, parts.NewPanel(look.Surface, parts.Bar(foot)))
	v.describe()
	return v
}

// Reload inspects what is new. One inspection is not cut short for another.
func (v *View) Reload() {
	task.Latest(v.Tasks, &v.reading, "", func(ctx context.Context) (health.Watch, error) { return v.App.Health.Watch(ctx, v.project) }, v.showWatch)
	if v.again = v.inspecting.Busy(); !v.again && !v.stopped {
		v.inspect()
	}
}

func (v *View) inspect() {
	v.again, v.stopped = false, false
	var ended atomic.Bool
	request := health.Request{Project: v.project, Since: v.period}
	work := func(ctx context.Context) (health.Report, error) {
		defer ended.Store(true)
		// Only the latest report so far waits for the window, however fast they come.
		var waiting atomic.Pointer[health.Report]
		request.Progress = func(report health.Report) {
			if waiting.Swap(&report) == nil {
				v.Tasks.Post(func() {
					if latest := waiting.Swap(nil); ctx.Err() == nil && !ended.Load() {
						v.showReport(v.withKnown(*latest))
					}
				})
			}
		}
		return v.App.Health.Report(ctx, request)
	}
	task.Latest(v.Tasks, &v.inspecting, words.T("Inspecting the tables of %s", v.project), work, v.finish)
}

// withKnown keeps the last inspection's lines for the tables that this one has yet to reach, so that nothing flickers.
func (v *View) withKnown(report health.Report) health.Report {
	if len(v.report.Tables) == len(report.Tables) && v.report.Waiting == 0 {
		return v.report
	}
	return report
}

func (v *View) finish(report health.Report, err error) {
	again := parts.NewButton(words.T("Try again"), theme.ViewRefreshIcon(), v.inspect)
	switch {
	case errs.Is(err, errs.Cancelled):
		v.stopped = true
		v.banner.Say(look.Warn, words.T("The inspection was stopped. The tables that it had not reached are unchecked."), again)
		if len(report.Tables) > 0 {
			v.showReport(report)
		}
		return
	case err != nil:
		v.showReport(health.Report{})
		desk.Problem(v.banner, err, v.inspect)
		return
	}
	offline, buttons := v.LastSeen(report.Freshness, v.inspect)
	v.banner.Say(look.Warn, offline, buttons...)
	v.showReport(report)
	v.Assessed(report)
	if v.again {
		v.inspect()
	}
}

func (v *View) showReport(report health.Report) {
	// While the list fills in, the worst table is the one to point at.
	isFilling := v.report.Waiting > 0 && v.list.Selected().Row <= 0
	v.report = report
	summary := words.Sentence(report.Summary)
	if report.Waiting > 0 && !v.stopped {
		summary = words.T("Inspecting %s…", words.Tables(report.Waiting))
		if report.NeedsALook() {
			summary = words.T("%s, so far", words.Sentence(report.Summary))
		}
	}
	v.summary.SetText(strings.TrimSuffix(summary, "."))
	v.list.Empty = ""
	if report.Project != "" {
		v.list.Empty = words.T("No tables here yet. Once there are, this page says which of their loads went wrong.")
	}
	selected, _ := v.list.Item()
	v.list.SetItems(linesOf(report))
	row := slices.IndexFunc(v.list.Items, selected.isSame)
	if isFilling {
		row = 0
	}
	v.list.Mark(min(int64(max(0, row)), v.list.Rows()-1))
	v.describe()
}

func (v *View) describe() {
	selected, _ := v.list.Item()
	v.detail.SetText(selected.detail())
	v.putBack.Label = words.T("Put back…")
	if ticked := len(v.tickedTables()); ticked > 0 {
		v.putBack.Label = words.T("Put back %s…", words.Tables(ticked))
	}
	parts.Update(v.show, v.accept, v.putBack, v.account)
	v.UpdateMenu()
}

func (v *View) tickSelected() {
	if selected, isSelected := v.list.Item(); isSelected {
		v.ticked[selected.table.Name] = !v.ticked[selected.table.Name]
		v.list.Refresh()
		v.describe()
	}
}

func (v *View) tickedTables() []string {
	names := lists.Map(v.report.Tables, func(t health.Table) string { return t.Name })
	return lists.Where(names, func(name string) bool { return v.ticked[name] })
}

func (v *View) ref(l line) naming.TableRef {
	return naming.TableRef{Project: v.project, Name: l.table.Name}
}

func (v *View) openSelected() {
	switch selected, isSelected := v.list.Item(); {
	case selected.finding != nil && selected.finding.SnapshotID != "":
		v.OpenFinding(v.ref(selected), *selected.finding)
	case isSelected:
		v.OpenTable(v.ref(selected))
	}
}

func (v *View) acceptSelected() {
	selected, _ := v.list.Item()
	actions.Accept(v.Desk, v.ref(selected), *selected.finding)
}

// Content is for desk.Page.
func (v *View) Content() fyne.CanvasObject { return v.content }

// Menu is for desk.Page.
func (v *View) Menu() (string, []*parts.Action) {
	return "", []*parts.Action{v.show, v.accept, v.tick, v.putBack, v.watch}
}

// Focus is for desk.Page.
func (v *View) Focus() { v.Desk.Focus(v.list.Grid) }

// Close is for desk.Page.
func (v *View) Close() { task.Drop(&v.inspecting, &v.reading) }
