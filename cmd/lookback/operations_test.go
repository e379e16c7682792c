package main

import (
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"lookback/app"
	"lookback/app/apptest"
	"lookback/app/calls"
	"lookback/engines"
)

func onEachTransport(t *testing.T, test func(*scene)) {
	for via, connect := range transports {
		t.Run(via, func(t *testing.T) {
			t.Parallel()
			w := apptest.New(t)
			test(newScene(t, w, "shop", via, connect(t, w)))
		})
	}
}

func TestEveryOperation(t *testing.T) {
	onEachTransport(t, func(s *scene) {
		called, call := map[string]bool{}, s.call
		s.call = func(name string, arguments object) answer {
			called[name] = true
			return call(name, arguments)
		}
		s.lookAround()
		s.mendAndUndo()
		s.holdAndRestoreAll()
		s.setPolicies()
		s.readTheLog()
		for _, op := range calls.Operations() {
			require.True(s.t, called[op.Name], op.Name)
		}
	})
}

func (s *scene) lookAround() {
	t := s.t
	require.Contains(t, string(s.call("list_projects", object{"limit": 1}).data), `"more":true`)
	require.Equal(t, "shop", succeeded[app.ProjectList](s, s.call("list_projects", object{"offset": 1})).Projects[0].Name)
	require.Equal(t, "Sales", succeeded[app.TableList](s, s.onProject("list_tables", nil)).Tables[0].Name)
	require.Empty(t, succeeded[app.TableList](s, s.onProject("list_tables", object{"offset": 5})).Tables)
	for offset, id := range []string{s.bad, s.good} {
		page := succeeded[app.History](s, s.onSales("list_snapshots", object{"limit": 1, "offset": offset}))
		require.Equal(t, []any{s.bad, 1, id, offset == 0}, []any{page.CurrentSnapshotID, len(page.Snapshots), page.Snapshots[0].ID, page.More})
	}
	require.Contains(t, string(s.onSales("read_snapshot", object{"where": []string{"id > 1"}, "sort": []string{"id:desc"}}).data), `"rows":[["3",null],["2","20"]]`)
	require.Equal(t, s.good, succeeded[app.Bisection](s, s.onSales("bisect_snapshots", object{"where": []string{"amount < 0"}})).PreviousSnapshotID)
	require.Nil(t, succeeded[app.Bisection](s, s.onSales("bisect_snapshots", object{"where": []string{"amount > 99"}})).SnapshotID)

	for name, same := range map[string]struct {
		arguments object
		command   []string
	}{
		"list_snapshots":   {nil, []string{"snapshots"}},
		"read_snapshot":    {object{"snapshot_id": s.good, "limit": 1, "offset": 1}, []string{"show", "--at", s.good, "--limit", "1", "--offset", "1"}},
		"diff_snapshots":   {object{"from": s.bad, "to": s.good, "key": []string{"id"}}, []string{"diff", s.bad, s.good, "--key", "id"}},
		"trace_rows":       {object{"where": []string{"id = 1"}}, []string{"trace", "--where", "id = 1"}},
		"bisect_snapshots": {object{"where": []string{"amount < 0"}}, []string{"bisect", "--where", "amount < 0"}},
		"get_retention":    {nil, []string{"retention"}},
	} {
		printed, err := exec.Command("lookback", append([]string{"--home", s.Home(), "--json", same.command[0], "shop/Sales"}, same.command[1:]...)...).Output()
		require.NoError(t, err)
		require.JSONEq(t, string(printed), string(s.onSales(name, same.arguments).data), name)
	}
}

func (s *scene) mendAndUndo() {
	s.Append("shop/Sales", "id,amount", "4,40")
	key := []string{"id"}
	s.requireRefused(s.onSales("undo_write", object{"snapshot_id": s.bad, "key": key, "expected_current_snapshot_id": s.bad}), engines.StaleSnapshot, 409)
	succeeded[app.Change](s, s.onSales("undo_write", object{"snapshot_id": s.bad, "key": key}))
	s.requireTables(map[string][]string{"Sales": {"1|10", "2|20", "4|40"}})
	s.requireAudited(app.ActionUndoWrite, app.OutcomeSucceeded)
	succeeded[app.Change](s, s.onSales("undo_change", nil))
	s.requireTables(map[string][]string{"Sales": {"1|-1", "2|20", "3|∅", "4|40"}})
	succeeded[app.Change](s, s.onSales("restore_rows", object{"snapshot_id": s.good, "where": []string{"amount < 0"}, "key": key}))
	s.requireTables(map[string][]string{"Sales": {"1|10", "2|20", "3|∅", "4|40"}})
}

func (s *scene) holdAndRestoreAll() {
	t := s.t
	require.Equal(t, s.good, succeeded[app.Held](s, s.onSales("hold_snapshot", object{"snapshot_id": s.good, "label": "good"})).SnapshotID)
	s.requireRefused(s.onSales("create_snapshot", object{"name": "PRE-REVERT_mine"}), engines.ReservedName, 400)
	require.Equal(t, s.History("shop/Sales").CurrentSnapshotID, succeeded[app.Held](s, s.onSales("create_snapshot", object{"name": "mended"})).SnapshotID)
	require.Equal(t, []string{"mended"}, succeeded[app.Released](s, s.onSales("release_snapshot", object{"snapshot_id": "mended"})).Names)

	expecting := func() object {
		planned := succeeded[app.RestoredProject](s, s.onProject("restore_project", object{"dry_run": true})).Tables[0]
		return object{"expected_tables": []object{{"name": planned.Name, "snapshot_id": planned.SnapshotID, "current_snapshot_id": planned.CurrentSnapshotID}}}
	}
	outdated := expecting()
	s.Write("shop/Sales", "id,amount", "5,50")
	s.requireRefused(s.onProject("restore_project", outdated), engines.PartialFailure, 409)
	s.requireTables(map[string][]string{"Sales": {"5|50"}})
	succeeded[app.RestoredProject](s, s.onProject("restore_project", expecting()))
	s.requireTables(map[string][]string{"Sales": goodSales})

	succeeded[app.Checkpoint](s, s.onProject("create_checkpoint", object{"name": "close"}))
	require.Contains(t, string(s.onProject("list_checkpoints", nil).data), `"name":"close"`)
	require.Equal(t, app.StatusReleased, succeeded[app.Checkpoint](s, s.onProject("release_checkpoint", object{"name": "close"})).Tables[0].Status)
	succeeded[app.Restored](s, s.onSales("restore_snapshot_as_new_table", object{"snapshot_id": s.bad, "name": "Bad", "target_project": "local"}))
	require.Equal(t, badSales, s.Rows("Bad", ""))
	succeeded[app.Restored](s, s.onSales("restore_snapshot", object{"snapshot_id": s.bad, "target_table": "Bad", "dry_run": true}))
	s.requireTables(map[string][]string{"Sales": goodSales})
}

func (s *scene) setPolicies() {
	t := s.t
	require.Equal(t, 7, succeeded[app.Project](s, s.onProject("set_project_retention", object{"days": 7})).RetentionDays)
	require.Equal(t, 30, succeeded[app.Storage](s, s.onSales("set_table_retention", object{"days": 30})).RetentionDays)
	require.Equal(t, 7, succeeded[app.Storage](s, s.onSales("set_table_retention", object{"inherit": true})).RetentionDays)
	require.True(t, succeeded[app.Cleanup](s, s.onProject("set_nightly_cleanup", object{"on": true})).Nightly)
	require.True(t, succeeded[app.Project](s, s.onProject("lock_project", nil)).Locked)
	s.requireRefused(s.onProject("cleanup_project", nil), engines.ProjectLocked, 423)
	require.False(t, succeeded[app.Project](s, s.onProject("unlock_project", nil)).Locked)
	s.requireAudited(app.ActionUnlock, app.OutcomeSucceeded)
	require.True(t, succeeded[app.Cleanup](s, s.onProject("cleanup_project", object{"dry_run": true})).DryRun)
}

func (s *scene) readTheLog() {
	t, all := s.t, s.Log()
	first := succeeded[app.AuditLog](s, s.call("list_audit_entries", object{"limit": 2, "until": time.Now().Format(time.DateOnly)}))
	require.Equal(t, app.AuditLog{Entries: all[:2], More: true}, first)
	before := decoded[object](t, encoded(t, all[1]))["id"]
	require.Equal(t, all[2:], succeeded[app.AuditLog](s, s.call("list_audit_entries", object{"before": before})).Entries)
	require.Len(t, succeeded[app.AuditLog](s, s.onSales("list_audit_entries", object{"action": "undo", "actor": callerName})).Entries, 1)
	require.True(t, succeeded[app.AuditVerification](s, s.call("verify_audit_log", object{})).OK)

	_, err := s.Load(t.Context(), app.LoadRequest{Table: apptest.Ref("shop/Sales"), Path: apptest.File(t, "id", "7"), Recreate: true, Confirm: "Sales"})
	require.NoError(t, err)
	require.Contains(t, string(s.call("list_notices", object{}).data), app.NoticeTableReplaced)
}

func TestBadArgumentsChangeNothing(t *testing.T) {
	onEachTransport(t, func(s *scene) {
		entries := len(s.Log())
		refuses := func(r answer, says string) {
			s.t.Helper()
			require.Equal(s.t, engines.BadInput, r.Error.Code, "%.300s", r.data)
			require.Contains(s.t, r.Error.Message, says)
		}
		for field, values := range map[string][]any{
			"target_table":                 {"", " ", nil, 7, false, []string{"Copy"}, object{}},
			"expected_current_snapshot_id": {"", nil, 12345678},
			"snapshot_id":                  {"", nil, 1},
			"dry_run":                      {"true", 1, nil},
			"reason":                       {"", strings.Repeat("x", 4001)},
			"target":                       {"Copy", nil},
			"Target_Table":                 {"Copy"},
			"dryRun":                       {true},
		} {
			for _, value := range values {
				arguments := object{"snapshot_id": s.good}
				arguments[field] = value
				refuses(s.onSales("restore_snapshot", arguments), `"`+field+`"`)
			}
		}
		refuses(s.onSales("restore_snapshot", nil), "snapshot_id")
		refuses(s.onSales("restore_snapshot", object{"snapshot_id": s.good, "folder": "checks"}), "a folder is for a new table")
		refuses(s.onSales("restore_snapshot", object{"snapshot_id": s.good, "reason": strings.Repeat("x", calls.MaxArgumentBytes)}), "MB")
		refuses(s.onSales("restore_snapshot_as_new_table", object{"snapshot_id": s.good, "name": ""}), "name")
		for _, where := range []any{nil, []string{}, []string{""}, []any{nil}, "id = 1"} {
			refuses(s.onSales("restore_rows", object{"snapshot_id": s.good, "where": where}), "where")
		}
		refuses(s.onProject("restore_project", object{"label": ""}), "label")
		refuses(s.onProject("restore_project", object{"expected_tables": []object{{"name": "Sales", "snapshot_id": s.good, "current_snapshot_id": ""}}}), "current_snapshot_id")
		refuses(s.onProject("set_project_retention", object{"days": 91}), "days")
		refuses(s.onProject("set_nightly_cleanup", nil), `"on"`)
		refuses(s.onSales("set_table_retention", nil), "inherit")
		for _, name := range []string{"list_snapshots", "read_snapshot", "diff_snapshots", "list_audit_entries"} {
			for _, limit := range []any{-1, 10001, 1.5, 1e30, "many"} {
				refuses(s.onSales(name, object{"limit": limit}), "limit")
			}
		}
		refuses(s.onSales("read_snapshot", object{"limit": 0}), "limit")
		refuses(s.onSales("list_audit_entries", object{"since": "last week"}), "last week")
		s.requireTables(map[string][]string{"Sales": badSales})
		require.Len(s.t, s.Log(), entries)
	})
}
