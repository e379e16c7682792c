package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"lookback/app/browse"
	"lookback/app/naming"
	"lookback/engines"
	"lookback/engines/errs"
	"lookback/engines/say"
	"lookback/preview/writefile"
)

// shownRows is how many rows are laid out for reading unless more are asked for.
const shownRows = 50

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

type showOptions struct {
	viewOptions
	limit, offset int64
	limited       bool
	format        string
}

func newShowCommand(c *cli) *cobra.Command {
	var options showOptions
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
		options.limited = command.Flags().Changed("limit")
		return c.show(ctx, table, options)
	})
	options.addTo(command)
	flags := command.Flags()
	flags.Int64Var(&options.limit, "limit", 0, fmt.Sprintf("show at most `N` rows (default %d, or all as JSON or CSV)", shownRows))
	flags.Int64Var(&options.offset, "offset", 0, "skip the first `N` rows")
	flags.StringVar(&options.format, "format", "table", "table or csv")
	return command
}

func (c *cli) show(ctx context.Context, table naming.TableRef, options showOptions) error {
	if options.format != "table" && (options.format != "csv" || c.json) {
		return errs.New(errs.BadInput, "the output is a table, --format csv or --json; choose one")
	}
	view, err := c.app.Browse.OpenView(ctx, options.request(table))
	if err != nil {
		return err
	}
	defer view.Close()
	if !options.limited && !c.json && options.format == "table" {
		options.limit, options.limited = shownRows, true
	}
	rows := engines.RowsOf(view.Columns, nil)
	if options.limit != 0 || !options.limited {
		if rows, err = view.Rows(ctx, options.offset, options.limit); err != nil {
			return err
		}
	}
	defer rows.Close()
	if c.json {
		return c.streamPage(view.ViewInfo, options.offset, rows)
	}
	c.tellFreshness(view.Freshness)
	c.tell(view.Notes...)
	if options.format == "csv" {
		written, err := writefile.CSV(c.out, rows, options.raw)
		c.tell(written.Notes...)
		return err
	}
	page, err := engines.Collect(rows)
	if err == nil {
		c.printPage(view.ViewInfo, options.offset, page)
	}
	return err
}

// streamPage writes an app.RowPage without holding its rows. A failure on the way is put beside them.
func (c *cli) streamPage(info browse.ViewInfo, offset int64, rows engines.Rows) error {
	head, err := encodeJSON(info)
	if err != nil {
		return err
	}
	out := bufio.NewWriterSize(c.out, 1<<16)
	fmt.Fprintf(out, `%s,"offset":%d,"rows":[`, head[:len(head)-1], offset)
	for separator := ""; c.out.err == nil && rows.Next(); separator = "," {
		row, _ := encodeJSON(rows.Row()) // cells always encode
		fmt.Fprintf(out, "%s%s", separator, row)
		offset++
	}
	if c.answered = true; rows.Err() != nil {
		fmt.Fprintf(out, `],"more":true,%s`+"\n", errorJSON(rows.Err())[1:])
	} else {
		fmt.Fprintf(out, `],"more":%t}`+"\n", offset < info.TotalRows)
	}
	return errors.Join(rows.Err(), out.Flush())
}

func (c *cli) printPage(info browse.ViewInfo, offset int64, rows [][]engines.Cell) {
	if info.Snapshot != nil && !info.Current {
		c.out.line(yellow(fmt.Sprintf("%s as of snapshot %s of %s (read-only)", info.Table, info.Snapshot.ShortID, say.Instant(info.Snapshot.CreatedAt))))
	}
	g := newGrid()
	g.clip = true
	types := make([]span, len(info.Columns))
	for i, column := range info.Columns {
		g.column(column.Name, column.Numeric())
		types[i] = faint(strings.ToLower(column.TypeName()))
	}
	g.add(types...)
	for _, row := range rows {
		cells := make([]span, len(row))
		for i, cell := range row {
			cells[i] = cellSpan(cell)
		}
		g.add(cells...)
	}
	c.out.grid(g)
	if shown := int64(len(rows)); shown == info.TotalRows {
		c.out.line(faint(say.Rows(shown).String()))
	} else if shown == 0 {
		c.out.line(faint("None of " + say.Rows(info.TotalRows).String()))
	} else {
		c.out.line(faint(fmt.Sprintf("Rows %s to %s of %s", say.Number(offset+1), say.Number(offset+shown), say.Number(info.TotalRows))))
	}
}
