package table

import (
	"math"
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"lookback/app/browse"
	"lookback/gui/look"
	"lookback/gui/words"
)

const (
	timelineHeight          = 104
	plotLeft, plotRight     = 96, 24
	plotTop, plotBottom     = 20, 26
	markSize, leastMarkStep = 14, 4
)

// timeline charts a figure of a table, write by write, oldest on the left.
type timeline struct {
	widget.BaseWidget
	history browse.History
	// figures are by snapshot. One that is missing or NaN is not drawn.
	figures  map[string]float64
	selected []string
	picked   func(index int)
}

func newTimeline(picked func(index int)) *timeline {
	t := &timeline{picked: picked}
	t.ExtendBaseWidget(t)
	return t
}

func (t *timeline) show(history browse.History, figures map[string]float64) {
	t.history, t.figures = history, figures
	t.Refresh()
}

func (t *timeline) figure(i int) (figure float64, has bool) {
	figure, has = t.figures[t.history.Snapshots[i].ID]
	return figure, has && !math.IsNaN(figure)
}

func (t *timeline) mark(ids []string) {
	t.selected = ids
	t.Refresh()
}

func (t *timeline) plotWidth() float32 { return t.Size().Width - plotLeft - plotRight }

func (t *timeline) Tapped(event *fyne.PointEvent) {
	share := float64(max(0, min(1, (event.Position.X-plotLeft)/t.plotWidth())))
	t.picked(int(math.Round((1 - share) * float64(len(t.history.Snapshots)-1))))
}

func (t *timeline) CreateRenderer() fyne.WidgetRenderer { return &timelineRenderer{timeline: t} }

type timelineRenderer struct {
	*timeline
	objects   []fyne.CanvasObject
	drawn     fyne.Size
	low, high float64
	// signs are kept between drawings, since making one means parsing it.
	signs     map[look.Tone][]*canvas.Image
	signsUsed map[look.Tone]int
}

func (r *timelineRenderer) Destroy()                     {}
func (r *timelineRenderer) Objects() []fyne.CanvasObject { return r.objects }
func (r *timelineRenderer) MinSize() fyne.Size           { return fyne.NewSize(240, timelineHeight) }

func (r *timelineRenderer) Layout(size fyne.Size) {
	if size != r.drawn {
		r.Refresh()
	}
}

func (r *timelineRenderer) Refresh() {
	snapshots := r.history.Snapshots
	r.objects, r.drawn, r.signsUsed = nil, r.Size(), map[look.Tone]int{}
	if len(snapshots) < 2 || r.plotWidth() <= 0 {
		return
	}
	var drawn []int
	r.low, r.high = math.Inf(1), math.Inf(-1)
	for i := range snapshots {
		if figure, has := r.figure(i); has {
			r.low, r.high = min(r.low, figure), max(r.high, figure)
			drawn = append(drawn, i)
		}
	}
	if len(drawn) > 0 {
		r.drawAxes()
		r.drawLine(drawn)
		r.drawMarks(drawn)
	}
	canvas.Refresh(r.timeline)
}

func (r *timelineRenderer) y(figure float64) float32 {
	share := float32(0.5)
	if r.high > r.low {
		share = float32((figure - r.low) / (r.high - r.low))
	}
	return plotTop + (1-share)*(timelineHeight-plotTop-plotBottom)
}

func (r *timelineRenderer) point(i int) fyne.Position {
	snapshots := r.history.Snapshots
	return fyne.NewPos(plotLeft+r.plotWidth()*(1-float32(i)/float32(len(snapshots)-1)), r.y(r.figures[snapshots[i].ID]))
}

func (r *timelineRenderer) drawAxes() {
	for _, figure := range slices.Compact([]float64{r.low, r.high}) {
		r.line(theme.ColorNameSeparator, 1, fyne.NewPos(plotLeft, r.y(figure)), fyne.NewPos(plotLeft+r.plotWidth(), r.y(figure)))
		r.label(words.Rounded(figure), fyne.TextAlignTrailing, 0, r.y(figure)-8, plotLeft-12)
	}
	oldest := words.Time(r.history.Snapshots[len(r.history.Snapshots)-1].CreatedAt)
	if at := r.history.OldestRestorableAt; at != nil {
		oldest = words.T("Oldest restorable point: %s", words.Time(*at))
	}
	const base = timelineHeight - plotBottom + 7
	latest := words.Facts(words.Snapshots(len(r.history.Snapshots)), words.Time(r.history.Snapshots[0].CreatedAt))
	r.label(oldest, fyne.TextAlignLeading, plotLeft, base, r.plotWidth())
	if fyne.MeasureText(oldest+"    "+latest, theme.CaptionTextSize(), fyne.TextStyle{}).Width < r.plotWidth() {
		r.label(latest, fyne.TextAlignTrailing, plotLeft, base, r.plotWidth())
	}
}

// drawLine draws the writes that share a few pixels as one stroke from their least to their most, so no spike is lost.
func (r *timelineRenderer) drawLine(drawn []int) {
	from := r.point(drawn[0])
	top, bottom, merged := from.Y, from.Y, false
	for _, i := range drawn[1:] {
		to := r.point(i)
		top, bottom = min(top, to.Y), max(bottom, to.Y)
		if from.X-to.X < leastMarkStep && i != drawn[len(drawn)-1] {
			merged = true
			continue
		}
		r.line(theme.ColorNamePrimary, 1.5, from, to)
		if merged && bottom-top > 2 {
			r.line(theme.ColorNamePrimary, 1.5, fyne.NewPos(to.X, top), fyne.NewPos(to.X, bottom))
		}
		from, top, bottom, merged = to, to.Y, to.Y, false
	}
}

func (r *timelineRenderer) drawMarks(drawn []int) {
	snapshots := r.history.Snapshots
	roomy := r.plotWidth()/float32(len(snapshots)) > 2*leastMarkStep
	lastSign := float32(math.MaxFloat32)
	for _, i := range drawn {
		s, at := &snapshots[i], r.point(i)
		if slices.Contains(r.selected, s.ID) {
			r.line(theme.ColorNameInputBorder, 1, fyne.NewPos(at.X, plotTop), fyne.NewPos(at.X, timelineHeight-plotBottom+4))
			r.dot(at, 5)
		} else if roomy {
			r.dot(at, 2.5)
		}
		switch {
		case lastSign-at.X < markSize/2:
		case s.TakenBack != "" && !isOpen(*s):
			r.sign(look.Muted, theme.ContentUndoIcon(), at)
			lastSign = at.X
		case len(s.Flags) > 0:
			r.sign(look.Warn, theme.WarningIcon(), at)
			lastSign = at.X
		case s.Held:
			r.sign(look.Accent, look.PinIcon, at)
		}
	}
}

func (r *timelineRenderer) line(ink fyne.ThemeColorName, width float32, from, to fyne.Position) {
	r.objects = append(r.objects, &canvas.Line{Position1: from, Position2: to, StrokeColor: theme.Color(ink), StrokeWidth: width})
}

func (r *timelineRenderer) dot(at fyne.Position, radius float32) {
	r.objects = append(r.objects, &canvas.Circle{Position1: at.SubtractXY(radius, radius), Position2: at.AddXY(radius, radius), FillColor: theme.Color(theme.ColorNamePrimary)})
}

func (r *timelineRenderer) sign(tone look.Tone, icon fyne.Resource, at fyne.Position) {
	if r.signs == nil {
		r.signs = map[look.Tone][]*canvas.Image{}
	}
	if r.signsUsed[tone] == len(r.signs[tone]) {
		r.signs[tone] = append(r.signs[tone], canvas.NewImageFromResource(tone.Paint(icon)))
	}
	image := r.signs[tone][r.signsUsed[tone]]
	r.signsUsed[tone]++
	image.Move(at.SubtractXY(markSize/2, markSize+6))
	image.Resize(fyne.NewSquareSize(markSize))
	r.objects = append(r.objects, image)
}

func (r *timelineRenderer) label(text string, align fyne.TextAlign, x, y, width float32) {
	label := &canvas.Text{Text: text, Alignment: align, TextSize: theme.CaptionTextSize(), Color: theme.Color(look.Muted.Ink())}
	label.Move(fyne.NewPos(x, y))
	label.Resize(fyne.NewSize(width, 16))
	r.objects = append(r.objects, label)
}
