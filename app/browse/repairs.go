package browse

import (
	"lookback/app/audit"
	"lookback/engines"
)

// Repair is the change in place that made a snapshot, as the audit log has it.
type Repair struct {
	Action string `json:"action"`
	Actor  string `json:"actor"`
	Reason string `json:"reason"`
	// Returned marks one that made no snapshot of its own, but made this earlier one current again.
	Returned bool `json:"returned,omitempty"`
}

// TakenBack is how much of a write a table no longer has.
type TakenBack string

// The extents to which a write was taken back.
const (
	Wholly TakenBack = "wholly"
	Partly TakenBack = "partly"
)

func (l lines) repairOf(id string) *Repair {
	for _, entry := range l.changes {
		if entry.ResultSnapshotID == id {
			return &Repair{Action: entry.Action, Actor: entry.Actor, Reason: entry.Reason, Returned: entry.SnapshotID == id}
		}
	}
	return nil
}

func (l lines) takenBack(s engines.Snapshot) TakenBack {
	if len(l.changes) == 0 || !s.IsWrite() {
		return ""
	}
	if !l.standing.InForce(s.ID, s.Time) {
		return Wholly
	}
	for _, entry := range l.changes {
		undidSome := entry.Action == audit.ActionUndoWrite && entry.SnapshotID == s.ID
		if undidSome && l.standing.InForce(entry.ResultSnapshotID, entry.Time) {
			return Partly
		}
	}
	return ""
}
