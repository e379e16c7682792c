package files

import (
	"context"

	"lookback/app/browse"
	"lookback/app/lists"
	"lookback/catalog"
	"lookback/engines"
	"lookback/preview/diff"
	"lookback/preview/duck"
	"lookback/preview/readfile"
)

// CompareRequest names two files, the earlier first.
type CompareRequest struct {
	Before, After string
	// Read applies to both.
	Read ReadOptions
	browse.DiffOptions
	// ReadAtOnce spares copying the differing rows, for a caller that reads them straight away. Should a file change
	// before it has, the read fails.
	ReadAtOnce bool
}

// OpenComparison compares two files, and stores nothing.
func (s *Service) OpenComparison(ctx context.Context, request CompareRequest) (*browse.Diff, error) {
	work, err := s.Workspace.DB.Begin()
	if err != nil {
		return nil, err
	}
	compared, err := compare(ctx, work, request)
	if err != nil {
		work.Close()
	}
	return compared, err
}

func compare(ctx context.Context, work *duck.Work, request CompareRequest) (*browse.Diff, error) {
	paths := [2]string{request.Before, request.After}
	read := readfile.ReadPair
	// A filter's rows are counted, and rows that are written alike need not be equal under other names.
	if len(request.Where) > 0 || len(request.Renames) > 0 {
		read = readfile.ReadWholePair
	}
	pair, err := read(ctx, work, paths, request.Read, request.Key...)
	if err != nil {
		return nil, err
	}
	compared, err := diff.Compare(ctx, work, inputOf(work, pair[0], pair[1]), request.Options())
	if err == nil && !request.ReadAtOnce {
		err = compared.Keep(ctx)
	}
	if err != nil {
		return nil, err
	}
	var sides browse.DiffSides
	for i, file := range pair {
		sides.Files = append(sides.Files, Describe(paths[i], file))
		sides.Sides = append(sides.Sides, browse.Side{Path: paths[i], Rows: file.Rows})
	}
	return browse.NewDiff(compared, sides, work.Close), nil
}

// Describe says how a file was read.
func Describe(path string, file *readfile.File) browse.ComparedFile {
	return browse.ComparedFile{Path: path, Rows: file.Rows, Guesses: lists.OrEmpty(file.Guesses), Notes: lists.OrEmpty(file.Notes)}
}

// ReadLike reads a file as a load into a table with these columns would, so that the two can be compared.
func ReadLike(ctx context.Context, work *duck.Work, request LoadRequest, table catalog.Table, columns []engines.Column) (*readfile.File, error) {
	request.onlyCompared = true
	file, _, err := readFile(ctx, work, request, table, columns, wholeFile)
	return file, err
}

func inputOf(work *duck.Work, before, after *readfile.File) diff.Input {
	input := diff.Input{
		Before:        before.Relation,
		After:         after.Relation,
		BeforeRows:    before.Rows,
		AfterRows:     after.Rows,
		SampleIsWhole: max(before.Rows, after.Rows) <= diff.SampleRows,
		Sample: func(ctx context.Context) (earlier, later duck.Relation, err error) {
			earlier, err = before.First(ctx, diff.SampleRows)
			if err != nil {
				return earlier, later, err
			}
			later, err = after.First(ctx, diff.SampleRows)
			return earlier, later, err
		},
		Check: func(ctx context.Context, err error) error {
			return after.Verify(ctx, work, before.Verify(ctx, work, err))
		},
	}
	if before.InParquet() && after.InParquet() {
		input.Sides = diff.WholeTables
	}
	return input
}
