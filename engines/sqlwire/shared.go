package sqlwire

import (
	"context"
	"fmt"
	"time"

	"lookback/engines"
)

// TidyEvery is how many records are appended to the shared table between two compactions of it.
const TidyEvery = 50

// IsOwn is whether a table is Lookback's, and so is left out of lists.
func IsOwn(table string) bool { return table == engines.SharedTable || IsTemporary(table) }

// ReadShared reads the shared table. now is the server's clock in SQL, as seconds since 1970. The table is asked for by
// name, since a list leaves out what the account may not see.
func ReadShared(ctx context.Context, pool *Pool, qualified, now string, from int64) (page engines.SharedPage, err error) {
	result, err := pool.Query(ctx, fmt.Sprintf("SELECT seq, chain_hash, body, %s FROM %s WHERE seq >= %d ORDER BY seq", now, qualified, max(from, 1)))
	switch FaultOf(err) {
	case NoTable:
		return page, engines.ErrNotShared
	case NoPrivilege:
		return page, hiddenError{err}
	}
	for _, row := range result.Rows {
		page.Records = append(page.Records, engines.SharedRecord{Number: Int(row[0]), Hash: row[1].Text, Body: row[2].Text})
		page.Now = time.Unix(Int(row[3]), 0).UTC()
	}
	return page, err
}

type hiddenError struct{ error }

func (e hiddenError) Unwrap() error      { return e.error }
func (hiddenError) Is(target error) bool { return target == engines.ErrSharedHidden }

// SharedRow writes a record for VALUES.
func SharedRow(record engines.SharedRecord) string {
	return fmt.Sprintf("(%d, %s, %s)", record.Number, String(record.Hash), String(record.Body))
}

// Overtaken turns a conflict with another writer into engines.ErrOvertaken.
func Overtaken(err error) error {
	if FaultOf(err) == Concurrent {
		return engines.ErrOvertaken
	}
	return err
}
