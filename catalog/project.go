package catalog

import (
	"net/url"
	"time"

	"lookback/engines"
)

// Project is a named group of tables.
type Project struct {
	Name string `json:"name"`
	// ID names the project's password in the keyring.
	ID string `json:"id"`
	// Connection is nil unless the project is on a server.
	Connection *engines.Connection `json:"connection,omitempty"`
	// Password says where the password is to be had, never what it is.
	Password PasswordSource `json:"password,omitempty"`
	// CatalogPassword is the same for the Iceberg catalog that the connection names.
	CatalogPassword PasswordSource `json:"catalog_password,omitempty"`
	// Edits counts the changes to the connection or the password, so that a running process knows to connect afresh.
	Edits int `json:"edits,omitempty"`
	// Bundle marks a read-only project that has no engine, only copies.
	Bundle        bool `json:"bundle,omitempty"`
	Locked        bool `json:"locked,omitempty"`
	RetentionDays int  `json:"retention_days"`
	Nightly       bool `json:"nightly,omitempty"`
	// NightlyAt is when the nightly cleanup last ran, or was turned on.
	NightlyAt time.Time `json:"nightly_at,omitzero"`
	Watch     Watch     `json:"watch,omitzero"`
	// SeenAt is when the server last listed its tables.
	SeenAt time.Time `json:"seen_at,omitzero"`
	// Shared is whether the project's server keeps its state for a team, of which the catalog then has a copy.
	Shared bool `json:"shared,omitempty"`
	// Lock says who locked it. It is zero for a lock from before that was recorded.
	Lock Lock `json:"lock,omitzero"`
}

// Lock is who locked a project, when and why.
type Lock struct {
	Actor    string    `json:"actor,omitempty"`
	Computer string    `json:"computer,omitempty"`
	Time     time.Time `json:"time,omitzero"`
	Reason   string    `json:"reason,omitempty"`
	// Owner is as in a Hold.
	Owner string `json:"owner,omitempty"`
}

// URL is the address of the project's server. It is empty if there is none.
func (p Project) URL() *url.URL {
	if p.Connection == nil {
		return &url.URL{}
	}
	parsed, err := url.Parse(p.Connection.URL)
	if err != nil {
		return &url.URL{}
	}
	return parsed
}

// PasswordSource is where a project's password comes from when the environment has none.
type PasswordSource string

// The sources of a password. Empty means that none is known to be needed.
const (
	PasswordInKeyring PasswordSource = "keyring"
	PasswordAsked     PasswordSource = "ask"
)

// Project finds a project.
func (tx *Tx) Project(name string) (Project, bool) { return get[Project](tx, projectBucket, key(name)) }

// Projects lists the projects by name.
func (tx *Tx) Projects() []Project { return list[Project](tx, projectBucket) }

// PutProject adds or replaces a project.
func (tx *Tx) PutProject(project Project) { put(tx, projectBucket, key(project.Name), project) }

// DeleteProject removes a project with its tables, histories, holds, copies and notes. The audit log stays.
func (tx *Tx) DeleteProject(name string) {
	for _, table := range tx.Tables(name) {
		for _, historyID := range table.HistoryIDs() {
			tx.DeleteHistory(historyID)
		}
	}
	for _, table := range tx.LocalTables(name) {
		tx.DeleteHistory(table.HistoryID)
	}
	for _, bucket := range []string{projectBucket, tableBucket, localTableBucket, holdBucket, sweepBucket, outboxBucket, noteBucket, sharedBucket} {
		removeAll(tx, bucket, name)
	}
}

// Sweep is a restore that may have left an unfinished table on a server.
type Sweep struct {
	OperationID string `json:"token"`
	// Table is the new table's name, whose lock the restore holds while it runs.
	Table string `json:"table"`
}

// Sweeps lists a project's sweeps.
func (tx *Tx) Sweeps(project string) []Sweep { return list[Sweep](tx, sweepBucket, project) }

// PutSweep records a sweep to do.
func (tx *Tx) PutSweep(project string, sweep Sweep) {
	put(tx, sweepBucket, key(project, sweep.OperationID), sweep)
}

// DeleteSweep records that a sweep is done.
func (tx *Tx) DeleteSweep(project, operationID string) {
	remove(tx, sweepBucket, key(project, operationID))
}
