package auditlog

import (
	"context"
	"time"

	"fyne.io/fyne/v2"

	"lookback/app/audit"
	"lookback/app/keep"
	"lookback/app/naming"
	"lookback/engines"
	"lookback/engines/say"
	"lookback/gui/desk"
	"lookback/gui/look"
	"lookback/gui/parts"
	"lookback/gui/task"
	"lookback/gui/words"
)

// maxNotices bounds the notices that are laid out at once. Dismissing them shows the next.
const maxNotices = 50

// ShowNotices lists what the steward should know.
func ShowNotices(d *desk.Desk) {
	dialog, slot := d.Dialog(words.T("Notices"), parts.Medium), new(task.Slot)
	var load func(first func(context.Context) error)
	load = func(first func(context.Context) error) {
		work := func(ctx context.Context) (audit.NoticeList, error) {
			if err := first(ctx); err != nil {
				return audit.NoticeList{}, err
			}
			return d.App.Audit.Notices(ctx)
		}
		desk.Prepare(d, dialog, slot, words.T("Reading"), work, func(list audit.NoticeList) {
			parts.Replace(dialog.Body)
			for _, notice := range list.Notices[:min(maxNotices, len(list.Notices))] {
				dialog.Body.Add(noticeView(d, dialog, notice, load))
			}
			if len(list.Notices) == 0 {
				dialog.Body.Add(parts.Hint(words.T("Nothing needs your attention. Lost holds, protection about to lapse, reverts made elsewhere and unknown outcomes appear here.")))
			}
		})
	}
	dialog.Open(nil)
	load(func(context.Context) error { return nil })
}

func noticeView(d *desk.Desk, dialog *parts.Dialog, notice audit.Notice, reloadAfter func(func(context.Context) error)) fyne.CanvasObject {
	var buttons []fyne.CanvasObject
	if notice.Table != "" {
		buttons = append(buttons, parts.NewButton(words.T("Open"), nil, func() {
			parse := func(ctx context.Context) (naming.TableRef, error) {
				return d.App.Workspace.ParseTable(ctx, notice.Table)
			}
			desk.Prepare(d, dialog, new(task.Slot), words.T("Reading"), parse, func(table naming.TableRef) {
				dialog.Close()
				d.OpenTable(table)
			})
		}))
	}
	if notice.Pending {
		buttons = append(buttons, parts.NewButton(words.T("Check again"), nil, func() { reloadAfter(d.App.Guard.Settle) }))
	} else {
		buttons = append(buttons, parts.NewButton(words.T("Dismiss"), nil, func() {
			reloadAfter(func(ctx context.Context) error { return d.App.Audit.DismissNotices(ctx, notice.ID) })
		}))
	}
	banner := parts.NewBanner()
	banner.Say(look.Warn, words.Facts(words.Time(notice.Time.Truncate(time.Second)), notice.Table)+"\n"+words.Sentence(notice.Message), buttons...)
	return banner.Container
}

// Check offers to verify the whole workspace.
func Check(d *desk.Desk) {
	dialog := d.Dialog(words.T("Check the workspace"), parts.Medium, parts.Fact(words.T("Folder"), d.App.Workspace.Home),
		parts.Paragraph(words.T("This reads the catalog, the audit chain and every stored file. If all is sound, it clears what interrupted work left behind.")))
	damaged := parts.NewText(look.Bad, "")
	dialog.Body.Add(damaged)
	dialog.Ask(words.T("Check"), func() {
		desk.Submit(d, dialog, words.T("Checking"), d.App.Keep.Check, func(checked keep.Checked) {
			d.Tell(look.Good, words.T("The workspace is sound. Files checked: %s. Audit records: %s. Space freed: %s.",
				words.Number(checked.Files), words.Number(int64(checked.AuditRecords)), words.Size(checked.FreedBytes)))
		}, func(checked keep.Checked, _ error) bool {
			var lines []string
			for _, snapshot := range checked.Damaged {
				lines = append(lines, words.Facts(snapshot.Table, engines.ShortID(snapshot.SnapshotID), say.QuoteList(snapshot.Files, 3)))
			}
			damaged.SetText(words.Join("\n", lines...))
			return false
		})
	})
	dialog.Open(dialog.Confirm)
}
