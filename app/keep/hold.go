package keep

import (
	"context"
	"fmt"
	"regexp"
	"slices"

	"lookback/app/audit"
	"lookback/app/guard"
	"lookback/app/history"
	"lookback/app/lists"
	"lookback/app/naming"
	"lookback/app/reading"
	"lookback/catalog"
	"lookback/engines"
	"lookback/engines/errs"
	"lookback/engines/say"
)

// HoldRequest asks for a snapshot to be held.
type HoldRequest struct {
	Table naming.TableRef
	// Snapshot is naming.Current for Create Snapshot.
	Snapshot string
	// Name defaults to hold_ and the short id.
	Name   string
	Reason string

	checkpoint bool
}

// Held is a new hold.
type Held struct {
	Table string `json:"table"`
	HoldCost
	// OfferCopy is whether the protection has an end, so that the steward should be offered a copy.
	OfferCopy bool           `json:"offer_copy"`
	Notes     []say.Sentence `json:"notes"`
}

// HoldWarning says what to know before holding a snapshot.
func HoldWarning() say.Sentence {
	return say.Text("A hold keeps its snapshot and every later one, so storage grows until it is released. Replacing the table outright starts a new history, and loses its holds.")
}

// Hold keeps a snapshot and every later one until it is released. It works in a locked project too.
func (s *Service) Hold(ctx context.Context, request HoldRequest) (held Held, err error) {
	var name string
	err = s.Guard.OnTable(ctx, guard.Request{Action: audit.ActionHold, Table: request.Table, Reason: request.Reason}, guard.Steps{
		Run: func(t *history.Table, op *guard.Operation) error {
			if err := planHold(ctx, t, op, request); err != nil {
				return err
			}
			name = op.Hold.Name
			return s.makeHold(ctx, t, op)
		},
		Then: func(t *history.Table) (err error) {
			held, err = readBack(ctx, t, name)
			return err
		},
	})
	return held, err
}

// planHold checks a request, and puts the hold to make in the operation.
func planHold(ctx context.Context, t *history.Table, op *guard.Operation, request HoldRequest) error {
	if request.Name != "" {
		if err := naming.CheckHold(request.Name); err != nil {
			return err
		}
	}
	hold := &catalog.Hold{
		Name:       request.Name,
		HistoryID:  t.Record.HistoryID,
		CreatedAt:  t.Now(),
		Actor:      op.Entry.Actor,
		Checkpoint: request.checkpoint,
	}
	if request.checkpoint && t.NeverWritten() {
		op.Entry.Label = hold.Name
		op.Hold = hold
		return nil
	}
	held, err := t.ResolveListed(ctx, request.Snapshot)
	if err != nil {
		return err
	}
	if hold.Name == "" {
		hold.Name, err = defaultHoldName(ctx, t, held)
	}
	if err != nil {
		return err
	}
	hold.Snapshot = held.ID
	hold.SnapshotTime = held.Time
	hold.Pinned = t.Info.Abilities.Pin
	op.Entry.SnapshotID = held.ID
	op.Entry.Label = hold.Name
	op.Hold = hold
	return checkHold(ctx, t, hold.Name, held)
}

// defaultHoldName passes over the names of colleagues' holds, so that each can hold the same snapshot.
func defaultHoldName(ctx context.Context, t *history.Table, held history.Snapshot) (string, error) {
	return catalog.Read(ctx, t.Catalog, func(tx *catalog.Tx) string {
		name := "hold_" + held.ShortID()
		for n := 2; ; n++ {
			other, taken := tx.Hold(t.Record.Project, t.Record.Name, name)
			if !taken || !recorded(other).isAnothers(ctx, t.Source.Project) {
				return name
			}
			name = fmt.Sprintf("hold_%s_%d", held.ShortID(), n)
		}
	})
}

func checkHold(ctx context.Context, t *history.Table, name string, held history.Snapshot) error {
	if err := checkHidesNoID(ctx, t, name, held); err != nil {
		return err
	}
	if t.Source.IsLocal() {
		if err := reading.VerifyFiles(ctx, t, held); err != nil {
			return errs.New(errs.CodeOf(err), "snapshot %s of table %q cannot be read, so it was not held: %w", held.ShortID(), t.Record.Name, err)
		}
	}
	holds, err := Holds(ctx, t)
	if err != nil {
		return err
	}
	other, taken := lists.Find(holds, func(hold Hold) bool { return hold.Name == name && !hold.Lost })
	if taken {
		return errs.New(errs.AlreadyExists, "snapshot %s of table %q is already named %q; choose another name, or release that one",
			engines.ShortID(other.SnapshotID), t.Record.Name, name)
	}
	_, canRaise := t.Source.Engine.(engines.RetentionRaiser)
	switch abilities := t.Info.Abilities; {
	case abilities.Pin:
	case !abilities.NoRaise.IsZero():
		return cannotProtect(t, abilities.NoRaise)
	case !canRaise:
		return cannotProtect(t, say.Text("it has no tags"))
	}
	return nil
}

var looksLikeID = regexp.MustCompile(`^-?[0-9a-f]{8,}$`)

// checkHidesNoID refuses another snapshot's id as a name. A label is looked up first, so that id would lead here.
func checkHidesNoID(ctx context.Context, t *history.Table, name string, held history.Snapshot) error {
	if !looksLikeID.MatchString(name) {
		return nil
	}
	other, err := t.WithID(ctx, name)
	switch {
	case history.IsMissing(err):
		return nil
	case err == nil && other.ID != held.ID:
		return errs.New(errs.ReservedName, "%q is the id of another snapshot of table %q; choose another name, or hold that snapshot", name, t.Record.Name)
	}
	return err
}

// makeHold pins the snapshot, or where the engine cannot, raises the table's retention.
func (s *Service) makeHold(ctx context.Context, t *history.Table, op *guard.Operation) error {
	hold := op.Hold
	op.AtEnd = func(tx *catalog.Tx, cause error) {
		if cause == nil {
			tx.PutHold(t.Record.Project, t.Record.Name, *hold)
		}
	}
	if hold.Snapshot == "" {
		return nil // there is nothing on the engine to protect
	}
	// The setting to put back is saved before it is changed.
	saveSetting := func(record *catalog.Table) {
		if !hold.Pinned && record.RaisedFrom == nil {
			record.RaisedFrom = new(t.Info.RetentionSetting)
		}
	}
	if err := op.Begin(ctx, func(tx *catalog.Tx) { t.Edit(tx, saveSetting) }); err != nil {
		return err
	}
	ctx = context.WithoutCancel(ctx)
	if hold.Pinned {
		return t.Source.Engine.Pin(ctx, t.At(hold.Snapshot), hold.Name)
	}
	return raiseRetention(ctx, s.Workspace, t, hold)
}

// readBack describes a new hold, so that it claims only what the engine shows.
func readBack(ctx context.Context, t *history.Table, name string) (Held, error) {
	holds, err := Holds(ctx, t)
	if err != nil {
		return Held{}, errs.New(errs.PartialFailure, "hold %q was made, but could not be read back (%w); look at the table's snapshots again", name, err)
	}
	hold, shown := lists.Find(holds, func(hold Hold) bool { return hold.Name == name && hold.Held() })
	if !shown {
		return Held{}, errs.New(errs.Conflict, "the server accepted hold %q but does not show it; look at the table's snapshots again", name)
	}
	held := Held{Table: t.Ref().String(), Notes: []say.Sentence{HoldWarning()}}
	if hold.Protection == ProtectedByRetention {
		held.OfferCopy = true
		held.Notes = say.Distinct(append(held.Notes, t.Info.Abilities.RaiseCaveat))
	}
	held.HoldCost, err = costOf(t, hold)
	return held, err
}

func recoverHold(ctx context.Context, t *history.Table, intent catalog.Intent) (guard.Finding, error) {
	hold := intent.Hold
	if hold.Pinned {
		pinned, err := isPinned(ctx, t, intent.Entry)
		return holdFinding(t, hold, pinned, pinned), err
	}
	hold.Retention = t.Info.Retention
	if t.Info.Retention >= longestRetention {
		return holdFinding(t, hold, true, true), nil
	}
	return guard.HappenedIf(false), lowerRetention(ctx, t)
}

// isPinned is whether the engine has the pin that an entry is about.
func isPinned(ctx context.Context, t *history.Table, entry audit.Entry) (bool, error) {
	_, pins, err := t.Names(ctx)
	isIt := func(pin engines.Pin) bool { return pin.Name == entry.Label && pin.Snapshot == entry.SnapshotID }
	return slices.ContainsFunc(pins, isIt), err
}

// holdFinding also records a hold of this workspace's that the engine still protects.
func holdFinding(t *history.Table, hold *catalog.Hold, happened, protected bool) guard.Finding {
	found := guard.HappenedIf(happened)
	if protected && hold != nil {
		found.Record = func(tx *catalog.Tx) { tx.PutHold(t.Record.Project, t.Record.Name, *hold) }
	}
	return found
}
