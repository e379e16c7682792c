package team

import (
	"context"
	"errors"
	"slices"
	"time"

	"lookback/app/lists"
	"lookback/app/source"
	"lookback/catalog"
	"lookback/engines"
)

// What has happened cannot be refused. So an outcome is recorded here first, and is sent as soon as it can be.

// factsPerRecord keeps a record of long notes and reasons under the megabyte that a StarRocks string can have.
const factsPerRecord = 40

// batch is the facts of one transaction, waiting to be sent.
type batch struct {
	ID    string `json:"id"`
	Place string `json:"place"`
	Facts []fact `json:"facts"`
}

// Record changes the catalog, and leaves what that did to any of these projects for Send. It asks no server.
func (t *Team) Record(ctx context.Context, change func(*catalog.Tx) error, projects ...string) error {
	return t.Catalog.Update(ctx, func(tx *catalog.Tx) error {
		watched := map[replica]func() []fact{}
		for _, project := range projects {
			if r := replicaOf(tx, project); r.isShared() {
				watched[r] = r.watch()
			}
		}
		err := change(tx)
		for r, changed := range watched {
			facts := changed()
			r.overtakeArrivals(facts)
			r.queue(facts...)
		}
		return err
	})
}

func (r replica) queue(facts ...fact) {
	if len(facts) > 0 {
		r.putBatch(batch{ID: engines.NewID(), Place: r.tx.NextShared(), Facts: facts})
	}
}

func (r replica) putBatch(b batch) { r.tx.PutShared(b, r.project, unsentPart, b.Place) }

func (r replica) unsent() []batch { return catalog.SharedUnder[batch](r.tx, r.project, unsentPart) }

func (r replica) hasWaiting() bool { return len(r.joining())+len(r.unsent()) > 0 }

// trimUnsent drops the batches that a record carries. Where a colleague has settled an operation meanwhile, the table
// may have moved on, so only the entry is still sent.
func (r replica) trimUnsent(said body) {
	isEntry := func(f fact) bool { return f.Kind == kindEntry }
	settled := func(own fact) bool {
		return isEntry(own) && slices.ContainsFunc(said.Facts, func(f fact) bool { return isEntry(f) && f.Name == own.Name && f.Entry.IsSettled() })
	}
	for _, b := range r.unsent() {
		switch {
		case slices.Contains(said.Batches, b.ID):
			r.tx.DeleteShared(r.project, unsentPart, b.Place)
		case slices.ContainsFunc(b.Facts, settled):
			b.Facts = lists.Where(b.Facts, isEntry)
			r.putBatch(b)
		}
	}
}

// Send tells a project's team what is waiting. It asks no server if nothing is.
func (t *Team) Send(ctx context.Context, project string) error {
	waiting, err := t.hasWaiting(ctx, project)
	if err != nil || !waiting {
		return err
	}
	from, err := t.open(ctx, project)
	if err != nil {
		return err
	}
	return t.sendWaiting(ctx, from)
}

func (t *Team) hasWaiting(ctx context.Context, project string) (bool, error) {
	return catalog.Read(ctx, t.Catalog, func(tx *catalog.Tx) bool { return replicaOf(tx, project).hasWaiting() })
}

func (t *Team) sendWaiting(ctx context.Context, from *source.Source) error {
	for {
		waiting, err := t.hasWaiting(ctx, from.Project.Name)
		if err != nil || !waiting {
			return err
		}
		var joined []waitingFact
		err = t.append(ctx, from, draft{
			compose: func(r replica, _ time.Time) (said body, _ error) {
				joined = r.joining()
				joined = joined[:min(len(joined), factsPerRecord)]
				return r.composeWaiting(joined), nil
			},
			keep: func(r replica, said body) error {
				r.keepSent(joined, said)
				return nil
			},
		})
		if errors.Is(err, errEnded) {
			return nil
		}
		if err != nil {
			return err
		}
	}
}

// composeWaiting sends what the workspace had before it joined, and only after that what it did since.
func (r replica) composeWaiting(joined []waitingFact) (said body) {
	for _, w := range joined {
		if merged, isNews := r.merge(w.Fact); isNews {
			said.Facts = append(said.Facts, merged)
		}
	}
	for _, b := range r.unsent() {
		if len(joined) == factsPerRecord || len(said.Facts) >= factsPerRecord {
			break
		}
		said.Batches = append(said.Batches, b.ID)
		said.Facts = append(said.Facts, b.Facts...)
	}
	return said
}

// keepSent applies the facts again, since colleagues' may have been read over them while they waited.
func (r replica) keepSent(joined []waitingFact, said body) {
	for _, w := range joined {
		r.tx.DeleteShared(r.project, joiningPart, w.Place)
	}
	r.trimUnsent(body{Batches: said.Batches})
	for _, f := range said.Facts {
		if f.Kind != kindEntry {
			r.apply(f)
			continue
		}
		tied, _ := r.tieOf(f.Name)
		r.putTie(f.Name, tie{ID: tied.ID, SentIn: r.standing().Begun})
	}
}
