package iceberg

import (
	"context"
	"strconv"

	"github.com/apache/iceberg-go"

	"lookback/engines"
	"lookback/engines/errs"
	"lookback/engines/iceberg/restapi"
	"lookback/engines/say"
	"lookback/engines/sqlwire"
	"lookback/preview/duck"
)

// Draft is the name of an operation's unfinished table.
func (e *Engine) Draft(operationID string) string { return sqlwire.Cloner{}.Draft(operationID) }

// Sweep drops an operation's draft, and its files where the catalog deletes them.
func (e *Engine) Sweep(ctx context.Context, operationID string) error {
	err := e.catalog.Drop(ctx, e.Draft(operationID), true)
	if errs.Is(err, errs.AccessDenied) || errs.Is(err, errs.Unsupported) {
		err = e.catalog.Drop(ctx, e.Draft(operationID), false) // purging can take a privilege of its own
	}
	if errs.Is(err, errs.NotFound) {
		return nil
	}
	return err
}

// Clone copies a snapshot to a draft, and names that.
func (e *Engine) Clone(ctx context.Context, from engines.Ref, name string) (engines.Cloned, error) {
	operationID := engines.OperationID(ctx)
	ctx = engines.WithOperationID(ctx, operationID)
	notes, err := e.PlanCopy(ctx, from)
	if err != nil {
		return engines.Cloned{}, err
	}
	if err = e.Copy(ctx, from); err == nil {
		err = e.Rename(ctx, e.Draft(operationID), name)
	}
	// While a rename may be under way, dropping the files could empty the renamed table.
	if err != nil && !errs.Is(err, errs.OutcomeUnknown) {
		ctx, cancel := sqlwire.Uncancelled(ctx)
		defer cancel()
		_ = e.Sweep(ctx, operationID) // a draft that stays is hidden, and is swept on the next connection
	}
	return engines.Cloned{Notes: notes}, err
}

// PlanCopy refuses a snapshot that cannot be written exactly.
func (e *Engine) PlanCopy(ctx context.Context, from engines.Ref) ([]say.Sentence, error) {
	t, err := e.load(ctx, from.Table)
	if err != nil {
		return nil, err
	}
	v, err := t.view(from.Snapshot)
	if err != nil {
		return nil, err
	}
	notes := []say.Sentence{say.Text("The new table does not get the old one's properties, sort order, tags or grants.")}
	if !hasSources(v.schema, t.Spec(t.SpecID)) {
		notes = append(notes, say.Text("The new table is not partitioned: the snapshot lacks a column that the old one is partitioned by."))
	}
	return notes, checkWritable(v.schema.Fields())
}

// Copy makes the draft from a snapshot, with its columns and the table's partitioning.
func (e *Engine) Copy(ctx context.Context, from engines.Ref) error {
	j, err := e.begin(ctx, from.Table)
	if err != nil {
		return err
	}
	defer j.close()
	v, err := j.view(from.Snapshot)
	if err != nil {
		return err
	}
	rows, err := j.allRows(ctx, v)
	if err != nil {
		return err
	}
	definition := restapi.Definition{Schema: v.schema, Properties: map[string]string{"format-version": strconv.Itoa(max(2, j.FormatVersion))}}
	if spec := j.Spec(j.SpecID); hasSources(v.schema, spec) {
		definition.Spec = spec
	}
	return e.build(ctx, definition, rows)
}

// build makes the draft, and writes its one snapshot.
func (e *Engine) build(ctx context.Context, definition restapi.Definition, rows duck.Relation) error {
	operationID := engines.OperationID(ctx)
	definition.Name = e.Draft(operationID)
	created, err := e.catalog.Create(ctx, definition)
	if err != nil {
		return err
	}
	j, err := e.tableOf(created).begin()
	if err != nil {
		return err
	}
	defer j.close()
	if err := j.checkMade(definition.Schema); err != nil {
		return err
	}
	_, err = j.replaceFiles(ctx, operationID, nil, rows)
	return err
}

// checkMade refuses a new table whose columns the catalog has changed.
func (t table) checkMade(wanted *iceberg.Schema) error {
	made, err := t.view("")
	if err != nil {
		return err
	}
	columns, err := columnsOf(wanted.Fields())
	if err == nil && !duck.SameColumns(made.columns, columns) {
		err = errs.New(errs.Unsupported, "the catalog gave the new table other columns than it was asked for; restore the snapshot into a local project, or export it")
	}
	return err
}

// CheckRename refuses a table that cannot be seen.
func (e *Engine) CheckRename(ctx context.Context, table string) error {
	_, err := e.load(ctx, table)
	return err
}

// Rename gives a table another name. Its files stay where they are.
func (e *Engine) Rename(ctx context.Context, table, name string) error {
	if sqlwire.IsTemporary(name) {
		return errs.New(errs.BadInput, "%q is the name of an unfinished table; choose another", name)
	}
	before, err := e.load(ctx, table)
	if err != nil {
		return err
	}
	failure := e.catalog.Rename(ctx, table, name)
	if failure == nil {
		return nil
	}
	ctx, cancel := sqlwire.Uncancelled(ctx)
	defer cancel()
	switch named, err := e.load(ctx, name); {
	case err == nil && named.UUID == before.UUID:
		return nil
	case err == nil:
		return errs.New(errs.AlreadyExists, "the server already has a table %q; choose another name", name)
	case restapi.InDoubt(failure):
		return sqlwire.Unknown(failure)
	}
	return failure
}
