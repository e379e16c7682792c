// Package diff compares two bags of rows in DuckDB: it cancels the rows that are the same, and pairs the rest by key.
package diff

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"lookback/engines"
	"lookback/engines/progress"
	"lookback/engines/say"
	"lookback/preview/duck"
)

// Sides says what a diff's input is, which decides the quickest way to compare it.
type Sides int

const (
	// AnyRows may cost much to read again, as text files do.
	AnyRows Sides = iota
	// WholeTables are all the rows of both sides, in Parquet files.
	WholeTables
	// ChangeSets leave out most of the rows that both sides have, and cost little to read again.
	ChangeSets
)

// Input is what to compare. It must stay readable for as long as the diff is used, or until Diff.Keep.
type Input struct {
	// Before and After differ as the two snapshots do. They may leave out rows that both have.
	Before, After duck.Relation
	Sides         Sides
	// BeforeRows and AfterRows count the rows of the whole snapshots. Only WholeTables need the first.
	BeforeRows, AfterRows int64
	// Check, if set, follows each read of Before and After, and is handed its error. It fails if they have changed.
	Check func(ctx context.Context, err error) error
	// Sample gives some of each whole snapshot's rows, to suggest a key from. Nil means the first of Before and After.
	Sample func(ctx context.Context) (before, after duck.Relation, err error)
	// SampleIsWhole is whether Sample gives every row, cheaply. A key that an unchanged row repeats is then noticed too.
	SampleIsWhole bool
}

// SampleRows is how many rows a key is suggested from, where they are at hand.
const SampleRows = 100_000

// Options says how to compare.
type Options struct {
	// Key is the key given. Without one, SavedKey is used if both sides have its columns, and else one is suggested.
	Key, SavedKey []string
	NoKey         bool
	Ignore        []string
	// Renames pair columns whose names differ. The other options go by the later names.
	Renames []Rename
	// Where leaves out of both sides the rows that do not match. With ChangeSets, Input.AfterRows counts those that do.
	Where []engines.Filter
	// Tolerances and IgnoreCase let small differences pass.
	Tolerances []Tolerance
	IgnoreCase bool
	// AlikeTypes is for sides that are not one table's, where two types for the same kind of value are no difference.
	AlikeTypes bool

	limits rangeLimits
}

// KeySource says where a diff's key came from.
type KeySource string

// The sources of a key.
const (
	KeyGiven     KeySource = "given"
	KeySaved     KeySource = "saved"
	KeySuggested KeySource = "suggested"
	KeyNone      KeySource = "none"
)

// Summary is a diff without its rows. The counts cover every row.
type Summary struct {
	Key       []string  `json:"key"`
	KeySource KeySource `json:"key_source"`
	// KeyRepeats is whether some differing row shares its key with another row.
	KeyRepeats bool  `json:"key_repeats"`
	Added      int64 `json:"added"`
	Removed    int64 `json:"removed"`
	Changed    int64 `json:"changed"`
	Unchanged  int64 `json:"unchanged"`
	// WithinTolerance counts the unchanged rows that do differ, by no more than the options let pass.
	// CaseOnly counts those of them that differ only in letter case.
	WithinTolerance int64    `json:"within_tolerance"`
	CaseOnly        int64    `json:"case_only"`
	Columns         []Column `json:"columns"`
	// Terms says how the comparison was not of every row, exactly and name for name, and what that let pass.
	Terms    []say.Sentence `json:"terms"`
	Warnings []say.Sentence `json:"warnings"`
}

// DifferingRows counts the rows that the diff lists.
func (s Summary) DifferingRows() int64 { return s.Added + s.Removed + s.Changed }

// ColumnsDiffer is whether a column that is not ignored was added, removed, retyped or renamed.
func (s Summary) ColumnsDiffer() bool {
	return slices.ContainsFunc(s.Columns, func(c Column) bool { return (c.Status != ColumnSame || c.Renamed) && !c.Ignored })
}

// Differs is whether the two sides differ at all.
func (s Summary) Differs() bool { return s.DifferingRows() > 0 || s.ColumnsDiffer() }

// Diff is a finished comparison. It lives in the Work that made it, and is safe for concurrent use.
type Diff struct {
	Summary

	work   *duck.Work
	fields []field
	key    []int
	// sample gives the same rows each time that it has succeeded.
	sample func(context.Context) ([2]duck.Relation, error)
	check  func(context.Context, error) error
	limits rangeLimits
	// rest is what is left of each side after cancelling.
	rest [2]duck.Relation
	// pairs has b_rid and a_rid, the order o0, o1, ..., and for a changed row cells, which has a cellMark for each.
	pairs      string
	orderTerms int
	// paged is set once a page has been read.
	paged atomic.Bool

	mu sync.Mutex
	// values has at least the rest. It is the input itself until it is kept in tables.
	values  [2]duck.Relation
	kept    bool
	ordered map[string]string
}

// Compare works out a diff, which lasts until the work is closed.
func Compare(ctx context.Context, work *duck.Work, input Input, options Options) (*Diff, error) {
	d := &Diff{work: work, check: input.Check, ordered: map[string]string{}}
	d.limits = cmp.Or(options.limits, rangeLimits{stride: sampleStride})
	if err := work.Fit(max(len(input.Before.Columns), len(input.After.Columns))); err != nil {
		return nil, err
	}
	if err := d.matchColumns(input.Before.Columns, input.After.Columns, options); err != nil {
		return nil, err
	}
	if err := d.takeKey(options); err != nil {
		return nil, err
	}
	leeway, err := d.leeway(options)
	if err != nil {
		return nil, err
	}
	progress.Report(ctx, say.Text("Comparing rows"), 0, 0)
	input, err = d.keepMatching(ctx, input, options.Where)
	d.sample = input.sampleOnce()
	if err == nil {
		err = d.match(ctx, input, options)
	}
	if err == nil {
		err = d.tolerate(ctx, leeway)
	}
	if err == nil && input.SampleIsWhole && d.key != nil && !d.KeyRepeats && d.DifferingRows() > 0 {
		err = d.findRepeatsInSample(ctx)
	}
	if err = d.checkRead(ctx, err); err != nil {
		return nil, err
	}
	if d.KeyRepeats {
		d.warn(say.Text("The key %s is not unique. Identical rows cancel first, and the rest are paired in order of their values.",
			say.QuoteList(d.Key, 10)))
	}
	d.Unchanged = input.AfterRows - d.Added - d.Changed
	d.Terms = d.terms(options)
	return d, nil
}

// Work is the job that the diff lives in.
func (d *Diff) Work() *duck.Work { return d.work }

func (in Input) sample(ctx context.Context) (sides [2]duck.Relation, err error) {
	if in.Sample != nil {
		sides[before], sides[after], err = in.Sample(ctx)
		return sides, err
	}
	return [2]duck.Relation{in.Before.Limit(SampleRows), in.After.Limit(SampleRows)}, nil
}

func (in Input) sampleOnce() func(context.Context) ([2]duck.Relation, error) {
	var taking sync.Mutex
	var sides [2]duck.Relation
	var taken bool
	return func(ctx context.Context) (_ [2]duck.Relation, err error) {
		taking.Lock()
		defer taking.Unlock()
		if !taken {
			sides, err = in.sample(ctx)
			taken = err == nil
		}
		return sides, err
	}
}

func (d *Diff) warn(warning say.Sentence) { d.Warnings = append(d.Warnings, warning) }

func (d *Diff) matchColumns(beforeColumns, afterColumns []engines.Column, options Options) error {
	pairs, err := PairColumns(beforeColumns, afterColumns, options.Renames)
	if err != nil {
		return err
	}
	d.Warnings = []say.Sentence{}
	for _, pair := range pairs {
		column := describePair(beforeColumns, afterColumns, pair)
		if options.AlikeTypes && column.Status == ColumnRetyped && meanTheSame(beforeColumns[pair.Before], afterColumns[pair.After]) {
			column.Status = ColumnSame
		}
		d.Columns = append(d.Columns, column)
		f := field{position: [2]int{pair.Before, pair.After}}
		for side, columns := range [2][]engines.Column{beforeColumns, afterColumns} {
			if f.position[side] >= 0 {
				f.column[side] = columns[f.position[side]]
			}
		}
		d.fields = append(d.fields, f)
	}
	for _, name := range options.Ignore {
		i, err := d.findColumn(name)
		if err != nil {
			return err
		}
		d.Columns[i].Ignored = true
	}
	for i, column := range d.Columns {
		d.Columns[i].Renamed = column.NameBefore != "" && d.fields[i].column[before].IsSameField(d.fields[i].column[after])
		if d.Columns[i].Renamed || column.NameBefore != "" && sameName(column.NameBefore, column.Name) {
			d.warn(say.Text("Column %q was renamed %q. Its values are still compared.", column.NameBefore, column.Name))
		}
		if column.Compared() && (d.fields[i].column[before].Inexact || d.fields[i].column[after].Inexact) {
			d.warn(say.Text("Column %q cannot be read exactly, so a change in it can go unseen.", column.Name))
		}
	}
	if len(d.compared()) == 0 {
		d.warn(say.Text("There is no column to compare rows on, so every row counts as removed or added."))
	}
	return nil
}

// TableColumns are Columns as their table has them, the later one if both do. Their types can be filtered by.
func (d *Diff) TableColumns() []engines.Column {
	columns := make([]engines.Column, len(d.fields))
	for i, f := range d.fields {
		columns[i] = f.column[before]
		if f.position[after] >= 0 {
			columns[i] = f.column[after]
		}
	}
	return columns
}

func (d *Diff) findColumn(name string) (int, error) {
	named := make([]engines.Column, len(d.Columns))
	for i, column := range d.Columns {
		named[i].Name = column.Name
	}
	return engines.FindColumn(named, name)
}

// compared lists the positions of the columns that rows are compared on.
func (d *Diff) compared() []int {
	var positions []int
	for i, column := range d.Columns {
		if column.Compared() {
			positions = append(positions, i)
		}
	}
	return positions
}

// sameOn lists the given columns of one side as values to compare.
func (d *Diff) sameOn(positions []int, side int, table string) []string {
	values := make([]string, len(positions))
	for i, position := range positions {
		values[i] = d.fields[position].same(side, table)
	}
	return values
}
