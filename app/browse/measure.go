package browse

import (
	"context"
	"math"
	"strconv"

	"lookback/app/history"
	"lookback/app/naming"
	"lookback/engines"
	"lookback/engines/errs"
	"lookback/engines/progress"
	"lookback/engines/say"
)

// Measure is a figure of one column, to chart from snapshot to snapshot.
type Measure struct {
	Column string
	// Nulls counts the column's NULLs. Otherwise it is added up.
	Nulls bool
}

// Measure gives a figure of each of some snapshots, by id. It is NaN for one that lacks the column, whose column has no
// total, or that is out of reach. Beside an error, it gives those that were finished first.
func (s *Service) Measure(ctx context.Context, table naming.TableRef, measure Measure, snapshots []string) (map[string]float64, error) {
	figures := map[string]float64{}
	t, err := s.Workspace.OpenTable(ctx, table)
	if err != nil {
		return figures, err
	}
	quiet := progress.With(ctx, func(progress.State) {})
	for i, id := range snapshots {
		progress.Report(ctx, say.Text("Measuring column %q", measure.Column), int64(i), int64(len(snapshots)))
		figure, err := measure.of(quiet, t, id)
		isAbsent := history.IsMissing(err) || errs.Is(err, errs.NotFound) || errs.Is(err, errs.EngineUnreachable) && t.Source.IsOffline()
		if isAbsent {
			figure = math.NaN()
		} else if err != nil {
			return figures, err
		}
		figures[id] = figure
	}
	return figures, nil
}

func (m Measure) of(ctx context.Context, t *history.Table, snapshot string) (float64, error) {
	v := &View{table: t, ref: t.At("")}
	if m.Nulls {
		v.query.Filters = []engines.Filter{{Column: m.Column, Op: engines.IsNull}}
	}
	defer v.Close()
	if err := v.open(ctx, snapshot); err != nil || m.Nulls {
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
