package gui_test

import (
	"strings"
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/widget"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lookback/app/apptest"
	"lookback/app/naming"
	"lookback/gui/parts"
)

func TestAfterAChangeEveryTabShowsTheResult(t *testing.T) {
	for _, button := range []string{"Revert / Restore to before", "Undo this write"} {
		t.Run(button, func(t *testing.T) {
			s := prices(t).start("prices")
			s.press("View at Snapshot")
			s.ctrl(fyne.Key3)
			s.press(button)
			s.enter("prices")
			s.sees("verified the result: 1 row returned, 1 row removed, 1 row changed.", "a|Tea|150.00|1.50")
			assert.Equal(t, widget.MediumImportance, s.button("Revert / Restore to before").Importance, "it would bring the damage back")
			s.ctrl(fyne.Key2)
			s.sees("1|a|Tea|1.50")
		})
	}
}

func TestWithGoodLoadsAfterABadOneUndoingItIsOfferedFirst(t *testing.T) {
	s := prices(t)
	s.Append("prices", "sku,name,price", "e,Salt,0.30")
	s.start("prices").press("See what changed")
	assert.Equal(t, widget.HighImportance, s.button("Revert / Restore to before").Importance, "nothing follows the last write")

	s.ctrl(fyne.Key1)
	s.keys(fyne.KeyDown, fyne.KeyReturn)
	assert.Equal(t, widget.HighImportance, s.button("Undo this write").Importance)
	assert.Equal(t, widget.MediumImportance, s.button("Revert / Restore to before").Importance)
	s.press("Revert / Restore to before")
	s.press("Undo this write")
	s.sees("This keeps 1 later write.")
	s.enter("prices")
	assert.Equal(t, append(goodPrices[:3:3], "e|Salt|0.30"), s.Rows("prices", ""))
}

func TestARepairIsListedByItsReasonAndMarksWhatItTookBack(t *testing.T) {
	s := prices(t).start("prices")
	s.press("Undo this write")
	s.write("prices")
	s.keys(fyne.KeyTab)
	s.enter("cents for euros")
	assert.Contains(t, s.rows()[0], "undo a write: “cents for euros”")
	assert.Contains(t, s.rows()[1], "taken back")
	s.keys(fyne.KeyHome, fyne.KeyDown)
	s.sees("Safety snapshot for the change of")
	assert.NotContains(t, s.screen(), naming.SafetyPrefix)

	s.ctrl(fyne.KeyU)
	for _, snapshot := range s.History("prices").Snapshots {
		assert.NotContains(t, s.screen(), snapshot.ShortID, "ids are among the details")
	}
	assert.Equal(t, 1, strings.Count(s.screen(), "goes back to"))
	s.enter("prices")
	assert.Contains(t, s.rows()[1], "taken back", "the repair was undone")
	assert.NotContains(t, s.rows()[2], "taken back", "so the write is in force again")
}

func TestAPlanCountsInPortuguesePlurals(t *testing.T) {
	s := prices(t).start("prices")
	s.menu("Português")
	s.press("Anular esta escrita")
	s.sees("1\nlinha regressa", "3\nlinhas no fim")
}

func TestRestoreAllsPlanLeadsWithItsNumbers(t *testing.T) {
	s := prices(t)
	s.Write("stock", "sku", "a")
	s.start().openLocal()
	s.press("Create Checkpoint")
	s.enter("eve")
	s.Append("prices", "sku,name,price", "e,Salt,0.30", "f,Rice,0.90")
	s.press("Restore all…")
	s.sees("1 of 2 tables would go back", "2 rows vanish  ·  1 later write is discarded")
	assert.Regexp(t, `^prices\|will be reverted\|to .*  ·  2 rows vanish$`, s.rows()[0])
	assert.Equal(t, "stock|no change|", s.rows()[1])
	assert.NotContains(t, s.screen(), "Each table changes on its own")
	s.press("Details")
	s.sees("Each table changes on its own")
}

func TestAnAuditEntryHasItsCountsAndItsDiff(t *testing.T) {
	s := prices(t).start("prices")
	s.press("Undo this write")
	s.enter("prices")
	s.ctrl(fyne.KeyL)
	assert.Contains(t, s.rows()[0], "1 row returned, 1 row removed, 1 row changed")
	assert.NotContains(t, s.screen(), "records", "they outnumber the entries")
	s.press("The chain verifies")
	s.sees("2 records")
	s.keys(fyne.KeyEscape)
	s.press("See what changed")
	s.sees("local / prices", "a|Tea|150.00|1.50")
}

func TestEnterSubmitsFromACheckBox(t *testing.T) {
	s, _, _ := connected(t)
	s.press("Create Checkpoint")
	s.write("eve")
	s.keys(fyne.KeyTab, fyne.KeyTab)
	require.IsType(t, &parts.Check{}, s.focused())
	s.focused().TypedRune(' ')
	s.keys(fyne.KeyReturn)
	assert.True(t, s.History("prod/stock").Snapshots[0].OnDisk)
}

func TestAProjectIsPulledWholeAndItsCopyRestoredOffline(t *testing.T) {
	s, db, proxy := connected(t)
	db.Exec(t, "CREATE TABLE unwritten (id BIGINT)")
	s.press("Work offline…")
	s.sees("stock|0|nothing")
	s.press("Pull the project")
	s.sees("current rows of 1 of 2 tables")
	db.Exec(t, "INSERT INTO stock VALUES (4, 40)")
	s.keys(fyne.KeyF5)
	s.press("Work offline…")
	s.sees("current rows of 0 of 2 tables", "stock|1|as it was at")
	s.tick("Every snapshot")
	s.press("Pull the project")
	s.stop()
	proxy.SetDown(true)

	s.start().press("Work offline…")
	s.sees("stock|3|its current rows")
	s.keys(fyne.KeyEscape)
	s.shell.OpenTable(apptest.Ref("prod/stock"))
	s.settle()
	s.ctrl(fyne.KeyR)
	s.enter("kept")
	assert.Len(t, s.Rows("kept", ""), 4, "it went to the local project")
}

func TestARestoreTurnsToTheLocalProjectWhenTheServerHasJustGone(t *testing.T) {
	s, _, proxy := connected(t)
	s.keys(fyne.KeyReturn)
	s.press("Pull")
	s.ctrl(fyne.KeyR)
	proxy.SetDown(true)
	s.press("Restore as a new table")
	s.enter("kept")
	assert.Len(t, s.Rows("kept", ""), 3)
}
