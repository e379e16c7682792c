// Package readfile reads CSV, Excel, JSON Lines and Parquet files into relations. Text is surveyed in full before
// any type is chosen, and every guess is reported.
package readfile

import (
	"context"
	"path/filepath"

	"lookback/engines"
	"lookback/engines/errs"
	"lookback/engines/say"
	"lookback/preview/duck"
)

// The limits on what is read. A file beyond one is refused.
const (
	MaxColumns  = 4096
	MaxRowBytes = 32 << 20
	MaxNesting  = 100
	// A packed file may unpack to MaxPackingRatio times its size, or to AlwaysUnpacked bytes if that is more.
	MaxPackingRatio = 200
	AlwaysUnpacked  = 256 << 20
)

// Request names a file and says how to read it.
type Request struct {
	Path    string
	Options Options
	// Remembered are the overrides of earlier loads. They fill the gaps in Options, and may name columns that are gone.
	Remembered Options
	// Existing is the table's columns, for a later load. They keep their names, and their types where values fit.
	Existing []engines.Column
	// Habits is File.Habits of the table's last load.
	Habits Habits
	// Append says that the table's rows stay, so that no column may be read in a new way unless Options.Types asks.
	Append bool
	// OnlyCompared says that the table stays as it is, so that nothing is said of its columns changing.
	OnlyCompared bool
	// Key names the columns that tell rows apart, in which two spellings of a number are two codes.
	Key []string
}

// Guess is one choice made in reading a file.
type Guess struct {
	// Option is the flag that overrides the choice, without its dashes.
	Option string `json:"option"`
	Value  string `json:"value"`
	Column string `json:"column,omitempty"`
	// Given marks a choice that came from Options.
	Given bool `json:"given,omitempty"`
	// Open marks a question that the file does not settle. Value is then empty, and the column is kept as text.
	Open bool `json:"open,omitempty"`
	// Choices lists the values to pick from, for an open question or a sheet.
	Choices []string `json:"choices,omitempty"`
}

// File is a file's rows, and how they were read.
type File struct {
	// Relation lives until the Work is closed. Its row ids follow the file's order.
	Relation duck.Relation
	Rows     int64
	Guesses  []Guess
	Notes    []say.Sentence
	// Habits is to be handed to the table's next load.
	Habits Habits

	inPlace *parquetFile
	// packed says that the relation reads a Parquet copy of the file.
	packed bool
	// first is set where the relation leaves out rows.
	first func(ctx context.Context, limit int64) (duck.Relation, error)
}

// InParquet is whether the relation has all the rows and reads them from Parquet, which costs little to do again.
func (f *File) InParquet() bool { return f.inPlace != nil || f.packed }

// First gives the file's first rows, whether or not the relation has them.
func (f *File) First(ctx context.Context, limit int64) (duck.Relation, error) {
	if f.first != nil {
		return f.first(ctx, limit)
	}
	return f.Relation.Limit(limit), nil
}

// Verify is called after the last scan of the relation, with that scan's error. A file that is read in place may
// have changed meanwhile, or hold what cannot be read, and is then named as the cause.
func (f *File) Verify(ctx context.Context, work *duck.Work, scanned error) error {
	if f.inPlace == nil {
		return scanned
	}
	path := f.inPlace.in.path
	if err := f.inPlace.in.unchanged(); err != nil {
		return inFile(path, err)
	}
	if mayBeTheFile(scanned) {
		// The failure is the file's if a scan of the file alone fails too.
		_, err := work.Int(ctx, "SELECT CAST(max(hash("+duck.Cols(len(f.Relation.Columns))+")) % 2 AS BIGINT) FROM ("+f.Relation.SQL+")")
		if err != nil {
			return inFile(path, f.inPlace.explain(ctx, err))
		}
	}
	return scanned
}

// Read reads a whole file. Its format is told from its content.
func Read(ctx context.Context, work *duck.Work, request Request) (*File, error) {
	return ReadFirst(ctx, work, request, -1)
}

// ReadFirst is Read, but the relation may end after limit rows. Types and Rows still come from the whole file.
func ReadFirst(ctx context.Context, work *duck.Work, request Request, limit int64) (*File, error) {
	source, err := examine(ctx, work, request)
	if err != nil {
		return nil, inFile(request.Path, err)
	}
	file, err := source.read(ctx, request, limit)
	return file, inFile(request.Path, err)
}

// source is a file that has been looked through, and can be read to fit one table or another.
type source interface {
	// foresee gives the columns that read would, at no cost.
	foresee(request Request) (forecast, error)
	read(ctx context.Context, request Request, limit int64) (*File, error)
}

func examine(ctx context.Context, work *duck.Work, request Request) (source, error) {
	options, err := request.Options.Over(request.Remembered).Normal()
	if err != nil {
		return nil, err
	}
	in, err := openInput(ctx, work, request.Path)
	if err != nil {
		return nil, err
	}
	s := &survey{work: work, in: in, options: options}
	switch in.format {
	case formatParquet:
		return examineParquet(ctx, work, in)
	case formatWorkbook:
		err = s.layOutWorkbook(ctx, request.Existing)
	case formatJSON:
		err = s.layOutJSON(ctx)
	default:
		err = s.layOutDelimited(ctx, request.Existing)
	}
	if err == nil && request.Options.Skip == nil {
		err = s.checkRememberedSkip(request.Existing)
	}
	if err != nil {
		return nil, err
	}
	return s, s.run(ctx)
}

func inFile(path string, err error) error {
	if err == nil || errs.Is(err, errs.Cancelled) {
		return err
	}
	return errs.New(errs.CodeOf(err), "%s: %w", filepath.Base(path), err)
}

// report gathers what is told to the person who reads a file.
type report struct {
	guesses []Guess
	notes   []say.Sentence
}

func (r *report) note(text say.Sentence) { r.notes = append(r.notes, text) }

func (r *report) guess(option, value string, given bool) {
	r.guesses = append(r.guesses, Guess{Option: option, Value: value, Given: given})
}

// excerpt shortens a value for a message.
func excerpt(text string) string {
	count := 0
	for i := range text {
		if count++; count > 40 {
			return text[:i] + "…"
		}
	}
	return text
}
