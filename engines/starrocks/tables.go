package starrocks

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"time"

	"lookback/engines"
	"lookback/engines/say"
	"lookback/engines/sqlwire"
)

const (
	iceberg     = "Iceberg"
	snapshotAge = "history.expire.max-snapshot-age-ms"
)

func (e *Engine) catalogType(ctx context.Context) (string, error) {
	catalogs, err := e.pool.Query(ctx, "SHOW CATALOGS")
	if err != nil {
		return "", err
	}
	for _, row := range catalogs.Rows {
		if row[0].Text == e.catalog {
			return row[1].Text, nil
		}
	}
	return "", e.pool.Unlisted(e.catalog)
}

// list reads the tables and views, unfinished clones included: all of them, or the one that is named.
func (e *Engine) list(ctx context.Context, name ...string) ([]engines.Table, error) {
	kind, err := e.catalogType(ctx)
	if err != nil {
		return nil, err
	}
	rows, err := sqlwire.Listed(ctx, e.pool, func() ([][]engines.Cell, error) {
		result, err := e.pool.Query(ctx, "SHOW FULL TABLES FROM "+e.path)
		unwanted := func(row []engines.Cell) bool { return len(name) > 0 && row[0].Text != name[0] }
		return slices.DeleteFunc(result.Rows, unwanted), err
	})
	var tables []engines.Table
	for _, row := range rows {
		table := engines.Table{Name: row[0].Text}
		switch {
		case strings.Contains(row[1].Text, "VIEW"):
			table.NoHistory = say.Text("it is a view")
		case kind == "Internal":
			table.NoHistory = say.Text("it is a native StarRocks table, and only Iceberg tables have snapshots")
		case kind != iceberg:
			table.NoHistory = say.Text("it is in a %s catalog, and only Iceberg tables have snapshots", kind)
		case strings.ContainsAny(table.Name, "$@`"):
			table.NoHistory = say.Text("the server cannot list the snapshots of a table with $, @ or a backtick in its name")
		}
		tables = append(tables, table)
	}
	return tables, err
}

func (e *Engine) names(ctx context.Context) ([]string, error) {
	tables, err := e.list(ctx)
	var names []string
	for _, table := range tables {
		names = append(names, table.Name)
	}
	return names, err
}

// Tables lists the tables and views.
func (e *Engine) Tables(ctx context.Context) ([]engines.Table, error) {
	tables, err := e.list(ctx)
	return slices.DeleteFunc(tables, func(table engines.Table) bool { return sqlwire.IsOwn(table.Name) }), err
}

// look is a table as the server sees it just after a refresh.
type look struct {
	engines.Table
	qualified string
	refs      []ref
	// refreshErr is the refusal that a read-only account gets, or a front end's failure. What is seen may then be
	// some minutes old.
	refreshErr error
}

func (e *Engine) look(ctx context.Context, name string) (look, error) {
	tables, err := e.list(ctx, name)
	if err != nil {
		return look{}, err
	}
	if len(tables) == 0 {
		return look{}, sqlwire.MissingTable(name)
	}
	table := look{Table: tables[0]}
	if !table.NoHistory.IsZero() {
		return table, nil
	}
	if table.qualified, err = e.qualify(name); err != nil {
		return look{}, err
	}
	table.refreshErr = e.pool.Exec(ctx, "REFRESH EXTERNAL TABLE "+table.qualified)
	switch sqlwire.FaultOf(table.refreshErr) {
	case sqlwire.NoPrivilege, sqlwire.PartlyRefreshed:
	default:
		err = table.refreshErr
	}
	if err == nil {
		table.refs, err = e.refs(ctx, table)
	}
	if err != nil && !sqlwire.Interrupted(err) && e.isView(ctx, table) {
		return look{Table: engines.Table{Name: name, NoHistory: say.Text("it is a view")}}, nil
	}
	return table, err
}

// isView asks for the definition, since the server lists an Iceberg view as a table.
func (e *Engine) isView(ctx context.Context, table look) bool {
	result, _ := e.pool.Query(ctx, "SHOW CREATE TABLE "+table.qualified)
	return len(result.Rows) > 0 && strings.HasPrefix(result.Rows[0][1].Text, "CREATE VIEW")
}

// lookAtHistory looks at a table that must have one.
func (e *Engine) lookAtHistory(ctx context.Context, name string) (look, error) {
	table, err := e.look(ctx, name)
	if err == nil && !table.NoHistory.IsZero() {
		err = sqlwire.NoHistory(table.Table)
	}
	return table, err
}

// lookToChange also insists that what it sees is fresh.
func (e *Engine) lookToChange(ctx context.Context, name string) (look, error) {
	table, err := e.lookAtHistory(ctx, name)
	if err == nil {
		err = table.refreshErr
	}
	return table, err
}

// FreshCurrent gives the snapshot of the main branch, and never one from the server's cache.
func (e *Engine) FreshCurrent(ctx context.Context, name string) (string, error) {
	table, err := e.lookToChange(ctx, name)
	return table.main(), err
}

// metadata names one of the table's metadata tables. The suffix goes inside the quotes.
func (l look) metadata(suffix string) string {
	return strings.TrimSuffix(l.qualified, "`") + "$" + suffix + "`"
}

// Describe refreshes the server's cache of a table, and reads where its main branch is.
func (e *Engine) Describe(ctx context.Context, name string) (engines.Table, error) {
	table, err := e.look(ctx, name)
	if err != nil || !table.NoHistory.IsZero() {
		return table.Table, err
	}
	if table.main() != "" {
		current, err := e.snapshot(ctx, table, table.main())
		if err != nil {
			return engines.Table{}, err
		}
		table.Current = &current
	}
	table.Abilities = engines.Abilities{Pin: true, RevertColumns: engines.KeepsColumns, RevertMovesPointer: true, NoCleanup: table.cleanupRisk()}
	table.Abilities.ChangeCaveat = say.Text("The table goes back without a write, so a job that reads it incrementally and has read past that point will fail until it is restarted.")
	properties, err := e.properties(ctx, table)
	table.RetentionSetting = properties[snapshotAge]
	table.Retention = milliseconds(engines.Text(table.RetentionSetting))
	return table.Table, err
}

var property = regexp.MustCompile(`"([\w.-]+)"\s*=\s*"([^"]*)"`)

func (e *Engine) properties(ctx context.Context, table look) (map[string]string, error) {
	result, err := e.pool.Query(ctx, "SHOW CREATE TABLE "+table.qualified)
	properties := map[string]string{}
	for _, row := range result.Rows {
		for _, pair := range property.FindAllStringSubmatch(row[1].Text, -1) {
			properties[pair[1]] = pair[2]
		}
	}
	return properties, err
}

// milliseconds reads an age. Iceberg writes "forever" as a number that no Duration holds.
func milliseconds(cell engines.Cell) time.Duration {
	const twoCenturies = 200 * 365 * 24 * time.Hour
	return time.Duration(min(sqlwire.Int(cell), twoCenturies.Milliseconds())) * time.Millisecond
}
