package change

import (
	"time"

	"lookback/app/history"
	"lookback/app/keep"
)

// UndoTerms is how sure the way back from a change is, for a front that words it in short.
type UndoTerms int

// The terms, weakest first.
const (
	NoUndo UndoTerms = iota
	UndoMayExpire
	UndoIsPinned
)

// undoTerms follows describeWayBack. until is zero where no plain deadline can be given.
func undoTerms(t *history.Table, p proposal) (terms UndoTerms, until time.Time) {
	switch {
	case p.noWayBack:
		return NoUndo, until
	case t.Info.Abilities.Pin:
		return UndoIsPinned, until
	case t.Info.Retention > 0 && !keep.IsRaised(t):
		until = t.Now().Add(t.Info.Retention)
	}
	return UndoMayExpire, until
}
