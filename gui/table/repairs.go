package table

import (
	"context"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"lookback/app/change"
	"lookback/app/health"
	"lookback/app/repair"
	"lookback/gui/actions"
	"lookback/gui/desk"
	"lookback/gui/look"
	"lookback/gui/parts"
	"lookback/gui/task"
	"lookback/gui/words"
)

// repairs stands below a diff that shows an open finding: each repair, with what it keeps and loses.
type repairs struct {
	page    *Page
	content *fyne.Container
	cards   *fyne.Container
	// proposed makes the first choice that fits.
	proposed *parts.Action
	// done is told of a repair that was made.
	done func(change.Change)

	planning task.Slot
	// planned is the finding and the current snapshot that the cards are for.
	planned [2]string
}

// mostChoices is the room that the cards have, so that they do not move as more come.
const mostChoices = 3

func newRepairs(p *Page, done func(change.Change)) *repairs {
	r := &repairs{page: p, cards: container.NewGridWithColumns(mostChoices), done: done}
	r.proposed = &parts.Action{Label: words.T("Repair…"), Key: fyne.KeyReturn}
	r.proposed.When = func() bool { return r.proposed.Do != nil }
	r.content = parts.Lines(parts.NewPanel(look.Surface, parts.Pad(4, 8, r.cards)))
	r.clear()
	return r
}

func (r *repairs) clear() {
	r.planning.Drop()
	r.planned = [2]string{}
	r.proposed.Do = nil
	r.content.Hide()
}

func (r *repairs) offer(finding health.Finding) {
	p := r.page
	wanted := [2]string{finding.ID, p.history.CurrentSnapshotID}
	if wanted == r.planned {
		return
	}
	r.clear()
	r.planned = wanted
	r.show(finding, nil, words.T("Working out the repairs…"))
	work := func(ctx context.Context) (repair.Proposal, error) {
		return p.App.Repair.Propose(ctx, p.ref, finding.ID, func(sofar repair.Proposal) {
			p.Tasks.Post(func() {
				if r.planned == wanted && r.planning.Busy() {
					r.show(finding, sofar.Choices, words.T("Working out the other choices…"))
				}
			})
		})
	}
	desk.Read(p.Desk, &r.planning, words.T("Working out the repairs"), work, func(proposal repair.Proposal, err error) {
		_, problem := desk.Explain(err)
		r.show(finding, proposal.Choices, problem)
	})
}

func (r *repairs) show(finding health.Finding, choices []repair.Choice, remark string) {
	r.proposed.Do = nil
	var cards []fyne.CanvasObject
	for _, choice := range choices {
		ask := func() { actions.Repair(r.page.Desk, r.page.ref, finding, choice, r.done) }
		button := parts.NewButton(words.Phrase(choice.Title), nil, ask)
		if choice.Fits && r.proposed.Do == nil {
			r.proposed.Do = ask
			button.Primary()
		}
		parts.SetEnabled(choice.Fits, button)
		terms := parts.Hint(words.Sentences(choice.Keeps, choice.Loses, choice.Reason))
		cards = append(cards, parts.Lines(parts.Pad(2, 0, parts.Row(button)), parts.UnlessLow(r.page.Canvas, terms)))
	}
	if remark != "" {
		cards = append(cards, parts.Lines(parts.Hint(remark)))
	}
	parts.Replace(r.cards, cards...)
	parts.SetVisible(r.content, len(cards) > 0)
	r.page.diff.content.Refresh()
	r.page.UpdateMenu()
}
