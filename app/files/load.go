package files

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"time"

	"lookback/app/audit"
	"lookback/app/guard"
	"lookback/app/health"
	"lookback/app/history"
	"lookback/app/keep"
	"lookback/app/lists"
	"lookback/app/naming"
	"lookback/app/reading"
	"lookback/app/source"
	"lookback/app/workspace"
	"lookback/catalog"
	"lookback/engines"
	"lookback/engines/errs"
	"lookback/engines/say"
	"lookback/preview/duck"
	"lookback/preview/readfile"
	"lookback/preview/store"
)

// LoadRequest asks for a file to become a local table's next snapshot.
type LoadRequest struct {
	Table naming.TableRef
	Path  string
	// Key and Folder, if given, are saved with the table.
	Key    []string
	Folder string
	// Append adds the file's rows to the table's, instead of replacing them.
	Append bool
	// Recreate starts a new history, and loses the holds on the old one. It needs the table's name as Confirm.
	Recreate bool
	Confirm  string
	// Time dates an old extract. Zero means now.
	Time time.Time
	// Options are remembered for the table's later loads, until one is given as Auto.
	Options ReadOptions
}

// Loaded is the result of a load.
type Loaded struct {
	Table      string           `json:"table"`
	SnapshotID string           `json:"snapshot_id"`
	Rows       int64            `json:"rows"`
	DeltaRows  int64            `json:"delta_rows"`
	FileRows   int64            `json:"file_rows"`
	Columns    []engines.Column `json:"columns"`
	Guesses    []Guess          `json:"guesses"`
	// Options are the overrides that were used, remembered ones included.
	Options ReadOptions    `json:"options"`
	Notes   []say.Sentence `json:"notes"`
}

// Load reads a file into a local table, which it makes if need be.
func (s *Service) Load(ctx context.Context, request LoadRequest) (Loaded, error) {
	into, err := s.checkLoad(ctx, &request)
	if err != nil {
		return Loaded{}, err
	}
	name := request.Table.Name
	into, unlock, err := s.Guard.LockName(ctx, into, catalog.Table{Name: name, Physical: name})
	if err != nil {
		return Loaded{}, err
	}
	defer unlock()
	t, err := s.Workspace.TableIn(ctx, into, name)
	switch {
	case errs.Is(err, errs.NotFound):
		t = s.Workspace.AsLastSeen(into, catalog.Table{Project: into.Project.Name, Name: name, Physical: name})
	case err != nil:
		return Loaded{}, err
	}
	l := &loading{workspace: s.Workspace, guard: s.Guard, request: request, table: t}
	if !request.Recreate || t.Info.Current == nil {
		return l.run(ctx)
	}
	l.recreating = s.Guard.Operation(ctx, audit.ActionRecreate, t, "")
	l.recreating.Entry.SnapshotID = t.Info.CurrentID()
	loaded, err := l.run(ctx)
	return loaded, l.recreating.Finish(ctx, err)
}

// checkLoad opens the project to load into, and cleans the request's folder.
func (s *Service) checkLoad(ctx context.Context, request *LoadRequest) (*source.Source, error) {
	into, err := s.Workspace.OpenProject(ctx, request.Table.Project)
	switch {
	case err != nil:
		return nil, err
	case into.Project.Bundle:
		return nil, into.CheckOnline()
	case !into.IsLocal():
		return nil, errs.New(errs.Unsupported, "project %q is on a server, and Lookback loads files only into local projects; choose a local one", into.Project.Name)
	case request.Append && request.Recreate:
		return nil, errs.New(errs.BadInput, "a load can append or recreate, not both; choose one")
	case request.Time.After(s.Workspace.Now()):
		return nil, errs.New(errs.BadInput, "%s is in the future; give the time at which the extract was made", say.When(request.Time))
	}
	request.Folder, err = naming.CleanFolder(request.Folder)
	return into, cmp.Or(err, naming.Check(request.Table.Name))
}

// loading is one load into a table that is locked.
type loading struct {
	workspace *workspace.Workspace
	guard     *guard.Guard
	request   LoadRequest
	table     *history.Table
	// recreating is the audited operation of a load that starts a new history.
	recreating *guard.Operation
	// parent is the version that the load builds on, if there is one.
	parent   *store.Version
	settings loadSettings
}

func (l *loading) run(ctx context.Context) (Loaded, error) {
	if err := l.check(); err != nil {
		return Loaded{}, err
	}
	r, err := reading.Begin(l.table)
	if err != nil {
		return Loaded{}, err
	}
	defer r.Close()
	file, err := l.read(ctx, r)
	if err != nil {
		return Loaded{}, err
	}
	version, err := l.store(ctx, r.Work, file)
	if err := file.Verify(ctx, r.Work, err); err != nil {
		version.Close()
		return Loaded{}, err
	}
	defer version.Close()
	committed, err := l.commit(ctx, version)
	if err != nil {
		return Loaded{}, err
	}
	loaded := Loaded{
		Table:      l.table.Ref().String(),
		SnapshotID: committed.ID,
		Rows:       version.Rows,
		DeltaRows:  version.Rows,
		FileRows:   file.Rows,
		Columns:    version.Columns,
		Guesses:    lists.OrEmpty(file.Guesses),
		Options:    l.settings.Options,
		Notes:      lists.OrEmpty(slices.Concat(file.Notes, l.lookAgain(ctx, committed, version))),
	}
	if l.parent != nil {
		loaded.DeltaRows -= l.parent.Rows
	}
	return loaded, nil
}

func (l *loading) check() error {
	if err := l.guard.AdmitLive(actionLoad, l.table.Source); err != nil || l.recreating == nil {
		return err
	}
	return naming.CheckConfirmation(l.request.Confirm, l.table.Record.Name)
}

func (l *loading) read(ctx context.Context, r *reading.Reader) (file *readfile.File, err error) {
	t := l.table
	var existing []engines.Column
	if t.Info.Current != nil && l.recreating == nil {
		l.parent, err = r.Version(ctx, history.Snapshot{Snapshot: *t.Info.Current, HistoryID: t.Record.HistoryID})
		if err != nil {
			return nil, err
		}
		existing = l.parent.Columns
	}
	file, l.settings, err = readFile(ctx, r.Work, l.request, t.Record, existing, wholeFile)
	if err != nil {
		return nil, err
	}
	l.request.Key, err = reading.BindKey(file.Relation.Columns, l.request.Key)
	return file, err
}

// store writes the table's next version: the file's rows, after the parent's if they are appended.
func (l *loading) store(ctx context.Context, work *duck.Work, file *readfile.File) (*store.Version, error) {
	into, rows := l.workspace.Store, file.Relation
	if l.parent == nil || !l.request.Append {
		return into.Write(ctx, work, l.parent, rows)
	}
	old, err := l.parent.All()
	if err != nil {
		return nil, err
	}
	columns, err := file.AppendedTo(ctx, work, old)
	if err != nil {
		return nil, err
	}
	if duck.SameColumns(columns, l.parent.Columns) {
		return into.Append(ctx, work, l.parent, duck.Bag{Relation: rows.Convert(l.parent.Columns), Count: file.Rows})
	}
	return into.Write(ctx, work, nil, duck.Concat(old.InOrder().Convert(columns), rows.Convert(columns)))
}

func (l *loading) commit(ctx context.Context, version *store.Version) (committed engines.Snapshot, err error) {
	t := l.table
	isNew := t.Info.Current == nil
	commit := engines.Commit{Table: t.Record.Physical, Version: version.ID, Expect: t.Info.CurrentID(), Operation: "load", Time: l.request.Time}
	if l.request.Append {
		commit.Operation = "append"
	}
	if l.recreating != nil {
		if err := l.recreating.Begin(ctx, nil); err != nil {
			return committed, err
		}
		commit.Recreate = true
		commit.OperationID = l.recreating.OperationID
	}
	// A new table's record comes first, and shows only once the engine has the table.
	err = l.guard.Update(ctx, actionLoad, t.Record.Project, func(tx *catalog.Tx, _ catalog.Project) error {
		if isNew {
			t.Edit(tx, l.startRecord)
		}
		return nil
	})
	if err != nil {
		return committed, err
	}
	committed, err = t.Source.Engine.(engines.Stored).Commit(ctx, commit)
	if err != nil || isNew {
		return committed, err
	}
	return committed, l.saveSettings(context.WithoutCancel(ctx))
}

func (l *loading) startRecord(record *catalog.Table) {
	record.Key = l.request.Key
	record.Folder = l.request.Folder
	record.LoadOptions = l.settings.encode()
}

// saveSettings keeps what the load changed of a table's key, folder and ways of reading.
func (l *loading) saveSettings(ctx context.Context) error {
	t, request, settings := l.table, l.request, l.settings.encode()
	if len(request.Key) == 0 && request.Folder == "" && bytes.Equal(settings, t.Record.LoadOptions) {
		return nil
	}
	err := t.Catalog.Update(ctx, func(tx *catalog.Tx) error {
		t.Edit(tx, func(record *catalog.Table) {
			record.LoadOptions = settings
			record.Folder = cmp.Or(request.Folder, record.Folder)
			if len(request.Key) > 0 {
				record.Key = request.Key
			}
		})
		return nil
	})
	if err != nil {
		return errs.New(errs.PartialFailure, "the file was loaded, but the table's settings could not be saved (%w); set them again", err)
	}
	return nil
}

// lookAgain gives notes on the table after the load, which stands whatever happens here.
func (l *loading) lookAgain(ctx context.Context, committed engines.Snapshot, version *store.Version) (notes []say.Sentence) {
	fresh, err := l.workspace.TableIn(ctx, l.table.Source, l.table.Record.Name)
	switch {
	case err != nil:
	case l.recreating != nil:
		notes = holdsLost(ctx, fresh, l.table.Record.HistoryID)
		l.recreating.Entry.Detail = say.Join(" ", notes...)
	case quickToInspect(l.parent, version):
		// Health may be busy with the table for long, and will then come to this write too.
		ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
		defer cancel()
		notes, _ = health.InspectWrite(ctx, fresh, history.Snapshot{Snapshot: committed, HistoryID: fresh.Record.HistoryID, Listed: true})
	}
	return notes
}

func holdsLost(ctx context.Context, t *history.Table, endedHistoryID string) (notes []say.Sentence) {
	holds, _ := keep.Holds(ctx, t)
	for _, hold := range holds {
		if hold.Lost && hold.Record != nil && hold.Record.HistoryID == endedHistoryID {
			notes = append(notes, keep.LostMessage(t.Ref(), hold))
		}
	}
	return notes
}

// quickInspection is the most bytes of changes that a load inspects by itself.
const quickInspection = 1 << 20

func quickToInspect(parent, version *store.Version) bool {
	if parent != nil && parent.ID == version.ID {
		return true
	}
	parentIsQuick := parent == nil || store.Related(parent, version) || parent.Bytes() <= quickInspection
	return version.OwnBytes() <= quickInspection && parentIsQuick
}

func recoverRecreate(_ context.Context, t *history.Table, intent catalog.Intent) (guard.Finding, error) {
	return guard.HappenedIf(t.Record.HistoryID != intent.Table.HistoryID), nil
}
