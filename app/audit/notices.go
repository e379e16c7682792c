package audit

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strconv"

	"lookback/app/lists"
	"lookback/app/naming"
	"lookback/catalog"
	"lookback/engines"
	"lookback/engines/say"
)

// Notice is something that the steward should know and did not ask about.
type Notice = catalog.Notice

// The kinds of notice.
const (
	NoticeHoldLost        = ActionHoldLost
	NoticeTableReplaced   = ActionTableReplaced
	NoticeTableReturned   = ActionTableReturned
	NoticeRevertElsewhere = ActionRevertElsewhere
	NoticeLapsing         = "protection_lapsing"
	NoticeOutcomeUnknown  = "outcome_unknown"
	NoticeInterrupted     = "interrupted"
	NoticeCleanupFailed   = "cleanup_failed"
	NoticeFinding         = "finding"
	NoticeLeaseLost       = "lease_lost"
	NoticeSharedDamaged   = ActionSharedDamaged
	NoticeWatchFailed     = "watch_failed"
)

// Notify tells the steward something. table is zero for what is about no one table.
func (l *Log) Notify(tx *catalog.Tx, kind string, table naming.TableRef, message say.Sentence) {
	l.NotifyOnce(tx, kind, table, engines.NewID(), message)
}

// NotifyOnce is Notify, but only the first time for each thing that it is about.
func (l *Log) NotifyOnce(tx *catalog.Tx, kind string, table naming.TableRef, about string, message say.Sentence) {
	notice := Notice{ID: noticeID(kind, about), Time: l.Now(), Kind: kind, Message: message}
	if table.Name != "" {
		notice.Table = table.String()
	}
	if !WasNotified(tx, kind, about) {
		tx.PutNotice(notice)
	}
}

// WasNotified is whether NotifyOnce has told of something.
func WasNotified(tx *catalog.Tx, kind, about string) bool {
	_, told := tx.Notice(noticeID(kind, about))
	return told
}

func noticeID(kind, about string) string {
	sum := sha256.Sum256([]byte(kind + about))
	return hex.EncodeToString(sum[:6])
}

// NoticeList is the open notices, newest first.
type NoticeList struct {
	Notices []Notice `json:"notices"`
}

// Notices lists what has not been dismissed, and the operations whose outcome is unknown. It asks no server.
func (l *Log) Notices(ctx context.Context) (NoticeList, error) {
	var notices []Notice
	var unsettled []catalog.Intent
	err := l.Catalog.View(ctx, func(tx *catalog.Tx) error {
		notices = lists.Where(tx.Notices(), func(notice Notice) bool { return !notice.Dismissed })
		unsettled = lists.Where(tx.Unsettled(), func(intent catalog.Intent) bool {
			_, exists := tx.Project(intent.Table.Project)
			return exists && !l.Team.IsLeased(tx, intent)
		})
		return nil
	})
	for _, intent := range unsettled {
		running := l.Catalog.IsTableLocked(intent.Table.Project, intent.Table.Name)
		if !running {
			notices = append(notices, pending(intent.Entry))
		}
	}
	slices.SortFunc(notices, func(a, b Notice) int { return b.Time.Compare(a.Time) })
	return NoticeList{Notices: lists.OrEmpty(notices)}, err
}

func pending(entry Entry) Notice {
	return Notice{
		ID:      "audit-" + strconv.FormatUint(entry.ID, 10),
		Time:    entry.Time,
		Kind:    NoticeOutcomeUnknown,
		Table:   entry.Table,
		Pending: true,
		Message: say.Text("The outcome of a change to table %s (%s) is unknown. It is settled from the table's history when Lookback next reaches it.", entry.Table, entry.Action),
	}
}

// DismissNotices hides notices. An unknown outcome stays until it is settled.
func (l *Log) DismissNotices(ctx context.Context, ids ...string) error {
	return l.Catalog.Update(ctx, func(tx *catalog.Tx) error {
		for _, id := range ids {
			if notice, found := tx.Notice(id); found {
				notice.Dismissed = true
				tx.PutNotice(notice)
			}
		}
		return nil
	})
}
