package table

import (
	"context"
	"maps"

	"fyne.io/fyne/v2"

	"lookback/app/browse"
	"lookback/app/lists"
	"lookback/engines"
	"lookback/gui/desk"
	"lookback/gui/look"
	"lookback/gui/parts"
	"lookback/gui/task"
	"lookback/gui/words"
)

// mostMeasured bounds the snapshots that are read for a chart. Their row counts are known, so those have no bound.
const mostMeasured = 100

// chart is the timeline, with the choice of what it shows.
type chart struct {
	page     *Page
	content  *fyne.Container
	timeline *timeline
	figure   *parts.Choice[browse.Figure]
	column   *parts.Choice[string]
	remark   *parts.Text

	// figures are by snapshot. They never change, so each is read once.
	figures            map[browse.Measure]map[string]float64
	listing, measuring task.Slot
}

func newChart(p *Page, picked func(index int)) *chart {
	c := &chart{
		page:     p,
		timeline: newTimeline(picked),
		column:   parts.NewChoice[string](),
		remark:   parts.Hint("").Clipped(),
		figures:  map[browse.Measure]map[string]float64{},
	}
	type option = parts.Option[browse.Figure]
	c.figure = parts.NewChoice(
		option{Label: words.T("Rows"), Value: browse.RowCount},
		option{Label: words.T("Rows changed"), Value: browse.RowsChanged},
		option{Label: words.T("A column's total"), Value: browse.Total},
		option{Label: words.T("A column's NULLs"), Value: browse.Nulls})
	c.figure.OnPick = c.choose
	c.column.OnPick = func(string) { c.draw() }
	c.column.MaxWidth = 200
	c.column.Hide()
	choices := parts.Leading(parts.Row(c.figure, c.column), c.remark)
	c.content = parts.Lines(parts.Pad(3, 8, choices), c.timeline)
	return c
}

// choose offers the columns that a figure can be of.
func (c *chart) choose(figure browse.Figure) {
	p := c.page
	task.Drop(&c.listing, &c.measuring)
	c.column.Hide()
	if !figure.IsOfAColumn() {
		c.draw()
		return
	}
	c.timeline.show(p.history, nil)
	work := func(ctx context.Context) ([]engines.Column, error) {
		view, err := p.App.Browse.OpenView(ctx, browse.ViewRequest{Table: p.ref})
		if err != nil {
			return nil, err
		}
		defer view.Close()
		return view.Columns, nil
	}
	desk.Read(p.Desk, &c.listing, words.T("Reading"), work, func(columns []engines.Column, err error) {
		if figure == browse.Total {
			columns = lists.Where(columns, browse.CanSum)
		}
		switch {
		case err != nil:
			c.say(desk.Explain(err))
		case len(columns) == 0:
			c.say(look.Muted, words.T("No column holds numbers."))
		default:
			c.offer(columns)
		}
	})
}

// offer keeps the column that was chosen. The first is most often an id, so it starts at the last.
func (c *chart) offer(columns []engines.Column) {
	chosen := c.column.Value()
	if _, err := engines.FindColumn(columns, chosen); err != nil {
		chosen = columns[len(columns)-1].Name
	}
	c.column.Offer(parts.Names(engines.ColumnNames(columns)...), chosen)
	c.column.Show()
	c.draw()
}

func (c *chart) say(tone look.Tone, text string) {
	c.remark.Say(tone, text)
	c.content.Refresh()
}

// draw shows the page's history, and reads the figures that it lacks.
func (c *chart) draw() {
	p, measure := c.page, browse.Measure{Figure: c.figure.Value()}
	parts.SetVisible(c.content, len(p.history.Snapshots) > 1)
	switch {
	case measure.Figure == browse.RowCount:
		c.showRows()
		return
	case !measure.Figure.IsOfAColumn():
	case c.column.Visible():
		measure.Column = c.column.Value()
	default:
		return
	}
	if c.figures[measure] == nil {
		c.figures[measure] = map[string]float64{}
	}
	figures, history := c.figures[measure], p.history
	var bound string
	if len(history.Snapshots) > mostMeasured {
		history.Snapshots, history.OldestRestorableAt = history.Snapshots[:mostMeasured], nil
		bound = words.T("Only the latest %s are charted.", words.Snapshots(mostMeasured))
	}
	var missing []string
	for _, s := range history.Snapshots {
		if _, known := figures[s.ID]; !known {
			missing = append(missing, s.ID)
		}
	}
	c.measuring.Drop()
	c.timeline.show(history, figures)
	c.say(look.Muted, bound)
	if len(missing) == 0 {
		return
	}
	c.say(look.Muted, words.T("Reading…"))
	work := func(ctx context.Context) (map[string]float64, error) {
		return p.App.Browse.Measure(ctx, p.ref, measure, missing)
	}
	desk.Read(p.Desk, &c.measuring, words.T("Reading"), work, func(read map[string]float64, err error) {
		maps.Copy(figures, read)
		c.timeline.show(history, figures)
		switch {
		case err != nil:
			c.say(desk.Explain(err))
		case len(read) < len(missing):
			c.say(look.Warn, words.T("Snapshots that are out of reach are left out."))
		default:
			c.say(look.Muted, bound)
		}
	})
}

func (c *chart) showRows() {
	rows := map[string]float64{}
	for _, s := range c.page.history.Snapshots {
		rows[s.ID] = float64(s.Rows)
	}
	c.timeline.show(c.page.history, rows)
	c.say(look.Muted, "")
}

func (c *chart) close() { task.Drop(&c.listing, &c.measuring) }
