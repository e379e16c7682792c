// Package reading gets at the rows of snapshots, wherever they are, at the least cost in rows read and fetched.
// It counts every read against what the snapshot is known to have.
package reading

import (
	"context"

	"lookback/app/history"
	"lookback/catalog"
	"lookback/engines"
	"lookback/preview/diff"
	"lookback/preview/duck"
	"lookback/preview/store"
)

// Reader is one job that reads a table's snapshots. It keeps them open until Close.
type Reader struct {
	Table *history.Table
	Work  *duck.Work

	versions map[string]*store.Version
	releases []func()
}

// Begin starts a job.
func Begin(t *history.Table) (*Reader, error) {
	work, err := t.Store.DB().Begin()
	return &Reader{Table: t, Work: work, versions: map[string]*store.Version{}}, err
}

// Close ends the job, and lets cleanup have the snapshots' files.
func (r *Reader) Close() {
	r.Work.Close()
	for _, version := range r.versions {
		version.Close()
	}
	for _, release := range r.releases {
		release()
	}
}

// OpenVersion opens the rows of a snapshot that is on disk. A cleanup may have moved them since it was resolved.
func OpenVersion(ctx context.Context, t *history.Table, s history.Snapshot) (*store.Version, error) {
	return t.Store.Resolve(ctx, func() (string, error) {
		version, err := catalog.Read(ctx, t.Catalog, func(tx *catalog.Tx) string {
			if kept, found := tx.Copy(s.HistoryID, s.ID); found {
				return kept.Version
			}
			own, _ := tx.Snapshot(s.HistoryID, s.ID)
			return own.Version
		})
		if err == nil && version == "" {
			err = history.Expired(t, s.ID)
		}
		return version, err
	})
}

// VerifyFiles checks a snapshot's files on this computer against their checksums.
func VerifyFiles(ctx context.Context, t *history.Table, s history.Snapshot) error {
	version, err := OpenVersion(ctx, t, s)
	if err != nil {
		return err
	}
	defer version.Close()
	return version.Verify()
}

// Version is OpenVersion for the length of the job.
func (r *Reader) Version(ctx context.Context, s history.Snapshot) (*store.Version, error) {
	if version, open := r.versions[s.ID]; open {
		return version, nil
	}
	version, err := OpenVersion(ctx, r.Table, s)
	if err != nil {
		return nil, err
	}
	r.versions[s.ID] = version
	return version, nil
}

// Versions is Version for two snapshots.
func (r *Reader) Versions(ctx context.Context, from, to history.Snapshot) (earlier, later *store.Version, err error) {
	earlier, err = r.Version(ctx, from)
	if err != nil {
		return nil, nil, err
	}
	later, err = r.Version(ctx, to)
	return earlier, later, err
}

// Whole is every row of a snapshot.
func (r *Reader) Whole(ctx context.Context, s history.Snapshot) (duck.Relation, error) {
	if !s.OnDisk() {
		return r.fetchFirst(ctx, s, 0)
	}
	version, err := r.Version(ctx, s)
	if err != nil {
		return duck.Relation{}, err
	}
	return version.All()
}

// Columns gives a snapshot's columns.
func (r *Reader) Columns(ctx context.Context, s history.Snapshot) ([]engines.Column, error) {
	if err := r.Table.CheckInReach(s); err != nil {
		return nil, err
	}
	if !s.OnDisk() {
		schema, err := r.Table.Source.Engine.Columns(ctx, r.Table.At(s.ID))
		return schema.Columns, err
	}
	version, err := r.Version(ctx, s)
	if err != nil {
		return nil, err
	}
	return version.Columns, nil
}

// Count counts the rows that match, where they are.
func (r *Reader) Count(ctx context.Context, s history.Snapshot, filters []engines.Filter) (int64, error) {
	if !s.OnDisk() {
		return r.Table.Source.Engine.Count(ctx, r.Table.At(s.ID), filters)
	}
	version, err := r.Version(ctx, s)
	if err != nil {
		return 0, err
	}
	return version.Count(ctx, filters)
}

// RemoteSampleRows is how many rows are fetched from a server to suggest a key from.
const RemoteSampleRows = 1000

func fitsInSample(s history.Snapshot) bool {
	if s.OnDisk() {
		return s.Rows <= diff.SampleRows
	}
	return s.Rows <= RemoteSampleRows
}

func (r *Reader) sample(ctx context.Context, s history.Snapshot) (duck.Relation, error) {
	if !s.OnDisk() {
		return r.fetchFirst(ctx, s, RemoteSampleRows)
	}
	version, err := r.Version(ctx, s)
	if err != nil {
		return duck.Relation{}, err
	}
	return version.Head(diff.SampleRows)
}

// SuggestKey gives the key that a diff would suggest from a snapshot's first rows, if any.
func (r *Reader) SuggestKey(ctx context.Context, s history.Snapshot) ([]string, error) {
	sample, err := r.sample(ctx, s)
	if err != nil {
		return nil, err
	}
	none := duck.Empty(sample.Columns)
	input := diff.Input{Before: none, After: none}
	input.Sample = func(context.Context) (before, after duck.Relation, err error) { return none, sample, nil }
	d, err := diff.Compare(ctx, r.Work, input, diff.Options{})
	if err != nil {
		return nil, err
	}
	return d.Key, nil
}
