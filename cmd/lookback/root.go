package main

import (
	"github.com/spf13/cobra"
)

const rootHelp = `Lookback shows a table's snapshot history, diffs two snapshots, and reverts or restores safely.

TABLE   name (in project local) or project/name
SNAP    an id, a short id, a label, current, current~N (N writes back),
        or a date or time such as "2026-01-31 14:30" (the snapshot current then)
SIDE    a file, or else TABLE or TABLE@SNAP
FILTER  COLUMN OP VALUE with = != < <= > >= ~ (contains), COLUMN is null, or COLUMN is not null

Exit codes: 0 success, 1 they differ or need a look (with --exit-code), 2 any error or refusal.`

func newRootCommand(c *cli) *cobra.Command {
	root := &cobra.Command{
		Use:     "lookback",
		Short:   "See a table's history, diff it, and put it back",
		Long:    rootHelp,
		Version: version,
		Example: `  lookback demo
  lookback health demo
  lookback diff demo/products
  lookback revert demo/products current~1`,
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.SetVersionTemplate("lookback {{.Version}}\n")
	flags := root.PersistentFlags()
	flags.StringVar(&c.home, "home", "", "the workspace `folder` (default $LOOKBACK_HOME, or your data folder)")
	flags.BoolVar(&c.json, "json", false, "write the result as one JSON object")
	flags.BoolVar(&c.offline, "offline", false, "use what was last seen, and try no server")
	flags.BoolVar(&c.largeTransfers, "allow-large", false, "fetch any number of rows from a server without asking")
	flags.BoolVar(&c.verbose, "verbose", false, "show each statement sent to a server, and its time, on standard error")

	addGroup(root, "Look:",
		newDemoCommand(c), newHealthCommand(c), newTablesCommand(c), newSnapshotsCommand(c), newShowCommand(c), newDiffCommand(c),
		newCompareCommand(c), newSQLCommand(c), newTraceCommand(c), newBisectCommand(c), newAcceptCommand(c), newWatchCommand(c))
	addGroup(root, "Change:", changeCommands(c)...)
	addGroup(root, "Keep:",
		newSnapshotCommand(c), newHoldCommand(c), newReleaseCommand(c), newCheckpointCommand(c), newRetentionCommand(c),
		newCleanupCommand(c), newPullCommand(c), newCopiesCommand(c))
	addGroup(root, "Hand over:", newNoteCommand(c), newReportCommand(c), newExportCommand(c), newBundleCommand(c))
	addGroup(root, "Workspace:",
		newProjectCommand(c), newKeyCommand(c), newAuditCommand(c), newNoticesCommand(c), newCheckCommand(c))
	addGroup(root, "For programs:", newServeCommand(c), newTokenCommand(c), newMCPCommand(c))
	return root
}

func init() { cobra.EnableCommandSorting = false }

func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title})
	for _, command := range commands {
		command.GroupID = title
		root.AddCommand(command)
	}
}
