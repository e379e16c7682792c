package team

import (
	"context"
	"errors"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"lookback/app/audit"
	"lookback/app/source"
	"lookback/catalog"
	"lookback/engines"
	"lookback/engines/errs"
	"lookback/engines/progress"
	"lookback/engines/say"
)

// DefaultLeaseTerm is how long colleagues wait for a holder that has died.
const DefaultLeaseTerm = time.Minute

// Claim is something in a project that only one of a team may work on at a time.
type Claim struct {
	Project string
	what    string
}

// OnTable claims a table, by its physical name.
func OnTable(project, physical string) Claim {
	return Claim{Project: project, what: "table " + physical}
}

// OnGroups claims a project's work on several tables.
func OnGroups(project string) Claim { return Claim{Project: project, what: "groups"} }

// OnNightly claims a project's nightly cleanup.
func OnNightly(project string) Claim { return Claim{Project: project, what: "nightly"} }

// lease is a claim that was granted. Past its end it is still its holder's, until somebody else takes it.
type lease struct {
	ID string `json:"id"`
	// Holder stands for one workspace's folder on one computer.
	Holder   string `json:"holder,omitempty"`
	Actor    string `json:"actor,omitempty"`
	Computer string `json:"computer,omitempty"`
	// Until is on the server's clock.
	Until time.Time `json:"until,omitzero"`
}

// holding is a lease of this process's.
type holding struct {
	lease lease
	// renewedAt is on this computer's wall clock, which unlike the monotonic one runs on while it sleeps.
	renewedAt atomic.Int64
}

func (r replica) applyLease(f fact) {
	r.editStanding(func(s *standing) {
		switch {
		case f.Kind == kindLease && s.Leases == nil:
			s.Leases = map[string]lease{f.Name: *f.Lease}
		case f.Kind == kindLease:
			s.Leases[f.Name] = *f.Lease
		case s.Leases[f.Name].ID == f.Lease.ID:
			delete(s.Leases, f.Name)
		}
	})
}

func (t *Team) holder(r replica) string { return hashOf(r.owner, Computer(), t.Home)[:32] }

// isAnothers is whether a lease keeps this workspace out. Its own lock files keep its processes apart, so that a lease
// of its own which it meets was left by one that died.
func (t *Team) isAnothers(r replica, l lease, now time.Time) bool {
	return l.ID != "" && l.Holder != t.holder(r) && !l.Until.Before(now)
}

// IsLeased is whether a colleague was working on an intent's table when the shared state was last read.
func (t *Team) IsLeased(tx *catalog.Tx, intent catalog.Intent) bool {
	r := replicaOf(tx, intent.Table.Project)
	return t.isAnothers(r, r.standing().Leases[OnTable(r.project, intent.Table.Physical).what], time.Now())
}

type takenError struct{ by lease }

func (takenError) Error() string { return "a colleague has the lease" }

// Lease waits until no colleague has a claim, and keeps them out until release. The caller holds the workspace's own lock
// for it. In a project that is not shared, release does nothing.
func (t *Team) Lease(ctx context.Context, in *source.Source, claim Claim) (release func(), err error) {
	giveUp := time.Now().Add(patience)
	for {
		release, err := t.lease(ctx, in, claim)
		var taken takenError
		if !errors.As(err, &taken) {
			return release, err
		}
		if time.Now().After(giveUp) {
			return nil, errs.New(errs.Busy, "a change by %s on %s is still running; try again when it has finished", taken.by.Actor, taken.by.Computer)
		}
		progress.Report(ctx, say.Text("Waiting for a change by %s on %s", taken.by.Actor, taken.by.Computer), 0, 0)
		if err := pause(ctx, time.Second/2+rand.N(time.Second)); err != nil {
			return nil, err
		}
	}
}

// TryLease is Lease without the wait. It is not free either if the shared state cannot be read or written.
func (t *Team) TryLease(ctx context.Context, in *source.Source, claim Claim) (release func(), free bool) {
	release, err := t.lease(ctx, in, claim)
	return release, err == nil
}

func (t *Team) lease(ctx context.Context, in *source.Source, claim Claim) (release func(), err error) {
	if !in.Project.Shared {
		return func() {}, nil
	}
	if err := t.sendWaiting(ctx, in); err != nil {
		return nil, err
	}
	h := &holding{lease: lease{ID: engines.NewID(), Actor: audit.CallerOf(ctx).Actor, Computer: Computer()}}
	err = t.append(ctx, in, draft{compose: func(r replica, now time.Time) (body, error) {
		if other := r.standing().Leases[claim.what]; t.isAnothers(r, other, now) {
			return body{}, takenError{by: other}
		}
		h.lease.Holder = t.holder(r)
		h.renewedAt.Store(time.Now().UnixNano())
		return body{Facts: t.extended(claim, h, now)}, nil
	}})
	if errors.Is(err, errEnded) {
		return func() {}, nil
	}
	if err != nil {
		return nil, err
	}
	t.held.Store(claim, h)
	return t.keepAlive(context.WithoutCancel(ctx), in, claim, h), nil
}

func (t *Team) extended(claim Claim, h *holding, now time.Time) []fact {
	extended := h.lease
	extended.Until = now.Add(t.LeaseTerm)
	return []fact{{subject: subject{Kind: kindLease, Name: claim.what}, Lease: &extended}}
}

func (t *Team) keepAlive(ctx context.Context, in *source.Source, claim Claim, h *holding) (release func()) {
	alive, stop := context.WithCancel(ctx)
	var renewing sync.WaitGroup
	renewing.Go(func() {
		for pause(alive, t.LeaseTerm/3) == nil {
			_ = t.renew(alive, claim, h) // whoever works under the lease finds out at its next step
		}
	})
	return func() {
		stop()
		renewing.Wait()
		t.held.CompareAndDelete(claim, h)
		// If this fails, the lease runs out.
		_ = t.Catalog.UpdateCache(ctx, func(tx *catalog.Tx) error {
			if r := replicaOf(tx, claim.Project); r.isShared() {
				r.queue(fact{subject: subject{Kind: kindLeaseEnd, Name: claim.what}, Lease: &lease{ID: h.lease.ID}})
			}
			return nil
		})
		if !in.IsKnownDown() {
			_ = t.Send(ctx, claim.Project)
		}
	}
}

func (t *Team) holding(claim Claim) (*holding, bool) {
	h, holds := t.held.Load(claim)
	if !holds {
		return nil, false
	}
	return h.(*holding), true
}

// Holds is whether this process took a lease for a claim, and has not released it.
func (t *Team) Holds(claim Claim) bool {
	_, holds := t.holding(claim)
	return holds
}

// HasKept reads whether nobody has taken this process's lease. It is true too if none was needed.
func (t *Team) HasKept(ctx context.Context, claim Claim) (bool, error) {
	h, holds := t.holding(claim)
	if !holds {
		return true, nil
	}
	from, err := t.open(ctx, claim.Project)
	if err == nil {
		_, err = t.Read(ctx, from)
	}
	if err != nil {
		return false, err
	}
	return catalog.Read(ctx, t.Catalog, func(tx *catalog.Tx) bool { return replicaOf(tx, claim.Project).grants(claim, h) })
}

func (r replica) grants(claim Claim, h *holding) bool {
	return r.standing().Leases[claim.what].ID == h.lease.ID
}

func (t *Team) renewal(r replica, claim Claim, now time.Time) ([]fact, error) {
	h, holds := t.holding(claim)
	switch {
	case !holds:
		return nil, errs.New(errs.Busy, "project %q was shared just now, so nothing was changed; try again", claim.Project)
	case !r.grants(claim, h):
		return nil, errs.New(errs.Conflict, "this change was held up for so long that a colleague took its turn, so nothing was changed; try again")
	}
	return t.extended(claim, h, now), nil
}

func (t *Team) renew(ctx context.Context, claim Claim, h *holding) error {
	from, err := t.open(ctx, claim.Project)
	if err != nil {
		return err
	}
	started := time.Now()
	err = t.append(ctx, from, draft{compose: func(r replica, now time.Time) (said body, err error) {
		said.Facts, err = t.renewal(r, claim, now)
		return said, err
	}})
	if err != nil && !errors.Is(err, errEnded) {
		return err
	}
	h.renewedAt.Store(started.UnixNano())
	return nil
}

// Confirm makes sure that a lease has at least half of its term left. It asks the server only if it may not have.
func (t *Team) Confirm(ctx context.Context, claim Claim) error {
	h, holds := t.holding(claim)
	if !holds || time.Since(time.Unix(0, h.renewedAt.Load())).Abs() < t.LeaseTerm/2 {
		return nil
	}
	return t.renew(ctx, claim, h)
}
