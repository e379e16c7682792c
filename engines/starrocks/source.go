package starrocks

import (
	"context"
	"database/sql"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"lookback/engines"
	"lookback/engines/sqlwire"
)

// Columns gives the snapshot's columns, or today's with a note on a server that cannot read the old ones.
func (e *Engine) Columns(ctx context.Context, at engines.Ref) (engines.Schema, error) {
	schema, err := e.Reader.Columns(ctx, at)
	if err != nil || at.Snapshot == "" {
		return schema, err
	}
	version, err := e.version(ctx)
	if err != nil || readsOldColumns(version) {
		return schema, err
	}
	today, err := e.Reader.Columns(ctx, engines.Ref{Table: at.Table})
	if err != nil || !slices.Equal(today.Columns, schema.Columns) {
		return schema, err // the fix was ported back to this version
	}
	table, err := e.look(ctx, at.Table)
	if table.main() != at.Snapshot {
		schema.Note = todaysColumns()
	}
	return schema, err
}

// resolve finds how to read a snapshot, and its columns.
func (e *Engine) resolve(ctx context.Context, at engines.Ref) (sqlwire.Source, error) {
	qualified, err := e.qualify(at.Table)
	if err != nil {
		return sqlwire.Source{}, err
	}
	source := sqlwire.Source{From: qualified}
	if at.Snapshot == "" {
		if _, err := e.look(ctx, at.Table); err != nil {
			return source, err
		}
	} else if source.From += asOf(at.Snapshot); !validID(at.Snapshot) {
		return source, sqlwire.Expired(at)
	}
	header, err := e.pool.Query(ctx, "SELECT * FROM "+source.From+" LIMIT 0")
	if engines.Is(err, engines.SnapshotExpired) {
		// The snapshot may be newer than the server's cache.
		if _, err = e.look(ctx, at.Table); err == nil {
			header, err = e.pool.Query(ctx, "SELECT * FROM "+source.From+" LIMIT 0")
		}
	}
	if engines.Is(err, engines.SnapshotExpired) {
		err = sqlwire.Expired(at)
	}
	if err != nil {
		return source, err
	}
	described, err := e.pool.Query(ctx, "DESC "+qualified)
	if err != nil {
		return source, err
	}
	declared := map[string]string{}
	for _, row := range described.Rows {
		declared[row[0].Text] = row[1].Text
	}
	for _, column := range header.Header {
		quoted, err := quote(column.Name())
		if err != nil {
			return source, err
		}
		source.Fields = append(source.Fields, field(column.Name(), quoted, nativeType(column, declared[column.Name()], at.Snapshot == "")))
	}
	return source, nil
}

var (
	// wireTypes lists the declared types that arrive under each of the driver's names. The first is the one to assume.
	wireTypes = map[string][]string{
		"TINYINT": {"BOOLEAN", "TINYINT"}, "SMALLINT": {"SMALLINT"}, "INT": {"INT"}, "BIGINT": {"BIGINT"},
		"FLOAT": {"FLOAT"}, "DOUBLE": {"DOUBLE"}, "DECIMAL": {"DECIMAL"}, "DATE": {"DATE"}, "DATETIME": {"DATETIME"}, "TIME": {"TIME"},
		"VARCHAR": {"VARCHAR"}, "CHAR": {"VARCHAR", "CHAR", "JSON", "LARGEINT"}, "BINARY": {"JSON"},
		"BLOB": {"VARBINARY"}, "TEXT": {"VARBINARY"}, "VARBINARY": {"NESTED", "ARRAY", "MAP", "STRUCT", "VARBINARY"},
	}
	typeName    = regexp.MustCompile(`^[A-Za-z]*`)
	decimalSize = regexp.MustCompile(`\((\d+),\s*(\d+)\)`)
	ungroupable = regexp.MustCompile(`(?i)\b(JSON|VARBINARY|BINARY)\b`)
	plainTypes  = map[string]string{
		"TINYINT": "TINYINT", "SMALLINT": "SMALLINT", "INT": "INTEGER", "BIGINT": "BIGINT", "LARGEINT": "HUGEINT",
		"FLOAT": "FLOAT", "DOUBLE": "DOUBLE", "DATE": "DATE", "DATETIME": "TIMESTAMP",
	}
)

func kindOf(native string) string { return strings.ToUpper(typeName.FindString(native)) }

// nativeType is the declared type if it fits the result's header. DESC knows only today's columns, and the header
// only coarse types, so that a column since dropped or retyped gets the widest type that it can have had.
func nativeType(column *sql.ColumnType, declared string, live bool) string {
	kinds, known := wireTypes[column.DatabaseTypeName()]
	_, scale, _ := column.DecimalSize()
	size := decimalSize.FindStringSubmatch(declared)
	switch {
	case live && declared != "":
		return declared
	case !known:
		return column.DatabaseTypeName()
	case kinds[0] == "DECIMAL" && (kindOf(declared) != "DECIMAL" || size == nil || size[2] != fmt.Sprint(scale)):
		return fmt.Sprintf("DECIMAL(38,%d)", scale)
	case slices.Contains(kinds, kindOf(declared)):
		return declared
	}
	return kinds[0]
}

func field(name, quoted, native string) sqlwire.Field {
	column := engines.Column{Name: name, Type: "VARCHAR", Native: native}
	text := "CAST(" + quoted + " AS VARCHAR)"
	asText := func(text string) sqlwire.Field { return sqlwire.TextField(column, quoted, text) }
	asValue := func(columnType, cast string) sqlwire.Field {
		column.Type = columnType
		value := asText(text).ByValue(quoted, cast)
		value.Read = quoted
		return value
	}
	kind := kindOf(native)
	if plain, ok := plainTypes[kind]; ok {
		column.Native = kind
		return asValue(plain, kind)
	}
	switch kind {
	case "VARCHAR", "CHAR", "STRING":
		// Iceberg's strings have no length, and the one that the server shows differs between versions.
		column.Native = kind
		return asText(quoted)
	case "BOOLEAN":
		column.Type, column.Native = "BOOLEAN", kind
		return asText("CASE WHEN "+quoted+" THEN 'true' WHEN NOT "+quoted+" THEN 'false' END").ByValue(quoted, kind)
	case "DECIMAL":
		if size := decimalSize.FindStringSubmatch(native); size != nil && sqlwire.Int(engines.Text(size[1])) <= 38 {
			column.Native = "DECIMAL(" + size[1] + "," + size[2] + ")"
			return asValue(column.Native, column.Native)
		}
		wide := asText(text)
		wide.Order = quoted
		return wide
	case "VARBINARY", "BINARY":
		column.Native = "VARBINARY"
		return sqlwire.BinaryField(column, quoted, "hex("+quoted+")")
	case "JSON":
		column.Type = "JSON"
		// Cast on its own, a JSON string loses its quotes.
		wrapped := asText("CASE WHEN " + quoted + " IS NOT NULL THEN CAST(json_array(" + quoted + ") AS VARCHAR) END")
		wrapped.Compare = text
		wrapped.Decode = func(array string) string { return strings.TrimSuffix(strings.TrimPrefix(array, "["), "]") }
		return wrapped
	case "ARRAY", "MAP", "STRUCT", "NESTED":
		// The server's own text keeps every digit, which its JSON does not; but it can sort and search only the JSON.
		column.Inexact = strings.Contains(strings.ToUpper(native), "BINARY")
		nested := asText("CASE WHEN " + quoted + " IS NOT NULL THEN CAST(json_query(to_json(named_struct('v', " + quoted + ")), '$.v') AS VARCHAR) END")
		nested.Read, nested.Ungroupable = quoted, kind == "NESTED" || ungroupable.MatchString(native)
		nested.Decode = func(text string) string { return strings.ToValidUTF8(text, "\uFFFD") }
		return nested
	case "BITMAP":
		return asText("bitmap_to_string(" + quoted + ")")
	case "HLL", "PERCENTILE":
		column.Inexact = true
		return asText("CASE WHEN " + quoted + " IS NOT NULL THEN '" + kind + "' END")
	}
	column.Inexact = kind != "TIME"
	return asText(text)
}
