package main

import (
	"context"
	"io"

	"github.com/spf13/cobra"

	"lookback/app/ask"
	"lookback/app/files"
)

const sqlHelp = `Run one SELECT, in DuckDB's SQL, over snapshots and files. It works offline on copies, changes nothing,
and can reach only the tables that it is given. Write - for QUERY to read it from standard input.`

func newSQLCommand(c *cli) *cobra.Command {
	var question ask.Question
	var tables []string
	var page pageOptions
	var out files.ExportRequest
	command := &cobra.Command{
		Use:   "sql QUERY --table NAME=SIDE...",
		Short: "Ask in SQL, over snapshots and files",
		Long:  sqlHelp,
		Example: `  lookback sql "SELECT category, count(*) FROM old GROUP BY ALL" --table old=demo/products@current~1
  lookback sql "SELECT * FROM p ANTI JOIN f USING (sku)" --table p=demo/products --table f=supplier.xlsx
  lookback sql "SELECT city, count(*) FROM orders JOIN customers USING (customer_id) GROUP BY ALL" --project demo --at 3d --out cities.xlsx`,
		Args: cobra.ExactArgs(1),
		RunE: c.action(func(ctx context.Context, args []string) (err error) {
			if err := page.check(c.json); err != nil {
				return err
			}
			// The body runs again once a large transfer is agreed to, and standard input can be read only once.
			if question.Statement == "" {
				question.Statement, err = c.readStatement(args[0])
			}
			if err == nil {
				question.Tables, err = ask.ParseNamed(ctx, tables, c.app.Ask.ParseSide)
			}
			if err != nil {
				return err
			}
			answer, err := c.app.Ask.SQL(ctx, question)
			if err != nil {
				return err
			}
			defer answer.Close()
			if out.Path == "" {
				return c.writePage(ctx, answer.About, answer.ViewInfo, answer.Rows, page, out.Raw)
			}
			return c.exportAnswer(ctx, answer, out)
		}),
	}
	flags := command.Flags()
	flags.StringArrayVar(&tables, "table", nil, "let the statement read `NAME=SIDE`; repeat it for more")
	addFilled(command, &question.Project, "project", "let it read each table of this `PROJECT` under its own name")
	addFilled(command, &question.At, "at", "read the tables that name no snapshot as of `WHEN`: a date, a time, an age or a checkpoint")
	flags.Func("out", "write all the rows to a .csv, .parquet, .xlsx or .jsonl `FILE` instead", func(path string) error {
		out.Path = path
		return files.CheckExport(path)
	})
	page.addTo(command)
	addRaw(command, &out.Raw)
	addReadFlags(command, &question.Read)
	for _, paging := range []string{"limit", "offset", "format"} {
		command.MarkFlagsMutuallyExclusive("out", paging)
	}
	return command
}

func (c *cli) readStatement(argument string) (string, error) {
	if argument != "-" {
		return argument, nil
	}
	text, err := io.ReadAll(io.LimitReader(c.answers, ask.MaxStatementBytes+1))
	return string(text), err
}

func (c *cli) exportAnswer(ctx context.Context, answer *ask.Answer, out files.ExportRequest) error {
	exported, err := answer.Export(ctx, out)
	result := struct {
		ask.About
		Out files.Exported `json:"out"`
	}{answer.About, exported}
	return c.emit(result, err, func() {
		c.tellFreshness(answer.Freshness)
		c.tell(answer.Notes...)
		c.printExported(exported)
	})
}
