package audit

import (
	"lookback/catalog"
)

// The actions in the audit log.
const (
	ActionRevert          = "revert"
	ActionUndo            = "undo"
	ActionRestore         = "restore"
	ActionRestoreRows     = "restore_rows"
	ActionUndoWrite       = "undo_write"
	ActionRestoreAll      = "restore_all"
	ActionRecreate        = "recreate"
	ActionHold            = "hold"
	ActionRelease         = "release"
	ActionLock            = "lock"
	ActionUnlock          = "unlock"
	ActionRetention       = "retention"
	ActionCleanup         = "cleanup"
	ActionNightly         = "nightly"
	ActionRemoveCopy      = "remove_copy"
	ActionEditConnection  = "edit_connection"
	ActionRemoveProject   = "remove_project"
	ActionTableReplaced   = "table_replaced"
	ActionTableReturned   = "table_returned"
	ActionHoldLost        = "hold_lost"
	ActionRevertElsewhere = "revert_elsewhere"
	ActionCreateToken     = "create_token"
	ActionRevokeToken     = "revoke_token"
	ActionDenied          = "denied"
	ActionAccept          = "accept"
	ActionWatch           = "watch"
	ActionUndoAll         = "undo_all"
	ActionReplace         = "replace"
	ActionGuard           = "guard"
	ActionNote            = "note"
	ActionShare           = "share"
	ActionUnshare         = "unshare"
	ActionSharedDamaged   = "shared_state_damaged"
	ActionServerRetention = "server_retention"
)

// Actions lists the actions in the audit log.
var Actions = []string{
	ActionRevert, ActionUndo, ActionRestore, ActionRestoreRows, ActionUndoWrite, ActionRestoreAll, ActionRecreate,
	ActionHold, ActionRelease, ActionLock, ActionUnlock, ActionRetention, ActionCleanup, ActionNightly, ActionRemoveCopy,
	ActionEditConnection, ActionRemoveProject, ActionTableReplaced, ActionTableReturned, ActionHoldLost, ActionRevertElsewhere,
	ActionCreateToken, ActionRevokeToken, ActionDenied, ActionAccept, ActionWatch, ActionUndoAll, ActionReplace, ActionGuard, ActionNote,
	ActionShare, ActionUnshare, ActionSharedDamaged, ActionServerRetention,
}

// GoesBack is whether an action puts a table, or some of its rows, back in place.
func GoesBack(action string) bool {
	switch action {
	case ActionRevert, ActionUndo, ActionRestoreRows, ActionUndoWrite, ActionRestoreAll, ActionUndoAll, ActionReplace, ActionRevertElsewhere:
		return true
	}
	return false
}

// IsPrivate is whether an action is one workspace's own business, also in a project that is shared.
func IsPrivate(action string) bool {
	switch action {
	case ActionRemoveCopy, ActionEditConnection, ActionRemoveProject, ActionCreateToken, ActionRevokeToken, ActionDenied, ActionWatch,
		ActionTableReplaced, ActionTableReturned, ActionHoldLost, ActionRevertElsewhere, ActionSharedDamaged:
		return true
	}
	return false
}

// The outcomes of an operation.
const (
	OutcomeUnknown   = catalog.Unknown
	OutcomeSucceeded = catalog.Succeeded
	OutcomeNoOp      = catalog.NoOp
	OutcomeRefused   = catalog.Refused
	OutcomeFailed    = catalog.Failed
)
