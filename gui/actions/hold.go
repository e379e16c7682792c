package actions

import (
	"context"
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"

	"lookback/app/history"
	"lookback/app/keep"
	"lookback/app/naming"
	"lookback/engines/errs"
	"lookback/engines/say"
	"lookback/gui/desk"
	"lookback/gui/look"
	"lookback/gui/parts"
	"lookback/gui/task"
	"lookback/gui/words"
)

// CreateSnapshot offers to hold a table's current data under a name.
func CreateSnapshot(d *desk.Desk, table naming.TableRef) {
	name := parts.NewField(words.T("Name"), parts.NewEntry(words.T("For example: before the Q2 reload"), ""), desk.Checked(naming.CheckHold))
	askHold(d, keep.HoldRequest{Table: table, Snapshot: naming.Current}, words.T("Create a snapshot of %s", table.Name), words.T("Create Snapshot"), name)
}

// Hold offers to hold a snapshot.
func Hold(d *desk.Desk, table naming.TableRef, snapshot history.Brief) {
	name := parts.NewField(words.T("Name"), parts.NewEntry(words.T("Optional"), ""), desk.Optional(desk.Checked(naming.CheckHold)))
	askHold(d, keep.HoldRequest{Table: table, Snapshot: snapshot.ID}, words.T("Hold the snapshot of %s", desk.Brief(snapshot)), words.T("Hold"), name)
}

func askHold(d *desk.Desk, request keep.HoldRequest, title, verb string, name *parts.Field) {
	reason := desk.ReasonField()
	dialog := d.Dialog(title, parts.Narrow, name.Row, reason.Row, parts.Note(look.Warn, words.Sentence(keep.HoldWarning())))
	dialog.Ask(verb, func() {
		if !parts.Valid(name) {
			return
		}
		request.Name, request.Reason = name.Text, reason.Text
		work := func(ctx context.Context) (keep.Held, error) { return d.App.Keep.Hold(ctx, request) }
		desk.Submit(d, dialog, words.T("Holding"), work, func(held keep.Held) { tellHeld(d, request.Table, held) },
			desk.Beside[keep.Held](dialog, name, errs.AlreadyExists, errs.ReservedName))
	}, name.Entry, reason.Entry)
	dialog.Open(name.Entry)
}

func tellHeld(d *desk.Desk, table naming.TableRef, held keep.Held) {
	var offers []fyne.CanvasObject
	if held.OfferCopy {
		offers = append(offers, parts.NewButton(words.T("Pull a copy"), theme.DownloadIcon(), func() {
			Pull(d, keep.PullRequest{Table: table, Snapshots: []string{held.SnapshotID}})
		}))
	}
	d.Tell(look.Good, words.Join("\n", DescribeHold(held.Hold)+" "+Cost(held.HoldCost), HoldNotes(held.Notes)), offers...)
}

// HoldNotes words the notes of a new hold, less the warning that its dialog has just shown.
func HoldNotes(notes []say.Sentence) string {
	return words.Sentences(slices.DeleteFunc(slices.Clone(notes), keep.HoldWarning().Equal)...)
}

// DescribeHold names a hold and says what really protects it.
func DescribeHold(hold keep.Hold) string {
	return "“" + hold.Name + "”: " + words.Phrase(hold.Description)
}

// Cost says what a hold keeps from cleanup.
func Cost(cost keep.HoldCost) string {
	if cost.Snapshots == 0 {
		return words.T("It costs no extra storage until the next write.")
	}
	return words.T("It keeps %s (%s) from cleanup.", words.N(cost.Snapshots, "%s earlier snapshot", "%s earlier snapshots"), words.Size(cost.Bytes))
}

// Release offers to release one of the names on a snapshot.
func Release(d *desk.Desk, table naming.TableRef, holds []keep.Hold) {
	var names []string
	described := parts.Tight()
	for _, hold := range holds {
		names = append(names, hold.Name)
		described.Add(parts.Hint(DescribeHold(hold)))
	}
	which, reason := parts.NewChoice(parts.Names(names...)...), desk.ReasonField()
	dialog := d.Dialog(words.T("Release a snapshot of %s", table.Name), parts.Narrow,
		parts.Paragraph(words.T("The snapshot returns to the normal lifecycle. Once its retention is over, a cleanup removes it for good.")),
		described, parts.Labelled(words.T("Label"), which), reason.Row)
	typed := desk.NewLateConfirmation(dialog)
	dialog.Ask(words.T("Release"), func() {
		request := keep.ReleaseRequest{Table: table, Name: which.Value(), Reason: reason.Text, Confirm: typed.Text()}
		work := func(ctx context.Context) (keep.Released, error) { return d.App.Keep.ReleaseHold(ctx, request) }
		done := func(keep.Released) { d.Tell(look.Good, words.T("Released %q.", request.Name)) }
		desk.Submit(d, dialog, words.T("Releasing"), work, done, func(_ keep.Released, err error) bool {
			return errs.Is(err, errs.ConfirmationRequired) && typed.Ask(request.Name, err)
		})
	}, reason.Entry)
	dialog.Open(reason.Entry)
}

// Retention shows what a table's history costs, and offers to lengthen its retention.
func Retention(d *desk.Desk, table naming.TableRef) {
	days, facts := parts.NewField(words.T("Days to keep"), parts.NewEntry("", ""), desk.Optional(desk.CheckDays)), parts.Column()
	dialog := d.Dialog(words.T("Retention and storage of %s", table.Name), parts.Medium, facts, days.Row)
	dialog.Ready = func() bool { return len(facts.Objects) > 0 }
	dialog.Ask(words.T("Save"), func() {
		if !parts.Valid(days) {
			return
		}
		var own *int
		if days.Text != "" {
			own = new(desk.Days(days))
		}
		work := func(ctx context.Context) (any, error) { return nil, d.App.Keep.SetTableRetention(ctx, table, own) }
		desk.Submit(d, dialog, words.T("Saving"), work, func(any) { d.Tell(look.Good, words.T("Saved. It takes effect at the next cleanup.")) },
			desk.Beside[any](dialog, days, errs.BadInput))
	}, days.Entry)
	dialog.Open(days.Entry)
	read := func(ctx context.Context) (keep.Storage, error) { return d.App.Keep.Storage(ctx, table) }
	desk.Prepare(d, dialog, new(task.Slot), words.T("Reading the history"), read, func(storage keep.Storage) {
		days.SetPlaceHolder(words.T("Empty means the project's %s", words.Days(storage.ProjectDays)))
		if storage.TableDays != nil {
			days.SetText(words.Number(*storage.TableDays))
		}
		parts.Replace(facts, storageFacts(storage), parts.Note(look.Accent, words.Join("\n", desk.Offline(storage.Freshness), words.Sentences(storage.Notes...))))
	})
}

func storageFacts(storage keep.Storage) fyne.CanvasObject {
	facts := parts.Tight(
		parts.Fact(words.T("Snapshots"), words.Number(storage.Snapshots)),
		parts.Fact(words.T("Current size"), words.Size(storage.CurrentBytes)),
		parts.Fact(words.T("History size"), desk.HistorySize(storage)))
	if storage.OldestRestorableAt != nil {
		facts.Add(parts.Fact(words.T("Restorable from"), words.Moment(*storage.OldestRestorableAt)))
	}
	for _, hold := range storage.Holds {
		facts.Add(parts.Fact(words.T("Held"), DescribeHold(hold.Hold)+" "+Cost(hold)))
	}
	return facts
}
