package starrocks

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"lookback/engines"
	"lookback/engines/errs"
	"lookback/engines/sqlwire"
)

// No write takes an expected snapshot. So a record is written to a branch of the shared table, and main is then moved
// forward to that branch, which Iceberg refuses if main has gained a commit meanwhile.

const (
	// draftPrefix is followed by the time at which the branch was made, and a random id.
	draftPrefix = "lookback_draft_"
	// keptShared is how long the shared table keeps its own old snapshots, from which it can be put back.
	keptShared = 7 * 24 * time.Hour
)

var _ interface {
	engines.Sharer
	engines.RetentionSetter
} = (*Engine)(nil)

func (e *Engine) sharedTable() look {
	qualified, _ := e.qualify(engines.SharedTable) // the name is plain
	return look{Table: engines.Table{Name: engines.SharedTable}, qualified: qualified}
}

// SharingGrants lists what the shared table takes.
func (e *Engine) SharingGrants(ctx context.Context) (engines.SharingGrants, error) {
	kind, err := e.catalogType(ctx)
	if err == nil && kind != iceberg {
		err = errs.New(errs.Unsupported, "catalog %q is not an Iceberg catalog, so it cannot keep a team's state; share a project that is in one", e.catalog)
	}
	quoted, _ := quote(e.database) // New checked it
	database := sqlwire.Shown(quoted)
	on := " ON TABLE " + database + "." + engines.SharedTable
	return engines.SharingGrants{
		Create: []string{"CREATE TABLE ON DATABASE " + database},
		Read:   []string{"SELECT" + on},
		Write:  []string{"SELECT, INSERT, ALTER" + on},
	}, err
}

// CreateShared makes the table, and gives it a snapshot to branch from. That row is no record, and may be there twice.
func (e *Engine) CreateShared(ctx context.Context) error {
	table := e.sharedTable()
	err := e.pool.Exec(ctx, "CREATE TABLE IF NOT EXISTS "+table.qualified+" (seq BIGINT, chain_hash STRING, body STRING)")
	if err != nil && sqlwire.FaultOf(err) != sqlwire.NameTaken {
		return err
	}
	table, err = e.refreshShared(ctx)
	if err != nil || table.main() != "" {
		return err
	}
	return e.pool.Exec(ctx, "INSERT INTO "+table.qualified+" VALUES "+sqlwire.SharedRow(engines.SharedRecord{}))
}

func (e *Engine) refreshShared(ctx context.Context) (table look, err error) {
	table = e.sharedTable()
	if err := e.pool.Exec(ctx, "REFRESH EXTERNAL TABLE "+table.qualified); err != nil {
		return table, err
	}
	table.refs, err = e.refs(ctx, table)
	return table, err
}

// ReadShared reads the records from a number on. An account that may not refresh the table may see it some minutes old,
// and cannot append to it.
func (e *Engine) ReadShared(ctx context.Context, from int64) (engines.SharedPage, error) {
	qualified := e.sharedTable().qualified
	err := e.pool.Exec(ctx, "REFRESH EXTERNAL TABLE "+qualified)
	switch {
	case sqlwire.FaultOf(err) == sqlwire.NoTable:
		return engines.SharedPage{}, engines.ErrNotShared
	case sqlwire.Interrupted(err), sqlwire.FaultOf(err) == sqlwire.BadLogin:
		return engines.SharedPage{}, err
	}
	page, failure := sqlwire.ReadShared(ctx, e.pool, qualified, "unix_timestamp()", from)
	page.MayBeOld = err != nil
	return page, failure
}

// AppendShared writes the record to a branch, and moves main there.
func (e *Engine) AppendShared(ctx context.Context, record engines.SharedRecord) error {
	table, err := e.refreshShared(ctx)
	if err != nil {
		return err
	}
	last, err := e.pool.Query(ctx, "SELECT max(seq) FROM "+table.qualified+" FOR VERSION AS OF "+table.main())
	if err != nil {
		return err
	}
	if sqlwire.Int(last.First()) != record.Number-1 {
		return engines.ErrOvertaken
	}
	alter := "ALTER TABLE " + table.qualified
	draft := fmt.Sprintf("%s%d_%s", draftPrefix, time.Now().Unix(), engines.NewID()[:12])
	if err := e.pool.Exec(ctx, alter+" CREATE BRANCH "+draft+" AS OF VERSION "+table.main()); err != nil {
		return sqlwire.Overtaken(err)
	}
	err = e.pool.Exec(ctx, "INSERT INTO "+table.qualified+" FOR VERSION AS OF "+draft+" VALUES "+sqlwire.SharedRow(record))
	if err == nil {
		err = e.pool.Exec(ctx, "REFRESH EXTERNAL TABLE "+table.qualified) // the server may still have the branch as it was
	}
	if err == nil {
		err = e.pool.Exec(ctx, alter+" EXECUTE fast_forward('main', '"+draft+"')")
	}
	_ = e.pool.Exec(ctx, alter+" DROP BRANCH "+draft) // tidyShared drops one that stays
	if err == nil && record.Number%sqlwire.TidyEvery == 0 {
		e.tidyShared(ctx, table)
	}
	return sqlwire.Overtaken(err)
}

// tidyShared only saves time and space, so that a step which fails is left to the next time. Older servers cannot compact.
func (e *Engine) tidyShared(ctx context.Context, table look) {
	alter := "ALTER TABLE " + table.qualified
	for _, ref := range table.refs {
		var made int64
		_, err := fmt.Sscanf(ref.name, draftPrefix+"%d", &made)
		draft, unquotable := quote(ref.name)
		if err == nil && unquotable == nil && time.Since(time.Unix(made, 0)) > longestTimeout {
			_ = e.pool.Exec(ctx, alter+" DROP BRANCH "+draft)
		}
	}
	_ = e.pool.Exec(ctx, alter+" EXECUTE rewrite_data_files()")
	_ = e.Expire(ctx, table.Name, time.Now().Add(-keptShared))
}

// RetentionSetting writes a retention in milliseconds.
func (*Engine) RetentionSetting(retention time.Duration) string {
	return strconv.FormatInt(retention.Milliseconds(), 10)
}

// SetRetention sets the age at which other tools' expiry takes the table's snapshots, unless they name their own.
func (e *Engine) SetRetention(ctx context.Context, name, setting string) error {
	table, err := e.lookToChange(ctx, name)
	if err != nil {
		return err
	}
	statement := "ALTER TABLE " + table.qualified + " SET ('" + snapshotAge + "' = " + sqlwire.String(setting) + ")"
	return e.pool.Commit(ctx, statement, func(ctx context.Context) (bool, error) {
		now, err := e.Describe(ctx, name)
		return now.RetentionSetting == setting, err
	})
}
