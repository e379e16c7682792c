package iceberg

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"io"
	"slices"

	"lookback/engines/errs"
	"lookback/engines/iceberg/restapi"
)

// checkNoLateRef looks for a tag or a branch that was placed on an expired snapshot between an earlier look and the
// expiry. The catalog drops it without a word, and only the metadata files in between show it.
func (t table) checkNoLateRef(ctx context.Context, earlier table, expired []*restapi.Snapshot) error {
	for _, version := range slices.Backward(t.Versions) {
		if version.Location == earlier.MetadataLocation {
			break
		}
		refs, err := t.refsIn(ctx, version.Location)
		if err != nil {
			return err
		}
		for name, ref := range refs {
			if slices.ContainsFunc(expired, func(s *restapi.Snapshot) bool { return s.ID == ref.SnapshotID }) {
				return errs.New(errs.Conflict, "somebody placed %q on a snapshot of %q just as that expired, so no file was deleted; to get its rows back, register %q as a table and copy them",
					name, t.Name, version.Location)
			}
		}
	}
	return nil
}

func (t table) refsIn(ctx context.Context, location string) (_ map[string]restapi.Ref, err error) {
	var stored bytes.Buffer
	if err := t.files.CopyTo(ctx, location, &stored); err != nil {
		return nil, err
	}
	var content io.Reader = &stored
	if bytes.HasPrefix(stored.Bytes(), []byte("\x1f\x8b")) {
		if content, err = gzip.NewReader(content); err != nil {
			return nil, unreadable(location, err)
		}
	}
	var metadata struct {
		Refs map[string]restapi.Ref `json:"refs"`
	}
	err = json.NewDecoder(content).Decode(&metadata)
	return metadata.Refs, unreadable(location, err)
}
