package iceberg

import (
	"context"
	"fmt"
	"strings"

	"github.com/apache/iceberg-go"

	"lookback/engines"
	"lookback/engines/errs"
	"lookback/engines/iceberg/restapi"
	"lookback/engines/say"
	"lookback/preview/duck"
)

// duckTypes has the DuckDB type that holds just the values of each plain Iceberg type.
var duckTypes = map[string]string{
	"boolean":      "BOOLEAN",
	"int":          "INTEGER",
	"long":         "BIGINT",
	"float":        "FLOAT",
	"double":       "DOUBLE",
	"date":         "DATE",
	"time":         "TIME",
	"timestamp":    "TIMESTAMP",
	"timestamptz":  "TIMESTAMP WITH TIME ZONE",
	"timestamp_ns": "TIMESTAMP_NS",
	"string":       "VARCHAR",
	"uuid":         "UUID",
	"binary":       "BLOB",
}

// duckType is empty for a type that cannot be read exactly.
func duckType(of iceberg.Type) string {
	switch of := of.(type) {
	case iceberg.DecimalType:
		return fmt.Sprintf("DECIMAL(%d,%d)", of.Precision(), of.Scale())
	case iceberg.FixedType:
		return "BLOB"
	case *iceberg.ListType:
		if element := duckType(of.Element); element != "" {
			return element + "[]"
		}
	case *iceberg.MapType:
		if key, value := duckType(of.KeyType), duckType(of.ValueType); key != "" && value != "" {
			return "MAP(" + key + ", " + value + ")"
		}
	case *iceberg.StructType:
		return duckStruct(of.FieldList)
	}
	return duckTypes[of.String()]
}

func duckStruct(fields []iceberg.NestedField) string {
	if len(fields) == 0 || !namesDiffer(fields) {
		return ""
	}
	parts := make([]string, len(fields))
	for i, field := range fields {
		inner := duckType(field.Type)
		if inner == "" {
			return ""
		}
		parts[i] = duck.Identifier(field.Name) + " " + inner
	}
	return "STRUCT(" + strings.Join(parts, ", ") + ")"
}

// namesDiffer is whether DuckDB, which ignores letter case, can tell some fields apart.
func namesDiffer(fields []iceberg.NestedField) bool {
	names := map[string]bool{"": true}
	for _, field := range fields {
		names[strings.ToLower(field.Name)] = true
	}
	return len(names) == len(fields)+1
}

// columnsOf refuses, by its name, a field that cannot be read exactly.
func columnsOf(fields []iceberg.NestedField) ([]engines.Column, error) {
	columns := make([]engines.Column, len(fields))
	for i, field := range fields {
		columns[i] = engines.Column{Name: field.Name, Type: duckType(field.Type), Native: field.Type.String(), NotNull: field.Required}
		if _, isNested := field.Type.(iceberg.NestedType); isNested {
			columns[i].Native = "" // Iceberg's spelling has the fields' ids in it
		}
		if columns[i].Type == "" {
			return nil, errs.New(errs.Unsupported, "column %q has the type %s, which Lookback cannot read exactly; read the table with another engine", field.Name, field.Type.String())
		}
	}
	return columns, nil
}

// sameFields is whether two schemas read any file alike, and under the same names.
func sameFields(a, b *iceberg.Schema) bool { return shapeOf(a.Fields()) == shapeOf(b.Fields()) }

func shapeOf(fields []iceberg.NestedField) string {
	var shape strings.Builder
	for _, field := range fields {
		inner := field.Type.String()
		if nested, isNested := field.Type.(iceberg.NestedType); isNested {
			inner = field.Type.Type() + "<" + shapeOf(nested.Fields()) + ">"
		}
		fmt.Fprintf(&shape, "%d %q %s,", field.ID, field.Name, inner)
	}
	return shape.String()
}

// ownSchema is nil for a snapshot that does not say which columns it had.
func (t table) ownSchema(snapshot *restapi.Snapshot) *iceberg.Schema {
	if snapshot.SchemaID == nil {
		return nil
	}
	return t.Schema(*snapshot.SchemaID)
}

func (t table) schemaOf(snapshot *restapi.Snapshot) *iceberg.Schema {
	if own := t.ownSchema(snapshot); own != nil {
		return own
	}
	return t.Schema(t.SchemaID)
}

// view is a snapshot, or nil for none, and the columns to read it with.
type view struct {
	snapshot *restapi.Snapshot
	schema   *iceberg.Schema
	columns  []engines.Column
}

// view gives a snapshot with the columns that it had or, for no id, the live rows with today's.
func (t table) view(id string) (v view, err error) {
	v = view{snapshot: t.Current(), schema: t.Schema(t.SchemaID)}
	if id != "" {
		if v.snapshot, err = t.find(id); err != nil {
			return v, err
		}
		v.schema = t.schemaOf(v.snapshot)
	}
	v.columns, err = columnsOf(v.schema.Fields())
	for i := range v.columns {
		v.columns[i].Field = engines.Field{Table: t.UUID, ID: v.schema.Field(i).ID}
	}
	return v, err
}

// Columns gives the columns that the snapshot had.
func (e *Engine) Columns(ctx context.Context, at engines.Ref) (engines.Schema, error) {
	t, err := e.load(ctx, at.Table)
	if err != nil {
		return engines.Schema{}, err
	}
	v, err := t.view(at.Snapshot)
	schema := engines.Schema{Columns: v.columns}
	if err == nil && at.Snapshot != "" && t.ownSchema(v.snapshot) == nil {
		schema.Note = say.Text("The snapshot is shown with today's columns: the table no longer says which it had.")
	}
	return schema, err
}
