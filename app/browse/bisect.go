package browse

import (
	"context"
	"math/bits"

	"lookback/app/history"
	"lookback/app/naming"
	"lookback/app/reading"
	"lookback/app/source"
	"lookback/engines"
	"lookback/engines/progress"
	"lookback/engines/say"
)

// Bisection is the write after which rows began to match a filter, or after which none did any longer.
type Bisection struct {
	Table string `json:"table"`
	source.Freshness
	// Gone marks a search for the write that took the rows away.
	Gone bool `json:"gone,omitempty"`
	// SnapshotID is null if there is no such write.
	SnapshotID *string        `json:"snapshot_id"`
	Snapshot   *history.Brief `json:"snapshot,omitempty"`
	// PreviousSnapshotID is the snapshot just before, in which no row matches, or with Gone the last in which some do.
	PreviousSnapshotID string `json:"previous_snapshot_id,omitempty"`
	// Rows counts the rows that match in the snapshot found, or with Gone in the one before. RowsNow is those that match now.
	Rows    int64 `json:"rows"`
	RowsNow int64 `json:"rows_now"`
	// AlreadyMatched marks a result that is only the oldest snapshot in reach: the write itself came earlier, or then.
	AlreadyMatched bool           `json:"already_matched"`
	Probes         int            `json:"probes"`
	Reach          Reach          `json:"reach"`
	Message        say.Sentence   `json:"message"`
	Notes          []say.Sentence `json:"notes"`
}

// Bisect finds a write after which rows began to match, by counting them in about log2(n) snapshots.
func (s *Service) Bisect(ctx context.Context, table naming.TableRef, filters []engines.Filter) (Bisection, error) {
	return s.bisect(ctx, table, filters, (*Bisection).findStart)
}

// probe counts the rows that match in one of a line of snapshots.
type probe func(i int) (int64, error)

func (s *Service) bisect(ctx context.Context, table naming.TableRef, filters []engines.Filter,
	search func(*Bisection, context.Context, *history.Table, []history.Snapshot, probe) error,
) (Bisection, error) {
	if err := needFilters(filters); err != nil {
		return Bisection{}, err
	}
	return read(ctx, s.Workspace, table, func(r *reading.Reader) (Bisection, error) {
		t := r.Table
		line, reach, err := searchable(ctx, t)
		if err != nil {
			return Bisection{}, err
		}
		b := Bisection{Table: t.Ref().String(), Freshness: t.Freshness(), Reach: reach, Notes: []say.Sentence{reach.Description}}
		err = search(&b, ctx, t, line, b.prober(ctx, r, line, filters))
		return b, err
	})
}

func (b *Bisection) prober(ctx context.Context, r *reading.Reader, line []history.Snapshot, filters []engines.Filter) probe {
	return func(i int) (int64, error) {
		b.Probes++
		expected := bits.Len(uint(len(line))) + 2
		if b.Probes > expected {
			expected = len(line)
		}
		progress.Report(ctx, say.Text("Probing snapshots"), int64(b.Probes), int64(expected))
		// An earlier snapshot that lacks a filter's column has no match. The current one must have it.
		columns, err := r.Columns(ctx, line[i])
		if err != nil || i < len(line)-1 && !applies(filters, columns) {
			return 0, err
		}
		return r.Count(ctx, line[i], filters)
	}
}

func (b *Bisection) findStart(ctx context.Context, t *history.Table, line []history.Snapshot, probe probe) (err error) {
	latest := len(line) - 1
	b.RowsNow, err = probe(latest)
	if err != nil || b.RowsNow == 0 {
		b.Message = say.Text("No row matches now, so there is no write to find.")
		return err
	}
	// No row matches at clean, and some do at found. The oldest snapshot is probed first.
	clean, found := -1, latest
	b.Rows = b.RowsNow
	for next := 0; found-clean > 1; next = (clean + found) / 2 {
		rows, err := probe(next)
		switch {
		case err != nil:
			return err
		case rows == 0:
			clean = next
		default:
			found = next
			b.Rows = rows
		}
	}
	line[found], err = t.Examine(ctx, line[found])
	if err != nil {
		return err
	}
	b.conclude(line, found)
	return nil
}

func (b *Bisection) conclude(line []history.Snapshot, found int) {
	s := line[found]
	b.SnapshotID = &s.ID
	b.Snapshot = new(history.BriefOf(s.Snapshot))
	b.AlreadyMatched = found == 0 && !b.Reach.WholeHistory
	if found > 0 {
		b.PreviousSnapshotID = line[found-1].ID
	}
	if b.AlreadyMatched {
		b.Message = say.Text("Rows already matched in snapshot %s of %s, the oldest in reach, so it began then or earlier.", s.ShortID(), say.Instant(s.Time))
	} else {
		b.Message = say.Text("Rows began to match with snapshot %s of %s: %s then, and %s now.", s.ShortID(), say.Instant(s.Time), say.Rows(b.Rows), say.Number(b.RowsNow))
	}
	if len(line) > 2 {
		b.Notes = append(b.Notes, say.Text("If such rows came and went more than once, this is one of the writes that brought them."))
	}
}
