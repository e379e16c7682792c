package iceberg

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/apache/iceberg-go"

	"lookback/engines"
	"lookback/engines/errs"
	"lookback/preview/duck"
)

// fileRows bounds the rows of a data file that Lookback writes.
const fileRows = 1_000_000

// partitioner shares rows out among new files, each within one partition of the table's present spec.
type partitioner struct {
	spec *iceberg.PartitionSpec
	// fields leaves out those that are always NULL.
	fields []partitionField
	// partitions has the values of each file's partition.
	partitions []map[int]any
	filling    map[string]*filling
}

type partitionField struct {
	iceberg.PartitionField
	source iceberg.Type
	// text is the SQL for the source's value.
	text string
}

// filling is the file that takes a partition's next row.
type filling struct{ file, rows int64 }

func (t table) newPartitioner() (*partitioner, error) {
	p := &partitioner{spec: t.Spec(t.SpecID), filling: map[string]*filling{}}
	for _, field := range p.spec.Fields() {
		if _, isVoid := field.Transform.(iceberg.VoidTransform); isVoid {
			continue
		}
		value, source := fieldValue(t.Schema(t.SchemaID).Fields(), field.SourceID(), duck.Col)
		if source == nil || len(field.SourceIDs) > 1 {
			return nil, unknownPartition(field)
		}
		p.fields = append(p.fields, partitionField{PartitionField: field, source: source, text: literalText(value, source)})
	}
	return p, nil
}

func unknownPartition(field iceberg.PartitionField) error {
	return errs.New(errs.Unsupported, "Lookback cannot work out the partition field %q, so nothing was changed; change the table with another engine", field.Name)
}

// fieldValue writes the SQL for a field that is a column, or is within structs. Its type is nil if there is none.
func fieldValue(fields []iceberg.NestedField, id int, valueAt func(i int) string) (string, iceberg.Type) {
	for i, field := range fields {
		if field.ID == id {
			return valueAt(i), field.Type
		}
		if inner, isStruct := field.Type.(*iceberg.StructType); isStruct {
			if value, found := fieldValue(inner.FieldList, id, member(valueAt(i))); found != nil {
				return value, found
			}
		}
	}
	return "", nil
}

// share makes a table of the rows and the number of each one's file, as part.
func (p *partitioner) share(ctx context.Context, j *job, rows duck.Relation) (string, error) {
	texts := []string{"CAST(rid AS VARCHAR)"}
	for _, field := range p.fields {
		texts = append(texts, field.text)
	}
	sources, err := j.work.Stream(ctx, numberColumns(len(texts)), "SELECT "+strings.Join(texts, ", ")+" FROM ("+rows.SQL+")")
	if err != nil {
		return "", err
	}
	var failure error
	parts, err := j.stage(ctx, numberColumns(2), func(yield func([]engines.Cell) bool) {
		for failure == nil && sources.Next() {
			var part int64
			part, failure = p.fileFor(sources.Row()[1:])
			if !yield(append(numberCells(part), sources.Row()[0])) {
				return
			}
		}
	})
	if err := cmp.Or(failure, err, errors.Join(sources.Err(), sources.Close())); err != nil {
		return "", err
	}
	return j.work.Table(ctx, fmt.Sprintf("SELECT p.c0 AS part, r.* FROM (%s) r JOIN (%s) p ON r.rid = p.c1 ORDER BY part, r.rid", rows.SQL, parts.SQL))
}

func (p *partitioner) fileFor(sources []engines.Cell) (int64, error) {
	values := map[int]any{}
	for _, field := range p.spec.Fields() {
		values[field.FieldID] = nil
	}
	for i, field := range p.fields {
		if sources[i].Null {
			continue
		}
		source, err := parseLiteral(sources[i].Text, field.source)
		if err != nil {
			return 0, unknownPartition(field.PartitionField)
		}
		value := field.Transform.Apply(iceberg.Optional[iceberg.Literal]{Val: source, Valid: true})
		if !value.Valid {
			return 0, unknownPartition(field.PartitionField)
		}
		values[field.FieldID] = value.Val.Any()
	}
	key := partitionKey(p.spec, values)
	if p.filling[key] == nil || p.filling[key].rows == fileRows {
		p.filling[key] = &filling{file: int64(len(p.partitions))}
		p.partitions = append(p.partitions, values)
	}
	p.filling[key].rows++
	return p.filling[key].file, nil
}
