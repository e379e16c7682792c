package gui_test

import (
	"testing"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/widget"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lookback/app/apptest"
	"lookback/app/projects"
	"lookback/engines/testserver"
)

func TestAnIncidentOnDatabendIsRepairedAndReportedInAFewClicks(t *testing.T) {
	db := testserver.New(t, testserver.Options{Engine: testserver.Databend})
	db.Incident(t, true)
	s := newSteward(t)
	_, err := s.Projects.Add(t.Context(), projects.Request{Name: "shop", Connection: new(db.Connection())})
	require.NoError(t, err)
	s.start().shell.OpenProject("shop")
	s.settle()
	s.sees("3 of 3 tables need a look")
	s.press("Show the rows")
	for i, repair := range []string{"Bring back the rows", "Remove the duplicates", `Put back "price"`} {
		table := testserver.IncidentTables[i]
		if i > 0 {
			s.press("Next: " + table)
		}
		require.Equal(t, widget.HighImportance, s.button(repair).Importance, s.screen())
		s.sees("Revert the whole table", "Loses all of this write, and 1 later write.")
		s.press(repair)
		s.enter(table)
		s.sees("The finding is closed.")
	}
	assert.Contains(t, s.rows()[0], "2.50", "the view shows the repair")
	s.press("Report…")
	assert.Contains(t, s.saveAs("incident.html"), "Put back 160 cells")
	db.RequireNoIncident(t)
}

func TestARepairThatSkipsConflictsLeavesTheFindingOpen(t *testing.T) {
	s := inCents(t)
	s.Write("prices", "sku,price,stock", "a,150.00,9", "b,226.00,2", "c,310.00,3", "d,4.00,5")
	s.openHealth().press("Show the rows")
	s.sees("Skips 1 conflict.")
	require.True(t, s.button("Undo this write").Disabled())
	s.press(`Put back "price"`)
	s.sees(`(sku = "b")|price|2.25|225.00|226.00`)
	s.enter("prices")
	s.sees("the finding stays open")
	assert.Equal(t, []string{"a|1.50|9", "b|226.00|2", "c|3.10|3", "d|4.00|5"}, s.Rows("prices", ""))
}

func TestTickedTablesArePutBackTogetherAndThatIsUndone(t *testing.T) {
	s := newSteward(t)
	s.Write("other", "id", "1")
	s.Write("prices", "sku,price", "a,1.50", "b,2.25", "c,3.10")
	require.NoError(t, s.Browse.SetKey(t.Context(), apptest.Ref("prices"), []string{"sku"}))
	s.Advance(time.Hour)
	s.Write("prices", "sku,price", "a,150.00", "b,225.00", "c,310.00")
	s.Write("other", "id", "2")
	s.openHealth().keys(fyne.KeySpace)
	s.press("Put back 1 table…")
	s.sees("1 of 1 table would go back to")
	s.press("Details")
	s.sees("one commit")
	s.enter("local")
	assert.Contains(t, s.Rows("prices", ""), "a|1.50")
	assert.Equal(t, []string{"2"}, s.Rows("other", ""))
	s.press("Undo all")
	s.enter("local")
	assert.Contains(t, s.Rows("prices", ""), "a|150.00")
}
