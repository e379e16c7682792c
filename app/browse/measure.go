package browse

import (
	"context"
	"math"
	"slices"
	"strconv"

	"lookback/app/findings"
	"lookback/app/history"
	"lookback/app/naming"
	"lookback/app/reading"
	"lookback/catalog"
	"lookback/engines"
	"lookback/engines/errs"
	"lookback/engines/progress"
	"lookback/engines/say"
	"lookback/preview/diff"
)

// Figure is something to chart from snapshot to snapshot.
type Figure int

// The figures.
const (
	RowCount Figure = iota
	// RowsChanged counts the rows that a write added, removed or changed.
	RowsChanged
	Total
	Nulls
)

// IsOfAColumn is whether the figure needs one.
func (f Figure) IsOfAColumn() bool { return f == Total || f == Nulls }

// Measure is a figure, and its column if it has one.
type Measure struct {
	Figure Figure
	Column string
}

// Measure gives a figure of each of some snapshots, by id. It is NaN for one that has no such figure, as when it lacks
// the column. One that is out of reach is left out. Beside an error, it gives those that were finished first.
func (s *Service) Measure(ctx context.Context, table naming.TableRef, measure Measure, snapshots []string) (map[string]float64, error) {
	figures := map[string]float64{}
	t, err := s.Workspace.OpenTable(ctx, table)
	if err != nil {
		return figures, err
	}
	of := measure.ofRows
	if measure.Figure == RowsChanged {
		if of, err = changeCounter(ctx, t); err != nil {
			return figures, err
		}
	}
	quiet := progress.With(ctx, func(progress.State) {})
	for i, id := range snapshots {
		progress.Report(ctx, say.Text("Reading the snapshots for the chart"), int64(i), int64(len(snapshots)))
		switch figure, err := of(quiet, t, id); {
		case err == nil:
			figures[id] = figure
		case history.IsMissing(err), errs.Is(err, errs.NotFound):
			figures[id] = math.NaN()
		case !errs.Is(err, errs.EngineUnreachable) || !t.Source.IsOffline():
			return figures, err
		}
	}
	return figures, nil
}

type measurer = func(ctx context.Context, t *history.Table, snapshot string) (float64, error)

// changeCounter spares the diffs of the writes that health has counted exactly.
func changeCounter(ctx context.Context, t *history.Table) (measurer, error) {
	counted, err := catalog.Read(ctx, t.Catalog, func(tx *catalog.Tx) map[string]int64 {
		counts := map[string]int64{}
		for v := range catalog.Verdicts[findings.Verdict](tx, t.Record.HistoryID) {
			// Under another key, a diff would pair other rows.
			sameKey := len(v.Key) > 0 && slices.Equal(v.Key, t.Record.Key)
			if !v.Estimated && v.Unread.IsZero() && (sameKey || v.Removed+v.Changed == 0) {
				counts[v.SnapshotID] = v.Added + v.Removed + v.Changed
			}
		}
		return counts
	})
	return func(ctx context.Context, t *history.Table, snapshot string) (float64, error) {
		s, err := t.Resolve(ctx, snapshot)
		// A first load would dwarf every later write.
		if err != nil || !s.IsWrite() || s.Parent == "" {
			return math.NaN(), err
		}
		if count, known := counted[snapshot]; known {
			return float64(count), nil
		}
		return countChanges(ctx, t, snapshot)
	}, err
}

func countChanges(ctx context.Context, t *history.Table, write string) (float64, error) {
	from, to, err := DiffRequest{To: write}.resolve(ctx, t)
	if err != nil {
		return 0, err
	}
	r, err := reading.Begin(t)
	if err != nil {
		return 0, err
	}
	defer r.Close()
	d, err := r.Compare(ctx, from, to, diff.Options{})
	if err != nil {
		return 0, err
	}
	return float64(d.Added + d.Removed + d.Changed), nil
}

func (m Measure) ofRows(ctx context.Context, t *history.Table, snapshot string) (float64, error) {
	v := &View{table: t, ref: t.At("")}
	if m.Figure == Nulls {
		v.query.Filters = []engines.Filter{{Column: m.Column, Op: engines.IsNull}}
	}
	defer v.Close()
	if err := v.open(ctx, snapshot); err != nil || m.Figure != Total {
		return float64(v.TotalRows), err
	}
	position, err := engines.FindColumn(v.Columns, m.Column)
	if err != nil || !CanSum(v.Columns[position]) {
		return math.NaN(), err
	}
	digits, err := v.total(ctx, m.Column, false)
	total, unreadable := strconv.ParseFloat(digits, 64)
	if unreadable != nil || math.IsInf(total, 0) {
		total = math.NaN()
	}
	return total, err
}
