package iceberg

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/apache/iceberg-go"

	"lookback/engines/errs"
	"lookback/engines/iceberg/restapi"
	"lookback/engines/iceberg/storage"
	"lookback/engines/say"
	"lookback/engines/sqlwire"
)

func (t table) cleanupRisk() say.Sentence {
	if enabled, set := t.Properties["gc.enabled"]; set && !strings.EqualFold(enabled, "true") {
		return say.Text("its property gc.enabled is off, which says that other tables may need its files")
	}
	for _, name := range slices.Sorted(maps.Keys(t.Refs)) {
		if t.Refs[name].MaxSnapshotAge > 0 {
			return say.Text("its branch %q has a snapshot age of its own, which would override the cut; remove that setting first", name)
		}
	}
	return say.Sentence{}
}

// Expire removes the snapshots before the cut that no ref needs, and then the files that only they had.
func (e *Engine) Expire(ctx context.Context, name string, cut time.Time) error {
	return e.retrying(ctx, name, func(t table) error {
		if risk := t.cleanupRisk(); !risk.IsZero() {
			return sqlwire.Refusal(name, risk)
		}
		expired := t.expiredBy(cut)
		if len(expired) == 0 {
			return nil
		}
		// Nothing slow comes between the look and the commit, which cannot require that there is no new tag.
		change := restapi.NewChange(t.Table)
		for ref := range t.Refs {
			change.RequireRef(ref)
		}
		for _, snapshot := range expired {
			change.RemoveSnapshot(snapshot.ID)
		}
		if err := t.commit(ctx, change, func(now table) bool { return !slices.ContainsFunc(expired, now.has) }); err != nil {
			return err
		}
		err := t.deleteFilesOf(ctx, expired)
		if err == nil || errs.Is(err, errs.Conflict) {
			return err
		}
		return errs.New(errs.PartialFailure, "the snapshots of %q have expired, but not all of their files were deleted (%w); another engine's removal of orphan files will free them", name, err)
	})
}

func (t table) has(snapshot *restapi.Snapshot) bool { return t.Snapshot(snapshot.ID) != nil }

// expiredBy spares each ref's snapshot, and as many of a branch's as it or the table asks to keep.
func (t table) expiredBy(cut time.Time) (expired []*restapi.Snapshot) {
	kept := map[int64]bool{}
	for _, ref := range t.Refs {
		count := int64(1)
		if !ref.IsTag() {
			count = max(count, cmp.Or(ref.MinSnapshots, wholeNumber(t.Properties["history.expire.min-snapshots-to-keep"])))
		}
		for s := t.Snapshot(ref.SnapshotID); s != nil && count > 0; s = t.Parent(s) {
			kept[s.ID] = true
			count--
		}
	}
	for _, snapshot := range t.Snapshots {
		if !kept[snapshot.ID] && snapshot.Time().Before(cut) {
			expired = append(expired, snapshot)
		}
	}
	return expired
}

// deleteFilesOf goes by what every remaining snapshot reaches, and never by what the expired ones say they removed.
func (t table) deleteFilesOf(ctx context.Context, expired []*restapi.Snapshot) error {
	unneeded, err := t.reachable(ctx, expired)
	if err != nil {
		return err
	}
	now, err := t.reload(ctx)
	if err != nil {
		return err
	}
	if err := now.checkNoLateRef(ctx, t, expired); err != nil {
		return err
	}
	needed, err := now.reachable(ctx, now.Snapshots)
	if err != nil {
		return err
	}
	maps.DeleteFunc(unneeded, func(identity, location string) bool { return needed[identity] != "" || !now.owns(location) })
	_, err = inParallel(ctx, slices.Collect(maps.Values(unneeded)), func(ctx context.Context, location string) (struct{}, error) {
		return struct{}{}, now.files.Remove(ctx, location)
	})
	return err
}

// owns is false for a file that was imported from elsewhere, which may be somebody else's too.
func (t table) owns(location string) bool {
	return storage.IsWithin(location, t.Location) || storage.IsWithin(location, t.dataFolder()) || storage.IsWithin(location, t.metadataFolder())
}

// reachable gives the locations of the files that some snapshots need, by their identities.
func (t table) reachable(ctx context.Context, snapshots []*restapi.Snapshot) (map[string]string, error) {
	files := map[string]string{}
	add := func(location string) (isNew bool) {
		identity := storage.Identity(location)
		isNew = files[identity] == ""
		files[identity] = location
		return isNew
	}
	for _, snapshot := range snapshots {
		manifests, err := t.listManifests(ctx, snapshot)
		if err != nil {
			return nil, err
		}
		add(snapshot.ManifestList)
		manifests = slices.DeleteFunc(manifests, func(manifest iceberg.ManifestFile) bool { return !add(manifest.FilePath()) })
		entries, err := inParallel(ctx, manifests, t.entries)
		if err != nil {
			return nil, err
		}
		for _, entry := range slices.Concat(entries...) {
			add(entry.DataFile().FilePath())
		}
	}
	return files, nil
}
