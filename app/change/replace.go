package change

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"strings"

	"lookback/app/audit"
	"lookback/app/guard"
	"lookback/app/history"
	"lookback/app/lists"
	"lookback/app/naming"
	"lookback/app/source"
	"lookback/app/workspace"
	"lookback/catalog"
	"lookback/engines"
	"lookback/engines/errs"
	"lookback/engines/say"
)

// ReplaceRequest asks for a table to be built anew from a snapshot of Table. Confirm and Expect are about the table
// that is replaced.
type ReplaceRequest struct {
	Request
	Snapshot string
	// Project and Name are the table to replace, which need not exist. Each defaults to the source's.
	Project, Name string
	// Folder defaults to that table's, or else the source's. "/" is the top.
	Folder string
}

// Replaced is the result of Replace, or of its dry run. Its safety snapshot is the current one of the table set aside.
type Replaced struct {
	Change
	// From is the table that the snapshot is of.
	From string `json:"from_table"`
	// SetAside is the old table's new name, in the same project. It is nil if no table had the name.
	SetAside *string `json:"set_aside"`
	Rows     int64   `json:"rows"`
}

// Replace builds a table from a snapshot, verifies it, and gives it another table's name. That table is renamed, and
// never dropped.
func (s *Service) Replace(ctx context.Context, request ReplaceRequest) (Replaced, error) {
	if err := naming.CheckReason(request.Reason); err != nil {
		return Replaced{}, err
	}
	r := &replacing{workspace: s.Workspace, guard: s.Guard, request: request}
	defer r.origin.close()
	asked := guard.Request{Action: audit.ActionReplace, Table: request.target(), Reason: request.Reason}
	unlock, err := r.open(ctx, asked.Table)
	defer unlock()
	switch {
	case err != nil && request.DryRun:
		return Replaced{}, err
	case err != nil:
		return Replaced{}, s.Guard.RefuseUnopened(ctx, asked, err)
	case request.DryRun:
		return r.plan(ctx)
	}
	r.op = s.Guard.Operation(ctx, audit.ActionReplace, r.target, request.Reason)
	if err := r.op.Finish(ctx, r.run(ctx)); err != nil {
		return r.result, err
	}
	_, _ = s.Workspace.TableIn(ctx, r.target.Source, r.target.Record.Name) // this look only saves the next one some work
	return r.result, nil
}

func (r ReplaceRequest) target() naming.TableRef {
	return naming.TableRef{Project: cmp.Or(r.Project, r.Table.Project), Name: cmp.Or(r.Name, r.Table.Name)}
}

// replacing is one Replace.
type replacing struct {
	workspace *workspace.Workspace
	guard     *guard.Guard
	request   ReplaceRequest
	origin    origin
	// target is the table to replace. Unless it is present, only its record counts.
	target  *history.Table
	present bool

	replacement catalog.Replacement
	op          *guard.Operation
	result      Replaced
}

// open looks at both tables. Except in a dry run, the one to replace stays locked until unlock.
func (r *replacing) open(ctx context.Context, ref naming.TableRef) (unlock func(), err error) {
	unlock = func() {}
	into, err := r.workspace.OpenProject(ctx, ref.Project)
	if err != nil {
		return unlock, err
	}
	record, _, err := r.workspace.FindRecord(ctx, ref.Project, ref.Name)
	if err != nil {
		return unlock, err
	}
	if !r.request.DryRun {
		locked, release, err := r.guard.LockName(ctx, into, record)
		if err != nil {
			return unlock, err
		}
		into, unlock = locked, release
	}
	if err := r.openTarget(ctx, into, record.Name); err != nil {
		return unlock, err
	}
	if ref == r.request.Table && r.present {
		r.origin.table = r.target
		return unlock, nil
	}
	r.origin.table, err = r.workspace.OpenTable(ctx, r.request.Table)
	return unlock, err
}

func (r *replacing) openTarget(ctx context.Context, into *source.Source, name string) (err error) {
	if into.Project.Bundle {
		return into.CheckOnline()
	}
	r.target, err = r.workspace.TableIn(ctx, into, name)
	if !workspace.IsMissingTable(err) {
		r.present = err == nil && !r.target.Record.Gone
		return err
	}
	record, _, err := r.workspace.FindRecord(ctx, into.Project.Name, name)
	r.target = r.workspace.AsLastSeen(into, record)
	return err
}

// check makes every check but the lock's and the confirmation's. A plan and its execution share it.
func (r *replacing) check(ctx context.Context) (err error) {
	t := r.target
	if err := t.Source.CheckOnline(); err != nil {
		return err
	}
	if r.present {
		r.replacement.Old = t.Info
		err = checkReplaceable(ctx, t)
	}
	if err != nil {
		return err
	}
	r.origin.snapshot, err = r.origin.table.Resolve(ctx, r.request.Snapshot)
	if err := cmp.Or(r.checkUnmoved(ctx), err); err != nil {
		return err
	}
	if planned := r.request.Planned; planned != nil && planned.SnapshotID != r.origin.snapshot.ID {
		return errs.New(errs.StaleSnapshot, "the snapshot that was named is no longer the one in the plan, so nothing was changed; look at the plan again")
	}
	if err := r.chooseNames(ctx); err != nil {
		return err
	}
	r.result = Replaced{
		Change: Change{
			Action:            audit.ActionReplace,
			Table:             t.Ref().String(),
			SnapshotID:        r.origin.snapshot.ID,
			CurrentSnapshotID: r.replacement.Old.CurrentID(),
		},
		From: r.origin.table.Ref().String(),
		Rows: r.origin.snapshot.Rows,
	}
	if r.present {
		r.result.SetAside = new(r.replacement.SetAside)
	}
	return nil
}

func checkReplaceable(ctx context.Context, t *history.Table) error {
	if !t.KeepsHistory() {
		return errs.New(errs.Unsupported, "table %q cannot be replaced: %s; restore the snapshot to a new table instead", t.Record.Name, t.Info.NoHistory)
	}
	if builder, onServer := t.Source.Engine.(engines.Builder); onServer {
		return builder.CheckRename(ctx, t.Record.Physical)
	}
	return nil
}

// checkUnmoved refuses a table that is not as its caller saw it.
func (r *replacing) checkUnmoved(ctx context.Context) error {
	t, planned := r.target, r.request.Planned
	moved := planned != nil && planned.CurrentSnapshotID != r.replacement.Old.CurrentID()
	if moved || !r.present && r.request.Expect != "" {
		return movedMeanwhile(t)
	}
	return guard.CheckExpected(ctx, t, r.request.Expect)
}

func movedMeanwhile(t *history.Table) error {
	return errs.New(errs.StaleSnapshot, "table %q was written, made or dropped meanwhile, so nothing was changed; look at its history and the plan again", t.Record.Name)
}

// chooseNames works out the target's record, and the name under which the present table goes on.
func (r *replacing) chooseNames(ctx context.Context) (err error) {
	t, from := r.target, r.origin.table.Record
	if _, err := r.workspace.LiveTables(ctx, t.Source); err != nil {
		return err
	}
	// Some catalogs ignore letter case. A dropped table's record keeps its name too.
	taken := map[string]bool{}
	known := false
	err = t.Catalog.View(ctx, func(tx *catalog.Tx) error {
		for _, record := range tx.Tables(t.Record.Project) {
			taken[strings.ToLower(record.Name)] = true
			taken[strings.ToLower(record.Physical)] = true
		}
		_, known = tx.Table(t.Record.Project, t.Record.Name)
		return workspace.CheckNotSwapping(tx, t.Record)
	})
	if err != nil {
		return err
	}
	if r.present {
		r.replacement.SetAside = freeName(physicalName(t, asideName(t)), taken)
	} else if !known {
		// Other programs know the table by its name, so that is kept to the letter where any server can take it.
		if !plainName.MatchString(t.Record.Name) {
			t.Record.Physical = freeName(physicalName(t, t.Record.Name), taken)
		}
		t.Record.Folder = from.Folder
		t.Record.Key = from.Key
	}
	t.Record.Folder, err = naming.CleanFolder(cmp.Or(r.request.Folder, t.Record.Folder))
	return cmp.Or(err, naming.Check(t.Record.Name))
}

func asideName(t *history.Table) string {
	const room = 30 // for what follows the table's name
	name := []rune(t.Record.Name)
	return string(name[:min(len(name), naming.MaxLength-room)]) + "_set_aside_" + t.Now().Format("20060102")
}

var plainName = regexp.MustCompile(`^[A-Za-z]\w*$`)

// physicalName respells a name for the engine of a table.
func physicalName(beside *history.Table, name string) string {
	if namer, restricts := beside.Source.Engine.(engines.Namer); restricts {
		return namer.PhysicalName(name)
	}
	return name
}

func freeName(wanted string, taken map[string]bool) string {
	name := wanted
	for n := 2; taken[strings.ToLower(name)]; n++ {
		name = fmt.Sprintf("%s_%d", wanted, n)
	}
	return name
}

// admit holds the change to the locks of both projects, as for a restore.
func (r *replacing) admit() error {
	return cmp.Or(r.guard.Admit(audit.ActionReplace, r.target.Source.Project), r.guard.Admit(audit.ActionReplace, r.origin.table.Source.Project))
}

func (r *replacing) run(ctx context.Context) error {
	t, op := r.target, r.op
	if err := r.admit(); err != nil {
		return err
	}
	err := r.check(ctx)
	op.Entry.SnapshotID = r.origin.snapshot.ID
	if err == nil && !r.request.Unattended {
		err = naming.CheckConfirmation(r.request.Confirm, t.Record.Name)
	}
	if err != nil {
		return err
	}
	if err := r.origin.prepare(ctx, t.Source, false); err != nil {
		return err
	}
	r.describeIntent()
	swap := r.swapOnServer
	if t.Source.IsLocal() {
		swap = r.swapInWorkspace
	}
	end, err := swap(ctx)
	switch end {
	case swapped:
		r.describeDone(context.WithoutCancel(ctx))
	case unchanged:
		guard.DropSafety(&op.Entry)
	}
	return err
}

func (r *replacing) describeIntent() {
	op := r.op
	op.Table = r.target.Record
	op.Replacement = &r.replacement
	op.Rows = r.origin.snapshot.Rows
	op.Entry.RowsAfter = new(op.Rows)
	op.Entry.Label = r.replacement.SetAside
	if current := r.replacement.Old.Current; current != nil {
		op.Entry.RowsBefore = new(current.Rows)
		op.Entry.SafetySnapshotID = current.ID
	}
}

func (r *replacing) describeDone(ctx context.Context) {
	result, from := &r.result, r.origin.snapshot
	result.CurrentSnapshotID = r.op.Entry.ResultSnapshotID
	result.SafetySnapshotID = r.op.Entry.SafetySnapshotID
	result.Message = say.Text("Built %s anew from snapshot %s of %s, and verified its %s.", result.Table, from.ShortID(), result.From, say.Rows(from.Rows))
	slipped, note := lookForSlippedWrite(ctx, r.target.Source.Engine, r.replacement)
	result.SlippedIn = slipped
	told := lists.Where([]say.Sentence{r.wayBack(), note}, func(s say.Sentence) bool { return !s.IsZero() })
	result.Notes = append(told, r.origin.notes...)
	r.op.Entry.Detail = say.Join(" ", result.Message, say.Join(" ", told...))
}
