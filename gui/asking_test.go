package gui_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/test"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lookback/app/apptest"
	"lookback/app/lists"
	"lookback/app/projects"
	"lookback/gui/grid"
	"lookback/gui/parts"
	"lookback/gui/words"
)

// pickIn chooses an option in the last dropdown that has it, which in a comparison is the later side's.
func (s *steward) pickIn(last bool, label string) {
	s.t.Helper()
	choices := lists.Where(all[*parts.Choice[string]](s), func(c *parts.Choice[string]) bool { return slices.Contains(c.Options, label) })
	require.NotEmpty(s.t, choices, "no option %q", label)
	choices[map[bool]int{true: len(choices) - 1}[last]].SetSelected(label)
	s.settle()
}

func TestDoesTheTestTableMatchProductionApartFromRounding(t *testing.T) {
	s := prices(t)
	_, err := s.Projects.Add(t.Context(), projects.Request{Name: "test"})
	require.NoError(t, err)
	s.Write("test/prices", "sku,title,price", "a,TEA,150.004", "b,Coffee,2.001", "d,Sugar,1.10")
	s.start("prices")
	s.press("Compare…")
	s.pickIn(true, "test")
	s.sees("2 rows changed", `Columns added: "title".`)

	s.press("Tolerance…")
	s.enter("a bit")
	s.sees("Write an amount or a share")
	s.write("0.01")
	s.tick("Ignore letter case")
	s.pick("is now title")
	s.press("Compare")
	s.sees("No rows differ, apart from what was let pass.", "let 2 cells pass", `Column "name" was compared with "title".`)

	s.pickIn(false, "A file…")
	s.enter(apptest.File(t, "sku;title;price", "a;Tea;150,00", "b;Coffee;2,50", "d;Sugar;1,10"))
	assert.Equal(t, []string{"changed|b|Coffee|2.500|2.001"}, s.rows(), "the tolerance stays, and the renaming is forgotten")
}

func TestWhichRegionsDidThisLoadHit(t *testing.T) {
	s := newSteward(t)
	before, after := []string{"id,region,amount"}, []string{"id,region,amount"}
	for id := 1; id <= 40; id++ {
		region := []string{"North", "South", "East", "West"}[id%4]
		before = append(before, fmt.Sprint(id, ",", region, ",", id))
		if region != "East" {
			after = append(after, fmt.Sprint(id, ",", region, ",", id+map[int]int{1: 100, 5: 300, 4: 50}[id]))
		}
	}
	s.Write("sales", before...)
	s.Write("sales", after...)
	s.start("sales")
	s.ctrl(fyne.Key3)
	s.pick("by region")
	groups := all[*grid.Grid](s)[2]
	assert.Equal(t, []string{"All||10|3", "East||10|", "South|||2", "North|||1"}, rowsOf(groups))

	rows := all[*grid.Grid](s)[1]
	groups.SelectRow(2)
	s.settle()
	assert.Equal(t, []string{"changed|1|South|1|101", "changed|5|South|5|305"}, rowsOf(rows))
	s.sees("of 13 that differ", "amount: 2 (total +400)")
	for range 2 {
		rows.OnHeader(4)
		s.settle()
	}
	assert.Equal(t, "changed|5|South|5|305", rowsOf(rows)[0])
	assert.NotContains(t, s.export("south.csv"), "East")

	s.ctrl(fyne.KeyF)
	s.enter("54")
	assert.Equal(t, []string{"changed|4|North|4|54"}, rowsOf(rows))
	assert.Equal(t, []string{"All|||1", "North|||1"}, rowsOf(groups))

	s.press("Compare…")
	s.pickIn(true, "sales")
	s.sees("No rows differ.")
	s.press("Swap")
	s.pickIn(false, "a time or a checkpoint…")
	s.enter("current~1")
	s.sees(`All 10 removed rows have region "East".`)
}

func TestWhenDidTheseRowsVanish(t *testing.T) {
	s := prices(t)
	s.Write("prices", "sku,name,price", "a,Tea,1.60")
	s.start("prices")
	s.ctrl(fyne.Key2)
	s.press("When did they vanish?")
	s.enter("c")
	s.sees("They went with the write of " + words.Moment(s.History("prices").Snapshots[1].CreatedAt))
	s.press("See that write")
	assert.Contains(t, s.rows(), "removed|c|Milk|0.80|")
}

func TestWhatDoesThisJoinGiveAsOfMonday(t *testing.T) {
	s := newSteward(t)
	s.Write("orders", "id,sku", "1,a", "2,b")
	s.Write("prices", "sku,price", "a,1.50", "b,2.00")
	weekday := s.Now().Local().Weekday()
	s.Advance(72 * time.Hour)
	s.Write("prices", "sku,price", "a,150.00", "b,2.00")
	s.start("orders")
	s.press("SQL")
	s.ctrl(fyne.KeyReturn)
	assert.Equal(t, []string{"1|1|a", "2|2|b"}, s.rows())

	const join = "SELECT sum(price) AS total FROM orders JOIN prices USING (sku)"
	s.write(join)
	s.press("Run")
	assert.Equal(t, []string{"1|152.00"}, s.rows())
	s.pick("end of " + weekday.String())
	assert.Equal(t, []string{"1|3.50"}, s.rows())
	assert.Contains(t, s.export("answer.csv"), "3.50")

	s.press("Add a snapshot or a file…")
	s.pick("A file…")
	s.enter(apptest.File(t, "sku", "b"))
	all[*parts.Entry](s)[0].SetText("wanted")
	s.press("Add")
	s.write("SELECT price FROM prices JOIN wanted USING (sku) WHERE ")
	s.keys(fyne.KeyPageDown)
	s.press("Run")
	s.sees("yntax error")
	s.press("Insert a name…")
	s.keys(fyne.KeyDown, fyne.KeyDown, fyne.KeyTab, fyne.KeyDown, fyne.KeyDown, fyne.KeyReturn)
	s.ctrl(fyne.KeyReturn)
	assert.Equal(t, []string{"1|2.00"}, s.rows())

	s.write("SELECT count(*) FROM range(1000000000000) WHERE hash(range) = 1")
	test.Tap(s.button("Run"))
	s.press("Cancel")
	s.sees("Stopped before it finished.")

	s.stop()
	s.start()
	s.press("SQL")
	s.press("History…")
	s.keys(fyne.KeyDown, fyne.KeyDown, fyne.KeyDown, fyne.KeyReturn)
	s.press("Run")
	assert.Equal(t, []string{"1|3.50"}, s.rows(), "the history keeps each statement's time")
}
