package team

import (
	"slices"

	"lookback/app/lists"
	"lookback/catalog"
	"lookback/engines/say"
)

// Holds, Undo, a raised retention and moves belong to one history of a table, and each workspace has its own ids for
// those. Only a look at the table shows which history is the present one, so such facts wait for the next.

func (r replica) arrive(f fact) {
	r.tx.PutShared(f, r.project, arrivedPart, f.Table, r.tx.NextShared())
}

// overtakeArrivals keeps what this workspace has just set from being overwritten by an older fact that is still waiting.
func (r replica) overtakeArrivals(own []fact) {
	for _, f := range own {
		if f.Kind == kindUndo || f.Kind == kindRaised {
			r.arrive(f)
		}
	}
}

func arrivals(tx *catalog.Tx, table catalog.Table) []fact {
	return catalog.SharedUnder[fact](tx, table.Project, arrivedPart, table.Physical)
}

// ReplacedByColleague is whether the team's log says that a table was replaced since the last look at it.
func ReplacedByColleague(tx *catalog.Tx, table catalog.Table) bool {
	return slices.ContainsFunc(arrivals(tx, table), func(f fact) bool { return f.Kind == kindEntry })
}

// Place gives a table what has arrived for it. Its record has the history that a look has just shown, of this
// incarnation and with this retention setting. The caller saves the record.
func Place(tx *catalog.Tx, table *catalog.Table, incarnation, retentionSetting string) {
	placeHolds(tx, *table, incarnation)
	for _, f := range lists.Where(arrivals(tx, *table), func(f fact) bool { return f.Incarnation == incarnation }) {
		switch f.Kind {
		case kindUndo:
			if !f.Earlier || table.Undo == nil || f.Undo != nil && f.Undo.Time.After(table.Undo.Time) {
				table.Undo = f.Undo
			}
		case kindRaised:
			// Of two who raised it, the second saw only the raised setting.
			if !f.Earlier || table.RaisedFrom == nil || *table.RaisedFrom == retentionSetting {
				table.RaisedFrom = f.RaisedFrom
			}
		case kindMove:
			isSame := func(move catalog.Move) bool { return move.Time.Equal(f.Move.Time) && move.To == f.Move.To }
			if !slices.ContainsFunc(tx.Moves(table.HistoryID), isSame) {
				tx.AddMove(table.HistoryID, *f.Move)
			}
		}
	}
	tx.DeleteShared(table.Project, arrivedPart, table.Physical)
}

// placeHolds goes by the incarnation. Where an engine has none, a hold is a tag, which shows for itself whether it is there.
func placeHolds(tx *catalog.Tx, table catalog.Table, incarnation string) {
	for _, hold := range lists.Where(tx.Holds(table.Project, table.Name), func(hold catalog.Hold) bool { return hold.Unplaced }) {
		if hold.Incarnation == incarnation {
			hold.HistoryID = table.HistoryID
			hold.Unplaced = false
			hold.Incarnation = ""
		} else if hold.Lost.IsZero() {
			hold.Lost = say.Text("the table was replaced")
		}
		tx.PutHold(table.Project, table.Name, hold)
	}
}
