package table

import (
	"context"
	"slices"
	"time"

	"lookback/app/browse"
	"lookback/app/notes"
	"lookback/gui/desk"
	"lookback/gui/look"
	"lookback/gui/parts"
	"lookback/gui/words"
)

// askNote offers to write a note on a snapshot, below those that it has.
func (p *Page) askNote(snapshot browse.Snapshot) {
	text := parts.NewField(words.T("Note"), parts.NewEntry(words.T("What should the next person know?"), ""), desk.Checked(notes.Check))
	about := parts.Hint(words.T("Up to %s characters. It goes in the audit log and in reports under your name, and cannot be changed.", words.Number(notes.MaxLength)))
	dialog := p.Dialog(words.T("Add a note to the snapshot of %s", desk.Brief(snapshot.Brief)), parts.Medium)
	for _, note := range snapshot.Notes {
		dialog.Body.Add(parts.Tight(parts.Hint(signature(note)), parts.Paragraph(note.Text)))
	}
	dialog.Body.Add(about)
	dialog.Foot.Add(text.Row)
	dialog.Ask(words.T("Add the note"), func() {
		if !text.Valid() {
			return
		}
		typed := text.Text
		work := func(ctx context.Context) (notes.Note, error) { return p.App.Notes.Add(ctx, p.ref, snapshot.ID, typed) }
		desk.Submit(p.Desk, dialog, words.T("Saving"), work, func(notes.Note) { p.Tell(look.Good, words.T("The note was added.")) })
	}, text.Entry)
	dialog.Open(text.Entry)
}

// allNotes lists the table's notes, those on expired snapshots too, the latest first.
func (p *Page) allNotes() []notes.Note {
	all := slices.Clone(p.history.ExpiredNotes)
	for _, snapshot := range p.all {
		all = append(all, snapshot.Notes...)
	}
	slices.SortStableFunc(all, func(a, b notes.Note) int { return b.Time.Compare(a.Time) })
	return all
}

func (p *Page) showNotes() {
	dialog := p.Dialog(words.T("Notes on %s", p.ref.Name), parts.Medium)
	for _, note := range p.allNotes() {
		on := words.Moment(note.SnapshotTime)
		if p.indexOf(note.SnapshotID) < 0 {
			on = words.Facts(on, words.T("expired"))
		}
		dialog.Body.Add(parts.Tight(parts.Strong(on), parts.Paragraph(note.Text), parts.Hint(signature(note))))
	}
	dialog.Open(nil)
}

func signature(note notes.Note) string {
	return note.Actor + ", " + words.Time(note.Time.Truncate(time.Second))
}

// latestNote is a snapshot's last note on one line, or nothing if it has none.
func latestNote(snapshot browse.Snapshot) string {
	if len(snapshot.Notes) == 0 {
		return ""
	}
	return words.Quoted(snapshot.Notes[len(snapshot.Notes)-1].Text)
}

// countNotes is for a line with no room for a note itself.
func countNotes(snapshot browse.Snapshot) string {
	if len(snapshot.Notes) == 0 {
		return ""
	}
	return words.N(len(snapshot.Notes), "%s note", "%s notes")
}

// describeNotes starts with who wrote the last note, since its end may not fit.
func describeNotes(snapshot browse.Snapshot) string {
	count := len(snapshot.Notes)
	if count == 0 {
		return ""
	}
	latest := signature(snapshot.Notes[count-1]) + ": " + latestNote(snapshot)
	return words.Facts(countNotes(snapshot), latest)
}
