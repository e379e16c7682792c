package team

import (
	"lookback/app/findings"
	"lookback/catalog"
)

// Accepted says that somebody expected a write. Each workspace has verdicts of its own, which take this up.
type Accepted struct {
	SnapshotID string `json:"snapshot"`
	// Write and Pause are a verdict's Accepted and PauseAccepted.
	Write bool `json:"write,omitempty"`
	Pause bool `json:"pause,omitempty"`
}

// AcceptedWrites lists the writes to a table that its team has accepted.
func AcceptedWrites(tx *catalog.Tx, table catalog.Table) []Accepted {
	return catalog.SharedUnder[Accepted](tx, table.Project, acceptedPart, table.Physical)
}

// Accept records an accepted write for the team, and has the next inspection go over the table's verdicts.
func Accept(tx *catalog.Tx, table catalog.Table, accepted Accepted) {
	known, _ := catalog.Shared[Accepted](tx, table.Project, acceptedPart, table.Physical, accepted.SnapshotID)
	accepted.Write = accepted.Write || known.Write
	accepted.Pause = accepted.Pause || known.Pause
	tx.PutShared(accepted, table.Project, acceptedPart, table.Physical, accepted.SnapshotID)
	if table.HistoryID != "" {
		tx.PutInspected(table.HistoryID, catalog.Inspected{})
	}
}

// gatherAccepted finds the writes that were accepted before the project was shared.
func (r replica) gatherAccepted() {
	for _, table := range r.tx.Tables(r.project) {
		var all []Accepted
		for v := range catalog.Verdicts[findings.Verdict](r.tx, table.HistoryID) {
			if v.Accepted || v.PauseAccepted {
				all = append(all, Accepted{SnapshotID: v.SnapshotID, Write: v.Accepted, Pause: v.PauseAccepted})
			}
		}
		for _, accepted := range all {
			Accept(r.tx, table, accepted)
		}
	}
}
