package actions

import (
	"cmp"
	"context"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"

	"lookback/app/change"
	"lookback/app/health"
	"lookback/app/history"
	"lookback/app/lists"
	"lookback/app/naming"
	"lookback/app/repair"
	"lookback/gui/desk"
	"lookback/gui/look"
	"lookback/gui/parts"
	"lookback/gui/words"
)

// UndoWrite offers to take out the write that made a snapshot, or a part of it, and keep the later ones.
func UndoWrite(d *desk.Desk, table naming.TableRef, write history.Brief, key []string) {
	way := repair.Way{Action: repair.UndoWrite, SnapshotID: write.ID, Key: key}
	part := parts.NewChoice(
		parts.Option[change.Part]{Label: words.T("All of it")},
		parts.Option[change.Part]{Label: words.T("Only the cells that it changed"), Value: change.Cells},
		parts.Option[change.Part]{Label: words.T("Only the duplicates that it added"), Value: change.Duplicates},
		parts.Option[change.Part]{Label: words.T("Only the removal of rows"), Value: change.Removed})
	skip := parts.NewCheck(words.T("Skip conflicts"), false, nil)
	skip.Hide()
	p := askInPlace(d, table, words.T("Undo a write to %s", table.Name), words.T("Undo this write"), making(d, way),
		parts.Labelled(words.T("Take out"), parts.Row(part, skip)))
	replan := func() {
		way.Part = part.Value()
		canSkip := way.Part == change.Cells || way.Part == change.Duplicates
		way.SkipConflicts = canSkip && skip.Checked
		parts.SetVisible(skip, canSkip)
		p.change = making(d, way)
		p.load("")
	}
	part.OnPick = func(change.Part) { replan() }
	skip.OnChanged = func(bool) { replan() }
}

func making(d *desk.Desk, way repair.Way) inPlace {
	return func(ctx context.Context, request change.Request) (change.Change, error) {
		return d.App.Repair.Make(ctx, way, request)
	}
}

// RestoreRows offers to bring the chosen rows back as they were in a snapshot, whole or in some of the offered columns.
func RestoreRows(d *desk.Desk, table naming.TableRef, from history.Brief, chosen change.RestoreRowsRequest, offered []string) {
	restoring := func(columns []string) inPlace {
		return func(ctx context.Context, request change.Request) (change.Change, error) {
			rows := chosen
			rows.Request, rows.Snapshot, rows.Columns = request, from.ID, columns
			return d.App.Change.RestoreRows(ctx, rows)
		}
	}
	var p *planned
	ticked, caption := map[string]bool{}, parts.Caption(words.T("Whole rows"))
	tick := func(name string) {
		ticked[name] = !ticked[name]
		columns := lists.Where(offered, func(name string) bool { return ticked[name] })
		caption.SetText(cmp.Or(parts.Shorten(strings.Join(columns, ", ")), words.T("Whole rows")))
		p.change = restoring(columns)
		p.load("")
	}
	only := parts.MenuButton(words.T("Only some columns"), func() []*fyne.MenuItem {
		return lists.Map(offered, func(name string) *fyne.MenuItem {
			return &fyne.MenuItem{Label: parts.Shorten(name), Checked: ticked[name], Action: func() { tick(name) }}
		})
	})
	parts.SetEnabled(len(offered) > 0, only)
	p = askInPlace(d, table, words.T("Restore rows of %s", table.Name), words.T("Restore rows"), restoring(nil),
		parts.Labelled(words.T("Put back"), parts.Row(caption, only)))
}

// Repair offers to make one of the repairs for a finding. Afterwards it says whether that closed the finding.
func Repair(d *desk.Desk, table naming.TableRef, finding health.Finding, choice repair.Choice, done func(change.Change)) {
	title := words.Phrase(choice.Title)
	about := words.Sentence(finding.Message)
	if parts.IsLow(d.Canvas) { // the page had no room for these
		about = words.Join("\n", about, words.Join(" ", words.Sentence(choice.Keeps), words.Sentence(choice.Loses)))
	}
	p := askInPlace(d, table, words.T("Repair %s", table.Name), title, making(d, choice.Way), parts.Hint(about))
	p.after = func(result change.Change, told string) {
		done(result)
		inspect := func(ctx context.Context) (repair.Outcome, error) {
			return d.App.Repair.OutcomeOf(ctx, table, finding.ID)
		}
		desk.Change(d, words.T("Checking the finding"), inspect, func(outcome repair.Outcome) {
			d.Assessed(outcome.Health)
			tone, verdict := toneOf(result), words.T("The finding is closed.")
			if outcome.Finding.State == health.Open {
				tone, verdict = look.Warn, words.T("Some of the damage may be left, so the finding stays open.")
			}
			d.Tell(tone, words.Join(" ", verdict, told), nextStep(d, table.Project, outcome.Next), undoButton(d, table))
		})
	}
}

func nextStep(d *desk.Desk, project string, next *repair.TableFinding) fyne.CanvasObject {
	if next == nil {
		return parts.NewButton(words.T("Report…"), theme.DocumentIcon(), func() { Report(d, project, "") }).Primary()
	}
	open := func() { d.OpenFinding(naming.TableRef{Project: project, Name: next.Table}, next.Finding) }
	return parts.NewButton(words.T("Next: %s", parts.Shorten(next.Table)), theme.NavigateNextIcon(), open).Primary()
}
