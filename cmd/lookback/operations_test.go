package main

import (
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"lookback/app/apptest"
	"lookback/app/audit"
	"lookback/app/batch"
	"lookback/app/browse"
	"lookback/app/calls"
	"lookback/app/change"
	"lookback/app/files"
	"lookback/app/health"
	"lookback/app/keep"
	"lookback/app/projects"
	"lookback/app/repair"
	"lookback/engines/errs"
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
		s.findAndAccept()
		s.noteAndReport()
		s.refuseWhatNeedsAServer()
		for _, op := range calls.Operations() {
			require.True(s.t, called[op.Name], op.Name)
		}
	})
}

func (s *scene) lookAround() {
	t := s.t
	require.Contains(t, string(s.call("list_projects", object{"limit": 1}).data), `"more":true`)
	require.Equal(t, "shop", succeeded[projects.ProjectList](s, s.call("list_projects", object{"offset": 1})).Projects[0].Name)
	require.Equal(t, "Sales", succeeded[browse.TableList](s, s.onProject("list_tables", nil)).Tables[0].Name)
	require.Empty(t, succeeded[browse.TableList](s, s.onProject("list_tables", object{"offset": 5})).Tables)
	for offset, id := range []string{s.bad, s.good} {
		page := succeeded[browse.History](s, s.onSales("list_snapshots", object{"limit": 1, "offset": offset}))
		require.Equal(t, []any{s.bad, 1, id, offset == 0}, []any{page.CurrentSnapshotID, len(page.Snapshots), page.Snapshots[0].ID, page.More})
	}
	require.Contains(t, string(s.onSales("read_snapshot", object{"where": []string{"id > 1"}, "sort": []string{"id:desc"}}).data), `"rows":[["3",null],["2","20"]]`)
	require.Equal(t, s.good, succeeded[browse.Bisection](s, s.onSales("bisect_snapshots", object{"where": []string{"amount < 0"}})).PreviousSnapshotID)
	require.Nil(t, succeeded[browse.Bisection](s, s.onSales("bisect_snapshots", object{"where": []string{"amount > 99"}})).SnapshotID)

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
	s.requireRefused(s.onSales("undo_write", object{"snapshot_id": s.bad, "key": key, "expected_current_snapshot_id": s.bad}), errs.StaleSnapshot, 409)
	succeeded[change.Change](s, s.onSales("undo_write", object{"snapshot_id": s.bad, "key": key}))
	s.requireTables(map[string][]string{"Sales": {"1|10", "2|20", "4|40"}})
	s.requireAudited(audit.ActionUndoWrite, audit.OutcomeSucceeded)
	succeeded[change.Change](s, s.onSales("undo_change", nil))
	s.requireTables(map[string][]string{"Sales": {"1|-1", "2|20", "3|∅", "4|40"}})
	succeeded[change.Change](s, s.onSales("restore_rows", object{"snapshot_id": s.good, "where": []string{"amount < 0"}, "key": key}))
	s.requireTables(map[string][]string{"Sales": {"1|10", "2|20", "3|∅", "4|40"}})
}

func (s *scene) holdAndRestoreAll() {
	t := s.t
	require.Equal(t, s.good, succeeded[keep.Held](s, s.onSales("hold_snapshot", object{"snapshot_id": s.good, "label": "good"})).SnapshotID)
	s.requireRefused(s.onSales("create_snapshot", object{"name": "PRE-REVERT_mine"}), errs.ReservedName, 400)
	require.Equal(t, s.History("shop/Sales").CurrentSnapshotID, succeeded[keep.Held](s, s.onSales("create_snapshot", object{"name": "mended"})).SnapshotID)
	require.Equal(t, []string{"mended"}, succeeded[keep.Released](s, s.onSales("release_snapshot", object{"snapshot_id": "mended"})).Names)

	expecting := func() object {
		planned := succeeded[change.RestoredProject](s, s.onProject("restore_project", object{"dry_run": true})).Tables[0]
		return object{"expected_tables": []object{{"name": planned.Name, "snapshot_id": planned.SnapshotID, "current_snapshot_id": planned.CurrentSnapshotID}}}
	}
	outdated := expecting()
	s.Write("shop/Sales", "id,amount", "5,50")
	s.requireRefused(s.onProject("restore_project", outdated), errs.PartialFailure, 409)
	s.requireTables(map[string][]string{"Sales": {"5|50"}})
	succeeded[change.RestoredProject](s, s.onProject("restore_project", expecting()))
	s.requireTables(map[string][]string{"Sales": goodSales})
	restoredAt := s.Now().Format(time.RFC3339Nano)
	succeeded[change.RestoredProject](s, s.onProject("undo_restore_project", nil))
	s.requireTables(map[string][]string{"Sales": {"5|50"}})
	succeeded[change.RestoredProject](s, s.onProject("restore_project", object{"at": restoredAt, "tables": []string{"Sales"}, "all_or_nothing": true}))
	s.requireTables(map[string][]string{"Sales": goodSales})

	succeeded[keep.Checkpoint](s, s.onProject("create_checkpoint", object{"name": "close"}))
	require.Contains(t, string(s.onProject("list_checkpoints", nil).data), `"name":"close"`)
	require.Equal(t, batch.StatusReleased, succeeded[keep.Checkpoint](s, s.onProject("release_checkpoint", object{"name": "close"})).Tables[0].Status)
	succeeded[change.Restored](s, s.onSales("restore_snapshot_as_new_table", object{"snapshot_id": s.bad, "name": "Bad", "target_project": "local"}))
	require.Equal(t, badSales, s.Rows("Bad", ""))
	replaced := succeeded[change.Replaced](s, s.onSales("replace_table", object{"snapshot_id": s.good, "target_table": "Bad", "target_project": "local"}))
	require.Equal(t, [][]string{goodSales, badSales}, [][]string{s.Rows("Bad", ""), s.Rows(*replaced.SetAside, "")})
	succeeded[change.Restored](s, s.onSales("restore_snapshot", object{"snapshot_id": s.bad, "target_table": "Bad", "dry_run": true}))
	s.requireTables(map[string][]string{"Sales": goodSales})
}

func (s *scene) setPolicies() {
	t := s.t
	require.Equal(t, 7, succeeded[projects.Project](s, s.onProject("set_project_retention", object{"days": 7})).RetentionDays)
	require.Equal(t, 30, succeeded[keep.Storage](s, s.onSales("set_table_retention", object{"days": 30})).RetentionDays)
	require.Equal(t, 7, succeeded[keep.Storage](s, s.onSales("set_table_retention", object{"inherit": true})).RetentionDays)
	require.True(t, succeeded[keep.Cleanup](s, s.onProject("set_nightly_cleanup", object{"on": true})).Nightly)
	require.True(t, succeeded[projects.Project](s, s.onProject("lock_project", nil)).Locked)
	s.requireRefused(s.onProject("cleanup_project", nil), errs.ProjectLocked, 423)
	require.False(t, succeeded[projects.Project](s, s.onProject("unlock_project", nil)).Locked)
	s.requireAudited(audit.ActionUnlock, audit.OutcomeSucceeded)
	require.True(t, succeeded[keep.Cleanup](s, s.onProject("cleanup_project", object{"dry_run": true})).DryRun)
}

func (s *scene) findAndAccept() {
	t := s.t
	s.Write("shop/Prices", "sku,price", "a,2", "b,3", "c,5")
	bad := s.Write("shop/Prices", "sku,price", "a,200", "b,300", "c,500")
	onPrices := func(name string, arguments object) answer {
		arguments["project"], arguments["table"] = "shop", "Prices"
		return s.call(name, arguments)
	}
	require.NoError(t, s.Browse.SetKey(t.Context(), apptest.Ref("shop/Prices"), []string{"sku"}))
	succeeded[browse.History](s, onPrices("list_snapshots", object{"inspect": 1}))
	worst := succeeded[health.Report](s, s.onProject("get_health", object{"since": "1h", "limit": 1})).Tables
	require.Equal(t, []any{1, health.Flagged, bad}, []any{len(worst), worst[0].Status, worst[0].Findings[0].SnapshotID})
	require.EqualValues(t, 3, succeeded[browse.DiffResult](s, onPrices("diff_snapshots", object{"finding": worst[0].Findings[0].ID})).Changed)
	proposed := succeeded[repair.Proposal](s, onPrices("propose_repairs", object{"finding": worst[0].Findings[0].ID})).Choices[0]
	mend := object{"snapshot_id": proposed.SnapshotID, string(proposed.Part): true, "columns": proposed.Columns, "dry_run": true}
	require.EqualValues(t, 3, succeeded[change.Change](s, onPrices("undo_write", mend)).Plan.RowsChange)
	require.Len(t, succeeded[health.Acceptance](s, onPrices("accept_write", object{"snapshot_id": bad})).Findings, 1)
	s.requireAudited(audit.ActionAccept, audit.OutcomeSucceeded)
}

func (s *scene) readTheLog() {
	t := s.t
	all := decoded[[]audit.Entry](t, encoded(t, s.Log())) // JSON has only the English of a sentence
	first := succeeded[audit.Listing](s, s.call("list_audit_entries", object{"limit": 2, "until": time.Now().Format(time.DateOnly)}))
	require.Equal(t, audit.Listing{Entries: all[:2], More: true}, first)
	before := decoded[object](t, encoded(t, all[1]))["id"]
	require.Equal(t, all[2:], succeeded[audit.Listing](s, s.call("list_audit_entries", object{"before": before})).Entries)
	require.Len(t, succeeded[audit.Listing](s, s.onSales("list_audit_entries", object{"action": "undo", "actor": callerName})).Entries, 2)
	require.True(t, succeeded[audit.Verification](s, s.call("verify_audit_log", object{})).OK)

	_, err := s.Files.Load(t.Context(), files.LoadRequest{Table: apptest.Ref("shop/Sales"), Path: apptest.File(t, "id", "7"), Recreate: true, Confirm: "Sales"})
	require.NoError(t, err)
	require.Contains(t, string(s.call("list_notices", object{}).data), audit.NoticeTableReplaced)
}

func TestBadArgumentsChangeNothing(t *testing.T) {
	onEachTransport(t, func(s *scene) {
		entries := len(s.Log())
		refuses := func(r answer, says string) {
			s.t.Helper()
			require.Equal(s.t, errs.BadInput, r.Error.Code, "%.300s", r.data)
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
