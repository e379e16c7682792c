package health

import (
	"slices"
	"time"

	"lookback/app/audit"
	"lookback/app/history"
	"lookback/app/naming"
	"lookback/app/retention"
	"lookback/catalog"
	"lookback/engines"
)

// ChangesSince lists Lookback's changes to a table in place that succeeded since a time, newest first.
func ChangesSince(tx *catalog.Tx, table naming.TableRef, since time.Time) (changes []audit.Entry) {
	// The server's clock dates the write, and ours the log.
	for entry := range tx.ChangesInPlace(since.Add(-retention.Day)) {
		if entry.Outcome == audit.OutcomeSucceeded && entry.Table == table.String() {
			changes = append(changes, entry)
		}
	}
	return changes
}

// RepairsSince gives Lookback's changes in place that wrote a snapshot after a time, by its id.
func RepairsSince(tx *catalog.Tx, table naming.TableRef, since time.Time) map[string]audit.Entry {
	repairs := map[string]audit.Entry{}
	for _, entry := range ChangesSince(tx, table, since) {
		if entry.ResultSnapshotID != entry.SnapshotID {
			repairs[entry.ResultSnapshotID] = entry
		}
	}
	return repairs
}

// inForce is the writes whose work a table still has, in whole or in part.
type inForce struct {
	writes map[string]bool
	// knownSince is how far back the history could be followed.
	knownSince time.Time
}

func (f inForce) has(id string, written time.Time) bool {
	return f.writes[id] || written.Before(f.knownSince)
}

func writesInForce(current engines.Snapshot, index history.Index, repairs map[string]audit.Entry) inForce {
	f := inForce{writes: map[string]bool{}}
	var takenOut []string
	for s, known := current, true; known; {
		delete(index, s.ID)
		f.knownSince = s.Time
		previous := s.Parent
		repair, isRepair := repairs[s.ID]
		f.writes[s.ID] = !slices.Contains(takenOut, s.ID)
		switch {
		case !isRepair, !f.writes[s.ID]:
		case repair.Action == audit.ActionRestoreRows, repair.Part != "":
			takenOut = append(takenOut, repair.WritesTakenOut...)
		case repair.Action == audit.ActionUndoWrite:
			takenOut = append(takenOut, repair.SnapshotID)
		default:
			previous = repair.SnapshotID
		}
		s, known = index[previous]
	}
	return f
}
