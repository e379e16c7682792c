package desk

import (
	"path/filepath"
	"slices"
	"strings"

	"lookback/gui/parts"
	"lookback/gui/words"
)

// fileType is some extensions with spaces between them, or none for any file.
type fileType string

func (t fileType) has(name string) bool {
	extension := filepath.Ext(strings.TrimSuffix(strings.ToLower(name), ".gz"))
	return t == "" || slices.Contains(strings.Fields(string(t)), extension)
}

// readableTypes starts with all that Lookback reads, and some other extensions.
func readableTypes(others []string) []parts.Option[fileType] {
	types := []parts.Option[fileType]{
		{Label: words.T("All that Lookback reads"), Value: fileType(strings.Join(others, " "))},
		{Label: words.T("CSV and text"), Value: ".csv .tsv .txt"},
		{Label: "Excel", Value: ".xlsx .xlsm"},
		{Label: "JSON Lines", Value: ".jsonl .ndjson .json"},
		{Label: "Parquet", Value: ".parquet"},
	}
	for _, one := range types[1:] {
		types[0].Value += " " + one.Value
	}
	return append(types, parts.Option[fileType]{Label: words.T("Any file")})
}
