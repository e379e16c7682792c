// Package table is the page of one table: its snapshots, data, diff and audit log.
package table

import (
	"context"
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"

	"lookback/app/ask"
	"lookback/app/browse"
	"lookback/app/health"
	"lookback/app/keep"
	"lookback/app/naming"
	"lookback/app/projects"
	"lookback/gui/actions"
	"lookback/gui/asking"
	"lookback/gui/auditlog"
	"lookback/gui/desk"
	"lookback/gui/importing"
	"lookback/gui/look"
	"lookback/gui/parts"
	"lookback/gui/task"
	"lookback/gui/words"
)

// Page is a desk.Page.
type Page struct {
	*desk.Desk
	ref     naming.TableRef
	project projects.Project
	history browse.History
	// all is the history, followed by what survives only as a copy.
	all []browse.Snapshot
	// loaded is whether history has been read, if only from what was last seen.
	loaded bool
	// remembered is whether it is still only that.
	remembered bool

	content   fyne.CanvasObject
	title     *parts.Text
	lock      fyne.CanvasObject
	banner    parts.Banner
	tabs      *container.AppTabs
	views     []desk.Page
	snapshots *snapshots
	explorer  *explorer
	diff      *diffTab

	create, undo *parts.Action
	more         []*parts.Action
	reading      task.Slot
}

// New makes the page of a table.
func New(d *desk.Desk, ref naming.TableRef) *Page {
	p := &Page{Desk: d, ref: ref, title: parts.Title(ref.Project + " / " + ref.Name), lock: desk.LockBadge(), banner: parts.NewBanner()}
	p.makeActions()
	p.snapshots, p.explorer, p.diff = newSnapshots(p), newExplorer(p), newDiffTab(p)
	p.views = []desk.Page{p.snapshots, p.explorer, p.diff, auditlog.NewLog(d, &ref)}
	p.tabs = container.NewAppTabs()
	for i, name := range []string{words.T("Snapshots"), words.T("Data"), words.T("Diff"), words.T("Audit")} {
		p.tabs.Append(container.NewTabItem(name, p.views[i].Content()))
	}
	p.tabs.OnSelected = func(*container.TabItem) {
		p.view().Reload()
		p.Focus()
		p.UpdateMenu()
	}
	more := parts.MenuButton(words.T("More"), func() []*fyne.MenuItem { return parts.Items(p.more...) })
	p.content = parts.Fill(p.tabs, desk.Header(p.title, p.lock, p.create.Button(), p.undo.Button(), more), p.banner.Container, p.tabs)
	parts.Update(p.create, p.undo)
	return p
}

func (p *Page) makeActions() {
	hasHistory := func() bool { return len(p.all) > 0 }
	onServer := func() bool { return p.project.Connection != nil && hasHistory() }
	p.create = &parts.Action{Label: words.T("Create Snapshot"), Icon: look.PinIcon, Key: fyne.KeyS, When: p.changeable,
		Do: func() { actions.CreateSnapshot(p.Desk, p.ref) }}
	p.undo = &parts.Action{Label: words.T("Undo"), Icon: theme.ContentUndoIcon(), Key: fyne.KeyU,
		When: func() bool { return p.history.UndoSnapshotID != "" }, Do: func() { actions.Undo(p.Desk, p.ref) }}
	p.more = []*parts.Action{
		{Label: words.T("Compare with another table or a file…"), Do: func() { asking.Compare(p.Desk, ask.Side{Table: p.ref}, ask.Side{}) }},
		{Label: words.T("Ask in SQL…"), Do: func() { asking.SQL(p.Desk, p.ref) }},
		{Label: words.T("Load a file into this table…"), When: func() bool { return p.project.Kind == projects.KindLocal }, Do: func() { importing.PickAndLoad(p.Desk, p.ref) }},
		{Label: words.T("Retention and storage…"), When: p.changeable, Do: func() { actions.Retention(p.Desk, p.ref) }},
		{Label: words.T("Pull every snapshot"), When: onServer, Do: func() { actions.Pull(p.Desk, keep.PullRequest{Table: p.ref, All: true}) }},
		{Label: words.T("Copies on this computer…"), When: onServer, Do: func() { actions.Copies(p.Desk, p.ref) }},
		{Label: words.T("Save every snapshot as a bundle…"), When: hasHistory, Do: func() { actions.Bundle(p.Desk, p.ref, nil) }},
	}
}

func (p *Page) changeable() bool {
	return len(p.history.Snapshots) > 0 && p.project.Kind != projects.KindBundle
}

func (p *Page) view() desk.Page { return p.views[p.tabs.SelectedIndex()] }

func (p *Page) switchTo(view desk.Page) {
	if p.view() == view {
		view.Reload()
	} else {
		p.tabs.SelectIndex(slices.Index(p.views, view))
	}
}

// ShowFinding shows the rows behind a finding.
func (p *Page) ShowFinding(finding health.Finding) { p.diff.showFinding(finding) }

// Content is for desk.Page.
func (p *Page) Content() fyne.CanvasObject { return p.content }

// Menu lists what the tab in sight offers, then what the table does.
func (p *Page) Menu() (string, []*parts.Action) {
	_, actions := p.view().Menu()
	var tabs []*parts.Action
	for i, key := range []fyne.KeyName{fyne.Key1, fyne.Key2, fyne.Key3, fyne.Key4} {
		tabs = append(tabs, &parts.Action{Label: p.tabs.Items[i].Text, Key: key, Do: func() { p.tabs.SelectIndex(i) }})
	}
	return words.T("Table"), slices.Concat(actions, []*parts.Action{nil, p.create, p.undo}, p.more, []*parts.Action{nil}, tabs)
}

// Focus is for desk.Page.
func (p *Page) Focus() { p.view().Focus() }

// Close is for desk.Page.
func (p *Page) Close() {
	p.reading.Drop()
	for _, view := range p.views {
		view.Close()
	}
}

type tableState struct {
	project projects.Project
	history browse.History
}

// Reload reads the history, and then has the tab in sight follow it.
func (p *Page) Reload() {
	work := func(ctx context.Context) (state tableState, err error) {
		if state.project, err = p.App.Projects.Find(ctx, p.ref.Project); err == nil {
			state.history, err = p.App.Browse.Snapshots(ctx, p.ref, 0)
		}
		return state, err
	}
	desk.ReadTwice(p.Desk, &p.reading, words.T("Reading the history of %s", p.ref.Name), work, func(state tableState, err error, fresh bool) {
		if err != nil {
			desk.Problem(p.banner, err, p.Reload)
			return
		}
		if fresh {
			p.Reached(p.ref.Project, state.history.Freshness)
			p.showTrouble(state.history)
		} else if p.loaded {
			return
		}
		p.project, p.history, p.loaded = state.project, state.history, true
		p.remembered = !fresh
		p.all = slices.Concat(p.history.Snapshots, p.history.CopyOnly)
		p.title.SetText(words.Join(" / ", p.ref.Project, strings.ReplaceAll(p.history.Folder, "/", " / "), p.ref.Name))
		parts.SetVisible(p.lock, p.history.Locked)
		parts.Update(p.create, p.undo)
		p.view().Reload()
		p.UpdateMenu()
	})
}

func (p *Page) showTrouble(history browse.History) {
	text, buttons := p.LastSeen(history.Freshness, p.Reload)
	for _, hold := range history.LostHolds {
		text = words.Join("\n", text, actions.DescribeHold(hold))
	}
	if !history.Offline && len(history.LostHolds) > 0 {
		buttons = append(buttons, parts.NewButton(words.T("Release"), nil, func() { actions.Release(p.Desk, p.ref, history.LostHolds) }))
	}
	p.banner.Say(look.Warn, text, buttons...)
}

func (p *Page) indexOf(id string) int {
	return slices.IndexFunc(p.all, func(s browse.Snapshot) bool { return s.ID == id })
}

func (p *Page) onlyACopy(it browse.Snapshot) bool {
	return slices.ContainsFunc(p.history.CopyOnly, func(s browse.Snapshot) bool { return s.ID == it.ID })
}

// recentChoices bounds the snapshots in a dropdown. Any other can be opened from the list.
const recentChoices = 25

// choices lists the recent snapshots, and the chosen one.
func (p *Page) choices(chosen string) (options []parts.Option[string]) {
	for i, s := range p.all {
		if i < recentChoices || s.ID == chosen {
			label := words.Facts(words.Time(s.CreatedAt), parts.Shorten(labelOf(s)), notAWrite(s.Brief))
			options = append(options, parts.Option[string]{Label: label, Value: s.ID})
		}
	}
	return parts.Distinguished(options)
}
