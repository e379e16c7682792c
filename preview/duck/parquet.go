package duck

import (
	"context"
	"errors"
	"fmt"
	"os"

	"lookback/engines"
)

const (
	// RowGroupRows is the usual length of a Parquet row group, the least that a scan can skip.
	RowGroupRows  = 122_880
	shortestGroup = 2048
)

// GroupRows is the length of a row group for a table this wide. Each thread holds a whole one.
func GroupRows(columns int) int {
	return max(shortestGroup, min(RowGroupRows, 2_000_000/columns/shortestGroup*shortestGroup))
}

// WriteParquet writes a query's rows, in order, as zstd Parquet, and counts them.
func (w *Work) WriteParquet(ctx context.Context, query string, columns int, path string) (int64, error) {
	if err := w.Fit(columns); err != nil {
		return 0, err
	}
	return w.exec(ctx, func(lowMemory bool) string {
		groupRows := GroupRows(columns)
		if lowMemory {
			groupRows = shortestGroup
		}
		return fmt.Sprintf("COPY (%s) TO %s (FORMAT parquet, COMPRESSION zstd, ROW_GROUP_SIZE %d, WRITE_BLOOM_FILTER false)",
			query, Literal(path), groupRows)
	})
}

// packedFile is a temporary file that is just what WriteParquet would write again.
type packedFile struct {
	path string
	rows int64
}

// pack keeps a query's values in a temporary Parquet file, which gives them their row ids.
func (w *Work) pack(ctx context.Context, columns []engines.Column, query string) (Bag, error) {
	path := w.File(".parquet")
	count, err := w.WriteParquet(ctx, query, len(columns), path)
	if err != nil {
		return Bag{}, errors.Join(err, removeIfThere(path))
	}
	rows := Relation{Columns: columns, SQL: "SELECT file_row_number AS rid, " + Cols(len(columns)) + " FROM " + ReadParquet(path)}
	w.packed.Store(rows.SQL, packedFile{path: path, rows: count})
	return Bag{Relation: rows, Count: count}, nil
}

// WriteValues is WriteParquet for a relation without its row ids.
func (w *Work) WriteValues(ctx context.Context, rows Relation, path string) (int64, error) {
	// Not every file system has links.
	if file, found := w.packed.Load(rows.SQL); found && os.Link(file.(packedFile).path, path) == nil {
		return file.(packedFile).rows, nil
	}
	return w.WriteParquet(ctx, "SELECT "+Cols(len(rows.Columns))+" FROM ("+rows.SQL+")", len(rows.Columns), path)
}
