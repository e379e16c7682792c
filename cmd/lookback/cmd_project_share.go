package main

import (
	"context"

	"github.com/spf13/cobra"

	"lookback/app/projects"
	"lookback/engines/errs"
)

func newProjectShareCommand(c *cli) *cobra.Command {
	var dryRun bool
	command := &cobra.Command{
		Use:   "share NAME",
		Short: "Keep a project's lock, holds and audit log on its server, for the whole team",
		Long: `Create one table in the project's database, and keep the lock, holds, checkpoints, keys, retention, accepted writes,
notes and audit entries there. Every workspace that connects then obeys them. Other SQL clients are not bound.`,
		Example: `  lookback project share shop --dry-run
  lookback project share shop`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: c.complete(projectNames),
		RunE: c.action(func(ctx context.Context, args []string) error {
			asks := !dryRun && c.interactive()
			if asks {
				planned, err := c.app.Projects.Share(ctx, args[0], true)
				if err != nil {
					return err
				}
				for _, line := range planned.Plan {
					c.notes.say("%s", line)
				}
				if !planned.NoOp && !c.agree(ctx, "Share it?") {
					return errs.New(errs.Cancelled, "project %q was not shared, and nothing was created", args[0])
				}
			}
			result, err := c.app.Projects.Share(ctx, args[0], dryRun)
			return c.emit(result, err, func() {
				if asks {
					result.Plan = nil
				}
				c.printSharing(result)
			})
		}),
	}
	command.Flags().BoolVar(&dryRun, "dry-run", false, "say what would be created and which grants that needs, and create nothing")
	return command
}

func newProjectUnshareCommand(c *cli) *cobra.Command {
	var confirm string
	command := &cobra.Command{
		Use:               "unshare NAME",
		Short:             "Stop sharing a project; each workspace keeps what was shared",
		Example:           "  lookback project unshare shop",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: c.complete(projectNames),
		RunE: c.action(func(ctx context.Context, args []string) error {
			result, err := c.app.Projects.Unshare(ctx, args[0], confirm)
			if c.shouldAsk(err, confirm) {
				result, err = c.app.Projects.Unshare(ctx, args[0], c.askName(ctx, args[0]))
			}
			return c.emit(result, err, func() { c.printSharing(result) })
		}),
	}
	command.Flags().StringVar(&confirm, "confirm", "", "the project's `NAME`, if somebody else has locked it")
	return command
}

func (c *cli) printSharing(result projects.Sharing) {
	for _, line := range result.Plan {
		c.out.say("%s", line)
	}
	c.out.say("%s", result.Message)
	c.tell(result.Notes...)
}
