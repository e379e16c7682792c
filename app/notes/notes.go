// Package notes keeps what people write on snapshots, so that the story of an incident stays beside its data.
package notes

import (
	"context"
	"strings"
	"unicode/utf8"

	"lookback/app/audit"
	"lookback/app/history"
	"lookback/app/naming"
	"lookback/app/workspace"
	"lookback/catalog"
	"lookback/engines"
	"lookback/engines/errs"
	"lookback/engines/say"
)

// MaxLength is the most characters in a note.
const MaxLength = 2000

// Note is what a person wrote on a snapshot, with who and when.
type Note = catalog.Note

// Service adds notes. A table's history and a project's report show them.
type Service struct {
	Workspace *workspace.Workspace
}

// Check says why a text cannot be a note, if it cannot.
func Check(text string) error {
	text = strings.TrimSpace(text)
	switch length := utf8.RuneCountInString(text); {
	case length == 0:
		return errs.New(errs.BadInput, "a note cannot be empty; type one")
	case !utf8.ValidString(text):
		return errs.New(errs.BadInput, "the note is not UTF-8; write it in that encoding")
	case length > MaxLength:
		return errs.New(errs.BadInput, "a note can have up to %s characters, and this one has %s; shorten it", say.Number(MaxLength), say.Number(int64(length)))
	}
	return nil
}

// Add writes a note on a snapshot, and audits that. It changes nothing on an engine, so it works in a locked
// project, and offline unless the project is shared.
func (s *Service) Add(ctx context.Context, table naming.TableRef, snapshot, text string) (Note, error) {
	if err := Check(text); err != nil {
		return Note{}, err
	}
	return workspace.Read(ctx, s.Workspace, table, func(t *history.Table) (Note, error) {
		noted, err := find(ctx, t, snapshot)
		if err != nil {
			return Note{}, err
		}
		return record(ctx, t, noted, strings.TrimSpace(text))
	})
}

// find also knows an expired snapshot by its id, as what happened to one is often written down later.
func find(ctx context.Context, t *history.Table, name string) (engines.Snapshot, error) {
	found, missing := t.Resolve(ctx, name)
	if !errs.Is(missing, errs.SnapshotExpired) {
		return found.Snapshot, missing
	}
	var expired engines.Snapshot
	err := t.Catalog.View(ctx, func(tx *catalog.Tx) error {
		var known bool
		expired, known = tx.ExpiredSnapshot(t.Record.HistoryID, name)
		if !known {
			return missing
		}
		return nil
	})
	return expired, err
}

func record(ctx context.Context, t *history.Table, noted engines.Snapshot, text string) (Note, error) {
	entry := t.Audit.NewEntry(ctx, audit.ActionNote, t.Source.Project, t.Record.Name)
	entry.SnapshotID = noted.ID
	entry.Reason = text
	note := Note{
		Table:        t.Record.Name,
		SnapshotID:   noted.ID,
		SnapshotTime: noted.Time.UTC(),
		Text:         text,
		Actor:        entry.Actor,
		Via:          entry.Via,
		Time:         entry.Time,
	}
	return note, t.Team.Decide(ctx, entry.Project, func(tx *catalog.Tx) error {
		// A project that was removed meanwhile must not leave a note to the next one of its name.
		if _, err := workspace.FindProject(tx, entry.Project); err != nil {
			return err
		}
		tx.AddNote(entry.Project, note)
		t.Audit.Done(tx, entry, say.Sentence{})
		return nil
	})
}
