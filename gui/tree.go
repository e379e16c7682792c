package gui

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"

	"lookback/app"
	"lookback/app/browse"
	"lookback/app/health"
	"lookback/app/naming"
	"lookback/app/projects"
	"lookback/app/source"
	"lookback/gui/desk"
	"lookback/gui/grid"
	"lookback/gui/look"
	"lookback/gui/parts"
	"lookback/gui/project"
	"lookback/gui/task"
	"lookback/gui/words"
)

// tree lists projects, folders and tables, from what was last seen, so it never waits for a server.
type tree struct {
	window   *Window
	content  fyne.CanvasObject
	search   *parts.Entry
	list     *grid.List[node]
	projects []branch
	// folded has the paths of the nodes whose children are hidden.
	folded  map[string]bool
	offline map[string]bool
	// statuses are from the last look at each project's health.
	statuses map[naming.TableRef]health.Status
	reading  task.Slot
}

type branch struct {
	projects.Project
	// tables are in order of folder, then name.
	tables []browse.Table
	// flagged is known with no look, and so follows a repair at once.
	flagged map[string]bool
}

// node is a line of the tree: a project, a folder, or a table.
type node struct {
	label, path string
	depth       int
	project     *branch
	table       string
}

func (n node) ref() naming.TableRef { return naming.TableRef{Project: n.project.Name, Name: n.table} }

func newTree(w *Window) *tree {
	t := &tree{window: w, search: parts.NewEntry(words.T("Find a table"), ""), folded: map[string]bool{}, offline: map[string]bool{}}
	t.statuses = map[naming.TableRef]health.Status{}
	t.list = grid.NewList(grid.Field[node]{Column: grid.Column{Width: 60, Stretch: true}, Cell: t.cell})
	t.list.Bare, t.list.OnKey = true, t.key
	t.list.OnClick, t.list.OnActivate = t.click, func(at grid.Position) { t.open(t.list.Items[at.Row]) }
	t.search.OnChanged = func(string) { t.layOut() }
	t.search.OnDown = func() {
		t.list.SelectRow(int64(t.firstTable()))
		w.desk.Focus(t.list.Grid)
	}
	t.search.OnSubmitted = func(string) {
		if i := t.firstTable(); i >= 0 {
			found := t.list.Items[i]
			t.search.SetText("")
			t.open(found)
		}
	}
	foot := container.NewGridWithColumns(2,
		parts.NewButton(words.T("Compare…"), look.CompareIcon, w.openCompare).Quiet(),
		parts.NewButton("SQL", theme.SearchIcon(), w.openSQL).Quiet(),
		parts.NewButton(words.T("Connect"), theme.ContentAddIcon(), func() { project.Connect(w.desk) }).Quiet(),
		parts.NewButton(words.T("Audit"), theme.ListIcon(), w.openAudit).Quiet())
	t.content = parts.NewPanel(look.Surface, parts.Sized(160, 0, parts.Fill(t.list.Grid, parts.Pad(9, 8, t.search), t.list.Grid, parts.Pad(6, 4, foot))))
	return t
}

func (t *tree) firstTable() int {
	return slices.IndexFunc(t.list.Items, func(n node) bool { return n.table != "" })
}

func (t *tree) focusSearch() {
	t.window.desk.Focus(t.search)
	t.search.TypedShortcut(&fyne.ShortcutSelectAll{})
}

func (t *tree) onServer(name string) bool {
	return slices.ContainsFunc(t.projects, func(b branch) bool { return b.Name == name && b.Connection != nil })
}

func (t *tree) reload() {
	d := t.window.desk
	task.Latest(d.Tasks, &t.reading, "", func(ctx context.Context) ([]branch, error) { return readBranches(ctx, d.App) }, func(projects []branch, err error) {
		if err != nil {
			d.Tell(desk.Explain(err))
			return
		}
		t.projects = projects
		t.layOut()
	})
}

func readBranches(ctx context.Context, workspace *app.App) ([]branch, error) {
	list, err := workspace.Projects.List(ctx)
	branches := make([]branch, len(list.Projects))
	for i, project := range list.Projects {
		tables, _ := workspace.Browse.Tables(source.Offline(ctx), project.Name) // the project's page says why it has none
		slices.SortStableFunc(tables.Tables, func(a, b browse.Table) int {
			return cmp.Compare(strings.ReplaceAll(a.Folder, "/", "\x00")+"\x00\xff", strings.ReplaceAll(b.Folder, "/", "\x00")+"\x00\xff")
		})
		flagged, _ := workspace.Health.FlaggedTables(ctx, project.Name)
		branches[i] = branch{project, tables.Tables, flagged}
	}
	return branches, err
}

// layOut lists the nodes in sight. A search unfolds everything that matches.
func (t *tree) layOut() {
	var nodes []node
	wanted := strings.ToLower(strings.TrimSpace(t.search.Text))
	for i := range t.projects {
		b := &t.projects[i]
		root, listed := node{label: b.Name, path: b.Name, project: b}, map[string]bool{}
		add := func(n node) (unfolded bool) {
			if !listed[n.path] {
				nodes, listed[n.path] = append(nodes, n), true
			}
			return wanted != "" || !t.folded[n.path]
		}
		if strings.Contains(strings.ToLower(b.Name), wanted) {
			add(root)
		}
		for _, table := range b.tables {
			if !strings.Contains(strings.ToLower(words.Join("/", b.Name, table.Folder, table.Name)), wanted) {
				continue
			}
			parent, unfolded := root, add(root)
			for folder := range strings.SplitSeq(table.Folder, "/") {
				if unfolded && folder != "" {
					parent = node{label: folder, path: parent.path + "/" + folder, depth: parent.depth + 1, project: b}
					unfolded = add(parent)
				}
			}
			if unfolded {
				nodes = append(nodes, node{label: table.Name, depth: parent.depth + 1, project: b, table: table.Name})
			}
		}
	}
	if t.list.Empty = ""; wanted != "" {
		t.list.Empty = words.T("No table has that in its name.")
	}
	cursor, hadCursor := t.list.Item()
	t.list.SetItems(nodes)
	if hadCursor && t.window.desk.Canvas.Focused() == fyne.Focusable(t.list.Grid) {
		t.list.Mark(int64(slices.IndexFunc(nodes, func(n node) bool { return n.path == cursor.path && n.ref() == cursor.ref() })))
	} else {
		t.list.Mark(t.rowOf(t.window.settings.Last))
	}
}

func (t *tree) rowOf(place naming.TableRef) int64 {
	return int64(slices.IndexFunc(t.list.Items, func(n node) bool { return n.ref() == place }))
}

// reveal selects the node of the page that is open.
func (t *tree) reveal(place naming.TableRef) {
	if row := t.rowOf(place); row >= 0 {
		t.list.SelectRow(row)
	} else {
		t.list.Mark(-1)
	}
}

func (t *tree) cell(n node) grid.Cell {
	cell := grid.Cell{Text: n.label, Indent: n.depth, Icon: theme.MenuDropDownIcon(), Bold: n.depth == 0}
	switch {
	case n.table != "" && n.project.flagged[n.table]:
		cell.Icon, cell.Tone = look.Bad.Icon(), look.Bad
	case n.table != "" && t.statuses[n.ref()] == health.Late:
		cell.Icon, cell.Tone = look.Warn.Icon(), look.Warn
	case n.table != "":
		cell.Icon = look.TableIcon
	case t.folded[n.path]:
		cell.Icon = theme.MenuExpandIcon()
	}
	if n.depth == 0 && n.project.Locked {
		cell.Badge = words.T("locked")
	}
	// A folded node must not hide what is wrong in it.
	if n.table == "" && t.folded[n.path] && slices.ContainsFunc(n.project.tables, func(table browse.Table) bool {
		return n.project.flagged[table.Name] && strings.HasPrefix(words.Join("/", n.project.Name, table.Folder)+"/", n.path+"/")
	}) {
		cell.Badge = words.Join(", ", cell.Badge, words.T("flagged"))
	}
	if n.depth == 0 && t.offline[n.project.Name] {
		cell.Badge = words.Join(", ", cell.Badge, words.T("offline"))
	}
	return cell
}

// click opens a node. On the project that is already open, it folds or unfolds.
func (t *tree) click(at grid.Position) {
	if n := t.list.Items[at.Row]; n.depth == 0 && n.ref() == t.window.settings.Last {
		t.fold(n, !t.folded[n.path])
	} else {
		t.open(n)
	}
}

func (t *tree) open(n node) {
	switch {
	case n.table != "":
		t.window.OpenTable(n.ref())
	case n.depth == 0:
		t.fold(n, false)
		t.window.OpenProject(n.project.Name)
	default:
		t.fold(n, !t.folded[n.path])
	}
}

func (t *tree) fold(n node, folded bool) {
	t.folded[n.path] = folded
	t.layOut()
}

func (t *tree) key(key fyne.KeyName) bool {
	if key != fyne.KeyLeft && key != fyne.KeyRight {
		return false
	}
	if n, selected := t.list.Item(); selected && n.table == "" {
		t.fold(n, key == fyne.KeyLeft)
	}
	return true
}
