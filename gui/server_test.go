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

// connected is a window on project prod, whose table stock has had two loads.
func connected(t *testing.T) (*steward, *testserver.Database, *testserver.Proxy) {
	db := testserver.New(t, testserver.Options{Engine: testserver.Databend})
	db.Exec(t, "CREATE TABLE stock (id BIGINT, count BIGINT)", "INSERT INTO stock VALUES (1, 10), (2, 20)", "INSERT INTO stock VALUES (3, 30)")
	proxy, s := db.Proxy(t), newSteward(t).start()
	s.press("Connect to a server…")
	s.write("prod")
	s.keys(fyne.KeyTab)
	s.enter("prod.example/sales")
	s.sees("prod.example/sales", "Project name")
	s.write(proxy.URL)
	s.press("Test")
	s.sees("It works")
	s.press("Connect")
	s.sees("1 of 1 table still learning")
	s.ctrl(fyne.Key2)
	s.sees("stock|3|")
	return s, db, proxy
}

func TestCheckpointAndRestoreAllOnAServer(t *testing.T) {
	s, db, _ := connected(t)
	s.press("Create Checkpoint")
	s.enter("eve")
	s.press("Pull copies")
	s.sees("1 snapshot is now on this computer")
	db.Exec(t, "DELETE FROM stock WHERE id > 1")
	s.press("Checkpoints…")
	s.press("Restore all…")
	s.enter("prod")
	s.sees("1 of 1 table went back")
	assert.Len(t, db.Read(t, "stock"), 3)
}

func TestPulledSnapshotsAreComparedOffline(t *testing.T) {
	s, _, proxy := connected(t)
	s.keys(fyne.KeyReturn)
	s.shifted(fyne.KeyDown)
	s.press("Pull")
	s.stop()
	proxy.SetDown(true)

	s.start().sees("Offline: this is what was last seen")
	s.press("Why?")
	s.sees("127.0.0.1")
	s.keys(fyne.KeyEscape)
	s.press("See what changed")
	assert.Equal(t, []string{"added|3|30"}, s.rows())
	assert.Contains(t, s.export("diff.csv"), "30")
	s.menu("Copies on this computer…")
	assert.Len(t, s.rows(), 2)
}

func TestAHangingServerNeverFreezesTheWindow(t *testing.T) {
	s, _, proxy := connected(t)
	s.Write("notes", "text", "still here")
	proxy.Intercept(func(int, string) testserver.Action { return testserver.Hang })
	s.shell.OpenTable(apptest.Ref("prod/stock"))
	s.await("|3|+1|")
	s.await("Reading the history of stock")
	s.press("Cancel")
	s.sees("Stopped before it finished", "|3|+1|")

	s.shell.OpenTable(apptest.Ref("prod/stock"))
	s.shell.OpenTable(apptest.Ref("notes"))
	s.ctrl(fyne.Key2)
	s.sees("1|still here")
}

func TestAPasswordThatIsNotKeptIsAskedFor(t *testing.T) {
	db := testserver.New(t, testserver.Options{Engine: testserver.Databend, Password: "open sesame"})
	db.Exec(t, "CREATE TABLE stock (id BIGINT)")
	s := newSteward(t)
	_, err := apptest.New(t, apptest.At(s.Home())).Projects.Add(t.Context(),
		projects.Request{Name: "prod", Connection: &engines.Connection{URL: db.URL}, Password: new("open sesame")})
	require.NoError(t, err)
	s.start().shell.OpenProject("prod")
	s.await("Password for prod")
	s.keys(fyne.KeyEscape)
	s.sees("No password was given")
	s.press("Settings")
	s.press("Edit or test…")
	s.sees("Connection of prod")
	s.stop()

	s.open()
	s.await("Password for prod")
	s.enter("open sesame")
	s.sees("stock")
	assert.NotContains(t, s.screen(), "Offline")
}

func TestAProjectIsEditedAndRemoved(t *testing.T) {
	s, db, _ := connected(t)
	s.press("Settings")
	s.press("Edit or test…")
	s.enter(db.URL)
	s.ctrl(fyne.Key2)
	s.sees(db.URL)

	s.press("Settings")
	s.press("Remove the project…")
	s.enter("prod")
	s.sees(`Removed project "prod"`)
	assert.Len(t, db.Read(t, "stock"), 3)
}

func TestALargeTransferIsAskedAboutFirst(t *testing.T) {
	s, db, _ := connected(t)
	db.Exec(t, "INSERT INTO stock SELECT number + 10, 0 FROM numbers(1000001)")
	s.keys(fyne.KeyReturn, fyne.KeyHome)
	s.press("See what changed")
	s.sees("Fetch many rows?", "1,000,001 rows")
	s.press("Fetch them")
	s.sees("1,000,001 rows added")
}

func TestABadUpdateIsSeenRevertedAndBroughtBackThoughHousekeepingFollowedIt(t *testing.T) {
	s, db, _ := connected(t)
	db.Exec(t, "UPDATE stock SET count = count * 100 WHERE id > 0")
	total := func() string { return db.Query(t, "SELECT SUM(count) FROM stock")[0][0].Text }
	s.keys(fyne.KeyReturn)
	s.sees("housekeeping")
	s.press("See what changed")
	s.sees("3 rows changed")
	s.press("Revert / Restore to before")
	s.press("Details")
	s.sees(`Columns that change: "count" in 3 rows.`, "This discards 1 later write.")
	s.enter("stock")
	assert.Equal(t, "60", total())
	s.press("Undo")
	s.enter("stock")
	assert.Equal(t, "6000", total())
}

func TestAStarRocksProjectIsConnectedWithItsCatalog(t *testing.T) {
	db := testserver.New(t, testserver.Options{Engine: testserver.Iceberg})
	s := newSteward(t).start()
	s.press("Connect to a server…")
	s.sees("iceberg+https://")
	assert.NotContains(t, s.screen(), "Iceberg catalog")
	s.write("prod")
	s.keys(fyne.KeyTab)
	s.write(db.Steward.URL)
	s.sees("Iceberg catalog")
	s.keys(fyne.KeyTab, fyne.KeyTab, fyne.KeyTab, fyne.KeyTab)
	s.enter(db.URL)
	project, err := s.Projects.Find(t.Context(), "prod")
	require.NoError(t, err)
	assert.Equal(t, db.URL, project.Catalog)
}
