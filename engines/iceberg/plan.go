package iceberg

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/apache/iceberg-go"

	"lookback/engines/errs"
	"lookback/engines/iceberg/restapi"
)

// The fields of a position delete file.
const (
	deletedPathID     = 2147483546
	deletedPositionID = 2147483545
)

// file is a data or delete file of a snapshot.
type file struct {
	iceberg.DataFile
	sequence int64
	spec     *iceberg.PartitionSpec
	// partition is equal for the files of one partition of one spec.
	partition string
	// deletes, of a data file, are the delete files that apply to it.
	deletes []*file
}

func (f *file) isVector() bool { return f.FileFormat() == iceberg.PuffinFile }

func (f *file) isEquality() bool { return f.ContentType() == iceberg.EntryContentEqDeletes }

// isGlobal is whether the file's deletes apply in every partition.
func (f *file) isGlobal() bool { return f.isEquality() && f.spec.IsUnpartitioned() }

// target is the one data file that a delete file is about, if it says.
func (f *file) target() string {
	if f.ContentType() != iceberg.EntryContentPosDeletes {
		return ""
	}
	if path := f.ReferencedDataFile(); path != nil {
		return *path
	}
	if lowest := f.LowerBoundValues()[deletedPathID]; bytes.Equal(lowest, f.UpperBoundValues()[deletedPathID]) {
		return string(lowest)
	}
	return ""
}

// identity is equal for data files that give the same rows under one schema.
func (f *file) identity() string {
	parts := make([]string, len(f.deletes))
	for i, deletes := range f.deletes {
		parts[i] = deletes.FilePath()
		if offset := deletes.ContentOffset(); offset != nil {
			parts[i] += fmt.Sprint("@", *offset)
		}
	}
	slices.Sort(parts)
	return f.FilePath() + "\x00" + f.partition + "\x00" + strings.Join(parts, "\x00")
}

// plan is the live files of a snapshot. The data files are in an order that never changes.
type plan struct {
	data, deletes []*file
}

func (t table) listManifests(ctx context.Context, snapshot *restapi.Snapshot) ([]iceberg.ManifestFile, error) {
	if snapshot == nil {
		return nil, nil
	}
	if snapshot.ManifestList == "" || snapshot.KeyID != "" {
		return nil, errs.New(errs.Unsupported, "snapshot %s of %q is encrypted or has no manifest list, so Lookback cannot read it; read it with another engine", snapshot.Name(), t.Name)
	}
	var content bytes.Buffer
	if err := t.files.CopyTo(ctx, snapshot.ManifestList, &content); err != nil {
		return nil, err
	}
	manifests, err := iceberg.ReadManifestList(&content)
	return manifests, unreadable(snapshot.ManifestList, err)
}

// entries lists a manifest's live files.
func (t table) entries(ctx context.Context, manifest iceberg.ManifestFile) ([]iceberg.ManifestEntry, error) {
	// Entries inherit from the list that names their manifest.
	key := fmt.Sprint(t.UUID, manifest.FilePath(), manifest.SequenceNum(), manifest.SnapshotID())
	if first := manifest.FirstRowID(); first != nil {
		key += fmt.Sprint(" ", *first)
	}
	if entries, found := t.engine.manifests.Get(key); found {
		return entries, nil
	}
	var content bytes.Buffer
	if err := t.files.CopyTo(ctx, manifest.FilePath(), &content); err != nil {
		return nil, err
	}
	entries, err := iceberg.ReadManifest(manifest, &content, true)
	if err == nil {
		t.engine.manifests.Add(key, entries)
	}
	return entries, unreadable(manifest.FilePath(), err)
}

func unreadable(location string, err error) error {
	if err == nil {
		return nil
	}
	return errs.New(errs.Damaged, "the table's file %q cannot be read (%w); choose another snapshot", location, err)
}

func (t table) plan(ctx context.Context, snapshot *restapi.Snapshot) (plan, error) {
	manifests, err := t.listManifests(ctx, snapshot)
	if err != nil {
		return plan{}, err
	}
	return t.planOf(ctx, manifests)
}

func (t table) planOf(ctx context.Context, manifests []iceberg.ManifestFile) (p plan, err error) {
	entries, err := inParallel(ctx, manifests, t.entries)
	if err != nil {
		return p, err
	}
	for i, manifest := range manifests {
		spec := t.Spec(int(manifest.PartitionSpecID()))
		if spec == nil {
			return p, unreadable(manifest.FilePath(), fmt.Errorf("partition spec %d", manifest.PartitionSpecID()))
		}
		for _, entry := range entries[i] {
			f := &file{DataFile: entry.DataFile(), sequence: entry.SequenceNum(), spec: spec}
			f.partition = partitionKey(spec, f.Partition())
			if f.ContentType() == iceberg.EntryContentData {
				p.data = append(p.data, f)
			} else {
				p.deletes = append(p.deletes, f)
			}
		}
	}
	slices.SortFunc(p.data, func(a, b *file) int {
		return cmp.Or(cmp.Compare(a.sequence, b.sequence), cmp.Compare(a.FilePath(), b.FilePath()))
	})
	p.assignDeletes()
	return p, nil
}

// assignDeletes follows the specification's rules for planning a scan.
func (p plan) assignDeletes() {
	var global []*file
	byTarget := map[string][]*file{}
	byPartition := map[string][]*file{}
	for _, deletes := range p.deletes {
		switch target := deletes.target(); {
		case deletes.isGlobal():
			global = append(global, deletes)
		case target != "":
			byTarget[target] = append(byTarget[target], deletes)
		default:
			byPartition[deletes.partition] = append(byPartition[deletes.partition], deletes)
		}
	}
	for _, data := range p.data {
		for _, deletes := range slices.Concat(global, byTarget[data.FilePath()], byPartition[data.partition]) {
			// An equality delete spares the rows of its own commit.
			if data.sequence < deletes.sequence || data.sequence == deletes.sequence && !deletes.isEquality() {
				data.deletes = append(data.deletes, deletes)
			}
		}
		// A deletion vector has all the positions that older files name.
		if slices.ContainsFunc(data.deletes, (*file).isVector) {
			data.deletes = slices.DeleteFunc(data.deletes, func(f *file) bool { return !f.isVector() && !f.isEquality() })
		}
	}
}

// partitionKey spells a value alike before and after its column was promoted.
func partitionKey(spec *iceberg.PartitionSpec, values map[int]any) string {
	key := fmt.Sprint(spec.ID())
	for _, field := range spec.Fields() {
		value := values[field.FieldID]
		if decimal, isDecimal := value.(iceberg.Decimal); isDecimal {
			value = iceberg.DecimalLiteral(decimal)
		}
		switch reflected := reflect.ValueOf(value); {
		case value == nil:
			key += "/null"
		case reflected.CanInt():
			key += fmt.Sprint("/", reflected.Int())
		case reflected.CanFloat():
			key += fmt.Sprint("/", reflected.Float())
		default:
			key += fmt.Sprintf("/%q", fmt.Sprint(value))
		}
	}
	return key
}

// without leaves out the data files that the other snapshot has too, with the same deletes.
func without(files, others []*file) []*file {
	shared := map[string]int{}
	for _, other := range others {
		shared[other.identity()]++
	}
	var own []*file
	for _, f := range files {
		identity := f.identity()
		if shared[identity]--; shared[identity] < 0 {
			own = append(own, f)
		}
	}
	return own
}
