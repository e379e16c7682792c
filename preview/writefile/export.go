// Package writefile writes rows and diffs as files for people who do not have Lookback.
package writefile

import (
	"context"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"lookback/engines"
	"lookback/preview/duck"
)

// The extensions of the formats.
const (
	CSVFormat       = ".csv"
	ParquetFormat   = ".parquet"
	WorkbookFormat  = ".xlsx"
	JSONLinesFormat = ".jsonl"
	HTMLFormat      = ".html"
)

// The formats for rows and for diffs.
var (
	RowFormats  = []string{CSVFormat, ParquetFormat, WorkbookFormat, JSONLinesFormat}
	DiffFormats = []string{CSVFormat, WorkbookFormat, HTMLFormat}
)

// Options say how rows are written.
type Options struct {
	// Raw leaves CSV text as it is, even where a spreadsheet would run it as a formula.
	Raw bool
	// Sort orders the rows. They are otherwise in the relation's order.
	Sort []engines.Sort
	// Name names the sheet of a workbook.
	Name string
}

// Result says what was written.
type Result struct {
	Rows  int64
	Notes []string
}

// FormatOf picks one of some formats by a path's extension.
func FormatOf(path string, formats []string) (string, error) {
	format := strings.ToLower(filepath.Ext(path))
	if !slices.Contains(formats, format) {
		return "", engines.Errorf(engines.BadInput, "cannot tell what to write to %q; end its name in one of: %s", filepath.Base(path), strings.Join(formats, " "))
	}
	return format, nil
}

// CheckExport says at once why so many rows cannot be written to a path, if they cannot.
func CheckExport(path string, rows int64, columns int) error {
	format, err := FormatOf(path, RowFormats)
	if format == WorkbookFormat {
		return checkSheetSize(rows, columns)
	}
	return err
}

// Export writes a relation in the format that the path's extension names. The path is replaced only by a complete file.
func Export(ctx context.Context, work *duck.Work, relation duck.Relation, path string, options Options) (result Result, err error) {
	format, err := FormatOf(path, RowFormats)
	if err != nil {
		return result, err
	}
	order, err := duck.OrderBy(relation.Columns, options.Sort)
	if err != nil {
		return result, err
	}
	if err := work.Fit(len(relation.Columns)); err != nil {
		return result, err
	}
	step := engines.Say("Writing %s", filepath.Base(path))
	engines.Report(ctx, step, 0, 0)
	source := " FROM (" + relation.SQL + ") ORDER BY " + order
	if format == ParquetFormat {
		err = replacePath(path, func(temporary string) error {
			result.Rows, err = writeParquet(ctx, work, relation.Columns, source, temporary)
			return err
		})
		return result, err
	}
	total, err := work.Int(ctx, "SELECT count(*) FROM ("+relation.SQL+")")
	if err == nil {
		err = CheckExport(path, total, len(relation.Columns))
	}
	if err != nil {
		return result, err
	}
	texts := duck.Texts(relation.Columns)
	if format == JSONLinesFormat {
		texts = jsonTexts(relation.Columns)
	}
	err = Replace(path, func(out io.Writer) error {
		rows, err := work.Stream(ctx, relation.Columns, "SELECT "+texts+source)
		if err != nil {
			return err
		}
		defer rows.Close()
		rows = engines.Watch(ctx, rows, step, total)
		switch format {
		case WorkbookFormat:
			result, err = writeWorkbook(out, options.Name, rows)
		case JSONLinesFormat:
			result, err = writeJSONLines(out, rows)
		default:
			result, err = CSV(out, rows, options.Raw)
		}
		return err
	})
	return result, err
}
