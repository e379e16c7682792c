package keep

import (
	"context"
	"time"

	"lookback/app/batch"
	"lookback/app/history"
	"lookback/app/lists"
	"lookback/app/source"
	"lookback/catalog"
	"lookback/engines/progress"
	"lookback/engines/say"
)

// StatusPulled is that of a table whose snapshots were pulled.
const StatusPulled = "pulled"

// Offline is what of a server's table is on this computer.
type Offline struct {
	Name   string
	Copies int
	// LatestAt is the time of the latest snapshot that has a copy.
	LatestAt time.Time
	// Current is whether the snapshot that was current at the last look is among them.
	Current bool
	// Inexact is whether some copy lacks a column's exact values.
	Inexact bool
	// NoHistory is why the table has no snapshots to pull.
	NoHistory say.Sentence
}

// WhatWorksOffline says that of each of a project's tables. It asks no server.
func (s *Service) WhatWorksOffline(ctx context.Context, project string) ([]Offline, error) {
	ctx = source.Offline(ctx)
	from, err := s.Workspace.OpenProject(ctx, project)
	if err != nil {
		return nil, err
	}
	tables, _, err := s.Workspace.Tables(ctx, from)
	if err != nil {
		return nil, err
	}
	return catalog.Read(ctx, s.Workspace.Catalog, func(tx *catalog.Tx) []Offline {
		return lists.Map(tables, func(t *history.Table) Offline { return offlineOf(tx, t) })
	})
}

func offlineOf(tx *catalog.Tx, t *history.Table) Offline {
	line := Offline{Name: t.Record.Name, NoHistory: t.Info.NoHistory}
	for _, kept := range history.Copies(tx, t.Record) {
		line.Copies++
		line.Current = line.Current || kept.ID == t.Info.CurrentID()
		line.Inexact = line.Inexact || len(kept.Copy.Inexact) > 0
		if kept.Time.After(line.LatestAt) {
			line.LatestAt = kept.Time
		}
	}
	return line
}

// PullProject pulls each table's current snapshot, or all of its snapshots. A table that fails stops no other, and
// the report is returned beside the PartialFailure.
func (s *Service) PullProject(ctx context.Context, project string, all bool) ([]batch.Outcome, error) {
	from, err := s.Workspace.OpenProject(ctx, project)
	if err != nil {
		return nil, err
	}
	tables, err := batch.Chosen(ctx, s.Workspace, from, nil)
	if err != nil {
		return nil, err
	}
	quiet := progress.With(ctx, func(progress.State) {})
	report, err := batch.Run(ctx, batch.AsListed(tables), batch.Work[batch.Outcome]{
		Step:   say.Text("Pulling tables"),
		Status: StatusPulled,
		Do: func(table batch.Looked, line *batch.Outcome) error {
			t, err := s.Workspace.OpenTable(quiet, table.Table.Ref())
			if err != nil {
				return err
			}
			if why := t.CheckHistory(); why != nil {
				line.Skip(say.Of(why))
				return nil
			}
			_, err = s.Pull(quiet, PullRequest{Table: t.Ref(), All: all})
			return err
		},
	})
	if ctx.Err() != nil {
		return report, ctx.Err()
	}
	return report, err
}
