package iceberg

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/apache/iceberg-go"

	"lookback/engines"
	"lookback/engines/errs"
	"lookback/engines/progress"
	"lookback/engines/say"
	"lookback/preview/duck"
)

// writeData stores rows as data files, with the table's present columns and partitioning.
func (j *job) writeData(ctx context.Context, w *write, rows duck.Relation) ([]*file, error) {
	fields := j.Schema(j.SchemaID).Fields()
	if err := checkWritable(fields); err != nil {
		return nil, err
	}
	if j.Properties["encryption.key-id"] != "" {
		return nil, errs.New(errs.Unsupported, "%q is encrypted, and Lookback writes only plain files; change the table with another engine", j.Name)
	}
	p, err := j.newPartitioner()
	if err != nil {
		return nil, err
	}
	shared, err := p.share(ctx, j, rows)
	if err != nil {
		return nil, err
	}
	files := make([]*file, len(p.partitions))
	for part, values := range p.partitions {
		progress.Report(ctx, say.Text("Writing the table's files"), int64(part), int64(len(files)))
		files[part] = &file{spec: p.spec, partition: partitionKey(p.spec, values)}
		files[part].DataFile, err = j.writeFile(ctx, w, fmt.Sprint(shared, " WHERE part = ", part), values)
		if err != nil {
			return nil, err
		}
	}
	return files, nil
}

// checkWritable refuses fixed, which DuckDB would store as another Parquet type than Iceberg asks for.
func checkWritable(fields []iceberg.NestedField) error {
	for _, field := range fields {
		_, isFixed := field.Type.(iceberg.FixedType)
		nested, isNested := field.Type.(iceberg.NestedType)
		if isFixed || isNested && checkWritable(nested.Fields()) != nil {
			return errs.New(errs.Unsupported, "column %q holds Iceberg's type fixed, which Lookback reads but cannot write; revert the table, or change it with another engine", field.Name)
		}
	}
	return nil
}

// writeFile stores the rows that follow FROM in a query.
func (j *job) writeFile(ctx context.Context, w *write, rows string, partition map[int]any) (iceberg.DataFile, error) {
	fields := j.Schema(j.SchemaID).Fields()
	metrics, err := j.measure(ctx, rows, fields)
	if err != nil {
		return nil, err
	}
	if !namesDiffer(fields) {
		fields = slices.Clone(fields)
		for i := range fields {
			fields[i].Name = duck.Col(i) // readers go by the ids
		}
	}
	path := j.work.File(".parquet")
	defer os.Remove(path)
	values := duck.List(len(fields), func(i int) string { return duck.Col(i) + " AS " + duck.Identifier(fields[i].Name) })
	count, err := j.work.Exec(ctx, fmt.Sprintf("COPY (SELECT %s FROM %s) TO %s (FORMAT parquet, COMPRESSION zstd, PARQUET_VERSION V1, FIELD_IDS {%s})",
		values, rows, duck.Literal(path), fieldIDs(fields)))
	if err != nil {
		return nil, err
	}
	location := j.dataFolder() + "/" + engines.NewID() + ".parquet"
	size, err := w.putFile(ctx, location, path)
	if err != nil {
		return nil, err
	}
	builder, err := iceberg.NewDataFileBuilder(*j.Spec(j.SpecID), iceberg.EntryContentData, location, iceberg.ParquetFile, partition, nil, nil, count, size)
	if err != nil {
		return nil, err
	}
	return builder.ValueCounts(metrics.values).NullValueCounts(metrics.nulls).LowerBoundValues(metrics.lowest).UpperBoundValues(metrics.highest).Build(), nil
}

func (w *write) putFile(ctx context.Context, location, path string) (size int64, err error) {
	content, err := os.Open(path)
	if err != nil {
		return 0, err
	}
	defer content.Close()
	info, err := content.Stat()
	if err != nil {
		return 0, err
	}
	return info.Size(), w.put(ctx, location, content, info.Size())
}

func fieldIDs(fields []iceberg.NestedField) string {
	return duck.List(len(fields), func(i int) string {
		id := strconv.Itoa(fields[i].ID)
		if nested, isNested := fields[i].Type.(iceberg.NestedType); isNested {
			id = "{__duckdb_field_id: " + id + ", " + fieldIDs(nested.Fields()) + "}"
		}
		return duck.Identifier(fields[i].Name) + ": " + id
	})
}

// metrics let other engines skip a file. They go by field id.
type metrics struct {
	values, nulls   map[int]int64
	lowest, highest map[int][]byte
}

// measure also refuses a NULL in a required column.
func (j *job) measure(ctx context.Context, rows string, fields []iceberg.NestedField) (metrics, error) {
	m := metrics{values: map[int]int64{}, nulls: map[int]int64{}, lowest: map[int][]byte{}, highest: map[int][]byte{}}
	const perField = 4
	figures, err := j.work.Cells(ctx, "SELECT "+duck.List(len(fields), func(i int) string {
		bounds := "NULL, NULL"
		if j.keepsBounds(fields[i]) {
			bounds = literalText("min("+duck.Col(i)+")", fields[i].Type) + ", " + literalText("max("+duck.Col(i)+")", fields[i].Type)
		}
		return "count(*), count(*) - count(" + duck.Col(i) + "), " + bounds
	})+" FROM "+rows)
	if err != nil {
		return m, err
	}
	for i, field := range fields {
		own := figures[0][i*perField:]
		nulls := wholeNumber(own[1].Text)
		if field.Required && nulls > 0 {
			return m, errs.New(errs.Conflict, "column %q is required, and would be NULL in %s, so nothing was changed; make the column optional first", field.Name, say.Rows(nulls))
		}
		if _, isNested := field.Type.(iceberg.NestedType); isNested {
			continue
		}
		m.values[field.ID] = wholeNumber(own[0].Text)
		m.nulls[field.ID] = nulls
		addBound(m.lowest, field, own[2])
		addBound(m.highest, field, own[3])
	}
	return m, nil
}

// keepsBounds is true for exact numbers and times, unless the table keeps their values out of its manifests.
func (t table) keepsBounds(field iceberg.NestedField) bool {
	mode, set := t.Properties["write.metadata.metrics.column."+field.Name]
	if !set {
		mode = t.Properties["write.metadata.metrics.default"]
	}
	switch field.Type.(type) {
	case iceberg.Int32Type, iceberg.Int64Type, iceberg.DecimalType, iceberg.DateType, iceberg.TimestampType, iceberg.TimestampTzType:
		return !strings.EqualFold(mode, "none") && !strings.EqualFold(mode, "counts")
	}
	return false
}

// addBound leaves out a bound that it cannot write, which costs a reader only time.
func addBound(bounds map[int][]byte, field iceberg.NestedField, text engines.Cell) {
	if text.Null {
		return
	}
	value, err := parseLiteral(text.Text, field.Type)
	if err != nil {
		return
	}
	if encoded, err := value.MarshalBinary(); err == nil {
		bounds[field.ID] = encoded
	}
}
