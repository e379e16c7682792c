// Package retention decides which snapshots a cleanup keeps. It is a pure function of a history and a clock.
package retention

import (
	"slices"
	"time"

	"lookback/engines"
)

// Input is one table's history and what bears on it.
type Input struct {
	// History starts with the current snapshot.
	History   []engines.Snapshot
	Now       time.Time
	Retention time.Duration
	// HeldSince is the commit time of the oldest snapshot that a person holds. Zero means that none is held.
	HeldSince time.Time
	// Held has the snapshots that people hold, and Pinned those with any pin, which the engine keeps by itself.
	Held, Pinned map[string]bool
	// LeftAt is when the table last moved away from a snapshot without writing a new one.
	LeftAt map[string]time.Time
}

// Reason is why a snapshot is kept.
type Reason string

// The reasons to keep a snapshot.
const (
	Current         Reason = "current"
	Held            Reason = "held"
	AfterHold       Reason = "after_hold"
	Safety          Reason = "safety"
	WithinRetention Reason = "retention"
	// AfterCut is a snapshot that is due, but newer than one which has to stay: engines cut history at one point.
	AfterCut Reason = "after_cut"
	// Bundled is a snapshot of a bundle, where nothing expires.
	Bundled Reason = "bundle"
)

// Fate is what a cleanup does with one snapshot.
type Fate struct {
	// Reason is empty for a snapshot that goes.
	Reason Reason
	// ExpiresAt is set for a snapshot that only its retention keeps, or kept.
	ExpiresAt time.Time
}

// Decision is what a cleanup does with a table.
type Decision struct {
	Fates map[string]Fate
	// Cut is the oldest commit time of what must be kept and has no pin. What is older and has no pin goes.
	Cut     time.Time
	Expired []engines.Snapshot
}

// Decide works out what to keep.
func Decide(in Input) Decision {
	decision := Decision{Fates: map[string]Fate{}}
	if len(in.History) == 0 {
		return decision
	}
	stopped := in.stoppedBeingCurrent()
	decision.Cut = in.History[0].Time
	for i, s := range in.History {
		var fate Fate
		expiry := stopped[s.ID].Add(in.Retention)
		switch {
		case i == 0:
			fate.Reason = Current
		case in.Held[s.ID]:
			fate.Reason = Held
		case !in.HeldSince.IsZero() && !s.Time.Before(in.HeldSince):
			fate.Reason = AfterHold
		case in.Pinned[s.ID]:
			fate.Reason = Safety
		case expiry.After(in.Now):
			fate = Fate{Reason: WithinRetention, ExpiresAt: expiry}
		default:
			fate.ExpiresAt = expiry
		}
		if decision.Fates[s.ID] = fate; fate.Reason != "" && !in.Pinned[s.ID] && s.Time.Before(decision.Cut) {
			decision.Cut = s.Time
		}
	}
	for _, s := range in.History {
		switch fate := decision.Fates[s.ID]; {
		case fate.Reason != "":
		case s.Time.Before(decision.Cut):
			decision.Expired = append(decision.Expired, s)
		default:
			decision.Fates[s.ID] = Fate{Reason: AfterCut, ExpiresAt: fate.ExpiresAt}
		}
	}
	return decision
}

// stoppedBeingCurrent gives, for each snapshot, the latest time at which it can still have been current.
func (in Input) stoppedBeingCurrent() map[string]time.Time {
	stopped := map[string]time.Time{}
	notBefore := func(id string, t time.Time) {
		if t.After(stopped[id]) {
			stopped[id] = t
		}
	}
	newestFirst := slices.Clone(in.History)
	slices.SortStableFunc(newestFirst, func(a, b engines.Snapshot) int { return b.Time.Compare(a.Time) })
	for i, s := range newestFirst {
		notBefore(s.Parent, s.Time)
		left, wasLeft := in.LeftAt[s.ID]
		switch {
		case i > 0:
			notBefore(s.ID, newestFirst[i-1].Time)
		case !wasLeft:
			// The newest snapshot, abandoned at a time that nobody recorded.
			left = in.Now
		}
		notBefore(s.ID, left)
	}
	return stopped
}
