package ask

import (
	"context"
	"slices"

	"lookback/app/browse"
	"lookback/app/files"
	"lookback/app/reading"
	"lookback/engines"
	"lookback/preview/diff"
	"lookback/preview/duck"
	"lookback/preview/readfile"
)

// CompareRequest names any two sides, the earlier first.
type CompareRequest struct {
	Before, After Side
	// Read applies to the sides that are files.
	Read files.ReadOptions
	browse.DiffOptions
	// ReadAtOnce is as for files.CompareRequest.
	ReadAtOnce bool
}

// Compare diffs two sides, and stores nothing.
func (s *Service) Compare(ctx context.Context, request CompareRequest) (*browse.Diff, error) {
	before, after := request.Before, request.After
	if before.IsFile() && after.IsFile() {
		return s.Files.OpenComparison(ctx, files.CompareRequest{
			Before: before.Path, After: after.Path, Read: request.Read, DiffOptions: request.DiffOptions, ReadAtOnce: request.ReadAtOnce,
		})
	}
	work, err := s.Workspace.DB.Begin()
	if err != nil {
		return nil, err
	}
	c := &comparison{Service: s, request: request, work: work, options: request.Options(), about: browse.DiffSides{Sides: make([]browse.Side, 2)}}
	compared, err := c.run(ctx)
	if err != nil {
		c.close()
	}
	return compared, err
}

// comparison is of two sides, of which at least one is a table.
type comparison struct {
	*Service
	request CompareRequest
	options diff.Options
	work    *duck.Work
	// views is nil for a file.
	views [2]*browse.View
	about browse.DiffSides
}

func (c *comparison) sides() [2]Side { return [2]Side{c.request.Before, c.request.After} }

func (c *comparison) close() {
	c.work.Close()
	for _, view := range c.views {
		if view != nil {
			view.Close()
		}
	}
}

func (c *comparison) run(ctx context.Context) (*browse.Diff, error) {
	if err := c.openTables(ctx); err != nil {
		return nil, err
	}
	if c.isOfOneTable() {
		return c.diffSnapshots(ctx)
	}
	input, err := c.input(ctx)
	if err != nil {
		return nil, err
	}
	c.options.AlikeTypes = true
	compared, err := diff.Compare(ctx, c.work, input, c.options)
	if err == nil && len(c.about.Files) > 0 && !c.request.ReadAtOnce {
		err = compared.Keep(ctx)
	}
	if err != nil {
		return nil, err
	}
	return browse.NewDiff(compared, c.about, c.close), nil
}

func (c *comparison) openTables(ctx context.Context) (err error) {
	filters := [2][]engines.Filter{c.options.WhereBefore(), c.options.Where}
	if before, after := c.request.Before, c.request.After; before.Table == after.Table && before.Snapshot != after.Snapshot {
		filters = [2][]engines.Filter{} // the diff of two snapshots filters for itself, and knows of renamed columns
	}
	for i, side := range c.sides() {
		if side.IsFile() {
			continue
		}
		if c.views[i], err = c.open(ctx, side, filters[i]); err != nil {
			return err
		}
		c.about.Sides[i] = describe(c.views[i])
		if key := c.views[i].Record().Key; len(key) > 0 {
			c.options.SavedKey = key
		}
	}
	c.about.Freshness = stalest(c.about.Sides)
	return nil
}

// isOfOneTable is whether the sides are two snapshots of a table, whose diff costs only what changed.
func (c *comparison) isOfOneTable() bool {
	before, after := c.views[0], c.views[1]
	return before != nil && after != nil && before.Table == after.Table && before.Snapshot != nil && after.Snapshot != nil
}

func (c *comparison) diffSnapshots(ctx context.Context) (*browse.Diff, error) {
	compared, err := c.Browse.OpenDiff(ctx, browse.DiffRequest{
		Table: c.request.After.Table, From: c.views[0].SnapshotID, To: c.views[1].SnapshotID, DiffOptions: c.request.DiffOptions,
	})
	if err != nil {
		return nil, err
	}
	compared.DiffSides.Sides = c.about.Sides
	c.close()
	return compared, nil
}

func (c *comparison) input(ctx context.Context) (input diff.Input, err error) {
	if c.views[0] != nil && c.views[1] != nil {
		input, c.about.OnServer, err = c.views[0].ChangesTo(ctx, c.views[1], c.work, c.options)
		if c.about.OnServer || err != nil {
			return input, err
		}
	}
	var fetched int64
	for _, view := range c.views {
		if view != nil && !view.OnDisk() {
			fetched += view.TotalRows
		}
	}
	if err := reading.CheckTransfer(ctx, fetched); err != nil {
		return input, err
	}

	var rows [2]duck.Relation
	isInParquet := fetched == 0
	// A file that cannot be read is found out before anything is fetched.
	for i, side := range c.sides() {
		if !side.IsFile() {
			continue
		}
		file, err := c.readBesideTable(ctx, i)
		if err != nil {
			return input, err
		}
		rows[i], isInParquet = file.Relation, isInParquet && file.InParquet()
		input.Check = func(ctx context.Context, err error) error { return file.Verify(ctx, c.work, err) }
	}
	for i, view := range c.views {
		if view == nil {
			continue
		}
		if rows[i], err = view.Bag(ctx, c.work); err != nil {
			return input, err
		}
	}
	input.Before, input.After = rows[0], rows[1]
	input.BeforeRows, input.AfterRows = c.about.Sides[0].Rows, c.about.Sides[1].Rows
	input.SampleIsWhole = max(input.BeforeRows, input.AfterRows) <= diff.SampleRows
	if isInParquet {
		input.Sides = diff.WholeTables
	}
	return input, nil
}

// readBesideTable reads the side that is a file in the types of the other, as a load into that table would.
func (c *comparison) readBesideTable(ctx context.Context, side int) (*readfile.File, error) {
	table, path := c.views[1-side], c.sides()[side].Path
	columns := slices.Clone(table.Columns)
	for _, rename := range c.options.Renames {
		names := [2]string{rename.Old, rename.New}
		if i, err := engines.FindColumn(table.Columns, names[1-side]); err == nil {
			columns[i].Name = names[side]
		}
	}
	file, err := files.ReadLike(ctx, c.work, files.LoadRequest{Path: path, Options: c.request.Read, Key: c.options.Key}, table.Record(), columns)
	if err != nil {
		return nil, err
	}
	c.about.Sides[side] = browse.Side{Path: path, Rows: file.Rows}
	c.about.Files = append(c.about.Files, files.Describe(path, file))
	return file, nil
}
