package change

import (
	"context"
	"errors"
	"time"

	"lookback/app/history"
	"lookback/app/lists"
	"lookback/app/naming"
	"lookback/app/reading"
	"lookback/catalog"
	"lookback/engines/say"
	"lookback/preview/diff"
)

// listedColumns bounds the columns that one of a plan's sentences names.
const listedColumns = 10

// Plan is what a change in place would do.
type Plan struct {
	// ConfirmName is what a person has to type.
	ConfirmName string        `json:"confirm_name"`
	Target      history.Brief `json:"target"`
	Current     history.Brief `json:"current"`
	// Discards lists the latest of the writes whose effect is taken out, and DiscardedWrites counts them all.
	Discards        []DiscardedWrite `json:"discards"`
	DiscardedWrites int              `json:"discarded_writes"`
	// KeptWrites counts the later writes that stay, where one write is taken out.
	KeptWrites int `json:"kept_writes,omitempty"`
	// RowsCounted is false where counting the rows below would mean fetching too many.
	RowsCounted bool  `json:"rows_counted"`
	RowsReturn  int64 `json:"rows_return"`
	RowsVanish  int64 `json:"rows_vanish"`
	RowsChange  int64 `json:"rows_change"`
	RowsAfter   int64 `json:"rows_after"`
	// Key pairs the rows that change. With none, a changed row counts as one that vanishes and one that returns.
	Key []string `json:"key"`
	// ChangedColumns lists the columns whose values change, in the rows that change.
	ChangedColumns []ChangedColumn `json:"changed_columns"`
	// Columns lists the columns that are added, removed or retyped, going from now to the snapshot.
	Columns []diff.Column `json:"columns"`
	// Conflicts lists the first of the cells and rows that are left as they are, since they were changed again.
	// ConflictCount counts them all.
	Conflicts     []Conflict `json:"conflicts,omitempty"`
	ConflictCount int64      `json:"conflict_count,omitempty"`
	// Locked is whether the project's lock would refuse the change.
	Locked bool `json:"locked"`
	// Summary says what would happen, Notes what to watch for, and WayBack how to undo it.
	Summary []say.Sentence `json:"summary"`
	Notes   []say.Sentence `json:"notes"`
	WayBack say.Sentence   `json:"way_back"`
	// Undo and UndoUntil are the gist of WayBack.
	Undo      UndoTerms `json:"-"`
	UndoUntil time.Time `json:"-"`
}

// ChangedColumn is a column, and the number of rows in which its value changes.
type ChangedColumn struct {
	Name string `json:"name"`
	Rows int64  `json:"rows"`
}

func changedColumns(d *diff.Diff) []ChangedColumn {
	changed := lists.Where(d.Columns, func(column diff.Column) bool { return column.Changed > 0 })
	return lists.Map(changed, func(column diff.Column) ChangedColumn { return ChangedColumn{Name: column.Name, Rows: column.Changed} })
}

func namesOf(columns []ChangedColumn) (names []string) {
	for _, column := range columns {
		names = append(names, column.Name)
	}
	return names
}

// plan works out what a change would do, and changes nothing.
func (s *Service) plan(ctx context.Context, asked inPlace) (Change, error) {
	if err := naming.CheckReason(asked.request.Reason); err != nil {
		return Change{}, err
	}
	t, err := s.Workspace.OpenTable(ctx, asked.request.Table)
	if err != nil {
		return Change{}, err
	}
	r, err := reading.Begin(t)
	if err != nil {
		return Change{}, err
	}
	defer r.Close()
	current, p, err := asked.check(ctx, r)
	if err != nil {
		return Change{}, err
	}
	plan := newPlan(t, current, p)
	plan.Notes = append(plan.Notes, p.notes...)
	plan.Locked = s.Guard.Admit(asked.action, t.Source.Project) != nil
	dryRun := Change{
		Action:            asked.action,
		Table:             t.Ref().String(),
		SnapshotID:        p.target.ID,
		CurrentSnapshotID: current.ID,
		DryRun:            true,
		Plan:              plan,
		Message:           say.Text("This was a dry run: nothing was changed."),
		Notes:             []say.Sentence{},
	}
	if !p.noOp.IsZero() {
		plan.summarise(p.noOp)
		plan.RowsAfter = current.Rows
		dryRun.NoOp = true
		dryRun.Message = p.noOp
		dryRun.Notes = plan.Notes
		return dryRun, nil
	}
	if err := p.write.describe(ctx, plan); err != nil {
		return Change{}, err
	}
	plan.conclude(t)
	plan.WayBack = describeWayBack(t, current, p)
	plan.Undo, plan.UndoUntil = undoTerms(t, p)
	dryRun.SameRows = plan.changesNothing()
	return dryRun, nil
}

func newPlan(t *history.Table, current history.Snapshot, p proposal) *Plan {
	return &Plan{
		ConfirmName:    t.Record.Name,
		Target:         history.BriefOf(p.target.Snapshot),
		Current:        history.BriefOf(current.Snapshot),
		RowsCounted:    true,
		RowsAfter:      p.rows,
		Discards:       []DiscardedWrite{},
		Key:            []string{},
		ChangedColumns: []ChangedColumn{},
		Columns:        []diff.Column{},
		Notes:          []say.Sentence{},
	}
}

func (p *Plan) summarise(sentence say.Sentence) { p.Summary = append(p.Summary, sentence) }

// note adds a note, unless it says nothing.
func (p *Plan) note(sentence say.Sentence) {
	if !sentence.IsZero() {
		p.Notes = append(p.Notes, sentence)
	}
}

func (p *Plan) changesNothing() bool {
	return p.RowsCounted && p.RowsReturn+p.RowsVanish+p.RowsChange == 0 && len(p.Columns) == 0
}

// conclude adds what every plan ends with.
func (p *Plan) conclude(t *history.Table) {
	switch {
	case p.changesNothing():
		p.summarise(say.Text("This would change no row: the table has the same rows already."))
	case p.RowsCounted:
		p.summariseRows()
	}
	p.summarise(say.Text("The table goes from %s to %s.", say.Rows(p.Current.Rows), say.Rows(p.RowsAfter)))
	p.note(t.Info.Abilities.ChangeCaveat)
	if p.Locked {
		p.note(say.Text("Project %q is locked, so this would be refused until it is unlocked.", t.Record.Project))
	}
}

func (p *Plan) rowCounts() say.Sentence {
	return say.Text("Rows that return: %s. Rows that vanish: %s. Rows that change: %s.",
		say.Number(p.RowsReturn), say.Number(p.RowsVanish), say.Number(p.RowsChange))
}

func (p *Plan) summariseRows() {
	p.summarise(p.rowCounts())
	listed := p.ChangedColumns[:min(len(p.ChangedColumns), listedColumns)]
	columns := lists.Map(listed, func(column ChangedColumn) say.Sentence {
		return say.Text("%q in %s", column.Name, say.Rows(column.Rows))
	})
	if more := len(p.ChangedColumns) - len(listed); more > 0 {
		columns = append(columns, say.Plural(int64(more), "%s other column", "%s other columns"))
	}
	switch {
	case len(columns) > 0:
		p.summarise(say.Text("Columns that change: %s.", say.Join("; ", columns...)))
	case len(p.Key) == 0 && p.RowsReturn > 0 && p.RowsVanish > 0:
		p.summarise(say.Text("With no key to pair the rows, the columns that change cannot be named."))
	}
}

// count takes a plan's numbers from a diff that goes from now to afterwards, or from the failure to make one.
func (p *Plan) count(d *diff.Diff, err error) error {
	large, isLarge := errors.AsType[*reading.LargeTransferError](err)
	switch {
	case isLarge && large.Counted:
		p.RowsReturn = large.Added
		p.RowsVanish = large.Removed
		p.note(say.Text("These counts are the server's. A row that changes counts as one that vanishes and one that returns."))
	case isLarge:
		p.RowsCounted = false
		p.note(say.Text("The differing rows were not counted, which would mean fetching %s.", say.Rows(large.Rows)))
	case err != nil:
		return err
	default:
		p.RowsReturn = d.Added
		p.RowsVanish = d.Removed
		p.RowsChange = d.Changed
		p.Key = d.Key
		p.ChangedColumns = changedColumns(d)
	}
	return nil
}

// fillScope copies into an audit entry what a mend is to do.
func (p *Plan) fillScope(scope *catalog.Scope) {
	scope.Key = p.Key
	scope.ChangedColumns = namesOf(p.ChangedColumns)
	scope.RowsReturn = new(p.RowsReturn)
	scope.RowsVanish = new(p.RowsVanish)
	scope.RowsChange = new(p.RowsChange)
	for _, discarded := range p.Discards {
		if !discarded.Partly {
			scope.WritesTakenOut = append(scope.WritesTakenOut, discarded.ID)
		}
	}
}
