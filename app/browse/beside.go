package browse

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"lookback/app/reading"
	"lookback/engines"
	"lookback/engines/errs"
	"lookback/engines/progress"
	"lookback/engines/say"
	"lookback/preview/diff"
	"lookback/preview/duck"
)

// What follows lets a view be a side of a comparison with something that is not its own table.

// OnDisk is whether the rows are on this computer.
func (v *View) OnDisk() bool { return v.version != nil }

// Bag gives all the rows to a job, in no set order. They are counted, and can be read until the view is closed.
func (v *View) Bag(ctx context.Context, work *duck.Work) (duck.Relation, error) {
	if v.version == nil {
		if err := reading.CheckTransfer(ctx, v.TotalRows); err != nil {
			return duck.Relation{}, err
		}
		return v.fetchAll(ctx, work)
	}
	rows, err := v.version.All()
	if err != nil {
		return rows, err
	}
	return rows.Filter(v.query.Filters)
}

// ChangesTo has a server net these rows against another view's. It gives false if they must be compared here instead.
func (v *View) ChangesTo(ctx context.Context, other *View, work *duck.Work, options diff.Options) (input diff.Input, netted bool, err error) {
	server, canCompare := v.table.Source.Engine.(engines.Comparer)
	if !canCompare || v.OnDisk() && other.OnDisk() || !v.isOnServer() || !other.isOnServer() {
		return input, false, nil
	}
	comparison, err := v.comparisonWith(other, options)
	if err != nil {
		return input, false, err
	}
	progress.Report(ctx, say.Text("Counting changes on the server"), 0, 0)
	changes, err := server.Compare(ctx, other.table.Source.Engine, comparison)
	if reading.CannotCompare(err) {
		return input, false, nil
	}
	if err == nil {
		err = cmp.Or(v.checkAllShown(ctx), other.checkAllShown(ctx), reading.CheckChangeTransfer(ctx, changes))
	}
	if err == nil && changes.Added-changes.Removed != other.TotalRows-v.TotalRows {
		err = errs.New(errs.Conflict, "%s or %s was written while they were compared; try again, or name their snapshots", v.Table, other.Table)
	}
	if err != nil {
		return input, false, err
	}
	removed, added, err := work.StageChanges(ctx, changes)
	input = diff.Input{
		Before:        ownColumns(removed, v.Columns, comparison.Columns, func(pair engines.ColumnPair) int { return pair.Before }),
		After:         ownColumns(added, other.Columns, comparison.Columns, func(pair engines.ColumnPair) int { return pair.After }),
		Sides:         diff.ChangeSets,
		AfterRows:     other.TotalRows,
		SampleIsWhole: max(v.TotalRows, other.TotalRows) <= reading.RemoteSampleRows,
		Sample: func(ctx context.Context) (before, after duck.Relation, err error) {
			before, err = v.sample(ctx, work)
			if err == nil {
				after, err = other.sample(ctx, work)
			}
			return before, after, err
		},
	}
	return input, err == nil, err
}

func (v *View) isOnServer() bool {
	from := v.table.Source
	isListed := v.ref.Snapshot == "" || slices.ContainsFunc(v.table.Listed.Snapshots, func(s engines.Snapshot) bool { return s.ID == v.ref.Snapshot })
	return from.IsServer() && !from.IsOffline() && (!v.OnDisk() || isListed)
}

// checkAllShown refuses a view of which the server hides some rows from this account.
func (v *View) checkAllShown(ctx context.Context) error { return v.CheckRead(ctx, 0, 0, v.TotalRows) }

func (v *View) comparisonWith(other *View, options diff.Options) (engines.Comparison, error) {
	pairs, err := diff.PairColumns(v.Columns, other.Columns, options.Renames)
	comparison := engines.Comparison{
		Before:  engines.Compared{At: v.ref, Filters: v.query.Filters, Columns: v.Columns},
		After:   engines.Compared{At: other.ref, Filters: other.query.Filters, Columns: other.Columns},
		Columns: pairs,
	}
	for _, name := range options.Ignore {
		// The later side's columns come first, in their order. Whoever compares the rows refuses a name that is unknown.
		if position, err := engines.FindColumn(other.Columns, name); err == nil {
			comparison.Ignore = append(comparison.Ignore, position)
		}
	}
	return comparison, err
}

// ownColumns takes rows that have a column for each pair back to one side's columns.
func ownColumns(rows duck.Relation, own []engines.Column, pairs []engines.ColumnPair, position func(engines.ColumnPair) int) duck.Relation {
	values := make([]string, len(own))
	for i, pair := range pairs {
		if at := position(pair); at >= 0 && i < len(rows.Columns) {
			values[at] = duck.ToStored(own[at], duck.ToValue(rows.Columns[i], duck.Col(i))) + " AS " + duck.Col(at)
		}
	}
	return duck.Relation{Columns: own, SQL: "SELECT rid, " + strings.Join(values, ", ") + " FROM (" + rows.SQL + ")"}
}

func (v *View) sample(ctx context.Context, work *duck.Work) (duck.Relation, error) {
	// A sample of a table's first files might have no row that matches.
	rows, err := v.scan(ctx, engines.Query{Filters: v.query.Filters, Limit: reading.RemoteSampleRows, Sample: len(v.query.Filters) == 0})
	if err != nil {
		return duck.Relation{}, err
	}
	return reading.Stage(ctx, v.table, work, rows, min(v.TotalRows, reading.RemoteSampleRows))
}
