package main

import (
	"context"

	"github.com/spf13/cobra"

	"lookback/app"
	"lookback/engines"
)

func newLoadCommand(c *cli) *cobra.Command {
	var request app.LoadRequest
	var at timeFlag
	command := &cobra.Command{
		Use:   "load TABLE FILE",
		Short: "Make a file a local table's next snapshot",
		Example: `  lookback load prices prices.csv --key sku
  lookback load prices march.parquet --append
  lookback load prices old-extract.csv --time 2026-01-31`,
		Args:              cobra.ExactArgs(2),
		ValidArgsFunction: c.complete(tableNames, nil),
		RunE: c.onTable(func(ctx context.Context, table app.TableRef, args []string) error {
			request.Table, request.Path, request.Time = table, args[0], at.Time
			if request.Recreate && request.Confirm == "" && c.interactive() {
				c.notes.say("This starts a new history for %s, and loses the holds on the old one.", table)
				request.Confirm = c.askName(ctx, table.Name)
			}
			loaded, err := c.app.Load(ctx, request)
			return c.emit(loaded, err, func() {
				c.out.say("Loaded %s: snapshot %s has %s (%s).", loaded.Table, engines.ShortID(loaded.SnapshotID), engines.RowCount(loaded.Rows), signed(loaded.DeltaRows))
				c.tell(loaded.Notes...)
			})
		}),
	}
	flags := command.Flags()
	flags.Var((*columnsFlag)(&request.Key), "key", "save these columns as the table's key")
	flags.BoolVar(&request.Append, "append", false, "add the file's rows to the table's")
	flags.BoolVar(&request.Recreate, "recreate", false, "start a new history, losing the holds on the old one")
	flags.StringVar(&request.Confirm, "confirm", "", "the table's `NAME`, for --recreate")
	flags.Var(&at, "time", "date an old extract (never before the last snapshot)")
	flags.StringVar(&request.Folder, "folder", "", "file the table under a `PATH` such as finance/2026")
	return command
}
