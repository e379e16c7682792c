package files

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"

	"lookback/app/browse"
	"lookback/app/history"
	"lookback/app/lists"
	"lookback/app/workspace"
	"lookback/engines/errs"
	"lookback/engines/say"
	"lookback/preview/duck"
	"lookback/preview/writefile"
)

// The extensions that name the formats of Export and of ExportDiff.
var (
	ExportFormats     = writefile.RowFormats
	DiffExportFormats = writefile.DiffFormats
)

// ExportRequest names a file to write. Its extension picks the format, and it is replaced only when complete.
type ExportRequest struct {
	Path string
	// Raw leaves CSV text as it is, even where a spreadsheet would run it as a formula.
	Raw bool
}

// Exported is a file that was written.
type Exported struct {
	File       string         `json:"file"`
	Table      string         `json:"table,omitempty"`
	SnapshotID string         `json:"snapshot_id,omitempty"`
	Rows       int64          `json:"rows"`
	Bytes      int64          `json:"bytes"`
	Notes      []say.Sentence `json:"notes"`
}

// Export writes all the rows that match a view's filters, in its order.
func (s *Service) Export(ctx context.Context, view *browse.View, request ExportRequest) (Exported, error) {
	if err := writefile.CheckExport(request.Path, view.TotalRows, len(view.Columns)); err != nil {
		return Exported{}, err
	}
	work, err := s.Workspace.DB.Begin()
	if err != nil {
		return Exported{}, err
	}
	defer work.Close()
	rows, sort, err := view.Relation(ctx, work)
	if err != nil {
		return Exported{}, err
	}
	exported, err := ExportRows(ctx, work, rows, request, writefile.Options{
		Sort:  sort,
		Name:  view.Record().Name,
		Check: func(rows int64) error { return view.CheckRead(ctx, 0, 0, rows) },
	})
	if err != nil {
		return Exported{}, err
	}
	exported.Table, exported.SnapshotID = view.Table, view.SnapshotID
	exported.Notes = lists.OrEmpty(slices.Concat(view.Notes, exported.Notes))
	return exported, nil
}

// ExportRows writes rows that come in their order, unless the options have a sort.
func ExportRows(ctx context.Context, work *duck.Work, rows duck.Relation, request ExportRequest, options writefile.Options) (Exported, error) {
	options.Raw, options.InOrder = request.Raw, true
	written, err := writefile.Export(ctx, work, rows, request.Path, options)
	if err != nil {
		return Exported{}, err
	}
	return Exported{File: request.Path, Rows: written.Rows, Bytes: sizeOf(request.Path), Notes: lists.OrEmpty(written.Notes)}, nil
}

// DiffExportRequest names a file to write a diff to.
type DiffExportRequest struct {
	ExportRequest
	// Filter chooses the rows to list. The counts always cover all.
	Filter browse.DiffFilter
	// Translate, if set, puts the report's own sentences into another language.
	Translate func(say.Sentence) string
}

// CheckExport says why rows cannot be written to a path, if that shows before they are read.
func CheckExport(path string) error {
	_, err := writefile.FormatOf(path, ExportFormats)
	return err
}

// CheckDiffExport says why a diff cannot be written to a path, if that shows before it is worked out.
func CheckDiffExport(path string) error {
	_, err := writefile.FormatOf(path, DiffExportFormats)
	return err
}

// ExportDiff writes a diff as CSV, a workbook or an HTML report.
func (s *Service) ExportDiff(ctx context.Context, d *browse.Diff, request DiffExportRequest) (Exported, error) {
	for _, file := range d.Files {
		if workspace.SameFile(file.Path, request.Path) {
			return Exported{}, errs.New(errs.BadInput, "%s is one of the files that were compared; choose another name", request.Path)
		}
	}
	report := reportOn(d.DiffSides)
	report.Time = s.Workspace.Now().Local()
	report.Filter = request.Filter
	report.Raw = request.Raw
	report.Translate = request.Translate
	written, err := writefile.Diff(ctx, d.Diff, request.Path, report)
	if err != nil {
		return Exported{}, err
	}
	return Exported{File: request.Path, Table: d.Table, Rows: written.Rows, Bytes: sizeOf(request.Path), Notes: lists.OrEmpty(written.Notes)}, nil
}

// reportOn starts a report with what was compared.
func reportOn(sides browse.DiffSides) writefile.Report {
	if len(sides.Sides) == 0 {
		return writefile.Report{Subject: sides.Table, Before: describeSnapshot(sides.From), After: describeSnapshot(sides.To)}
	}
	before, after := sides.Sides[0], sides.Sides[1]
	report := writefile.Report{Subject: cmp.Or(after.Table, filepath.Base(after.Path)), Before: before.Describe(), After: after.Describe()}
	for _, file := range sides.Files {
		for _, note := range file.Notes {
			report.Notes = append(report.Notes, say.Join(": ", say.Verbatim(filepath.Base(file.Path)), note))
		}
	}
	return report
}

func describeSnapshot(s *history.Brief) say.Sentence {
	return say.Join(", ", say.Text("Snapshot %s of %s", s.ID, say.Instant(s.CreatedAt)), say.Rows(s.Rows))
}
