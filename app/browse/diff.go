package browse

import (
	"cmp"
	"context"
	"path/filepath"
	"sync"

	"lookback/app/health"
	"lookback/app/history"
	"lookback/app/lists"
	"lookback/app/naming"
	"lookback/app/reading"
	"lookback/app/source"
	"lookback/app/workspace"
	"lookback/engines"
	"lookback/engines/say"
	"lookback/preview/diff"
	"lookback/preview/readfile"
)

// The parts of a diff, under names that the fronts may use.
type (
	// DiffSummary is a diff's key, counts, columns and warnings.
	DiffSummary = diff.Summary
	// DiffColumn is one column of a diff.
	DiffColumn = diff.Column
	// DiffRow is one differing row.
	DiffRow = diff.Row
	// DiffFilter chooses some of a diff's rows.
	DiffFilter = diff.Filter
	// RowChange is what happened to a row.
	RowChange = diff.Change
	// Tolerance is how far two numbers may be apart.
	Tolerance = diff.Tolerance
	// Rename pairs two columns whose names differ.
	Rename = diff.Rename
	// Narrowing chooses and orders a diff's rows by their values.
	Narrowing = diff.Narrowing
	// Groups are a diff's counts by the values of a column.
	Groups = diff.Groups
	// Group is the counts of one value.
	Group = diff.Group
)

// What can happen to a row or a column, and where a key can come from.
const (
	RowAdded      = diff.Added
	RowRemoved    = diff.Removed
	RowChanged    = diff.Changed
	ColumnSame    = diff.ColumnSame
	ColumnAdded   = diff.ColumnAdded
	ColumnRemoved = diff.ColumnRemoved
	ColumnRetyped = diff.ColumnRetyped
	KeyGiven      = diff.KeyGiven
	KeySaved      = diff.KeySaved
	KeySuggested  = diff.KeySuggested
	KeyNone       = diff.KeyNone
)

// TellApart gives the two sides of a changed cell in a form that show cannot make look the same.
func TellApart(before, after engines.Cell, show func(engines.Cell) string) (engines.Cell, engines.Cell) {
	return diff.TellApart(before, after, show)
}

// DiffOptions says how to compare rows.
type DiffOptions struct {
	// Key, if empty, is the table's saved key, or else a suggested one.
	Key    []string
	NoKey  bool
	Ignore []string
	// Renames pair columns whose names differ. The other options go by the later side's names.
	Renames []Rename
	// Where leaves out of both sides the rows that do not match.
	Where      []engines.Filter
	Tolerances []Tolerance
	IgnoreCase bool
}

// ParseTolerance reads N, N%, COLUMN=N or COLUMN=N%.
func ParseTolerance(text string) (Tolerance, error) { return diff.ParseTolerance(text) }

// ParseRename reads OLD=NEW.
func ParseRename(text string) (Rename, error) { return diff.ParseRename(text) }

// Options are these as package diff takes them.
func (o DiffOptions) Options() diff.Options {
	return diff.Options{
		Key: o.Key, NoKey: o.NoKey, Ignore: o.Ignore, Renames: o.Renames,
		Where: o.Where, Tolerances: o.Tolerances, IgnoreCase: o.IgnoreCase,
	}
}

// DiffRequest names two snapshots of a table.
type DiffRequest struct {
	Table naming.TableRef
	// To defaults to the current snapshot, and From to the table as it was one write before To.
	From, To string
	// Finding, if set, is the id of one of the table's findings. The diff is then of its write, and of the rows that show it.
	Finding string
	DiffOptions
}

// DiffSides says what was compared.
type DiffSides struct {
	Table string `json:"table,omitempty"`
	source.Freshness
	From *history.Brief `json:"from,omitempty"`
	To   *history.Brief `json:"to,omitempty"`
	// Finding is set where the diff is only of the rows that show it.
	Finding *health.Finding `json:"finding,omitempty"`
	// Files has the sides that are files, the earlier first.
	Files []ComparedFile `json:"files,omitempty"`
	// Sides has both, where any two were compared.
	Sides []Side `json:"sides,omitempty"`
	// OnServer is whether a server compared two tables, and sent only the rows that differ.
	OnServer bool `json:"compared_on_server,omitempty"`
}

// Side is a table at a snapshot, or a file, that was read.
type Side struct {
	// Name is what SQL calls it.
	Name  string `json:"name,omitempty"`
	Table string `json:"table,omitempty"`
	// Snapshot is absent for a file, and for a table that has none.
	Snapshot *history.Brief `json:"snapshot,omitempty"`
	source.Freshness
	Path string `json:"path,omitempty"`
	// Rows counts those that were read, which a filter may make fewer than it has.
	Rows int64 `json:"rows"`
}

// Describe says what the side is.
func (s Side) Describe() say.Sentence {
	what := say.Verbatim(cmp.Or(s.Table, filepath.Base(s.Path)))
	if s.Snapshot != nil {
		what = say.Text("%s as of %s (%s)", s.Table, say.Instant(s.Snapshot.CreatedAt), s.Snapshot.ShortID)
	}
	return say.Join(", ", what, say.Rows(s.Rows))
}

// ComparedFile is one side of a comparison of files, and how it was read.
type ComparedFile struct {
	Path    string           `json:"path"`
	Rows    int64            `json:"rows"`
	Guesses []readfile.Guess `json:"guesses"`
	Notes   []say.Sentence   `json:"notes"`
}

// Diff is a finished comparison, whose rows can be paged with Count, Page and Each. It must be closed.
type Diff struct {
	*diff.Diff
	DiffSides
	release func()
	// sampling is held while the sides may be read again, which must not overlap their release.
	sampling sync.Mutex
}

// NewDiff makes a Diff of a comparison, whose rows release frees.
func NewDiff(compared *diff.Diff, sides DiffSides, release func()) *Diff {
	return &Diff{Diff: compared, DiffSides: sides, release: release}
}

// Close frees the diff's rows.
func (d *Diff) Close() {
	d.sampling.Lock()
	defer d.sampling.Unlock()
	d.release()
}

// Patterns says what the differing rows have in common.
func (d *Diff) Patterns(ctx context.Context) ([]say.Sentence, error) {
	d.sampling.Lock()
	defer d.sampling.Unlock()
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return d.Diff.Patterns(ctx)
}

// Narrow gives a diff of just some of the rows. It must be closed, and is of no use once this one is.
func (d *Diff) Narrow(ctx context.Context, narrowing Narrowing) (*Diff, error) {
	if narrowing.IsZero() {
		return NewDiff(d.Diff, d.DiffSides, func() {}), nil
	}
	part, err := d.Diff.Narrow(ctx, narrowing)
	if err != nil {
		return nil, err
	}
	return NewDiff(part, d.DiffSides, part.Release), nil
}

// OpenDiff compares two snapshots.
func (s *Service) OpenDiff(ctx context.Context, request DiffRequest) (*Diff, error) {
	return workspace.Read(ctx, s.Workspace, request.Table, func(t *history.Table) (*Diff, error) {
		finding, err := request.takeFinding(ctx, t)
		if err != nil {
			return nil, err
		}
		from, to, err := request.resolve(ctx, t)
		if err != nil {
			return nil, err
		}
		r, err := reading.Begin(t)
		if err != nil {
			return nil, err
		}
		compared, err := compare(ctx, r, from, to, request.Options(), finding)
		if err != nil {
			r.Close()
			return nil, err
		}
		if from.HistoryID != to.HistoryID {
			compared.Warnings = append(compared.Warnings, say.Text("The table was replaced between these two snapshots."))
		}
		sides := DiffSides{
			Table:     t.Ref().String(),
			Freshness: t.Freshness(),
			From:      new(history.BriefOf(from.Snapshot)),
			To:        new(history.BriefOf(to.Snapshot)),
			Finding:   finding,
		}
		return NewDiff(compared, sides, r.Close), nil
	})
}

func (request DiffRequest) resolve(ctx context.Context, t *history.Table) (from, to history.Snapshot, err error) {
	to, err = t.Resolve(ctx, cmp.Or(request.To, naming.Current))
	switch {
	case err != nil:
	case request.From == "":
		from, err = t.Before(ctx, to)
	default:
		from, err = t.Resolve(ctx, request.From)
	}
	return from, to, err
}

// ChangedRow is a differing row, with its cells by column name.
type ChangedRow struct {
	Change RowChange `json:"change"`
	// Before is null for an added row, and After for a removed one.
	Before map[string]engines.Cell `json:"before"`
	After  map[string]engines.Cell `json:"after"`
	// ChangedColumns names the cells that differ in a changed row.
	ChangedColumns []string `json:"changed_columns,omitempty"`
}

func nameCells(columns []DiffColumn, row DiffRow) ChangedRow {
	named := ChangedRow{Change: row.Change}
	if row.Before != nil {
		named.Before = map[string]engines.Cell{}
	}
	if row.After != nil {
		named.After = map[string]engines.Cell{}
	}
	for i, column := range columns {
		if row.Before != nil && column.InBefore() {
			named.Before[column.Name] = row.Before[i]
		}
		if row.After != nil && column.InAfter() {
			named.After[column.Name] = row.After[i]
		}
		if row.Differs[i] {
			named.ChangedColumns = append(named.ChangedColumns, column.Name)
		}
	}
	return named
}

// DiffResult is a diff's counts, which cover every row, and some of its rows.
type DiffResult struct {
	DiffSides
	DiffSummary
	// GroupBy, Groups and GroupCount are there if a column was named to count by. GroupCount may be more than are listed.
	GroupBy    string       `json:"group_by,omitempty"`
	Groups     []Group      `json:"groups,omitzero"`
	GroupCount int64        `json:"group_count,omitempty"`
	Rows       []ChangedRow `json:"rows"`
	// More is whether there are differing rows after these.
	More bool `json:"more"`
}

// Result lists up to limit of the differing rows, and counts them all by a column if one is named.
func (d *Diff) Result(ctx context.Context, offset, limit int64, groupBy string) (DiffResult, error) {
	if err := lists.CheckPage(offset, limit); err != nil {
		return DiffResult{}, err
	}
	var groups Groups
	var err error
	if groupBy != "" {
		groups, err = d.GroupBy(ctx, groupBy)
	}
	if err != nil {
		return DiffResult{}, err
	}
	rows, err := d.Page(ctx, DiffFilter{}, offset, limit)
	return DiffResult{
		DiffSides:   d.DiffSides,
		DiffSummary: d.Summary,
		GroupBy:     groups.Column,
		Groups:      groups.Groups,
		GroupCount:  groups.Total,
		Rows:        lists.Map(rows, func(row DiffRow) ChangedRow { return nameCells(d.Columns, row) }),
		More:        offset+int64(len(rows)) < d.DifferingRows(),
	}, err
}
