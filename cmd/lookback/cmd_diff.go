package main

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"lookback/app/browse"
	"lookback/app/files"
	"lookback/app/naming"
	"lookback/engines/errs"
)

// The rows that a diff lists unless asked for another number.
const (
	listedForReading = 20
	listedAsJSON     = 1000
)

type diffOptions struct {
	command     *cobra.Command
	key, ignore columnsFlag
	where       filtersFlag
	// leeway has the options that need no type of their own.
	leeway   browse.DiffOptions
	groupBy  string
	limit    int64
	exitCode bool
	out      files.ExportRequest
}

func (o *diffOptions) addTo(command *cobra.Command) {
	o.command = command
	flags := command.Flags()
	o.key.addTo(command)
	flags.BoolVar(&o.leeway.NoKey, "no-key", false, "pair no rows: each is added or removed")
	flags.Var(&o.ignore, "ignore", "leave these columns out of the comparison")
	flags.Func("tolerance", "let numbers pass that differ by at most `[COLUMN=]N[%]`; repeat it for more", gather(&o.leeway.Tolerances, browse.ParseTolerance))
	flags.Func("rename", "compare a column with one of another name, as `OLD=NEW`; repeat it for more", gather(&o.leeway.Renames, browse.ParseRename))
	flags.BoolVar(&o.leeway.IgnoreCase, "ignore-case", false, "let texts pass that differ only in letter case")
	o.where.addTo(command, "compare only the rows that match")
	addFilled(command, &o.groupBy, "group-by", "also count the differing rows by the values of a `COLUMN`")
	flags.Int64Var(&o.limit, "limit", 0, fmt.Sprintf("list at most `N` rows; the counts cover all (default %d, or %d as JSON)", listedForReading, listedAsJSON))
	flags.BoolVar(&o.exitCode, "exit-code", false, "exit with 1 if they differ")
	flags.Func("out", "also write every differing row to a .html, .xlsx or .csv `FILE`", func(path string) error {
		o.out.Path = path
		return files.CheckDiffExport(path)
	})
	addRaw(command, &o.out.Raw)
}

func (o *diffOptions) comparison() browse.DiffOptions {
	options := o.leeway
	options.Key, options.Ignore, options.Where = o.key, o.ignore, o.where
	return options
}

func newDiffCommand(c *cli) *cobra.Command {
	var options diffOptions
	var finding string
	command := &cobra.Command{
		Use:   "diff TABLE [FROM [TO]]",
		Short: "Compare two snapshots",
		Long:  "Compare two snapshots. FROM defaults to current~1, and TO to current.",
		Example: `  lookback diff demo/products
  lookback diff demo/customers current~10 --ignore city
  lookback diff demo/orders current~4 current~3 --no-key --limit 5
  lookback diff demo/products --group-by category
  lookback diff demo/products --out report.html`,
		Args:              cobra.RangeArgs(1, 3),
		ValidArgsFunction: c.complete(tableNames, snapshotNames, snapshotNames),
		RunE: c.onTable(func(ctx context.Context, table naming.TableRef, args []string) error {
			// An unset variable in a script must not turn into the default.
			if slices.Contains(args, "") {
				return errs.New(errs.BadInput, "no snapshot was named; give an id, a label, current~1, or a date")
			}
			d, err := c.app.Browse.OpenDiff(ctx, browse.DiffRequest{Table: table, From: argument(args, 0), To: argument(args, 1), Finding: finding, DiffOptions: options.comparison()})
			if err != nil {
				return err
			}
			defer d.Close()
			return c.reportDiff(ctx, d, options)
		}),
	}
	options.addTo(command)
	addFilled(command, &finding, "finding", "show only the rows behind the finding with this `ID`, from health")
	return command
}

func (c *cli) reportDiff(ctx context.Context, d *browse.Diff, options diffOptions) error {
	limit := options.limit
	if !options.command.Flags().Changed("limit") {
		if limit = listedForReading; c.json {
			limit = listedAsJSON
		}
	}
	var result struct {
		browse.DiffResult
		Out files.Exported `json:"out,omitzero"`
	}
	var err error
	if result.DiffResult, err = d.Result(ctx, 0, limit, options.groupBy); err == nil && options.out.Path != "" {
		result.Out, err = c.app.Files.ExportDiff(ctx, d, files.DiffExportRequest{ExportRequest: options.out})
	}
	err = c.emit(result, err, func() {
		if c.printDiff(result.DiffResult); options.out.Path != "" {
			c.printExported(result.Out)
		}
	})
	if err == nil && options.exitCode && d.Differs() {
		return errDiffer
	}
	return err
}
