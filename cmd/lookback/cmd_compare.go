package main

import (
	"context"

	"github.com/spf13/cobra"

	"lookback/app/ask"
	"lookback/app/files"
	"lookback/app/lists"
)

func newCompareCommand(c *cli) *cobra.Command {
	var options diffOptions
	var read files.ReadOptions
	command := &cobra.Command{
		Use:   "compare SIDE SIDE",
		Short: "Compare any two tables, snapshots or files",
		Long:  "Compare any two sides, the earlier first, and store nothing. A SIDE is a file, or else TABLE or TABLE@SNAP.\n\n" + readHelp,
		Example: `  lookback compare prod/orders test/orders --tolerance 0.01
  lookback compare demo/products@current~1 products.xlsx --rename name=title --ignore-case
  lookback compare january.csv february.xlsx
  lookback compare old.csv new.csv --key sku --out report.html
  lookback compare old.csv new.csv --decimal comma --date-format dmy --exit-code`,
		Args: cobra.ExactArgs(2),
		RunE: c.action(func(ctx context.Context, args []string) error {
			sides, err := lists.Parse(args, func(text string) (ask.Side, error) { return c.app.Ask.ParseSide(ctx, text) })
			if err != nil {
				return err
			}
			d, err := c.app.Ask.Compare(ctx, ask.CompareRequest{Before: sides[0], After: sides[1], Read: read, DiffOptions: options.comparison(), ReadAtOnce: true})
			if err != nil {
				return err
			}
			defer d.Close()
			if !c.json {
				for _, file := range d.Files {
					c.tellGuesses(file.Path, file.Guesses)
					for _, note := range file.Notes {
						c.note(file.Path + ": " + note.String())
					}
				}
			}
			return c.reportDiff(ctx, d, options)
		}),
	}
	options.addTo(command)
	addReadFlags(command, &read)
	return command
}
