package iceberg

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"time"

	"lookback/engines"
	"lookback/engines/iceberg/restapi"
	"lookback/engines/say"
	"lookback/engines/sqlwire"
)

// operationIDKey is the entry of a snapshot's summary that names the operation which made it.
const operationIDKey = "lookback.operation-id"

// Describe takes a fresh look at a table.
func (e *Engine) Describe(ctx context.Context, name string) (engines.Table, error) {
	t, err := e.load(ctx, name)
	if err != nil {
		return engines.Table{}, err
	}
	described := engines.Table{
		Name:             name,
		Incarnation:      t.UUID,
		Retention:        t.retention(),
		RetentionSetting: t.Properties[snapshotAge],
		Abilities: engines.Abilities{
			Pin:                true,
			RevertColumns:      engines.KeepsColumns,
			RevertMovesPointer: true,
			NoCleanup:          t.cleanupRisk(),
			ChangeCaveat:       ChangeCaveat(),
		},
	}
	if current := t.Current(); current != nil {
		described.Current = new(t.describe(current))
	}
	return described, nil
}

// ChangeCaveat says what else a change in place does.
func ChangeCaveat() say.Sentence {
	return say.Text("A job that reads the table incrementally can fail after a revert, and can skip a mend or stop at it.")
}

// History lists the snapshot of the main branch and then the others, those that a revert left behind included.
func (e *Engine) History(ctx context.Context, name string, limit int) ([]engines.Snapshot, error) {
	t, err := e.load(ctx, name)
	if err != nil {
		return nil, err
	}
	// Of two in one millisecond, the one that was added later comes first.
	snapshots := slices.Clone(t.Snapshots)
	slices.Reverse(snapshots)
	slices.SortStableFunc(snapshots, func(a, b *restapi.Snapshot) int {
		return cmp.Or(cmp.Compare(b.SequenceNumber, a.SequenceNumber), cmp.Compare(b.Millis, a.Millis))
	})
	if i := slices.Index(snapshots, t.Current()); i > 0 {
		snapshots = slices.Insert(slices.Delete(snapshots, i, i+1), 0, t.Current())
	}
	if limit > 0 {
		snapshots = snapshots[:min(limit, len(snapshots))]
	}
	midway := t.midway()
	history := make([]engines.Snapshot, len(snapshots))
	for i, snapshot := range snapshots {
		history[i] = t.describe(snapshot)
		history[i].Midway = midway[snapshot.ID]
	}
	return history, nil
}

// describe goes by the summary alone.
func (t table) describe(snapshot *restapi.Snapshot) engines.Snapshot {
	number := func(key string) int64 { return wholeNumber(snapshot.Summary[key]) }
	described := engines.Snapshot{
		ID:           snapshot.Name(),
		Time:         snapshot.Time(),
		Rows:         max(number("total-records")-number("total-position-deletes"), 0),
		Bytes:        number("total-files-size"),
		AddedBytes:   number("added-files-size"),
		Operation:    snapshot.Summary["operation"],
		Housekeeping: snapshot.Summary["operation"] == "replace",
		OperationID:  snapshot.Summary[operationIDKey],
		// A delete file may name a row twice, or one that is gone, or rows by their values.
		Provisional: snapshot.Summary["total-records"] == "" || snapshot.Summary["total-delete-files"] != "0",
	}
	if snapshot.ParentID != nil {
		described.Parent = strconv.FormatInt(*snapshot.ParentID, 10)
	}
	// A compaction that is the first snapshot with new columns does not have its parent's.
	if parent := t.Parent(snapshot); described.Housekeeping && parent != nil {
		described.Housekeeping = sameFields(t.schemaOf(parent), t.schemaOf(snapshot))
	}
	return described
}

// wholeNumber reads a summary's or a property's number. Anything else is 0.
func wholeNumber(text string) int64 {
	number, _ := strconv.ParseInt(text, 10, 64)
	return number
}

// midway finds the steps of overwrites: snapshots between two neighbours in the log, the first of which takes rows out.
// The log leaves out a snapshot that was committed together with its child.
func (t table) midway() map[int64]bool {
	logged := map[int64]bool{}
	for _, entry := range t.Log {
		logged[entry.SnapshotID] = true
	}
	found := map[int64]bool{}
	for i := 1; i < len(t.Log); i++ {
		end := t.Snapshot(t.Log[i].SnapshotID)
		if end == nil || end.Summary["operation"] == "replace" {
			continue
		}
		var steps []*restapi.Snapshot
		for step := t.Parent(end); step != nil && !logged[step.ID]; step = t.Parent(step) {
			steps = append(steps, step)
		}
		if len(steps) == 0 {
			continue
		}
		first := steps[len(steps)-1]
		takesRowsOut := first.Summary["operation"] == "delete" || first.Summary["operation"] == "overwrite"
		if takesRowsOut && first.ParentID != nil && *first.ParentID == t.Log[i-1].SnapshotID {
			for _, step := range steps {
				found[step.ID] = true
			}
		}
	}
	return found
}

// Examine counts the rows of a snapshot whose summary cannot give their number.
func (e *Engine) Examine(ctx context.Context, name string, snapshot engines.Snapshot) (engines.Snapshot, error) {
	rows, err := e.Count(ctx, engines.Ref{Table: name, Snapshot: snapshot.ID}, nil)
	if err != nil {
		return snapshot, err
	}
	snapshot.Rows = rows
	snapshot.Provisional = false
	snapshot.Examined = true
	return snapshot, nil
}

// Pointed lists where the main branch has pointed, whoever moved it.
func (e *Engine) Pointed(ctx context.Context, name string) ([]engines.Pointed, error) {
	t, err := e.load(ctx, name)
	if err != nil {
		return nil, err
	}
	moves := make([]engines.Pointed, len(t.Log))
	for i, entry := range t.Log {
		moves[i] = engines.Pointed{Time: time.UnixMilli(entry.Millis).UTC(), Snapshot: t.Snapshot(entry.SnapshotID).Name()}
	}
	return moves, nil
}

// find takes only a snapshot's id, just as Lookback writes it.
func (t table) find(id string) (*restapi.Snapshot, error) {
	if snapshot := t.Snapshot(wholeNumber(id)); snapshot != nil && snapshot.Name() == id {
		return snapshot, nil
	}
	return nil, sqlwire.Expired(engines.Ref{Table: t.Name, Snapshot: id})
}
