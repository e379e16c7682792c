package iceberg

import (
	"context"
	"fmt"
	"slices"

	"lookback/engines"
	"lookback/engines/errs"
	"lookback/engines/say"
	"lookback/preview/duck"
)

// ChangeRows rewrites the files that hold the rows to take out, and adds the others, in one commit.
func (e *Engine) ChangeRows(ctx context.Context, request engines.RowChange) (engines.Written, error) {
	j, err := e.begin(ctx, request.Table)
	if err != nil {
		return engines.Written{}, err
	}
	defer j.close()
	current, err := j.mendable(request)
	if err != nil {
		return engines.Written{}, err
	}
	out, in, err := j.netChange(ctx, current, request)
	if err != nil {
		return engines.Written{}, err
	}
	before, err := j.plan(ctx, current.snapshot)
	if err != nil {
		return engines.Written{}, err
	}
	rewritten, survivors, err := j.takeOut(ctx, before.data, current, out)
	if err != nil {
		return engines.Written{}, err
	}
	if err := j.checkRowsAfter(ctx, current, in.Count-out.Count, request.Rows); err != nil {
		return engines.Written{}, err
	}
	snapshot, err := j.replaceFiles(ctx, request.OperationID, rewritten, duck.Concat(survivors, in.Relation))
	return engines.Written{Snapshot: snapshot.Name()}, err
}

// mendable gives the current snapshot, if it is the expected one and every snapshot of the request has its columns.
func (t table) mendable(request engines.RowChange) (view, error) {
	if err := t.expect(request.Expect); err != nil {
		return view{}, err
	}
	current, err := t.view(request.Expect)
	if err != nil {
		return current, err
	}
	if !sameFields(current.schema, t.Schema(t.SchemaID)) {
		return current, errs.New(errs.ColumnsChanged, "the columns of %q have changed since its current snapshot, so nothing was changed; revert the table, or restore the snapshot to a new one", t.Name)
	}
	for _, selection := range slices.Concat(request.Add, request.Remove) {
		ids := []string{selection.Snapshot}
		if selection.Patch != nil {
			ids = append(ids, selection.Patch.From)
		}
		for _, id := range ids {
			if _, _, err := t.comparable(id, request.Expect); err != nil {
				return current, err
			}
		}
	}
	return current, nil
}

// netChange gives the rows to take out and to put in, without those that would cancel.
func (j *job) netChange(ctx context.Context, current view, request engines.RowChange) (out, in duck.Bag, err error) {
	var sides []duck.Relation
	if request.Swaps() {
		sides, err = j.swapped(ctx, request.Remove[0], request.Add[0])
	} else {
		sides, err = j.unions(ctx, current, request.Remove, request.Add)
	}
	for i := 0; err == nil && i < len(sides); i++ {
		sides[i], err = j.work.Keep(ctx, sides[i])
	}
	if err != nil {
		return out, in, err
	}
	return j.work.Unmatched(ctx, duck.ExactSide(sides[0]), duck.ExactSide(sides[1]))
}

// swapped reads only the files that differ.
func (j *job) swapped(ctx context.Context, remove, add engines.Selection) ([]duck.Relation, error) {
	from, to, err := j.comparable(remove.Snapshot, add.Snapshot)
	if err != nil {
		return nil, err
	}
	sides := make([]duck.Relation, 2)
	sides[0], sides[1], err = j.between(ctx, from, to)
	for i := 0; err == nil && i < len(sides); i++ {
		sides[i], err = j.work.Select(ctx, sides[i], add)
	}
	return sides, err
}

func (j *job) unions(ctx context.Context, current view, sides ...[]engines.Selection) ([]duck.Relation, error) {
	unions := make([]duck.Relation, len(sides))
	for i, selections := range sides {
		var bags []duck.Relation
		for _, selection := range selections {
			rows, err := j.selected(ctx, selection)
			if err != nil {
				return nil, err
			}
			bags = append(bags, rows)
		}
		unions[i] = duck.Concat(duck.Empty(current.columns), bags...)
	}
	return unions, nil
}

// takeOut finds the files that hold some rows, and gives their other rows.
func (j *job) takeOut(ctx context.Context, files []*file, current view, out duck.Bag) (holders []*file, survivors duck.Relation, err error) {
	if out.Count == 0 {
		return nil, duck.Empty(current.columns), nil
	}
	found, err := j.locate(ctx, files, current, out)
	if err != nil {
		return nil, survivors, err
	}
	firsts := firstRowIDs(files)
	starts, err := j.stage(ctx, numberColumns(1), func(yield func([]engines.Cell) bool) {
		for i := 0; i < len(files) && yield(numberCells(firsts[i])); {
			i++
		}
	})
	if err != nil {
		return nil, survivors, err
	}
	// An empty file starts where the next one does, and so the last file of each start is meant.
	places, err := j.work.Ints(ctx, fmt.Sprintf(
		"SELECT DISTINCT place FROM (%s) ASOF JOIN (SELECT c0 AS start, max(rid) AS place FROM (%s) GROUP BY 1) ON rid >= start ORDER BY 1",
		"SELECT rid FROM ("+found.SQL+")", starts.SQL))
	if err != nil {
		return nil, survivors, err
	}
	for _, place := range places {
		holders = append(holders, files[place])
	}
	held, err := j.rows(ctx, holders, current)
	if err != nil {
		return nil, survivors, err
	}
	left, _, err := j.work.Unmatched(ctx, duck.ExactSide(held), duck.ExactSide(out.Relation))
	return holders, left.Relation, err
}

// locate finds one row of the table for each of some.
func (j *job) locate(ctx context.Context, files []*file, current view, wanted duck.Bag) (duck.Bag, error) {
	all, err := j.rows(ctx, files, current)
	if err != nil {
		return duck.Bag{}, err
	}
	found, err := j.work.Find(ctx, all.Resembling(wanted.Relation), wanted.Relation)
	if err == nil && found.Count != wanted.Count {
		err = errs.New(errs.Conflict, "%q lacks %s that the change takes out, so nothing was changed; look at it again", j.Name, say.Rows(wanted.Count-found.Count))
	}
	return found, err
}

func (j *job) checkRowsAfter(ctx context.Context, current view, gained int64, want *int64) error {
	if want == nil {
		return nil
	}
	all, err := j.allRows(ctx, current)
	if err != nil {
		return err
	}
	rows, err := j.work.Count(ctx, all)
	if err == nil && rows+gained != *want {
		err = errs.New(errs.Conflict, "the change would leave %q with %s instead of %s, so nothing was changed; look at it again", j.Name, say.Rows(rows+gained), say.Rows(*want))
	}
	return err
}
