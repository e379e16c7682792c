package app

// GoesBack is whether an action in the audit log puts a table, or some of its rows, back in place.
func GoesBack(action string) bool {
	switch action {
	case ActionRevert, ActionUndo, ActionRestoreRows, ActionUndoWrite, ActionRestoreAll, ActionRevertElsewhere:
		return true
	}
	return false
}
