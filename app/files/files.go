// Package files is where tables meet the user's own files: loading one, comparing two, exporting rows or a diff, and
// bundles. The formats themselves are in preview.
package files

import (
	"os"

	"lookback/app/audit"
	"lookback/app/browse"
	"lookback/app/guard"
	"lookback/app/workspace"
)

// Service reads and writes files for a workspace.
type Service struct {
	Workspace *workspace.Workspace
	Guard     *guard.Guard
	Browse    *browse.Service
}

// Kinds are the changes that this package makes to an engine, and that are audited. A plain load loses nothing.
var Kinds = []guard.Kind{
	{Action: audit.ActionRecreate, Recover: guard.FromTable(recoverRecreate)},
}

// actionLoad names a plain load to the guard.
const actionLoad = "load"

func sizeOf(path string) int64 {
	info, err := os.Stat(path)
	if err != nil {
		return 0
	}
	return info.Size()
}
