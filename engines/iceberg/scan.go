package iceberg

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/apache/iceberg-go"

	"lookback/engines/errs"
	"lookback/preview/duck"
)

// rows reads the live rows of some data files. A row's id is its place among all their rows, deleted ones included.
func (j *job) rows(ctx context.Context, files []*file, v view) (duck.Relation, error) {
	if err := j.work.Fit(len(v.columns)); err != nil || len(files) == 0 {
		return duck.Empty(v.columns), err
	}
	stored, err := j.scan(ctx, files, v.schema.Fields())
	if err != nil {
		return duck.Relation{}, err
	}
	rows := duck.Relation{Columns: v.columns, SQL: "SELECT rid, " + duck.Cols(len(v.columns)) + " FROM (" + stored + ")"}
	deleted, err := j.deleted(ctx, files)
	if deleted != "" {
		rows.SQL += " ANTI JOIN " + deleted + " USING (rid)"
	}
	return rows, err
}

// allRows reads a whole snapshot.
func (j *job) allRows(ctx context.Context, v view) (duck.Relation, error) {
	p, err := j.plan(ctx, v.snapshot)
	if err != nil {
		return duck.Relation{}, err
	}
	return j.rows(ctx, p.data, v)
}

// firstRowIDs gives the id of each file's first row.
func firstRowIDs(files []*file) []int64 {
	firsts := make([]int64, len(files))
	for i := 1; i < len(files); i++ {
		firsts[i] = firsts[i-1] + files[i-1].Count()
	}
	return firsts
}

// batch is files that one read_parquet can read alike.
type batch struct {
	values  string
	width   int
	paths   []string
	places  []int
	firstID []int64
}

// scan writes a query of every row that some files store: rid, the file's place in the list, and c0, c1, ...
func (j *job) scan(ctx context.Context, files []*file, fields []iceberg.NestedField) (string, error) {
	opened, err := j.open(ctx, files)
	if err != nil {
		return "", err
	}
	var batches []*batch
	byKey := map[string]*batch{}
	firsts := firstRowIDs(files)
	for i, f := range opened {
		values, err := j.values(f, fields)
		if err != nil {
			return "", err
		}
		key := f.signature + values
		if byKey[key] == nil {
			byKey[key] = &batch{values: values, width: len(f.root.children)}
			batches = append(batches, byKey[key])
		}
		b := byKey[key]
		b.paths = append(b.paths, duck.Path(f.path))
		b.places = append(b.places, i)
		b.firstID = append(b.firstID, firsts[i])
	}
	queries := make([]string, len(batches))
	for i, b := range batches {
		queries[i] = b.query()
	}
	return unionAll(queries), nil
}

func (j *job) values(f parquetFile, fields []iceberg.NestedField) (string, error) {
	root, err := j.identified(f)
	if err != nil {
		return "", err
	}
	for _, column := range root.children {
		// These would hide DuckDB's own, by which deleted rows are found.
		if slices.Contains([]string{"file_row_number", "file_index"}, strings.ToLower(column.name)) {
			return "", errs.New(errs.Unsupported, "the table's files have a column %q, a name that Lookback's reader needs for itself; read the table with another engine", column.name)
		}
	}
	values := make([]string, len(fields))
	for i, field := range fields {
		value, err := projection{file: f.file}.column(root, field)
		if err != nil {
			return "", err
		}
		values[i] = value + " AS " + duck.Col(i)
	}
	return strings.Join(values, ", "), nil
}

func (b *batch) query() string {
	return fmt.Sprintf("SELECT %s + file_row_number AS rid, %s AS place, %s FROM read_parquet([%s], hive_partitioning = false) stored(%s)",
		pick(b.firstID, "file_index"), pick(b.places, "file_index"), b.values, strings.Join(b.paths, ", "),
		duck.List(b.width, func(i int) string { return fmt.Sprint("p", i) }))
}

// pick writes the one of some numbers that is at a place, counted from 0.
func pick[N int | int64](numbers []N, place string) string {
	list := duck.List(len(numbers), func(i int) string { return fmt.Sprint(numbers[i]) })
	return "CAST([" + list + "] AS BIGINT[])[CAST(" + place + " AS BIGINT) + 1]"
}

// unionAll nests its queries by halves, since DuckDB limits how deep a statement may be.
func unionAll(queries []string) string {
	if len(queries) == 1 {
		return queries[0]
	}
	half := len(queries) / 2
	return "(" + unionAll(queries[:half]) + ") UNION ALL (" + unionAll(queries[half:]) + ")"
}
