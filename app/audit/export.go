package audit

import (
	"encoding/json"
	"io"
	"strconv"
	"strings"
	"time"

	"lookback/app/lists"
	"lookback/engines"
	"lookback/preview/writefile"
)

// Export writes entries to a .csv or .jsonl file, which it replaces only when complete.
func Export(entries []Entry, path string) error {
	format, err := writefile.FormatOf(path, []string{writefile.CSVFormat, writefile.JSONLinesFormat})
	if err != nil {
		return err
	}
	return writefile.Replace(path, func(to io.Writer) error {
		if format == writefile.CSVFormat {
			_, err := writefile.CSV(to, rowsOf(entries), false)
			return err
		}
		lines := json.NewEncoder(to)
		for _, entry := range entries {
			if err := lines.Encode(entry); err != nil {
				return err
			}
		}
		return nil
	})
}

type field struct{ name, text string }

func fieldsOf(e Entry) []field {
	return []field{
		{"id", strconv.FormatUint(e.ID, 10)},
		{"time", e.Time.Format(time.RFC3339Nano)},
		{"actor", e.Actor},
		{"os_user", e.OSUser},
		{"engine_user", e.EngineUser},
		{"via", e.Via},
		{"action", e.Action},
		{"project", e.Project},
		{"table", e.Table},
		{"snapshot_id", e.SnapshotID},
		{"safety_snapshot_id", e.SafetySnapshotID},
		{"result_snapshot_id", e.ResultSnapshotID},
		{"label", e.Label},
		{"new_table", e.NewTable},
		{"reason", e.Reason},
		{"outcome", string(e.Outcome)},
		{"error_code", e.ErrorCode},
		{"detail", e.Detail.String()},
		{"filters", strings.Join(e.Filters, " AND ")},
		{"key", strings.Join(e.Key, ", ")},
		{"rows_before", countText(e.RowsBefore)},
		{"rows_after", countText(e.RowsAfter)},
		{"rows_return", countText(e.RowsReturn)},
		{"rows_vanish", countText(e.RowsVanish)},
		{"rows_change", countText(e.RowsChange)},
		{"changed_columns", strings.Join(e.ChangedColumns, ", ")},
		{"computer", e.Computer},
	}
}

func rowsOf(entries []Entry) engines.Rows {
	column := func(f field) engines.Column { return engines.Column{Name: f.name, Type: "VARCHAR"} }
	cell := func(f field) engines.Cell { return engines.Cell{Text: f.text, Null: f.text == ""} }
	row := func(entry Entry) []engines.Cell { return lists.Map(fieldsOf(entry), cell) }
	return engines.RowsOf(lists.Map(fieldsOf(Entry{}), column), lists.Map(entries, row))
}

func countText(count *int64) string {
	if count == nil {
		return ""
	}
	return strconv.FormatInt(*count, 10)
}
