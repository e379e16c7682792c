package app

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"lookback/catalog"
	"lookback/engines"
)

// RestoreRequest asks for a snapshot as a new table.
type RestoreRequest struct {
	Table    TableRef
	Snapshot string
	// Project is where the new table goes: the source's own project, or a local one. Empty means the source's.
	Project string
	// Name defaults to DefaultRestoreName.
	Name string
	// Folder defaults to the source's. "/" is the top.
	Folder string
	Reason string
	DryRun bool
}

// Restored is a new table.
type Restored struct {
	// Table is the new table, written as on the command line.
	Table      string `json:"table"`
	Project    string `json:"project"`
	Name       string `json:"name"`
	Folder     string `json:"folder"`
	Physical   string `json:"physical_name"`
	SnapshotID string `json:"snapshot_id"`
	Rows       int64  `json:"rows"`
	DryRun     bool   `json:"dry_run"`
	// Notes name what the new table could not carry over.
	Notes []string `json:"notes"`
}

// DefaultRestoreName is the name of a restored table that was given none.
func DefaultRestoreName(table, snapshotID string) string {
	suffix := fmt.Sprintf(" (restored %s)", engines.ShortID(snapshotID))
	name := []rune(table)
	return string(name[:min(len(name), maxNameLength-len(suffix))]) + suffix
}

// Restore copies a snapshot to a new table and leaves the source alone. It never replaces a table, and leaves none
// behind if it fails.
func (a *App) Restore(ctx context.Context, request RestoreRequest) (Restored, error) {
	if err := checkReason(request.Reason); err != nil {
		return Restored{}, err
	}
	source, err := a.openTable(ctx, request.Table)
	if err != nil && !request.DryRun {
		err = a.auditUnopened(ctx, ActionRestore, request.Table, request.Reason, err)
	}
	if err != nil {
		return Restored{}, err
	}
	r := &restoring{source: source, op: source.newOperation(ctx, ActionRestore, request.Reason), unlock: func() {}}
	defer func() { r.unlock() }()
	if err = r.check(ctx, request); request.DryRun {
		return r.result(true), err
	}
	if err == nil {
		err = r.run(ctx)
	}
	err = r.op.finish(ctx, err, func(tx *catalog.Tx) {
		if err == nil {
			tx.PutTable(r.op.Table)
			tx.DeleteSweep(r.op.Table.Project, r.op.Token)
		}
	})
	if err == nil {
		_, _ = r.into.openTable(ctx, r.op.Table.Name) // this look only saves the next one some work
	}
	return r.result(false), err
}

type restoring struct {
	source *table
	from   snapshot
	into   *session
	// op.Table is the new table.
	op     *operation
	unlock func()
	notes  []string
}

func (r *restoring) result(dryRun bool) Restored {
	made := r.op.Table
	return Restored{
		Table: r.op.Entry.NewTable, Project: made.Project, Name: made.Name, Folder: made.Folder, Physical: made.Physical,
		SnapshotID: r.from.ID, Rows: r.from.Rows, DryRun: dryRun, Notes: orEmpty(r.notes),
	}
}

func (r *restoring) check(ctx context.Context, request RestoreRequest) (err error) {
	source := r.source
	if err := checkUnlocked(source.project); err != nil {
		return err
	}
	if r.from, err = source.resolve(ctx, request.Snapshot); err != nil {
		return err
	}
	r.op.Entry.SnapshotID = r.from.ID
	if source.project.Bundle {
		request.Project = cmp.Or(request.Project, LocalProject)
	}
	if r.into, err = source.openProject(ctx, cmp.Or(request.Project, source.project.Name)); err != nil {
		return err
	}
	made := catalog.Table{Project: r.into.project.Name, Name: cmp.Or(request.Name, DefaultRestoreName(source.record.Name, r.from.ID)), Key: source.record.Key}
	made.LoadOptions = source.record.LoadOptions
	if made.Folder, err = cleanFolder(cmp.Or(request.Folder, source.record.Folder)); err != nil {
		return err
	}
	if err := CheckName(made.Name); err != nil {
		return err
	}
	r.op.Entry.NewTable = TableRef{Project: made.Project, Name: made.Name}.String()
	if !request.DryRun {
		unlock, err := r.into.lock(ctx, made.Name)
		if err != nil {
			return err
		}
		r.unlock = unlock
	}
	if err := r.checkRoute(); err != nil {
		return err
	}
	made.Physical, err = r.into.freePhysicalName(ctx, made.Name, r.op.Token)
	r.op.Table, r.op.Rows = made, r.from.Rows
	return err
}

// checkRoute refuses a restore whose rows cannot get from where they are to where they should go.
func (r *restoring) checkRoute() error {
	if err := r.into.checkChangeable(); err != nil {
		return err
	}
	switch {
	case r.into.stored() && !r.from.onDisk() && r.source.offline != nil:
		return r.source.noCopy(r.from)
	case r.into.stored():
	case r.into.project.Name != r.source.project.Name:
		return engines.Errorf(engines.Unsupported, "a snapshot can be restored into its own project or a local one, and %q is neither; choose one of those", r.into.project.Name)
	case !r.from.listed:
		return engines.Errorf(engines.SnapshotExpired, "snapshot %s is no longer on the server, and survives only as a copy; restore it into a local project, such as local/%s",
			r.from.short(), r.source.record.Name)
	}
	return nil
}

// freePhysicalName checks that no table has a display name, and finds a physical name for it that no table has.
func (s *session) freePhysicalName(ctx context.Context, name, token string) (string, error) {
	tables, err := s.tables(ctx)
	if err = cmp.Or(err, s.offline); err != nil {
		return "", err
	}
	// Some catalogs ignore letter case.
	taken := map[string]bool{}
	for _, t := range tables {
		if t.record.Name == name || t.record.Physical == name {
			return "", engines.Errorf(engines.AlreadyExists, "project %q already has a table %q; choose another name", s.project.Name, name)
		}
		taken[strings.ToLower(t.record.Physical)] = true
	}
	namer, restricts := s.engine.(engines.Namer)
	if !restricts {
		return name, nil
	}
	if physical := namer.PhysicalName(name); !taken[strings.ToLower(physical)] {
		return physical, nil
	}
	return namer.PhysicalName(name) + "_" + token[:6], nil
}

func (r *restoring) run(ctx context.Context) error {
	ctx = engines.WithToken(ctx, r.op.Token)
	made := r.op.Table
	if stored, ok := r.into.engine.(engines.Stored); ok {
		return r.intoWorkspace(ctx, stored)
	}
	err := r.op.begin(ctx, func(tx *catalog.Tx) { tx.PutSweep(made.Project, catalog.Sweep{Token: r.op.Token, Table: made.Name}) })
	if err != nil {
		return err
	}
	engines.Report(ctx, engines.Say("Restoring to %s", made.Name), 0, 0)
	cloned, err := r.into.engine.Clone(ctx, r.source.at(r.from.ID), made.Physical)
	r.notes = cloned.Notes
	return err
}

// intoWorkspace makes a local table that shares the files of the snapshot, or of its copy.
func (r *restoring) intoWorkspace(ctx context.Context, stored engines.Stored) (err error) {
	if !r.from.onDisk() {
		if r.from.copy, _, err = r.source.pull(ctx, r.from); err != nil {
			return err
		}
	}
	version, err := r.source.openVersion(ctx, r.from)
	if err != nil {
		return err
	}
	defer version.Close()
	if inexact := inexactColumns(version.Columns); len(inexact) > 0 {
		r.notes = append(r.notes, engines.Say("These columns cannot be read exactly: %s.", engines.QuoteList(inexact, 10)))
	}
	if err := version.Verify(); err != nil {
		return err
	}
	// The record comes first, and shows only once the engine has the table.
	if err := r.op.begin(ctx, func(tx *catalog.Tx) { tx.PutTable(r.op.Table) }); err != nil {
		return err
	}
	_, err = stored.Commit(context.WithoutCancel(ctx), engines.Commit{Table: r.op.Table.Physical, Version: version.ID, Operation: "restore", Token: r.op.Token})
	return err
}

// RestoreCall is a restore as REST and MCP ask for it: in place, unless it names another table.
type RestoreCall struct {
	RevertRequest
	// TargetTable is empty, or the table's own name, for a revert in place.
	TargetTable string
	Folder      string
}

// RestoreOrRevert does what a RestoreCall asks. One of its results is nil.
func (a *App) RestoreOrRevert(ctx context.Context, call RestoreCall) (*Change, *Restored, error) {
	source := call.Table
	if call.TargetTable == "" || call.TargetTable == source.Name || call.TargetTable == source.Project+"/"+source.Name {
		if call.Folder != "" {
			return nil, nil, engines.Errorf(engines.BadInput, "a folder is for a new table, and this would be a revert in place; name a new table, or leave the folder out")
		}
		change, err := a.Revert(ctx, call.RevertRequest)
		return &change, nil, err
	}
	if call.Expect != "" {
		t, err := a.openTable(ctx, source)
		if err != nil {
			return nil, nil, err
		}
		if err := t.checkExpected(ctx, call.Expect, snapshot{Snapshot: engines.Snapshot{ID: t.currentID()}}); err != nil {
			return nil, nil, err
		}
	}
	restored, err := a.Restore(ctx, RestoreRequest{
		Table: source, Snapshot: call.Snapshot, Name: call.TargetTable, Folder: call.Folder, Reason: call.Reason, DryRun: call.DryRun,
	})
	return nil, &restored, err
}
