package report

import (
	"slices"

	"lookback/app/audit"
	"lookback/app/findings"
	"lookback/app/health"
	"lookback/engines/say"
)

// term is a fixed value in the words of somebody who does not use Lookback, and the tone that a page gives it.
type term struct {
	words say.Sentence
	tone  tone
}

// tone is a class in the page's style sheet.
type tone string

const (
	quiet tone = "quiet"
	good  tone = "good"
	warn  tone = "warn"
	bad   tone = "bad"
)

// actions are nouns, since an entry may have been refused.
var actions = map[string]say.Sentence{
	audit.ActionRevert:          say.Text("Revert to an earlier snapshot"),
	audit.ActionUndo:            say.Text("Undo of the last repair"),
	audit.ActionRestore:         say.Text("Restore to a new table"),
	audit.ActionRestoreRows:     say.Text("Restore of chosen rows"),
	audit.ActionUndoWrite:       say.Text("Undo of one write"),
	audit.ActionRestoreAll:      say.Text("Restore of the project"),
	audit.ActionUndoAll:         say.Text("Undo of the project's restore"),
	audit.ActionReplace:         say.Text("Replacement by an earlier snapshot"),
	audit.ActionGuard:           say.Text("Guarded run of a pipeline"),
	audit.ActionRecreate:        say.Text("Load that starts a new history"),
	audit.ActionHold:            say.Text("Hold on a snapshot"),
	audit.ActionRelease:         say.Text("Release of a snapshot"),
	audit.ActionLock:            say.Text("Locking of the project"),
	audit.ActionUnlock:          say.Text("Unlocking of the project"),
	audit.ActionRetention:       say.Text("Change of retention"),
	audit.ActionCleanup:         say.Text("Cleanup of old snapshots"),
	audit.ActionNightly:         say.Text("Change to the nightly cleanup"),
	audit.ActionRemoveCopy:      say.Text("Removal of a copy"),
	audit.ActionEditConnection:  say.Text("Change to the connection"),
	audit.ActionRemoveProject:   say.Text("Removal of the project"),
	audit.ActionTableReplaced:   say.Text("Table replaced"),
	audit.ActionTableReturned:   say.Text("Table came back"),
	audit.ActionHoldLost:        say.Text("Hold lost"),
	audit.ActionRevertElsewhere: say.Text("Revert made elsewhere"),
	audit.ActionDenied:          say.Text("Access denied"),
	audit.ActionAccept:          say.Text("Acceptance of a write"),
	audit.ActionShare:           say.Text("Sharing of the project"),
	audit.ActionUnshare:         say.Text("End of the sharing"),
	audit.ActionServerRetention: say.Text("Change of the server's retention"),
	audit.ActionSharedDamaged:   say.Text("Damage to the shared state"),
	audit.ActionWatch:           say.Text("Change to the watch"),
}

var ways = map[string]say.Sentence{
	"gui":       say.Text("desktop app"),
	"cli":       say.Text("command line"),
	"rest":      say.Verbatim("REST"),
	"mcp":       say.Verbatim("MCP"),
	"nightly":   say.Text("nightly cleanup"),
	"watch":     say.Text("watch"),
	"elsewhere": say.Text("another tool"),
}

// wordsFor leaves a value that it does not know as the log has it.
func wordsFor(known map[string]say.Sentence, value string) say.Sentence {
	if words, found := known[value]; found {
		return words
	}
	return say.Verbatim(value)
}

var outcomes = map[string]term{
	string(audit.OutcomeSucceeded): {say.Text("succeeded"), good},
	string(audit.OutcomeNoOp):      {say.Text("no change"), quiet},
	string(audit.OutcomeRefused):   {say.Text("refused"), warn},
	string(audit.OutcomeFailed):    {say.Text("failed"), bad},
	string(audit.OutcomeUnknown):   {say.Text("unknown"), bad},
}

var states = map[health.State]term{
	health.Open:     {say.Text("still open"), bad},
	health.Gone:     {say.Text("put right"), good},
	health.Accepted: {say.Text("accepted"), quiet},
}

var severities = map[findings.Severity]say.Sentence{
	findings.Severe:  say.Text("severe"),
	findings.Unusual: say.Text("unusual"),
}

var statuses = map[health.Status]term{
	health.Flagged:   {say.Text("flagged"), bad},
	health.Late:      {say.Text("overdue"), bad},
	health.Unchecked: {say.Text("unchecked"), warn},
	health.Learning:  {say.Text("learning"), warn},
	health.OK:        {say.Text("as usual"), good},
}

// statusOf does not call a table fine while a finding from before the period is open.
func (r Report) statusOf(t Table) term {
	if t.Status == health.OK && slices.Contains(r.tablesWithOpenFindings(), t.Name) {
		return term{say.Text("earlier finding open"), warn}
	}
	return statuses[t.Status]
}

// headings are the words that the page and the workbook share.
var headings = map[string]say.Sentence{
	"summary":    say.Text("Summary"),
	"found":      say.Text("What was found"),
	"done":       say.Text("What was done"),
	"totals":     say.Text("Before and after"),
	"notes":      say.Text("Notes on snapshots"),
	"tables":     say.Text("Tables"),
	"chain":      say.Text("Audit log"),
	"head":       say.Text("Head of the chain"),
	"entry":      say.Text("Entry"),
	"when":       say.Text("When"),
	"who":        say.Text("Who"),
	"via":        say.Text("Through"),
	"action":     say.Text("Action"),
	"outcome":    say.Text("Outcome"),
	"reason":     say.Text("Reason"),
	"scope":      say.Text("Scope"),
	"detail":     say.Text("Detail"),
	"table":      say.Text("Table"),
	"snapshot":   say.Text("Snapshot"),
	"finding":    say.Text("Finding"),
	"severity":   say.Text("Severity"),
	"state":      say.Text("State"),
	"figure":     say.Text("Figure"),
	"rows":       say.Text("Rows"),
	"before":     say.Text("Before"),
	"after":      say.Text("After"),
	"difference": say.Text("Difference"),
	"note":       say.Text("Text of the note"),
	"writes":     say.Text("Writes"),
	"added":      say.Text("Rows added"),
	"removed":    say.Text("Rows removed"),
	"changed":    say.Text("Rows changed"),
}
