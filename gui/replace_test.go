package gui_test

import (
	"testing"

	"fyne.io/fyne/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lookback/app/apptest"
	"lookback/app/projects"
	"lookback/engines"
	"lookback/engines/testserver"
)

// onStock is a window on the snapshots of a table on a server, which has had two loads.
func onStock(t *testing.T) (*steward, *testserver.Database) {
	db := testserver.New(t, testserver.Options{Engine: testserver.Databend})
	db.Exec(t, "CREATE TABLE stock (id BIGINT, count BIGINT)", "INSERT INTO stock VALUES (1, 10), (2, 20)", "INSERT INTO stock VALUES (3, 30)")
	s := newSteward(t)
	_, err := s.Projects.Add(t.Context(), projects.Request{Name: "prod", Connection: &engines.Connection{URL: db.URL}})
	require.NoError(t, err)
	return s.start("prod/stock"), db
}

func TestADroppedTableIsReplacedFromItsCopy(t *testing.T) {
	s, db := onStock(t)
	s.keys(fyne.KeyHome)
	s.press("Pull")
	db.Drop(t, "stock")
	s.shell.OpenProject("prod")
	s.settle()
	s.shell.OpenTable(apptest.Ref("prod/stock"))
	s.settle()

	s.press("Revert / Restore")
	s.press("Replace…")
	s.sees("is built anew", "with 3 rows")
	assert.NotContains(t, s.screen(), "set aside")
	s.enter("stock")
	s.sees("verified its 3 rows")
	assert.Len(t, db.Read(t, "stock"), 3)
}

func TestAReplacementShowsANewPlanAfterAWrite(t *testing.T) {
	s, db := onStock(t)
	s.keys(fyne.KeyEnd)
	s.press("Revert / Restore")
	s.press("Replace…")
	s.sees("The present one, with 3 rows, is set aside")
	db.Exec(t, "INSERT INTO stock VALUES (4, 40)")
	s.enter("stock")
	s.sees("This is the new plan", "The present one, with 4 rows, is set aside")
	s.enter("stock")
	s.sees("The old table is kept as prod/stock_set_aside_")
	assert.Len(t, db.Read(t, "stock"), 2)
}
