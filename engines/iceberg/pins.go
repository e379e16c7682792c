package iceberg

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"lookback/engines"
	"lookback/engines/errs"
	"lookback/engines/iceberg/restapi"
)

// tagAge outlasts any age that the table sets for its tags. It counts from the snapshot's commit, in milliseconds.
const tagAge = 36500 * 24 * int64(time.Hour/time.Millisecond)

// Pins lists the table's tags that have not lapsed.
func (e *Engine) Pins(ctx context.Context, name string) ([]engines.Pin, error) {
	t, err := e.load(ctx, name)
	if err != nil {
		return nil, err
	}
	var pins []engines.Pin
	for _, tag := range slices.Sorted(maps.Keys(t.Refs)) {
		ref := t.Refs[tag]
		snapshot := t.Snapshot(ref.SnapshotID)
		if !ref.IsTag() || snapshot == nil {
			continue
		}
		pin := engines.Pin{Name: tag, Snapshot: snapshot.Name()}
		if age := cmp.Or(ref.MaxAge, wholeNumber(t.Properties["history.expire.max-ref-age-ms"])); age > 0 && age < tagAge {
			pin.Until = time.UnixMilli(snapshot.Millis + age).UTC()
		}
		if pin.Until.IsZero() || pin.Until.After(time.Now()) {
			pins = append(pins, pin)
		}
	}
	return pins, nil
}

// Pin tags a snapshot. A write by somebody else is not in its way.
func (e *Engine) Pin(ctx context.Context, at engines.Ref, name string) error {
	return e.retrying(ctx, at.Table, func(t table) error {
		tag, err := t.newTag(name, cmp.Or(at.Snapshot, t.Current().Name()))
		if err != nil {
			return err
		}
		return t.commit(ctx, restapi.NewChange(t.Table).SetRef(name, tag), func(now table) bool { return now.Refs[name] == tag })
	})
}

// newTag refuses a name that is in use.
func (t table) newTag(name, snapshotID string) (restapi.Ref, error) {
	if name == restapi.Main {
		return restapi.Ref{}, errs.New(errs.ReservedName, "%q is a name that this server's tables need for themselves; choose another", name)
	}
	if _, taken := t.Refs[name]; taken {
		return restapi.Ref{}, errs.New(errs.AlreadyExists, "%q already has a tag or branch %q; choose another name", t.Name, name)
	}
	snapshot, err := t.find(snapshotID)
	if err != nil {
		return restapi.Ref{}, err
	}
	return restapi.Ref{SnapshotID: snapshot.ID, Type: "tag", MaxAge: tagAge}, nil
}

// Unpin removes a tag.
func (e *Engine) Unpin(ctx context.Context, tableName, name string) error {
	return e.retrying(ctx, tableName, func(t table) error {
		if !t.Refs[name].IsTag() {
			return errs.New(errs.NotFound, "%q has no tag %q; refresh its holds", tableName, name)
		}
		return t.commit(ctx, restapi.NewChange(t.Table).RemoveRef(name), func(now table) bool { return !now.Refs[name].IsTag() })
	})
}

// retrying takes another look, and tries again, when a commit was refused because of somebody else's.
func (e *Engine) retrying(ctx context.Context, name string, change func(table) error) error {
	const attempts = 4
	for attempt := 1; ; attempt++ {
		t, err := e.load(ctx, name)
		if err != nil {
			return err
		}
		if err := change(t); !errs.Is(err, errs.StaleSnapshot) || attempt == attempts {
			return err
		}
	}
}
