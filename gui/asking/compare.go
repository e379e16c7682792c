package asking

import (
	"context"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"lookback/app/ask"
	"lookback/app/browse"
	"lookback/engines/say"
	"lookback/gui/desk"
	"lookback/gui/diffview"
	"lookback/gui/look"
	"lookback/gui/parts"
	"lookback/gui/readform"
	"lookback/gui/words"
)

// comparison is the page of a diff between any two sides. Nothing is stored.
type comparison struct {
	*desk.Desk
	content fyne.CanvasObject
	sides   [2]*sidePicker
	// compared is what the view was last given.
	compared [2]ask.Side
	about    *parts.Text
	notes    parts.Banner
	view     *diffview.View
	reading  *readform.Form
	showHow  *parts.Check
}

// PickAndCompare asks for two files and compares them.
func PickAndCompare(d *desk.Desk) {
	d.PickFile(words.T("Pick the earlier file"), func(before string) { PickLater(d, before) })
}

// PickLater asks for a file to compare one with.
func PickLater(d *desk.Desk, before string) {
	d.PickFile(words.T("Pick the later file"), func(after string) { Compare(d, ask.Side{Path: before}, ask.Side{Path: after}) })
}

// Compare opens the page on two sides. Either may be empty, or name only a project.
func Compare(d *desk.Desk, before, after ask.Side) {
	c := &comparison{Desk: d, about: parts.Hint("").Clipped(), notes: parts.NewBanner(), view: diffview.New(d, "comparison")}
	if after == (ask.Side{}) {
		after.Table.Project = before.Table.Project
	}
	c.sides = [2]*sidePicker{newSidePicker(d, before, c.compare), newSidePicker(d, after, c.compare)}
	c.sides[0].partner, c.sides[1].partner = c.sides[1], c.sides[0]
	c.reading = readform.New(c.compare)
	how := parts.Bar(c.reading.Content)
	how.Hide()
	c.showHow = parts.NewCheck(words.T("Show how files are read"), false, func(on bool) {
		parts.SetVisible(how, on)
		c.content.Refresh()
	})
	swap := parts.NewButton(words.T("Swap"), look.CompareIcon, func() {
		before, after := c.sides[0].side, c.sides[1].side
		c.sides[0].set(after, "")
		c.sides[1].pick(before, "")
	})
	c.view.OnChange = c.describe
	c.view.Footer.Set(c.view.ExportButton(), c.showHow)
	row := func(caption string, side *sidePicker) fyne.CanvasObject {
		return container.NewBorder(nil, nil, parts.Sized(60, 0, parts.Caption(caption)), nil, side.content)
	}
	sides := parts.Pad(0, 8, parts.Column(row(words.T("Before"), c.sides[0]), row(words.T("After"), c.sides[1])))
	c.content = parts.Fill(c.view.Content, desk.Header(parts.Title(words.T("Compare")), swap), sides, parts.UnlessLow(d.Canvas, parts.Pad(2, 8, c.about)), how, c.notes.Container, c.view.Content)
	d.OpenPage(c)
	c.compare()
}

func (c *comparison) compare() {
	request := ask.CompareRequest{Before: c.sides[0].side, After: c.sides[1].side, Read: c.reading.Value}
	if !c.sides[0].isChosen() || !c.sides[1].isChosen() {
		c.view.Idle(words.T("Choose a table or a file for each side. They can be in different projects."))
		return
	}
	sides := [2]ask.Side{request.Before, request.After}
	for i, side := range sides {
		if side.Table != c.compared[i].Table || side.Path != c.compared[i].Path {
			c.view.ForgetColumns()
		}
	}
	c.compared = sides
	c.view.Show(func(ctx context.Context, options browse.DiffOptions) (*browse.Diff, error) {
		own := request
		own.DiffOptions = options
		return c.App.Ask.Compare(ctx, own)
	})
}

func (c *comparison) describe() {
	about, notes := "", ""
	if diff := c.view.Diff; diff != nil {
		about = describe(diff.DiffSides.Sides[0]) + "  →  " + describe(diff.DiffSides.Sides[1])
		if diff.OnServer {
			about = words.Facts(about, words.T("compared on the server"))
		}
		var remarks []say.Sentence
		for _, file := range diff.Files {
			remarks = append(remarks, file.Notes...)
			c.reading.Show(file.Guesses)
		}
		notes = words.Join("\n", desk.Offline(diff.Freshness), words.Sentences(remarks...))
	}
	c.about.SetText(about)
	c.notes.Say(look.Muted, notes)
	parts.SetVisible(c.showHow, c.showHow.Checked || c.sides[0].side.IsFile() || c.sides[1].side.IsFile())
	c.UpdateMenu()
}

func (c *comparison) Content() fyne.CanvasObject      { return c.content }
func (c *comparison) Menu() (string, []*parts.Action) { return words.T("Diff"), c.view.Actions() }
func (c *comparison) Reload()                         {}

// Focus goes to what is still to be chosen.
func (c *comparison) Focus() {
	for _, side := range c.sides {
		if !side.isChosen() {
			c.Desk.Focus(side.project)
			return
		}
	}
	c.Desk.Focus(c.view.Grid)
}

func (c *comparison) Close() {
	c.view.Close()
	for _, side := range c.sides {
		side.close()
	}
}
