package diffview

import (
	"context"
	"slices"

	"lookback/app/browse"
	"lookback/app/lists"
	"lookback/engines"
	"lookback/gui/desk"
	"lookback/gui/grid"
	"lookback/gui/look"
	"lookback/gui/task"
	"lookback/gui/words"
)

// listed is the part of the diff that the search, the filters and the chosen group leave.
type listed struct {
	*browse.Diff
	// changedBy has how far the changed rows alone moved each column's total.
	changedBy map[string]string
	summed    bool
}

func (v *View) list(part listed) {
	task.Drop(&v.filtering, &v.summing)
	v.pager.Close()
	if v.listed.Diff != nil {
		v.Release(v.listed.Diff)
	}
	v.listed = part
}

// narrow counts the groups again, and lists the rows.
func (v *View) narrow() {
	v.narrowing.Group = browse.Group{}
	v.groups.count()
	v.relist()
}

func (v *View) relist() {
	whole, narrowing := v.Diff, v.narrowing
	if whole == nil {
		return
	}
	work := func(ctx context.Context) (*browse.Diff, error) { return whole.Narrow(ctx, narrowing) }
	desk.Read(v.Desk, &v.narrowingDown, words.T("Reading"), work, func(part *browse.Diff, err error) {
		if err != nil {
			desk.Problem(v.banner, err, v.showEveryRow)
			return
		}
		v.banner.Say(look.Warn, words.Join("\n", ColumnDifferences(whole.Columns), words.Sentences(whole.Warnings...)))
		v.list(listed{Diff: part})
		v.choose(v.filter)
	})
}

func (v *View) showEveryRow() {
	v.narrowing = browse.Narrowing{}
	v.groups.by.Choose("")
	v.filters.Clear()
}

// offerColumns follows a new diff, which may lack the columns that the last one was narrowed by.
func (v *View) offerColumns() {
	columns := v.Diff.TableColumns()
	names := engines.ColumnNames(columns)
	v.filters.SetColumns(columns)
	used := append(lists.Map(v.narrowing.Where, func(f engines.Filter) string { return f.Column }), v.narrowing.Sort.Column, v.narrowing.GroupBy)
	if slices.ContainsFunc(used, func(name string) bool { return name != "" && !slices.Contains(names, name) }) {
		v.showEveryRow()
	}
	v.groups.offer(names)
}

func (v *View) sortBy(lane int) {
	if column := v.lanes[lane].column; column != markLane {
		v.narrowing.Sort = grid.NextSort(v.narrowing.Sort, v.Diff.Columns[column].Name)
		v.relist()
	}
}
