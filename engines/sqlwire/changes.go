package sqlwire

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"lookback/engines"
	"lookback/engines/errs"
)

const (
	// A change set of up to so many different rows, and bytes, comes with its counts. A larger one is worked out again
	// if it is asked for.
	smallChangeRows  = 10_000
	smallChangeBytes = 64 << 20
	cellBytes        = 24
	// Sending both at once makes one server hold the whole change set, so it is tried only on so many rows of input.
	onePassRows = 5_000_000
)

// Changes has the server net one snapshot against another, and counts what is left.
func (r Reader) Changes(ctx context.Context, table, from, to string, ignore ...string) (engines.ChangeSet, error) {
	before, err := r.resolve(ctx, engines.Ref{Table: table, Snapshot: from})
	if err != nil {
		return engines.ChangeSet{}, err
	}
	after, err := r.resolve(ctx, engines.Ref{Table: table, Snapshot: to})
	if err != nil {
		return engines.ChangeSet{}, err
	}
	if err := canNet(table, before, after); err != nil {
		return engines.ChangeSet{}, err
	}
	if from == to {
		return (&netted{fields: after.Fields}).changeSet(), nil
	}
	layouts, err := r.layouts(ctx, table, from, to)
	if err != nil {
		return engines.ChangeSet{}, err
	}
	read, err := r.leastToRead(ctx, before, after, layouts)
	if err != nil {
		return engines.ChangeSet{}, err
	}
	return r.net(ctx, read, ignore)
}

// net checks the change set against the rows that went into it.
func (r Reader) net(ctx context.Context, read sides, ignore []string) (_ engines.ChangeSet, err error) {
	net := &netted{pool: r.pool, fields: read.after.Fields}
	net.query = withoutIgnored(NetQuery(Part{read.before, -1}, Part{read.after, 1}), read.after, ignore)
	switch rows := read.had + read.has; {
	case rows > onePassRows:
		err = net.count(ctx)
	case rows > 0:
		err = net.countAndKeep(ctx)
	}
	if err == nil && net.added-net.removed != read.has-read.had {
		err = inconsistent()
	}
	return net.changeSet(), err
}

// sides is what is read of two snapshots to compare them, and how many rows that is.
type sides struct {
	before, after Source
	had, has      int64
}

// leastToRead leaves out the files that two snapshots share, where that is sure to be right.
func (r Reader) leastToRead(ctx context.Context, before, after Source, layouts []Layout) (sides, error) {
	files, err := CompareFiles(ctx, r.pool, layouts[0], layouts[1])
	if err != nil {
		return sides{}, err
	}
	if files != nil && files.Shared > 0 {
		gone, added, narrowed, err := files.Narrow(ctx, r.pool, before, after)
		if narrowed || err != nil {
			return sides{gone, added, files.Gone.Rows, files.New.Rows}, err
		}
	}
	had, has, err := countBoth(ctx, r.pool, before, after)
	return sides{before, after, had, has}, err
}

// withoutIgnored drops the rows that differ only in ignored columns. The others keep every value, to be shown.
func withoutIgnored(net string, source Source, ignore []string) string {
	ignored := map[int]bool{}
	for _, name := range ignore {
		if position, err := engines.FindColumn(source.Columns(), name); err == nil {
			ignored[position] = true
		}
	}
	var compared []string
	for position := range source.Fields {
		if !ignored[position] {
			compared = append(compared, Alias(position))
		}
	}
	if len(ignored) == 0 || len(compared) == 0 {
		return net
	}
	return fmt.Sprintf("SELECT %s, lookback_n FROM (SELECT *, SUM(lookback_n) OVER (PARTITION BY %s) AS lookback_compared FROM (%s) AS exact) AS alike"+
		" WHERE lookback_compared <> 0", aliases(source.Fields), strings.Join(compared, ", "), net)
}

func canNet(table string, before, after Source) error {
	if err := SameColumns(table, before, after); err != nil {
		return err
	}
	for i, field := range after.Fields {
		if before.Fields[i].Name != field.Name {
			return errs.New(errs.ColumnsChanged, "the columns of %q are in another order in the two snapshots; compare copies of them instead", table)
		}
		if field.Ungroupable {
			return errs.New(errs.Unsupported, "the server cannot compare the column %q; compare copies of the snapshots instead", field.Name)
		}
	}
	return nil
}

// netted is a change set on a server.
type netted struct {
	pool           *Pool
	fields         []Field
	query          string
	removed, added int64
	// kept has all its rows, if they came with the counts.
	kept [][]engines.Cell
}

const (
	removedSum = "SUM(CASE WHEN lookback_n < 0 THEN -lookback_n ELSE 0 END)"
	addedSum   = "SUM(CASE WHEN lookback_n > 0 THEN lookback_n ELSE 0 END)"
)

func (n *netted) changeSet() engines.ChangeSet {
	return engines.ChangeSet{Columns: columnsOf(n.fields), Removed: n.removed, Added: n.added, Open: n.open, Sample: n.sample}
}

// sample goes by the leading digits of a digest, which both servers write alike. With no key, that is of the whole row.
func (n *netted) sample(ctx context.Context, key []string, oneIn int64) (engines.ChangeSet, error) {
	var texts []string
	for i, field := range n.fields {
		if len(key) == 0 || slices.Contains(key, field.Name) {
			texts = append(texts, "coalesce(CAST("+Alias(i)+" AS STRING), '')", "'|'")
		}
	}
	const digests = 1 << 32
	some := &netted{pool: n.pool, fields: n.fields}
	some.query = fmt.Sprintf("SELECT * FROM (%s) AS whole WHERE md5(concat(%s)) < '%08x'", n.query, strings.Join(texts, ", "), (digests-1)/oneIn)
	err := some.countAndKeep(ctx)
	return some.changeSet(), err
}

func (n *netted) count(ctx context.Context) error {
	result, err := n.pool.Query(ctx, "SELECT "+removedSum+", "+addedSum+" FROM ("+n.query+") AS net")
	for _, row := range result.Rows {
		n.removed, n.added = Int(row[0]), Int(row[1])
	}
	return err
}

// countAndKeep gets the counts on every row of a small change set, and on one row of a large one.
func (n *netted) countAndKeep(ctx context.Context) error {
	rows, err := n.pool.stream(ctx, fmt.Sprintf("SELECT * FROM (SELECT *, %s OVER () AS lookback_removed, %s OVER () AS lookback_added,"+
		" COUNT(*) OVER () AS lookback_rows, ROW_NUMBER() OVER () AS lookback_place FROM (%s) AS net) AS totalled"+
		" WHERE lookback_rows <= %d OR lookback_place = 1", removedSum, addedSum, n.query, smallChangeRows), n.fields)
	if err != nil {
		return err
	}
	defer rows.Close()
	var kept [][]engines.Cell
	var expected, bytes int
	for bytes <= smallChangeBytes && rows.Next() {
		row, totals := rows.Row()[:len(n.fields)+1], rows.Row()[len(n.fields)+1:]
		n.removed, n.added, expected = Int(totals[0]), Int(totals[1]), int(Int(totals[2]))
		kept = append(kept, slices.Clone(row))
		for _, cell := range row {
			bytes += cellBytes + len(cell.Text)
		}
	}
	if len(kept) == expected {
		n.kept = kept
	}
	return rows.Err()
}

func (n *netted) open(ctx context.Context) (engines.Rows, error) {
	if n.kept != nil || n.removed+n.added == 0 {
		return engines.RowsOf(columnsOf(n.fields), n.kept), nil
	}
	rows, err := n.pool.stream(ctx, n.query, n.fields)
	if err != nil {
		return nil, err
	}
	return &changeStream{stream: rows, removed: n.removed, added: n.added}, nil
}

func inconsistent() error {
	return errs.New(errs.Unsupported, "the server's comparison of the snapshots does not add up to their row counts; compare copies of them instead")
}

// changeStream fails at its end if the rows are not those that were counted.
type changeStream struct {
	*stream
	removed, added int64
}

func (c *changeStream) Next() bool {
	if c.ended {
		return false
	}
	if !c.stream.Next() {
		if c.err == nil && (c.removed != 0 || c.added != 0) {
			c.err = inconsistent()
		}
		return false
	}
	weight := Int(c.row[len(c.fields)])
	c.added -= max(weight, 0)
	c.removed += min(weight, 0)
	return true
}
