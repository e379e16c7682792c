package gui_test

import (
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/test"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lookback/app/apptest"
)

func TestFromTableToRevertAndBackByKeyboard(t *testing.T) {
	s := prices(t).start()
	s.ctrl(fyne.KeyK)
	s.enter("PRI")
	s.keys(fyne.KeyReturn)
	assert.Equal(t, []string{"changed|a|Tea|1.50|150.00", "removed|c|Milk|0.80|", "added|d|Sugar||1.10"}, s.rows())

	s.ctrl(fyne.KeyR)
	s.sees("This discards 1 later write", "row returns")
	s.enter("Prices")
	s.sees("That is not the name")
	assert.True(t, s.button("Revert").Disabled())
	assert.Equal(t, badPrices, s.Rows("prices", ""))

	s.write("prices")
	s.keys(fyne.KeyTab)
	s.enter("cents taken for euros")
	assert.Equal(t, goodPrices, s.Rows("prices", ""))
	entry := s.Log()[0]
	assert.Equal(t, []string{"revert", "gui", "cents taken for euros"}, []string{entry.Action, entry.Via, entry.Reason})

	s.ctrl(fyne.KeyU)
	s.enter("prices")
	assert.Equal(t, badPrices, s.Rows("prices", ""))
}

func TestAWriteAfterThePlanBringsANewPlan(t *testing.T) {
	s := prices(t).start("prices")
	s.keys(fyne.KeyDown)
	s.press("Revert / Restore")
	s.Append("prices", "sku,name,price", "e,Salt,0.30")
	s.enter("prices")
	s.sees("nothing was changed", "This discards 2 later writes")
	assert.True(t, s.button("Revert").Disabled(), "the name has to be typed again")
	assert.Len(t, s.Rows("prices", ""), 4)
}

func TestRevertingToTheCurrentSnapshotCannotBeConfirmed(t *testing.T) {
	s := prices(t).start("prices")
	s.ctrl(fyne.KeyR)
	s.write("prices")
	assert.True(t, s.button("Revert").Disabled())
	s.keys(fyne.KeyEscape)
	s.sees("See what changed")
}

func TestRestoreToANewTableKeepsWhatWasTyped(t *testing.T) {
	s := prices(t).start("prices")
	s.keys(fyne.KeyDown)
	s.ctrl(fyne.KeyR)
	s.press("Restore as a new table")
	s.enter("prices")
	s.sees("already", "prices")
	s.enter("old prices")
	s.press("Open it")
	s.sees("local / old prices")
	assert.Equal(t, goodPrices, s.Rows("old prices", ""))
	assert.Equal(t, badPrices, s.Rows("prices", ""))
}

func TestRowHistoryAndRestoreRowsFromTheDiff(t *testing.T) {
	s := prices(t).start("prices")
	s.press("See what changed")
	s.press("Row history")
	require.Len(t, s.rows(), 2)
	s.sees("changed|a|Tea|150.00 (was 1.50)")
	s.keys(fyne.KeyEscape)

	s.shifted(fyne.KeyDown)
	s.press("Restore the selected rows")
	s.enter("prices")
	assert.Equal(t, append(goodPrices[:3:3], "d|Sugar|1.10"), s.Rows("prices", ""))
}

func TestTheDemosDoubledLoadIsFlaggedAndTakenOut(t *testing.T) {
	s := newSteward(t).start()
	s.keys(fyne.KeyReturn)
	s.ctrl(fyne.KeyK)
	s.enter("orders")
	before := s.History("demo/orders")
	s.sees("looks out of line")
	s.press("Look into it")
	added := s.grid().Rows()
	s.press("Undo this write")
	s.enter("orders")
	assert.Greater(t, added, int64(1000))
	assert.Equal(t, before.Snapshots[0].Rows-added, s.History("demo/orders").Snapshots[0].Rows)
}

func TestClosingDuringAChangeAsksFirst(t *testing.T) {
	s := prices(t).start("prices")
	s.keys(fyne.KeyDown)
	s.ctrl(fyne.KeyR)
	s.write("prices")
	test.Tap(s.button("Revert")) // the window hears of no outcome until the test lets it
	s.choose(func(item *fyne.MenuItem) bool { return item.IsQuit })
	s.sees("A change is still running")
	assert.False(t, s.closed)

	s.press("Keep working")
	assert.Equal(t, goodPrices, s.Rows("prices", ""))
	s.ctrl(fyne.KeyQ)
	assert.True(t, s.closed)
}

func TestAnotherProgramsChangeShowsUp(t *testing.T) {
	s := prices(t).start("prices")
	s.ctrl(fyne.Key2)
	other := apptest.New(t, apptest.At(s.Home()))
	other.Append("prices", "sku,name,price", "e,Salt,0.30")
	other.Write("stock", "sku", "a")
	s.await("4|e|Salt|0.30")
	s.await("stock")
}
