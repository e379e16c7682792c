package app_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"lookback/app/apptest"
	"lookback/app/change"
	"lookback/app/lists"
	"lookback/app/naming"
	"lookback/engines"
	"lookback/engines/errs"
	"lookback/engines/testserver"
	"lookback/preview/ducktest"
)

// sheet is a table with the key id and the columns a, b and c.
type sheet map[int][3]string

var sheetColumns = []string{"a", "b", "c"}

func (s sheet) lines() (rows []string) {
	for id, cells := range s {
		rows = append(rows, fmt.Sprint(id, "|", strings.Join(cells[:], "|")))
	}
	slices.Sort(rows)
	return rows
}

// drawSheets draws a table after each of some writes, which set cells, remove rows and add them. Row 9 always stays.
func drawSheets(t *rapid.T) []sheet {
	sheets := []sheet{{0: {"x", "x", "x"}, 1: {"x", "∅", "y"}, 2: {"y", "y", "∅"}, 9: {"z", "z", "z"}}}
	for write := range rapid.IntRange(2, 4).Draw(t, "writes") {
		next := maps.Clone(sheets[len(sheets)-1])
		for range rapid.IntRange(1, 4).Draw(t, "edits") {
			id := rapid.IntRange(0, 3).Draw(t, "id")
			cells, exists := next[id]
			if !exists {
				cells = [3]string{"n", "n", "n"}
			}
			cells[rapid.IntRange(0, 2).Draw(t, "column")] = rapid.SampledFrom([]string{"x", "y", "∅"}).Draw(t, "value")
			next[id] = cells
			if rapid.IntRange(0, 7).Draw(t, "removal") == 7 {
				delete(next, id)
			}
		}
		next[100+write] = [3]string{"z", "z", "z"}
		sheets = append(sheets, next)
	}
	return sheets
}

// withoutCells is the last sheet with the cells of one write put back, and the number of conflicts that it leaves.
func withoutCells(sheets []sheet, write int) (want sheet, conflicts int64) {
	want = maps.Clone(sheets[len(sheets)-1])
	for id, now := range want {
		before, wasThere := sheets[write-1][id]
		written, stayed := sheets[write][id]
		for c := range now {
			again := now[c] != written[c]
			for later := write + 1; later < len(sheets); later++ {
				from, had := sheets[later-1][id]
				to, has := sheets[later][id]
				again = again || had && has && from[c] != to[c]
			}
			switch {
			case !wasThere || !stayed || before[c] == written[c] || now[c] == before[c]:
			case again:
				conflicts++
			default:
				now[c] = before[c]
			}
		}
		want[id] = now
	}
	return want, conflicts
}

func withColumnsOf(then, now sheet, columns []string, lastID int) sheet {
	want := maps.Clone(now)
	for id, cells := range want {
		for c, name := range sheetColumns {
			if old, wasThere := then[id]; wasThere && id <= lastID && slices.Contains(columns, name) {
				cells[c] = old[c]
			}
		}
		want[id] = cells
	}
	return want
}

// writer makes rows a table's content in one write, and gives its snapshot.
type writer func(table, columns string, rows []string) string

// whereRowsAreMended runs a test on the embedded engine and on Databend.
func whereRowsAreMended(t *testing.T, test func(t *testing.T, w *apptest.Workspace, project string, write writer)) {
	t.Run("local", func(t *testing.T) {
		w := apptest.New(t)
		test(t, w, "local", func(table, columns string, rows []string) string {
			header := strings.Join(engines.ColumnNames(ducktest.Columns(columns)), ",")
			return w.Write(table, header, strings.NewReplacer("|", ",", "∅", "").Replace(strings.Join(rows, "\n")))
		})
	})
	t.Run("databend", func(t *testing.T) {
		l, made := newLake(t, databend), map[string]bool{}
		test(t, l.Workspace, "lake", func(table, columns string, rows []string) string {
			if !made[table] {
				l.db.Create(t, table, ducktest.Columns(columns))
			}
			made[table] = true
			return l.replace(table, rows...)
		})
	})
}

func TestCellMendsAgreeWithAModel(t *testing.T) {
	whereRowsAreMended(t, func(t *testing.T, w *apptest.Workspace, project string, write writer) {
		histories, tables, mended, refused := map[string]int{"local": 4, "lake": 1}[project], 0, 0, 0
		if testing.Short() {
			histories *= 3 // its few checks must still meet a conflict
		}
		rapid.Check(t, func(rt *rapid.T) {
			for range histories {
				sheets := drawSheets(rt)
				out := rapid.IntRange(1, len(sheets)-2).Draw(rt, "undone")
				tables++
				table := naming.TableRef{Project: project, Name: fmt.Sprint("t", tables)}
				snapshots := lists.Map(sheets, func(s sheet) string {
					return write(table.Name, "id BIGINT, a VARCHAR, b VARCHAR, c VARCHAR", s.lines())
				})

				want, conflicts := withoutCells(sheets, out)
				request := change.UndoWriteRequest{Request: confirmed(table), Snapshot: snapshots[out], Key: []string{"id"}, Part: change.Cells}
				if conflicts > 0 {
					_, err := w.Change.UndoWrite(rt.Context(), request)
					apptest.RequireCode(rt, errs.Conflict, err, fmt.Sprint("(", conflicts, " conflict"))
					request.SkipConflicts = true
					refused++
				}
				result, err := w.Change.UndoWrite(rt.Context(), request)
				require.NoError(rt, err)
				require.Equal(rt, want.lines(), w.Rows(table.String(), ""))
				if !result.NoOp {
					mended++
				}

				columns := rapid.SliceOfNDistinct(rapid.SampledFrom(sheetColumns), 1, 2, rapid.ID).Draw(rt, "columns")
				_, err = w.Change.RestoreRows(rt.Context(), change.RestoreRowsRequest{
					Request: confirmed(table), Snapshot: snapshots[0], Key: []string{"id"}, Filters: where("id <= 1"), Columns: columns,
				})
				require.NoError(rt, err)
				require.Equal(rt, withColumnsOf(sheets[0], want, columns, 1).lines(), w.Rows(table.String(), ""))
			}
		})
		require.Positive(t, mended)
		require.Positive(t, refused)
	})
}

const stockColumns = "id BIGINT, price BIGINT, stock BIGINT"

func TestAConflictIsListedWithItsValuesAndAMendCanBeMadeAgainAfterItsUndo(t *testing.T) {
	whereRowsAreMended(t, func(t *testing.T, w *apptest.Workspace, project string, write writer) {
		table := naming.TableRef{Project: project, Name: "stock"}
		write("stock", stockColumns, []string{"1|5|10", "2|6|20", "3|7|30", "4|8|40"})
		bad := write("stock", stockColumns, []string{"1|500|11", "2|600|20", "3|700|30", "5|9|50"})
		write("stock", stockColumns, []string{"1|500|12", "2|9|20", "3|700|31", "5|9|50"})
		request := change.UndoWriteRequest{Request: confirmed(table), Snapshot: bad, Key: []string{"id"}, Part: change.Cells, Columns: []string{"Price"}}
		_, err := w.Change.UndoWrite(t.Context(), request)
		apptest.RequireCode(t, errs.Conflict, err, `"price" (id = "2")`, "skip the conflicts")

		request.SkipConflicts, request.DryRun = true, true
		planned, err := w.Change.UndoWrite(t.Context(), request)
		require.NoError(t, err)
		require.Equal(t, []change.ChangedColumn{{Name: "price", Rows: 2}}, planned.Plan.ChangedColumns)
		require.Equal(t, ducktest.Cells("6|600|9")[0], planned.Plan.Conflicts[0].Values)
		require.True(t, planned.Plan.Discards[0].Partly)

		request.DryRun, request.Planned = false, &planned
		for range 2 {
			done, err := w.Change.UndoWrite(t.Context(), request)
			require.NoError(t, err)
			require.Contains(t, done.Notes[0].String(), `"price" (id = "2")`)
			require.Equal(t, []string{"1|5|12", "2|9|20", "3|7|31", "5|9|50"}, w.Rows(table.String(), ""))
			require.Equal(t, "cells", w.Log()[0].Part)
			require.Empty(t, w.Log()[0].WritesTakenOut)
			_, err = w.Change.Undo(t.Context(), confirmed(table))
			require.NoError(t, err)
			request.Planned = nil
		}
	})
}

func TestOnlyAPartOfAWriteIsTakenOut(t *testing.T) {
	key := []string{"id"}
	duplicates := change.UndoWriteRequest{Part: change.Duplicates}
	cases := map[string]struct {
		before, written, later, want string
		request                      change.UndoWriteRequest
		refusal                      string
	}{
		"twice_in_one_write":  {"1|a 2|b", "1|a 2|b 3|c 3|c 4|d 4|d", "+ 5|e", "1|a 2|b 3|c 4|d 5|e", duplicates, ""},
		"sent_again_with_new": {"1|a 2|b", "1|a 2|b 2|b 3|c", "+ 4|d", "1|a 2|b 3|c 4|d", duplicates, ""},
		"other_counts":        {"1|a 2|b", "1|a 1|a 1|a 2|b 2|b 3|∅ 3|∅", "+ 4|d", "1|a 2|b 3|∅ 4|d", duplicates, ""},
		"changed_alike_since": {"1|a 2|b", "1|a 2|b 3|c 3|c", "1|a 2|b 3|x 3|x", "1|a 2|b 3|x", duplicates, ""},
		"removed_since":       {"1|a 2|b", "1|a 2|b 3|c 3|c 4|d 4|d", "1|a 2|b 3|c 4|d 4|d", "1|a 2|b 3|c 4|d", duplicates, ""},
		"same_key_other_row":  {"1|a 2|b", "1|a 2|b 2|x 2|x", "+ 4|d", "1|a 2|b 2|x 4|d", duplicates, ""},
		"one_copy_changed":    {"1|a 2|b", "1|a 2|b 3|c 3|c", "1|a 2|b 3|c 3|x", "", duplicates, `(id = "3")`},
		"conflict_skipped": {"1|a 2|b", "1|a 2|b 2|b 3|c 3|c", "1|a 2|b 2|b 3|c 3|x", "1|a 2|b 3|c 3|x",
			change.UndoWriteRequest{Part: change.Duplicates, SkipConflicts: true}, ""},
		"no_key_equal_by_right": {"1|a 1|a", "1|a 1|a 2|b 2|b 2|b 2|b 3|c 3|c", "+ 4|d", "1|a 1|a 2|b 2|b 3|c 4|d", duplicates, ""},
		"no_key_sent_again":     {"1|a 1|a 2|b 2|b", "1|a 1|a 1|a 1|a 2|b 2|b 2|b 2|b", "+ 4|d", "1|a 1|a 2|b 2|b 4|d", duplicates, ""},
		"removed_rows": {"1|a 2|b 3|b 4|c", "1|x 5|e", "1|y 5|e", "1|y 2|b 3|b 5|e",
			change.UndoWriteRequest{Part: change.Removed, Key: key, Filters: where("item = b")}, ""},
		"removed_row_is_back": {"1|a 2|b", "1|x", "1|x 2|new", "", change.UndoWriteRequest{Part: change.Removed, Key: key}, `(id = "2")`},
		"chosen_rows":         {"1|a 2|b 3|c", "1|x 2|y 4|d", "1|z 2|y 4|d", "1|z 2|b 3|c", change.UndoWriteRequest{Key: key, Filters: where("id > 1")}, ""},
		"key_repeats":         {"1|a 1|b", "1|x 1|b", "+ 4|d", "", change.UndoWriteRequest{Part: change.Cells, Key: key}, "the key repeats"},
	}
	whereRowsAreMended(t, func(t *testing.T, w *apptest.Workspace, project string, write writer) {
		for name, c := range cases {
			const columns = "id BIGINT, item VARCHAR"
			later := strings.Fields(strings.Replace(c.later, "+", c.written, 1))
			write(name, columns, strings.Fields(c.before))
			request := c.request
			request.Snapshot = write(name, columns, strings.Fields(c.written))
			write(name, columns, later)
			request.Request = confirmed(naming.TableRef{Project: project, Name: name})
			if !strings.HasPrefix(name, "no_key") {
				request.Key = key
			}
			_, err := w.Change.UndoWrite(t.Context(), request)
			want := strings.Fields(c.want)
			if c.refusal != "" {
				apptest.RequireCode(t, errs.Conflict, err, c.refusal)
				want = later
			} else {
				require.NoError(t, err, name)
			}
			require.ElementsMatch(t, want, w.Rows(request.Table.String(), ""), name)
		}
	})
}

func TestANarrowMendRefusesWhatItCannotMean(t *testing.T) {
	w := apptest.New(t)
	s := threeWrites(w)
	for says, request := range map[string]change.UndoWriteRequest{
		"ask for its cells":    {Columns: []string{"item"}},
		"ask for one of those": {SkipConflicts: true},
		"is in the key":        {Part: change.Cells, Columns: []string{"id"}, Key: []string{"id"}},
	} {
		request.Request, request.Snapshot = confirmed(sales), s[1]
		_, err := w.Change.UndoWrite(t.Context(), request)
		apptest.RequireCode(t, errs.BadInput, err, says)
	}
}

func TestCellsOfEveryTypeArePutBackExactlyAndInPlaceOnDatabend(t *testing.T) {
	l := newLake(t, databend)
	l.db.Exec(t,
		"CREATE TABLE t (day DATE, `the id` VARCHAR NULL, f DOUBLE NULL, d DECIMAL(20,4), v VARIANT NULL, b BINARY, a ARRAY(INT), at TIMESTAMP, n INT)",
		`INSERT INTO t VALUES ('2026-01-01', NULL, 'NaN', 1.5, '{"a":1}', from_hex('00ff'), [1,2], '2026-01-01 10:00:00.000001', 1),
			('2026-01-01', 'it''s', NULL, 2.5, NULL, from_hex(''), [], '2026-01-02 00:00:00', 2), ('2026-01-02', '', 0.1, 3, 'null', from_hex('01'), [3], '2026-01-03 00:00:00', 3)`)
	before := l.Rows("lake/t", "")
	l.db.Exec(t, "UPDATE t SET f = 1, d = d * 100, v = '[]', b = from_hex('02'), a = [9], at = '2030-01-01 00:00:00' WHERE n < 3")
	l.db.Exec(t, "UPDATE t SET d = 7 WHERE n = 3")
	var overwrites atomic.Int64
	l.proxy.Intercept(func(_ int, statement string) testserver.Action {
		if strings.HasPrefix(statement, "INSERT OVERWRITE") {
			overwrites.Add(1)
		}
		return testserver.Pass
	})
	_, err := l.Change.RestoreRows(t.Context(), change.RestoreRowsRequest{
		Request: confirmed(apptest.Ref("lake/t")), Snapshot: "current~2", Key: []string{"day", "the id"}, Columns: []string{"f", "d", "v", "b", "a", "at"},
	})
	require.NoError(t, err)
	require.Equal(t, before, l.Rows("lake/t", ""))
	require.Zero(t, overwrites.Load())
}

func TestDuplicatesWithNullsAllOverAreFoundWithNoKey(t *testing.T) {
	whereRowsAreMended(t, func(t *testing.T, w *apptest.Workspace, project string, write writer) {
		const columns = "a BIGINT, b VARCHAR, c DOUBLE, d DATE, e BOOLEAN"
		before := []string{"2|y|2.5|2026-01-02|false", "2|y|2.5|2026-01-02|false"}
		var batch []string
		for nulls := range 31 {
			cells := []string{"1", "x", "1.5", "2026-01-01", "true"}
			for i := range cells {
				if nulls>>i&1 == 1 {
					cells[i] = "∅"
				}
			}
			batch = append(batch, strings.Join(cells, "|"))
		}
		write("sparse", columns, before)
		table := naming.TableRef{Project: project, Name: "sparse"}
		doubled := write("sparse", columns, slices.Concat(before, batch, batch))
		_, err := w.Change.UndoWrite(t.Context(), change.UndoWriteRequest{Request: confirmed(table), Snapshot: doubled, Part: change.Duplicates})
		require.NoError(t, err)
		require.ElementsMatch(t, append(before, batch...), w.Rows(table.String(), ""))
	})
}
