package finding

import (
	"context"
	"slices"

	"lookback/app/browse"
	"lookback/app/lists"
	"lookback/app/naming"
	"lookback/engines"
	"lookback/gui/desk"
	"lookback/gui/grid"
	"lookback/gui/look"
	"lookback/gui/parts"
	"lookback/gui/task"
	"lookback/gui/words"
)

// Search says where to look, and with which filters to begin.
type Search struct {
	Table   naming.TableRef
	Columns []engines.Column
	Filters []engines.Filter
	Key     []string
	// Column, if set, is the one to offer for the next filter.
	Column string
	// ShowWrite opens the diff of the write that made a snapshot.
	ShowWrite func(snapshot string)
}

// ask opens a dialog that runs a search whenever its filters change.
func (s Search) ask(dialog *parts.Dialog, slot *task.Slot, run func([]engines.Filter), forget func()) {
	var filters *Filters
	filters = NewFilters(func() {
		slot.Drop()
		dialog.Status.Clear()
		if forget(); len(filters.List) > 0 {
			run(filters.List)
		}
		dialog.Update()
	})
	if filters.SetColumns(s.Columns); s.Column != "" {
		filters.Aim(s.Column)
	}
	dialog.Body.Objects = slices.Insert(dialog.Body.Objects, 1, filters.Content)
	dialog.Dismiss.SetText(words.T("Close"))
	dialog.Open(filters.Value)
	filters.Add(s.Filters...)
}

// RowHistory lists each change to the rows that match.
func RowHistory(d *desk.Desk, s Search) {
	var trace browse.Trace
	var names []string
	events := grid.New(grid.OneRow, func(at grid.Position) grid.Cell { return eventCell(trace.Events[at.Row], at.Column, names, s.Columns) })
	events.Frozen, events.Empty = 2, words.T("No changes to show. Add or remove a filter to choose the rows.")
	reach, slot := parts.Hint(""), new(task.Slot)
	dialog := d.Dialog(words.T("Row history in %s", s.Table.Name), parts.Wide,
		parts.Hint(words.T("Each change to the rows that match, oldest first.")), desk.Boxed(events, d.RowsThatFit(12, 300)), reach)
	dialog.Ready = func() bool { return events.Selected().Row >= 0 }
	dialog.Ask(words.T("See that write"), func() {
		dialog.Close()
		s.ShowWrite(trace.Events[events.Selected().Row].SnapshotID)
	})
	events.OnSelect, events.OnActivate = dialog.Update, func(grid.Position) { dialog.Confirm.Tapped(nil) }
	s.ask(dialog, slot, func(filters []engines.Filter) {
		work := func(ctx context.Context) (browse.Trace, error) {
			return d.App.Browse.Trace(ctx, browse.TraceRequest{Table: s.Table, Filters: filters, Key: s.Key})
		}
		desk.Prepare(d, dialog, slot, words.T("Reading the history"), work, func(result browse.Trace) {
			trace, names = result, nil
			columns := []grid.Column{{Title: words.Zoned(words.T("When"))}, {Title: words.T("Change")}}
			for _, event := range slices.Backward(trace.Events) {
				for _, name := range event.Columns {
					if !slices.Contains(names, name) {
						names, columns = append(names, name), append(columns, grid.Column{Title: name})
					}
				}
			}
			events.SetColumns(columns...)
			events.Reset(int64(len(trace.Events)))
			events.Fit()
			events.SelectRow(events.Rows() - 1)
			more := ""
			if trace.More {
				more = words.T("Only the first %s changes are listed. Add a filter to narrow them down.", words.Number(len(trace.Events)))
			}
			reach.SetText(words.Join("\n", more, words.Sentences(append(trace.Notes, trace.Reach.Description)...), desk.Offline(trace.Freshness)))
		})
	}, func() {
		events.Reset(0)
		reach.SetText("")
	})
}

func eventCell(event browse.TraceEvent, column int, names []string, known []engines.Column) grid.Cell {
	switch column {
	case 0:
		return grid.Cell{Text: words.Time(event.Time)}
	case 1:
		return desk.RowChange(event.Change)
	}
	name, row := names[column-2], event.After
	if row == nil {
		row = event.Before
	}
	value, has := row[name]
	if !has {
		return grid.Cell{}
	}
	typed, _ := lists.Find(known, func(c engines.Column) bool { return c.Name == name })
	cell := grid.ValueOf(typed, value)
	if slices.Contains(event.ChangedColumns, name) {
		cell = grid.Cell{Text: words.T("%s (was %s)", cell.Text, grid.ValueOf(typed, event.Before[name]).Text), Bold: true, Fill: look.Warn}
	}
	return cell
}

// Bisect finds the write after which rows began to match. If none does now, it finds the one after which they were gone.
func Bisect(d *desk.Desk, s Search) {
	bisect(d, s, words.T("When did this start?"), words.T("Describe the rows that are wrong. Lookback finds the write after which they appeared."),
		func(ctx context.Context, table naming.TableRef, filters []engines.Filter) (browse.Bisection, error) {
			start, err := d.App.Browse.Bisect(ctx, table, filters)
			if err != nil || start.RowsNow > 0 {
				return start, err
			}
			return d.App.Browse.BisectGone(ctx, table, filters)
		})
}

// BisectGone finds the write after which no row matched any longer.
func BisectGone(d *desk.Desk, s Search) {
	bisect(d, s, words.T("When did they vanish?"), words.T("Describe the rows that you miss. Lookback finds the write that took them away."), d.App.Browse.BisectGone)
}

func bisect(d *desk.Desk, s Search, title, hint string, search func(context.Context, naming.TableRef, []engines.Filter) (browse.Bisection, error)) {
	var found *string
	answer, reach, slot := parts.NewBanner(), parts.Hint(""), new(task.Slot)
	dialog := d.Dialog(title, parts.Medium, parts.Hint(hint), answer.Container, parts.Details(reach))
	dialog.Ready = func() bool { return found != nil }
	dialog.Ask(words.T("See that write"), func() {
		dialog.Close()
		s.ShowWrite(*found)
	})
	s.ask(dialog, slot, func(filters []engines.Filter) {
		work := func(ctx context.Context) (browse.Bisection, error) { return search(ctx, s.Table, filters) }
		desk.Prepare(d, dialog, slot, words.T("Searching the history"), work, func(result browse.Bisection) {
			if !result.AlreadyMatched {
				found = result.SnapshotID
			}
			answer.Say(look.Accent, words.Join("\n", conclusion(result), desk.Offline(result.Freshness)))
			reach.SetText(words.Sentences(append(result.Notes, result.Reach.Description)...))
		})
	}, func() {
		found = nil
		answer.Clear()
		reach.SetText("")
	})
}

// conclusion names a write that was found by its time alone.
func conclusion(result browse.Bisection) string {
	switch {
	case result.Snapshot == nil || result.AlreadyMatched:
		return words.Sentence(result.Message)
	case result.Gone:
		return words.T("They went with the write of %s. Just before it, the table had %s of this kind.", desk.Brief(*result.Snapshot), words.Rows(result.Rows))
	}
	return words.T("It started with the write of %s: %s then, and %s now.", desk.Brief(*result.Snapshot), words.Rows(result.Rows), words.Number(result.RowsNow))
}
