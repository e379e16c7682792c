package app

import (
	"cmp"
	"context"
	"slices"
	"time"

	"lookback/engines"
	"lookback/preview/diff"
	"lookback/preview/duck"
)

const (
	// DefaultTraceEvents is the most events that a row history lists unless asked for more.
	DefaultTraceEvents = 1000
	// maxTracedRows bounds the rows that a row history follows on a server.
	maxTracedRows = 100_000
)

// RowPresent is the change of a row that was already there in the oldest snapshot in reach.
const RowPresent RowChange = "present"

// TraceRequest asks for the history of the rows that match some filters, at any time.
type TraceRequest struct {
	Table   TableRef
	Filters []engines.Filter
	// Key follows a row through changes. If empty, it is the saved key, or else a suggested one.
	Key []string
	// Limit bounds the events. Zero means DefaultTraceEvents.
	Limit int
}

// TraceEvent is one change to one row.
type TraceEvent struct {
	SnapshotID string    `json:"snapshot_id"`
	Time       time.Time `json:"time"`
	ChangedRow
	// Columns names the row's columns in order, the removed ones last.
	Columns []string `json:"columns"`
}

// Trace is the history of some rows.
type Trace struct {
	Table string `json:"table"`
	Freshness
	Key []string `json:"key"`
	// Events come oldest first. More is whether the limit left later ones out.
	Events []TraceEvent `json:"events"`
	More   bool         `json:"more"`
	Reach  Reach        `json:"reach"`
	Notes  []string     `json:"notes"`
}

// Trace lists each change to the chosen rows. With a key, a row is followed even while it does not match.
func (a *App) Trace(ctx context.Context, request TraceRequest) (Trace, error) {
	if err := needFilters(request.Filters); err != nil {
		return Trace{}, err
	}
	if request.Limit < 0 {
		return Trace{}, negativeCount()
	}
	t, err := a.openTable(ctx, request.Table)
	if err != nil {
		return Trace{}, err
	}
	line, reach, err := t.searchable(ctx)
	if err != nil {
		return Trace{}, err
	}
	r, err := t.beginReading()
	if err != nil {
		return Trace{}, err
	}
	defer r.Close()
	tr := &tracing{reading: r, line: line, filters: request.Filters, limit: cmp.Or(request.Limit, DefaultTraceEvents)}
	tr.result = Trace{Table: t.ref().String(), Freshness: t.freshness(t.record.SeenAt), Events: []TraceEvent{}, Reach: reach, Notes: []string{reach.Description}}
	if err := tr.chooseKey(ctx, request.Key); err != nil {
		return Trace{}, err
	}
	if err := tr.readSteps(ctx); err != nil {
		return Trace{}, err
	}
	return tr.result, tr.listEvents(ctx)
}

type tracing struct {
	*reading
	line    []snapshot
	filters []engines.Filter
	limit   int
	// steps[i] is the chosen rows on both sides of the write that made line[i]. Rows that it left alone may be missing.
	steps  [][2]duck.Relation
	result Trace
}

func (tr *tracing) chooseKey(ctx context.Context, given []string) error {
	current := tr.line[len(tr.line)-1]
	columns, err := tr.columns(ctx, current)
	if err != nil {
		return err
	}
	if _, err := duck.Condition(columns, tr.filters); err != nil && !tr.everApplied(ctx) {
		return err
	}
	if len(given) > 0 {
		tr.result.Key, err = bindKey(columns, given)
		return err
	}
	if tr.result.Key, err = bindKey(columns, tr.record.Key); err == nil && len(tr.result.Key) > 0 {
		return nil
	}
	if current.Rows == 0 && len(tr.line) > 1 {
		current = tr.line[len(tr.line)-2]
	}
	sample, err := tr.sample(ctx, current)
	if err != nil {
		return err
	}
	none := duck.Empty(sample.Columns)
	d, err := diff.Compare(ctx, tr.work, diff.Input{Before: none, After: none, Sample: func(context.Context) (before, after duck.Relation, err error) {
		return none, sample, nil
	}}, diff.Options{})
	if err != nil {
		return err
	}
	if tr.result.Key = d.Key; len(d.Key) == 0 {
		tr.result.Notes = append(tr.result.Notes, engines.Say("The table has no key, so a row that changed shows as one removed and one added."))
	}
	return nil
}

// everApplied is whether the filters fit some earlier snapshot, as they do for a column that was removed since.
func (tr *tracing) everApplied(ctx context.Context) bool {
	return slices.ContainsFunc(tr.line, func(s snapshot) bool {
		columns, err := tr.columns(ctx, s)
		return err == nil && applies(tr.filters, columns)
	})
}

// followsByFilter is whether a row matches the filters either always or never, so that they alone find its changes.
func (tr *tracing) followsByFilter() bool {
	key := make([]engines.Column, len(tr.result.Key))
	for i, name := range tr.result.Key {
		key[i].Name = name
	}
	return len(key) == 0 || !slices.ContainsFunc(tr.filters, func(filter engines.Filter) bool {
		_, err := engines.FindColumn(key, filter.Column)
		return err != nil
	})
}

func (tr *tracing) readSteps(ctx context.Context) error {
	if !tr.followsByFilter() {
		return tr.followByKey(ctx)
	}
	var previous duck.Relation
	for i, s := range tr.line {
		engines.Report(ctx, engines.Say("Reading the history"), int64(i), int64(len(tr.line)))
		var step [2]duck.Relation
		var err error
		if i > 0 && s.onDisk() && tr.line[i-1].onDisk() {
			step[0], step[1], err = tr.betweenOnDisk(ctx, tr.line[i-1], s)
			step, previous = [2]duck.Relation{tr.matching(step[0]), tr.matching(step[1])}, duck.Relation{}
		} else {
			if step[0] = previous; i > 0 && previous.SQL == "" {
				step[0], err = tr.matchingIn(ctx, tr.line[i-1])
			}
			if err == nil {
				step[1], err = tr.matchingIn(ctx, s)
			}
			if previous = step[1]; i == 0 {
				step[0] = duck.Empty(step[1].Columns)
			}
		}
		if err != nil {
			return err
		}
		tr.steps = append(tr.steps, step)
	}
	return nil
}

func (tr *tracing) matching(rows duck.Relation) duck.Relation {
	if matching, err := rows.Filter(tr.filters); err == nil {
		return matching
	}
	return duck.Empty(rows.Columns)
}

// matchingIn reads a snapshot's matching rows, filtering where they are.
func (tr *tracing) matchingIn(ctx context.Context, s snapshot) (duck.Relation, error) {
	if s.onDisk() {
		rows, err := tr.whole(ctx, s)
		return tr.matching(rows), err
	}
	columns, err := tr.columns(ctx, s)
	if err != nil || !applies(tr.filters, columns) {
		return duck.Empty(columns), err
	}
	rows, err := tr.fetch(ctx, tr.work, tr.at(s.ID), engines.Query{Filters: tr.filters, Limit: maxTracedRows + 1}, 0)
	if rows.Count > maxTracedRows {
		err = engines.Errorf(engines.BadInput, "more than %s match; narrow the filter to the rows that you want to follow", engines.RowCount(maxTracedRows))
	}
	return rows.Relation, err
}

// followByKey finds the keys of the rows that ever match, and then every change to a row with one of those.
func (tr *tracing) followByKey(ctx context.Context) error {
	first, err := tr.matchingIn(ctx, tr.line[0])
	if tr.line[0].onDisk() && err == nil {
		first, err = tr.whole(ctx, tr.line[0])
	}
	if err != nil {
		return err
	}
	tr.steps = [][2]duck.Relation{{duck.Empty(first.Columns), first}}
	for i := 1; i < len(tr.line); i++ {
		engines.Report(ctx, engines.Say("Reading the history"), int64(i), int64(len(tr.line)))
		input, err := tr.between(ctx, tr.line[i-1], tr.line[i])
		if err != nil {
			return err
		}
		tr.steps = append(tr.steps, [2]duck.Relation{input.Before, input.After})
	}
	// A row that ever matches was either there at first, or added by some write.
	var matches []duck.Relation
	for _, step := range tr.steps {
		matches = append(matches, tr.matching(step[1]))
	}
	keys, err := tr.work.KeysAmong(ctx, matches, tr.result.Key)
	if err != nil {
		return err
	}
	for i, step := range tr.steps {
		for side, rows := range step {
			if tr.steps[i][side], err = rows.WithKeys(keys); err != nil {
				tr.steps[i][side] = tr.matching(rows) // the key's columns were not there then
			}
		}
	}
	return nil
}

func (tr *tracing) listEvents(ctx context.Context) error {
	var sides []duck.Relation
	for _, step := range tr.steps {
		sides = append(sides, step[0], step[1])
	}
	filled, err := tr.work.NonEmpty(ctx, sides)
	for i, step := range tr.steps {
		if err != nil || tr.result.More {
			break
		}
		if filled[2*i] || filled[2*i+1] {
			err = tr.addEvents(ctx, i, step)
		}
	}
	return err
}

func (tr *tracing) addEvents(ctx context.Context, i int, step [2]duck.Relation) (err error) {
	for side := range step {
		if step[side], err = tr.work.Keep(ctx, step[side]); err != nil {
			return err
		}
	}
	_, lackedBefore := bindKey(step[0].Columns, tr.result.Key)
	_, lackedAfter := bindKey(step[1].Columns, tr.result.Key)
	options := diff.Options{Key: tr.result.Key}
	if len(options.Key) == 0 || lackedBefore != nil || lackedAfter != nil {
		options = diff.Options{NoKey: true}
	}
	d, err := diff.Compare(ctx, tr.work, diff.Input{Before: step[0], After: step[1]}, options)
	if err != nil {
		return err
	}
	s := tr.line[i]
	var names []string
	for _, column := range d.Columns {
		names = append(names, column.Name)
	}
	if d.ColumnsDiffer() {
		tr.result.Notes = append(tr.result.Notes, engines.Say("The columns changed with snapshot %s: %s.", s.short(), changesSince(differingColumns(step[1].Columns, step[0].Columns))))
	}
	room := int64(tr.limit - len(tr.result.Events))
	rows, err := d.Page(ctx, DiffFilter{}, 0, room)
	for _, row := range rows {
		event := TraceEvent{SnapshotID: s.ID, Time: s.Time.UTC(), ChangedRow: nameCells(d.Columns, row), Columns: names}
		if i == 0 && !tr.result.Reach.WholeHistory {
			event.Change = RowPresent
		}
		tr.result.Events = append(tr.result.Events, event)
	}
	tr.result.More = d.DifferingRows() > room
	return err
}
