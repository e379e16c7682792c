package iceberg

import (
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/apache/iceberg-go"
	iceio "github.com/apache/iceberg-go/io"
	"github.com/apache/iceberg-go/table/dv"

	"lookback/engines"
	"lookback/engines/errs"
	"lookback/preview/duck"
)

// deleted makes a table of the ids of the rows that delete files take out of some data files. It is empty for none.
func (j *job) deleted(ctx context.Context, files []*file) (string, error) {
	var queries []string
	for _, find := range []func(context.Context, []*file) ([]string, error){j.byPosition, j.byVector, j.byEquality} {
		found, err := find(ctx, files)
		if err != nil {
			return "", err
		}
		queries = append(queries, found...)
	}
	if len(queries) == 0 {
		return "", nil
	}
	return j.work.Table(ctx, unionAll(queries))
}

// deleteFiles lists the delete files of one kind that apply to any of some data files, and gives each one's place.
func deleteFiles(files []*file, isOfKind func(*file) bool) (found []*file, places map[*file]int) {
	places = map[*file]int{}
	for _, data := range files {
		for _, deletes := range data.deletes {
			if _, listed := places[deletes]; !listed && isOfKind(deletes) {
				places[deletes] = len(found)
				found = append(found, deletes)
			}
		}
	}
	return found, places
}

func (j *job) byPosition(ctx context.Context, files []*file) ([]string, error) {
	deletes, places := deleteFiles(files, func(f *file) bool { return !f.isEquality() && !f.isVector() })
	if len(deletes) == 0 {
		return nil, nil
	}
	positions, err := j.scan(ctx, deletes, []iceberg.NestedField{
		{ID: deletedPathID, Name: "file_path", Type: iceberg.PrimitiveTypes.String},
		{ID: deletedPositionID, Name: "pos", Type: iceberg.PrimitiveTypes.Int64},
	})
	if err != nil {
		return nil, err
	}
	firsts := firstRowIDs(files)
	columns := append(numberColumns(3), engines.Column{Type: "VARCHAR"})
	applies, err := j.stage(ctx, columns, func(yield func([]engines.Cell) bool) {
		for i, data := range files {
			for _, deletes := range data.deletes {
				place, listed := places[deletes]
				if listed && !yield(append(numberCells(int64(place), firsts[i], data.Count()), engines.Text(data.FilePath()))) {
					return
				}
			}
		}
	})
	query := "SELECT a.c1 + d.c1 AS rid FROM (%s) d JOIN (%s) a ON d.place = a.c0 AND d.c0 = a.c3 WHERE d.c1 >= 0 AND d.c1 < a.c2"
	return []string{fmt.Sprintf(query, positions, applies.SQL)}, err
}

func (j *job) byVector(ctx context.Context, files []*file) ([]string, error) {
	vectors, places := deleteFiles(files, (*file).isVector)
	if len(vectors) == 0 {
		return nil, nil
	}
	bitmaps, err := inParallel(ctx, vectors, j.readVector)
	if err != nil {
		return nil, err
	}
	firsts := firstRowIDs(files)
	ids, err := j.stage(ctx, numberColumns(1), func(yield func([]engines.Cell) bool) {
		for i, data := range files {
			at := slices.IndexFunc(data.deletes, (*file).isVector)
			if at < 0 {
				continue
			}
			for position := range bitmaps[places[data.deletes[at]]].Positions() {
				if position < uint64(data.Count()) && !yield(numberCells(firsts[i]+int64(position))) {
					return
				}
			}
		}
	})
	return []string{"SELECT c0 AS rid FROM (" + ids.SQL + ")"}, err
}

func (j *job) readVector(ctx context.Context, vector *file) (*dv.RoaringPositionBitmap, error) {
	path, err := j.fetch(ctx, vector.FilePath())
	if err != nil {
		return nil, err
	}
	bitmap, err := dv.ReadDV(fetched(path), vector.DataFile)
	return bitmap, unreadable(vector.FilePath(), err)
}

// fetched gives the library one file, by whatever location it is asked for.
type fetched string

func (f fetched) Open(string) (iceio.File, error) { return os.Open(string(f)) }
func (f fetched) Remove(string) error             { return os.ErrPermission }

// byEquality gives a query for each set of columns that deletes go by.
func (j *job) byEquality(ctx context.Context, files []*file) ([]string, error) {
	all, _ := deleteFiles(files, (*file).isEquality)
	groups := map[string][]*file{}
	for _, deletes := range all {
		key := fmt.Sprint(deletes.isGlobal(), deletes.EqualityFieldIDs())
		groups[key] = append(groups[key], deletes)
	}
	var queries []string
	for _, key := range slices.Sorted(maps.Keys(groups)) {
		query, err := j.equalTo(ctx, files, groups[key])
		if err != nil {
			return nil, err
		}
		queries = append(queries, query)
	}
	return queries, nil
}

// equalTo finds the rows for which a later delete in their scope has the same values. NULL equals NULL.
func (j *job) equalTo(ctx context.Context, files, deletes []*file) (string, error) {
	fields, err := j.equalityFields(deletes[0])
	if err != nil {
		return "", err
	}
	scopes := map[string]int{}
	read := func(list []*file) (string, error) {
		sequences := make([]int64, len(list))
		scope := make([]int, len(list))
		for i, f := range list {
			sequences[i] = f.sequence
			if _, known := scopes[f.partition]; !known && !deletes[0].isGlobal() {
				scopes[f.partition] = len(scopes)
			}
			scope[i] = scopes[f.partition]
		}
		stored, err := j.scan(ctx, list, fields)
		return fmt.Sprintf("SELECT *, %s AS seq, %s AS scope FROM (%s)", pick(sequences, "place"), pick(scope, "place"), stored), err
	}
	data, err := read(files)
	if err != nil {
		return "", err
	}
	keys, err := read(deletes)
	equal := make([]string, len(fields))
	for i := range equal {
		equal[i] = fmt.Sprintf("r.%[1]s IS NOT DISTINCT FROM d.%[1]s", duck.Col(i))
	}
	return fmt.Sprintf("SELECT r.rid FROM (%s) r JOIN (SELECT scope, %s, max(seq) AS seq FROM (%s) GROUP BY ALL) d ON r.scope = d.scope AND %s WHERE r.seq < d.seq",
		data, duck.Cols(len(fields)), keys, strings.Join(equal, " AND ")), err
}

// equalityFields finds the fields that a delete file goes by, which count even after they are dropped.
func (t table) equalityFields(deletes *file) ([]iceberg.NestedField, error) {
	var fields []iceberg.NestedField
	for _, id := range deletes.EqualityFieldIDs() {
		if field, found := t.newestField(id); found && duckType(field.Type) != "" {
			fields = append(fields, field)
		}
	}
	if len(fields) == 0 || len(fields) < len(deletes.EqualityFieldIDs()) {
		return nil, errs.New(errs.Unsupported, "the table's file %q deletes rows by a column that Lookback cannot read; have its writer compact the table", deletes.FilePath())
	}
	return fields, nil
}

// newestField has the widest type that the field has had.
func (t table) newestField(id int) (newest iceberg.NestedField, found bool) {
	schemaID := -1
	for _, schema := range t.Schemas {
		if field, has := schema.FindFieldByID(id); has && schema.ID > schemaID {
			newest = field
			schemaID = schema.ID
		}
	}
	return newest, schemaID >= 0
}
