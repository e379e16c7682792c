package restapi

import (
	"slices"
	"strconv"
	"time"

	"github.com/apache/iceberg-go"

	"lookback/engines/errs"
)

// Main is the branch that readers see.
const Main = "main"

// Metadata is the part of a table's metadata that Lookback uses.
type Metadata struct {
	FormatVersion      int                     `json:"format-version"`
	UUID               string                  `json:"table-uuid"`
	Location           string                  `json:"location"`
	LastSequenceNumber int64                   `json:"last-sequence-number"`
	LastUpdated        int64                   `json:"last-updated-ms"`
	NextRowID          int64                   `json:"next-row-id"`
	Schemas            []*iceberg.Schema       `json:"schemas"`
	SchemaID           int                     `json:"current-schema-id"`
	Specs              []iceberg.PartitionSpec `json:"partition-specs"`
	SpecID             int                     `json:"default-spec-id"`
	Properties         map[string]string       `json:"properties"`
	CurrentID          *int64                  `json:"current-snapshot-id"`
	Snapshots          []*Snapshot             `json:"snapshots"`
	Refs               map[string]Ref          `json:"refs"`
	// Log lists where the main branch has pointed, oldest first.
	Log []LogEntry `json:"snapshot-log"`
	// Versions lists the latest of the table's earlier metadata files, oldest first.
	Versions []struct {
		Location string `json:"metadata-file"`
	} `json:"metadata-log"`

	byID map[int64]*Snapshot
}

// Snapshot is one state of a table.
type Snapshot struct {
	ID             int64             `json:"snapshot-id"`
	ParentID       *int64            `json:"parent-snapshot-id,omitempty"`
	SequenceNumber int64             `json:"sequence-number,omitempty"`
	Millis         int64             `json:"timestamp-ms"`
	ManifestList   string            `json:"manifest-list"`
	Summary        map[string]string `json:"summary"`
	SchemaID       *int              `json:"schema-id,omitempty"`
	FirstRowID     *int64            `json:"first-row-id,omitempty"`
	AddedRows      *int64            `json:"added-rows,omitempty"`
	KeyID          string            `json:"key-id,omitempty"`
}

// Name is the id as Lookback writes it. It is empty for nil.
func (s *Snapshot) Name() string {
	if s == nil {
		return ""
	}
	return strconv.FormatInt(s.ID, 10)
}

// Time is when the snapshot was made, by its writer's clock.
func (s *Snapshot) Time() time.Time { return time.UnixMilli(s.Millis).UTC() }

// Ref is a branch or a tag. A limit of 0 is unset.
type Ref struct {
	SnapshotID     int64  `json:"snapshot-id"`
	Type           string `json:"type"`
	MaxAge         int64  `json:"max-ref-age-ms,omitempty"`
	MaxSnapshotAge int64  `json:"max-snapshot-age-ms,omitempty"`
	MinSnapshots   int64  `json:"min-snapshots-to-keep,omitempty"`
}

// IsTag is false for a branch.
func (r Ref) IsTag() bool { return r.Type == "tag" }

// LogEntry is the moment from which a snapshot was the current one.
type LogEntry struct {
	SnapshotID int64 `json:"snapshot-id"`
	Millis     int64 `json:"timestamp-ms"`
}

// complete fills in what older writers leave out, and refuses what cannot be understood.
func (m *Metadata) complete(name string) error {
	if m.FormatVersion < 1 || m.FormatVersion > 3 || m.Schema(m.SchemaID) == nil || m.Spec(m.SpecID) == nil {
		return errs.New(errs.Unsupported, "the metadata of %q, in Iceberg's format %d, cannot be read; Lookback reads formats 1 to 3, with a list of schemas", name, m.FormatVersion)
	}
	m.byID = make(map[int64]*Snapshot, len(m.Snapshots))
	for _, snapshot := range m.Snapshots {
		m.byID[snapshot.ID] = snapshot
	}
	if m.Refs == nil {
		m.Refs = map[string]Ref{}
	}
	if _, named := m.Refs[Main]; !named && m.CurrentID != nil && m.byID[*m.CurrentID] != nil {
		m.Refs[Main] = Ref{SnapshotID: *m.CurrentID, Type: "branch"}
	}
	return nil
}

// Snapshot is nil for an id that the table does not have.
func (m *Metadata) Snapshot(id int64) *Snapshot { return m.byID[id] }

// Current is nil for a table that was never written.
func (m *Metadata) Current() *Snapshot {
	if main, found := m.Refs[Main]; found {
		return m.byID[main.SnapshotID]
	}
	return nil
}

// Parent is nil for a first snapshot, and where the parent has expired.
func (m *Metadata) Parent(snapshot *Snapshot) *Snapshot {
	if snapshot.ParentID == nil {
		return nil
	}
	return m.byID[*snapshot.ParentID]
}

// Schema is nil for an id that the table does not have.
func (m *Metadata) Schema(id int) *iceberg.Schema {
	if i := slices.IndexFunc(m.Schemas, func(schema *iceberg.Schema) bool { return schema.ID == id }); i >= 0 {
		return m.Schemas[i]
	}
	return nil
}

// Spec is nil for an id that the table does not have.
func (m *Metadata) Spec(id int) *iceberg.PartitionSpec {
	for i := range m.Specs {
		if m.Specs[i].ID() == id {
			return &m.Specs[i]
		}
	}
	return nil
}
