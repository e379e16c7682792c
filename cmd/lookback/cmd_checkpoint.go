package main

import (
	"context"

	"github.com/spf13/cobra"

	"lookback/app/keep"
	"lookback/engines"
	"lookback/engines/errs"
)

func newCheckpointCommand(c *cli) *cobra.Command {
	var request keep.CheckpointRequest
	var release bool
	command := &cobra.Command{
		Use:   "checkpoint PROJECT [NAME]",
		Short: "Hold every table of a project under one name",
		Long:  "Hold every table's current snapshot under one name, for restore-all to go back to. With no name, list the checkpoints.",
		Example: `  lookback checkpoint demo "before reload"
  lookback checkpoint demo "before reload" --release`,
		Args:              cobra.RangeArgs(1, 2),
		ValidArgsFunction: c.complete(projectNames),
		RunE: c.action(func(ctx context.Context, args []string) error {
			if len(args) == 1 && !release && !request.Pull {
				return c.listCheckpoints(ctx, args[0])
			}
			if release && request.Pull {
				return errs.New(errs.BadInput, "--pull and --release do not go together; choose one")
			}
			request.Project, request.Name = args[0], argument(args, 1)
			do := c.app.Keep.CreateCheckpoint
			if release {
				do = c.app.Keep.ReleaseCheckpoint
			}
			result, err := do(ctx, request)
			if c.shouldAsk(err, request.Confirm) {
				request.Confirm = c.askName(ctx, request.Name)
				result, err = do(ctx, request)
			}
			return c.emitPartial(result, err, func() { c.printCheckpoint(result) })
		}),
	}
	command.Flags().BoolVar(&request.Pull, "pull", false, "also keep a copy of each held snapshot on this computer")
	command.Flags().BoolVar(&release, "release", false, "release the checkpoint on every table")
	command.Flags().StringVar(&request.Confirm, "confirm", "", "the checkpoint's `NAME`, to release a colleague's")
	addReason(command, &request.Reason)
	return command
}

func (c *cli) printCheckpoint(result keep.Checkpoint) {
	g := newGrid("Table", "Status", "Snapshot", "")
	for _, table := range result.Tables {
		g.add(plain(table.Name), statusSpan(table.Status), plain(engines.ShortID(table.SnapshotID)), plain(table.Reason.String()))
	}
	c.out.grid(g)
	if c.tell(result.Notes...); result.OfferCopy {
		c.note("Some of these holds have an end date. `lookback pull TABLE NAME` keeps a copy that does not.")
	}
}

func (c *cli) listCheckpoints(ctx context.Context, project string) error {
	checkpoints, err := c.app.Keep.Checkpoints(ctx, project)
	return c.emit(map[string]any{"checkpoints": checkpoints}, err, func() {
		g := newGrid("Checkpoint", "Made", ">Tables held", ">Lost")
		for _, checkpoint := range checkpoints {
			g.add(plain(checkpoint.Name), timestamp(checkpoint.CreatedAt), number(int64(checkpoint.Tables)), number(int64(checkpoint.LostTables)))
		}
		c.out.gridOr(g, "There are no checkpoints. Give a name to make one.")
	})
}
