package iceberg

import (
	"context"
	"strconv"
	"time"

	"lookback/engines"
	"lookback/engines/iceberg/restapi"
)

// snapshotAge is the property by which other tools expire a table's snapshots, in milliseconds.
const snapshotAge = "history.expire.max-snapshot-age-ms"

var _ engines.RetentionSetter = (*Engine)(nil)

// retention is 0 if the table sets none. "Forever" is written as a number that no Duration holds.
func (t table) retention() time.Duration {
	return time.Duration(min(max(wholeNumber(t.Properties[snapshotAge]), 0), tagAge)) * time.Millisecond
}

// RetentionSetting writes a retention in milliseconds.
func (*Engine) RetentionSetting(retention time.Duration) string {
	return strconv.FormatInt(retention.Milliseconds(), 10)
}

// SetRetention sets the age at which other tools' expiry takes the table's snapshots, unless they name their own.
func (e *Engine) SetRetention(ctx context.Context, name, setting string) error {
	return e.retrying(ctx, name, func(t table) error {
		change := restapi.NewChange(t.Table).SetProperty(snapshotAge, setting)
		return t.commit(ctx, change, func(now table) bool { return now.Properties[snapshotAge] == setting })
	})
}
