package main

import (
	"testing"

	"github.com/stretchr/testify/require"

	"lookback/app/apptest"
	"lookback/app/keep"
	"lookback/app/projects"
	"lookback/engines"
	"lookback/engines/errs"
	"lookback/engines/testserver"
)

func (s *scene) refuseWhatNeedsAServer() {
	require.Equal(s.t, errs.Unsupported, s.onProject("share_project", nil).Error.Code)
	require.Equal(s.t, errs.Unsupported, s.onProject("apply_retention_on_server", nil).Error.Code)
	require.True(s.t, succeeded[projects.Sharing](s, s.onProject("unshare_project", nil)).NoOp)
}

func TestTwoStewardsShareAProject(t *testing.T) {
	db := testserver.New(t, testserver.Options{Engine: testserver.Databend})
	db.Exec(t, "CREATE TABLE t (id BIGINT)", "INSERT INTO t VALUES (1)", "INSERT INTO t VALUES (2)")
	first, second := inWorkspace(t), inWorkspace(t)
	expect := func(lookback func(...string) (int, string), succeeds bool, text string, args ...string) {
		t.Helper()
		code, output := lookback(args...)
		require.Equal(t, succeeds, code == exitOK, output)
		require.Contains(t, output, text)
	}
	expect(first, true, "Added", "project", "add", "prod", db.URL)
	expect(first, true, "GRANT SELECT, INSERT, DELETE ON "+db.Name+"."+engines.SharedTable, "project", "share", "prod", "--dry-run")
	expect(first, true, "Other SQL clients", "project", "share", "prod")
	expect(first, true, "held", "checkpoint", "prod", "close")
	expect(first, true, "binds everyone", "project", "lock", "prod", "--reason", "year's close")

	expect(second, true, "is shared", "project", "add", "dw", db.URL)
	expect(second, true, `for the reason "year's close"`, "project", "list")
	expect(second, false, `"project_locked"`, "revert", "dw/t", "current~1", "--confirm", "t", "--json")
	expect(second, false, `"confirmation_required"`, "project", "unlock", "dw", "--json")
	expect(second, true, "unlocked", "project", "unlock", "dw", "--confirm", "dw")
	expect(second, false, `"confirmation_required"`, "release", "dw/t", "close", "--json")
	expect(second, true, "released", "checkpoint", "dw", "close", "--release", "--confirm", "close")
	expect(second, true, "168 hours", "retention", "--project", "dw", "7", "--on-server")
	expect(first, true, "7 days", "retention", "--project", "prod")
	expect(first, false, "confirm", "retention", "--project", "prod", "2", "--on-server")
	expect(first, true, "The shared chain of project prod holds", "audit", "verify")

	for via, connect := range transports {
		w := apptest.New(t)
		s := newScene(t, w, "shop", via, connect(t, w))
		_, err := w.Projects.Add(t.Context(), projects.Request{Name: "team", Connection: new(db.Connection())})
		require.NoError(t, err)
		expect(first, true, via, "snapshot", "prod/t", via)
		require.True(t, succeeded[projects.Sharing](s, s.call("share_project", object{"project": "team"})).NoOp)
		release := object{"project": "team", "table": "t", "snapshot_id": via}
		require.Equal(t, errs.ConfirmationRequired, s.call("release_snapshot", release).Error.Code)
		release = object{"project": "team", "table": "t", "snapshot_id": via, "confirm": via}
		require.Equal(t, []string{via}, succeeded[keep.Released](s, s.call("release_snapshot", release)).Names)
		require.Equal(t, 168, succeeded[keep.OnServer](s, s.call("apply_retention_on_server", object{"project": "team", "dry_run": true})).Tables[0].ToHours)
	}
	expect(second, true, "no longer shared", "project", "unshare", "dw")
	expect(first, true, `"shared":false`, "project", "lock", "prod", "--json")
}
