package app

import (
	"context"
	"errors"
	"slices"
	"time"

	"lookback/catalog"
	"lookback/engines"
)

// serverGrace is how long a statement whose sender died is given to show in the server's history.
const serverGrace = 10 * time.Second

// Settle learns, from the engines' histories, the outcome of every operation that was cut off. It never retries one.
// Opening a project does the same for that project.
func (a *App) Settle(ctx context.Context) error {
	unsettled, err := catalog.Read(ctx, a.catalog, (*catalog.Tx).Unsettled)
	seen := map[string]bool{}
	for _, intent := range unsettled {
		if project := intent.Table.Project; !seen[project] {
			seen[project] = true
			if _, opening := a.openProject(ctx, project); !engines.Is(opening, engines.NotFound) {
				err = errors.Join(err, opening)
			}
		}
	}
	return err
}

// settle settles the project's operations whose processes are gone, which their tables' locks show.
func (s *session) settle(ctx context.Context) error {
	names, err := catalog.Read(ctx, s.catalog, func(tx *catalog.Tx) (names []string) {
		for _, intent := range unsettledIn(tx, s.project.Name) {
			names = append(names, intent.Table.Name)
		}
		for _, sweep := range tx.Sweeps(s.project.Name) {
			names = append(names, sweep.Table)
		}
		return names
	})
	for _, name := range names {
		if unlock, free := s.catalog.TryLockTable(s.project.Name, name); free {
			// Reading goes on even if the outcome cannot be recorded now, as on a full disk.
			_ = s.settleLocked(ctx, name)
			unlock()
		}
	}
	return err
}

// settleLocked settles the operations on one table, whose lock the caller holds.
func (s *session) settleLocked(ctx context.Context, name string) error {
	var intents []catalog.Intent
	var sweeps []catalog.Sweep
	err := s.catalog.View(ctx, func(tx *catalog.Tx) error {
		intents = slices.DeleteFunc(unsettledIn(tx, s.project.Name), func(intent catalog.Intent) bool { return intent.Table.Name != name })
		sweeps = slices.DeleteFunc(tx.Sweeps(s.project.Name), func(sweep catalog.Sweep) bool { return sweep.Table != name })
		return nil
	})
	if err != nil || s.offline != nil {
		return err
	}
	// Once its unfinished table is dropped, a cut restore can no longer finish behind our back.
	for _, sweep := range sweeps {
		if sweeper, ok := s.engine.(engines.Sweeper); ok && sweeper.Sweep(ctx, sweep.Token) != nil {
			return nil
		}
	}
	for _, intent := range intents {
		found, err := s.investigate(ctx, intent)
		if err != nil || s.offline != nil || found.outcome == catalog.Unknown ||
			found.outcome == catalog.Failed && s.remote() && intent.Entry.Action != ActionRestore && s.now().Sub(intent.Entry.Time) < serverGrace {
			continue
		}
		if err := s.recordFinding(ctx, intent.Entry, found); err != nil {
			return err
		}
	}
	if len(sweeps) == 0 {
		return nil
	}
	return s.catalog.Remember(ctx, func(tx *catalog.Tx) error {
		for _, sweep := range sweeps {
			tx.DeleteSweep(s.project.Name, sweep.Token)
		}
		return nil
	})
}

// finding is what an engine's history shows of an operation.
type finding struct {
	outcome catalog.Outcome
	detail  string
	result  string
	// record makes the changes to the catalog that the operation did not get to.
	record func(*catalog.Tx)
}

func happenedIf(happened bool) finding {
	if happened {
		return finding{outcome: catalog.Succeeded, detail: engines.Say("It was interrupted, and the engine shows that it had taken effect.")}
	}
	return finding{outcome: catalog.Failed, detail: engines.Say("It was interrupted, and the engine shows that it had not taken effect.")}
}

func (s *session) recordFinding(ctx context.Context, entry catalog.AuditEntry, found finding) error {
	entry.Outcome, entry.Detail, entry.ResultSnapshotID, entry.FinishedAt = found.outcome, found.detail, found.result, s.now()
	return s.catalog.Update(ctx, func(tx *catalog.Tx) error {
		if found.record != nil {
			found.record(tx)
		}
		tx.Audit(&entry)
		return nil
	})
}

func (s *session) investigate(ctx context.Context, intent catalog.Intent) (finding, error) {
	if intent.Entry.Action == ActionRestore {
		return s.investigateRestore(ctx, intent)
	}
	t, err := s.openTable(ctx, intent.Table.Name)
	if err != nil {
		return finding{}, err
	}
	if intent.Entry.Action == ActionRecreate {
		return happenedIf(t.record.History != intent.Table.History), nil
	}
	if t.record.History != intent.Table.History || t.record.Gone {
		return finding{outcome: catalog.Unknown}, nil // the history that could tell is gone
	}
	switch intent.Entry.Action {
	case ActionHold, ActionRelease:
		return t.investigateHold(ctx, intent)
	case ActionCleanup:
		return t.investigateCleanup(ctx, intent)
	}
	return t.investigateChange(ctx, intent)
}

func (s *session) investigateRestore(ctx context.Context, intent catalog.Intent) (finding, error) {
	made, err := s.engine.Describe(ctx, intent.Table.Physical)
	if engines.Is(err, engines.NotFound) {
		return happenedIf(false), nil
	} else if err != nil {
		return finding{}, err
	}
	rows, err := s.engine.Count(ctx, engines.Ref{Table: made.Name}, nil)
	if err != nil || rows != intent.Rows {
		return finding{outcome: catalog.Unknown}, err // it may be somebody else's table
	}
	found := happenedIf(true)
	found.record = func(tx *catalog.Tx) {
		if _, known := tx.Table(intent.Table.Project, intent.Table.Name); !known {
			tx.PutTable(intent.Table)
		}
	}
	return found, nil
}

func (t *table) investigateHold(ctx context.Context, intent catalog.Intent) (finding, error) {
	pins, err := t.pins(ctx)
	protected := slices.ContainsFunc(pins, func(pin engines.Pin) bool {
		return pin.Name == intent.Entry.Label && pin.Snapshot == intent.Entry.SnapshotID
	})
	hold, holding := intent.Hold, intent.Entry.Action == ActionHold
	if hold != nil && !hold.Pinned && err == nil {
		if holding {
			hold.Retention, protected = t.info.Retention, t.info.Retention >= MaxRetentionDays*day
		}
		if !protected {
			err = t.lowerRetention(ctx)
		}
	}
	found := happenedIf(protected == holding)
	if protected && hold != nil {
		found.record = func(tx *catalog.Tx) { tx.PutHold(t.project.Name, t.record.Name, *hold) }
	}
	return found, err
}

func (t *table) investigateCleanup(ctx context.Context, intent catalog.Intent) (finding, error) {
	history, err := t.history(ctx, 0)
	if err != nil {
		return finding{}, err
	}
	pins, err := t.pins(ctx)
	due := slices.ContainsFunc(history, func(s engines.Snapshot) bool {
		return s.Time.Before(intent.Cut) && !slices.ContainsFunc(pins, func(pin engines.Pin) bool { return pin.Snapshot == s.ID })
	})
	if due {
		return finding{outcome: catalog.Failed, detail: engines.Say("It was interrupted, and some of the snapshots that were due are still there.")}, err
	}
	return happenedIf(true), err
}

// investigateChange looks for the result of a change in place, and verifies it as the change itself would have.
func (t *table) investigateChange(ctx context.Context, intent catalog.Intent) (finding, error) {
	history, err := t.history(ctx, 0)
	if err != nil {
		return finding{}, err
	}
	result, err := t.findResult(ctx, intent, history)
	switch {
	case err != nil:
		return finding{}, err
	case result == "" && t.stored():
		_ = t.engine.Unpin(ctx, t.record.Physical, intent.Hold.Name) // it may never have been pinned
		return happenedIf(false), nil
	case result == "" && t.currentID() == intent.Entry.SafetySnapshotID:
		return happenedIf(false), nil
	case result == "" && t.wroteOnFrom(intent, history):
		return happenedIf(false), nil
	case result == "":
		return finding{outcome: catalog.Unknown}, nil
	}
	found := happenedIf(true)
	found.result, found.record = result, func(tx *catalog.Tx) {
		tx.PutHold(t.project.Name, t.record.Name, *intent.Hold)
		t.recordChanged(tx, intent.Entry, result)
	}
	return found, nil
}

// wroteOnFrom is whether the table went on from where it was, by writes none of which can be the interrupted change.
func (t *table) wroteOnFrom(intent catalog.Intent, history []engines.Snapshot) bool {
	line := lineage(history)
	i := slices.IndexFunc(line, func(s engines.Snapshot) bool { return s.ID == intent.Entry.SafetySnapshotID })
	isRevert := intent.Entry.Action == ActionRevert || intent.Entry.Action == ActionUndo
	// A revert would have been found by its rows. A mend leaves only its size to go by.
	return i >= 0 && (t.info.Abilities.RevertMovesPointer ||
		!slices.ContainsFunc(line[:i], func(s engines.Snapshot) bool { return s.Rows == intent.Rows && !isRevert }))
}

func (t *table) findResult(ctx context.Context, intent catalog.Intent, history []engines.Snapshot) (string, error) {
	if i := slices.IndexFunc(history, func(s engines.Snapshot) bool { return s.Token == intent.Token }); i >= 0 {
		return history[i].ID, nil
	}
	before, targetID := intent.Entry.SafetySnapshotID, intent.Entry.SnapshotID
	line := lineage(history)
	since := slices.IndexFunc(line, func(s engines.Snapshot) bool { return s.ID == before })
	target, targetListed := byID(history)[targetID]
	if t.stored() || !targetListed || intent.Entry.Action != ActionRevert && intent.Entry.Action != ActionUndo {
		return "", nil
	}
	r, err := t.beginReading()
	if err != nil {
		return "", err
	}
	defer r.Close()
	candidates := line[:max(since, 0)]
	if t.info.Abilities.RevertMovesPointer {
		// The table went to the target if that is on its line, and where it was before is not between the two.
		reached := slices.IndexFunc(line, func(s engines.Snapshot) bool { return s.ID == targetID })
		if candidates = nil; reached >= 0 && (since < 0 || since > reached) {
			candidates = line[reached : reached+1]
		}
	}
	for _, candidate := range slices.Backward(candidates) {
		if candidate.Rows != target.Rows {
			continue
		}
		err := r.verifySame(AllowLargeTransfers(ctx), snapshot{Snapshot: target, listed: true}, snapshot{Snapshot: candidate, listed: true})
		if !errors.As(err, &mismatchError{}) {
			return candidate.ID, err
		}
	}
	return "", nil
}
