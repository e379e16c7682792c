package browse_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lookback/app/apptest"
	"lookback/app/browse"
	"lookback/app/change"
	"lookback/app/lists"
	"lookback/app/projects"
	"lookback/engines/testserver"
)

func snapshotOf(w *apptest.Workspace, table, id string) browse.Snapshot {
	found, _ := lists.Find(w.History(table).Snapshots, func(s browse.Snapshot) bool { return s.ID == id })
	return found
}

func TestARevertOnAServerHasItsReasonAndMarksTheWriteUntilItIsUndone(t *testing.T) {
	for _, engine := range []string{testserver.Databend, testserver.StarRocks} {
		t.Run(engine, func(t *testing.T) {
			db, w := testserver.New(t, testserver.Options{Engine: engine}), apptest.New(t)
			db.Create(t, "sales", saleColumns)
			db.Append(t, "sales", cellsOf(sales[:2]))
			db.Append(t, "sales", cellsOf(sales[2:]))
			_, err := w.Projects.Add(t.Context(), projects.Request{Name: "dw", Connection: new(db.Connection())})
			require.NoError(t, err)
			bad := w.History("dw/sales").Snapshots[0]

			request := change.Request{Table: apptest.Ref("dw/sales"), Unattended: true, Reason: "wrong file"}
			made, err := w.Change.Revert(t.Context(), change.RevertRequest{Request: request, Snapshot: bad.BeforeID})
			require.NoError(t, err)
			repair := snapshotOf(w, "dw/sales", made.CurrentSnapshotID).Repair
			require.NotNil(t, repair)
			assert.Equal(t, "wrong file", repair.Reason)
			assert.Equal(t, browse.Wholly, snapshotOf(w, "dw/sales", bad.WriteID).TakenBack)
			assert.Empty(t, snapshotOf(w, "dw/sales", bad.BeforeID).TakenBack)

			_, err = w.Change.Undo(t.Context(), request)
			require.NoError(t, err)
			assert.Empty(t, snapshotOf(w, "dw/sales", bad.WriteID).TakenBack)
		})
	}
}

func TestAWriteWhoseCellsWerePutBackIsPartlyTakenBack(t *testing.T) {
	w, table := apptest.New(t), apptest.Ref("prices")
	w.Write("prices", "sku,price", "a,1")
	bad := w.Write("prices", "sku,price", "a,100", "b,2")
	_, err := w.Change.UndoWrite(t.Context(), change.UndoWriteRequest{
		Request: change.Request{Table: table, Unattended: true}, Snapshot: bad, Key: []string{"sku"}, Part: change.Cells})
	require.NoError(t, err)
	assert.Equal(t, browse.Partly, snapshotOf(w, "prices", bad).TakenBack)
}
