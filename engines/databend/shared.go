package databend

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"lookback/engines"
	"lookback/engines/errs"
	"lookback/engines/sqlwire"
)

// The server merges concurrent appends, whatever their conditions, but lets only one transaction delete a given row.
// So the shared table has one row beside its records, the turn, whose seq is minus the next record's. Whoever appends
// deletes it and inserts the next.

var _ interface {
	engines.Sharer
	engines.RetentionSetter
} = (*Engine)(nil)

func (e *Engine) sharedTable() string {
	qualified, _ := e.qualify(engines.SharedTable) // the name is plain
	return qualified
}

// SharingGrants lists what the shared table takes.
func (e *Engine) SharingGrants(context.Context) (engines.SharingGrants, error) {
	quoted, _ := quote(e.database) // New checked it
	database := sqlwire.Shown(quoted)
	on := " ON " + database + "." + engines.SharedTable
	return engines.SharingGrants{
		Create: []string{"CREATE ON " + database + ".*"},
		Read:   []string{"SELECT" + on},
		Write:  []string{"SELECT, INSERT, DELETE" + on},
	}, nil
}

// CreateShared makes the table and its first turn in one statement, which only one of several can win.
func (e *Engine) CreateShared(ctx context.Context) error {
	err := e.pool.Exec(ctx, "CREATE TABLE "+e.sharedTable()+" AS SELECT CAST(-1 AS BIGINT) AS seq, '' AS chain_hash, '' AS body")
	if sqlwire.FaultOf(err) == sqlwire.NameTaken {
		return nil
	}
	return err
}

// ReadShared reads the records from a number on.
func (e *Engine) ReadShared(ctx context.Context, from int64) (engines.SharedPage, error) {
	return sqlwire.ReadShared(ctx, e.pool, e.sharedTable(), "to_unix_timestamp(now())", from)
}

// AppendShared takes the turn and adds the record, in one transaction.
func (e *Engine) AppendShared(ctx context.Context, record engines.SharedRecord) error {
	session, err := e.pool.Session(ctx)
	if err != nil {
		return err
	}
	err = e.takeTurn(ctx, session, record)
	if err == nil {
		err = session.Exec(ctx, "COMMIT")
	}
	if err != nil && session.Exec(ctx, "ROLLBACK") != nil {
		session.Discard()
	}
	session.Release()
	if err == nil && record.Number%sqlwire.TidyEvery == 0 {
		_ = e.pool.Exec(ctx, "OPTIMIZE TABLE "+e.sharedTable()+" COMPACT") // it takes SUPER, and only saves time
	}
	return sqlwire.Overtaken(err)
}

func (e *Engine) takeTurn(ctx context.Context, session *sqlwire.Session, record engines.SharedRecord) error {
	table, number := e.sharedTable(), record.Number
	if err := session.Exec(ctx, "BEGIN"); err != nil {
		return err
	}
	if err := session.Exec(ctx, fmt.Sprintf("DELETE FROM %s WHERE seq = %d", table, -number)); err != nil {
		return err
	}
	left, err := session.Query(ctx, fmt.Sprintf("SELECT max(seq) FROM %s WHERE seq < 0 OR seq >= %d", table, number))
	switch last := left.First(); {
	case err != nil:
		return err
	case sqlwire.Int(last) > 0:
		return engines.ErrOvertaken
	case !last.Null:
		return errs.New(errs.Damaged, "table %q should end at record %d, and ends at %d; have it put back as it was",
			engines.SharedTable, -sqlwire.Int(last)-1, number-1)
	}
	turn := engines.SharedRecord{Number: -number - 1}
	return session.Exec(ctx, "INSERT INTO "+table+" VALUES "+sqlwire.SharedRow(record)+", "+sqlwire.SharedRow(turn))
}

// RetentionSetting writes a retention in hours.
func (*Engine) RetentionSetting(retention time.Duration) string {
	return strconv.FormatInt(int64(retention.Hours()), 10)
}

// SetRetention sets the table's own retention.
func (e *Engine) SetRetention(ctx context.Context, table, setting string) error {
	return e.ResetRetention(ctx, table, setting)
}
