package keep

import (
	"cmp"
	"context"
	"slices"

	"lookback/app/audit"
	"lookback/app/guard"
	"lookback/app/history"
	"lookback/app/lists"
	"lookback/app/naming"
	"lookback/app/workspace"
	"lookback/catalog"
	"lookback/engines"
	"lookback/engines/errs"
)

// Released is the result of Release.
type Released struct {
	Table      string   `json:"table"`
	SnapshotID string   `json:"snapshot_id"`
	Names      []string `json:"released"`
}

// ReleaseRequest asks for a hold to be released.
type ReleaseRequest struct {
	Table naming.TableRef
	// Name is a hold's label, or a snapshot.
	Name   string
	Reason string
	// Confirm is the hold's name, which it takes to release a colleague's.
	Confirm string
}

// Release is ReleaseHold with no confirmation.
func (s *Service) Release(ctx context.Context, table naming.TableRef, name, reason string) (Released, error) {
	return s.ReleaseHold(ctx, ReleaseRequest{Table: table, Name: name, Reason: reason})
}

// ReleaseHold returns a snapshot to the normal lifecycle. Given a label, it releases that alone. Given a snapshot, it
// releases the caller's holds on it; if there are none, other people's; and if none, its safety pins.
func (s *Service) ReleaseHold(ctx context.Context, asked ReleaseRequest) (Released, error) {
	table, reason := asked.Table, asked.Reason
	if err := naming.CheckReason(reason); err != nil {
		return Released{}, err
	}
	request := guard.Request{Action: audit.ActionRelease, Table: table, Reason: reason}
	t, unlock, err := s.Guard.LockTable(ctx, table)
	if workspace.IsMissingTable(err) {
		return s.releaseOfDroppedTable(ctx, asked, err)
	}
	if err != nil {
		return Released{}, s.Guard.RefuseUnopened(ctx, request, err)
	}
	defer unlock()
	request.Table = t.Ref()
	if err := s.Guard.AdmitLive(request.Action, t.Source); err != nil {
		return Released{}, s.Guard.Refuse(ctx, request, err)
	}
	holds, err := holdsToRelease(ctx, t, asked.Name)
	if err == nil {
		holds, err = confirmed(ctx, t.Source.Project, holds, asked.Confirm)
	}
	if err != nil {
		return Released{}, s.Guard.Refuse(ctx, request, err)
	}
	released := Released{Table: t.Ref().String(), SnapshotID: holds[0].SnapshotID}
	for _, hold := range holds {
		op := s.Guard.Operation(ctx, request.Action, t, reason)
		if err := op.Finish(ctx, release(ctx, t, op, hold)); err != nil {
			return released, err
		}
		released.Names = append(released.Names, hold.Name)
	}
	return released, nil
}

// releaseOfDroppedTable forgets a hold that was lost with its table, or else returns notFound.
func (s *Service) releaseOfDroppedTable(ctx context.Context, request ReleaseRequest, notFound error) (Released, error) {
	table, name, log := request.Table, request.Name, s.Workspace.Audit
	released := Released{Table: table.String()}
	err := s.Workspace.Team.Decide(ctx, table.Project, func(tx *catalog.Tx) error {
		hold, found := tx.Hold(table.Project, table.Name, name)
		if !found {
			return notFound
		}
		project, _ := tx.Project(table.Project)
		if err := cmp.Or(s.Guard.Admit(audit.ActionRelease, project), recorded(hold).checkConfirmed(ctx, project, request.Confirm)); err != nil {
			return err
		}
		tx.DeleteHold(table.Project, table.Name, name)
		entry := log.NewEntry(ctx, audit.ActionRelease, project, table.Name)
		entry.SnapshotID = hold.Snapshot
		entry.Label = hold.Name
		entry.Reason = request.Reason
		log.Done(tx, entry, recorded(hold).whose(ctx, project))
		released.SnapshotID = hold.Snapshot
		released.Names = []string{hold.Name}
		return nil
	})
	return released, err
}

func holdsToRelease(ctx context.Context, t *history.Table, name string) ([]Hold, error) {
	holds, err := Holds(ctx, t)
	if err != nil {
		return nil, err
	}
	if named := lists.Where(holds, func(hold Hold) bool { return hold.Name == name }); len(named) > 0 {
		return named, nil
	}
	// A lost hold's snapshot can no longer be resolved, so its id is looked for among the holds first.
	id := name
	onIt := func(hold Hold) bool { return hold.SnapshotID == id || engines.ShortID(hold.SnapshotID) == id }
	if id == "" || !slices.ContainsFunc(holds, onIt) {
		found, err := t.Resolve(ctx, name)
		if err != nil {
			return nil, err
		}
		id = found.ID
	}
	all := lists.Where(holds, onIt)
	peoples := lists.Where(all, func(hold Hold) bool { return !hold.Safety })
	ours := lists.Where(peoples, func(hold Hold) bool { return hold.Record != nil && !hold.isAnothers(ctx, t.Source.Project) })
	for _, chosen := range [][]Hold{ours, peoples, all} {
		if len(chosen) > 0 {
			return chosen, nil
		}
	}
	return nil, errs.New(errs.NotFound, "snapshot %s of table %q is not held, so there is nothing to release", engines.ShortID(id), t.Record.Name)
}

// release forgets a hold and then ends its protection, and brings the record back if that fails.
func release(ctx context.Context, t *history.Table, op *guard.Operation, hold Hold) error {
	project, table := t.Record.Project, t.Record.Name
	op.Entry.SnapshotID = hold.SnapshotID
	op.Entry.Label = hold.Name
	op.Entry.Detail = hold.whose(ctx, t.Source.Project)
	op.Hold = hold.Record
	dropPin := func(record *catalog.Table) {
		record.Pins = slices.DeleteFunc(record.Pins, func(pin engines.Pin) bool { return pin.Name == hold.Name })
	}
	op.AtEnd = func(tx *catalog.Tx, cause error) {
		switch {
		case cause == nil:
			t.Edit(tx, dropPin)
		case op.Begun() && hold.Record != nil && !errs.Is(cause, errs.OutcomeUnknown):
			tx.PutHold(project, table, *hold.Record)
		}
	}
	err := op.Begin(ctx, func(tx *catalog.Tx) {
		if hold.Record != nil {
			tx.DeleteHold(project, table, hold.Name)
		}
	})
	if err != nil {
		return err
	}
	ctx = context.WithoutCancel(ctx)
	if hold.Pinned {
		return t.Source.Engine.Unpin(ctx, t.Record.Physical, hold.Name)
	}
	return lowerRetention(ctx, t)
}

func recoverRelease(ctx context.Context, t *history.Table, intent catalog.Intent) (guard.Finding, error) {
	pinned, err := isPinned(ctx, t, intent.Entry)
	if err == nil && !pinned && intent.Hold != nil && !intent.Hold.Pinned {
		err = lowerRetention(ctx, t)
	}
	return holdFinding(t, intent.Hold, !pinned, pinned), err
}
