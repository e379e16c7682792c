// Package keep decides how long snapshots last: holds and checkpoints keep them, copies keep them on this computer,
// and retention and cleanup let them go. It claims only the protection that an engine shows.
package keep

import (
	"lookback/app/audit"
	"lookback/app/guard"
	"lookback/app/projects"
	"lookback/app/workspace"
)

// Service keeps and expires a workspace's snapshots.
type Service struct {
	Workspace *workspace.Workspace
	Guard     *guard.Guard
	Projects  *projects.Service
}

// Kinds are the changes that this package makes to an engine.
var Kinds = []guard.Kind{
	{Action: audit.ActionHold, WhenLocked: true, Recover: guard.FromHistory(recoverHold)},
	{Action: audit.ActionRelease, Recover: guard.FromHistory(recoverRelease)},
	{Action: audit.ActionCleanup, Recover: guard.FromHistory(recoverCleanup)},
	{Action: audit.ActionServerRetention, WhenLocked: true, Recover: guard.FromHistory(recoverServerRetention)},
}
