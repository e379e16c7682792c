package query

import (
	"database/sql"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"lookback/preview/duck"
)

// tableFunctions make rows from their arguments alone. Any other may read a file, a setting or the catalog.
var tableFunctions = []string{"range", "generate_series", "unnest", "repeat", "repeat_row", "json_each", "json_tree"}

// revealing are the functions that tell of the process, or bind SQL that was not checked.
var revealing = []string{"current_setting", "getenv", "getvariable", "get_block_size", "format_type", "json_serialize_plan", "write_log"}

func isSystemName(name string) bool {
	hasPrefix := func(prefix string) bool { return strings.HasPrefix(strings.ToLower(name), prefix) }
	return slices.ContainsFunc([]string{"duckdb_", "pg_", "pragma_", "sqlite_"}, hasPrefix)
}

// names are those that a statement reads from, and in lower case those that it defines in a WITH.
type names struct {
	Tables, Defined []string
	// Star is whether it has a * for columns.
	Star bool
}

// parse has DuckDB's own parser read a statement, and refuses any that is more than one query over tables.
func parse(db *sql.DB, statement string) (used names, err error) {
	var text string
	if err := db.QueryRow("SELECT CAST(json_serialize_sql(" + duck.Literal(statement) + ") AS VARCHAR)").Scan(&text); err != nil {
		return used, err
	}
	var tree struct {
		ErrorType    string `json:"error_type"`
		ErrorMessage string `json:"error_message"`
		Statements   []any
	}
	if err := json.Unmarshal([]byte(text), &tree); err != nil {
		return used, err
	}
	switch {
	case tree.ErrorType == "parser":
		return used, &fault{Kind: mistake, Detail: tree.ErrorMessage}
	case len(tree.Statements) != 1:
		return used, &fault{Kind: notOneSelect}
	}
	return used, used.walk(tree.Statements[0])
}

func (n *names) walk(value any) error {
	children, _ := value.([]any)
	if node, isNode := value.(map[string]any); isNode {
		if err := n.visit(node); err != nil {
			return err
		}
		for _, field := range slices.Sorted(maps.Keys(node)) {
			children = append(children, node[field])
		}
	}
	for _, child := range children {
		if err := n.walk(child); err != nil {
			return err
		}
	}
	return nil
}

func (n *names) visit(node map[string]any) error {
	if function := strings.ToLower(text(node, "function_name")); isSystemName(function) || slices.Contains(revealing, function) {
		return &fault{Kind: outOfReach, Detail: function + "()"}
	}
	if with, has := node["cte_map"].(map[string]any); has {
		entries, _ := with["map"].([]any)
		for _, entry := range entries {
			n.Defined = append(n.Defined, strings.ToLower(text(entry, "key")))
		}
	}
	switch text(node, "type") {
	case "TABLE_FUNCTION":
		if function := text(node["function"], "function_name"); !slices.Contains(tableFunctions, strings.ToLower(function)) {
			return &fault{Kind: outOfReach, Detail: function + "()"}
		}
	case "STAR":
		n.Star = true
	case "SHOW_REF":
		if node["query"] == nil {
			return &fault{Kind: outOfReach, Detail: "SHOW"}
		}
	case "BASE_TABLE":
		name := text(node, "table_name")
		if within := text(node, "catalog_name") + text(node, "schema_name"); within != "" {
			return &fault{Kind: outOfReach, Detail: strconv.Quote(text(node, "schema_name") + "." + name)}
		}
		if !slices.ContainsFunc(n.Tables, func(seen string) bool { return strings.EqualFold(seen, name) }) {
			n.Tables = append(n.Tables, name)
		}
	}
	return nil
}

func text(node any, field string) string {
	fields, _ := node.(map[string]any)
	value, _ := fields[field].(string)
	return value
}
