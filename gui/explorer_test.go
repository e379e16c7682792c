package gui_test

import (
	"strconv"
	"testing"

	"fyne.io/fyne/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lookback/gui/grid"
	"lookback/gui/parts"
)

// exploring is a window on the Data tab of a small table.
func exploring(t *testing.T) *steward {
	s := newSteward(t)
	s.Write("sales", "id,city,price", "1,Porto,1.50", "2,Faro,2.25", "3,Porto,10.00", "4,Braga,")
	s.start("sales").ctrl(fyne.Key2)
	return s
}

// data is the Explorer's own grid, whatever stands beside it.
func (s *steward) data() *grid.Grid { return all[*grid.Grid](s)[1] }

// onCell does what a cell's menu offers.
func (s *steward) onCell(at grid.Position, label string) {
	s.t.Helper()
	s.data().Select(at)
	for _, item := range s.data().Menu() {
		if item.Label == label {
			require.False(s.t, item.Disabled, label)
			item.Action()
			s.settle()
			return
		}
	}
	s.t.Fatalf("the cell's menu has no %q", label)
}

func TestSearchingAllColumns(t *testing.T) {
	s := exploring(t)
	s.ctrl(fyne.KeyF)
	s.write("port")
	s.settle()
	assert.Equal(t, []string{"1|1|Porto|1.50", "2|3|Porto|10.00"}, s.rows())
	assert.True(t, s.data().CellAt(grid.Position{Column: 2}).Bold, "the match is marked")
	assert.NotContains(t, s.export("found.csv"), "Faro")
	s.ctrl(fyne.KeyF)
	s.enter("2.25")
	assert.Equal(t, []string{"1|2|Faro|2.25"}, s.rows())
	s.enter("' OR 1=1 --")
	s.sees("No row has")
}

func TestHiddenAndFrozenColumnsAreRemembered(t *testing.T) {
	s := exploring(t)
	s.onCell(grid.Position{Column: 3}, "Freeze this column")
	s.onCell(grid.Position{Column: 2}, "Hide this column")
	s.stop()
	s.start().ctrl(fyne.Key2)
	assert.Equal(t, "1|1.50|Porto", s.rows()[0])
	assert.Equal(t, 2, s.data().Frozen)

	s.press("1 column hidden…")
	s.keys(fyne.KeySpace, fyne.KeyEscape)
	assert.Equal(t, "1|1.50|1|Porto", s.rows()[0])
}

func TestOneRecordHasTheHiddenColumnsToo(t *testing.T) {
	s := exploring(t)
	s.onCell(grid.Position{Column: 2}, "Hide this column")
	s.ctrl(fyne.KeyB)
	s.keys(fyne.KeyRight)
	assert.Equal(t, []string{"id|2", "city|Faro", "price|2.25"}, s.rows())
}

func TestACommonValueBecomesAFilter(t *testing.T) {
	s := exploring(t)
	s.onCell(grid.Position{Column: 2}, "Commonest values")
	assert.Equal(t, "Porto|2|50.0", s.rows()[0])
	s.keys(fyne.KeyHome, fyne.KeyReturn)
	assert.EqualValues(t, 2, s.data().Rows())
	assert.Equal(t, []string{"Porto|2|100.0"}, s.rows())
}

func TestTheSumOfASelectionCoversRowsOutOfSight(t *testing.T) {
	s := newSteward(t)
	lines := []string{"n"}
	for n := 1; n <= 5000; n++ {
		lines = append(lines, strconv.Itoa(n))
	}
	s.Write("numbers", lines...)
	s.start("numbers").ctrl(fyne.Key2)
	s.data().Select(grid.Position{Row: 1, Column: 1})
	s.shifted(fyne.KeyDown)
	s.sees("Sum: 5  ·  2 rows")
	s.shifted(fyne.KeyEnd)
	s.sees("Sum: 12,502,499  ·  4,999 rows")
	s.onCell(grid.Position{Column: 1}, "Add up this column")
	s.sees("Sum: 12,502,500")
}

func TestAChangedRowStaysInItsPlace(t *testing.T) {
	s := newSteward(t)
	s.Write("stock", "id,count", "1,10", "2,20", "3,30", "4,40", "5,50")
	s.Write("stock", "id,count", "1,11", "2,20", "3,30", "4,40", "5,50")
	s.start("stock").ctrl(fyne.Key2)
	assert.Equal(t, "1|1|11", s.rows()[0])
}

func TestPortugueseNumbersHaveADecimalCommaInCellsAndFilters(t *testing.T) {
	s := exploring(t)
	s.menu("Português")
	s.ctrl(fyne.Key2)
	s.data().Select(grid.Position{Column: 3})
	assert.Equal(t, "1,50", s.data().Shown(s.data().Selected()).Text)
	s.press("Filtrar")
	require.IsType(t, &parts.Entry{}, s.focused())
	s.enter("2,25")
	assert.EqualValues(t, 1, s.data().Rows())
	s.sees("price = 2,25")
}
