// Package asking has the pages for questions that span tables and files: comparing any two, and SQL.
package asking

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"

	"lookback/app/ask"
	"lookback/app/browse"
	"lookback/app/lists"
	"lookback/app/naming"
	"lookback/app/projects"
	"lookback/gui/desk"
	"lookback/gui/parts"
	"lookback/gui/task"
	"lookback/gui/words"
)

// aFile stands among the projects, whose names cannot have a slash.
const aFile = "/"

// recentSnapshots bounds a dropdown. Any other snapshot can be named by its time.
const recentSnapshots = 25

// sidePicker chooses a table at a snapshot, or a file.
type sidePicker struct {
	*desk.Desk
	content *fyne.Container
	side    ask.Side
	changed func()
	// partner, if set, is the other side of a comparison.
	partner *sidePicker

	project, table *parts.Choice[string]
	when           *when
	file           *parts.Button
	projects       []string

	listingProjects, listingTables, listingSnapshots task.Slot
}

func newSidePicker(d *desk.Desk, side ask.Side, changed func()) *sidePicker {
	p := &sidePicker{Desk: d, changed: changed, project: parts.NewChoice[string](), table: parts.NewChoice[string]()}
	p.project.MaxWidth, p.table.MaxWidth = 140, 170
	p.project.PlaceHolder, p.table.PlaceHolder = words.T("Project or file"), words.T("Table")
	p.file = parts.NewButton("", theme.FileIcon(), p.askFile)
	p.project.OnPick = func(project string) {
		if project == aFile {
			p.show()
			p.askFile()
			return
		}
		// The likeliest is a table of the same name.
		wanted := p.side.Table.Name
		if p.partner != nil {
			wanted = cmp.Or(p.partner.side.Table.Name, wanted)
		}
		p.pick(ask.Side{Table: naming.TableRef{Project: project}}, wanted)
	}
	p.table.OnPick = func(name string) {
		p.pick(ask.Side{Table: naming.TableRef{Project: p.side.Table.Project, Name: name}}, "")
	}
	p.when = newWhen(d, func() {
		p.side.Snapshot = p.when.value
		changed()
	})
	p.content = container.NewGridWithColumns(3, p.project, container.NewStack(p.table, p.file), container.NewStack(p.when.Choice))
	p.set(side, "")
	task.Latest(d.Tasks, &p.listingProjects, "", projectNames(d), func(names []string, _ error) {
		p.projects = names
		p.show()
	})
	return p
}

func projectNames(d *desk.Desk) desk.Work[[]string] {
	return func(ctx context.Context) ([]string, error) {
		listed, err := d.App.Projects.List(ctx)
		return lists.Map(listed.Projects, func(project projects.Project) string { return project.Name }), err
	}
}

func tableNames(d *desk.Desk, project string) desk.Work[[]string] {
	return func(ctx context.Context) ([]string, error) {
		listed, err := d.App.Browse.Tables(ctx, project)
		return lists.Map(listed.Tables, func(table browse.Table) string { return table.Name }), err
	}
}

func (p *sidePicker) isChosen() bool { return p.side.IsFile() || p.side.Table.Name != "" }

func (p *sidePicker) askFile() {
	p.PickFile(words.T("Pick a file"), func(path string) { p.pick(ask.Side{Path: path}, "") })
}

func (p *sidePicker) pick(side ask.Side, wanted string) {
	p.set(side, wanted)
	p.changed()
}

// set shows a side. One that names only a project gets the wanted table, if it has that.
func (p *sidePicker) set(side ask.Side, wanted string) {
	task.Drop(&p.listingTables, &p.listingSnapshots)
	p.side = side
	p.table.Offer(parts.Names(side.Table.Name), side.Table.Name)
	p.when.offer(nil)
	p.when.set(side.Snapshot)
	p.show()
	if side.Table.Project == "" {
		return
	}
	desk.ReadTwice(p.Desk, &p.listingTables, "", tableNames(p.Desk, side.Table.Project), func(names []string, err error, _ bool) {
		if err != nil {
			p.Tell(desk.Explain(err))
		} else if p.table.Offer(parts.Names(names...), side.Table.Name); slices.Contains(names, wanted) {
			p.pick(ask.Side{Table: naming.TableRef{Project: side.Table.Project, Name: wanted}}, "")
		}
	})
	if side.Table.Name != "" {
		p.listSnapshots(side.Table)
	}
}

// listSnapshots tells of no failure, since reading the table will.
func (p *sidePicker) listSnapshots(table naming.TableRef) {
	work := func(ctx context.Context) (browse.History, error) {
		return p.App.Browse.Snapshots(ctx, table, recentSnapshots)
	}
	task.Latest(p.Tasks, &p.listingSnapshots, "", work, func(history browse.History, _ error) {
		p.when.offer(parts.Distinguished(lists.Map(slices.Concat(history.Snapshots, history.CopyOnly), func(s browse.Snapshot) parts.Option[string] {
			p.when.times[s.ID] = s.CreatedAt
			return parts.Option[string]{Label: words.Time(s.CreatedAt), Value: s.ID}
		})))
	})
}

func (p *sidePicker) show() {
	chosen, isFile := p.side.Table.Project, p.side.IsFile()
	if isFile {
		chosen = aFile
		p.file.SetText(parts.Shorten(filepath.Base(p.side.Path)))
	}
	p.project.Offer(append(parts.Names(p.projects...), parts.Option[string]{Label: words.T("A file…"), Value: aFile}), chosen)
	parts.SetVisible(p.file, isFile)
	parts.SetVisible(p.table, !isFile)
	parts.SetVisible(p.when.Choice, !isFile)
	parts.SetEnabled(chosen != "", p.table)
	parts.SetEnabled(p.isChosen(), p.when)
	p.content.Refresh()
}

func (p *sidePicker) close() { task.Drop(&p.listingProjects, &p.listingTables, &p.listingSnapshots) }

// describe says what was read of a side.
func describe(side browse.Side) string {
	what := cmp.Or(side.Table, filepath.Base(side.Path))
	if side.Snapshot != nil {
		what = words.T("%s of %s", what, words.Time(side.Snapshot.CreatedAt))
	}
	return what + " (" + words.Rows(side.Rows) + ")"
}
