package auditlog

import (
	"context"
	"strings"
	"time"

	"lookback/app/audit"
	"lookback/app/naming"
	"lookback/gui/desk"
	"lookback/gui/look"
	"lookback/gui/parts"
	"lookback/gui/words"
)

// effect is what an entry did in a few words: to how many rows, or under what name.
func effect(e audit.Entry) string {
	switch {
	case e.Outcome != audit.OutcomeSucceeded:
		return ""
	case e.RowsChange != nil:
		return desk.RowsMoved(*e.RowsReturn, *e.RowsVanish, *e.RowsChange)
	case e.RowsAfter != nil && e.RowsBefore != nil:
		return words.T("from %s to %s", words.Number(*e.RowsBefore), words.Rows(*e.RowsAfter))
	case naming.IsSafety(e.Label):
		return words.T("Safety snapshot")
	}
	return words.Facts(e.Label, e.NewTable)
}

// hasDiff is whether an entry changed a table in place, from a snapshot that was kept.
func hasDiff(e audit.Entry) bool { return e.SafetySnapshotID != "" && e.ResultSnapshotID != "" }

// describe sums up the selected entry below the list.
func (l *Log) describe() {
	e, selected := l.list.Item()
	var heading, facts string
	if selected {
		heading = words.Facts(words.Moment(e.Time.Truncate(time.Second)), words.Term(e.Action), e.Table, effect(e))
		facts = words.Facts(words.Quoted(e.Reason), strings.Join(e.ChangedColumns, ", "))
	}
	if selected && (e.RowsAfter == nil || e.Outcome != audit.OutcomeSucceeded) {
		facts = words.Facts(facts, words.Sentence(e.Detail))
	}
	l.heading.SetText(heading)
	l.facts.SetText(facts)
	parts.Update(l.diff, l.details)
	l.UpdateMenu()
}

func (l *Log) showDiff() {
	e, _ := l.list.Item()
	parse := func(ctx context.Context) (naming.TableRef, error) { return l.App.Workspace.ParseTable(ctx, e.Table) }
	desk.Read(l.Desk, &l.finding, words.T("Reading"), parse, func(table naming.TableRef, err error) {
		if err != nil {
			l.Tell(desk.Explain(err))
			return
		}
		l.OpenDiff(table, e.SafetySnapshotID, e.ResultSnapshotID)
	})
}

func (l *Log) showDetails() {
	e, _ := l.list.Item()
	var counts string
	if e.RowsAfter != nil && e.RowsBefore != nil {
		counts = words.T("from %s to %s", words.Number(*e.RowsBefore), words.Number(*e.RowsAfter))
	}
	if e.RowsChange != nil {
		counts = words.Facts(counts, effect(e))
	}
	l.Dialog(words.Facts(words.Term(e.Action), e.Table), parts.Medium, parts.Tight(
		parts.Fact(words.T("When"), words.Moment(e.Time)),
		parts.Fact(words.T("Who"), words.Facts(who(e), words.Term(e.Via))),
		parts.Fact(words.T("Outcome"), words.Term(string(e.Outcome))),
		parts.Fact(words.T("Reason"), e.Reason),
		parts.Fact(words.T("Rows"), counts),
		parts.Fact(words.T("Columns changed"), strings.Join(e.ChangedColumns, ", ")),
		parts.Fact(words.T("Where"), strings.Join(e.Filters, "; ")),
		parts.Fact(words.T("Key"), strings.Join(e.Key, ", ")),
		parts.Fact(words.T("New table"), e.NewTable),
		parts.Fact(words.T("Detail"), words.Sentence(e.Detail)),
		parts.Fact(words.T("System user"), e.OSUser),
		parts.Fact(words.T("Server user"), e.EngineUser),
		parts.Fact(words.T("Label"), e.Label),
		parts.Fact(words.T("Snapshot"), e.SnapshotID),
		parts.Fact(words.T("Safety snapshot"), e.SafetySnapshotID),
		parts.Fact(words.T("Result"), e.ResultSnapshotID),
	)).Open(nil)
}

func who(e audit.Entry) string { return words.Join(" @ ", e.Actor, e.Computer) }

// showChain says whether the log verifies. Its records outnumber its entries, so they are counted only in the details.
func (l *Log) showChain(chain audit.Verification, err error) {
	l.damage.Clear()
	parts.SetVisible(l.chain, err == nil && chain.Records > 0)
	if err != nil {
		l.damage.Say(desk.Explain(err))
		return
	}
	records := func(count int64) string { return words.N(count, "%s record", "%s records") }
	facts := parts.Tight(parts.Fact(words.T("This workspace"), words.Join("\n", records(int64(chain.Records)), chain.Head)))
	tone, verdict := look.Good, words.T("The chain verifies")
	for _, shared := range chain.Shared {
		var doubt string
		if shared.Offline {
			doubt = words.T("Only this workspace's copy could be checked.")
			tone, verdict = look.Warn, words.T("The copy here verifies")
		}
		facts.Add(parts.Fact(words.T("Shared in %s", shared.Project), words.Join("\n", records(shared.Records), shared.Head, doubt)))
	}
	l.chain.Text, l.chain.Icon = verdict, tone.Paint(tone.Icon())
	l.chain.OnTapped = func() {
		about := words.T("A change has two records, its intent and its outcome, and is listed as one entry. Keep the last hash somewhere else, to show later that the log was not rewritten.")
		l.Dialog(verdict, parts.Medium+60, facts, parts.Hint(about)).Open(nil)
	}
	l.chain.Refresh()
	l.content.Refresh()
}
