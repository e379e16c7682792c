package app_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"lookback/app/apptest"
	"lookback/app/audit"
	"lookback/app/keep"
	"lookback/app/lists"
	"lookback/app/projects"
	"lookback/app/workspace"
	"lookback/engines"
	"lookback/engines/errs"
	"lookback/engines/progress"
	"lookback/engines/testserver"
)

const racerVariable = "LOOKBACK_TEST_RACER"

// racer is one process's orders. A step such as "undo@Verifying" has it killed when the change gets there.
type racer struct {
	Name, URL, Home string
	Steps           []string
}

// deed is what a racer says of one step, on this machine's clock. From and To span its write to the table.
type deed struct {
	Step, Reason, Snapshot string
	Code                   errs.Code
	Error                  string
	Asked, Answered        time.Time
	From, To               time.Time
}

var races = [][]string{
	{"undo", "hold", "undo"},
	{"undo@Verifying"},
	{"hold", "revert", "cleanup"},
	{"hold", "lock", "undo"},
	{"revert", "undo@Changing"},
	{"cleanup", "hold", "release"},
	{"hold", "release", "undo"},
	{"undo", "lock", "hold", "cleanup"},
}

// TestRacer is the process that the race starts.
func TestRacer(t *testing.T) {
	var r racer
	if json.Unmarshal([]byte(os.Getenv(racerVariable)), &r) != nil {
		t.Skip("only the race runs this")
	}
	w := apptest.New(t, apptest.At(r.Home), func(config *workspace.Config) { config.LeaseTerm = 20 * time.Second })
	w.Advance(3 * day)
	(&lake{Workspace: w, t: t}).connect(r.URL)
	for i, step := range r.Steps {
		step, dieAt, _ := strings.Cut(step, "@")
		d := &deed{Step: step, Reason: fmt.Sprint(r.Name, " ", i), Asked: time.Now()}
		ctx := progress.With(t.Context(), func(state progress.State) { d.reach(state.Step.String(), dieAt) })
		err := d.do(ctx, w, r.Name)
		for dieAt != "" && errs.Is(err, errs.ProjectLocked) {
			time.Sleep(time.Second)
			err = d.do(ctx, w, r.Name)
		}
		if err != nil {
			d.Code, d.Error = errs.CodeOf(err), err.Error()
		}
		d.tell()
	}
}

func (d *deed) tell() {
	d.Answered = time.Now()
	_ = json.NewEncoder(os.Stdout).Encode(d)
}

func (d *deed) reach(step, dieAt string) {
	switch {
	case strings.HasPrefix(step, "Changing"):
		d.From, d.To = time.Now(), time.Now()
	case strings.HasPrefix(step, "Verifying"):
		d.To = time.Now()
	}
	if dieAt != "" && strings.HasPrefix(step, dieAt) {
		d.Code = "killed"
		d.tell()
		self, _ := os.FindProcess(os.Getpid())
		_ = self.Kill()
		select {}
	}
}

func (d *deed) do(ctx context.Context, w *apptest.Workspace, name string) (err error) {
	request := revertTo(dwSales, "base")
	request.Reason = d.Reason
	switch d.Step {
	case "revert":
		_, err = w.Change.Revert(ctx, request)
	case "undo":
		_, err = w.Change.Undo(ctx, request.Request)
	case "hold":
		var held keep.Held
		held, err = w.Keep.Hold(ctx, keep.HoldRequest{Table: dwSales, Snapshot: "current", Name: name, Reason: d.Reason})
		d.Snapshot = held.SnapshotID
	case "release":
		_, err = w.Keep.Release(ctx, dwSales, name, d.Reason)
	case "cleanup":
		_, err = w.Keep.Cleanup(ctx, "dw", false)
	case "lock":
		var project projects.Project
		project, err = w.Projects.Lock(ctx, projects.LockRequest{Project: "dw", Locked: true, Reason: d.Reason})
		if err == nil && project.Lock.Computer == "" {
			time.Sleep(2 * time.Second)
			_, err = w.Projects.SetLock(ctx, "dw", false)
		}
	}
	return err
}

func (l *lake) race() (deeds []deed) {
	t := l.t
	outputs := make([]bytes.Buffer, len(races))
	var running sync.WaitGroup
	for i, steps := range races {
		orders, err := json.Marshal(racer{Name: fmt.Sprint("racer ", i), URL: l.db.URL, Home: t.TempDir(), Steps: steps})
		require.NoError(t, err)
		command := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestRacer$")
		command.Env = append(os.Environ(), racerVariable+"="+string(orders), "LOOKBACK_PASSWORD_DW="+l.db.Server.Password)
		command.Stdout = &outputs[i]
		running.Go(func() { _ = command.Run() }) // what it says of itself is checked
	}
	running.Wait()
	for i, output := range outputs {
		var own []deed
		for line := range strings.Lines(output.String()) {
			var d deed
			if json.Unmarshal([]byte(line), &d) == nil {
				own = append(own, d)
			}
		}
		require.True(t, len(own) == len(races[i]) || len(own) > 0 && own[len(own)-1].Code == "killed", output.String())
		deeds = append(deeds, own...)
	}
	return deeds
}

// requireOrderlyLog reads the server's own table. No change begins while another to its table is open, or under a lock.
func (l *lake) requireOrderlyLog() (begun int) {
	locked, open := false, map[string]string{}
	for _, row := range l.db.Query(l.t, "SELECT body FROM "+engines.SharedTable+" WHERE seq > 0 ORDER BY seq") {
		var record struct {
			Facts []struct {
				Kind, Table, Name string
				Lock, Intent      json.RawMessage
				Entry             audit.Entry
			}
		}
		require.NoError(l.t, json.Unmarshal([]byte(row[0].Text), &record))
		for _, f := range record.Facts {
			switch {
			case f.Kind == "lock":
				locked = f.Lock != nil
			case f.Intent != nil:
				require.Empty(l.t, open[f.Table], "%s began during another change", f.Entry.Reason)
				require.False(l.t, locked && f.Entry.Action != audit.ActionHold, "%s began under a lock", f.Entry.Reason)
				open[f.Table] = f.Name
				begun++
			case f.Kind == "entry" && open[f.Table] == f.Name:
				delete(open, f.Table)
			}
		}
	}
	require.Empty(l.t, open, "every outcome was settled")
	return begun
}

func TestEightWorkspacesRace(t *testing.T) {
	onEach(t, []testserver.Options{databend, starRocks, iceberg}, func(t *testing.T, l *lake) {
		s := l.fill("sales", nil, firstRows, secondRows, thirdRows)
		old := l.fill("stock", firstRows, secondRows)[0]
		time.Sleep(time.Second) // StarRocks cuts at whole seconds
		l.replace("stock", thirdRows...)
		l.share()
		mustHold(t, l.Workspace, lakeSales, s[1], "base")
		mustRevert(t, l.Workspace, lakeSales, s[2])

		deeds := l.race()
		l.Advance(3 * day)
		require.Eventually(t, func() bool {
			_, err := l.Keep.Cleanup(t.Context(), "lake", false)
			return err == nil
		}, 2*time.Minute, time.Second)

		writes := lists.Where(deeds, func(d deed) bool { return !d.From.IsZero() })
		slices.SortFunc(writes, func(a, b deed) int { return a.From.Compare(b.From) })
		require.NotEmpty(t, writes)
		for i := 1; i < len(writes); i++ {
			require.True(t, writes[i].From.After(writes[i-1].To), "%s overlapped %s", writes[i].Reason, writes[i-1].Reason)
		}
		require.Greater(t, l.requireOrderlyLog(), len(writes))

		newcomer := l.teammate()
		log, err := newcomer.Audit.List(t.Context(), audit.Filter{})
		require.NoError(t, err)
		holds, codes := newcomer.holdNames("dw/sales"), map[errs.Code]int{}
		require.Equal(t, firstRows, newcomer.Rows("dw/sales", "base"))
		for _, d := range deeds {
			codes[d.Code]++
			require.Contains(t, []errs.Code{"", "killed", errs.ProjectLocked, errs.PartialFailure}, d.Code, d.Error)
			if d.Code == errs.PartialFailure {
				require.Contains(t, d.Error, "locked by")
			}
			if d.Code != "" || d.Step == "cleanup" {
				continue
			}
			entries := lists.Where(log.Entries, func(entry audit.Entry) bool { return entry.Reason == d.Reason })
			require.Len(t, entries, 1, d.Reason)
			require.Contains(t, []any{audit.OutcomeSucceeded, audit.OutcomeNoOp}, entries[0].Outcome)
			name := d.Reason[:len("racer 0")]
			released := slices.ContainsFunc(deeds, func(r deed) bool { return r.Step == "release" && r.Code == "" && strings.HasPrefix(r.Reason, name) })
			if d.Step == "hold" && !released {
				require.Contains(t, holds, name)
				require.NotEmpty(t, newcomer.Rows("dw/sales", d.Snapshot))
			}
		}
		require.Equal(t, 2, codes["killed"])
		require.NotContains(t, ids(newcomer.History("dw/stock")), old, "the cleanups did remove what nobody held")
		theirs, err := newcomer.Audit.Verify(t.Context(), "")
		require.NoError(t, err)
		_, err = l.Audit.Verify(t.Context(), theirs.Shared[0].Head)
		require.NoError(t, err)
		t.Logf("%d writes, %d records, outcomes %v", len(writes), theirs.Shared[0].Records, codes)
	})
}
