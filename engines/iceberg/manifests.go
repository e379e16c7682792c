package iceberg

import (
	"bytes"
	"context"
	"fmt"
	"slices"

	"github.com/apache/iceberg-go"

	"lookback/engines"
	"lookback/engines/errs"
)

// manifests gives the new snapshot's: one for the added files, and the current ones, written again if they lose a file.
func (w *write) manifests(ctx context.Context) ([]iceberg.ManifestFile, error) {
	var manifests []iceberg.ManifestFile
	if len(w.added.data) > 0 {
		manifest, err := w.manifest(ctx, w.SpecID, iceberg.ManifestContentData, w.addFiles)
		if err != nil {
			return nil, err
		}
		manifests = append(manifests, manifest)
	}
	current, err := w.listManifests(ctx, w.Current())
	if err != nil {
		return nil, err
	}
	gone := locations(w.removed.data)
	for _, manifest := range current {
		carried, err := w.carry(ctx, manifest, gone)
		if err != nil {
			return nil, err
		}
		if carried != nil {
			manifests = append(manifests, carried)
		}
	}
	return manifests, nil
}

func (w *write) addFiles(writer *iceberg.ManifestWriter) error {
	for _, f := range w.added.data {
		if err := writer.Add(iceberg.NewManifestEntry(iceberg.EntryStatusADDED, &w.snapshotID, nil, nil, f.DataFile)); err != nil {
			return err
		}
	}
	return nil
}

// carry gives a manifest with the files that go marked as deleted, or nil if it has no live file.
func (w *write) carry(ctx context.Context, manifest iceberg.ManifestFile, gone map[string]bool) (iceberg.ManifestFile, error) {
	entries, err := w.entries(ctx, manifest)
	if err != nil || len(entries) == 0 {
		return nil, err
	}
	goes := func(entry iceberg.ManifestEntry) bool {
		f := &file{DataFile: entry.DataFile()}
		return gone[f.FilePath()] || gone[f.target()]
	}
	if !slices.ContainsFunc(entries, goes) {
		return manifest, nil
	}
	return w.manifest(ctx, int(manifest.PartitionSpecID()), manifest.ManifestContent(), func(writer *iceberg.ManifestWriter) error {
		for _, entry := range entries {
			record := writer.Existing
			if goes(entry) {
				record = writer.Delete
			}
			if err := record(entry); err != nil {
				return err
			}
		}
		return nil
	})
}

func (w *write) manifest(ctx context.Context, specID int, kind iceberg.ManifestContent, fill func(*iceberg.ManifestWriter) error) (iceberg.ManifestFile, error) {
	spec := w.Spec(specID)
	var content bytes.Buffer
	writer, err := iceberg.NewManifestWriter(w.FormatVersion, &content, *spec, w.schemaFor(spec), w.snapshotID, iceberg.WithManifestWriterContent(kind))
	if err == nil {
		err = fill(writer)
	}
	if err == nil {
		err = writer.Close()
	}
	if err != nil {
		return nil, errs.New(errs.Unsupported, "a manifest of %q cannot be written (%w), so nothing was changed; change the table with another engine", w.Name, err)
	}
	location := fmt.Sprintf("%s/%s-m0.avro", w.metadataFolder(), engines.NewID())
	manifest, err := writer.ToManifestFile(location, int64(content.Len()))
	if err != nil {
		return nil, err
	}
	return manifest, w.put(ctx, location, &content, int64(content.Len()))
}

// schemaFor gives today's schema or, if a column that a spec goes by was dropped, the last that had them all.
func (t table) schemaFor(spec *iceberg.PartitionSpec) *iceberg.Schema {
	if current := t.Schema(t.SchemaID); hasSources(current, spec) {
		return current
	}
	for _, schema := range slices.Backward(t.Schemas) {
		if hasSources(schema, spec) {
			return schema
		}
	}
	return t.Schema(t.SchemaID)
}

func hasSources(schema *iceberg.Schema, spec *iceberg.PartitionSpec) bool {
	for _, field := range spec.Fields() {
		if _, found := schema.FindFieldByID(field.SourceID()); !found {
			return false
		}
	}
	return true
}
