package audit

import (
	"context"
	"slices"
	"strings"
	"time"

	"lookback/app/naming"
	"lookback/catalog"
	"lookback/engines/say"
)

// Extract is a project's part of the log, with the chain as it stood at that same moment.
type Extract struct {
	// Entries come oldest first.
	Entries []Entry
	Chain   Chain
}

// Chain says whether the log verifies. If it does not, Records and Head are those of its sound beginning.
type Chain struct {
	Verification
	Problem say.Sentence `json:"problem,omitzero"`
}

// Extract gives what was done to a project since a time, with the tables that were restored into it from another.
// A broken chain is no error: whoever reads the extract has to be told of it.
func (l *Log) Extract(ctx context.Context, project string, since time.Time) (Extract, error) {
	return catalog.Read(ctx, l.Catalog, func(tx *catalog.Tx) (extract Extract) {
		head, problem := tx.VerifyAudit(func(string) {})
		extract.Chain.Verification = Verification{OK: problem == nil, Records: head.Records, Head: head.Hash}
		if problem != nil {
			extract.Chain.Problem = say.Of(brokenChain(problem))
		}
		for entry := range tx.AuditEntries() {
			concerns := entry.Project == project || entry.NewTable != "" && projectOf(entry.NewTable) == project
			if concerns && lastsUntil(entry, since) {
				extract.Entries = append(extract.Entries, entry)
			}
		}
		slices.Reverse(extract.Entries)
		if record, _ := tx.Project(project); record.Shared {
			// A colleague's entries are numbered as they arrive.
			slices.SortStableFunc(extract.Entries, func(a, b Entry) int { return a.Time.Compare(b.Time) })
		}
		return extract
	})
}

// lastsUntil is true too of an earlier operation whose outcome came after a time, or is still awaited.
func lastsUntil(entry Entry, moment time.Time) bool {
	awaited := entry.Outcome == OutcomeUnknown && entry.FinishedAt.IsZero()
	return awaited || !entry.Time.Before(moment) || !entry.FinishedAt.Before(moment)
}

// projectOf reads a table as an entry writes it.
func projectOf(table string) string {
	project, _, qualified := strings.Cut(table, "/")
	if !qualified {
		return naming.LocalProject
	}
	return project
}
