package ask

import (
	"context"
	"fmt"
	"slices"

	"lookback/app/browse"
	"lookback/app/files"
	"lookback/app/lists"
	"lookback/app/workspace"
	"lookback/engines"
	"lookback/engines/errs"
	"lookback/preview/duck"
	"lookback/preview/writefile"
)

// About describes an answer's rows as it would a snapshot's, with no table or snapshot of their own.
type About struct {
	browse.ViewInfo
	// Sides has the tables that the statement read.
	Sides []browse.Side `json:"sides"`
}

// Answer is the rows that a statement gave, in its order. It is safe for concurrent use, and must be closed.
type Answer struct {
	About
	work *duck.Work
	rows duck.Relation
	// files has the paths of the tables that are files.
	files []string
}

// Close frees the rows.
func (a *Answer) Close() { a.work.Close() }

// Rows streams some of the rows. A limit of 0 means all the rest.
func (a *Answer) Rows(ctx context.Context, offset, limit int64) (engines.Rows, error) {
	if err := lists.CheckPage(offset, limit); err != nil {
		return nil, err
	}
	end := offset + lists.InPage(a.TotalRows, offset, limit)
	page := a.rows.Where(fmt.Sprintf("rid >= %d AND rid < %d", offset, end))
	return a.work.Stream(ctx, a.Columns, "SELECT "+duck.Texts(a.Columns)+" FROM ("+page.SQL+")")
}

// Page reads some of the rows into memory.
func (a *Answer) Page(ctx context.Context, offset, limit int64) ([][]engines.Cell, error) {
	rows, err := a.Rows(ctx, offset, limit)
	if err != nil {
		return nil, err
	}
	return engines.Collect(rows)
}

// Export writes all the rows to a file.
func (a *Answer) Export(ctx context.Context, request files.ExportRequest) (files.Exported, error) {
	if slices.ContainsFunc(a.files, func(path string) bool { return workspace.SameFile(path, request.Path) }) {
		return files.Exported{}, errs.New(errs.BadInput, "%s is one of the statement's tables; choose another name", request.Path)
	}
	if err := writefile.CheckExport(request.Path, a.TotalRows, len(a.Columns)); err != nil {
		return files.Exported{}, err
	}
	return files.ExportRows(ctx, a.work, a.rows, request, writefile.Options{Name: "SQL"})
}
