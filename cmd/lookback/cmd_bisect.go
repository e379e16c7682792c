package main

import (
	"context"

	"github.com/spf13/cobra"

	"lookback/app/naming"
)

func newBisectCommand(c *cli) *cobra.Command {
	var where filtersFlag
	var gone bool
	command := &cobra.Command{
		Use:   "bisect TABLE --where FILTER",
		Short: "Find the write after which rows began to match, or were gone",
		Example: `  lookback bisect demo/products --where "price > 500"
  lookback bisect demo/products --where "category = Bakery" --gone`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: c.complete(tableNames),
		RunE: c.onTable(func(ctx context.Context, table naming.TableRef, _ []string) error {
			search := c.app.Browse.Bisect
			if gone {
				search = c.app.Browse.BisectGone
			}
			found, err := search(ctx, table, where)
			return c.emit(found, err, func() {
				c.tellFreshness(found.Freshness)
				c.out.say("%s", found.Message)
				c.tell(found.Notes...)
			})
		}),
	}
	where.addTo(command, "look for rows that match")
	command.Flags().BoolVar(&gone, "gone", false, "find the write after which no row matched any longer")
	return command
}
