package retention_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"lookback/app/retention"
	"lookback/engines"
)

func day(n int) time.Time { return time.Date(2026, 1, n, 0, 0, 0, 0, time.UTC) }

func at(id, parent string, n int) engines.Snapshot {
	return engines.Snapshot{ID: id, Parent: parent, Time: day(n)}
}

func reasons(in retention.Input) (all []retention.Reason, cut time.Time) {
	in.Retention = 2 * 24 * time.Hour
	decision := retention.Decide(in)
	for _, s := range in.History {
		all = append(all, decision.Fates[s.ID].Reason)
	}
	return all, decision.Cut
}

func TestTheCutIsTheOldestCommitThatMustStayAndHasNoPin(t *testing.T) {
	history := []engines.Snapshot{at("e", "d", 19), at("d", "c", 10), at("c", "b", 3), at("b", "a", 2), at("a", "", 1)}

	got, cut := reasons(retention.Input{History: history, Now: day(20), Pinned: map[string]bool{"a": true}})
	require.Equal(t, []retention.Reason{retention.Current, retention.WithinRetention, "", "", retention.Safety}, got)
	require.Equal(t, day(10), cut, "not now minus the retention, which would take d")

	held := map[string]bool{"b": true}
	got, cut = reasons(retention.Input{History: history, Now: day(30), Held: held, Pinned: held, HeldSince: day(2)})
	require.Equal(t, []retention.Reason{retention.Current, retention.AfterHold, retention.AfterHold, retention.Held, ""}, got)
	require.Equal(t, day(3), cut)

	_, cut = reasons(retention.Input{History: history, Now: day(30), Held: held, HeldSince: day(2)})
	require.Equal(t, day(2), cut, "a hold with no pin has only the cut to keep it")
}

func TestASnapshotThatTheTableMovedAwayFromGetsItsWholeRetention(t *testing.T) {
	movedBack := []engines.Snapshot{at("a", "", 1), at("c", "b", 3), at("b", "a", 2)}
	got, _ := reasons(retention.Input{History: movedBack, Now: day(20)})
	require.Equal(t, []retention.Reason{retention.Current, retention.WithinRetention, retention.AfterCut}, got)

	// The table went back to a on day 10, and forward again on day 19.
	forward := []engines.Snapshot{at("c", "b", 3), at("b", "a", 2), at("a", "", 1)}
	left := map[string]time.Time{"c": day(10), "a": day(19)}
	got, _ = reasons(retention.Input{History: forward, Now: day(20), LeftAt: left})
	require.Equal(t, []retention.Reason{retention.Current, retention.AfterCut, retention.WithinRetention}, got)
	got, _ = reasons(retention.Input{History: forward, Now: day(22), LeftAt: left})
	require.Equal(t, []retention.Reason{retention.Current, "", ""}, got)
}
