package guard

import (
	"context"

	"lookback/app/audit"
	"lookback/app/history"
	"lookback/app/source"
	"lookback/app/workspace"
	"lookback/catalog"
	"lookback/engines/say"
)

// Interrupted is an operation whose process is gone, and that has no outcome.
type Interrupted struct {
	Workspace *workspace.Workspace
	Source    *source.Source
	Intent    catalog.Intent
}

// Recovery finds out from the engine what became of an operation. It never makes the change again.
// After an error, the operation is looked into another time.
type Recovery func(context.Context, Interrupted) (Finding, error)

// Finding is what an engine shows of an interrupted operation.
type Finding struct {
	Outcome catalog.Outcome
	Detail  say.Sentence
	// ResultSnapshotID is the snapshot that a change in place made current.
	ResultSnapshotID string
	// Final is whether the server can no longer carry the change out late.
	Final bool
	// Record, if set, makes the changes to the catalog that the operation did not get to.
	Record func(*catalog.Tx)
}

// HappenedIf is the finding of an operation that plainly did or did not take effect.
func HappenedIf(happened bool) Finding {
	if happened {
		return Finding{Outcome: audit.OutcomeSucceeded, Detail: say.Text("It was interrupted, and the engine shows that it had taken effect.")}
	}
	return Finding{Outcome: audit.OutcomeFailed, Detail: say.Text("It was interrupted, and the engine shows that it had not taken effect.")}
}

// Undecidable is the finding of an operation that the engine can no longer tell of. Its outcome stays unknown for good.
func Undecidable() Finding {
	return Finding{Outcome: audit.OutcomeUnknown, Detail: say.Text("It was interrupted, and the engine's history cannot tell whether it took effect.")}
}

// TableRecovery is a Recovery that works from a fresh look at the operation's table.
type TableRecovery func(context.Context, *history.Table, catalog.Intent) (Finding, error)

// FromTable looks at the table first. If that is gone, nobody can tell.
func FromTable(investigate TableRecovery) Recovery {
	return func(ctx context.Context, cut Interrupted) (Finding, error) {
		t, err := cut.Workspace.TableIn(ctx, cut.Source, cut.Intent.Table.Name)
		if workspace.IsMissingTable(err) {
			return Undecidable(), nil
		}
		if err != nil {
			return Finding{}, err
		}
		if err := t.Source.CheckOnline(); err != nil {
			return Finding{}, err
		}
		return investigate(ctx, t, cut.Intent)
	}
}

// FromHistory is FromTable for an operation that only the history which it was made in can tell of.
func FromHistory(investigate TableRecovery) Recovery {
	return FromTable(func(ctx context.Context, t *history.Table, intent catalog.Intent) (Finding, error) {
		// A colleague's intent has no history of this workspace's, and is known by the table's incarnation.
		if intent.Table.HistoryID == "" && intent.Table.Seen.Incarnation == t.Info.Incarnation {
			intent.Table.HistoryID = t.Record.HistoryID
			if intent.Hold != nil {
				intent.Hold.HistoryID = t.Record.HistoryID
			}
		}
		if !t.HasHistory(intent.Table.HistoryID) {
			return Undecidable(), nil
		}
		return investigate(ctx, t, intent)
	})
}
