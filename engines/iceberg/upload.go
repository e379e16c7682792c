package iceberg

import (
	"context"
	"errors"
	"fmt"

	"github.com/apache/iceberg-go"

	"lookback/engines"
	"lookback/engines/errs"
	"lookback/engines/iceberg/restapi"
	"lookback/engines/say"
	"lookback/preview/duck"
)

// uploadTypes has the narrowest Iceberg type for each of DuckDB's. See misfit for the values that some cannot hold.
var uploadTypes = map[string]iceberg.Type{
	"BOOLEAN":                  iceberg.BooleanType{},
	"TINYINT":                  iceberg.Int32Type{},
	"SMALLINT":                 iceberg.Int32Type{},
	"INTEGER":                  iceberg.Int32Type{},
	"UTINYINT":                 iceberg.Int32Type{},
	"USMALLINT":                iceberg.Int32Type{},
	"UINTEGER":                 iceberg.Int64Type{},
	"BIGINT":                   iceberg.Int64Type{},
	"UBIGINT":                  iceberg.DecimalTypeOf(20, 0),
	"FLOAT":                    iceberg.Float32Type{},
	"DOUBLE":                   iceberg.Float64Type{},
	"DATE":                     iceberg.DateType{},
	"TIME":                     iceberg.TimeType{},
	"TIMESTAMP":                iceberg.TimestampType{},
	"TIMESTAMP_S":              iceberg.TimestampType{},
	"TIMESTAMP_MS":             iceberg.TimestampType{},
	"TIMESTAMP_NS":             iceberg.TimestampType{},
	"TIMESTAMPTZ":              iceberg.TimestampTzType{},
	"TIMESTAMP WITH TIME ZONE": iceberg.TimestampTzType{},
	"VARCHAR":                  iceberg.StringType{},
	"JSON":                     iceberg.StringType{},
	"UUID":                     iceberg.UUIDType{},
	"BLOB":                     iceberg.BinaryType{},
}

// upload is rows from elsewhere, as a new table would hold them.
type upload struct {
	schema *iceberg.Schema
	rows   duck.Relation
	notes  []say.Sentence
}

// PlanUpload names the columns that get another type, and refuses one whose values would change.
func (e *Engine) PlanUpload(ctx context.Context, rows engines.Rows) (notes []say.Sentence, err error) {
	err = e.withUpload(ctx, rows, func(u upload) error {
		notes = u.notes
		return nil
	})
	return notes, err
}

// Upload makes the draft from rows.
func (e *Engine) Upload(ctx context.Context, rows engines.Rows) error {
	return e.withUpload(ctx, rows, func(u upload) error {
		return e.build(ctx, restapi.Definition{Schema: u.schema, Properties: map[string]string{"format-version": "2"}}, u.rows)
	})
}

func (e *Engine) withUpload(ctx context.Context, rows engines.Rows, use func(upload) error) error {
	fields, err := uploadFields(rows.Columns())
	if err != nil {
		return errors.Join(err, rows.Close())
	}
	work, err := e.db.Begin()
	if err != nil {
		return errors.Join(err, rows.Close())
	}
	defer work.Close()
	staged, _, err := work.Stage(ctx, rows)
	if err != nil {
		return err
	}
	if err := checkValues(ctx, work, staged); err != nil {
		return err
	}
	columns, err := columnsOf(fields)
	if err != nil {
		return err
	}
	u := upload{schema: iceberg.NewSchema(0, fields...), rows: staged.Convert(columns)}
	for i, column := range staged.Columns {
		if column.Type != columns[i].Type {
			u.notes = append(u.notes, say.Text("Column %q goes from %s to Iceberg's %s, with the same values.", column.Name, column.Type, columns[i].Native))
		}
	}
	return use(u)
}

func uploadFields(columns []engines.Column) ([]iceberg.NestedField, error) {
	fields := make([]iceberg.NestedField, len(columns))
	for i, column := range columns {
		fields[i] = iceberg.NestedField{ID: i + 1, Name: column.Name, Type: uploadTypes[column.Type], Required: column.NotNull}
		if precision, scale, isDecimal := duck.DecimalShape(column); isDecimal && precision <= 38 {
			fields[i].Type = iceberg.DecimalTypeOf(precision, scale)
		}
		if fields[i].Type == nil || column.Inexact {
			return nil, errs.New(errs.Unsupported, "column %q, of type %s, cannot go into an Iceberg table exactly; restore the snapshot into a local project, or export it", column.Name, column.TypeName())
		}
	}
	return fields, nil
}

func checkValues(ctx context.Context, work *duck.Work, rows duck.Relation) error {
	counts, err := work.Ints(ctx, "SELECT "+duck.List(len(rows.Columns), func(i int) string {
		return "count(*) FILTER (" + misfit(rows.Columns[i], duck.ToValue(rows.Columns[i], duck.Col(i))) + ")"
	})+" FROM ("+rows.SQL+")")
	for i, count := range counts {
		if count > 0 {
			return errs.New(errs.Unsupported, "column %q cannot go into an Iceberg table: in %s its time is infinite, 24:00, or finer than a microsecond; restore the snapshot into a local project, or export it", rows.Columns[i].Name, say.Rows(count))
		}
	}
	return err
}

// misfit is the condition that Iceberg's type cannot hold a value.
func misfit(column engines.Column, value string) string {
	switch {
	case column.Type == "TIMESTAMP_NS":
		return fmt.Sprintf("NOT isfinite(%[1]s) OR epoch_ns(%[1]s) %% 1000 <> 0", value)
	case column.Type == "TIME":
		return value + " = TIME '24:00:00'"
	case column.Kind() == engines.KindDate, column.Kind() == engines.KindTimestamp:
		return "NOT isfinite(" + value + ")"
	}
	return "false"
}
