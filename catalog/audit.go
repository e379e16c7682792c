package catalog

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"iter"
	"slices"
	"time"

	"lookback/engines/say"
)

// Outcome is how an operation ended.
type Outcome string

// The outcomes. An intent is recorded as Unknown.
const (
	Unknown   Outcome = "unknown"
	Succeeded Outcome = "succeeded"
	NoOp      Outcome = "no_op"
	Refused   Outcome = "refused"
	Failed    Outcome = "failed"
)

// AuditEntry is one operation.
type AuditEntry struct {
	// ID is the number of the operation's first record.
	ID   uint64    `json:"id,string"`
	Time time.Time `json:"time"`
	// Actor is the OS user, or the token or AI client that acted through that user's process.
	Actor      string `json:"actor"`
	OSUser     string `json:"os_user"`
	EngineUser string `json:"engine_user,omitempty"`
	// Computer is set on an entry that came from another workspace of a team.
	Computer string `json:"computer,omitempty"`
	Via      string `json:"via"`
	Action   string `json:"action"`
	Project  string `json:"project"`
	// Table is written as on the command line.
	Table            string  `json:"table"`
	SnapshotID       string  `json:"snapshot_id"`
	SafetySnapshotID string  `json:"safety_snapshot_id"`
	Reason           string  `json:"reason"`
	Outcome          Outcome `json:"outcome"`
	// ResultSnapshotID is the current snapshot after a change in place.
	ResultSnapshotID string `json:"result_snapshot_id,omitempty"`
	// Label is the name of the hold, checkpoint or safety snapshot.
	Label     string       `json:"label,omitempty"`
	NewTable  string       `json:"new_table,omitempty"`
	ErrorCode string       `json:"error_code,omitempty"`
	Detail    say.Sentence `json:"detail,omitzero"`
	// Group is shared by the entries of one Restore all or Undo all.
	Group string `json:"group,omitempty"`
	// Scope says which rows a change in place was about.
	Scope
	// FinishedAt is when the outcome became known, or it became clear that it never would.
	FinishedAt time.Time `json:"finished_at,omitzero"`
}

// Scope is the rows that a change in place chose, and what it was to do to them. It holds no row's values.
type Scope struct {
	Filters []string `json:"filters,omitempty"`
	Key     []string `json:"key,omitempty"`
	// Part is the part of a write that was taken out, where that was not all of it: cells, duplicates, removed or rows.
	Part string `json:"part,omitempty"`
	// RowsBefore and RowsAfter count the table's rows. The other counts are set for a mend.
	RowsBefore     *int64   `json:"rows_before,omitempty"`
	RowsAfter      *int64   `json:"rows_after,omitempty"`
	RowsReturn     *int64   `json:"rows_return,omitempty"`
	RowsVanish     *int64   `json:"rows_vanish,omitempty"`
	RowsChange     *int64   `json:"rows_change,omitempty"`
	ChangedColumns []string `json:"changed_columns,omitempty"`
	// WritesTakenOut has the ids of the writes of which a mend left nothing.
	WritesTakenOut []string `json:"writes_taken_out,omitempty"`
}

// Intent is an operation whose outcome is not known, with what it takes to find that out.
type Intent struct {
	Entry AuditEntry `json:"entry"`
	// Table is the table that the operation changes and holds the lock of. For a restore it is the new one.
	Table       Table  `json:"table"`
	OperationID string `json:"token"`
	// Rows is how many rows the table should have afterwards.
	Rows int64 `json:"rows,omitempty"`
	// Fingerprint identifies the change to a table's rows that a mend makes.
	Fingerprint string `json:"fingerprint,omitempty"`
	// Cut is where a cleanup cuts.
	Cut time.Time `json:"cut,omitzero"`
	// Hold is the hold being made or released.
	Hold *Hold `json:"hold,omitempty"`
	// Replacement is set for the replacing of a table.
	Replacement *Replacement `json:"replacement,omitempty"`
	// RetentionSetting is what a table's retention on the server is being set to.
	RetentionSetting string `json:"retention_setting,omitempty"`
}

// link is one record of the chain. Hash is the SHA-256 of the previous hash followed by Entry, byte for byte.
// Entry includes its wording, so the chain vouches for what every language shows.
type link struct {
	Entry json.RawMessage `json:"entry"`
	Hash  string          `json:"hash"`
}

// ChainHead is the end of the audit log.
type ChainHead struct {
	Records uint64 `json:"records"`
	Hash    string `json:"head"`
}

func chainHash(previous string, entry []byte) string {
	sum := sha256.Sum256(append([]byte(previous), entry...))
	return hex.EncodeToString(sum[:])
}

// Audit appends a record. An entry with no ID starts an operation and is given one; a later record with that ID
// tells its outcome. Nothing is ever overwritten.
func (tx *Tx) Audit(entry *AuditEntry) {
	head, _ := get[ChainHead](tx, metaBucket, key("audit"))
	head.Records++
	if entry.ID == 0 {
		entry.ID = head.Records
	}
	data, err := marshal(entry)
	if err != nil {
		tx.fail(err)
	}
	head.Hash = chainHash(head.Hash, data)
	put(tx, auditBucket, key(ordinal(head.Records)), link{Entry: data, Hash: head.Hash})
	put(tx, operationBucket, key(ordinal(entry.ID)), head.Records)
	put(tx, metaBucket, key("audit"), head)
	if entry.IsSettled() {
		remove(tx, unsettledBucket, key(ordinal(entry.ID)))
	}
	tx.Touch()
}

// Intend records an operation before it happens. It stays unsettled until Audit records its outcome.
func (tx *Tx) Intend(intent *Intent) {
	intent.Entry.Outcome = Unknown
	tx.Audit(&intent.Entry)
	put(tx, unsettledBucket, key(ordinal(intent.Entry.ID)), intent)
}

// Unsettled lists the operations with no outcome, running ones included, oldest first.
func (tx *Tx) Unsettled() []Intent { return list[Intent](tx, unsettledBucket) }

// UnsettledIn is Unsettled for one project.
func (tx *Tx) UnsettledIn(project string) []Intent {
	return slices.DeleteFunc(tx.Unsettled(), func(intent Intent) bool { return intent.Table.Project != project })
}

// IsChanging is whether an operation on a table has no outcome yet. It may be running, or have been interrupted.
func (tx *Tx) IsChanging(record Table) bool {
	return slices.ContainsFunc(tx.UnsettledIn(record.Project), func(intent Intent) bool { return intent.Table.Name == record.Name })
}

// AuditEntries visits the latest record of each operation, newest operation first.
func (tx *Tx) AuditEntries() iter.Seq[AuditEntry] {
	return func(yield func(AuditEntry) bool) {
		for _, number := range scan[uint64](tx, operationBucket, nil, true) {
			entry, err := tx.auditEntry(number)
			if err != nil {
				tx.fail(err)
				return
			}
			if !yield(entry) {
				return
			}
		}
	}
}

// AuditEntriesSince is AuditEntries back to about a time. It may give earlier ones too, since a team's entries are
// numbered as they arrive, and only this workspace's own show that the log has gone back far enough.
func (tx *Tx) AuditEntriesSince(since time.Time) iter.Seq[AuditEntry] {
	return func(yield func(AuditEntry) bool) {
		for entry := range tx.AuditEntries() {
			if entry.Computer == "" && entry.Time.Before(since) || !yield(entry) {
				return
			}
		}
	}
}

// ChangesInPlace is AuditEntriesSince for the operations that have a ResultSnapshotID, the last to finish first.
// It is quick enough for every listing, since it decodes no other record.
func (tx *Tx) ChangesInPlace(since time.Time) iter.Seq[AuditEntry] {
	return func(yield func(AuditEntry) bool) {
		for k, record := range scanFor[link](tx, auditBucket, nil, true, []byte(`"result_snapshot_id":`)) {
			var entry AuditEntry
			if err := unmarshal(record.Entry, &entry); err != nil {
				tx.fail(err)
				return
			}
			if entry.Computer == "" && entry.Time.Before(since) && entry.FinishedAt.Before(since) {
				return
			}
			latest, _ := get[uint64](tx, operationBucket, key(ordinal(entry.ID)))
			if bytes.Equal(k, key(ordinal(latest))) && !yield(entry) {
				return
			}
		}
	}
}

// AuditEntry finds the latest record of an operation.
func (tx *Tx) AuditEntry(id uint64) (AuditEntry, bool) {
	number, _ := get[uint64](tx, operationBucket, key(ordinal(id)))
	entry, err := tx.auditEntry(number)
	return entry, err == nil
}

// AuditRecords counts the records of the chain.
func (tx *Tx) AuditRecords() uint64 {
	head, _ := get[ChainHead](tx, metaBucket, key("audit"))
	return head.Records
}

// AuditRecordsAfter lists the records that follow the first so many.
func (tx *Tx) AuditRecordsAfter(count uint64) (records []AuditEntry) {
	for number := count + 1; number <= tx.AuditRecords(); number++ {
		entry, err := tx.auditEntry(number)
		if err != nil {
			tx.fail(err)
		}
		records = append(records, entry)
	}
	return records
}

// IsSettled is whether the entry has its outcome, or will never have one.
func (e AuditEntry) IsSettled() bool { return e.Outcome != Unknown || !e.FinishedAt.IsZero() }

func (tx *Tx) auditEntry(number uint64) (entry AuditEntry, err error) {
	record, found := get[link](tx, auditBucket, key(ordinal(number)))
	if !found {
		return entry, fmt.Errorf("audit record %d is missing", number)
	}
	err = unmarshal(record.Entry, &entry)
	return entry, err
}

// VerifyAudit follows the chain from its start. It returns the last sound record, and says what is wrong after it,
// if anything is. visit is given each sound record's hash.
func (tx *Tx) VerifyAudit(visit func(hash string)) (sound ChainHead, problem error) {
	latest := map[uint64]uint64{}
	for k, record := range scan[link](tx, auditBucket, nil, false) {
		var entry AuditEntry
		number := sound.Records + 1
		if string(k) != string(key(ordinal(number))) {
			return sound, fmt.Errorf("record %d is missing", number)
		}
		if record.Hash != chainHash(sound.Hash, record.Entry) || json.Unmarshal(record.Entry, &entry) != nil {
			return sound, fmt.Errorf("record %d was altered", number)
		}
		sound, latest[entry.ID] = ChainHead{Records: number, Hash: record.Hash}, number
		visit(record.Hash)
	}
	if tx.err != nil {
		tx.err = nil
		return sound, fmt.Errorf("record %d was altered", sound.Records+1)
	}
	if head, _ := get[ChainHead](tx, metaBucket, key("audit")); head != sound {
		return sound, fmt.Errorf("it should end at record %d, and ends at %d", head.Records, sound.Records)
	}
	for id, number := range latest {
		if listed, _ := get[uint64](tx, operationBucket, key(ordinal(id))); listed != number {
			return sound, fmt.Errorf("record %d is hidden from the list", number)
		}
	}
	return sound, nil
}
