package table

import (
	"slices"

	"fyne.io/fyne/v2/theme"

	"lookback/app/browse"
	"lookback/app/history"
	"lookback/app/keep"
	"lookback/gui/grid"
	"lookback/gui/look"
	"lookback/gui/words"
)

// labelOf is what people have called a snapshot, and why it was made. A safety snapshot's generated name says neither.
func labelOf(s browse.Snapshot) string {
	var held string
	if s.Held {
		held = s.Label
	}
	return words.Facts(held, repairOf(s))
}

func repairOf(s browse.Snapshot) string {
	switch repair := s.Repair; {
	case repair == nil:
		return ""
	case repair.Returned:
		return words.Join(": ", words.T("gone back to"), words.Quoted(repair.Reason))
	default:
		return words.Join(": ", words.Term(repair.Action), words.Quoted(repair.Reason))
	}
}

func takenBack(s browse.Snapshot) string {
	switch s.TakenBack {
	case browse.Wholly:
		return words.T("taken back")
	case browse.Partly:
		return words.T("partly taken back")
	}
	return ""
}

func (s *snapshots) labelCell(it browse.Snapshot) grid.Cell {
	var current, copied string
	if it.Current {
		current = words.T("current")
	}
	if s.page.onlyACopy(it) {
		copied = words.T("only a copy")
	} else if it.OnDisk && s.page.project.Connection != nil {
		copied = words.T("on this computer")
	}
	text := words.Facts(takenBack(it), labelOf(it), current, notAWrite(it.Brief), copied)
	flagged := len(it.Flags) > 0
	if flagged {
		text = words.Facts(countNotes(it), text, words.Sentence(it.Flags[0]))
	} else {
		text = words.Facts(text, latestNote(it))
	}
	switch {
	case it.TakenBack == browse.Wholly, it.TakenBack == browse.Partly && !isOpen(it):
		return grid.Cell{Text: text, Icon: theme.ContentUndoIcon(), Tone: look.Muted}
	case flagged:
		return grid.Toned(look.Warn, text)
	case it.Repair != nil:
		return grid.Cell{Text: text, Icon: theme.HistoryIcon(), Tone: look.Accent}
	case len(it.Notes) > 0:
		return grid.Cell{Text: text, Icon: theme.DocumentCreateIcon()}
	case !it.Held:
		return grid.Cell{Text: text, Tone: look.Muted}
	}
	return grid.Cell{Text: text}
}

// notAWrite says what a snapshot is instead, if it is not a write.
func notAWrite(s history.Brief) string {
	switch {
	case s.Housekeeping:
		return words.T("housekeeping")
	case s.Midway:
		return words.T("first half of a write")
	}
	return ""
}

func heldCell(s browse.Snapshot) grid.Cell {
	switch {
	case s.Held && slices.ContainsFunc(s.Holds, func(h keep.Hold) bool { return h.Lapsing }):
		return grid.Toned(look.Warn, words.T("lapsing"))
	case s.Held:
		return grid.Cell{Text: words.T("held"), Icon: look.PinIcon, Tone: look.Accent}
	case s.IsUnprotected():
		return grid.Cell{Text: words.T("not pinned"), Tone: look.Muted}
	case s.Safety:
		return grid.Cell{Text: words.T("safety"), Icon: look.ShieldIcon, Tone: look.Muted}
	}
	return grid.Cell{}
}
