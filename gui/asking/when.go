package asking

import (
	"slices"
	"time"

	"lookback/gui/desk"
	"lookback/gui/parts"
	"lookback/gui/words"
)

// otherTime is the choice that asks for one.
const otherTime = "?"

// when chooses a point in the past, as a text that names a snapshot. "" is the live data.
type when struct {
	*parts.Choice[string]
	desk    *desk.Desk
	offered []parts.Option[string]
	value   string
	changed func()
	// times has the time of each snapshot that is offered, by its id.
	times map[string]time.Time
}

func newWhen(d *desk.Desk, changed func()) *when {
	w := &when{Choice: parts.NewChoice[string](), desk: d, changed: changed, times: map[string]time.Time{}}
	w.MaxWidth = 225
	w.OnPick = func(value string) {
		if value == otherTime {
			w.set(w.value)
			w.askTime()
			return
		}
		w.value = value
		changed()
	}
	w.set("")
	return w
}

func (w *when) offer(options []parts.Option[string]) {
	w.offered = options
	w.set(w.value)
}

func (w *when) set(value string) {
	w.value = value
	options := append([]parts.Option[string]{{Label: words.T("Current (live data)")}}, w.offered...)
	if !slices.ContainsFunc(options, func(option parts.Option[string]) bool { return option.Value == value }) {
		options = append(options, parts.Option[string]{Label: parts.Shorten(value), Value: value})
	}
	w.Offer(append(options, parts.Option[string]{Label: words.T("a time or a checkpoint…"), Value: otherTime}), value)
}

// describe words the choice so that it is still true tomorrow.
func (w *when) describe() string {
	if moment, isSnapshot := w.times[w.value]; isSnapshot {
		return words.Moment(moment)
	}
	return w.value
}

func (w *when) askTime() {
	typed := parts.NewField(words.T("As of"), parts.NewEntry(words.Time(time.Now().AddDate(0, 0, -1)), ""), nil)
	dialog := w.desk.Dialog(words.T("Choose a time"), parts.Narrow, typed.Row, parts.Hint(words.T("A date, a time, or the name of a checkpoint or a snapshot.")))
	dialog.Ask(words.T("Choose"), func() {
		dialog.Close()
		w.set(desk.When(typed.Text))
		w.changed()
	}, typed.Entry)
	dialog.Open(typed.Entry)
}

// lastDays offers the end of each of the last seven days, by which time its loads had landed.
func lastDays(now time.Time) (options []parts.Option[string]) {
	weekdays := []string{words.T("Sunday"), words.T("Monday"), words.T("Tuesday"), words.T("Wednesday"), words.T("Thursday"), words.T("Friday"), words.T("Saturday")}
	for back := 1; back <= len(weekdays); back++ {
		day := now.Local().AddDate(0, 0, -back)
		label := words.T("end of %s, %s", weekdays[day.Weekday()], words.Date(day))
		options = append(options, parts.Option[string]{Label: label, Value: day.Format(time.DateOnly) + " 23:59:59.999"})
	}
	return options
}
