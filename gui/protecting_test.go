package gui_test

import (
	"strings"
	"testing"
	"time"

	"fyne.io/fyne/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lookback/app/apptest"
	"lookback/app/audit"
	"lookback/app/change"
	"lookback/app/files"
	"lookback/app/keep"
	"lookback/app/naming"
	"lookback/app/projects"
	"lookback/gui/words"
)

// openLocal shows the Tables tab of project local.
func (s *steward) openLocal() {
	s.shell.OpenProject(naming.LocalProject)
	s.settle()
	s.ctrl(fyne.Key2)
}

func TestCreateSnapshotAndRelease(t *testing.T) {
	s := prices(t).start("prices")
	s.press("Create Snapshot")
	s.sees(keep.HoldWarning().String())
	s.enter("Pre-Revert_mine")
	s.sees("are kept for safety snapshots", "Pre-Revert_mine")
	s.enter("before Q2")
	s.sees("before Q2  ·  current|held", "no extra storage")
	s.press("Release")
	s.press("Release")
	assert.False(t, s.History("prices").Snapshots[0].Held)
}

func TestALockedProjectOffersNoRevert(t *testing.T) {
	s := prices(t).start()
	s.openLocal()
	s.press("Settings")
	s.sees(projects.LockScope(false).String())
	s.tick("Refuse loads")
	s.press("Save")
	s.keys(fyne.KeyReturn, fyne.KeyDown)
	s.ctrl(fyne.KeyR)
	s.write("prices")
	s.sees("The project is locked")
	assert.True(t, s.button("Revert").Disabled())
}

func TestRetentionAndCleanup(t *testing.T) {
	s := prices(t).start("prices")
	s.menu("Retention and storage…")
	s.enter("91")
	s.sees("90", "91")
	s.enter("3")
	s.openLocal()
	s.sees("|3 days|")
	s.press("Clean up…")
	assert.True(t, s.button("Clean up now").Disabled())
	s.keys(fyne.KeyEscape)

	s.Advance(4 * 24 * time.Hour)
	s.press("Clean up…")
	s.sees("would remove 1 snapshot")
	require.Len(t, s.History("prices").Snapshots, 2)
	s.press("Clean up now")
	assert.Len(t, s.History("prices").Snapshots, 1)

	s.press("Settings")
	s.press("Turn on…")
	s.press("Turn on")
	s.sees("nightly cleanup is on")
	s.menu("Check the workspace…")
	s.press("Check")
	s.sees("The workspace is sound")
}

func TestALostHoldIsNoticedAndFailsRestoreAll(t *testing.T) {
	s := prices(t)
	s.Write("stock", "sku", "a")
	s.start().openLocal()
	s.press("Create Checkpoint")
	s.enter("eve")
	s.Append("prices", "sku,name,price", "e,Salt,0.30")
	_, err := s.Files.Load(t.Context(), files.LoadRequest{Table: apptest.Ref("stock"), Path: apptest.File(t, "sku", "b"), Recreate: true, Confirm: "stock"})
	require.NoError(t, err)

	s.press("Restore all…")
	s.sees("prices|will be reverted", "stock|failed")
	s.enter("local")
	s.sees("Some tables failed", "prices|restored", "stock|failed")
	assert.Equal(t, badPrices, s.Rows("prices", ""))
	s.keys(fyne.KeyEscape)

	s.ctrl(fyne.KeyI)
	s.sees("eve")
	for strings.Contains(s.screen(), "Dismiss") {
		s.press("Dismiss")
	}
	s.sees("Nothing needs your attention")
}

func TestEveryActionInTheLogHasAPortugueseTerm(t *testing.T) {
	words.Use(words.Portuguese)
	for _, action := range audit.Actions {
		assert.NotEqual(t, action, words.Term(action))
	}
}

func TestWhoRevertedWhat(t *testing.T) {
	s := prices(t)
	ref, ctx := apptest.Ref("prices"), audit.WithCaller(t.Context(), audit.Caller{Actor: "etl-bot", Via: "rest"})
	_, err := s.Keep.Hold(ctx, keep.HoldRequest{Table: ref, Snapshot: naming.Current, Name: "keep"})
	require.NoError(t, err)
	_, err = s.Change.Revert(ctx, change.RevertRequest{Request: change.Request{Table: ref, Unattended: true}, Snapshot: s.History("prices").Snapshots[1].ID})
	require.NoError(t, err)

	s.start().ctrl(fyne.KeyL)
	s.sees("The chain verifies")
	assert.Len(t, s.rows(), 2)
	s.pick("Any kind of revert")
	assert.Len(t, s.rows(), 1)
	s.sees("|etl-bot|REST|revert|prices|", s.Log()[0].SafetySnapshotID)
	exported := s.export("who.csv")
	assert.Contains(t, exported, "etl-bot")
	assert.NotContains(t, exported, "keep")
}
