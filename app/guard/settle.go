package guard

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"time"

	"lookback/app/audit"
	"lookback/app/lists"
	"lookback/app/naming"
	"lookback/app/source"
	"lookback/app/team"
	"lookback/catalog"
	"lookback/engines"
	"lookback/engines/errs"
	"lookback/engines/say"
)

// serverGrace is how long a statement whose sender died is given to show in the server's history.
const serverGrace = 10 * time.Second

// Settle learns the outcome of every operation that was cut off. Opening a project does the same for that project.
func (g *Guard) Settle(ctx context.Context) error {
	w := g.Workspace
	projects, err := catalog.Read(ctx, w.Catalog, func(tx *catalog.Tx) []string {
		names := lists.Map(tx.Unsettled(), func(intent catalog.Intent) string { return intent.Table.Project })
		for _, project := range tx.Projects() {
			if len(tx.Groups(project.Name)) > 0 {
				names = append(names, project.Name)
			}
		}
		return names
	})
	slices.Sort(projects)
	for _, project := range slices.Compact(projects) {
		_, opening := w.OpenProject(ctx, project)
		if errs.Is(opening, errs.NotFound) {
			opening = g.giveUp(ctx, project)
		}
		err = errors.Join(err, opening)
	}
	return err
}

func (g *Guard) giveUp(ctx context.Context, project string) error {
	return g.Workspace.Catalog.Update(ctx, func(tx *catalog.Tx) error {
		if _, exists := tx.Project(project); !exists {
			g.Workspace.Audit.GiveUp(tx, project)
		}
		return nil
	})
}

// SettleProject settles a project's operations whose processes are gone, which their tables' locks and leases show.
func (g *Guard) SettleProject(ctx context.Context, in *source.Source) error {
	project := in.Project.Name
	var hasGroups bool
	tables, err := catalog.Read(ctx, g.Workspace.Catalog, func(tx *catalog.Tx) (tables []string) {
		hasGroups = len(tx.Groups(project)) > 0
		for _, intent := range tx.UnsettledIn(project) {
			tables = append(tables, intent.Table.Name)
		}
		for _, sweep := range tx.Sweeps(project) {
			tables = append(tables, sweep.Table)
		}
		return tables
	})
	slices.Sort(tables)
	for _, table := range slices.Compact(tables) {
		if in.IsKnownDown() {
			break
		}
		// Reading goes on even if the outcome cannot be recorded now, as on a full disk.
		_ = g.settleIfFree(ctx, in, table)
	}
	if hasGroups {
		_ = g.settleGroups(ctx, in)
	}
	return err
}

func (g *Guard) settleIfFree(ctx context.Context, in *source.Source, table string) error {
	w, project := g.Workspace, in.Project.Name
	unlock, free := w.Catalog.TryLockTable(project, table)
	if !free {
		return nil
	}
	defer unlock()
	physical, err := catalog.Read(ctx, w.Catalog, func(tx *catalog.Tx) string { return team.PhysicalName(tx, project, table) })
	if err != nil {
		return err
	}
	release, free := w.Team.TryLease(ctx, in, team.OnTable(project, physical))
	if !free {
		return nil
	}
	defer release()
	return g.settleTable(ctx, in, table)
}

// settleTable settles the operations on one table, whose lock the caller holds.
func (g *Guard) settleTable(ctx context.Context, in *source.Source, table string) error {
	project := in.Project.Name
	var intents []catalog.Intent
	var sweeps []catalog.Sweep
	err := g.Workspace.Catalog.View(ctx, func(tx *catalog.Tx) error {
		intents = lists.Where(tx.UnsettledIn(project), func(intent catalog.Intent) bool { return intent.Table.Name == table })
		sweeps = lists.Where(tx.Sweeps(project), func(sweep catalog.Sweep) bool { return sweep.Table == table })
		return nil
	})
	if err != nil || in.IsOffline() {
		return err
	}
	// Once its unfinished table is dropped, a cut restore can no longer finish behind our back.
	if !swept(ctx, in, sweeps) {
		return nil
	}
	for _, intent := range intents {
		if err := g.settleOne(ctx, Interrupted{Workspace: g.Workspace, Source: in, Intent: intent}); err != nil {
			return err
		}
	}
	if len(sweeps) == 0 {
		return nil
	}
	return g.Workspace.Team.Record(ctx, func(tx *catalog.Tx) error {
		for _, sweep := range sweeps {
			tx.DeleteSweep(project, sweep.OperationID)
		}
		return nil
	}, project)
}

func swept(ctx context.Context, in *source.Source, sweeps []catalog.Sweep) bool {
	sweeper, leavesTables := in.Engine.(engines.Sweeper)
	for _, sweep := range sweeps {
		if leavesTables && sweeper.Sweep(ctx, sweep.OperationID) != nil {
			return false
		}
	}
	return true
}

// settleOne leaves for later an operation that cannot be told of yet. Only a failure to record is an error.
func (g *Guard) settleOne(ctx context.Context, cut Interrupted) error {
	entry := cut.Intent.Entry
	kind, known := g.kinds[entry.Action]
	if !known {
		return nil
	}
	found, failure := kind.Recover(ctx, cut)
	recent := g.Workspace.Now().Sub(entry.Time) < serverGrace
	mayStillHappen := found.Outcome == audit.OutcomeFailed && !found.Final && cut.Source.IsServer() && recent
	if failure == nil && !mayStillHappen {
		return g.record(ctx, cut.Source.Project.Name, entry, found)
	}
	return nil
}

func (g *Guard) record(ctx context.Context, project string, entry audit.Entry, found Finding) error {
	w := g.Workspace
	entry.Outcome = found.Outcome
	entry.Detail = found.Detail
	entry.ResultSnapshotID = found.ResultSnapshotID
	entry.FinishedAt = w.Now()
	if entry.Outcome == audit.OutcomeFailed && entry.SafetySnapshotID != "" {
		DropSafety(&entry)
	}
	return w.Team.Record(ctx, func(tx *catalog.Tx) error {
		if found.Record != nil {
			found.Record(tx)
		}
		tx.Audit(&entry)
		if entry.Outcome == audit.OutcomeUnknown {
			message := say.Text("The outcome of a change to table %s (%s) can no longer be told from its history. Look at the table's rows.", entry.Table, entry.Action)
			w.Audit.NotifyOnce(tx, audit.NoticeOutcomeUnknown, naming.TableRef{}, strconv.FormatUint(entry.ID, 10), message)
		}
		return nil
	}, project, entry.Project)
}

// DropSafety takes the safety snapshot out of the entry of a change that never happened, which has no way back.
func DropSafety(entry *audit.Entry) {
	entry.SafetySnapshotID = ""
	entry.Label = ""
}
