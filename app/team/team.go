// Package team keeps a shared project's state the same in every workspace, with no server but the project's own.
//
// The state is a hash chain of records in one table, each a list of facts such as "this hold was made". The engine lets
// only one record take each number. So whoever appends has seen all that came before, and a check that passed still holds.
// Every workspace applies the facts to its catalog, where the other packages read them as they do its own, offline too.
package team

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	"lookback/app/audit"
	"lookback/app/source"
	"lookback/catalog"
	"lookback/engines"
	"lookback/engines/errs"
)

// Team is one workspace's part in the teams of its projects. It is safe for concurrent use.
type Team struct {
	Catalog *catalog.Catalog
	Links   *source.Links
	Audit   *audit.Log
	// Home is the workspace's folder.
	Home string
	// LeaseTerm is how long a lease outlasts a holder that has died.
	LeaseTerm time.Duration

	// held has this process's leases, by claim.
	held sync.Map
}

// Computer names this computer to colleagues.
var Computer = sync.OnceValue(func() string {
	name, _ := os.Hostname()
	return cmp.Or(name, "unknown")
})

// The parts of a project's copy in the catalog.
const (
	standingPart = "standing"
	recordsPart  = "records"
	unsentPart   = "unsent"
	joiningPart  = "joining"
	arrivedPart  = "arrived"
	acceptedPart = "accepted"
)

// standing is how far a workspace has read a project's shared state.
type standing struct {
	// Number and Hash are the last record's.
	Number int64  `json:"number"`
	Hash   string `json:"hash"`
	// Database is the path of the project's URL when that record was read.
	Database string `json:"database"`
	// Begun is the hash of the record that began the sharing. It is empty while the project is not shared.
	Begun  string           `json:"begun,omitempty"`
	Leases map[string]lease `json:"leases,omitempty"`
}

// replica is a project's copy of the shared state, for the length of one transaction.
type replica struct {
	tx *catalog.Tx
	// project is the project's name in this workspace, and owner its ID.
	project, owner string
}

func replicaOf(tx *catalog.Tx, project string) replica {
	record, _ := tx.Project(project)
	return replica{tx: tx, project: project, owner: record.ID}
}

func (r replica) standing() standing {
	s, _ := catalog.Shared[standing](r.tx, r.project, standingPart)
	return s
}

func (r replica) isShared() bool { return r.standing().Begun != "" }

func (r replica) editStanding(edit func(*standing)) {
	s := r.standing()
	edit(&s)
	r.tx.PutShared(s, r.project, standingPart)
}

func (r replica) editProject(edit func(*catalog.Project)) {
	if record, found := r.tx.Project(r.project); found {
		edit(&record)
		r.tx.PutProject(record)
	}
}

func (r replica) records() []engines.SharedRecord {
	return catalog.SharedUnder[engines.SharedRecord](r.tx, r.project, recordsPart)
}

// keep adds a record to the copy of the chain.
func (r replica) keep(record engines.SharedRecord) {
	project, _ := r.tx.Project(r.project)
	r.tx.PutShared(record, r.project, recordsPart, fmt.Sprintf("%016x", record.Number))
	r.editStanding(func(s *standing) {
		s.Number = record.Number
		s.Hash = record.Hash
		s.Database = project.URL().Path
	})
}

// open gives a project's source, which tries the server even if it was down a moment ago.
func (t *Team) open(ctx context.Context, name string) (*source.Source, error) {
	project, err := t.project(ctx, name)
	if err != nil {
		return nil, err
	}
	from, err := t.Links.Open(ctx, project)
	if err != nil {
		return nil, err
	}
	return from.ForChange(project), nil
}

func (t *Team) project(ctx context.Context, name string) (project catalog.Project, err error) {
	err = t.Catalog.View(ctx, func(tx *catalog.Tx) error {
		var found bool
		project, found = tx.Project(name)
		if !found {
			return errs.New(errs.NotFound, "project %q was removed meanwhile; add it again", name)
		}
		return nil
	})
	return project, err
}

// ShowsSharing is whether a failure to read the shared state shows that there is one.
func ShowsSharing(err error) bool {
	return errors.Is(err, engines.ErrSharedHidden) || errors.Is(err, errUnusable)
}

// errUnusable is in the chain of the error for a shared state that is damaged, or is newer than this build.
var errUnusable = errors.New("the shared state cannot be used")

type unusableError struct{ error }

func (e unusableError) Unwrap() error      { return e.error }
func (unusableError) Is(target error) bool { return target == errUnusable }
