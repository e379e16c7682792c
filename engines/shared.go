package engines

import (
	"context"
	"errors"
	"time"
)

// SharedTable is the one table that sharing a project creates. It is in no list of tables.
const SharedTable = "lookback_shared_state"

var (
	// ErrNotShared means that the project's database has no SharedTable.
	ErrNotShared = errors.New("no shared state")
	// ErrSharedHidden is in the chain of an AccessDenied for a SharedTable that is there, and that the account may not read.
	ErrSharedHidden = errors.New("the shared state is hidden from this account")
	// ErrOvertaken means that a record was not appended, because another may have taken its number.
	ErrOvertaken = errors.New("another record came first")
)

// Sharer is an engine that can keep a team's state in SharedTable, as numbered records that are only ever appended.
// What is in a record is not the engine's business.
type Sharer interface {
	// SharingGrants lists what it takes to create the table, to read it and to append to it, as written after GRANT.
	// It gives Unsupported for a database that cannot have the table.
	SharingGrants(ctx context.Context) (SharingGrants, error)
	// CreateShared makes the table, with no record, unless it is there.
	CreateShared(ctx context.Context) error
	// ReadShared gives the records from a number on, in order, past any server cache.
	ReadShared(ctx context.Context, from int64) (SharedPage, error)
	// AppendShared adds a record if the last one has the number before it. Of several that race for a number, at most one
	// succeeds. After ErrOvertaken the record is not there; after any other error only ReadShared can tell.
	AppendShared(ctx context.Context, record SharedRecord) error
}

// SharingGrants are what the accounts of a team need.
type SharingGrants struct {
	Create []string `json:"create"`
	Read   []string `json:"read"`
	Write  []string `json:"write"`
}

// SharedRecord is one row of SharedTable. Numbers start at 1.
type SharedRecord struct {
	Number int64  `json:"number"`
	Hash   string `json:"hash"`
	Body   string `json:"body"`
}

// SharedPage is some records, with the server's clock as it read them. That is zero if there are none.
type SharedPage struct {
	Records []SharedRecord
	Now     time.Time
	// MayBeOld marks an answer from a cache that the account could not refresh.
	MayBeOld bool
}

// RetentionSetter is an engine whose tables have a retention of their own, which other tools' cleanups go by.
type RetentionSetter interface {
	// RetentionSetting writes a retention as Table.RetentionSetting has it.
	RetentionSetting(retention time.Duration) string
	// SetRetention gives a table such a setting.
	SetRetention(ctx context.Context, table, setting string) error
}
