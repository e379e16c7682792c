// Package audit keeps the record of who did what, and tells the steward of what happened unasked.
// It only writes down and reads back: package guard decides when a change may run.
package audit

import (
	"context"
	"time"

	"lookback/app/naming"
	"lookback/catalog"
	"lookback/engines/errs"
	"lookback/engines/say"
)

// Entry is one operation in the audit log.
type Entry = catalog.AuditEntry

// Log is a workspace's audit log, with its notices.
type Log struct {
	Catalog *catalog.Catalog
	Now     func() time.Time
	// Settle learns the outcomes of interrupted operations, so that a listing is up to date.
	Settle func(context.Context) error
	// CatchUp reads colleagues' entries, in the projects that are named, or else in all.
	CatchUp func(ctx context.Context, projects ...string)
	Team    Team
}

// Team is what the log asks about shared projects.
type Team interface {
	// Verify follows their chains, and gives visit each sound record's hash.
	Verify(ctx context.Context, visit func(hash string)) ([]SharedChain, error)
	// IsLeased is whether a colleague is at work on an intent's table.
	IsLeased(*catalog.Tx, catalog.Intent) bool
}

// SharedChain is a shared project's own chain, which is the same in every workspace.
type SharedChain struct {
	Project string `json:"project"`
	Records int64  `json:"records"`
	Head    string `json:"head"`
	// Offline is whether only this workspace's copy could be followed.
	Offline bool `json:"offline"`
}

// NewEntry starts an entry by the caller of ctx. table is empty for work on a whole project.
func (l *Log) NewEntry(ctx context.Context, action string, project catalog.Project, table string) Entry {
	caller := CallerOf(ctx)
	entry := Entry{
		Time:       l.Now(),
		Actor:      caller.Actor,
		OSUser:     osUser(),
		EngineUser: project.URL().User.Username(),
		Via:        caller.Via,
		Action:     action,
		Project:    project.Name,
	}
	if table != "" {
		entry.Table = naming.TableRef{Project: project.Name, Name: table}.String()
	}
	return entry
}

// Done records a change to the catalog alone, in the transaction that makes it.
func (l *Log) Done(tx *catalog.Tx, entry Entry, detail say.Sentence) {
	entry.Outcome = OutcomeSucceeded
	entry.Detail = detail
	tx.Audit(&entry)
}

// Elsewhere is something that somebody unknown did to a table, outside this workspace.
type Elsewhere struct {
	// Action is the kind of its notice too.
	Action     string
	Table      naming.TableRef
	SnapshotID string
	Message    say.Sentence
}

// Noticed records what was done elsewhere, and tells the steward of it.
func (l *Log) Noticed(tx *catalog.Tx, event Elsewhere) {
	entry := Entry{
		Time:       l.Now(),
		Actor:      "unknown",
		OSUser:     osUser(),
		Via:        "elsewhere",
		Action:     event.Action,
		Project:    event.Table.Project,
		Table:      event.Table.String(),
		SnapshotID: event.SnapshotID,
	}
	l.Done(tx, entry, event.Message)
	l.Notify(tx, event.Action, event.Table, event.Message)
}

// GiveUp records that the outcomes which a removed project was waiting for will never be known.
func (l *Log) GiveUp(tx *catalog.Tx, project string) {
	for _, intent := range tx.UnsettledIn(project) {
		entry := intent.Entry
		entry.FinishedAt = l.Now()
		entry.Detail = say.Text("It was interrupted, and its project was removed before its outcome was known.")
		tx.Audit(&entry)
	}
}

// Verification is a chain that holds.
type Verification struct {
	OK      bool   `json:"ok"`
	Records uint64 `json:"records"`
	// Head is the last record's hash. Kept somewhere else, it shows later that the log up to here was not rewritten.
	Head string `json:"head"`
	// Shared has the chain of each shared project.
	Shared []SharedChain `json:"shared,omitempty"`
}

// Verify follows the workspace's hash chain and those of its shared projects, and gives Damaged if one is broken.
// An earlier Head, if given, must be in one of them.
func (l *Log) Verify(ctx context.Context, earlierHead string) (Verification, error) {
	sawHead := earlierHead == ""
	visit := func(hash string) { sawHead = sawHead || hash == earlierHead }
	l.CatchUp(ctx)
	shared, sharedProblem := l.Team.Verify(ctx, visit)
	var head catalog.ChainHead
	err := l.Catalog.View(ctx, func(tx *catalog.Tx) (problem error) {
		head, problem = tx.VerifyAudit(visit)
		if problem != nil {
			return brokenChain(problem)
		}
		if sharedProblem != nil {
			return sharedProblem
		}
		if !sawHead {
			return errs.New(errs.Damaged, "the audit log has no record with the hash %s, so it was rewritten or cut back; compare it with a backup", earlierHead)
		}
		return nil
	})
	return Verification{OK: err == nil, Records: head.Records, Head: head.Hash, Shared: shared}, err
}

func brokenChain(problem error) error {
	return errs.New(errs.Damaged, "the audit log's chain is broken: %w; compare it with a backup", problem)
}
