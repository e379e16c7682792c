package starrocks

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"lookback/engines"
	"lookback/engines/say"
	"lookback/engines/sqlwire"
)

// longestTimeout is the most that the server takes for query_timeout.
const longestTimeout = 72 * time.Hour

type dialect struct {
	catalog, database string
	timeout           time.Duration
}

func (d *dialect) Prepare(ctx context.Context, session *sqlwire.Session) (string, error) {
	seconds := int(min(d.timeout+time.Second, longestTimeout).Seconds())
	err := session.Set(ctx,
		"time_zone = '+00:00'", fmt.Sprint("query_timeout = ", seconds), fmt.Sprint("insert_timeout = ", seconds),
		// A server-wide limit would cut a result short without a word.
		"sql_select_limit = 9223372036854775807",
		// None of these may answer for one snapshot with the rows of another.
		"enable_materialized_view_rewrite = false", "cbo_extract_common_plan = false", "enable_query_cache = false",
		// A diff groups both snapshots whole, and planning it lists their files, for which the default is 3 seconds.
		"enable_spill = true", fmt.Sprint("new_planner_optimize_timeout = ", seconds*1000))
	if err != nil {
		return "", err
	}
	connection, err := session.Query(ctx, "SELECT connection_id()")
	return fmt.Sprintf("lookback_%s_%d", engines.NewID(), sqlwire.Int(connection.First())), err
}

func (*dialect) LoginHint() say.Sentence {
	return say.Text("StarRocks also refuses an account that may not connect from this host")
}

// Label names the next query. Older servers number the connections of each front end apart, so that behind
// a load balancer a connection's id can be somebody else's. The server forgets the name after each query.
func (*dialect) Label(id string) string { return "custom_query_id = " + sqlwire.String(id) }

func (*dialect) Kill(id string) string { return "KILL QUERY " + sqlwire.String(id) }

// Alive asks in two ways. KILL reaches every front end, but misses a statement that was passed on to the leader;
// the list of connections has that one, but on older servers only for the front end that answers.
func (d *dialect) Alive(ctx context.Context, pool *sqlwire.Pool, id string) (bool, error) {
	err := pool.Exec(ctx, d.Kill(id))
	if err == nil || !strings.Contains(err.Error(), "Unknown query id") {
		return true, err
	}
	sessions, err := pool.Query(ctx, "SHOW PROCESSLIST")
	column := sessions.Position("Id")
	ours := func(row []engines.Cell) bool { return strings.HasSuffix(id, "_"+row[column].Text) }
	return column < 0 || slices.ContainsFunc(sessions.Rows, ours), err
}

// FindDatabase asks for the list of databases, which the server does not cache as it does each one of them.
func (d *dialect) FindDatabase(ctx context.Context, pool *sqlwire.Pool) error {
	catalog, _ := quote(d.catalog) // New checked it
	databases, err := pool.Query(ctx, "SHOW DATABASES FROM "+catalog)
	// Hive and Glue catalogs ignore letter case.
	if err != nil || slices.ContainsFunc(databases.Rows, func(row []engines.Cell) bool { return strings.EqualFold(row[0].Text, d.database) }) {
		return err
	}
	return pool.Unlisted(d.database)
}

var (
	faultNumbers = map[uint16]sqlwire.Fault{
		1045: sqlwire.BadLogin, 5205: sqlwire.NeedsTLS, 5203: sqlwire.NoPrivilege, 5204: sqlwire.NoPrivilege,
		5501: sqlwire.NoDatabase, 1049: sqlwire.NoDatabase, 5502: sqlwire.NoTable, 1051: sqlwire.NoTable,
		1050: sqlwire.NameTaken, 1193: sqlwire.UnknownSetting, 5074: sqlwire.PartlyRefreshed,
		5402: sqlwire.Unexplained, // the server itself does not know the outcome
	}
	// Most errors share one number, and are known only by their words.
	faultWords = []struct {
		words *regexp.Regexp
		fault sqlwire.Fault
	}{
		// These come first, since they go on with the words of their cause.
		{regexp.MustCompile(`commitstateunknown|cannot determine whether the commit`), sqlwire.Unexplained},
		{regexp.MustCompile(`refresh external table failed`), sqlwire.PartlyRefreshed},
		{regexp.MustCompile(`access denied`), sqlwire.NoPrivilege},
		{regexp.MustCompile(`unknown (catalog|database)|namespace does not exist|db: .* not exists`), sqlwire.NoDatabase},
		{regexp.MustCompile(`unknown table|table \S+ not exists`), sqlwire.NoTable},
		{regexp.MustCompile(`snapshot id does not exist`), sqlwire.NoSnapshot},
		{regexp.MustCompile(`unknown snapshot`), sqlwire.NoSnapshot},
		{regexp.MustCompile(`tag does not exist`), sqlwire.NoTag},
		{regexp.MustCompile(`already exists`), sqlwire.NameTaken},
		{regexp.MustCompile(`metadata refresh is required|requirement failed|cannot fast-forward`), sqlwire.Concurrent},
		{regexp.MustCompile(`unknown system variable`), sqlwire.UnknownSetting},
		{regexp.MustCompile(`unknown iceberg table operation`), sqlwire.NotOffered},
		{regexp.MustCompile(`not an ancestor of the current state`), sqlwire.NotOffered},
		{regexp.MustCompile(`unsupported table type for temporal clauses`), sqlwire.NotOffered},
		{regexp.MustCompile(`exceed limit`), sqlwire.OutOfMemory},
		{regexp.MustCompile(`datatype of external table column|do not support refresh`), sqlwire.NotOffered},
		{regexp.MustCompile(`getting (syntax|analyzing) error`), sqlwire.Rejected},
	}
)

func (*dialect) Classify(number uint16, message string) sqlwire.Fault {
	if fault, ok := faultNumbers[number]; ok {
		return fault
	}
	for _, known := range faultWords {
		if known.words.MatchString(strings.ToLower(message)) {
			return known.fault
		}
	}
	return sqlwire.Unexplained
}
