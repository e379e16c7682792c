package table

import (
	"cmp"
	"slices"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"

	"lookback/app/browse"
	"lookback/app/keep"
	"lookback/gui/actions"
	"lookback/gui/desk"
	"lookback/gui/grid"
	"lookback/gui/look"
	"lookback/gui/parts"
	"lookback/gui/words"
)

// snapshots is the Snapshots tab.
type snapshots struct {
	page    *Page
	content fyne.CanvasObject
	chart   *chart
	list    *grid.List[browse.Snapshot]
	alert   parts.Banner
	heading *parts.Text
	facts   *parts.Text
	flags   *parts.Text
	notes   *parts.Text
	pullNow *parts.Button
	// guessed is the write that was selected for being the last one that is remembered. The server may have a later one.
	guessed string

	view, compare, revert, hold, release, undoWrite, pull, bundle, addNote, showNotes *parts.Action
}

func newSnapshots(p *Page) *snapshots {
	s := &snapshots{page: p, alert: parts.NewBanner(), heading: parts.Strong("").Clipped(), facts: parts.Hint(""), flags: parts.NewText(look.Warn, "")}
	s.notes = parts.Paragraph("").Clipped()
	s.list = newSnapshotList(s.labelCell)
	s.list.Selecting, s.list.OnSelect = grid.TwoRows, s.showSelected
	s.list.OnActivate = func(grid.Position) { s.compareOrView() }
	s.list.Menu = func() []*fyne.MenuItem { return parts.Items(s.actions()...) }
	s.chart = newChart(p, func(index int) {
		s.list.SelectRow(int64(index))
		s.Focus()
	})
	s.makeActions()
	s.pullNow = s.pull.Button()
	buttons := parts.Flow(s.compare.Button().Primary(), s.view.Button(), s.revert.Button(), s.undoWrite.Button(), s.hold.Button(), s.release.Button(), s.addNote.Button(), s.pullNow)
	detail := parts.NewPanel(look.Surface, parts.Bar(parts.Lines(parts.Sized(0, 66, parts.Tight(s.heading, s.facts, s.flags, s.notes)), buttons)))
	rows := parts.IfRoom(s.chart.content, s.list.Grid, s.list.HeightFor(4))
	s.content = parts.Fill(rows, s.alert.Container, rows, detail)
	s.Reload()
	return s
}

func newSnapshotList(labelCell func(browse.Snapshot) grid.Cell) *grid.List[browse.Snapshot] {
	type field = grid.Field[browse.Snapshot]
	number := func(title string, text func(browse.Snapshot) string) field {
		f := grid.NumberField(title, text)
		f.Width = 82
		return f
	}
	return grid.NewList(
		field{Column: grid.Column{Title: words.Zoned(words.T("When")), Width: 170}, Cell: func(s browse.Snapshot) grid.Cell {
			return grid.Cell{Text: words.Time(s.CreatedAt), Bold: s.Current}
		}},
		number(words.T("Rows"), func(s browse.Snapshot) string { return words.Number(s.Rows) }),
		number(words.T("Δ Rows"), func(s browse.Snapshot) string {
			if s.DeltaRows == nil {
				return ""
			}
			return words.Delta(*s.DeltaRows)
		}),
		number(words.T("Size"), func(s browse.Snapshot) string { return words.Size(s.Bytes) }).IfRoom(),
		field{Column: grid.Column{Title: words.T("Label"), Width: 130, Stretch: true}, Cell: labelCell},
		field{Column: grid.Column{Title: words.T("Held"), Width: 70}, Cell: heldCell})
}

func (s *snapshots) makeActions() {
	p := s.page
	// one makes an action on a single selected snapshot.
	one := func(a parts.Action, when func(browse.Snapshot) bool, do func(browse.Snapshot)) *parts.Action {
		a.When = func() bool { return len(s.selected()) == 1 && (when == nil || when(s.selected()[0])) }
		a.Do = func() { do(s.selected()[0]) }
		return &a
	}
	s.view = one(parts.Action{Label: words.T("View at Snapshot"), Icon: theme.VisibilityIcon(), Key: fyne.KeyT}, nil,
		func(at browse.Snapshot) { p.explorer.show(at.ID) })
	s.revert = one(parts.Action{Label: words.T("Revert / Restore"), Icon: theme.HistoryIcon(), Key: fyne.KeyR}, nil,
		func(to browse.Snapshot) { p.revertTo(to.Brief) })
	s.hold = one(parts.Action{Label: words.T("Hold"), Icon: look.PinIcon}, func(it browse.Snapshot) bool { return p.changeable() && !p.onlyACopy(it) },
		func(it browse.Snapshot) { actions.Hold(p.Desk, p.ref, it.Brief) })
	s.release = one(parts.Action{Label: words.T("Release")}, func(it browse.Snapshot) bool { return len(it.Holds) > 0 },
		func(it browse.Snapshot) { actions.Release(p.Desk, p.ref, it.Holds) })
	s.undoWrite = one(parts.Action{Label: words.T("Undo this write"), Key: fyne.KeyU, Shift: true},
		func(it browse.Snapshot) bool {
			return p.history.CanMend && it.ParentID != "" && notAWrite(it.Brief) == ""
		},
		func(write browse.Snapshot) { actions.UndoWrite(p.Desk, p.ref, write.Brief, nil) })
	s.compare = &parts.Action{Label: words.T("See what changed"), Icon: look.CompareIcon, Key: fyne.KeyD, Do: s.compareOrView, When: s.comparable}
	s.pull = &parts.Action{Label: words.T("Pull"), Icon: theme.DownloadIcon(), Key: fyne.KeyP,
		When: func() bool {
			return slices.ContainsFunc(s.selected(), func(it browse.Snapshot) bool { return !it.OnDisk })
		},
		Do: func() { actions.Pull(p.Desk, keep.PullRequest{Table: p.ref, Snapshots: s.selectedIDs()}) }}
	s.bundle = &parts.Action{Label: words.T("Save the selected as a bundle…"), When: func() bool { return len(s.selected()) > 0 },
		Do: func() { actions.Bundle(p.Desk, p.ref, s.selectedIDs()) }}
	s.addNote = one(parts.Action{Label: words.T("Add a note…"), Icon: theme.DocumentCreateIcon()}, nil, p.askNote)
	s.showNotes = &parts.Action{Label: words.T("All notes…"), When: func() bool { return len(p.allNotes()) > 0 }, Do: p.showNotes}
}

func (s *snapshots) actions() []*parts.Action {
	return []*parts.Action{s.compare, s.view, s.revert, s.undoWrite, s.hold, s.release, s.addNote, s.showNotes, s.pull, s.bundle}
}

// selected gives none, one or two snapshots, the lower in the list last.
func (s *snapshots) selected() []browse.Snapshot {
	first, last := s.list.Selection()
	switch {
	case first.Row < 0:
		return nil
	case first.Row == last.Row:
		return s.list.Items[first.Row : first.Row+1]
	}
	return []browse.Snapshot{s.list.Items[first.Row], s.list.Items[last.Row]}
}

func (s *snapshots) selectedIDs() (ids []string) {
	for _, snapshot := range s.selected() {
		ids = append(ids, snapshot.ID)
	}
	return ids
}

func (s *snapshots) comparable() bool {
	selected := s.selected()
	return len(selected) == 2 || len(selected) == 1 && selected[0].BeforeID != ""
}

func (s *snapshots) compareOrView() {
	switch selected := s.selected(); {
	case !s.comparable():
		s.view.Run()
	case len(selected) == 2:
		s.page.diff.show(selected[1].ID, selected[0].ID)
	default:
		s.page.diff.showWrite(selected[0].ID)
	}
}

// Reload shows the page's history. The same snapshots stay selected, though newer ones push them down.
func (s *snapshots) Reload() {
	p := s.page
	var rows []int64
	for _, id := range s.selectedIDs() {
		if i := p.indexOf(id); i >= 0 {
			rows = append(rows, int64(i))
		}
	}
	if slices.Equal(s.selectedIDs(), []string{s.guessed}) {
		rows = nil
	}
	s.guessed = ""
	switch {
	case len(p.all) == 0:
		rows = []int64{-1}
	case len(rows) == 0:
		rows = []int64{int64(p.indexOf(p.all[0].WriteID))}
		if p.remembered {
			s.guessed = p.all[0].WriteID
		}
	}
	switch {
	case !p.history.NoHistory.IsZero():
		s.list.Empty = words.Sentence(p.history.NoHistory) + "\n" + words.T("Its rows are under Data.")
	case p.loaded:
		s.list.Empty = words.T("No snapshots yet. The first write to this table makes one.")
	}
	s.list.SetItems(p.all)
	s.list.Mark(rows...)
	s.chart.draw()
	parts.SetVisible(s.pullNow, p.project.Connection != nil)
	s.showAlert()
	s.showSelected()
	s.content.Refresh() // the chart may have come or gone
}

// showAlert points at the latest flagged write that is still in the table.
func (s *snapshots) showAlert() {
	p := s.page
	i := p.indexOf(p.history.FlaggedSnapshotID)
	if i < 0 || p.all[i].BeforeID == "" {
		s.alert.Clear()
		return
	}
	flagged := p.all[i]
	s.alert.Say(look.Warn, words.T("The write of %s looks out of line.", words.Time(flagged.CreatedAt))+" "+words.Sentence(flagged.Flags[0]),
		parts.NewButton(words.T("Look into it"), nil, func() {
			s.list.SelectRow(int64(i))
			p.diff.showWrite(flagged.ID)
		}))
}

func (s *snapshots) showSelected() {
	var heading, facts, flags, notes string
	s.compare.Label = words.T("See what changed")
	switch selected := s.selected(); len(selected) {
	case 1:
		it := selected[0]
		heading = words.Facts(desk.Brief(it.Brief), cmp.Or(repairOf(it), words.Term(it.Operation)), takenBack(it), it.ShortID)
		facts = words.Join(" ", expiry(it, s.page.project.Connection != nil), s.whereabouts(it), actions.Inexact(it.InexactColumns))
		if it.Housekeeping {
			facts = words.Join(" ", words.T("The engine made this snapshot for itself. It has the same rows as the write before it."), facts)
		}
		for _, hold := range it.Holds {
			facts = words.Join("\n", facts, actions.DescribeHold(hold))
		}
		notes = describeNotes(it)
		if flags = words.Sentences(it.Flags...); flags == "" && notes == "" && len(it.Holds) == 0 {
			facts = words.Join("\n", facts, words.T("Hold Shift and pick a second snapshot to compare the two."))
		}
	case 2:
		s.compare.Label = words.T("Compare")
		heading = words.T("From %s to %s", desk.Brief(selected[1].Brief), desk.Brief(selected[0].Brief))
		facts = words.T("Δ Rows") + ": " + words.Delta(selected[0].Rows-selected[1].Rows)
	}
	s.heading.SetText(heading)
	s.facts.SetText(facts)
	s.flags.SetText(flags)
	s.notes.SetText(notes)
	s.chart.timeline.mark(s.selectedIDs())
	parts.Update(s.actions()...)
	s.page.UpdateMenu()
}

func (s *snapshots) whereabouts(it browse.Snapshot) string {
	switch p := s.page; {
	case p.onlyACopy(it):
		return words.T("It survives only as a copy on this computer.")
	case p.project.Connection == nil:
		return ""
	case it.OnDisk:
		return words.T("It has a copy on this computer, so it opens offline.")
	}
	return words.T("It is only on the server; pull it to open it offline.")
}

// expiry says how long Lookback's cleanup keeps a snapshot. On a server, other tools clean up too.
func expiry(s browse.Snapshot, onServer bool) string {
	switch s.KeptBecause {
	case "current":
		return words.T("The current snapshot is always kept.")
	case "after_hold":
		return words.T("Kept because an earlier snapshot is held.")
	case "retention":
		until := words.Moment(s.ExpiresAt.Truncate(time.Second))
		if onServer {
			return words.T("Lookback's cleanup keeps it until %s; the server's own may not.", until)
		}
		return words.T("Kept until %s.", until)
	case "after_cut":
		return words.T("Past its retention, but kept while an older snapshot has to stay.")
	case "":
		if !s.ExpiresAt.IsZero() {
			return words.T("Past its retention: the next cleanup removes it.")
		}
	}
	return ""
}

func (s *snapshots) Content() fyne.CanvasObject      { return s.content }
func (s *snapshots) Menu() (string, []*parts.Action) { return "", s.actions() }
func (s *snapshots) Focus()                          { s.page.Desk.Focus(s.list.Grid) }
func (s *snapshots) Close()                          { s.chart.close() }
