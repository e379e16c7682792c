package iceberg

import (
	"context"
	"fmt"
	"slices"

	"github.com/apache/iceberg-go"

	"lookback/engines"
	"lookback/engines/errs"
	"lookback/engines/iceberg/restapi"
	"lookback/preview/duck"
)

// difference names a change set, which is worked out once and kept in the engine's cache.
type difference struct {
	engine          *Engine
	table, from, to string
	// key and oneIn, if that is above 1, choose a sample.
	key   []string
	oneIn int64
}

// Changes counts the exact difference between two snapshots, from the files that differ.
func (e *Engine) Changes(ctx context.Context, table, from, to string, _ ...string) (engines.ChangeSet, error) {
	return difference{engine: e, table: table, from: from, to: to}.count(ctx)
}

func (d difference) count(ctx context.Context) (engines.ChangeSet, error) {
	j, err := d.engine.begin(ctx, d.table)
	if err != nil {
		return engines.ChangeSet{}, err
	}
	defer j.close()
	columns, rows, err := d.weighted(ctx, j)
	if err != nil {
		return engines.ChangeSet{}, err
	}
	counts, err := j.work.Ints(ctx, "SELECT count(*) FILTER (weight < 0), count(*) FILTER (weight > 0) FROM "+rows)
	if err != nil {
		return engines.ChangeSet{}, err
	}
	return engines.ChangeSet{Columns: columns, Removed: counts[0], Added: counts[1], Open: d.open, Sample: d.sample}, nil
}

func (d difference) sample(ctx context.Context, key []string, oneIn int64) (engines.ChangeSet, error) {
	d.key = key
	d.oneIn = oneIn
	return d.count(ctx)
}

func (d difference) open(ctx context.Context) (engines.Rows, error) {
	return d.engine.streaming(ctx, d.table, func(j *job) ([]engines.Column, string, error) {
		columns, rows, err := d.weighted(ctx, j)
		return append(slices.Clone(columns), duck.WeightColumn), "SELECT " + duck.Texts(columns) + ", CAST(weight AS VARCHAR) FROM " + rows, err
	})
}

// weighted gives what follows FROM in a query of the differing rows: c0, c1, ... and weight.
func (d difference) weighted(ctx context.Context, j *job) (columns []engines.Column, rows string, err error) {
	from, to, err := j.comparable(d.from, d.to)
	if err != nil {
		return nil, "", err
	}
	key := fmt.Sprint(j.UUID, " ", from.snapshot.Name(), " ", to.snapshot.Name(), " ", from.schema.ID, to.schema.ID)
	path, err := j.cached(key, func(path string) error { return j.writeDifference(ctx, from, to, path) })
	rows = duck.ReadParquet(path)
	if err != nil || d.oneIn <= 1 {
		return to.columns, rows, err
	}
	var values []string
	for i, column := range to.columns {
		if len(d.key) == 0 || slices.Contains(d.key, column.Name) {
			values = append(values, duck.Col(i))
		}
	}
	return to.columns, fmt.Sprintf("%s WHERE %s %% CAST(%d AS UHUGEINT) = 0", rows, duck.Digest(values), d.oneIn), nil
}

func (j *job) writeDifference(ctx context.Context, from, to view, path string) error {
	before, after, err := j.between(ctx, from, to)
	if err != nil {
		return err
	}
	// Where one side has no file of its own, as after an append, nothing can cancel.
	if none := duck.Empty(to.columns).SQL; before.SQL != none && after.SQL != none {
		removed, added, err := j.work.Unmatched(ctx, duck.ExactSide(before), duck.ExactSide(after))
		if err != nil {
			return err
		}
		before = removed.Relation
		after = added.Relation
	}
	query := fmt.Sprintf("SELECT %[1]s, -1 AS weight FROM (%[2]s) UNION ALL SELECT %[1]s, 1 FROM (%[3]s)", duck.Cols(len(to.columns)), before.SQL, after.SQL)
	_, err = j.work.WriteParquet(ctx, query, len(to.columns), path)
	return err
}

// comparable gives two snapshots whose columns have the same names and types.
func (t table) comparable(fromID, toID string) (from, to view, err error) {
	if from, err = t.view(fromID); err != nil {
		return from, to, err
	}
	if to, err = t.view(toID); err == nil && !duck.SameColumns(from.columns, to.columns) {
		err = errs.New(errs.ColumnsChanged, "the two snapshots of table %q have different columns", t.Name)
	}
	return from, to, err
}

// filesOf lists the data files of two snapshots, without those that they share if these read alike.
func (t table) filesOf(ctx context.Context, from, to view, readAlike bool) (earlier, later []*file, err error) {
	lists, err := inParallel(ctx, []*restapi.Snapshot{from.snapshot, to.snapshot}, t.listManifests)
	if err != nil {
		return nil, nil, err
	}
	if readAlike {
		lists[0], lists[1] = unsharedManifests(lists[0], lists[1])
	}
	plans, err := inParallel(ctx, lists, t.planOf)
	earlier, later = plans[0].data, plans[1].data
	if readAlike {
		earlier, later = without(earlier, later), without(later, earlier)
	}
	return earlier, later, err
}

// unsharedManifests leaves out those that both lists have, unless deletes could make their files read differently.
func unsharedManifests(a, b []iceberg.ManifestFile) (onlyA, onlyB []iceberg.ManifestFile) {
	balance := map[string]int{}
	for i, manifest := range slices.Concat(a, b) {
		switch {
		case manifest.ManifestContent() != iceberg.ManifestContentData:
			return a, b
		case i < len(a):
			balance[manifest.FilePath()]++
		default:
			balance[manifest.FilePath()]--
		}
	}
	isShared := func(manifest iceberg.ManifestFile) bool { return balance[manifest.FilePath()] == 0 }
	return slices.DeleteFunc(a, isShared), slices.DeleteFunc(b, isShared)
}

// between reads the files that only one of two snapshots has, or has with other deletes.
func (j *job) between(ctx context.Context, from, to view) (before, after duck.Relation, err error) {
	// A column that was dropped and added again reads differently in a shared file.
	earlier, later, err := j.filesOf(ctx, from, to, sameFields(from.schema, to.schema))
	if err != nil {
		return before, after, err
	}
	if before, err = j.rows(ctx, earlier, from); err != nil {
		return before, after, err
	}
	after, err = j.rows(ctx, later, to)
	return before, after, err
}
