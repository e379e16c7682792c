package main

import (
	"context"

	"github.com/spf13/cobra"

	"lookback/app/browse"
	"lookback/app/naming"
	"lookback/engines"
)

// viewOptions choose the rows that show and export write.
type viewOptions struct {
	at     string
	search string
	where  filtersFlag
	sort   []string
	raw    bool
}

func (o *viewOptions) addTo(command *cobra.Command) {
	addFilled(command, &o.at, "at", "the `SNAP` to read (default the live data)")
	o.where.addTo(command, "keep the rows that match")
	addFilled(command, &o.search, "search", "keep the rows that have `TEXT` in any column")
	command.Flags().StringArrayVar(&o.sort, "sort", nil, "order by `COLUMN[:desc]`; repeat it for ties")
	addRaw(command, &o.raw)
}

func addRaw(command *cobra.Command, raw *bool) {
	command.Flags().BoolVar(raw, "raw", false, "in CSV, leave text that a spreadsheet would run as a formula as it is")
}

func (o *viewOptions) request(table naming.TableRef) browse.ViewRequest {
	request := browse.ViewRequest{Table: table, Snapshot: o.at, Filters: o.where, Search: o.search}
	for _, sort := range o.sort {
		request.Sort = append(request.Sort, engines.ParseSort(sort))
	}
	return request
}

func newShowCommand(c *cli) *cobra.Command {
	var options viewOptions
	var page pageOptions
	command := &cobra.Command{
		Use:   "show TABLE",
		Short: "Show a table's rows, now or at a snapshot",
		Example: `  lookback show demo/products --at current~1
  lookback show demo/products --where "category = Equipment" --sort price:desc
  lookback show demo/customers --at 2026-01-31 --format csv > customers.csv`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: c.complete(tableNames),
	}
	command.RunE = c.onTable(func(ctx context.Context, table naming.TableRef, _ []string) error {
		if err := page.check(c.json); err != nil {
			return err
		}
		view, err := c.app.Browse.OpenView(ctx, options.request(table))
		if err != nil {
			return err
		}
		defer view.Close()
		return c.writePage(ctx, view.ViewInfo, view.ViewInfo, view.Rows, page, options.raw)
	})
	options.addTo(command)
	page.addTo(command)
	return command
}
