package browse

import (
	"cmp"
	"context"
	"slices"

	"lookback/app/history"
	"lookback/app/naming"
	"lookback/app/reading"
	"lookback/app/source"
	"lookback/app/workspace"
	"lookback/catalog"
	"lookback/engines"
	"lookback/engines/say"
	"lookback/preview/store"
)

// ViewRequest chooses rows to look at.
type ViewRequest struct {
	Table naming.TableRef
	// Snapshot is empty for the live data.
	Snapshot string
	Filters  []engines.Filter
	// Search, if set, keeps the rows that have this text in any column.
	Search string
	Sort   []engines.Sort
	// InKeyOrder sorts by the table's key if there is no Sort, so that a row which changed stays in its place.
	InKeyOrder bool
}

func (r ViewRequest) query() engines.Query {
	query := engines.Query{Filters: r.Filters, Sort: r.Sort}
	if r.Search != "" {
		query.Filters = append(slices.Clip(r.Filters), engines.Search(r.Search))
	}
	return query
}

// ViewInfo describes the rows of a View.
type ViewInfo struct {
	Table string `json:"table"`
	source.Freshness
	// Snapshot is null for a table that has none.
	Snapshot   *history.Brief `json:"snapshot"`
	SnapshotID string         `json:"snapshot_id"`
	// Current is whether the snapshot is the table's current one.
	Current bool             `json:"current"`
	Columns []engines.Column `json:"columns"`
	// TotalRows counts the rows that match the filters.
	TotalRows int64          `json:"total_rows"`
	Notes     []say.Sentence `json:"notes"`
}

// View is a read-only window on one snapshot. It is safe for concurrent use, and must be closed.
type View struct {
	ViewInfo
	// Key is the one that the rows are in the order of, if they are.
	Key []string

	table *history.Table
	query engines.Query
	// The rows come from version, or else from the engine at ref.
	version *store.Version
	ref     engines.Ref
}

// OpenView counts a snapshot's rows, and reads none yet.
func (s *Service) OpenView(ctx context.Context, request ViewRequest) (*View, error) {
	return workspace.Read(ctx, s.Workspace, request.Table, func(t *history.Table) (*View, error) {
		v := &View{
			ViewInfo: ViewInfo{Table: t.Ref().String(), Freshness: t.Freshness(), Current: true, Notes: []say.Sentence{}},
			table:    t,
			query:    request.query(),
			ref:      t.At(""),
		}
		if err := v.open(ctx, request.Snapshot); err != nil {
			v.Close()
			return nil, err
		}
		if request.InKeyOrder && len(request.Sort) == 0 {
			v.sortByKey(ctx)
		}
		return v, nil
	})
}

func (v *View) open(ctx context.Context, name string) error {
	s, err := v.resolve(ctx, name)
	if err != nil {
		return err
	}
	// Live data is read on the server, which may have changed the columns without a snapshot.
	from := v.table.Source
	liveOnServer := name == "" && !from.IsLocal() && !from.IsOffline()
	if s.OnDisk() && !liveOnServer {
		err = v.openOnDisk(ctx, s)
	} else {
		err = v.openOnEngine(ctx, s)
	}
	if err != nil {
		return err
	}
	for _, sort := range v.query.Sort {
		if _, err := engines.FindColumn(v.Columns, sort.Column); err != nil {
			return err
		}
	}
	v.Notes = append(v.Notes, reading.InexactNotes(v.Columns)...)
	return nil
}

func (v *View) resolve(ctx context.Context, name string) (history.Snapshot, error) {
	t := v.table
	if name == "" && t.Info.Current == nil {
		return history.Snapshot{}, nil
	}
	s, err := t.Resolve(ctx, cmp.Or(name, naming.Current))
	v.Snapshot = new(history.BriefOf(s.Snapshot))
	v.SnapshotID = s.ID
	v.Current = s.Listed && s.ID == t.Info.CurrentID()
	if name != "" {
		v.ref.Snapshot = s.ID
	}
	return s, err
}

func (v *View) openOnDisk(ctx context.Context, s history.Snapshot) (err error) {
	v.version, err = reading.OpenVersion(ctx, v.table, s)
	if err != nil {
		return err
	}
	if s.Copy != nil && !s.Copy.Note.IsZero() {
		v.Notes = append(v.Notes, s.Copy.Note)
	}
	v.Columns = v.version.Columns
	v.TotalRows, err = v.version.Count(ctx, v.query.Filters)
	return err
}

func (v *View) openOnEngine(ctx context.Context, s history.Snapshot) error {
	if err := v.table.CheckInReach(s); err != nil {
		return err
	}
	engine := v.table.Source.Engine
	schema, err := engine.Columns(ctx, v.ref)
	if err != nil {
		return err
	}
	v.Columns = schema.Columns
	if !schema.Note.IsZero() && !v.Current {
		v.Notes = append(v.Notes, schema.Note)
	}
	v.TotalRows, err = engine.Count(ctx, v.ref, v.query.Filters)
	if v.ref.Snapshot != "" && len(v.query.Filters) == 0 && v.TotalRows < s.Rows {
		v.Notes = append(v.Notes, say.Text("The server shows this account %s of the snapshot's %s.", say.Number(v.TotalRows), say.Rows(s.Rows)))
	}
	return err
}

// Close lets cleanup have the snapshot's files.
func (v *View) Close() { v.version.Close() }

// Record is the table's record, as the view found it.
func (v *View) Record() catalog.Table { return v.table.Record }
