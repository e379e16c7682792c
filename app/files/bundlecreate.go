package files

import (
	"context"
	"slices"

	"lookback/app/audit"
	"lookback/app/history"
	"lookback/app/keep"
	"lookback/app/lists"
	"lookback/app/naming"
	"lookback/app/reading"
	"lookback/engines/errs"
	"lookback/engines/say"
	"lookback/preview/bundle"
	"lookback/preview/store"
)

// BundleExtension is the usual end of a bundle's name.
const BundleExtension = bundle.Extension

// BundleRequest asks for some of a table's snapshots in one file.
type BundleRequest struct {
	Table naming.TableRef
	Path  string
	// Snapshots defaults to all; with the server out of reach, to all that have a copy.
	Snapshots []string
}

// Bundled is a bundle that was written.
type Bundled struct {
	File  string `json:"file"`
	Table string `json:"table"`
	// Snapshots come oldest first.
	Snapshots []history.Brief `json:"snapshots"`
	Bytes     int64           `json:"bytes"`
	Notes     []say.Sentence  `json:"notes"`
}

// CreateBundle writes a bundle. A remote snapshot with no copy is pulled first.
func (s *Service) CreateBundle(ctx context.Context, request BundleRequest) (Bundled, error) {
	if s.Workspace.Owns(request.Path) {
		return Bundled{}, errs.New(errs.BadInput, "%s belongs to the workspace; choose another name", request.Path)
	}
	t, err := s.Workspace.OpenTable(ctx, request.Table)
	if err != nil {
		return Bundled{}, err
	}
	chosen, notes, err := snapshotsToBundle(ctx, t, request.Snapshots)
	if err != nil {
		return Bundled{}, err
	}
	if err := writeBundle(ctx, t, chosen, request.Path); err != nil {
		return Bundled{}, err
	}
	return Bundled{
		File:      request.Path,
		Table:     t.Ref().String(),
		Snapshots: lists.Map(chosen, func(s history.Snapshot) history.Brief { return history.BriefOf(s.Snapshot) }),
		Bytes:     sizeOf(request.Path),
		Notes:     lists.OrEmpty(notes),
	}, nil
}

func writeBundle(ctx context.Context, t *history.Table, chosen []history.Snapshot, path string) error {
	holds, err := keep.Holds(ctx, t)
	if err != nil {
		return err
	}
	r, err := reading.Begin(t)
	if err != nil {
		return err
	}
	defer r.Close()
	index := bundle.Index{
		Project:   t.Record.Project,
		Table:     t.Record.Name,
		Key:       t.Record.Key,
		CreatedAt: t.Now(),
		CreatedBy: audit.CallerOf(ctx).Actor,
	}
	var versions []*store.Version
	for _, s := range chosen {
		s, err := keep.OnDisk(ctx, t, s)
		if err != nil {
			return err
		}
		version, err := r.Version(ctx, s)
		if err != nil {
			return err
		}
		versions = append(versions, version)
		index.Snapshots = append(index.Snapshots, bundleEntry(s, holds))
	}
	return bundle.Create(ctx, t.Store.DB(), path, index, versions)
}

func bundleEntry(s history.Snapshot, holds []keep.Hold) bundle.Snapshot {
	entry := bundle.Snapshot{Snapshot: s.Snapshot}
	entry.OperationID = ""
	if s.Copy != nil {
		entry.Inexact = s.Copy.Inexact
		entry.Note = s.Copy.Note
	}
	for _, hold := range holds {
		if hold.SnapshotID == s.ID && !hold.Lost {
			entry.Labels = append(entry.Labels, hold.Name)
		}
	}
	return entry
}

// snapshotsToBundle lists them oldest first, and the current one last.
func snapshotsToBundle(ctx context.Context, t *history.Table, names []string) (chosen []history.Snapshot, notes []say.Sentence, err error) {
	listed, err := t.List(ctx, 0)
	switch {
	case err != nil:
	case len(names) == 0:
		chosen, notes, err = everyReadable(ctx, t)
	default:
		chosen, err = t.ResolveEach(ctx, names)
	}
	// The history settles the order of writes at one instant.
	age := map[string]int{}
	for i, s := range listed {
		age[s.ID] = i - len(listed)
	}
	current := t.Info.CurrentID()
	slices.SortStableFunc(chosen, func(a, b history.Snapshot) int {
		if order := a.Time.Compare(b.Time); order != 0 && a.ID != current && b.ID != current {
			return order
		}
		return age[b.ID] - age[a.ID]
	})
	return chosen, notes, err
}

func everyReadable(ctx context.Context, t *history.Table) (chosen []history.Snapshot, notes []say.Sentence, err error) {
	if err := t.CheckHistory(); err != nil {
		return nil, nil, err
	}
	if err := t.ExamineAll(ctx, t.Listed.Snapshots); err != nil {
		return nil, nil, err
	}
	all, err := t.Locate(ctx, t.Listed.Snapshots...)
	if err != nil {
		return nil, nil, err
	}
	chosen = lists.Where(all, func(s history.Snapshot) bool { return t.CheckInReach(s) == nil })
	if len(chosen) == 0 {
		return nil, nil, t.CheckInReach(history.Snapshot{Snapshot: *t.Info.Current})
	}
	if left := len(all) - len(chosen); left > 0 {
		lacking := say.Plural(int64(left), "%s snapshot", "%s snapshots")
		notes = append(notes, say.Text("The server is out of reach, so the bundle lacks %s with no copy here.", lacking))
	}
	return chosen, notes, nil
}
