package duck

import (
	"strconv"
	"strings"

	"lookback/engines"
)

// Relation is a bag of rows as SQL. Its columns are rid, a BIGINT that is unique and the same on every read,
// and then c0, c1, ... in their stored types (see StoredType). Users' column names never reach SQL.
type Relation struct {
	Columns []engines.Column
	SQL     string
}

// Col names the column at a position.
func Col(position int) string { return "c" + strconv.Itoa(position) }

// Cols lists the first n columns for a SELECT.
func Cols(n int) string { return List(n, Col) }

// List joins n expressions with commas.
func List(n int, expression func(i int) string) string {
	parts := make([]string, n)
	for i := range parts {
		parts[i] = expression(i)
	}
	return strings.Join(parts, ", ")
}

// Empty is a relation with no rows.
func Empty(columns []engines.Column) Relation {
	nulls := List(len(columns), func(i int) string { return "CAST(NULL AS " + StoredType(columns[i]) + ") AS " + Col(i) })
	return Relation{Columns: columns, SQL: "SELECT CAST(0 AS BIGINT) AS rid, " + nulls + " WHERE false"}
}

// Where keeps the rows that meet a condition.
func (r Relation) Where(condition string) Relation {
	return Relation{Columns: r.Columns, SQL: "SELECT * FROM (" + r.SQL + ") WHERE " + condition}
}

// Limit keeps the rows that are read first.
func (r Relation) Limit(rows int64) Relation {
	return Relation{Columns: r.Columns, SQL: "SELECT * FROM (" + r.SQL + ") LIMIT " + strconv.FormatInt(rows, 10)}
}

// InOrder gives the rows in the order of their ids.
func (r Relation) InOrder() Relation {
	return Relation{Columns: r.Columns, SQL: "SELECT * FROM (" + r.SQL + ") ORDER BY rid"}
}

// Concat is the bag union of relations that have the same columns.
func Concat(first Relation, rest ...Relation) Relation {
	all := append([]Relation{first}, rest...)
	parts := make([]string, len(all))
	for i, relation := range all {
		parts[i] = "SELECT rid * " + strconv.Itoa(len(all)) + " + " + strconv.Itoa(i) + " AS rid, " +
			Cols(len(first.Columns)) + " FROM (" + relation.SQL + ")"
	}
	return Relation{Columns: first.Columns, SQL: strings.Join(parts, " UNION ALL ")}
}

// Literal writes text as a SQL string.
func Literal(text string) string {
	quoted := "'" + strings.ReplaceAll(strings.ToValidUTF8(text, "\uFFFD"), "'", "''") + "'"
	if strings.Contains(text, "\x00") {
		return "(" + strings.ReplaceAll(quoted, "\x00", "' || chr(0) || '") + ")"
	}
	return quoted
}

// Identifier writes a name for SQL.
func Identifier(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

var globEscaper = strings.NewReplacer("[", "[[]", "*", "[*]", "?", "[?]")

// Path writes a path for read_parquet or read_csv, which would take it for a pattern.
func Path(path string) string { return Literal(globEscaper.Replace(path)) }

// ReadParquet reads one file. Its virtual column file_row_number counts from 0.
func ReadParquet(path string) string {
	return "read_parquet(" + Path(path) + ", hive_partitioning = false)"
}

// Digest is 128 bits over an unambiguous encoding of some values. DuckDB's own hash() gives one value for
// different rows, such as [] and NULL.
func Digest(expressions []string) string {
	if len(expressions) == 0 {
		return "CAST(0 AS UHUGEINT)"
	}
	return "md5_number(" + SortKey(expressions) + ")"
}

// SortKey encodes some values as one BLOB that is equal exactly when they all are, NULL and NaN included.
func SortKey(expressions []string) string {
	// Without a text at the end, a short key would come as a BIGINT.
	return "create_sort_key(" + strings.Join(expressions, ", 'ASC NULLS LAST', ") + ", 'ASC NULLS LAST', '', 'ASC NULLS LAST')"
}
