package gui_test

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/test"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lookback/app/apptest"
	"lookback/gui/grid"
	"lookback/gui/words"
)

func TestViewAtSnapshotAndReturn(t *testing.T) {
	s := prices(t).start("prices")
	s.keys(fyne.KeyDown)
	s.press("View at Snapshot")
	s.sees("It is read-only", words.Moment(s.History("prices").Snapshots[1].CreatedAt), "1|a|Tea|1.50")
	assert.Contains(t, s.export("then.csv"), "c,Milk,0.80")
	s.press("Compare with now")
	s.sees("1 row changed")
	s.ctrl(fyne.Key2)
	s.press("Return to Current Data")
	s.sees("a|Tea|150.00")
	assert.NotContains(t, s.screen(), "read-only")
}

func TestSortFilterGoToRowAndCopy(t *testing.T) {
	s := newSteward(t)
	lines := []string{"n,square"}
	for n := 1; n <= 5000; n++ {
		lines = append(lines, strconv.Itoa(n)+","+strconv.Itoa(n*n))
	}
	s.Write("squares", lines...)
	s.start("squares").ctrl(fyne.Key2)

	s.ctrl(fyne.KeyG)
	s.enter("5,001")
	s.sees("Write a row from 1 to 5,000")
	s.enter("4,321")
	s.sees("Row 4,321 of 5,000", "4,321|4321|18671041")

	s.keys(fyne.KeyRight)
	s.shifted(fyne.KeyRight, fyne.KeyDown)
	s.grid().TypedShortcut(&fyne.ShortcutCopy{})
	s.settle()
	assert.Equal(t, "4321\t18671041\n4322\t18679684\n", fyne.CurrentApp().Clipboard().Content())

	s.onCell(grid.Position{Column: 2}, "Sort by this column")
	s.onCell(grid.Position{Column: 2}, "Sort by this column")
	assert.Equal(t, "1|5000|25000000", s.rows()[0])

	s.data().Select(grid.Position{Column: 2})
	s.press("Filter")
	s.enter("many")
	s.sees("holds numbers", "many")
	s.enter("49")
	assert.Equal(t, []string{"1|7|49"}, s.rows())
	s.press("square = 49")
	assert.EqualValues(t, 5000, s.grid().Rows())
}

func TestALateReplyNeverOverwritesANewerView(t *testing.T) {
	s := prices(t)
	s.Write("stock", "sku", "z")
	s.start("prices").keys(fyne.KeyDown)
	test.Tap(s.button("View at Snapshot"))
	s.pick("Current (live data)")
	assert.Contains(t, s.rows()[0], "150.00")

	s.shell.OpenTable(apptest.Ref("prices"))
	s.shell.OpenTable(apptest.Ref("stock"))
	s.settle()
	assert.Len(t, s.rows(), 1)
}

func TestDiffFiltersKeyAndExport(t *testing.T) {
	s := prices(t).start("prices")
	s.shifted(fyne.KeyDown)
	s.press("Compare")
	s.ctrl(fyne.KeyJ)
	assert.Equal(t, grid.Cell{Text: "150.00", Bold: true, Fill: s.grid().CellAt(grid.Position{Row: 2, Column: 1}).Fill}, s.grid().CellAt(s.grid().Selected()))
	assert.True(t, s.grid().CellAt(grid.Position{Column: 3}).Struck)

	s.press("1 row removed")
	assert.Equal(t, []string{"removed|c|Milk|0.80|"}, s.rows())
	s.press("price: 1 (total +148.50)")
	assert.Equal(t, "150.00", s.grid().CellAt(s.grid().Selected()).Text, "the count leads to its column")
	s.menu("Changed columns only")
	assert.Equal(t, []string{"changed|a|1.50|150.00"}, s.rows())
	assert.Contains(t, s.export("report.html"), "150.00")

	s.press("Key: sku (saved)")
	s.keys(fyne.KeySpace, fyne.KeyReturn)
	s.sees("No key", "2 rows added", "2 rows removed", "added|a|Tea|150")
}

func TestWhenDidThisStart(t *testing.T) {
	s := prices(t)
	s.Append("prices", "sku,name,price", "e,Salt,0.30")
	s.start("prices").ctrl(fyne.Key2)
	s.press("When did this start?")
	s.enter("d")
	s.sees("It started with the write of " + words.Moment(s.History("prices").Snapshots[1].CreatedAt))
	s.press("See that write")
	s.sees("added|d|Sugar")
}

func portugueseFile(t *testing.T, name, content string) string {
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func TestDroppedFilesAreComparedOrPreviewed(t *testing.T) {
	january := portugueseFile(t, "jan.csv", "c\xf3digo;artigo;pre\xe7o\r\n007;P\xe3o;1.234,50\r\n008;Ch\xe1;2,10\r\n")
	february := portugueseFile(t, "fev.csv", "c\xf3digo;artigo;pre\xe7o\r\n007;P\xe3o;1.240,00\r\n008;Ch\xe1;2,10\r\n")
	s := newSteward(t).start()
	s.shell.Drop(january, february)
	s.settle()
	assert.Equal(t, []string{"changed|007|Pão|1234.50|1240.00"}, s.rows())

	s.shell.Drop(january)
	s.settle()
	s.sees("007|Pão|1234.50", "automatic: semicolon", "automatic: windows-1252")
	s.enter("preços")
	assert.Equal(t, []string{"007|Pão|1234.50", "008|Chá|2.10"}, s.Rows("preços", ""))
}

func TestABundleOpensInAnotherWorkspace(t *testing.T) {
	path := filepath.Join(t.TempDir(), "prices")
	s := prices(t).start("prices")
	s.menu("Save every snapshot as a bundle…")
	s.enter(path)
	s.stop()
	saved, err := filepath.Glob(path + ".*")
	require.NoError(t, err)

	s = newSteward(t).start()
	s.ctrl(fyne.KeyO)
	s.enter(saved[0])
	s.press("See what changed")
	s.sees("Tea|1.50|150.00")
}

func TestLanguageAndLastTableAreRemembered(t *testing.T) {
	s := prices(t).start("prices")
	s.menu("Português")
	s.stop()
	s.start().sees("local / prices", "Ver no instantâneo", "Reverter / Restaurar", "hoje ")
}

func TestRowHistoryFromACellFollowsThatRowAlone(t *testing.T) {
	s := newSteward(t)
	s.Write("customers", "id,name,city", "1,Silva,Porto", "2,Silva,Faro")
	s.Write("customers", "id,name,city", "1,Silva,Braga", "2,Silva,Faro")
	s.start("customers").ctrl(fyne.Key2)
	s.grid().Select(grid.Position{Row: int64(slices.IndexFunc(s.rows(), func(row string) bool { return strings.Contains(row, "Braga") })), Column: 2})
	s.press("Row history")
	s.sees("Braga (was Porto)")
	assert.NotContains(t, s.screen(), "Faro")
}

func TestTheAlertStaysWhenAnotherWriteIsUndone(t *testing.T) {
	s := prices(t)
	s.Append("prices", "sku,name,price", "a,Tea,150.00")
	s.Append("prices", "sku,name,price", "e,Salt,0.40")
	s.start("prices").sees("looks out of line")
	s.press("Undo this write")
	s.enter("prices")
	s.sees("Changed prices", "looks out of line")
}
