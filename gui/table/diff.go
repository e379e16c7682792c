package table

import (
	"context"
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"

	"lookback/app/browse"
	"lookback/app/change"
	"lookback/app/health"
	"lookback/app/lists"
	"lookback/engines"
	"lookback/engines/say"
	"lookback/gui/actions"
	"lookback/gui/desk"
	"lookback/gui/diffview"
	"lookback/gui/finding"
	"lookback/gui/look"
	"lookback/gui/parts"
	"lookback/gui/task"
	"lookback/gui/words"
)

// diffTab is the Diff tab: two snapshots, and what can be done about the difference.
type diffTab struct {
	page    *Page
	content fyne.CanvasObject
	view    *diffview.View
	// wanted is the two snapshots to compare, and shown those that the view was last given.
	wanted, shown [2]string
	// finding, if set, narrows the diff to the rows that show it, and shownFinding is the one that the view was last given.
	finding, shownFinding string
	sides                 [2]*parts.Choice[string]
	flags                 parts.Banner
	repairs               *repairs
	inspecting            task.Slot
	inspected             string

	revert, undoWrite, restore, history *parts.Action
	// wholesale are the buttons that give way to a finding's repairs.
	wholesale []fyne.CanvasObject
}

func newDiffTab(p *Page) *diffTab {
	t := &diffTab{page: p, view: diffview.New(p.Desk, p.ref.Name), flags: parts.NewBanner()}
	for i := range t.sides {
		t.sides[i] = parts.NewChoice[string]()
		t.sides[i].MaxWidth = 225
		t.sides[i].OnPick = func(id string) {
			t.wanted[i], t.finding = id, ""
			t.Reload()
		}
	}
	v := t.view
	t.revert = &parts.Action{Label: words.T("Revert / Restore to before"), Icon: theme.HistoryIcon(), Key: fyne.KeyR,
		When: func() bool { return v.Diff != nil }, Do: func() { p.revertTo(*v.Diff.From) }}
	t.undoWrite = &parts.Action{Label: words.T("Undo this write"), Key: fyne.KeyU, Shift: true,
		When: func() bool { return p.history.CanMend && t.write() != nil }, Do: func() { actions.UndoWrite(p.Desk, p.ref, t.write().Brief, v.Diff.Key) }}
	t.restore = &parts.Action{Label: words.T("Restore the selected rows"), Key: fyne.KeyR, Shift: true,
		When: func() bool { return p.history.CanMend && v.HasSelection() }, Do: t.restoreRows}
	t.history = &parts.Action{Label: words.T("Row history"), Key: fyne.KeyY, Shift: true, When: v.HasSelection, Do: t.rowHistory}
	v.RowActions = []*parts.Action{t.history, t.restore}
	t.repairs = newRepairs(p, func(made change.Change) { t.show(made.SafetySnapshotID, made.CurrentSnapshotID) })
	t.wholesale = []fyne.CanvasObject{t.revert.Button().Primary(), t.undoWrite.Button()}
	v.Footer.Set(append(slices.Clone(t.wholesale), t.restore.Button(), t.history.Button(), v.ExportButton())...)
	v.OnChange, v.SaveKey = t.update, t.saveKey
	sides := parts.Flow(parts.Captioned(words.T("Before"), t.sides[0]), parts.Captioned(words.T("After"), t.sides[1]))
	t.content = parts.Fill(v.Content, t.flags.Container, parts.Bar(sides), v.Content, t.repairs.content)
	return t
}

func (t *diffTab) show(from, to string) {
	t.wanted, t.finding = [2]string{from, to}, ""
	t.page.switchTo(t)
}

func (t *diffTab) showFinding(finding health.Finding) {
	t.wanted, t.finding = [2]string{finding.BeforeID, finding.SnapshotID}, finding.ID
	t.page.switchTo(t)
}

// showWrite shows what the write that gave a snapshot its rows did.
func (t *diffTab) showWrite(snapshot string) {
	from := ""
	if i := t.page.indexOf(snapshot); i >= 0 {
		from, snapshot = t.page.all[i].BeforeID, t.page.all[i].WriteID
	}
	t.show(from, snapshot)
}

// Reload compares what is wanted, which at first is the last write.
func (t *diffTab) Reload() {
	p := t.page
	if t.wanted[1] == "" && len(p.all) > 0 {
		t.wanted = p.lastWrite()
	}
	for i, side := range t.sides {
		side.Offer(p.choices(t.wanted[i]), t.wanted[i])
	}
	switch request := (browse.DiffRequest{Table: p.ref, From: t.wanted[0], To: t.wanted[1]}); {
	case request.To == "":
		t.view.Idle(words.T("A diff needs two snapshots. The next write to this table makes another."))
	case t.wanted != t.shown || t.finding != t.shownFinding:
		t.shown, t.shownFinding = t.wanted, t.finding
		if t.finding != "" {
			request = browse.DiffRequest{Table: p.ref, Finding: t.finding}
		}
		t.view.Show(func(ctx context.Context, options browse.DiffOptions) (*browse.Diff, error) {
			own := request
			own.DiffOptions = options
			return p.App.Browse.OpenDiff(ctx, own)
		})
	default:
		t.update()
	}
}

// lastWrite is the two sides of the last write, or else the two latest snapshots that are of different writes.
func (p *Page) lastWrite() (sides [2]string) {
	latest := p.all[0]
	if latest.BeforeID != "" {
		return [2]string{latest.BeforeID, latest.WriteID}
	}
	if i := slices.IndexFunc(p.all, func(s browse.Snapshot) bool { return s.WriteID != latest.WriteID }); i >= 0 {
		return [2]string{p.all[i].ID, latest.ID}
	}
	return sides
}

// write is the write that the diff shows, if it shows just one.
func (t *diffTab) write() *browse.Snapshot {
	p, diff := t.page, t.view.Diff
	if diff == nil {
		return nil
	}
	from, to := p.indexOf(diff.From.ID), p.indexOf(diff.To.ID)
	if from < 0 || to < 0 || p.all[to].BeforeID != p.all[from].WriteID {
		return nil
	}
	return &p.all[p.indexOf(p.all[to].WriteID)]
}

func (t *diffTab) update() {
	p := t.page
	if write := t.write(); write != nil {
		t.showFlags(*write)
		t.inspect(write.ID)
	} else {
		t.flags.Clear()
	}
	parts.SetVisible(t.view.Pattern, !t.flags.Visible())
	t.offerRepairs()
	t.recommend()
	parts.Update(t.revert, t.undoWrite, t.restore, t.history)
	p.UpdateMenu()
}

// offerRepairs is for the finding that the diff was opened on, for as long as that is open.
func (t *diffTab) offerRepairs() {
	var finding health.Finding
	if i := t.page.indexOf(t.wanted[1]); i >= 0 && t.page.changeable() {
		finding, _ = lists.Find(t.page.all[i].Findings, func(f health.Finding) bool { return f.ID == t.finding })
	}
	isOpen := finding.State == health.Open
	if isOpen {
		t.repairs.offer(finding)
	} else {
		t.repairs.clear()
	}
	for _, button := range t.wholesale {
		parts.SetVisible(button, !isOpen)
	}
}

// showFlags says what is wrong with the write in sight, and what has become of that.
func (t *diffTab) showFlags(write browse.Snapshot) {
	if len(write.Findings) == 0 {
		t.flags.Say(look.Warn, words.Sentences(write.Flags...))
		return
	}
	shown := write.Findings
	finding, isNarrowed := lists.Find(shown, func(f health.Finding) bool { return f.ID == t.finding })
	rows := parts.NewButton(words.T("Show the whole write"), nil, func() { t.showWrite(write.ID) })
	if isNarrowed {
		shown = []health.Finding{finding}
	} else {
		finding = shown[0]
		rows = parts.NewButton(words.T("Its rows and repairs"), look.FilterIcon, func() { t.showFinding(finding) })
	}
	text := words.Sentences(lists.Map(shown, func(f health.Finding) say.Sentence { return f.Message })...)
	switch {
	case slices.ContainsFunc(shown, func(f health.Finding) bool { return f.State == health.Open }):
		accept := parts.NewButton(words.T("Accept…"), nil, func() { actions.Accept(t.page.Desk, t.page.ref, finding) })
		t.flags.Say(look.Warn, text, rows, accept)
	case write.Accepted:
		t.flags.Say(look.Muted, words.Join(" ", words.T("Accepted as expected:"), text), rows)
	default:
		t.flags.Say(look.Good, words.Join(" ", words.T("This has been put right since:"), text), rows)
	}
}

// inspect looks once for the flags that only a write's rows show. They are a hint, so a failure is not told.
func (t *diffTab) inspect(write string) {
	if p := t.page; t.inspected != write {
		t.inspected = write
		work := func(ctx context.Context) ([]say.Sentence, error) { return p.App.Health.Inspect(ctx, p.ref, write) }
		task.Latest(p.Tasks, &t.inspecting, "", work, func(flags []say.Sentence, _ error) {
			if len(flags) > 0 {
				p.Reload()
			}
		})
	}
}

func (t *diffTab) saveKey(key []string) {
	p := t.page
	desk.Change(p.Desk, words.T("Saving"), func(ctx context.Context) (any, error) { return nil, p.App.Browse.SetKey(ctx, p.ref, key) }, func(any) {})
}

func (t *diffTab) restoreRows() {
	from := *t.view.Diff.From
	var differing []string
	for _, column := range t.view.Diff.Columns {
		if column.Changed > 0 {
			differing = append(differing, column.Name)
		}
	}
	t.view.SelectedKeys(func(names []string, keys [][]engines.Cell) {
		actions.RestoreRows(t.page.Desk, t.page.ref, from, change.RestoreRowsRequest{Key: names, Rows: keys}, differing)
	})
}

func (t *diffTab) rowHistory() {
	search := finding.Search{Table: t.page.ref, Key: t.view.Diff.Key, Columns: t.view.Diff.TableColumns(), ShowWrite: t.showWrite}
	t.view.SelectedKeys(func(names []string, keys [][]engines.Cell) {
		for i, name := range names {
			search.Filters = append(search.Filters, engines.FilterFor(name, keys[0][i]))
		}
		finding.RowHistory(t.page.Desk, search)
	})
}

func (t *diffTab) Content() fyne.CanvasObject { return t.content }
func (t *diffTab) Focus()                     { t.page.Desk.Focus(t.view.Grid) }

func (t *diffTab) Menu() (string, []*parts.Action) {
	return "", slices.Concat([]*parts.Action{t.repairs.proposed, t.revert, t.undoWrite, t.restore, t.history}, t.view.Actions())
}

func (t *diffTab) Close() {
	t.inspecting.Drop()
	t.repairs.clear()
	t.view.Close()
}
