package team

import (
	"context"
	"errors"
	"math/rand/v2"
	"time"

	"lookback/app/lists"
	"lookback/app/source"
	"lookback/catalog"
	"lookback/engines"
	"lookback/engines/errs"
)

const (
	// patience is how long a change waits for its turn, and appendLimit how long one attempt to append may take.
	patience    = 5 * time.Minute
	appendLimit = 2 * time.Minute
)

// errEnded means that the project is not shared, or no longer.
var errEnded = errors.New("not shared")

// Decide makes a change to the catalog that binds the team: first in the shared state, and only then here.
// change sees all that colleagues did before it, and may run several times. An error from it leaves everything as it was.
// A project that is not known to be shared is changed also when its server cannot be asked.
func (t *Team) Decide(ctx context.Context, project string, change func(*catalog.Tx) error) error {
	known, err := t.project(ctx, project)
	if err != nil || known.Connection == nil {
		return t.Catalog.Update(ctx, change)
	}
	from, err := t.open(ctx, project)
	if err == nil {
		err = t.decide(ctx, from, nil, change)
	}
	var unread unreadError
	outOfReach := from == nil || errors.As(err, &unread) && !ShowsSharing(err)
	if errors.Is(err, errEnded) || outOfReach && !known.Shared {
		return t.Record(ctx, change, project)
	}
	return err
}

// DecideUnder is Decide for a change that must still have its lease, which it renews.
func (t *Team) DecideUnder(ctx context.Context, claim Claim, change func(*catalog.Tx) error) error {
	known, err := t.project(ctx, claim.Project)
	if err != nil || known.Connection == nil {
		return t.Catalog.Update(ctx, change)
	}
	from, err := t.open(ctx, claim.Project)
	if err != nil {
		return err
	}
	err = t.decide(ctx, from, &claim, change)
	if errors.Is(err, errEnded) {
		return t.Record(ctx, change, claim.Project)
	}
	return err
}

func (t *Team) decide(ctx context.Context, from *source.Source, under *Claim, change func(*catalog.Tx) error) error {
	if err := t.sendWaiting(ctx, from); err != nil {
		return err
	}
	return t.append(ctx, from, draft{
		compose: func(r replica, now time.Time) (said body, err error) {
			if under != nil {
				said.Facts, err = t.renewal(r, *under, now)
			}
			if err != nil {
				return said, err
			}
			changed := r.watch()
			err = change(r.tx)
			said.Facts = append(said.Facts, changed()...)
			return said, err
		},
		keep: func(r replica, said body) error { return r.redo(said, change) },
	})
}

// redo makes a change for good, once the shared state has it. The change may do more here than the team is told of.
func (r replica) redo(said body, change func(*catalog.Tx) error) error {
	records := r.tx.AuditRecords()
	if err := change(r.tx); err != nil {
		return err
	}
	r.tx.Touch()
	r.overtakeArrivals(said.Facts)
	entries := r.entriesAfter(records)
	for _, f := range said.Facts {
		switch {
		case f.Kind == kindLease:
			r.apply(f)
		case f.Kind == kindEntry && len(entries) > 0:
			r.putTie(f.Name, tie{ID: entries[0].ID, SentIn: r.standing().Begun})
			entries = entries[1:]
		}
	}
	return nil
}

// draft is a record to append.
type draft struct {
	// compose says what the record is to say, in a transaction that is not kept. With no facts, nothing is appended.
	compose func(r replica, now time.Time) (body, error)
	// keep changes the catalog once the record is appended. By default it applies the facts.
	keep func(replica, body) error
	// begins marks the one kind of record that a project takes while it is not shared.
	begins bool
}

// unreadError is a failure to read the shared state before anything was tried.
type unreadError struct{ error }

func (e unreadError) Unwrap() error { return e.error }

// append reads, composes and appends until no other record comes in between.
func (t *Team) append(ctx context.Context, from *source.Source, d draft) error {
	giveUp := time.Now().Add(patience)
	for tries := 1; ; tries++ {
		fresh, now, err := t.read(ctx, from)
		if err != nil {
			return unreadError{CannotRead(from.Project, err)}
		}
		if !fresh.Project.Shared && !d.begins {
			return errEnded
		}
		started := time.Now()
		err = t.appendOnce(ctx, fresh, now, d)
		if !errors.Is(err, engines.ErrOvertaken) {
			return err
		}
		if time.Now().After(giveUp) {
			return errs.New(errs.Busy, "colleagues kept the shared state of project %q busy for too long; try again", from.Project.Name)
		}
		// Racers spread out over a few times what an attempt takes.
		spread := min(time.Since(started)*time.Duration(min(tries, 4)), 3*time.Second)
		if err := pause(ctx, rand.N(spread+time.Millisecond)); err != nil {
			return err
		}
	}
}

func (t *Team) appendOnce(ctx context.Context, to *source.Source, now time.Time, d draft) error {
	project := to.Project.Name
	unlock, err := t.Catalog.LockShared(ctx, project)
	if err != nil {
		return err
	}
	defer unlock()
	var said body
	var record engines.SharedRecord
	err = t.Catalog.Try(ctx, func(tx *catalog.Tx) (err error) {
		r := replicaOf(tx, project)
		if !r.isShared() && !d.begins {
			return errEnded
		}
		last := r.standing()
		said, err = d.compose(r, now)
		if err == nil {
			record, err = seal(last, said)
		}
		return err
	})
	if err != nil {
		return err
	}
	// From here on, stopping would leave it open whether the record is there.
	ctx = context.WithoutCancel(ctx)
	isNews := len(said.Facts) > 0
	if isNews {
		err = put(ctx, to, record)
	}
	if err != nil {
		return err
	}
	return t.Catalog.UpdateCache(ctx, func(tx *catalog.Tx) error {
		r := replicaOf(tx, project)
		if r.owner == "" {
			return nil // the project was removed meanwhile
		}
		if isNews {
			r.keep(record)
		}
		if d.keep != nil {
			return d.keep(r, said)
		}
		for _, f := range said.Facts {
			r.apply(f)
		}
		return nil
	})
}

// put appends a record. After an error, it looks which record has the number.
func put(ctx context.Context, to *source.Source, record engines.SharedRecord) error {
	sharer := to.Engine.(engines.Sharer)
	appending, stop := context.WithTimeout(ctx, appendLimit)
	defer stop()
	err := sharer.AppendShared(appending, record)
	if err == nil || errors.Is(err, engines.ErrOvertaken) {
		return err
	}
	looking, stop := context.WithTimeout(ctx, appendLimit)
	defer stop()
	page, _ := sharer.ReadShared(looking, record.Number)
	taken, isTaken := lists.Find(page.Records, func(other engines.SharedRecord) bool { return other.Number == record.Number })
	switch {
	case !isTaken:
		return errs.New(errs.CodeOf(err), "the shared state of project %q could not be written: %w", to.Project.Name, err)
	case taken.Hash != record.Hash:
		return engines.ErrOvertaken
	}
	return nil
}

// CannotRead says why a change is refused, to whoever might not think of the shared state.
func CannotRead(project catalog.Project, cause error) error {
	if errors.Is(cause, errUnusable) || !project.Shared && !ShowsSharing(cause) {
		return cause
	}
	return errs.New(errs.CodeOf(cause), "project %q is shared, and its shared state could not be read: %w", project.Name, cause)
}

func pause(ctx context.Context, length time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(length):
		return nil
	}
}
