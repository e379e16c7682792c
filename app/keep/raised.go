package keep

import (
	"context"
	"slices"
	"time"

	"lookback/app/history"
	"lookback/app/lists"
	"lookback/app/retention"
	"lookback/app/workspace"
	"lookback/catalog"
	"lookback/engines"
	"lookback/engines/errs"
	"lookback/engines/say"
)

// A server that has no tags protects a held snapshot by keeping all of the table's for as long as it can.

const longestRetention = retention.MaxDays * retention.Day

// IsRaised is whether a hold keeps the table's retention on the server raised.
func IsRaised(t *history.Table) bool {
	return t.Record.RaisedFrom != nil && t.Info.Retention >= longestRetention
}

// retainedUntil is how long a raised retention keeps a held snapshot, or else why it does not.
func retainedUntil(ctx context.Context, t *history.Table, record catalog.Hold) (until time.Time, whyNot say.Sentence, err error) {
	switch {
	case record.Pinned:
		return until, say.Text("its tag is no longer on the server"), nil
	case !t.Info.Abilities.NoRaise.IsZero():
		return until, t.Info.Abilities.NoRaise, nil
	case t.Info.Retention < record.Retention:
		return until, say.Text("the table's retention on the server was lowered"), nil
	}
	held, listed, err := t.FindListed(ctx, record.Snapshot)
	if err != nil || !listed {
		return until, say.Text("the server no longer has the snapshot"), err
	}
	until = supersededAt(t, held).Add(t.Info.Retention)
	if !until.After(t.Now()) {
		whyNot = say.Text("the raised retention has run out")
	}
	return until, whyNot, nil
}

// supersededAt is the earliest time at which a listed snapshot can have stopped being current.
func supersededAt(t *history.Table, held engines.Snapshot) time.Time {
	if held.ID == t.Info.CurrentID() && !t.Source.IsOffline() {
		return t.Now()
	}
	child, found := lists.Find(t.Listed.Snapshots, func(s engines.Snapshot) bool { return s.Parent == held.ID })
	if found {
		return child.Time.UTC()
	}
	return held.Time.UTC()
}

// raiseRetention protects a hold's snapshot, and puts the retention back if that turns out to protect nothing.
func raiseRetention(ctx context.Context, w *workspace.Workspace, t *history.Table, hold *catalog.Hold) error {
	err := t.Source.Engine.(engines.RetentionRaiser).RaiseRetention(ctx, t.Record.Physical)
	if err == nil {
		err = checkRaised(ctx, w, t, hold)
	}
	if err != nil && !errs.Is(err, errs.OutcomeUnknown) {
		_ = lowerRetention(ctx, t) // the next release tries again
	}
	return err
}

// checkRaised looks at the table again, and at what the raised retention really protects.
func checkRaised(ctx context.Context, w *workspace.Workspace, t *history.Table, hold *catalog.Hold) error {
	fresh, err := w.TableIn(ctx, t.Source, t.Record.Name)
	if err == nil {
		err = fresh.Source.CheckOnline()
	}
	if err != nil {
		return errs.New(errs.OutcomeUnknown, "the table's retention was raised, but could not be read back (%w); look at its holds when the server is back", err)
	}
	*t = *fresh
	hold.Retention = t.Info.Retention
	_, whyNot, err := retainedUntil(ctx, t, *hold)
	if err == nil && !whyNot.IsZero() {
		return cannotProtect(t, whyNot)
	}
	return err
}

func cannotProtect(t *history.Table, why say.Sentence) error {
	return errs.New(errs.Unsupported, "the server cannot protect a snapshot of table %q: %s; pull a copy instead", t.Record.Name, why)
}

// lowerRetention puts the table's earlier retention back, once no hold needs the raised one.
func lowerRetention(ctx context.Context, t *history.Table) error {
	raiser, canRaise := t.Source.Engine.(engines.RetentionRaiser)
	if !canRaise || t.Record.RaisedFrom == nil || t.Record.Gone {
		return nil
	}
	needsIt := func(hold catalog.Hold) bool { return hold.Retention > 0 && hold.Lost.IsZero() }
	needed, err := catalog.Read(ctx, t.Catalog, func(tx *catalog.Tx) bool {
		return slices.ContainsFunc(tx.Holds(t.Record.Project, t.Record.Name), needsIt)
	})
	if err != nil || needed {
		return err
	}
	// A retention that someone else has set since is theirs to keep.
	if IsRaised(t) {
		if err := raiser.ResetRetention(ctx, t.Record.Physical, *t.Record.RaisedFrom); err != nil {
			return err
		}
	}
	return t.Team.Record(ctx, func(tx *catalog.Tx) error {
		t.Edit(tx, func(record *catalog.Table) { record.RaisedFrom = nil })
		return nil
	}, t.Record.Project)
}
