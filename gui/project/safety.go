package project

import (
	"context"

	"lookback/app/batch"
	"lookback/app/keep"
	"lookback/gui/desk"
	"lookback/gui/grid"
	"lookback/gui/look"
	"lookback/gui/parts"
	"lookback/gui/task"
	"lookback/gui/words"
)

// askReleaseSafety shows the dry run for an age, and releases no more than that showed.
func (p *Page) askReleaseSafety() {
	var planned keep.SafetyRelease
	var planning task.Slot
	age := parts.NewChoice(
		parts.Option[string]{Label: words.Days(30), Value: "30d"},
		parts.Option[string]{Label: words.Days(7), Value: "7d"},
		parts.Option[string]{Label: words.Days(1), Value: "1d"},
		parts.Option[string]{Label: words.T("Any age"), Value: "0s"})
	summary := parts.Strong("")
	warning := parts.NewBanner()
	list := newOutcomes(p.Desk)
	reason := desk.ReasonField()
	dialog := p.Dialog(words.T("Release the safety snapshots of %s", p.name), parts.Medium,
		parts.Labelled(words.T("Older than"), parts.Row(age)), summary, warning.Container, list.content, reason.Row)
	dialog.Ready = func() bool { return planned.Released > 0 }
	dialog.AskDanger(words.T("Release"), func() {
		request := keep.SafetyRequest{Project: p.name, OlderThan: age.Value(), Reason: reason.Text, PlannedUpTo: planned.UpTo}
		work := func(ctx context.Context) (keep.SafetyRelease, error) { return p.App.Keep.ReleaseSafety(ctx, request) }
		submitAll(p, dialog, words.T("Releasing"), work, func(done keep.SafetyRelease) report {
			released := words.T("Released %s.", safetySnapshots(done.Released))
			return report{summary: words.Join(" ", released, words.Sentence(done.Warning)), tables: safetyOutcomes(done)}
		})
	}, reason.Entry)
	plan := func(olderThan string) {
		planned = keep.SafetyRelease{}
		work := func(ctx context.Context) (keep.SafetyRelease, error) {
			dryRun, err := p.App.Keep.ReleaseSafety(ctx, keep.SafetyRequest{Project: p.name, OlderThan: olderThan, DryRun: true})
			return dryRun, unlessPartial(err)
		}
		desk.Prepare(p.Desk, dialog, &planning, words.T("Working out the plan"), work, func(dryRun keep.SafetyRelease) {
			planned = dryRun
			summary.SetText(words.T("This would release %s. Holds and checkpoints stay.", safetySnapshots(dryRun.Released)))
			warning.Say(look.Warn, words.Sentence(dryRun.Warning))
			list.show(safetyOutcomes(dryRun))
		})
	}
	age.Choose("7d")
	age.OnPick = plan
	dialog.Open(age)
	plan(age.Value())
}

func safetySnapshots(n int) string { return words.N(n, "%s safety snapshot", "%s safety snapshots") }

func safetyOutcomes(result keep.SafetyRelease) (rows []outcome) {
	for _, t := range result.Tables {
		row := outcomeOf(t.Outcome, result.DryRun)
		if t.Status == batch.StatusReleased {
			row.gist = words.T("Safety snapshots that go: %s. Kept: %s.", words.Number(len(t.Released)), words.Number(t.Kept))
		}
		switch {
		case t.Status != batch.StatusReleased:
		case t.LosesUndo:
			row.status = grid.Toned(look.Warn, words.T("loses its Undo"))
		case result.DryRun:
			row.status = grid.Toned(look.Accent, words.T("will be released"))
		}
		rows = append(rows, row)
	}
	return rows
}
