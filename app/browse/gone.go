package browse

import (
	"context"

	"lookback/app/history"
	"lookback/app/naming"
	"lookback/engines"
	"lookback/engines/say"
)

// BisectGone finds a write after which no row matched any longer.
func (s *Service) BisectGone(ctx context.Context, table naming.TableRef, filters []engines.Filter) (Bisection, error) {
	return s.bisect(ctx, table, filters, (*Bisection).findEnd)
}

func (b *Bisection) findEnd(ctx context.Context, t *history.Table, line []history.Snapshot, probe probe) (err error) {
	b.Gone = true
	latest := len(line) - 1
	b.RowsNow, err = probe(latest)
	if err != nil || b.RowsNow > 0 {
		b.Message = say.Plural(b.RowsNow, "%s row still matches, so it has not gone. Narrow the filter to the rows that you miss.",
			"%s rows still match, so they have not gone. Narrow the filter to the rows that you miss.")
		return err
	}
	counts := map[int]int64{latest: 0}
	count := func(i int) (rows int64, err error) {
		rows, known := counts[i]
		if !known {
			rows, err = probe(i)
			counts[i] = rows
		}
		return rows, err
	}
	there, err := anyThatMatches(latest, count)
	if err != nil || there < 0 {
		b.Message = say.Text("No row matches in any snapshot that is in reach, so there is no write to find.")
		return err
	}
	gone := there + 1
	for _, known := counts[gone]; !known; _, known = counts[gone] {
		gone++
	}
	for gone-there > 1 {
		middle := (there + gone) / 2
		rows, err := count(middle)
		switch {
		case err != nil:
			return err
		case rows == 0:
			gone = middle
		default:
			there = middle
		}
	}
	found, err := t.Examine(ctx, line[gone])
	if err != nil {
		return err
	}
	b.SnapshotID = &found.ID
	b.Snapshot = new(history.BriefOf(found.Snapshot))
	b.PreviousSnapshotID = line[there].ID
	b.Rows = counts[there]
	b.Message = say.Text("The rows went with snapshot %s of %s. The one before had %s.", found.ShortID(), say.Instant(found.Time), say.Rows(b.Rows))
	if unseen := latest - gone + 1 - countFrom(counts, gone); unseen > 0 {
		b.Notes = append(b.Notes, say.Text("If such rows came and went more than once, this is one of the writes that took them away."))
	}
	return nil
}

// anyThatMatches looks back in steps that double. Rows can come and go between two of those, so that before it gives -1
// it tries every snapshot.
func anyThatMatches(latest int, count probe) (int, error) {
	var order []int
	for back := 1; back < latest; back *= 2 {
		order = append(order, latest-back)
	}
	order = append(order, 0)
	for i := latest - 1; i > 0; i-- {
		order = append(order, i)
	}
	for _, i := range order {
		if rows, err := count(i); rows > 0 || err != nil {
			return i, err
		}
	}
	return -1, nil
}

func countFrom(counts map[int]int64, first int) (probed int) {
	for i := range counts {
		if i >= first {
			probed++
		}
	}
	return probed
}
