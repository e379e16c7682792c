package writefile

import (
	"bytes"
	"encoding/json"
	"io"
	"regexp"

	"lookback/engines"
	"lookback/preview/duck"
)

// DuckDB's JSON would pass these through a float.
var exactInside = regexp.MustCompile(`\b(DECIMAL|U?HUGEINT|BIGNUM)\b`)

// jsonTexts is duck.Texts, with lists and structs as JSON where that loses nothing.
func jsonTexts(columns []engines.Column) string {
	return duck.List(len(columns), func(i int) string {
		if nestedAsJSON(columns[i]) {
			return "CAST(to_json(" + duck.ToValue(columns[i], duck.Col(i)) + ") AS VARCHAR)"
		}
		return duck.ToText(columns[i], duck.Col(i))
	})
}

func nestedAsJSON(column engines.Column) bool {
	return column.Kind() == engines.KindNested && !exactInside.MatchString(column.Type)
}

// writeJSONLines writes numbers with all their digits. What JSON has no form for, such as NaN, is a string.
func writeJSONLines(out io.Writer, rows engines.Rows) (Result, error) {
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	quote := func(text string) {
		_ = encoder.Encode(text) // a string always encodes
		line.Truncate(line.Len() - 1)
	}
	columns := rows.Columns()
	names, literal := make([]string, len(columns)), make([]bool, len(columns))
	for i, column := range columns {
		line.Reset()
		quote(column.Name)
		names[i] = "," + line.String() + ":"
		literal[i] = column.Numeric() || column.Kind() == engines.KindBoolean || column.Kind() == engines.KindJSON || nestedAsJSON(column)
	}
	names[0] = "{" + names[0][1:]
	var result Result
	for ; rows.Next(); result.Rows++ {
		line.Reset()
		for i, cell := range rows.Row() {
			line.WriteString(names[i])
			if cell.Null {
				line.WriteString("null")
			} else if !literal[i] || json.Compact(&line, []byte(cell.Text)) != nil {
				quote(cell.Text)
			}
		}
		line.WriteString("}\n")
		if _, err := out.Write(line.Bytes()); err != nil {
			return result, err
		}
	}
	return result, rows.Err()
}
