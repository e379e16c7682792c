package project

import (
	"context"

	"lookback/app/audit"
	"lookback/app/batch"
	"lookback/app/keep"
	"lookback/gui/desk"
	"lookback/gui/grid"
	"lookback/gui/look"
	"lookback/gui/parts"
	"lookback/gui/task"
	"lookback/gui/words"
)

func cleanupReport(cleanup keep.Cleanup) (r report) {
	for _, t := range cleanup.Tables {
		row := outcomeOf(t.Outcome, cleanup.DryRun)
		if t.Status == batch.StatusCleaned {
			row.gist = words.T("Snapshots that expire: %s. Kept: %s.", words.Number(len(t.Expired)), words.Number(t.Kept))
			if len(t.Expired) == 0 {
				row.status = desk.Status(string(audit.OutcomeNoOp))
			} else if cleanup.DryRun {
				row.status = grid.Toned(look.Accent, words.T("will be cleaned"))
			}
		}
		r.tables = append(r.tables, row)
	}
	if r.summary = words.T("Removed %s, which freed %s.", words.Snapshots(cleanup.Expired), words.Size(cleanup.FreedBytes)); cleanup.DryRun {
		r.summary = words.T("A cleanup now would remove %s for good. Copies on this computer stay.", words.Snapshots(cleanup.Expired))
	}
	return r
}

// dryRun opens a dialog on what a cleanup would remove. It can be confirmed once that is in sight, and worth it.
func (p *Page) dryRun(title, verb string, worth func(keep.Cleanup) bool, confirm func(*parts.Dialog, keep.Cleanup)) {
	var planned keep.Cleanup
	ready, summary, list := false, parts.Strong(""), newOutcomes(p.Desk)
	dialog := p.Dialog(title, parts.Medium, summary, list.content)
	dialog.Ready = func() bool { return ready }
	dialog.AskDanger(verb, func() { confirm(dialog, planned) })
	dialog.Open(nil)
	work := func(ctx context.Context) (keep.Cleanup, error) {
		cleanup, err := p.App.Keep.Cleanup(ctx, p.name, true)
		return cleanup, unlessPartial(err)
	}
	desk.Prepare(p.Desk, dialog, new(task.Slot), words.T("Working out the plan"), work, func(cleanup keep.Cleanup) {
		r := cleanupReport(cleanup)
		summary.SetText(r.summary)
		list.show(r.tables)
		planned, ready = cleanup, worth(cleanup)
	})
}

func (p *Page) askCleanup() {
	due := func(cleanup keep.Cleanup) bool { return cleanup.Expired > 0 }
	p.dryRun(words.T("Clean up %s", p.name), words.T("Clean up now"), due, func(dialog *parts.Dialog, planned keep.Cleanup) {
		work := func(ctx context.Context) (keep.Cleanup, error) { return p.App.Keep.CleanupAsPlanned(ctx, planned) }
		submitAll(p, dialog, words.T("Cleaning up"), work, cleanupReport)
	})
}

func (p *Page) askNightly() {
	p.dryRun(words.T("Clean up %s every night", p.name), words.T("Turn on"), func(keep.Cleanup) bool { return true }, func(dialog *parts.Dialog, _ keep.Cleanup) {
		p.setNightly(dialog, true, words.T("The nightly cleanup is on. It runs at %d:00 while Lookback is open, or the next time that it opens.", keep.NightlyHour))
	})
}

func (p *Page) setNightly(dialog *parts.Dialog, on bool, done string) {
	work := func(ctx context.Context) (keep.Cleanup, error) { return p.App.Keep.SetNightly(ctx, p.name, on) }
	desk.Submit(p.Desk, dialog, words.T("Saving"), work, func(keep.Cleanup) { p.Tell(look.Good, done) })
}
