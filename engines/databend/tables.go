package databend

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"lookback/engines"
	"lookback/engines/say"
	"lookback/engines/sqlwire"
)

var tableOption = regexp.MustCompile(`(\w+)='([^']*)'`)

// listing is a table's row in system.tables.
type listing struct {
	engines.Table
	fuse, transient, attached bool
	options                   map[string]string
}

// list reads the tables and views of the database: all of them, or the one that is named.
func (e *Engine) list(ctx context.Context, name ...string) ([]listing, error) {
	where := " WHERE database = " + sqlwire.String(e.database)
	for _, name := range name {
		where += " AND name = " + sqlwire.String(name)
	}
	rows, err := sqlwire.Listed(ctx, e.pool, func() ([][]engines.Cell, error) {
		result, err := e.pool.Query(ctx, "SELECT name, to_string(table_id), engine, is_transient, is_attach, table_option FROM system.tables"+where+
			" UNION ALL SELECT name, to_string(table_id), engine, '', '', '' FROM system.views"+where+" ORDER BY name")
		return result.Rows, err
	})
	if err != nil {
		return nil, err
	}
	var listings []listing
	// Some builds list a view among the tables too.
	for _, row := range slices.CompactFunc(rows, func(a, b []engines.Cell) bool { return a[0] == b[0] }) {
		table := listing{
			Table: engines.Table{Name: row[0].Text, Incarnation: row[1].Text},
			fuse:  row[2].Text == "FUSE", transient: row[3].Text != "", attached: row[4].Text != "", options: map[string]string{},
		}
		for _, option := range tableOption.FindAllStringSubmatch(row[5].Text, -1) {
			table.options[strings.ToLower(option[1])] = option[2]
		}
		switch {
		case row[2].Text == "VIEW":
			table.NoHistory = say.Text("it is a view")
		case !table.fuse:
			table.NoHistory = say.Text("its engine is %s, and only FUSE tables have snapshots", row[2].Text)
		case strings.Contains(table.Name, "/"):
			table.NoHistory = say.Text("the server cannot list the snapshots of a table with / in its name")
		}
		listings = append(listings, table)
	}
	return listings, nil
}

func (e *Engine) find(ctx context.Context, table string) (listing, error) {
	found, err := e.list(ctx, table)
	if err != nil {
		return listing{}, err
	}
	if len(found) == 0 {
		return listing{}, sqlwire.MissingTable(table)
	}
	return found[0], nil
}

func (e *Engine) names(ctx context.Context) ([]string, error) {
	listings, err := e.list(ctx)
	names := make([]string, len(listings))
	for i, table := range listings {
		names[i] = table.Name
	}
	return names, err
}

// Tables lists the tables and views.
func (e *Engine) Tables(ctx context.Context) ([]engines.Table, error) {
	listings, err := e.list(ctx)
	var tables []engines.Table
	for _, table := range listings {
		if !sqlwire.IsOwn(table.Name) {
			tables = append(tables, table.Table)
		}
	}
	return tables, err
}
