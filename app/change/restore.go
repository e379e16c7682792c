package change

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"lookback/app/audit"
	"lookback/app/guard"
	"lookback/app/lists"
	"lookback/app/naming"
	"lookback/app/source"
	"lookback/app/workspace"
	"lookback/catalog"
	"lookback/engines"
	"lookback/engines/errs"
	"lookback/engines/progress"
	"lookback/engines/say"
)

// RestoreRequest asks for a snapshot as a new table.
type RestoreRequest struct {
	Table    naming.TableRef
	Snapshot string
	// Project is where the new table goes. Empty means the source's, or local for a bundle.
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
	Notes []say.Sentence `json:"notes"`
}

// DefaultRestoreName is the name of a restored table that was given none.
func DefaultRestoreName(table, snapshotID string) string {
	suffix := fmt.Sprintf(" (restored %s)", engines.ShortID(snapshotID))
	name := []rune(table)
	return string(name[:min(len(name), naming.MaxLength-len(suffix))]) + suffix
}

// RestoreTargets names the projects that a snapshot can be restored into.
func (s *Service) RestoreTargets(ctx context.Context) (names []string, err error) {
	all, err := catalog.Read(ctx, s.Workspace.Catalog, (*catalog.Tx).Projects)
	for _, project := range all {
		if !project.Bundle {
			names = append(names, project.Name)
		}
	}
	return names, err
}

// Restore copies a snapshot to a new table and leaves the source alone. It never replaces a table, and leaves none
// behind if it fails.
func (s *Service) Restore(ctx context.Context, request RestoreRequest) (Restored, error) {
	if err := naming.CheckReason(request.Reason); err != nil {
		return Restored{}, err
	}
	t, err := s.Workspace.OpenTable(ctx, request.Table)
	if err != nil && !request.DryRun {
		err = s.Guard.RefuseUnopened(ctx, guard.Request{Action: audit.ActionRestore, Table: request.Table, Reason: request.Reason}, err)
	}
	if err != nil {
		return Restored{}, err
	}
	r := &restoring{
		workspace: s.Workspace,
		guard:     s.Guard,
		origin:    origin{table: t},
		op:        s.Guard.Operation(ctx, audit.ActionRestore, t, request.Reason),
	}
	defer r.origin.close()
	err = r.check(ctx, request)
	switch {
	case err != nil && !request.DryRun:
		err = r.op.Finish(ctx, err)
	case err != nil:
	case request.DryRun:
		err = r.checkDestination(ctx, true)
	default:
		err = r.run(ctx)
	}
	return r.result(request.DryRun), err
}

// restoring is one restore to a new table.
type restoring struct {
	workspace *workspace.Workspace
	guard     *guard.Guard
	origin    origin
	into      *source.Source
	// op.Table is the new table.
	op *guard.Operation
}

func (r *restoring) result(dryRun bool) Restored {
	made := r.op.Table
	return Restored{
		Table:      r.op.Entry.NewTable,
		Project:    made.Project,
		Name:       made.Name,
		Folder:     made.Folder,
		Physical:   made.Physical,
		SnapshotID: r.origin.snapshot.ID,
		Rows:       r.origin.snapshot.Rows,
		DryRun:     dryRun,
		Notes:      lists.OrEmpty(r.origin.notes),
	}
}

// check finds the snapshot, and works out the new table's record.
func (r *restoring) check(ctx context.Context, request RestoreRequest) (err error) {
	t := r.origin.table
	if err := r.guard.Admit(audit.ActionRestore, t.Source.Project); err != nil {
		return err
	}
	r.origin.snapshot, err = t.Resolve(ctx, request.Snapshot)
	if err != nil {
		return err
	}
	r.op.Entry.SnapshotID = r.origin.snapshot.ID
	r.op.Rows = r.origin.snapshot.Rows
	made := catalog.Table{
		Project:     cmp.Or(request.Project, t.Record.Project),
		Name:        cmp.Or(request.Name, DefaultRestoreName(t.Record.Name, r.origin.snapshot.ID)),
		Key:         t.Record.Key,
		LoadOptions: t.Record.LoadOptions,
	}
	if t.Source.Project.Bundle {
		made.Project = cmp.Or(request.Project, naming.LocalProject)
	}
	r.into, err = r.workspace.OpenProject(ctx, made.Project)
	if err != nil {
		return err
	}
	made.Folder, err = naming.CleanFolder(cmp.Or(request.Folder, t.Record.Folder))
	if err := cmp.Or(err, naming.Check(made.Name)); err != nil {
		return err
	}
	r.op.Table = made
	r.op.Entry.NewTable = naming.Of(made).String()
	return nil
}

// checkDestination refuses a restore whose name is taken, or whose rows cannot get to where they should go.
func (r *restoring) checkDestination(ctx context.Context, dryRun bool) (err error) {
	if err := r.guard.AdmitLive(audit.ActionRestore, r.into); err != nil {
		return err
	}
	r.op.Table.Physical, err = r.freePhysicalName(ctx)
	if err != nil || r.origin.isListedIn(r.into) {
		return err
	}
	return r.origin.prepare(ctx, r.into, dryRun)
}

// freePhysicalName checks that no table has the new one's display name, and finds it a physical name that no table has.
func (r *restoring) freePhysicalName(ctx context.Context) (string, error) {
	tables, err := r.workspace.LiveTables(ctx, r.into)
	if err != nil {
		return "", err
	}
	name := r.op.Table.Name
	// Some catalogs ignore letter case.
	taken := map[string]bool{}
	for _, t := range tables {
		if t.Record.Name == name || t.Record.Physical == name {
			return "", errs.New(errs.AlreadyExists, "project %q already has a table %q; choose another name, or replace that table", r.into.Project.Name, name)
		}
		taken[strings.ToLower(t.Record.Physical)] = true
	}
	physical, restricts := r.plainPhysicalName()
	if restricts && taken[strings.ToLower(physical)] {
		physical += "_" + r.op.OperationID[:6]
	}
	return physical, nil
}

// plainPhysicalName is the new table's physical name, unless that is taken.
func (r *restoring) plainPhysicalName() (physical string, restricts bool) {
	namer, restricts := r.into.ForChange(r.into.Project).Engine.(engines.Namer)
	if !restricts {
		return r.op.Table.Name, false
	}
	return namer.PhysicalName(r.op.Table.Name), true
}

// run makes the new table under the lock of its name, and records how that ended.
func (r *restoring) run(ctx context.Context) error {
	plain, _ := r.plainPhysicalName()
	r.op.Table.Physical = plain
	into, unlock, err := r.guard.LockName(ctx, r.into, r.op.Table)
	if err != nil {
		return r.op.Finish(ctx, err)
	}
	defer unlock()
	r.into = into
	r.op.AtEnd = func(tx *catalog.Tx, cause error) {
		if cause == nil {
			tx.PutTable(r.op.Table)
			tx.DeleteSweep(r.op.Table.Project, r.op.OperationID)
		}
	}
	if err := r.checkDestination(ctx, false); err != nil {
		return r.op.Finish(ctx, err)
	}
	if r.op.Table.Physical != plain {
		release, err := r.guard.LeaseAlso(ctx, into, r.op.Table.Physical)
		if err != nil {
			return r.op.Finish(ctx, err)
		}
		defer release()
	}
	if err := r.op.Finish(ctx, r.makeTable(ctx)); err != nil {
		return err
	}
	_, _ = r.workspace.TableIn(ctx, into, r.op.Table.Name) // this look only saves the next one some work
	return nil
}

func (r *restoring) makeTable(ctx context.Context) error {
	ctx = engines.WithOperationID(ctx, r.op.OperationID)
	if stored, isLocal := r.into.Engine.(engines.Stored); isLocal {
		return r.intoWorkspace(ctx, stored)
	}
	made := r.op.Table
	sweep := catalog.Sweep{OperationID: r.op.OperationID, Table: made.Name}
	if err := r.op.Begin(ctx, func(tx *catalog.Tx) { tx.PutSweep(made.Project, sweep) }); err != nil {
		return err
	}
	progress.Report(ctx, say.Text("Restoring to %s", made.Name), 0, 0)
	if !r.origin.isListedIn(r.into) {
		return r.upload(ctx)
	}
	cloned, err := r.into.Engine.Clone(ctx, r.origin.table.At(r.origin.snapshot.ID), made.Physical)
	r.origin.notes = cloned.Notes
	return err
}

// upload makes a table on a server from rows on this computer.
func (r *restoring) upload(ctx context.Context) error {
	builder, operationID := r.into.Engine.(engines.Builder), r.op.OperationID
	err := r.origin.build(ctx, r.into.Engine, operationID)
	if err == nil {
		err = builder.Rename(ctx, builder.Draft(operationID), r.op.Table.Physical)
	}
	// While a rename may be under way, dropping the files could empty the renamed table.
	if err != nil && !errs.Is(err, errs.OutcomeUnknown) {
		_ = builder.Sweep(context.WithoutCancel(ctx), operationID) // the next connection sweeps again
	}
	return err
}

// intoWorkspace makes a local table that shares the files of the snapshot, or of its copy.
func (r *restoring) intoWorkspace(ctx context.Context, stored engines.Stored) error {
	// The record comes first, and shows only once the engine has the table.
	if err := r.op.Begin(ctx, func(tx *catalog.Tx) { tx.PutTable(r.op.Table) }); err != nil {
		return err
	}
	_, err := stored.Commit(context.WithoutCancel(ctx), engines.Commit{
		Table:       r.op.Table.Physical,
		Version:     r.origin.version.ID,
		Operation:   "restore",
		OperationID: r.op.OperationID,
	})
	return err
}

// recoverRestore looks for the new table. Its unfinished one has been dropped by now, so it cannot appear later.
func recoverRestore(ctx context.Context, cut guard.Interrupted) (guard.Finding, error) {
	engine, table := cut.Source.Engine, cut.Intent.Table
	made, err := engine.Describe(ctx, table.Physical)
	if workspace.IsMissingTable(err) {
		found := guard.HappenedIf(false)
		found.Final = true
		return found, nil
	}
	if err != nil {
		return guard.Finding{}, err
	}
	rows, err := engine.Count(ctx, engines.Ref{Table: made.Name}, nil)
	if err != nil || rows != cut.Intent.Rows {
		return guard.Undecidable(), err // it may be somebody else's table
	}
	found := guard.HappenedIf(true)
	found.Record = func(tx *catalog.Tx) {
		if _, known := tx.Table(table.Project, table.Name); !known {
			tx.PutTable(table)
		}
	}
	return found, nil
}
