package gui_test

import (
	"testing"

	"fyne.io/fyne/v2"
	"github.com/stretchr/testify/require"

	"lookback/app/apptest"
	"lookback/app/keep"
	"lookback/app/projects"
	"lookback/engines"
)

func TestSharingAndEndingAColleaguesLockAndCheckpoint(t *testing.T) {
	s, db, _ := connected(t)
	s.press("Settings")
	s.press("Share…")
	s.sees(engines.SharedTable, "GRANT", "Other SQL clients")
	s.press("Share")
	s.sees("shared with the team")

	colleague := apptest.New(t)
	_, err := colleague.Projects.Add(t.Context(), projects.Request{Name: "dw", Connection: new(db.Connection())})
	require.NoError(t, err)
	_, err = colleague.Keep.CreateCheckpoint(t.Context(), keep.CheckpointRequest{Project: "dw", Name: "close"})
	require.NoError(t, err)
	_, err = colleague.Projects.Lock(t.Context(), projects.LockRequest{Project: "dw", Locked: true, Reason: "year's close"})
	require.NoError(t, err)
	s.stop()
	s.start().ctrl(fyne.Key2)
	s.sees("year's close")

	s.press("Settings")
	s.tick("Refuse loads")
	s.press("Save")
	s.sees("to end somebody else's lock")
	s.enter("prod")
	require.False(t, colleague.History("dw/stock").Locked)

	s.press("Checkpoints…")
	s.press("Release")
	s.press("Release")
	s.sees(`Type "close" to go ahead`)
	s.enter("close")
	s.sees(`Released "close"`)

	s.press("Settings")
	s.write("0")
	s.press("Apply on the server…")
	s.sees("will be set")
	s.press("Apply")
	s.sees("Set the server's own retention of 1 table")
}
