package asking

import (
	"context"
	"sync"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"

	"lookback/app/ask"
	"lookback/app/files"
	"lookback/app/lists"
	"lookback/engines"
	"lookback/gui/desk"
	"lookback/gui/grid"
	"lookback/gui/look"
	"lookback/gui/parts"
	"lookback/gui/words"
)

// answerView shows the rows that a statement gave.
type answerView struct {
	*desk.Desk
	content fyne.CanvasObject
	// answer is nil while there is none.
	answer *heldAnswer
	grid   *grid.Grid
	pager  *grid.Pager[[]engines.Cell]
	banner parts.Banner
	about  *parts.Text

	withHeaders, export *parts.Action
}

// heldAnswer lasts until the page and its exports are all done with it, since asking again might give other rows.
type heldAnswer struct {
	*ask.Answer
	inUse sync.WaitGroup
}

func (h *heldAnswer) Close() {
	h.inUse.Wait()
	h.Answer.Close()
}

type firstPage struct {
	*ask.Answer
	rows [][]engines.Cell
}

func readFirstPage(ctx context.Context, session *ask.Session, question ask.Question) (first firstPage, err error) {
	if first.Answer, err = session.SQL(ctx, question); err != nil {
		return first, err
	}
	if first.rows, err = first.Page(ctx, 0, grid.PageSize(len(first.Columns))); err != nil {
		first.Close()
	}
	return first, err
}

func newAnswerView(d *desk.Desk, selected func()) *answerView {
	v := &answerView{Desk: d, banner: parts.NewBanner(), about: parts.Hint("").Clipped()}
	v.grid = grid.New(grid.Cells, v.cell)
	v.grid.Frozen, v.grid.Empty = 1, words.T("Write one SELECT, and press Run. It can read only these tables, and changes nothing.")
	v.grid.OnSelect, v.grid.OnActivate, v.grid.OnCopy = selected, v.showValue, func() { v.copySelection(false) }
	v.pager = grid.NewPager[[]engines.Cell](d.Tasks, v.grid, func(err error) { v.banner.Say(desk.Explain(err)) })
	v.withHeaders = &parts.Action{Label: words.T("Copy with headers"), Key: fyne.KeyC, Shift: true,
		When: func() bool { return v.grid.Selected().Row >= 0 }, Do: func() { v.copySelection(true) }}
	v.export = &parts.Action{Label: words.T("Export…"), Icon: theme.DocumentSaveIcon(), Key: fyne.KeyE, When: func() bool { return v.answer != nil }, Do: v.askExport}
	v.grid.Menu = func() []*fyne.MenuItem {
		return parts.Items(
			&parts.Action{Label: words.T("View value"), Do: func() { v.showValue(v.grid.Selected()) }},
			&parts.Action{Label: words.T("Copy"), Do: v.grid.Copy},
			v.withHeaders)
	}
	foot := container.NewBorder(nil, nil, nil, v.export.Button(), parts.Sized(0, 28, v.about))
	v.content = parts.Fill(v.grid, v.banner.Container, v.grid, parts.NewPanel(look.Surface, parts.Bar(foot)))
	return v
}

func (v *answerView) clear(why string) {
	v.pager.Close()
	if v.answer != nil {
		v.Release(v.answer)
	}
	v.answer, v.grid.Empty = nil, why
	v.banner.Clear()
	v.about.SetText("")
	v.grid.SetColumns()
	v.grid.Reset(0)
}

func (v *answerView) show(first firstPage) {
	v.clear(words.T("The statement gave no rows."))
	v.answer = &heldAnswer{Answer: first.Answer}
	v.pager.Use(first.Page, len(first.Columns), first.rows)
	v.grid.SetColumns(append([]grid.Column{{Title: "#", Right: true}}, lists.Map(first.Columns, grid.ValueColumn)...)...)
	v.grid.Reset(first.TotalRows)
	v.grid.Fit()
	v.banner.Say(look.Muted, words.Join("\n", desk.Offline(first.Freshness), words.Sentences(first.Notes...)))
	v.about.SetText(words.Facts(append([]string{words.Rows(first.TotalRows)}, lists.Map(first.Sides, describe)...)...))
	v.content.Refresh()
}

func (v *answerView) cell(at grid.Position) grid.Cell {
	if at.Column == 0 {
		return grid.Cell{Text: words.Number(at.Row + 1), Tone: look.Muted}
	}
	if row, arrived := v.pager.Row(at.Row); arrived {
		return grid.Value(row[at.Column-1])
	}
	return grid.Waiting
}

func (v *answerView) showValue(at grid.Position) {
	if row, arrived := v.pager.Row(at.Row); arrived && at.Column > 0 {
		column := v.answer.Columns[at.Column-1]
		v.ShowValues(column.Name, desk.Side{Heading: column.TypeName(), Value: row[at.Column-1]})
	}
}

func (v *answerView) copySelection(withHeaders bool) {
	first, last := v.grid.Selection()
	var positions []int
	for i := range v.answer.Columns {
		// A row's number stands for the whole row.
		if column := i + 1; last.Column == 0 || first.Column <= column && column <= last.Column {
			positions = append(positions, i)
		}
	}
	v.CopyCells(v.answer.Page, v.answer.Columns, first.Row, last.Row-first.Row+1, positions, withHeaders)
}

func (v *answerView) askExport() {
	v.PickTarget(words.T("Export"), "answer", files.ExportFormats, func(path string) {
		answer := v.answer
		answer.inUse.Add(1)
		v.ExportTo(path, func(ctx context.Context, path string) (files.Exported, error) {
			defer answer.inUse.Done()
			return answer.Export(ctx, files.ExportRequest{Path: path})
		})
	})
}
