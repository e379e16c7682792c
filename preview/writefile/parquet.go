package writefile

import (
	"context"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"lookback/engines"
	"lookback/preview/duck"
	"lookback/preview/readfile"
)

// groupCells bounds a row group, which each thread holds whole.
const groupCells = 2_000_000

// writeParquet writes each column under its own name and type where Parquet can hold them. The rest are renamed or
// written as text, and the file's metadata says what they are.
func writeParquet(ctx context.Context, work *duck.Work, columns []engines.Column, source, path string) (int64, error) {
	listed := []readfile.ParquetColumn{}
	taken := map[string]bool{"": true}
	fields := duck.List(len(columns), func(i int) string {
		column, value := columns[i], duck.Col(i)
		field := readfile.ParquetColumn{
			Field: strings.ReplaceAll(strings.ToValidUTF8(column.Name, "_"), "\x00", "_"), FieldType: duck.StoredType(column), Name: column.Name, Type: column.Type,
		}
		for taken[strings.ToLower(field.Field)] {
			field.Field += "_" + strconv.Itoa(i+1)
		}
		taken[strings.ToLower(field.Field)] = true
		if column.Type == "TIMESTAMP_S" || column.Type == "TIMESTAMP_MS" {
			field.FieldType, value = "TIMESTAMP", "CAST("+value+" AS TIMESTAMP)"
		}
		if field.Field != field.Name || field.FieldType != field.Type {
			listed = append(listed, field)
		}
		return value + " AS " + duck.Identifier(field.Field)
	})
	metadata, err := json.Marshal(listed)
	if err != nil {
		return 0, err
	}
	// The rows are ordered before they are named, so that a column called rid cannot be taken for the row id.
	return work.Exec(ctx, fmt.Sprintf(`COPY (SELECT %s FROM (SELECT * %s)) TO %s
		(FORMAT parquet, COMPRESSION zstd, ROW_GROUP_SIZE %d, USE_TMP_FILE false, KV_METADATA {'%s': %s})`,
		fields, source, duck.Literal(path), max(2048, groupCells/max(len(columns), 16)), readfile.ParquetKey, duck.Literal(string(metadata))))
}
