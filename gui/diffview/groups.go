package diffview

import (
	"context"
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/widget"

	"lookback/app/browse"
	"lookback/gui/desk"
	"lookback/gui/grid"
	"lookback/gui/look"
	"lookback/gui/parts"
	"lookback/gui/task"
	"lookback/gui/words"
)

// groups stands beside the rows, and counts them by the values of one column. Selecting a value lists just its rows.
type groups struct {
	view     *View
	content  fyne.CanvasObject
	by       *parts.Choice[string]
	list     *grid.List[browse.Group]
	more     *parts.Text
	counting task.Slot
}

func newGroups(v *View) *groups {
	g := &groups{view: v, by: parts.NewChoice[string](), more: parts.Hint("")}
	count := func(sign string, tone look.Tone, of func(browse.Group) int64) grid.Field[browse.Group] {
		return grid.Field[browse.Group]{Column: grid.Column{Title: sign, Right: true}, Cell: func(group browse.Group) grid.Cell {
			if of(group) == 0 {
				return grid.Cell{}
			}
			return grid.Cell{Text: words.Number(of(group)), Tone: tone}
		}}
	}
	value := grid.Field[browse.Group]{Column: grid.Column{Title: words.T("Value"), Width: 90, Stretch: true}, Cell: func(group browse.Group) grid.Cell {
		if group.ID == "" {
			return grid.Cell{Text: words.T("All"), Bold: true}
		}
		return grid.Value(group.Value)
	}}
	g.list = grid.NewList(value,
		count("+", look.Good, func(group browse.Group) int64 { return group.Added }),
		count("−", look.Bad, func(group browse.Group) int64 { return group.Removed }),
		count("≠", look.Warn, func(group browse.Group) int64 { return group.Changed }))
	g.list.OnSelect = func() {
		if group, _ := g.list.Item(); group.ID != v.narrowing.Group.ID {
			v.narrowing.Group = group
			v.relist()
		}
	}
	g.by.OnPick, g.by.MaxWidth = g.groupBy, 150
	g.offer(nil)
	g.content = container.NewBorder(nil, nil, nil, widget.NewSeparator(), parts.Sized(290, 0, parts.Fill(g.list.Grid, g.list.Grid, g.more)))
	g.clear()
	return g
}

func (g *groups) offer(columns []string) {
	options := []parts.Option[string]{{Label: words.T("Group by…")}}
	for _, name := range columns {
		options = append(options, parts.Option[string]{Label: words.T("by %s", name), Value: name})
	}
	g.by.Offer(options, g.view.narrowing.GroupBy)
}

func (g *groups) groupBy(column string) {
	g.by.Choose(column)
	g.view.narrowing.GroupBy = column
	g.view.narrow()
}

func (g *groups) clear() {
	g.counting.Drop()
	g.list.SetItems(nil)
	g.content.Hide()
}

// count groups the rows that the search and the filters leave.
func (g *groups) count() {
	v, whole, narrowing := g.view, g.view.Diff, g.view.narrowing
	if whole == nil || narrowing.GroupBy == "" {
		g.clear()
		v.Content.Refresh()
		return
	}
	work := func(ctx context.Context) (browse.Groups, error) {
		part, err := whole.Narrow(ctx, browse.Narrowing{Search: narrowing.Search, Where: narrowing.Where})
		if err != nil {
			return browse.Groups{}, err
		}
		defer part.Close()
		counted, err := part.GroupBy(ctx, narrowing.GroupBy)
		all := browse.Group{Added: part.Added, Removed: part.Removed, Changed: part.Changed}
		counted.Groups = slices.Insert(counted.Groups, 0, all)
		return counted, err
	}
	desk.Read(v.Desk, &g.counting, words.T("Counting"), work, func(counted browse.Groups, err error) {
		if err != nil {
			desk.Problem(v.banner, err, v.showEveryRow)
			return
		}
		g.more.SetText("")
		if listed := int64(len(counted.Groups) - 1); listed < counted.Total {
			g.more.SetText(words.T("The largest %s of %s groups.", words.Number(listed), words.Number(counted.Total)))
		}
		g.list.SetItems(counted.Groups)
		g.list.SelectRow(0)
		g.content.Show()
		v.Content.Refresh()
	})
}
