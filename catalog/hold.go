package catalog

import (
	"time"

	"lookback/engines"
	"lookback/engines/say"
)

// Hold is a hold or a safety snapshot made from this workspace or its team. Whether it still protects anything is for the
// engine to say; the record is how its loss is noticed.
type Hold struct {
	Name      string `json:"name"`
	HistoryID string `json:"history"`
	// Snapshot is empty where a checkpoint covers a table that had never been written.
	Snapshot string `json:"snapshot"`
	// SnapshotTime outlives the snapshot, so that a lost hold still has its place among the others.
	SnapshotTime time.Time `json:"snapshot_time"`
	CreatedAt    time.Time `json:"created_at"`
	Actor        string    `json:"actor,omitempty"`
	Checkpoint   bool      `json:"checkpoint,omitempty"`
	// Pinned is whether the engine has a pin of this name.
	Pinned bool `json:"pinned,omitempty"`
	// Retention is what the table's retention was raised to, for a hold with no pin.
	Retention time.Duration `json:"retention,omitempty"`
	// Lost is why the hold no longer protects its snapshot.
	Lost say.Sentence `json:"lost,omitzero"`
	// Owner is the ID that the project has in the workspace that made the hold, and Computer where that is.
	// Both are empty for this workspace's own.
	Owner    string `json:"owner,omitempty"`
	Computer string `json:"computer,omitempty"`
	// Unplaced marks a team's hold that came after the last look at its table, which may have been replaced in between.
	// Incarnation is that of the table which it was made on.
	Unplaced    bool   `json:"unplaced,omitempty"`
	Incarnation string `json:"incarnation,omitempty"`
}

// Holds lists a table's holds by name, lost ones included.
func (tx *Tx) Holds(project, table string) []Hold { return list[Hold](tx, holdBucket, project, table) }

// Hold finds a hold.
func (tx *Tx) Hold(project, table, name string) (Hold, bool) {
	return get[Hold](tx, holdBucket, key(project, table, name))
}

// PutHold adds or replaces a hold.
func (tx *Tx) PutHold(project, table string, hold Hold) {
	put(tx, holdBucket, key(project, table, hold.Name), hold)
}

// DeleteHold removes a hold.
func (tx *Tx) DeleteHold(project, table, name string) {
	remove(tx, holdBucket, key(project, table, name))
}

// Pins lists the embedded engine's pins in a history.
func (tx *Tx) Pins(historyID string) []engines.Pin {
	return list[engines.Pin](tx, pinBucket, historyID)
}

// Pin finds a pin of the embedded engine.
func (tx *Tx) Pin(historyID, name string) (engines.Pin, bool) {
	return get[engines.Pin](tx, pinBucket, key(historyID, name))
}

// PutPin adds a pin of the embedded engine.
func (tx *Tx) PutPin(historyID string, pin engines.Pin) {
	put(tx, pinBucket, key(historyID, pin.Name), pin)
}

// DeletePin removes a pin of the embedded engine.
func (tx *Tx) DeletePin(historyID, name string) { remove(tx, pinBucket, key(historyID, name)) }
