package iceberg

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/apache/iceberg-go"

	"lookback/engines"
	"lookback/engines/errs"
	"lookback/engines/iceberg/restapi"
	"lookback/engines/sqlwire"
	"lookback/preview/duck"
)

// write is the making of one snapshot on top of the current one. Nobody sees its files before the commit.
type write struct {
	table
	snapshotID  int64
	operationID string
	// stored has the locations of the files that were written.
	stored         []string
	added, removed plan
}

func (t table) newWrite(operationID string) *write {
	return &write{table: t, snapshotID: 1 + rand.Int64N(math.MaxInt64), operationID: operationID}
}

func (t table) dataFolder() string { return t.folder("write.data.path", "data") }

func (t table) metadataFolder() string { return t.folder("write.metadata.path", "metadata") }

func (t table) folder(property, usual string) string {
	return strings.TrimSuffix(cmp.Or(t.Properties[property], strings.TrimSuffix(t.Location, "/")+"/"+usual), "/")
}

// replaceFiles commits a snapshot in which new files with some rows take the place of some data files.
func (j *job) replaceFiles(ctx context.Context, operationID string, old []*file, rows duck.Relation) (*restapi.Snapshot, error) {
	w := j.newWrite(operationID)
	snapshot, err := j.prepare(ctx, w, old, rows)
	if err == nil {
		err = j.commit(ctx, restapi.NewChange(j.Table).Write(snapshot), func(now table) bool { return now.has(snapshot) })
	}
	if err == nil {
		return snapshot, nil
	}
	// Files are deleted only once the table is seen not to have them.
	if now, lookErr := j.reload(ctx); lookErr == nil && now.Snapshot(w.snapshotID) == nil && !errs.Is(err, errs.OutcomeUnknown) {
		w.discard(ctx)
	}
	return nil, err
}

// prepare writes the snapshot's files, and reads them back as any reader would.
func (j *job) prepare(ctx context.Context, w *write, old []*file, rows duck.Relation) (*restapi.Snapshot, error) {
	before, err := j.plan(ctx, j.Current())
	if err != nil {
		return nil, err
	}
	if rows, err = j.work.Keep(ctx, rows); err != nil {
		return nil, err
	}
	if w.added.data, err = j.writeData(ctx, w, rows); err != nil {
		return nil, err
	}
	kept := before.without(old)
	w.removed = plan{data: old, deletes: without(before.deletes, kept.deletes)}
	manifests, err := w.manifests(ctx)
	if err != nil {
		return nil, err
	}
	snapshot, err := w.snapshot(ctx, manifests, plan{data: slices.Concat(kept.data, w.added.data), deletes: kept.deletes})
	if err != nil {
		return nil, err
	}
	return snapshot, j.verify(ctx, snapshot, kept.data, w.added.data, rows)
}

// without takes out data files, and the delete files that are only about them.
func (p plan) without(data []*file) plan {
	gone := locations(data)
	return plan{
		data:    without(p.data, data),
		deletes: slices.DeleteFunc(slices.Clone(p.deletes), func(f *file) bool { return gone[f.target()] }),
	}
}

func locations(files []*file) map[string]bool {
	set := map[string]bool{}
	for _, f := range files {
		set[f.FilePath()] = true
	}
	return set
}

// verify requires each file to have its partition and its deletes, and the new ones to hold just the rows.
func (j *job) verify(ctx context.Context, snapshot *restapi.Snapshot, kept, added []*file, rows duck.Relation) error {
	wrong := errs.New(errs.Conflict, "the files written for %q do not read back as they should, so nothing was changed; change the table with another engine", j.Name)
	after, err := j.plan(ctx, snapshot)
	if err != nil {
		return err
	}
	meant := slices.Concat(kept, added)
	if len(after.data) != len(meant) || len(without(after.data, meant)) > 0 {
		return wrong
	}
	read, err := j.rows(ctx, added, view{schema: j.Schema(j.SchemaID), columns: rows.Columns})
	if err != nil {
		return err
	}
	unmeant, lost, err := j.work.Unmatched(ctx, duck.ExactSide(read), duck.ExactSide(rows))
	if err == nil && unmeant.Count+lost.Count > 0 {
		return wrong
	}
	return err
}

func (w *write) put(ctx context.Context, location string, content io.Reader, size int64) error {
	w.stored = append(w.stored, location)
	return w.files.Put(ctx, location, content, size)
}

func (w *write) discard(ctx context.Context) {
	ctx, cancel := sqlwire.Uncancelled(ctx)
	defer cancel()
	for _, location := range w.stored {
		_ = w.files.Remove(ctx, location) // no snapshot names one that stays
	}
}

// snapshot writes the list of manifests, which together have the live files.
func (w *write) snapshot(ctx context.Context, manifests []iceberg.ManifestFile, live plan) (*restapi.Snapshot, error) {
	snapshot := &restapi.Snapshot{
		ID:           w.snapshotID,
		Millis:       max(time.Now().UnixMilli(), w.LastUpdated),
		ManifestList: fmt.Sprintf("%s/snap-%d-%s.avro", w.metadataFolder(), w.snapshotID, engines.NewID()),
		Summary:      w.summary(live),
		SchemaID:     new(w.SchemaID),
	}
	if parent := w.Current(); parent != nil {
		snapshot.ParentID = &parent.ID
	}
	var content bytes.Buffer
	list, err := w.newList(&content, snapshot)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(list.AddManifests(manifests), list.Close()); err != nil {
		return nil, err
	}
	if w.FormatVersion >= 3 {
		snapshot.FirstRowID = new(w.NextRowID)
		snapshot.AddedRows = new(*list.NextRowID() - w.NextRowID)
	}
	return snapshot, w.put(ctx, snapshot.ManifestList, &content, int64(content.Len()))
}

func (w *write) newList(out io.Writer, snapshot *restapi.Snapshot) (*iceberg.ManifestListWriter, error) {
	if w.FormatVersion == 1 {
		return iceberg.NewManifestListWriterV1(out, snapshot.ID, snapshot.ParentID)
	}
	snapshot.SequenceNumber = w.LastSequenceNumber + 1
	if w.FormatVersion == 2 {
		return iceberg.NewManifestListWriterV2(out, snapshot.ID, snapshot.SequenceNumber, snapshot.ParentID)
	}
	return iceberg.NewManifestListWriterV3(out, snapshot.ID, snapshot.SequenceNumber, w.NextRowID, snapshot.ParentID)
}
