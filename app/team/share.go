package team

import (
	"context"
	"errors"
	"time"

	"lookback/app/audit"
	"lookback/app/naming"
	"lookback/app/source"
	"lookback/catalog"
	"lookback/engines"
	"lookback/engines/errs"
	"lookback/engines/say"
)

// Brought counts what a workspace has for a project's team.
type Brought struct {
	Locked       bool `json:"locked"`
	Holds        int  `json:"holds"`
	Keys         int  `json:"keys"`
	Accepted     int  `json:"accepted_writes"`
	Notes        int  `json:"notes"`
	AuditEntries int  `json:"audit_entries"`
}

// Count says what sharing a project would bring to the server. A checkpoint counts as its holds.
func (t *Team) Count(ctx context.Context, project string) (brought Brought, err error) {
	err = t.Catalog.Try(ctx, func(tx *catalog.Tx) error {
		counts := map[string]int{}
		for _, f := range replicaOf(tx, project).own() {
			if f.Kind != kindHold || !naming.IsSafety(f.Name) {
				counts[f.Kind]++
			}
		}
		brought = Brought{
			Locked:       counts[kindLock] > 0,
			Holds:        counts[kindHold],
			Keys:         counts[kindKey],
			Accepted:     counts[kindAccepted],
			Notes:        counts[kindNote],
			AuditEntries: counts[kindEntry],
		}
		return nil
	})
	return brought, err
}

// forgetIfDropped lets go of a shared state whose table is no longer there, and says whether it did.
func (t *Team) forgetIfDropped(ctx context.Context, in *source.Source) (bool, error) {
	seen, err := catalog.Read(ctx, t.Catalog, func(tx *catalog.Tx) standing { return replicaOf(tx, in.Project.Name).standing() })
	if err != nil {
		return false, err
	}
	_, err = in.Engine.(engines.Sharer).ReadShared(ctx, seen.Number)
	if !errors.Is(err, engines.ErrNotShared) {
		return false, err
	}
	return true, t.forget(ctx, in.Project.Name, seen)
}

// Begin shares a project, unless it is shared already, and merges what this workspace has into the team's state.
// The source's engine is a Sharer.
func (t *Team) Begin(ctx context.Context, in *source.Source) error {
	project := in.Project
	if _, err := t.forgetIfDropped(ctx, in); err != nil {
		return err
	}
	in, err := t.Read(ctx, in)
	if err == nil && !in.Project.Shared {
		err = in.Engine.(engines.Sharer).CreateShared(ctx)
	}
	if err != nil {
		return err
	}
	entry := t.Audit.NewEntry(ctx, audit.ActionShare, project, "")
	err = t.append(ctx, in, draft{
		begins: true,
		compose: func(r replica, _ time.Time) (said body, _ error) {
			if !r.isShared() {
				said.Facts = []fact{{subject: subject{Kind: kindBegin}}}
			}
			return said, nil
		},
		keep: func(r replica, said body) error {
			if said.has(kindBegin) {
				t.Audit.Done(r.tx, entry, say.Sentence{})
				r.join(r.standing().Hash)
			}
			return nil
		},
	})
	if err != nil {
		return err
	}
	return t.sendWaiting(ctx, in)
}

// End stops the sharing for everyone, if check allows that. Each workspace keeps its copy as its own, and the table
// stays, so that those who have not read its end yet can.
func (t *Team) End(ctx context.Context, in *source.Source, check func(catalog.Project) error) error {
	project := in.Project.Name
	entry := t.Audit.NewEntry(ctx, audit.ActionUnshare, in.Project, "")
	end := func(tx *catalog.Tx) error {
		t.Audit.Done(tx, entry, say.Sentence{})
		return nil
	}
	dropped, err := t.forgetIfDropped(ctx, in)
	if err != nil {
		return err
	}
	if dropped {
		return t.Catalog.Update(ctx, end)
	}
	if err := t.sendWaiting(ctx, in); err != nil {
		return err
	}
	err = t.append(ctx, in, draft{
		compose: func(r replica, now time.Time) (body, error) {
			record, _ := r.tx.Project(project)
			if err := check(record); err != nil {
				return body{}, err
			}
			for _, other := range r.standing().Leases {
				if !other.Until.Before(now) {
					return body{}, errs.New(errs.Busy, "a change by %s on %s is still running; try again when it has finished", other.Actor, other.Computer)
				}
			}
			changed := r.watch()
			err := end(r.tx)
			return body{Facts: append(changed(), fact{subject: subject{Kind: kindEnd}})}, err
		},
		keep: func(r replica, said body) error {
			defer r.leave()
			return r.redo(said, end)
		},
	})
	if errors.Is(err, errEnded) {
		return nil
	}
	return err
}
