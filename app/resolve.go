package app

import (
	"context"
	"regexp"
	"slices"
	"strconv"
	"time"

	"lookback/catalog"
	"lookback/engines"
)

// Current names a table's current snapshot.
const Current = "current"

var currentSpec = regexp.MustCompile(`(?i)^current(?:~(\d{0,9}))?$`)

// snapshot is a snapshot and where its rows are.
type snapshot struct {
	engines.Snapshot
	history string
	// listed is whether the engine has it, as far as the last look shows.
	listed bool
	copy   *catalog.Copy
}

func (s snapshot) short() string { return engines.ShortID(s.ID) }

// onDisk is whether the rows can be read without a server.
func (s snapshot) onDisk() bool { return s.Version != "" || s.copy != nil }

// resolve finds the snapshot named by an id, a short id, a label, current, current~N, or a date or time.
func (t *table) resolve(ctx context.Context, spec string) (snapshot, error) {
	if spec == "" {
		return snapshot{}, engines.Errorf(engines.BadInput, "no snapshot was named; give an id, a label, current~1, or a date")
	}
	if parts := currentSpec.FindStringSubmatch(spec); parts != nil {
		back, err := strconv.Atoi(parts[1])
		if err != nil && spec[len(spec)-1] == '~' {
			back = 1
		}
		return t.ancestor(ctx, back)
	}
	if t.info.NoHistory != "" {
		return snapshot{}, t.checkHistory()
	}
	id, err := t.labelled(ctx, spec)
	if err != nil {
		return snapshot{}, err
	}
	// No id can be read as a time, and looking for one could list the whole history.
	if moment, isTime := engines.ParseTime(spec, time.Local); isTime && id == spec {
		return t.currentAt(ctx, moment)
	}
	return t.withID(ctx, id)
}

// labelled gives the id of the snapshot with this label, or else the label itself.
func (t *table) labelled(ctx context.Context, label string) (string, error) {
	if t.currentID() == label {
		return label, nil
	}
	holds, err := t.holds(ctx)
	if i := slices.IndexFunc(holds, func(hold Hold) bool { return hold.Name == label }); i >= 0 {
		return holds[i].SnapshotID, err
	}
	return label, err
}

func (t *table) withID(ctx context.Context, id string) (snapshot, error) {
	var matches []engines.Snapshot
	_, err := t.search(ctx, func(history []engines.Snapshot) bool {
		matches = slices.DeleteFunc(slices.Clone(history), func(s engines.Snapshot) bool { return s.ID != id && engines.ShortID(s.ID) != id })
		return len(matches) > 0
	})
	switch {
	case err != nil:
		return snapshot{}, err
	case len(matches) > 1:
		return snapshot{}, engines.Errorf(engines.BadInput, "more than one snapshot of table %q ends in %s; give the whole id", t.record.Name, id)
	case len(matches) == 1:
		return t.locate(ctx, matches[0])
	}
	return t.unlisted(ctx, id)
}

// locate adds to a listed snapshot its copy, if it has one.
func (t *table) locate(ctx context.Context, listed engines.Snapshot) (snapshot, error) {
	located := snapshot{Snapshot: listed, history: t.record.History, listed: true}
	if t.stored() {
		return located, nil
	}
	return catalog.Read(ctx, t.catalog, func(tx *catalog.Tx) snapshot {
		if c, found := tx.Copy(located.history, listed.ID); found {
			located.copy = &c
		}
		return located
	})
}

// unlisted finds a snapshot that survives only on this computer, or says what became of it.
func (t *table) unlisted(ctx context.Context, id string) (found snapshot, err error) {
	err = t.catalog.View(ctx, func(tx *catalog.Tx) error {
		for _, survivor := range survivors(tx, t.record) {
			if survivor.ID == id || survivor.short() == id {
				found = survivor
				return nil
			}
		}
		for _, history := range t.record.Histories() {
			if _, expired := tx.ExpiredSnapshot(history, id); expired {
				return t.expired(id)
			}
			if _, seen := tx.Snapshot(history, id); seen && history != t.record.History {
				return t.fromFormerHistory(id)
			}
		}
		if t.offline != nil && t.remote() {
			return t.offline
		}
		return engines.Errorf(engines.NotFound, "table %q has no snapshot %q; list its snapshots, and give an id, a label, current~1, or a date", t.record.Name, id)
	})
	return found, err
}

// survivors lists the snapshots whose rows are on this computer apart from the engine: copies, and the earlier
// histories of a local table. Newer histories come first.
func survivors(tx *catalog.Tx, record catalog.Table) []snapshot {
	var all []snapshot
	for _, history := range record.Histories() {
		all = append(all, copiesIn(tx, history)...)
		if history == record.History {
			continue
		}
		for _, former := range tx.Snapshots(history, 0) {
			if former.Version != "" {
				all = append(all, snapshot{Snapshot: former, history: history})
			}
		}
	}
	return all
}

func (t *table) expired(id string) error {
	return engines.Errorf(engines.SnapshotExpired, "snapshot %s of table %q has expired; choose one that is still listed", engines.ShortID(id), t.record.Name)
}

func (t *table) fromFormerHistory(id string) error {
	return engines.Errorf(engines.SnapshotExpired, "snapshot %s is from before table %q was replaced; choose one of its present history", engines.ShortID(id), t.record.Name)
}

// resolveListed is resolve for a snapshot that the engine itself must still have.
func (t *table) resolveListed(ctx context.Context, spec string) (snapshot, error) {
	if err := t.checkHistory(); err != nil {
		return snapshot{}, err
	}
	found, err := t.resolve(ctx, spec)
	if err == nil && !found.listed {
		err = engines.Errorf(engines.SnapshotExpired,
			"snapshot %s is no longer in the history of table %q, and survives only on this computer; restore it to a new table in a local project",
			found.short(), t.record.Name)
	}
	return found, err
}

func (t *table) ancestor(ctx context.Context, back int) (snapshot, error) {
	if err := t.checkHistory(); err != nil {
		return snapshot{}, err
	}
	line := []engines.Snapshot{*t.info.Current}
	if back > 0 {
		_, err := t.search(ctx, func(history []engines.Snapshot) bool {
			line = lineage(history)
			return len(line) > back
		})
		if err != nil {
			return snapshot{}, err
		}
	}
	if len(line) > back {
		return t.locate(ctx, line[back])
	}
	found := snapshot{Snapshot: line[len(line)-1]}
	for range back - len(line) + 1 {
		var err error
		if found, err = t.parentOf(ctx, found); err != nil {
			return found, err
		}
	}
	return found, nil
}

func (t *table) parentOf(ctx context.Context, child snapshot) (snapshot, error) {
	if child.Parent == "" {
		return snapshot{}, engines.Errorf(engines.NotFound, "table %q has no snapshot before %s, its first; choose a later one", t.record.Name, child.short())
	}
	parent, err := t.withID(ctx, child.Parent)
	if engines.Is(err, engines.NotFound) {
		err = t.expired(child.Parent)
	}
	return parent, err
}

// currentAt finds the snapshot that was current at a moment.
func (t *table) currentAt(ctx context.Context, moment time.Time) (snapshot, error) {
	if err := t.checkHistory(); err != nil {
		return snapshot{}, err
	}
	_, err := t.search(ctx, func(history []engines.Snapshot) bool {
		return len(history) > 1 && !history[len(history)-1].Time.After(moment)
	})
	if err != nil {
		return snapshot{}, err
	}
	moves, err := catalog.Read(ctx, t.catalog, func(tx *catalog.Tx) []catalog.Move { return tx.Moves(t.record.History) })
	if err != nil {
		return snapshot{}, err
	}
	// then is the last write up to the moment, and next the first after it. Of two at one instant, the later is listed first.
	var then, next *engines.Snapshot
	for i := range t.listed {
		switch s := &t.listed[i]; {
		case !s.Time.After(moment) && (then == nil || s.Time.After(then.Time)):
			then = s
		case s.Time.After(moment) && (next == nil || !s.Time.After(next.Time)):
			next = s
		}
	}
	for _, move := range slices.Backward(moves) {
		if !move.Time.After(moment) && (then == nil || !move.Time.Before(then.Time)) {
			return t.withID(ctx, move.To)
		}
	}
	if next != nil && next.Parent != "" {
		if _, parentListed := byID(t.listed)[next.Parent]; !parentListed {
			return t.inGap(ctx, moment, then)
		}
	}
	if then == nil {
		return snapshot{}, engines.Errorf(engines.NotFound, "table %q had no snapshot yet at %s; its first is from %s",
			t.record.Name, engines.When(moment), engines.When(next.Time))
	}
	return t.locate(ctx, *then)
}

// inGap answers for a moment at which the current snapshot may be one that has expired since. before is the last
// listed snapshot up to that moment, if there is one.
func (t *table) inGap(ctx context.Context, moment time.Time, before *engines.Snapshot) (snapshot, error) {
	expired, err := catalog.Read(ctx, t.catalog, func(tx *catalog.Tx) []engines.Snapshot { return tx.ExpiredSnapshots(t.record.History) })
	if err != nil {
		return snapshot{}, err
	}
	// A snapshot was current from its own time until its child's.
	known := slices.Concat(t.listed, expired)
	index := byID(known)
	for _, child := range known {
		if parent, ok := index[child.Parent]; ok && child.Time.After(moment) && !parent.Time.After(moment) {
			return t.withID(ctx, parent.ID)
		}
	}
	if before != nil && before.Time.Equal(moment) {
		return t.locate(ctx, *before)
	}
	return snapshot{}, engines.Errorf(engines.SnapshotExpired, "the snapshot that table %q had at %s has expired; choose a later time", t.record.Name, engines.When(moment))
}
