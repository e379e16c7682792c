package main

import (
	"context"
	"errors"
	"strconv"

	"github.com/spf13/cobra"

	"lookback/app/keep"
	"lookback/app/naming"
	"lookback/app/retention"
	"lookback/engines"
	"lookback/engines/errs"
	"lookback/engines/say"
)

func newRetentionCommand(c *cli) *cobra.Command {
	var project string
	var onServer bool
	var request keep.OnServerRequest
	command := &cobra.Command{
		Use:   "retention (TABLE [DAYS|inherit] | --project PROJECT [DAYS])",
		Short: "Show or set how long snapshots are kept, and what that costs",
		Long: `Show or set how many days (1 to 90) a snapshot is kept after it stops being current.
A table can lengthen its project's retention, but not shorten it. Nothing goes until the next cleanup.

With --on-server, also make that each table's own setting on the server, which other tools' cleanups go by.`,
		Example: `  lookback retention --project demo 14
  lookback retention demo/orders 90
  lookback retention demo/orders
  lookback retention --project shop --on-server --dry-run`,
		ValidArgsFunction: c.complete(tableNames),
	}
	command.Args = func(command *cobra.Command, args []string) error {
		if !onServer && request != (keep.OnServerRequest{}) {
			return errors.New("--dry-run, --confirm and --reason go with --on-server; add that, or leave them out")
		}
		if project != "" {
			return cobra.MaximumNArgs(1)(command, args)
		}
		return cobra.RangeArgs(1, 2)(command, args)
	}
	onProject := c.action(func(ctx context.Context, args []string) error {
		if !onServer {
			return c.projectRetention(ctx, project, args)
		}
		request.Project = project
		return c.retentionOnServer(ctx, request, args)
	})
	onTable := c.onTable(func(ctx context.Context, table naming.TableRef, args []string) error {
		if !onServer {
			return c.tableRetention(ctx, table, args)
		}
		request.Project = table.Project
		request.Table = table.Name
		return c.retentionOnServer(ctx, request, args)
	})
	command.RunE = func(command *cobra.Command, args []string) error {
		if project != "" {
			return onProject(command, args)
		}
		return onTable(command, args)
	}
	addFilled(command, &project, "project", "work on this `PROJECT`'s default")
	command.Flags().BoolVar(&onServer, "on-server", false, "apply the retention to the server's own setting")
	command.Flags().BoolVar(&request.DryRun, "dry-run", false, "say what --on-server would change, and change nothing")
	command.Flags().StringVar(&request.Confirm, "confirm", "", "the project's `NAME`, if the server would keep snapshots for less long")
	addReason(command, &request.Reason)
	return command
}

func parseDays(text string) (int, error) {
	days, err := strconv.Atoi(text)
	if err != nil {
		return 0, errs.New(errs.BadInput, "%q is not a number of days; give %d to %d", text, retention.MinDays, retention.MaxDays)
	}
	return days, nil
}

func days(n int) string { return say.Plural(int64(n), "%s day", "%s days").String() }

func (c *cli) projectRetention(ctx context.Context, name string, args []string) error {
	if len(args) > 0 {
		wanted, err := parseDays(args[0])
		if err == nil {
			_, err = c.app.Keep.SetProjectRetention(ctx, name, wanted)
		}
		if err != nil {
			return err
		}
	}
	c.app.Workspace.CatchUp(ctx, name)
	project, err := c.app.Projects.Find(ctx, name)
	return c.emit(project, err, func() { c.out.say("Project %s keeps snapshots for %s.", name, days(project.RetentionDays)) })
}

func (c *cli) tableRetention(ctx context.Context, table naming.TableRef, args []string) (err error) {
	if len(args) > 0 {
		var wanted *int
		if args[0] != "inherit" {
			wanted = new(int)
			*wanted, err = parseDays(args[0])
		}
		if err == nil {
			err = c.app.Keep.SetTableRetention(ctx, table, wanted)
		}
		if err != nil {
			return err
		}
	}
	storage, err := c.app.Keep.Storage(ctx, table)
	return c.emit(storage, err, func() { c.printStorage(storage) })
}

func (c *cli) printStorage(storage keep.Storage) {
	c.tellFreshness(storage.Freshness)
	source, about := "its project's", ""
	if storage.RetentionDays > storage.ProjectDays {
		source = "its own; its project's is " + days(storage.ProjectDays)
	}
	if storage.Estimated {
		about = "about "
	}
	c.out.say("Table %s keeps snapshots for %s (%s).", storage.Table, days(storage.RetentionDays), source)
	if storage.OldestRestorableAt != nil {
		c.out.say("Oldest restorable point: %s", say.Instant(*storage.OldestRestorableAt))
	}
	c.out.say("Current data: %s. History: %s%s.", say.Size(storage.CurrentBytes), about, say.Size(storage.HistoryBytes))
	if len(storage.Holds) > 0 {
		g := newGrid("Hold", "Snapshot", ">Keeps", "Protection")
		for _, hold := range storage.Holds {
			g.add(plain(hold.Name), plain(engines.ShortID(hold.SnapshotID)), plain(say.Size(hold.Bytes).String()), plain(hold.Description.String()))
		}
		c.out.say("")
		c.out.grid(g)
	}
	c.tell(storage.Notes...)
}
