package team

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"lookback/app/audit"
	"lookback/app/naming"
	"lookback/app/source"
	"lookback/catalog"
	"lookback/engines"
	"lookback/engines/errs"
	"lookback/engines/say"
)

// Read brings the catalog up to date with a project's shared state, which is also how a workspace learns that there is
// one. It gives the source to go on with, also beside an error. That is offline if the server did not answer.
func (t *Team) Read(ctx context.Context, from *source.Source) (*source.Source, error) {
	from, _, err := t.read(ctx, from)
	return from, err
}

// CatchUp is Read for whoever only looks, and so goes on whatever happens. It also sends what is waiting to be sent.
func (t *Team) CatchUp(ctx context.Context, from *source.Source) *source.Source {
	from, err := t.Read(ctx, from)
	if err == nil && from.Project.Shared {
		_ = t.sendWaiting(ctx, from) // a read-only account cannot
		return t.reloaded(ctx, from)
	}
	return from
}

// read also gives the server's clock, if the project is shared.
func (t *Team) read(ctx context.Context, from *source.Source) (_ *source.Source, now time.Time, err error) {
	if _, canShare := from.Engine.(engines.Sharer); !canShare {
		if from.IsServer() {
			err = from.CheckOnline()
		}
		return from, now, err
	}
	seen, err := catalog.Read(ctx, t.Catalog, func(tx *catalog.Tx) standing { return replicaOf(tx, from.Project.Name).standing() })
	if err != nil {
		return from, now, err
	}
	var page engines.SharedPage
	from, err = from.Contact(func(engine engines.Engine) (err error) {
		page, err = engine.(engines.Sharer).ReadShared(ctx, seen.Number)
		return err
	})
	isGone := errors.Is(err, engines.ErrNotShared)
	goesOn := len(page.Records) > 0 && page.Records[0].Number == seen.Number && page.Records[0].Hash == seen.Hash
	switch {
	case from.IsOffline():
		return from, now, from.CheckOnline()
	case err != nil && !isGone:
		return from, now, err
	case len(page.Records) == 0 && (seen.Number == 0 || page.MayBeOld), goesOn && len(page.Records) == 1:
		if !from.Project.Shared && seen.Begun == "" {
			return from, page.Now, nil
		}
		err = nil
	case goesOn || seen.Number == 0:
		err = t.take(ctx, from.Project.Name, page.Records)
	default:
		page, err = t.startOver(ctx, from, seen)
	}
	t.tellOfDamage(ctx, from.Project, err)
	return t.reloaded(ctx, from), page.Now, err
}

// reloaded has the project's record as it stands now.
func (t *Team) reloaded(ctx context.Context, from *source.Source) *source.Source {
	project, err := t.project(ctx, from.Project.Name)
	if err != nil {
		return from
	}
	return from.ForChange(project)
}

// take applies the records that the catalog does not have yet, as far as they are sound.
func (t *Team) take(ctx context.Context, project string, records []engines.SharedRecord) (problem error) {
	unlock, err := t.Catalog.LockShared(ctx, project)
	if err != nil {
		return err
	}
	defer unlock()
	err = t.Catalog.UpdateCache(ctx, func(tx *catalog.Tx) error {
		r := replicaOf(tx, project)
		if r.owner == "" {
			return nil // the project was removed meanwhile
		}
		last := r.standing()
		news := slices.DeleteFunc(records, func(record engines.SharedRecord) bool { return record.Number <= last.Number })
		var sound []opened
		sound, problem = follow(project, engines.SharedRecord{Number: last.Number, Hash: last.Hash}, news)
		for i, record := range sound {
			// A sharing that began and ended while this workspace was away is nothing to it.
			if !r.isShared() && record.has(kindBegin) && !slices.ContainsFunc(sound[i:], func(later opened) bool { return later.has(kindEnd) }) {
				r.join(record.Hash)
			}
			r.takeOne(record)
		}
		return nil
	})
	return cmp.Or(err, problem)
}

func (r replica) takeOne(record opened) {
	r.keep(record.SharedRecord)
	if !r.isShared() {
		return
	}
	r.trimUnsent(record.body)
	for _, f := range record.Facts {
		r.apply(f)
	}
	if record.has(kindEnd) {
		r.leave()
	}
}

// startOver follows the discovery that the server no longer has the last record that was read. A table that begins
// with another record is a new sharing, which the workspace joins with all that it has.
func (t *Team) startOver(ctx context.Context, from *source.Source, seen standing) (engines.SharedPage, error) {
	project := from.Project
	page, err := from.Engine.(engines.Sharer).ReadShared(ctx, 1)
	if err != nil && !errors.Is(err, engines.ErrNotShared) {
		return page, err
	}
	copied, err := catalog.Read(ctx, t.Catalog, func(tx *catalog.Tx) []engines.SharedRecord { return replicaOf(tx, project.Name).records() })
	if err != nil {
		return page, err
	}
	if seen.Begun != "" && seen.Database == project.URL().Path {
		problem := compare(project.Name, copied, page.Records)
		sound, _ := follow(project.Name, engines.SharedRecord{}, page.Records)
		isNew := len(sound) > 0 && len(copied) > 0 && sound[0].Hash != copied[0].Hash
		if problem != nil && !isNew {
			return page, problem
		}
		if problem == nil {
			return page, t.take(ctx, project.Name, page.Records)
		}
		t.tell(ctx, project, seen.Hash, say.Text("The shared state of project %q was replaced by a new one. What this workspace had of the old one is merged into it.", project.Name))
	}
	if err := t.forget(ctx, project.Name, seen); err != nil {
		return page, err
	}
	return page, t.take(ctx, project.Name, page.Records)
}

// forget drops the copy of the chain, unless another process has moved on from it.
func (t *Team) forget(ctx context.Context, project string, seen standing) error {
	unlock, err := t.Catalog.LockShared(ctx, project)
	if err != nil {
		return err
	}
	defer unlock()
	return t.Catalog.Update(ctx, func(tx *catalog.Tx) error {
		if r := replicaOf(tx, project); r.standing().Hash == seen.Hash {
			r.forget()
		}
		return nil
	})
}

// compare finds the first record of the copy that the server does not have as it was.
func compare(project string, copied, served []engines.SharedRecord) error {
	for i, record := range copied {
		switch {
		case i >= len(served) || served[i].Number > record.Number:
			return damaged(project, say.Text("record %d is gone", record.Number))
		case served[i] != record:
			return damaged(project, say.Text("record %d was altered", record.Number))
		}
	}
	return nil
}

func (t *Team) tellOfDamage(ctx context.Context, project catalog.Project, err error) {
	if errs.Is(err, errs.Damaged) && ShowsSharing(err) {
		t.tell(ctx, project, err.Error(), say.Of(err))
	}
}

// tell leaves a notice and an entry in this workspace's own log, once for each thing that it is about.
func (t *Team) tell(ctx context.Context, project catalog.Project, about string, message say.Sentence) {
	about = project.ID + about
	_ = t.Catalog.UpdateCache(ctx, func(tx *catalog.Tx) error { // the next read tells of it again
		if !audit.WasNotified(tx, audit.NoticeSharedDamaged, about) {
			t.Audit.NotifyOnce(tx, audit.NoticeSharedDamaged, naming.TableRef{}, about, message)
			unknown := audit.WithCaller(ctx, audit.Caller{Actor: "unknown", Via: "elsewhere"})
			t.Audit.Done(tx, t.Audit.NewEntry(unknown, audit.ActionSharedDamaged, project, ""), message)
		}
		return nil
	})
}
