package health

import (
	"context"
	"reflect"
	"slices"
	"strings"
	"time"

	"lookback/app/findings"
	"lookback/app/history"
	"lookback/app/lists"
	"lookback/app/workspace"
	"lookback/catalog"
	"lookback/engines"
	"lookback/engines/errs"
	"lookback/engines/progress"
	"lookback/engines/say"
	"lookback/preview/profile"
)

// ledger is a history's verdicts, oldest first, for as long as nobody else may change them.
type ledger struct {
	table  *history.Table
	writes []findings.Write
}

func withLedger(ctx context.Context, t *history.Table, use func(*ledger) error) (err error) {
	defer func() {
		// Health runs unasked as the window opens, so one table's odd past must not end the program each time.
		if fault := recover(); fault != nil {
			err = errs.New(errs.Internal, "judging its writes hit a bug (%v); please report this", fault)
		}
	}()
	unlock, err := t.Catalog.LockHealth(ctx, t.Record.HistoryID)
	if err != nil {
		return err
	}
	defer unlock()
	verdicts, err := catalog.Read(ctx, t.Catalog, func(tx *catalog.Tx) []findings.Verdict {
		return verdictsSince(tx, t.Record.HistoryID, time.Time{})
	})
	if err != nil {
		return err
	}
	l := &ledger{table: t}
	for i := range verdicts {
		l.writes = append(l.writes, findings.Write{Verdict: &verdicts[i]})
	}
	return use(l)
}

// verdictsSince lists verdicts oldest first.
func verdictsSince(tx *catalog.Tx, historyID string, since time.Time) (verdicts []findings.Verdict) {
	for verdict := range catalog.Verdicts[findings.Verdict](tx, historyID) {
		if verdict.Time.Before(since) {
			break
		}
		verdicts = append(verdicts, verdict)
	}
	slices.Reverse(verdicts)
	return verdicts
}

func (l *ledger) index(id string) int {
	return slices.IndexFunc(l.writes, func(w findings.Write) bool { return w.SnapshotID == id })
}

// find gives an empty verdict for a write that has none.
func (l *ledger) find(id string) *findings.Verdict {
	if i := l.index(id); i >= 0 {
		return l.writes[i].Verdict
	}
	return &findings.Verdict{}
}

func (l *ledger) put(tx *catalog.Tx, v *findings.Verdict) {
	tx.PutVerdict(l.table.Record.HistoryID, catalog.Place{Time: v.Time, Tie: v.Tie, Snapshot: v.SnapshotID}, v)
}

// inspect profiles those of some writes that have no verdict, oldest first, and then judges them.
// With anew, it also profiles the last one again if that was done on another key than the one saved since.
func (l *ledger) inspect(ctx context.Context, writes []history.Snapshot, anew bool) error {
	t := l.table
	var unseen []history.Snapshot
	for i, written := range writes {
		known := l.find(written.ID)
		rekeyed := anew && i == len(writes)-1 && len(t.Record.Key) > 0 && !slices.EqualFunc(known.Key, t.Record.Key, strings.EqualFold)
		if known.SnapshotID == "" || rekeyed {
			unseen = append(unseen, written)
		}
	}
	quiet := progress.With(ctx, func(progress.State) {})
	for i, written := range unseen {
		progress.Report(ctx, say.Text("Inspecting the writes to %s", t.Record.Name), int64(i), int64(len(unseen)))
		// Offline, only the writes whose two sides have copies can be read.
		if err := l.add(quiet, written); err != nil && (!t.Source.IsOffline() || !errs.Is(err, errs.CodeOf(t.Source.CheckOnline()))) {
			return err
		}
	}
	first := slices.IndexFunc(l.writes, func(w findings.Write) bool { return !w.Judged })
	if first >= 0 {
		if err := l.judge(ctx, first, nil); err != nil {
			return err
		}
	}
	return l.takeAccepted(ctx)
}

// add profiles a write, and keeps that at once, so that a cancelled inspection goes on where it stopped.
func (l *ledger) add(ctx context.Context, written history.Snapshot) error {
	accepted := l.find(written.ID).Accepted
	l.writes = slices.DeleteFunc(l.writes, func(w findings.Write) bool { return w.SnapshotID == written.ID })
	place := len(l.writes)
	for place > 0 && l.comesAfter(l.writes[place-1], written) {
		place--
	}
	w, err := measure(ctx, l.table, written, l.writes[:place])
	if err != nil {
		return err
	}
	w.Accepted = accepted
	packed, err := w.Profile.Encode()
	if err != nil {
		return err
	}
	l.writes = slices.Insert(l.writes, place, w)
	return l.table.Catalog.UpdateCache(ctx, func(tx *catalog.Tx) error {
		if _, err := workspace.FindProject(tx, l.table.Record.Project); err != nil {
			return err
		}
		tx.PutProfile(l.table.Record.HistoryID, written.ID, packed)
		l.put(tx, w.Verdict)
		return nil
	})
}

func (l *ledger) comesAfter(w findings.Write, written history.Snapshot) bool {
	if !w.Time.Equal(written.Time) {
		return w.Time.After(written.Time)
	}
	own, isListed := l.table.Listed.Position(written.ID)
	other, otherIsListed := l.table.Listed.Position(w.SnapshotID)
	return isListed && otherIsListed && other < own
}

// judge judges the writes from an index on. also, if set, is part of the transaction that keeps the verdicts.
func (l *ledger) judge(ctx context.Context, from int, also func(*catalog.Tx)) error {
	t := l.table
	if err := t.Catalog.View(ctx, func(tx *catalog.Tx) error { return l.recall(tx, from) }); err != nil {
		return err
	}
	before := lists.Map(l.writes, func(w findings.Write) findings.Verdict { return *w.Verdict })
	findings.Judge(l.writes, from)
	return t.Catalog.UpdateCache(ctx, func(tx *catalog.Tx) error {
		if _, err := workspace.FindProject(tx, t.Record.Project); err != nil {
			return err
		}
		for i, w := range l.writes {
			if i >= from || !reflect.DeepEqual(before[i], *w.Verdict) {
				l.put(tx, w.Verdict)
			}
			if len(before[i].Findings)+len(w.Findings)+len(w.Mends) > 0 && (i >= from || len(before[i].Findings) != len(w.Findings)) {
				tx.Touch()
			}
			if w.Profile != nil && !w.Accepted && i < len(l.writes)-keptProfiles {
				tx.DeleteProfile(t.Record.HistoryID, w.SnapshotID)
			}
		}
		if also != nil {
			also(tx)
		}
		return nil
	})
}

// recall reads what judging the writes from an index on takes: the profiles, and which writes were repairs.
func (l *ledger) recall(tx *catalog.Tx, from int) error {
	repairs := RepairsSince(tx, l.table.Ref(), l.writes[min(from, len(l.writes)-1)].Time)
	for i := range l.writes {
		w := &l.writes[i]
		if _, isRepair := repairs[w.SnapshotID]; isRepair {
			w.Repair = true
		}
		if w.Profile != nil || i < from-keptProfiles && !w.Accepted {
			continue
		}
		packed, found := tx.Profile(l.table.Record.HistoryID, w.SnapshotID)
		if !found {
			continue
		}
		var err error
		if w.Profile, err = profile.Decode(packed); err != nil {
			return errs.New(errs.Damaged, "the profile of write %s cannot be read (%w); put the catalog back from a backup", engines.ShortID(w.SnapshotID), err)
		}
	}
	return nil
}
