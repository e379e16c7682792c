package health_test

import (
	"cmp"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"lookback/app/apptest"
	"lookback/app/change"
	"lookback/app/health"
	"lookback/app/lists"
	"lookback/engines/errs"
)

// oddHistory writes whatever comes to mind to one table.
type oddHistory struct {
	*rand.Rand
	rows [][]string
	next int
}

var oddValues = [][]string{
	nil,
	{"", "0", "-1", "2.5", "250", "3", "4", "999999"},
	{"", "tea", "TEA", " tea", "jam", "N/A", "te", "cafÃ©"},
	{"", "2026-01-01", "2026-01-02", "1970-01-01", "2062-01-01"},
}

func (h *oddHistory) add(count int) {
	for range count {
		h.next++
		h.rows = append(h.rows, []string{strconv.Itoa(h.next), strconv.Itoa(2 + h.IntN(9)), []string{"tea", "jam", "milk"}[h.IntN(3)], "2026-01-0" + strconv.Itoa(1+h.IntN(3))})
	}
}

func (h *oddHistory) lines() []string {
	return append([]string{"id,amount,item,day"}, lists.Map(h.rows, func(row []string) string { return strings.Join(row, ",") })...)
}

func (h *oddHistory) step() {
	some := h.IntN(len(h.rows) + 1)
	switch h.IntN(10) {
	case 0:
		h.rows = h.rows[:some]
	case 1:
		h.rows = append(h.rows, lists.Map(h.rows[:some], slices.Clone[[]string])...)
	case 2, 3:
		column := 1 + h.IntN(3)
		value := oddValues[column][h.IntN(len(oddValues[column]))]
		h.add(h.IntN(2) * 20)
		for _, row := range h.rows[some:] {
			row[column] = value
		}
	case 4:
		h.add(h.IntN(2) * h.IntN(300))
	default:
		h.add(15 + h.IntN(10))
	}
}

func TestAnyHistoryCanBeJudged(t *testing.T) {
	histories, _ := strconv.Atoi(cmp.Or(os.Getenv("HISTORIES"), "4"))
	for seed := range uint64(histories) {
		w, h, table := apptest.New(t), &oddHistory{Rand: rand.New(rand.NewPCG(seed, 1))}, apptest.Ref("odd")
		h.add(30)
		w.Write("odd", h.lines()...)
		for write := range 16 {
			w.Advance(time.Duration(1+h.IntN(2)*23) * time.Hour)
			var err error
			switch choice := h.IntN(9); {
			case choice == 0 && write > 0:
				_, err = w.Change.Revert(t.Context(), change.RevertRequest{Request: change.Request{Table: table, Unattended: true}, Snapshot: "current~1"})
			case choice == 1 && write > 0:
				_, err = w.Health.Accept(t.Context(), health.AcceptRequest{Table: table, Snapshot: "current"})
			default:
				h.step()
				h.add(max(0, 1-len(h.rows)))
				w.Write("odd", h.lines()...)
			}
			require.False(t, errs.Is(err, errs.Internal), "seed %d: %v", seed, err)
			report, err := w.Health.Report(t.Context(), health.Request{Project: "local"})
			require.NoError(t, err)
			require.NotContains(t, report.Tables[0].Reason.String(), "bug", "seed %d", seed)
			require.NotEqual(t, health.Unchecked, report.Tables[0].Status, "seed %d: %s", seed, report.Tables[0].Reason)
		}
	}
}

func TestAYoungTableWhoseBadWriteWasRevertedIsJudged(t *testing.T) {
	w, table := apptest.New(t), apptest.Ref("prices")
	good := w.Write("prices", "sku,price", "a,1.50", "b,2.25", "c,3.10")
	require.NoError(t, w.Browse.SetKey(t.Context(), table, []string{"sku"}))
	w.Write("prices", "sku,price", "a,150.00", "b,225.00", "c,310.00")
	request := change.Request{Table: table, Unattended: true}
	_, err := w.Change.Revert(t.Context(), change.RevertRequest{Request: request, Snapshot: good})
	require.NoError(t, err)
	_, err = w.Change.Undo(t.Context(), request)
	require.NoError(t, err)
	report, err := w.Health.Report(t.Context(), health.Request{Project: "local"})
	require.NoError(t, err)
	require.Equal(t, health.Flagged, report.Tables[0].Status, report.Tables[0].Reason)
}
