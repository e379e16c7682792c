package team

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"time"

	"lookback/catalog"
	"lookback/engines"
	"lookback/engines/errs"
	"lookback/engines/say"
)

// Version is that of the records which this build writes, and the newest that it reads. A new kind of fact, or a field
// that an older build must not ignore, takes a new one.
const Version = 1

// body is what a record says. Other people's builds read it, so its JSON form must last.
type body struct {
	Version int `json:"version"`
	// ID tells the record from another with the same facts.
	ID string `json:"id"`
	// Batches names the unsent batches that it carries, so that one whose answer was lost is not sent again.
	Batches []string `json:"batches,omitempty"`
	Facts   []fact   `json:"facts"`
}

// The kinds of fact.
const (
	kindBegin     = "begin"
	kindEnd       = "end"
	kindLease     = "lease"
	kindLeaseEnd  = "lease_end"
	kindEntry     = "entry"
	kindLock      = "lock"
	kindRetention = "retention"
	kindNightly   = "nightly"
	kindKey       = "key"
	kindHold      = "hold"
	kindNote      = "note"
	kindAccepted  = "accepted"
	kindGroup     = "group"
	kindSweep     = "sweep"
	kindUndo      = "undo"
	kindRaised    = "raised"
	kindMove      = "move"
)

// subject is what a fact is about. A later fact takes the place of an earlier one with the same subject.
type subject struct {
	Kind string `json:"kind"`
	// Table is a physical name, which is the same in every workspace. It is empty for the whole project.
	Table string `json:"table,omitempty"`
	Name  string `json:"name,omitempty"`
}

// fact is a subject with its new value, in the field for its kind. With no value, the subject is gone.
type fact struct {
	subject
	// Incarnation is the table's, for what belongs to one of its histories.
	Incarnation string `json:"incarnation,omitempty"`
	// Earlier marks what a workspace had before it joined.
	Earlier bool `json:"earlier,omitempty"`

	Lease      *lease              `json:"lease,omitempty"`
	Entry      *catalog.AuditEntry `json:"entry,omitempty"`
	NewTable   string              `json:"new_table,omitempty"`
	Intent     *catalog.Intent     `json:"intent,omitempty"`
	Lock       *catalog.Lock       `json:"lock,omitempty"`
	Days       int                 `json:"days,omitempty"`
	NightlyAt  time.Time           `json:"nightly_at,omitzero"`
	Key        []string            `json:"key,omitempty"`
	Hold       *catalog.Hold       `json:"hold,omitempty"`
	Note       *catalog.Note       `json:"note,omitempty"`
	Accepted   *Accepted           `json:"accepted,omitempty"`
	Group      *catalog.Group      `json:"group,omitempty"`
	Sweep      bool                `json:"sweep,omitempty"`
	Undo       *catalog.Undo       `json:"undo,omitempty"`
	RaisedFrom *string             `json:"raised_from,omitempty"`
	Move       *catalog.Move       `json:"move,omitempty"`
}

// isWhole is false for a fact that lacks a value which its kind cannot do without.
func (f fact) isWhole() bool {
	switch f.Kind {
	case kindLease, kindLeaseEnd:
		return f.Lease != nil
	case kindEntry:
		return f.Entry != nil
	case kindNote:
		return f.Note != nil
	case kindAccepted:
		return f.Accepted != nil
	case kindMove:
		return f.Move != nil
	}
	return true
}

func hashOf(parts ...string) string {
	sum := sha256.New()
	for _, part := range parts {
		sum.Write([]byte(part))
	}
	return hex.EncodeToString(sum.Sum(nil))
}

// seal makes the record that follows the last one read.
func seal(after standing, said body) (engines.SharedRecord, error) {
	said.Version = Version
	said.ID = engines.NewID()
	text, err := catalog.Marshal(said)
	return engines.SharedRecord{Number: after.Number + 1, Hash: hashOf(after.Hash, string(text)), Body: string(text)}, err
}

// opened is a record that follows from those before it.
type opened struct {
	engines.SharedRecord
	body
}

// follow opens records for as long as each follows from the last, and says what is wrong with the next, if anything.
func follow(project string, last engines.SharedRecord, records []engines.SharedRecord) (sound []opened, problem error) {
	for _, record := range records {
		var versioned struct {
			Version int `json:"version"`
		}
		next := opened{SharedRecord: record}
		switch {
		case json.Unmarshal([]byte(record.Body), &versioned) == nil && versioned.Version > Version:
			return sound, unusableError{errs.New(errs.Unsupported,
				"the shared state of project %q has version %d, and this Lookback knows up to %d, so it can only look; upgrade Lookback", project, versioned.Version, Version)}
		case record.Number > last.Number+1:
			return sound, damaged(project, say.Text("record %d is gone", last.Number+1))
		case record.Number <= last.Number || record.Hash != hashOf(last.Hash, record.Body) || !next.decode():
			return sound, damaged(project, say.Text("record %d was altered", record.Number))
		}
		sound = append(sound, next)
		last = record
	}
	return sound, nil
}

func (o *opened) decode() bool {
	if catalog.Unmarshal([]byte(o.Body), &o.body) != nil {
		return false
	}
	for _, f := range o.Facts {
		if !f.isWhole() {
			return false
		}
	}
	return true
}

func (b body) has(kind string) bool {
	for _, f := range b.Facts {
		if f.Kind == kind {
			return true
		}
	}
	return false
}

func damaged(project string, how say.Sentence) error {
	return unusableError{errs.New(errs.Damaged,
		"the shared state of project %q is damaged (%s); have table %q put back as it was, or have it dropped and share the project again from the workspace that used it last",
		project, how, engines.SharedTable)}
}
