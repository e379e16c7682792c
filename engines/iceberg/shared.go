package iceberg

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/apache/iceberg-go"

	"lookback/engines"
	"lookback/engines/errs"
	"lookback/engines/iceberg/restapi"
	"lookback/engines/sqlwire"
	"lookback/preview/duck"
)

// A record is appended by a commit that requires main to be where the last record was read. The table is the one that
// the StarRocks engine keeps, so that a team can reach a project either way.

// keptShared is how long the shared table keeps its own old snapshots, from which it can be put back.
const keptShared = 7 * 24 * time.Hour

var _ engines.Sharer = (*Engine)(nil)

func sharedSchema() *iceberg.Schema {
	return iceberg.NewSchema(0,
		iceberg.NestedField{ID: 1, Name: "seq", Type: iceberg.PrimitiveTypes.Int64},
		iceberg.NestedField{ID: 2, Name: "chain_hash", Type: iceberg.PrimitiveTypes.String},
		iceberg.NestedField{ID: 3, Name: "body", Type: iceberg.PrimitiveTypes.String})
}

// SharingGrants lists none, since each catalog has its own words for them.
func (e *Engine) SharingGrants(ctx context.Context) (engines.SharingGrants, error) {
	none := engines.SharingGrants{Create: []string{}, Read: []string{}, Write: []string{}}
	if err := e.catalog.CheckNamespace(ctx); err != nil {
		return none, err
	}
	_, err := e.catalog.Now()
	return none, err
}

// CreateShared makes the table, with no snapshot.
func (e *Engine) CreateShared(ctx context.Context) error {
	// Every record is a commit, and each commit leaves a metadata file.
	properties := map[string]string{"format-version": "2", "write.metadata.delete-after-commit.enabled": "true"}
	_, failure := e.catalog.Create(ctx, restapi.Definition{Name: engines.SharedTable, Schema: sharedSchema(), Properties: properties})
	if failure == nil {
		return nil
	}
	// Catalogs differ in how they refuse the loser of a race.
	if _, err := e.load(ctx, engines.SharedTable); err == nil {
		return nil
	}
	return failure
}

// hiddenError is a failure to read a shared table that is there. It must not pass for a project that is not shared.
type hiddenError struct{ error }

func (e hiddenError) Unwrap() error      { return e.error }
func (hiddenError) Is(target error) bool { return target == engines.ErrSharedHidden }

func (e *Engine) beginShared(ctx context.Context) (*job, error) {
	j, err := e.begin(ctx, engines.SharedTable)
	switch {
	case restapi.IsForbidden(err):
		return nil, hiddenError{err}
	case errs.Is(err, errs.NotFound) && !errors.Is(err, engines.ErrNoDatabase):
		return nil, engines.ErrNotShared
	}
	return j, err
}

// ReadShared reads the records from a number on.
func (e *Engine) ReadShared(ctx context.Context, from int64) (page engines.SharedPage, err error) {
	j, err := e.beginShared(ctx)
	if err != nil {
		return page, err
	}
	defer j.close()
	page.Records, err = j.records(ctx, max(from, 1))
	if err == nil && len(page.Records) > 0 {
		page.Now, err = e.catalog.Now()
	}
	if err != nil {
		return engines.SharedPage{}, hiddenError{err}
	}
	return page, nil
}

// sharedFiles gives the shared table's columns and data files.
func (j *job) sharedFiles(ctx context.Context) (view, []*file, error) {
	v, err := j.view("")
	if err != nil {
		return v, nil, err
	}
	if wanted, _ := columnsOf(sharedSchema().Fields()); !duck.SameColumns(v.columns, wanted) {
		return v, nil, errs.New(errs.Damaged, "table %q does not have the columns that Lookback gives it; have it put back, or dropped", j.Name)
	}
	p, err := j.plan(ctx, v.snapshot)
	return v, p.data, err
}

func (j *job) records(ctx context.Context, from int64) ([]engines.SharedRecord, error) {
	v, files, err := j.sharedFiles(ctx)
	if err != nil {
		return nil, err
	}
	files = slices.DeleteFunc(files, func(f *file) bool { return f.endsBefore(v.schema.Field(0), from) })
	rows, err := j.rows(ctx, files, v)
	if err != nil {
		return nil, err
	}
	cells, err := j.work.Cells(ctx, fmt.Sprintf("SELECT c0, c1, c2 FROM (%s) WHERE c0 >= %d ORDER BY c0", rows.SQL, from))
	var records []engines.SharedRecord
	for _, row := range cells {
		records = append(records, engines.SharedRecord{Number: wholeNumber(row[0].Text), Hash: row[1].Text, Body: row[2].Text})
	}
	return records, err
}

// endsBefore is whether the file's manifest shows that a column of longs stays below a number.
func (f *file) endsBefore(field iceberg.NestedField, number int64) bool {
	bound, err := iceberg.LiteralFromBytes(field.Type, f.UpperBoundValues()[field.ID])
	highest, isLong := bound.(iceberg.Int64Literal)
	return err == nil && isLong && int64(highest) < number
}

// AppendShared writes the record to one file with the latest ones, so that a reader has few files to fetch.
func (e *Engine) AppendShared(ctx context.Context, record engines.SharedRecord) error {
	j, err := e.beginShared(ctx)
	if err != nil {
		return err
	}
	defer j.close()
	if err := j.checkNext(ctx, record.Number); err != nil {
		return err
	}
	v, merged, err := j.sharedFiles(ctx)
	if err != nil {
		return err
	}
	tidies := record.Number%sqlwire.TidyEvery == 0
	if !tidies {
		merged = slices.DeleteFunc(merged, func(f *file) bool { return f.Count() >= sqlwire.TidyEvery })
	}
	earlier, err := j.rows(ctx, merged, v)
	if err != nil {
		return err
	}
	row := []engines.Cell{engines.Text(strconv.FormatInt(record.Number, 10)), engines.Text(record.Hash), engines.Text(record.Body)}
	added, err := j.stage(ctx, v.columns, slices.Values([][]engines.Cell{row}))
	if err != nil {
		return err
	}
	_, err = j.replaceFiles(ctx, "", merged, duck.Concat(earlier, added))
	if errs.Is(err, errs.StaleSnapshot) {
		return engines.ErrOvertaken
	}
	if err == nil && tidies {
		j.expireShared(ctx)
	}
	return err
}

// checkNext gives ErrOvertaken unless the last record has the number before this one.
func (j *job) checkNext(ctx context.Context, number int64) error {
	latest, err := j.records(ctx, max(number-1, 1))
	var last int64
	if len(latest) > 0 {
		last = latest[len(latest)-1].Number
	}
	if err == nil && last != number-1 {
		return engines.ErrOvertaken
	}
	return err
}

// expireShared counts back from the snapshot that was current until now, which a colleague may still be reading.
func (j *job) expireShared(ctx context.Context) {
	_ = j.engine.Expire(ctx, j.Name, j.Current().Time().Add(-keptShared)) // it only saves space, and is tried again later
}
