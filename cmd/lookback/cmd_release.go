package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"lookback/app/keep"
	"lookback/engines"
	"lookback/engines/say"
)

func newReleaseCommand(c *cli) *cobra.Command {
	var request keep.SafetyRequest
	var safety bool
	var confirm string
	command := &cobra.Command{
		Use:   "release TABLE SNAP | --project PROJECT --safety --older-than AGE",
		Short: "Return a held or safety snapshot to the normal lifecycle",
		Long: `Return a snapshot to the normal lifecycle. Given a label, that alone is released. Given a snapshot, your holds on it are;
if there are none, other people's tags; and if none, its safety pins. In a shared project, a colleague's needs its name typed.

With --safety, release all the old safety snapshots that this workspace made in a project. No hold is released.`,
		Example: `  lookback release demo/orders "before Q2 reload"
  lookback release --project demo --safety --older-than 7d --dry-run`,
		Args: func(command *cobra.Command, args []string) error {
			switch {
			case !safety && request.Project == "" && request.OlderThan == "" && !request.DryRun:
				return cobra.ExactArgs(2)(command, args)
			case len(args) > 0:
				return errors.New("--project, --safety, --older-than and --dry-run are for a whole project; leave out either them or the table")
			case !safety || request.Project == "" || request.OlderThan == "":
				return errors.New("--project, --safety and --older-than go together; give all three")
			}
			return nil
		},
		ValidArgsFunction: c.complete(tableNames, snapshotNames),
		RunE: c.action(func(ctx context.Context, args []string) error {
			if !safety {
				return c.releaseSnapshot(ctx, args[0], keep.ReleaseRequest{Name: args[1], Reason: request.Reason, Confirm: confirm})
			}
			result, err := c.app.Keep.ReleaseSafety(ctx, request)
			return c.emitPartial(result, err, func() { c.printSafetyRelease(result) })
		}),
	}
	addFilled(command, &request.Project, "project", "the `PROJECT` whose safety snapshots to release")
	command.Flags().BoolVar(&safety, "safety", false, "release the project's safety snapshots")
	addFilled(command, &request.OlderThan, "older-than", "only those of changes made `AGE` ago or more, such as 12h or 7d")
	command.Flags().BoolVar(&request.DryRun, "dry-run", false, "say which safety snapshots would be released, and release none")
	command.Flags().StringVar(&confirm, "confirm", "", "the hold's `NAME`, if a colleague made it")
	addReason(command, &request.Reason)
	return command
}

func (c *cli) releaseSnapshot(ctx context.Context, tableName string, request keep.ReleaseRequest) (err error) {
	request.Table, err = c.app.Workspace.ParseTable(ctx, tableName)
	if err != nil {
		return err
	}
	released, err := c.app.Keep.ReleaseHold(ctx, request)
	if name, isAsked := keep.NameToType(err); isAsked && c.shouldAsk(err, request.Confirm) {
		request.Confirm = c.askName(ctx, name)
		released, err = c.app.Keep.ReleaseHold(ctx, request)
	}
	return c.emit(released, err, func() {
		c.out.say("Released %s from snapshot %s of %s.", say.QuoteList(released.Names, 10), engines.ShortID(released.SnapshotID), released.Table)
	})
}

func (c *cli) printSafetyRelease(result keep.SafetyRelease) {
	title := ">Released"
	if result.DryRun {
		title = ">Due"
	}
	g := newGrid("Table", title, ">Kept", "")
	for _, table := range result.Tables {
		remark := plain("")
		switch {
		case table.Code != "":
			remark = red("failed: " + table.Reason.String())
		case table.LosesUndo:
			remark = yellow("loses its Undo")
		}
		g.add(plain(table.Name), number(int64(len(table.Released))), number(int64(table.Kept)), remark)
	}
	c.out.gridOr(g, "The project has no tables.")
	count := say.Plural(int64(result.Released), "%s safety snapshot", "%s safety snapshots")
	if result.DryRun {
		c.out.say("This was a dry run: %s would be released.", count)
	} else {
		c.out.say("Released %s.", count)
	}
	if !result.Warning.IsZero() {
		c.out.line(yellow(result.Warning.String()))
	}
}
