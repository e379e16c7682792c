package asking

import (
	"strings"
	"time"

	"lookback/app/lists"
	"lookback/gui/desk"
	"lookback/gui/grid"
	"lookback/gui/parts"
	"lookback/gui/words"
)

// mostRemembered is the length of the history.
const mostRemembered = 50

// remember puts a statement first, in the place of an earlier run of it.
func remember(history *[]desk.Asked, asked desk.Asked) {
	others := lists.Where(*history, func(other desk.Asked) bool {
		return other.Statement != asked.Statement || other.Project != asked.Project
	})
	*history = append([]desk.Asked{asked}, others[:min(len(others), mostRemembered-1)]...)
}

// rememberDraft keeps a statement that was typed and never run, too.
func (p *sqlPage) rememberDraft() {
	if text := p.editor.Text; text != p.untouched && strings.TrimSpace(text) != "" {
		remember(p.Asked, p.asked())
	}
}

func (p *sqlPage) showHistory() {
	list := grid.NewList(
		grid.TextField(words.Zoned(words.T("When")), func(asked desk.Asked) string { return words.Time(asked.Time.Truncate(time.Second)) }),
		grid.TextField(words.T("Project"), func(asked desk.Asked) string { return asked.Project }),
		grid.WideField(words.T("Statement"), func(asked desk.Asked) string { return strings.Join(strings.Fields(asked.Statement), " ") }))
	list.SetItems(*p.Asked)
	dialog := p.Dialog(words.T("History"), parts.Wide, desk.Boxed(list.Grid, p.RowsThatFit(10, 220)))
	dialog.Ask(words.T("Open"), func() {
		asked, _ := list.Item()
		dialog.Close()
		p.rememberDraft()
		p.running.Drop()
		p.answer.clear("")
		p.restore(asked)
		p.Reload()
		p.Focus()
	})
	dialog.Extra.Add(parts.NewButton(words.T("Forget all"), nil, func() {
		*p.Asked, p.untouched = nil, p.editor.Text
		dialog.Close()
		p.update()
	}))
	list.OnActivate = func(grid.Position) { dialog.Confirm.Tapped(nil) }
	dialog.Open(list.Grid)
	list.SelectRow(0)
}
