package words

import (
	"time"
)

// Snapshot names a snapshot by its time and short id.
func Snapshot(created time.Time, shortID string) string {
	return Moment(created) + " (" + shortID + ")"
}

// Term words one of the fixed values of results and the audit log: an action, an outcome, a status or an operation.
// One that it does not know, such as a server's own word, stays as it is.
func Term(value string) string {
	if term, found := terms[value]; found {
		return term()
	}
	return value
}

var terms = map[string]func() string{
	"revert":               func() string { return T("revert") },
	"undo":                 func() string { return T("undo") },
	"restore":              func() string { return T("restore to a new table") },
	"restore_rows":         func() string { return T("restore rows") },
	"undo_write":           func() string { return T("undo a write") },
	"restore_all":          func() string { return T("restore all") },
	"recreate":             func() string { return T("recreate") },
	"hold":                 func() string { return T("hold") },
	"release":              func() string { return T("release") },
	"lock":                 func() string { return T("lock") },
	"unlock":               func() string { return T("unlock") },
	"retention":            func() string { return T("retention") },
	"cleanup":              func() string { return T("cleanup") },
	"nightly":              func() string { return T("nightly cleanup") },
	"remove_copy":          func() string { return T("remove a copy") },
	"edit_connection":      func() string { return T("edit the connection") },
	"remove_project":       func() string { return T("remove the project") },
	"table_replaced":       func() string { return T("table replaced") },
	"table_returned":       func() string { return T("table came back") },
	"analyze":              func() string { return T("analyze") },
	"compact":              func() string { return T("compaction") },
	"hold_lost":            func() string { return T("hold lost") },
	"revert_elsewhere":     func() string { return T("reverted elsewhere") },
	"create_token":         func() string { return T("create a token") },
	"revoke_token":         func() string { return T("revoke a token") },
	"denied":               func() string { return T("access denied") },
	"accept":               func() string { return T("accept a write") },
	"watch":                func() string { return T("watch") },
	"undo_all":             func() string { return T("undo all") },
	"replace":              func() string { return T("replace") },
	"guard":                func() string { return T("guard") },
	"note":                 func() string { return T("note") },
	"share":                func() string { return T("share") },
	"unshare":              func() string { return T("stop sharing") },
	"server_retention":     func() string { return T("retention on the server") },
	"shared_state_damaged": func() string { return T("shared state damaged") },
	"severe":               func() string { return T("severe") },
	"unusual":              func() string { return T("unusual") },
	"gone":                 func() string { return T("put right") },
	"accepted":             func() string { return T("accepted") },
	"elsewhere":            func() string { return T("another tool") },
	"unknown":              func() string { return T("unknown") },
	"succeeded":            func() string { return T("succeeded") },
	"no_op":                func() string { return T("no change") },
	"refused":              func() string { return T("refused") },
	"failed":               func() string { return T("failed") },
	"held":                 func() string { return T("held") },
	"released":             func() string { return T("released") },
	"restored":             func() string { return T("restored") },
	"cleaned":              func() string { return T("cleaned") },
	"skipped":              func() string { return T("skipped") },
	"added":                func() string { return T("added") },
	"removed":              func() string { return T("removed") },
	"changed":              func() string { return T("changed") },
	"present":              func() string { return T("present") },
	"retyped":              func() string { return T("retyped") },
	"load":                 func() string { return T("load") },
	"append":               func() string { return T("append") },
	"overwrite":            func() string { return T("overwrite") },
	"mend":                 func() string { return T("mend") },
	"gui":                  func() string { return T("desktop app") },
	"cli":                  func() string { return T("command line") },
	"rest":                 func() string { return "REST" },
	"mcp":                  func() string { return "MCP" },
}

// Snapshots words a number of snapshots.
func Snapshots(n int) string { return N(n, "%s snapshot", "%s snapshots") }

// Tables words a number of tables.
func Tables(n int) string { return N(n, "%s table", "%s tables") }
