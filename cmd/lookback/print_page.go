package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"lookback/app/browse"
	"lookback/engines"
	"lookback/engines/errs"
	"lookback/engines/say"
	"lookback/preview/writefile"
)

// shownRows is how many rows are laid out for reading unless more are asked for.
const shownRows = 50

// pageOptions choose which rows are written, and in what form.
type pageOptions struct {
	command       *cobra.Command
	limit, offset int64
	format        string
}

func (o *pageOptions) addTo(command *cobra.Command) {
	o.command = command
	flags := command.Flags()
	flags.Int64Var(&o.limit, "limit", 0, fmt.Sprintf("show at most `N` rows (default %d, or all as JSON or CSV)", shownRows))
	flags.Int64Var(&o.offset, "offset", 0, "skip the first `N` rows")
	flags.StringVar(&o.format, "format", "table", "table or csv")
}

func (o *pageOptions) check(asJSON bool) error {
	if o.format != "table" && (o.format != "csv" || asJSON) {
		return errs.New(errs.BadInput, "the output is a table, --format csv or --json; choose one")
	}
	return nil
}

// rowReader streams some rows. A limit of 0 means all the rest.
type rowReader func(ctx context.Context, offset, limit int64) (engines.Rows, error)

// writePage writes rows that info describes. As JSON, they follow the fields of head.
func (c *cli) writePage(ctx context.Context, head any, info browse.ViewInfo, read rowReader, options pageOptions, raw bool) (err error) {
	limited := options.command.Flags().Changed("limit")
	if !limited && !c.json && options.format == "table" {
		options.limit = shownRows
	}
	rows := engines.RowsOf(info.Columns, nil)
	if options.limit != 0 || !limited {
		if rows, err = read(ctx, options.offset, options.limit); err != nil {
			return err
		}
	}
	defer rows.Close()
	if c.json {
		return c.streamPage(head, info.TotalRows, options.offset, rows)
	}
	c.tellFreshness(info.Freshness)
	c.tell(info.Notes...)
	if options.format == "csv" {
		written, err := writefile.CSV(c.out, rows, raw)
		c.tell(written.Notes...)
		return err
	}
	page, err := engines.Collect(rows)
	if err == nil {
		c.printPage(info, options.offset, page)
	}
	return err
}

// streamPage writes an app.RowPage without holding its rows. A failure on the way is put beside them.
func (c *cli) streamPage(info any, total, offset int64, rows engines.Rows) error {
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
		fmt.Fprintf(out, `],"more":%t}`+"\n", offset < total)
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
