// Package auditlog shows the audit log, the notices and the check of the workspace.
package auditlog

import (
	"context"
	"slices"
	"strings"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"

	"lookback/app/audit"
	"lookback/app/files"
	"lookback/app/naming"
	"lookback/app/projects"
	"lookback/engines"
	"lookback/gui/desk"
	"lookback/gui/grid"
	"lookback/gui/look"
	"lookback/gui/parts"
	"lookback/gui/task"
	"lookback/gui/words"
)

// pageEntries is how many more entries are read each time that older ones are asked for.
const pageEntries = 2000

// anyRevert stands, in a filter, for every action that app.GoesBack.
const anyRevert = "*revert"

// Log is the audit log of the workspace, or of one table. It is a desk.Page.
type Log struct {
	*desk.Desk
	content fyne.CanvasObject
	table   *naming.TableRef
	limit   int

	project, action     *parts.Choice[string]
	since, until, actor *parts.Entry
	problem, chain      *parts.Text
	list                *grid.List[audit.Entry]
	detail              *fyne.Container
	banner              parts.Banner
	older               *parts.Button
	export              *parts.Action

	reading, verifying, listing task.Slot
}

// NewLog shows the entries of one table, or all for nil.
func NewLog(d *desk.Desk, table *naming.TableRef) *Log {
	l := &Log{Desk: d, table: table, limit: pageEntries, banner: parts.NewBanner(), detail: container.NewGridWithColumns(2),
		problem: parts.NewText(look.Bad, ""), chain: parts.Hint("")}
	l.list = newEntryList(table == nil)
	l.list.OnSelect = l.showDetail
	l.export = &parts.Action{Label: words.T("Export…"), Icon: theme.DocumentSaveIcon(), Key: fyne.KeyE, Do: l.askExport, When: func() bool { return len(l.list.Items) > 0 }}
	l.older = parts.NewButton(words.T("Show older entries"), nil, func() {
		l.limit += pageEntries
		l.read()
	})
	l.older.Hide()
	page := parts.Fill(l.list.Grid, parts.Bar(parts.Column(l.newFilters(), l.problem)), l.banner.Container, l.list.Grid,
		parts.NewPanel(look.Surface, parts.Bar(parts.Lines(l.detail, parts.Spread(l.chain, l.older, l.export.Button())))))
	if l.content = page; table == nil {
		l.content = parts.Fill(page, desk.Header(parts.Title(words.T("Audit log"))), page)
	}
	return l
}

func newEntryList(withTable bool) *grid.List[audit.Entry] {
	fields := []grid.Field[audit.Entry]{
		grid.TextField(words.Zoned(words.T("When")), func(e audit.Entry) string { return words.Time(e.Time) }),
		grid.TextField(words.T("Who"), func(e audit.Entry) string { return words.Join(" @ ", e.Actor, e.Computer) }),
		grid.TextField(words.T("Through"), func(e audit.Entry) string { return words.Term(e.Via) }),
		grid.TextField(words.T("Action"), func(e audit.Entry) string { return words.Term(e.Action) }),
	}
	if withTable {
		fields = append(fields, grid.TextField(words.T("Table"), func(e audit.Entry) string {
			if e.Table == "" {
				return e.Project
			}
			return e.Table
		}))
	}
	list := grid.NewList(append(fields,
		grid.TextField(words.T("Snapshot"), func(e audit.Entry) string { return engines.ShortID(e.SnapshotID) }),
		grid.Field[audit.Entry]{Column: grid.Column{Title: words.T("Outcome")}, Cell: func(e audit.Entry) grid.Cell { return desk.Status(string(e.Outcome)) }},
		grid.WideField(words.T("Reason"), func(e audit.Entry) string { return e.Reason }))...)
	list.Empty = words.T("No entries match. Reverts, restores, holds, locks and cleanups are recorded here as they happen.")
	return list
}

func (l *Log) newFilters() fyne.CanvasObject {
	actions := []parts.Option[string]{{Label: words.T("Any action")}, {Label: words.T("Any kind of revert"), Value: anyRevert}}
	for _, action := range audit.Actions {
		actions = append(actions, parts.Option[string]{Label: words.Term(action), Value: action})
	}
	l.action, l.project = parts.NewChoice(actions...), parts.NewChoice(parts.Option[string]{Label: words.T("Any project")})
	parts.SetVisible(l.project, l.table == nil)
	l.since, l.until, l.actor = parts.NewEntry(words.T("From day"), ""), parts.NewEntry(words.T("To day"), ""), parts.NewEntry(words.T("Who"), "")
	read := func(string) { l.read() }
	l.action.OnPick, l.project.OnPick, l.since.OnChanged, l.until.OnChanged, l.actor.OnChanged = read, read, read, read, read
	return parts.Flow(parts.MenuButton(words.T("Period"), l.periods), parts.Sized(110, 0, l.since), parts.Sized(110, 0, l.until),
		l.action, l.project, parts.Sized(130, 0, l.actor))
}

func (l *Log) periods() []*fyne.MenuItem {
	today := time.Now()
	period := func(label string, from, to int) *fyne.MenuItem {
		return fyne.NewMenuItem(label, func() {
			l.since.SetText(words.Date(today.AddDate(0, 0, -from)))
			l.until.SetText(words.Date(today.AddDate(0, 0, -to)))
		})
	}
	sinceMonday := (int(today.Weekday()) + 6) % 7
	return []*fyne.MenuItem{
		period(words.T("Today"), 0, 0), period(words.T("The last 7 days"), 7, 0),
		period(words.T("Last week, Monday to Sunday"), sinceMonday+7, sinceMonday+1), period(words.T("The last 30 days"), 30, 0),
		fyne.NewMenuItem(words.T("Any time"), func() {
			l.since.SetText("")
			l.until.SetText("")
		}),
	}
}

// filter reads the controls, and says beside them what it cannot read.
func (l *Log) filter() (audit.Filter, bool) {
	filter := audit.Filter{Table: l.table, Project: l.project.Value(), Action: l.action.Value(), Actor: l.actor.Text}
	since, hasSince := words.ParseDate(l.since.Text)
	until, hasUntil := words.ParseDate(l.until.Text)
	if !hasSince && l.since.Text != "" || !hasUntil && l.until.Text != "" {
		l.problem.SetText(words.T("Write a day as in %s.", words.Date(time.Now())))
		return filter, false
	}
	filter.Since = since
	filter.Until = until
	filter.UntilIsDay = true
	l.problem.SetText("")
	return filter, true
}

func (l *Log) entries(ctx context.Context, filter audit.Filter) (audit.Listing, error) {
	if filter.Action != anyRevert {
		return l.App.Audit.List(ctx, filter)
	}
	filter.Action, filter.Limit = "", 0
	log, err := l.App.Audit.List(ctx, filter)
	log.Entries = slices.DeleteFunc(log.Entries, func(e audit.Entry) bool { return !audit.GoesBack(e.Action) })
	return log, err
}

func (l *Log) read() {
	filter, valid := l.filter()
	if !valid {
		return
	}
	filter.Limit = l.limit
	work := func(ctx context.Context) (audit.Listing, error) { return l.entries(ctx, filter) }
	desk.ReadTwice(l.Desk, &l.reading, words.T("Reading the audit log"), work, func(log audit.Listing, err error, _ bool) {
		desk.Problem(l.banner, err, l.read)
		l.list.SetItems(log.Entries)
		l.list.Mark(max(l.list.Selected().Row, min(0, l.list.Rows()-1)))
		parts.SetVisible(l.older, log.More)
		parts.Update(l.export)
		l.showDetail()
		l.UpdateMenu()
	})
}

func (l *Log) showDetail() {
	e, selected := l.list.Item()
	if !selected {
		parts.Replace(l.detail)
		return
	}
	parts.Replace(l.detail,
		parts.Tight(parts.Fact(words.T("When"), words.Moment(e.Time)), parts.Fact(words.T("System user"), e.OSUser),
			parts.Fact(words.T("Server user"), e.EngineUser), parts.Fact(words.T("Reason"), e.Reason), parts.Fact(words.T("Detail"), words.Sentence(e.Detail))),
		parts.Tight(parts.Fact(words.T("Snapshot"), e.SnapshotID), parts.Fact(words.T("Safety snapshot"), e.SafetySnapshotID),
			parts.Fact(words.T("Result"), e.ResultSnapshotID), parts.Fact(words.T("Label"), e.Label), parts.Fact(words.T("New table"), e.NewTable),
			parts.Fact(words.T("Where"), strings.Join(e.Filters, "; ")), parts.Fact(words.T("Key"), strings.Join(e.Key, ", ")),
			parts.Fact(words.T("Rows"), rowCounts(e)), parts.Fact(words.T("Columns changed"), strings.Join(e.ChangedColumns, ", "))))
}

func rowCounts(e audit.Entry) string {
	if e.RowsAfter == nil {
		return ""
	}
	counts := words.T("from %s to %s", words.Number(*e.RowsBefore), words.Number(*e.RowsAfter))
	if e.RowsChange == nil {
		return counts
	}
	return words.Facts(counts, words.T("returned: %s, vanished: %s, changed: %s", words.Number(*e.RowsReturn), words.Number(*e.RowsVanish), words.Number(*e.RowsChange)))
}

func (l *Log) askExport() {
	filter, valid := l.filter()
	if !valid {
		return
	}
	l.Export("audit", []string{".csv", ".jsonl"}, func(ctx context.Context, path string) (files.Exported, error) {
		log, err := l.entries(ctx, filter)
		if err != nil {
			return files.Exported{}, err
		}
		return files.Exported{Rows: int64(len(log.Entries))}, audit.Export(log.Entries, path)
	})
}

// Content is for desk.Page.
func (l *Log) Content() fyne.CanvasObject { return l.content }

// Menu is for desk.Page.
func (l *Log) Menu() (string, []*parts.Action) { return words.T("Audit"), []*parts.Action{l.export} }

// Focus is for desk.Page.
func (l *Log) Focus() { l.Desk.Focus(l.list.Grid) }

func describeChain(chain audit.Verification) string {
	records := func(count int64) string { return words.N(count, "%s record", "%s records") }
	lines := []string{words.T("The chain verifies: %s, ending in %.16s.", records(int64(chain.Records)), chain.Head)}
	for _, shared := range chain.Shared {
		line := words.T("The shared chain of %s verifies: %s, ending in %.16s.", shared.Project, records(shared.Records), shared.Head)
		if shared.Offline {
			line += " " + words.T("Only this workspace's copy could be checked.")
		}
		lines = append(lines, line)
	}
	return words.Join("\n", lines...)
}

// Reload reads the entries and verifies the chain.
func (l *Log) Reload() {
	l.read()
	verify := func(ctx context.Context) (audit.Verification, error) { return l.App.Audit.Verify(ctx, "") }
	desk.Read(l.Desk, &l.verifying, "", verify, func(chain audit.Verification, err error) {
		switch {
		case err != nil:
			l.chain.Say(desk.Explain(err))
		case chain.Records > 0:
			l.chain.Say(look.Good, describeChain(chain))
		}
	})
	desk.Read(l.Desk, &l.listing, "", l.App.Projects.List, func(list projects.ProjectList, _ error) {
		options := []parts.Option[string]{{Label: words.T("Any project")}}
		for _, project := range list.Projects {
			options = append(options, parts.Names(project.Name)...)
		}
		l.project.Offer(options, l.project.Value())
	})
}

// Close is for desk.Page.
func (l *Log) Close() { task.Drop(&l.reading, &l.verifying, &l.listing) }
