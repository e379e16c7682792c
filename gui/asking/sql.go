package asking

import (
	"cmp"
	"context"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"

	"lookback/app/ask"
	"lookback/app/lists"
	"lookback/app/naming"
	"lookback/gui/desk"
	"lookback/gui/look"
	"lookback/gui/parts"
	"lookback/gui/task"
	"lookback/gui/words"
)

// sqlPage is an editor over named snapshots and files, with the answer below.
type sqlPage struct {
	*desk.Desk
	content fyne.CanvasObject
	session *ask.Session

	editor  *parts.Entry
	project *parts.Choice[string]
	at      *when
	// tables are those that were added beside the project's.
	tables []desk.AskedTable
	chips  *fyne.Container
	// untouched is the statement that the page opened with, which is not worth remembering.
	untouched string
	answer    *answerView

	run, cancel, add, history *parts.Action
	running, listing          task.Slot
}

// SQL opens the page. It starts on the last statement that was asked of the place's project, or else on its table.
func SQL(d *desk.Desk, place naming.TableRef) {
	p := &sqlPage{Desk: d, session: d.App.Ask.NewSession(), project: parts.NewChoice[string](), chips: parts.Flow()}
	p.editor = parts.NewEditor("SELECT …", "")
	p.editor.SetMinRowsVisible(4)
	p.project.MaxWidth = 160
	p.at = newWhen(d, p.askAgain)
	p.at.offer(lastDays(d.App.Workspace.Now()))
	p.answer = newAnswerView(d, p.update)
	p.run = &parts.Action{Label: words.T("Run"), Icon: theme.MediaPlayIcon(), Key: fyne.KeyReturn, Do: p.ask}
	p.cancel = &parts.Action{Label: words.T("Cancel"), Icon: theme.MediaStopIcon(), Key: fyne.KeyPeriod, When: p.running.Busy, Do: p.stop}
	p.add = &parts.Action{Label: words.T("Add a snapshot or a file…"), Icon: theme.ContentAddIcon(), Do: p.askTable}
	p.history = &parts.Action{Label: words.T("History…"), Icon: theme.HistoryIcon(), Key: fyne.KeyY, When: func() bool { return len(*d.Asked) > 0 }, Do: p.showHistory}

	sources := parts.Flow(parts.Captioned(words.T("Tables of"), p.project), parts.Captioned(words.T("As of"), p.at.Choice), p.add.Button())
	names := parts.NewButton(words.T("Insert a name…"), look.TableIcon, p.showNames)
	buttons := parts.Flow(p.run.Button().Primary(), p.cancel.Button(), names, p.history.Button())
	top := parts.Fill(p.editor, p.editor, parts.Pad(4, 0, buttons))
	split := container.NewVSplit(parts.Pad(0, 8, top), p.answer.content)
	split.Offset = 0.28
	p.content = parts.Fill(split, desk.Header(parts.Title("SQL")), parts.Pad(0, 8, parts.Column(sources, p.chips)), parts.Sized(0, 6, parts.Lines()), split)
	p.restore(firstAsked(*d.Asked, place))
	p.untouched = p.editor.Text
	d.OpenPage(p)
}

func firstAsked(history []desk.Asked, place naming.TableRef) desk.Asked {
	if last, found := lists.Find(history, func(asked desk.Asked) bool { return place.Project == "" || asked.Project == place.Project }); found {
		return last
	}
	fresh := desk.Asked{Project: cmp.Or(place.Project, naming.LocalProject)}
	if place.Name != "" {
		fresh.Statement = "SELECT * FROM " + ask.Identifier(place.Name)
	}
	return fresh
}

func (p *sqlPage) restore(asked desk.Asked) {
	p.editor.SetText(asked.Statement)
	p.editor.TypedKey(&fyne.KeyEvent{Name: fyne.KeyPageDown})
	p.project.Offer(parts.Names(asked.Project), asked.Project)
	p.at.set(asked.At)
	p.setTables(asked.Tables)
}

func (p *sqlPage) asked() desk.Asked {
	return desk.Asked{Time: p.App.Workspace.Now(), Statement: p.editor.Text, Project: p.project.Value(), At: p.at.value, Tables: p.tables}
}

// askAgain keeps an answer in step with the time that stands above it.
func (p *sqlPage) askAgain() {
	if p.answer.answer != nil || p.running.Busy() {
		p.ask()
	}
}

func (p *sqlPage) ask() {
	asked, session := p.asked(), p.session
	if strings.TrimSpace(asked.Statement) == "" {
		p.Desk.Focus(p.editor)
		return
	}
	remember(p.Asked, asked)
	p.answer.clear(words.T("Running…"))
	question := ask.Question{Statement: asked.Statement, Project: asked.Project, At: asked.At, Tables: namedOf(asked.Tables)}
	work := func(ctx context.Context) (firstPage, error) { return readFirstPage(ctx, session, question) }
	desk.Read(p.Desk, &p.running, words.T("Running the statement"), work, func(first firstPage, err error) {
		if err != nil {
			p.answer.clear("")
			p.answer.banner.Say(desk.Explain(err))
		} else {
			p.answer.show(first)
		}
		p.update()
	})
	p.update()
}

func (p *sqlPage) stop() {
	p.running.Drop()
	p.answer.clear(words.T("Stopped before it finished."))
	p.update()
	p.Focus()
}

func (p *sqlPage) update() {
	parts.Update(p.cancel, p.history, p.answer.export)
	p.UpdateMenu()
}

func (p *sqlPage) Content() fyne.CanvasObject { return p.content }
func (p *sqlPage) Focus()                     { p.Desk.Focus(p.editor) }

func (p *sqlPage) Menu() (string, []*parts.Action) {
	return "SQL", []*parts.Action{p.run, p.cancel, p.add, p.history, nil, p.answer.withHeaders, p.answer.export}
}

func (p *sqlPage) Reload() {
	task.Latest(p.Tasks, &p.listing, "", projectNames(p.Desk), func(names []string, _ error) {
		p.project.Offer(parts.Names(names...), p.project.Value())
		p.content.Refresh()
	})
	p.update()
}

func (p *sqlPage) Close() {
	p.rememberDraft()
	task.Drop(&p.running, &p.listing)
	p.answer.clear("")
	p.Release(p.session)
}
