package readfile

import (
	"context"
	"encoding/json"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"lookback/engines"
	"lookback/preview/duck"
)

// ParquetKey names the metadata in which an export lists its ParquetColumns.
const ParquetKey = "lookback.columns"

// ParquetColumn says what a field of an exported file really is, where Parquet cannot hold its name or type.
type ParquetColumn struct {
	Field     string `json:"field"`
	FieldType string `json:"field_type"`
	Name      string `json:"name"`
	Type      string `json:"type"`
}

// parquetFile is read in place, with its own types.
type parquetFile struct {
	report
	in       *input
	relation duck.Relation
	rows     int64
}

func examineParquet(ctx context.Context, work *duck.Work, in *input) (source, error) {
	file := &parquetFile{in: in}
	err := file.examine(ctx, work)
	return file, damagedParquet(err)
}

func damagedParquet(err error) error {
	if engines.Is(err, engines.Internal) || engines.Is(err, engines.Damaged) {
		return engines.Errorf(engines.BadInput, "this Parquet file is cut short, damaged or encrypted; get it again (%v)", err)
	}
	return err
}

func (f *parquetFile) examine(ctx context.Context, work *duck.Work) error {
	// DuckDB would take a relative path such as ~/a or s3://a for something else.
	path, err := filepath.Abs(f.in.plain)
	if err != nil {
		return err
	}
	names, err := f.fieldNames(ctx, work, path)
	if err != nil {
		return err
	}
	described, err := work.Cells(ctx, "SELECT column_type FROM (DESCRIBE SELECT * FROM "+duck.ReadParquet(path)+")")
	if err != nil {
		return err
	}
	if len(described) != len(names) {
		return errNotATable()
	}
	exported, err := exportedColumns(ctx, work, path)
	if err != nil {
		return err
	}
	columns, values := make([]engines.Column, len(names)), make([]string, len(names))
	for i, name := range names {
		columns[i], values[i] = engines.Column{Name: name, Type: described[i][0].Text}, duck.Col(i)
		if original, ok := exported[[2]string{name, columns[i].Type}]; ok {
			columns[i] = original
		}
		if columns[i].Type == "VARIANT" {
			columns[i].Type, values[i] = "JSON", "CASE WHEN "+values[i]+" IS NOT NULL THEN CAST("+values[i]+" AS JSON) END"
			f.note(engines.Say("Column %q is a VARIANT, and was read as JSON.", name))
		}
		if columns[i].Type == `"NULL"` {
			columns[i].Type = textType
		}
		values[i] = duck.ToStored(columns[i], values[i]) + " AS " + duck.Col(i)
	}
	for i, name := range f.distinctNames(engines.ColumnNames(columns)) {
		columns[i].Name = name
	}
	if err := duck.CheckColumns(columns); err != nil {
		return err
	}
	if err := work.Fit(len(columns)); err != nil {
		return err
	}
	rid := "file_row_number"
	if slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, rid) }) {
		rid = "row_number() OVER () - 1"
	}
	from := duck.ReadParquet(path) + " AS file(" + duck.Cols(len(columns)) + ")"
	f.relation = duck.Relation{Columns: columns, SQL: "SELECT " + rid + " AS rid, " + strings.Join(values, ", ") + " FROM " + from}
	f.rows, err = work.Int(ctx, "SELECT count(*) FROM "+from)
	return err
}

// fieldNames reads the columns' names from the schema, because read_parquet renames those that SQL cannot tell apart.
func (f *parquetFile) fieldNames(ctx context.Context, work *duck.Work, path string) ([]string, error) {
	elements, err := work.Cells(ctx, "SELECT name, coalesce(num_children, 0), coalesce(precision, 0), type FROM parquet_schema("+duck.Path(path)+")")
	if err != nil {
		return nil, err
	}
	var names []string
	// The schema is a tree in prefix order. left holds how many children each open group has yet to list.
	var left []int
	for _, element := range elements {
		if len(left) == 1 {
			names = append(names, element[0].Text)
		}
		if len(left) > 0 {
			left[len(left)-1]--
			if err := f.checkExact(names[len(names)-1], element[2].Text, element[3].Text); err != nil {
				return nil, err
			}
		}
		children, _ := strconv.Atoi(element[1].Text)
		if left = append(left, children); len(left) > MaxNesting {
			return nil, engines.Errorf(engines.BadInput, "a column is nested more than %d levels deep, the most that Lookback reads; flatten it", MaxNesting)
		}
		for len(left) > 0 && left[len(left)-1] <= 0 {
			left = left[:len(left)-1]
		}
	}
	if len(names) > MaxColumns {
		return nil, engines.Errorf(engines.BadInput, "the file has more than %d columns, the most that Lookback reads; split the table", MaxColumns)
	}
	return names, nil
}

// checkExact looks out for the types that DuckDB reads with a loss.
func (f *parquetFile) checkExact(column, precision, physicalType string) error {
	if digits, _ := strconv.Atoi(precision); digits > maxDigits {
		return engines.Errorf(engines.BadInput, "column %q is a decimal of %d digits, and only %d can be read exactly; export it as text", column, digits, maxDigits)
	}
	if physicalType == "INT96" {
		f.note(engines.Say("Column %q is an INT96 timestamp, which is read to the microsecond.", column))
	}
	return nil
}

// exportedColumns goes by each field's name and type, because other tools keep metadata when they change columns.
func exportedColumns(ctx context.Context, work *duck.Work, path string) (map[[2]string]engines.Column, error) {
	found, err := work.Cells(ctx, "SELECT decode(value) FROM parquet_kv_metadata("+duck.Path(path)+") WHERE key = '"+ParquetKey+"'")
	var listed []ParquetColumn
	if err != nil || len(found) == 0 || json.Unmarshal([]byte(found[0][0].Text), &listed) != nil {
		return nil, err
	}
	columns := map[[2]string]engines.Column{}
	for _, column := range listed {
		columns[[2]string{column.Field, column.FieldType}] = engines.Column{Name: column.Name, Type: column.Type}
	}
	return columns, nil
}

func (f *parquetFile) read(_ context.Context, request Request, _ int64) (*File, error) {
	file := &File{Relation: f.relation, Rows: f.rows, Notes: slices.Clone(f.notes), Habits: request.Habits, inPlace: f.in}
	columns := slices.Clone(f.relation.Columns)
	for i, pair := range engines.MatchColumns(request.Existing, columns)[:len(columns)] {
		if pair.Before >= 0 {
			columns[i].Name = request.Existing[pair.Before].Name
		}
	}
	file.Relation.Columns = columns
	if len(request.Options.Types)+len(request.Remembered.Types) > 0 {
		file.Notes = append(file.Notes, engines.Say("A Parquet file has its own types, so --type was not used."))
	}
	return file, nil
}
