package app

import (
	"bytes"
	"cmp"
	"context"
	"strings"
	"time"

	"lookback/catalog"
	"lookback/engines"
	"lookback/preview/duck"
	"lookback/preview/readfile"
	"lookback/preview/store"
)

// LoadRequest asks for a file to become a local table's next snapshot.
type LoadRequest struct {
	Table TableRef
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
	Options ReadOptions `json:"options"`
	Notes   []string    `json:"notes"`
}

// Load reads a file into a local table, which it makes if need be.
func (a *App) Load(ctx context.Context, request LoadRequest) (Loaded, error) {
	s, err := a.openProject(ctx, request.Table.Project)
	if err == nil {
		err = s.checkLoad(&request)
	}
	if err != nil {
		return Loaded{}, err
	}
	unlock, err := s.lock(ctx, request.Table.Name)
	if err != nil {
		return Loaded{}, err
	}
	defer unlock()
	t, err := s.openTable(ctx, request.Table.Name)
	if engines.Is(err, engines.NotFound) {
		t, err = &table{session: s, record: catalog.Table{Project: s.project.Name, Name: request.Table.Name, Physical: request.Table.Name}}, nil
	}
	if err != nil {
		return Loaded{}, err
	}
	if !request.Recreate || t.info.Current == nil {
		request.Recreate = false
		return t.load(ctx, request, nil)
	}
	op := t.newOperation(ctx, ActionRecreate, "")
	op.Entry.SnapshotID = t.currentID()
	loaded, err := t.load(ctx, request, op)
	return loaded, op.finish(ctx, err, nil)
}

func (s *session) checkLoad(request *LoadRequest) (err error) {
	switch {
	case s.project.Bundle:
		return s.offline
	case !s.stored():
		return engines.Errorf(engines.Unsupported, "project %q is on a server, and Lookback loads files only into local projects; choose a local one", s.project.Name)
	case request.Append && request.Recreate:
		return engines.Errorf(engines.BadInput, "a load can append or recreate, not both; choose one")
	case request.Time.After(s.now()):
		return engines.Errorf(engines.BadInput, "%s is in the future; give the time at which the extract was made", engines.When(request.Time))
	}
	if request.Folder, err = cleanFolder(request.Folder); err != nil {
		return err
	}
	return CheckName(request.Table.Name)
}

// load stores a file and commits it. recreating is the audited operation of a load that starts a new history.
func (t *table) load(ctx context.Context, request LoadRequest, recreating *operation) (Loaded, error) {
	if err := t.checkChangeable(); err != nil {
		return Loaded{}, err
	}
	if recreating != nil {
		if err := checkConfirmation(request.Confirm, t.record.Name); err != nil {
			return Loaded{}, err
		}
	}
	r, err := t.beginReading()
	if err != nil {
		return Loaded{}, err
	}
	defer r.Close()
	var parent *store.Version
	var existing []engines.Column
	if t.info.Current != nil && recreating == nil {
		if parent, err = r.version(ctx, snapshot{Snapshot: *t.info.Current, history: t.record.History}); err != nil {
			return Loaded{}, err
		}
		existing = parent.Columns
	}
	file, memory, err := readFile(ctx, r.work, request, t.record, existing, wholeFile)
	if err != nil {
		return Loaded{}, err
	}
	if request.Key, err = bindKey(file.Relation.Columns, request.Key); err != nil {
		return Loaded{}, err
	}
	version, err := r.storeFile(ctx, parent, file, request.Append)
	if err = file.Verify(ctx, r.work, err); err != nil {
		version.Close()
		return Loaded{}, err
	}
	defer version.Close()
	committed, err := t.commitLoad(ctx, request, memory, version, recreating)
	if err != nil {
		return Loaded{}, err
	}
	loaded := Loaded{
		Table: t.ref().String(), SnapshotID: committed.ID, Rows: version.Rows, DeltaRows: version.Rows, FileRows: file.Rows,
		Columns: version.Columns, Guesses: orEmpty(file.Guesses), Options: memory.Options, Notes: orEmpty(file.Notes),
	}
	if parent != nil {
		loaded.DeltaRows -= parent.Rows
	}
	found := t.afterLoad(ctx, committed, parent != nil && quickToInspect(parent, version))
	if loaded.Notes = append(loaded.Notes, found...); recreating != nil {
		recreating.Entry.Detail = strings.Join(found, " ") // the holds that were lost
	}
	return loaded, nil
}

// storeFile writes the table's next version: the file's rows, after the parent's if they are appended.
func (r *reading) storeFile(ctx context.Context, parent *store.Version, file *readfile.File, appending bool) (*store.Version, error) {
	rows := file.Relation
	if parent == nil || !appending {
		return r.store.Write(ctx, r.work, parent, rows)
	}
	old, err := parent.All()
	if err != nil {
		return nil, err
	}
	columns, err := file.AppendedTo(ctx, r.work, old)
	if err != nil {
		return nil, err
	}
	if duck.SameColumns(columns, parent.Columns) {
		return r.store.Append(ctx, r.work, parent, duck.Bag{Relation: rows.Convert(parent.Columns), Count: file.Rows})
	}
	return r.store.Write(ctx, r.work, nil, duck.Concat(old.InOrder().Convert(columns), rows.Convert(columns)))
}

func (t *table) commitLoad(ctx context.Context, request LoadRequest, memory loadMemory, version *store.Version, recreating *operation) (engines.Snapshot, error) {
	commit := engines.Commit{Table: t.record.Physical, Version: version.ID, Expect: t.currentID(), Operation: "load", Time: request.Time, Recreate: recreating != nil}
	if request.Append {
		commit.Operation = "append"
	}
	if recreating != nil {
		if err := recreating.begin(ctx, nil); err != nil {
			return engines.Snapshot{}, err
		}
		commit.Token = recreating.Token
	}
	remembered := memory.encode()
	// A new table's record comes first, and shows only once the engine has the table.
	err := t.catalog.Update(ctx, func(tx *catalog.Tx) error {
		project, err := findProject(tx, t.project.Name)
		if t.info.Current == nil {
			t.edit(tx, func(record *catalog.Table) {
				record.Key, record.Folder, record.LoadOptions = request.Key, request.Folder, remembered
			})
		}
		return cmp.Or(err, checkUnlocked(project))
	})
	if err != nil {
		return engines.Snapshot{}, err
	}
	committed, err := t.engine.(engines.Stored).Commit(ctx, commit)
	if err != nil || t.info.Current == nil || len(request.Key) == 0 && request.Folder == "" && bytes.Equal(remembered, t.record.LoadOptions) {
		return committed, err
	}
	err = t.catalog.Update(context.WithoutCancel(ctx), func(tx *catalog.Tx) error {
		t.edit(tx, func(record *catalog.Table) {
			record.LoadOptions = remembered
			if record.Folder = cmp.Or(request.Folder, record.Folder); len(request.Key) > 0 {
				record.Key = request.Key
			}
		})
		return nil
	})
	if err != nil {
		err = engines.Errorf(engines.PartialFailure, "the file was loaded, but the table's settings could not be saved (%w); set them again", err)
	}
	return committed, err
}

// afterLoad looks at the table again, and returns notes on what it finds. The load stands whatever happens here.
func (t *table) afterLoad(ctx context.Context, committed engines.Snapshot, inspect bool) (notes []string) {
	earlier := t.record.History
	fresh, err := t.openTable(ctx, t.record.Name)
	if err != nil {
		return nil
	}
	if earlier != "" && fresh.record.History != earlier {
		holds, _ := fresh.holds(ctx)
		for _, hold := range holds {
			if hold.Lost && hold.record.History == earlier {
				notes = append(notes, engines.Say("Hold %q on table %s was lost: %s.", hold.Name, t.ref(), hold.lostBecause))
			}
		}
	}
	if inspect {
		notes, _ = fresh.inspect(ctx, snapshot{Snapshot: committed, history: fresh.record.History, listed: true})
	}
	return notes
}
