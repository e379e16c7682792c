// Package project is the page of one project: its Health and Tables tabs, checkpoints, cleanup and settings.
package project

import (
	"cmp"
	"context"
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"

	"lookback/app/browse"
	"lookback/app/keep"
	"lookback/app/naming"
	"lookback/app/projects"
	"lookback/gui/actions"
	"lookback/gui/desk"
	"lookback/gui/grid"
	"lookback/gui/healthview"
	"lookback/gui/importing"
	"lookback/gui/look"
	"lookback/gui/parts"
	"lookback/gui/task"
	"lookback/gui/words"
)

// Page is a desk.Page.
type Page struct {
	*desk.Desk
	name    string
	project projects.Project

	content fyne.CanvasObject
	tabs    *container.AppTabs
	health  *healthview.View
	lock    fyne.CanvasObject
	banner  parts.Banner
	about   *parts.Text
	list    *grid.List[browse.Table]
	loadNow *parts.Button
	// storage is read only for the tables in sight. A nil one could not be read.
	storage map[tableVersion]*keep.Storage
	// reached is whether the list is fresh, so that it is worth asking for more.
	reached bool

	load, checkpoint, checkpoints, restoreAll, cleanup, settings *parts.Action
	undoAll, releaseSafety, report                               *parts.Action
	reading, measuring                                           task.Slot
}

type tableVersion struct{ name, snapshot string }

func versionOf(t browse.Table) tableVersion { return tableVersion{t.Name, t.CurrentSnapshotID} }

// New makes the page of a project.
func New(d *desk.Desk, name string) *Page {
	p := &Page{Desk: d, name: name, lock: desk.LockBadge(), banner: parts.NewBanner(), about: parts.Hint(""), storage: map[tableVersion]*keep.Storage{}}
	p.makeList()
	changeable := func() bool { return len(p.list.Items) > 0 && p.project.Kind != projects.KindBundle }
	p.load = &parts.Action{Label: words.T("Load a file…"), Icon: theme.UploadIcon(), When: func() bool { return p.project.Kind == projects.KindLocal },
		Do: func() { importing.PickAndLoad(d, naming.TableRef{Project: name}) }}
	p.checkpoint = &parts.Action{Label: words.T("Create Checkpoint"), Icon: look.PinIcon, Key: fyne.KeyS, When: changeable, Do: p.askCheckpoint}
	p.checkpoints = &parts.Action{Label: words.T("Checkpoints…"), When: changeable, Do: p.showCheckpoints}
	p.restoreAll = &parts.Action{Label: words.T("Restore all…"), Icon: theme.HistoryIcon(), Key: fyne.KeyR, When: changeable, Do: func() { p.askRestoreAll("") }}
	p.undoAll = &parts.Action{Label: words.T("Undo all…"), Icon: theme.ContentUndoIcon(), Key: fyne.KeyU, When: changeable, Do: p.askUndoAll}
	p.cleanup = &parts.Action{Label: words.T("Clean up…"), Icon: theme.DeleteIcon(), When: changeable, Do: p.askCleanup}
	p.releaseSafety = &parts.Action{Label: words.T("Release safety snapshots…"), Icon: look.ShieldIcon, When: changeable, Do: p.askReleaseSafety}
	p.report = &parts.Action{Label: words.T("Report…"), Icon: theme.DocumentIcon(), Do: func() { actions.Report(d, name, "") }}
	p.settings = &parts.Action{Label: words.T("Settings"), Icon: theme.SettingsIcon(), Key: fyne.KeyComma, When: func() bool { return p.project.Name != "" }, Do: p.showSettings}
	p.loadNow = p.load.Button()
	buttons := parts.Flow(p.checkpoint.Button(), p.checkpoints.Button(), p.restoreAll.Button(), p.undoAll.Button(), p.cleanup.Button(), p.releaseSafety.Button())
	tables := parts.Fill(p.list.Grid, p.banner.Container, p.list.Grid, parts.NewPanel(look.Surface, parts.Bar(parts.Lines(p.about, buttons))))
	p.health = healthview.New(d, name, p.askPutBack)
	p.tabs = container.NewAppTabs(container.NewTabItem(words.T("Health"), p.health.Content()), container.NewTabItem(words.T("Tables"), tables))
	p.tabs.OnSelected = func(*container.TabItem) {
		p.list.Refresh()
		p.Focus()
		p.UpdateMenu()
	}
	p.content = parts.Fill(p.tabs, desk.Header(parts.Title(name), p.lock, p.loadNow, p.settings.Button()), p.tabs)
	return p
}

func (p *Page) onHealth() bool { return p.tabs.SelectedIndex() == 0 }

func (p *Page) makeList() {
	type field = grid.Field[browse.Table]
	measured := func(title string, width float32, right bool, text func(keep.Storage) string) field {
		return field{Column: grid.Column{Title: title, Width: width, Right: right}, Cell: func(t browse.Table) grid.Cell {
			switch storage, read := p.storage[versionOf(t)]; {
			case storage != nil:
				return grid.Cell{Text: text(*storage)}
			case read || t.CurrentSnapshotID == "":
				return grid.Cell{}
			}
			return grid.Waiting
		}}
	}
	written := func(f field) field {
		cell := f.Cell
		f.Cell = func(t browse.Table) grid.Cell {
			if t.Rows == nil {
				return grid.Cell{}
			}
			return cell(t)
		}
		return f
	}
	fields := []field{
		{Column: grid.Column{Title: words.T("Table"), Width: 150, Stretch: true}, Cell: nameCell},
		written(grid.NumberField(words.T("Rows"), func(t browse.Table) string { return words.Number(*t.Rows) })),
		grid.TextField(words.Zoned(words.T("Last write")), func(t browse.Table) string { return words.Time(t.LastWriteAt) }),
		written(grid.NumberField(words.T("Size"), func(t browse.Table) string { return words.Size(t.Bytes) })),
		measured(words.T("History"), 90, true, desk.HistorySize),
		written(grid.NumberField(words.T("Retention"), func(t browse.Table) string { return words.Days(t.RetentionDays) })),
		measured(words.T("Restorable from"), 184, false, func(s keep.Storage) string {
			if s.OldestRestorableAt == nil {
				return ""
			}
			return words.Time(*s.OldestRestorableAt)
		}),
		{Cell: func(browse.Table) grid.Cell {
			return grid.Cell{Text: words.T("Snapshots"), Icon: theme.HistoryIcon(), Tone: look.Accent, Fill: look.Accent}
		}},
	}
	p.list = grid.NewList(fields...)
	p.list.OnOpen(func(t browse.Table) { p.OpenTable(naming.TableRef{Project: p.name, Name: t.Name}) })
	p.list.OnClick = func(at grid.Position) {
		if at.Column == len(fields)-1 {
			p.list.OnActivate(at)
		}
	}
	p.list.OnSelect, p.list.OnVisible = p.describe, func(int64, int64) { p.measure() }
}

func nameCell(t browse.Table) grid.Cell {
	name := words.Join(" / ", t.Folder, t.Name)
	switch {
	case !t.Problem.IsZero():
		return grid.Toned(look.Warn, words.Facts(name, words.Phrase(t.Problem)))
	case !t.NoHistory.IsZero():
		return grid.Cell{Text: words.Facts(name, words.Phrase(t.NoHistory)), Icon: look.TableIcon, Tone: look.Muted}
	}
	return grid.Cell{Text: name, Icon: look.TableIcon}
}

// measure reads the storage of the first table in sight that lacks it. Drawing the result calls it again.
func (p *Page) measure() {
	if !p.reached || p.measuring.Busy() || p.onHealth() {
		return
	}
	first, count := p.list.InSight()
	for _, t := range p.list.Items[first : first+count] {
		if _, read := p.storage[versionOf(t)]; read || t.CurrentSnapshotID == "" {
			continue
		}
		work := func(ctx context.Context) (keep.Storage, error) {
			return p.App.Keep.Storage(ctx, naming.TableRef{Project: p.name, Name: t.Name})
		}
		task.Latest(p.Tasks, &p.measuring, "", work, func(storage keep.Storage, err error) {
			if p.storage[versionOf(t)] = &storage; err != nil {
				p.storage[versionOf(t)] = nil
			}
			p.list.Refresh()
		})
		return
	}
}

func (p *Page) describe() {
	nightly := words.T("nightly cleanup is off")
	if p.project.Nightly {
		nightly = words.T("nightly cleanup is on")
	}
	about := words.Facts(words.Tables(len(p.list.Items)), p.project.URL, words.T("history is kept for %s", words.Days(p.project.RetentionDays)), nightly)
	if p.project.Shared {
		about = words.Facts(about, words.T("shared with the team"))
	}
	if p.project.Kind == projects.KindBundle {
		about = words.T("A bundle: its snapshots can be viewed, compared and restored into another project.")
	}
	selected, _ := p.list.Item()
	p.about.SetText(words.Join("\n", about, describeLock(p.project), words.Sentences(selected.Problem, selected.NoHistory)))
}

type projectState struct {
	project projects.Project
	list    browse.TableList
}

// Reload is for desk.Page.
func (p *Page) Reload() {
	p.health.Reload()
	work := func(ctx context.Context) (state projectState, err error) {
		// Listing the tables also reads what colleagues did to the project.
		list, listing := p.App.Browse.Tables(ctx, p.name)
		state.list = list
		state.project, err = p.App.Projects.Find(ctx, p.name)
		return state, cmp.Or(err, listing)
	}
	desk.ReadTwice(p.Desk, &p.reading, words.T("Reading the tables of %s", p.name), work, func(state projectState, err error, fresh bool) {
		// The settings are the way out of a connection that fails, so they are offered even then.
		defer p.showProject(state.project)
		if err != nil {
			desk.Problem(p.banner, err, p.Reload)
			return
		}
		if fresh {
			p.Reached(p.name, state.list.Freshness)
			p.banner.Say(look.Warn, desk.Offline(state.list.Freshness), parts.NewButton(words.T("Try again"), theme.ViewRefreshIcon(), p.Reload))
			p.measuring.Drop()
			clear(p.storage)
			if p.list.Empty = words.T("No tables here yet. Those made in the database appear by themselves."); state.project.Kind == projects.KindLocal {
				p.list.Empty = words.T("No tables here yet. Load a file, or drop one on this window. Each later load becomes a snapshot.")
			}
		}
		p.reached = fresh
		selected, _ := p.list.Item()
		p.list.SetItems(state.list.Tables)
		row := slices.IndexFunc(p.list.Items, func(t browse.Table) bool { return t.Name == selected.Name })
		p.list.Mark(min(int64(max(0, row)), p.list.Rows()-1))
	})
}

func (p *Page) showProject(project projects.Project) {
	if project.Name != "" {
		p.project = project
		p.describe()
	}
	parts.SetVisible(p.lock, p.project.Locked)
	parts.SetVisible(p.loadNow, p.load.When())
	parts.Update(p.load, p.checkpoint, p.checkpoints, p.restoreAll, p.undoAll, p.cleanup, p.releaseSafety, p.settings)
	p.UpdateMenu()
}

// Content is for desk.Page.
func (p *Page) Content() fyne.CanvasObject { return p.content }

// Menu is for desk.Page.
func (p *Page) Menu() (string, []*parts.Action) {
	var actions []*parts.Action
	if p.onHealth() {
		_, actions = p.health.Menu()
		actions = append(actions, nil)
	}
	actions = append(actions, p.load, p.checkpoint, p.checkpoints, p.restoreAll, p.undoAll, p.cleanup, p.releaseSafety, p.report, p.settings, nil)
	for i, key := range []fyne.KeyName{fyne.Key1, fyne.Key2} {
		actions = append(actions, &parts.Action{Label: p.tabs.Items[i].Text, Key: key, Do: func() { p.tabs.SelectIndex(i) }})
	}
	return words.T("Project"), actions
}

// Focus is for desk.Page.
func (p *Page) Focus() {
	if p.onHealth() {
		p.health.Focus()
	} else {
		p.Desk.Focus(p.list.Grid)
	}
}

// Close is for desk.Page.
func (p *Page) Close() {
	p.health.Close()
	p.reached = false
	task.Drop(&p.reading, &p.measuring)
}
