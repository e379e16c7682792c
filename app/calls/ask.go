package calls

import (
	"context"
	"time"

	"lookback/app"
	"lookback/app/ask"
	"lookback/app/browse"
	"lookback/app/lists"
	"lookback/engines"
)

func askOperations() []*Operation {
	return []*Operation{
		define(Operation{
			Name: "compare_tables", Route: "GET /v1/compare", Title: "Compare any two tables", List: "rows",
			Description: "Compares two tables, each now or at a snapshot, in any projects. Types that mean the same compare equal. " +
				"It is exact unless told otherwise, and terms then says what was let pass.",
		}, compareTables),
		define(Operation{
			Name: "run_sql", Route: "POST /v1/sql", Title: "Ask in SQL", List: "rows",
			Description: "Runs one DuckDB SELECT over the tables and snapshots that it is given, and can reach nothing else. " +
				"Each cell is a string or null. Every call runs the statement again, so give it an ORDER BY before paging.",
		}, runSQL),
	}
}

// Comparing says how to compare rows, and which of them to list.
type Comparing struct {
	WithKey
	NoKey      bool     `json:"no_key,omitempty" doc:"Compare whole rows, so that each is only added or removed."`
	Ignore     []string `json:"ignore,omitempty" maxItems:"1000" doc:"Columns to leave out of the comparison."`
	Tolerance  []string `json:"tolerance,omitempty" maxItems:"1000" doc:"How far numbers may differ: N or N% for all columns, COLUMN=N or COLUMN=N% for one."`
	Rename     []string `json:"rename,omitempty" maxItems:"1000" doc:"Each OLD=NEW pairs a column of the earlier side with one of the later. The other fields go by the later names."`
	IgnoreCase bool     `json:"ignore_case,omitempty" doc:"Take texts for equal that differ only in letter case."`
	Where      []string `json:"where,omitempty" maxItems:"100" doc:"Compare only the rows that match all of these: COLUMN OP VALUE with = != < <= > >= or ~ (contains), COLUMN is null, COLUMN is not null."`
	GroupBy    string   `json:"group_by,omitempty" maxLength:"1000" doc:"Also count the differing rows by this column's values, in groups."`
	Limit      int64    `json:"limit,omitempty" default:"100" minimum:"0" maximum:"10000" doc:"The most rows to list; 0 gives only the counts, which always cover every row."`
	Offset     int64    `json:"offset,omitempty" minimum:"0" maximum:"1000000000000000" doc:"How many differing rows to skip."`
	WithTransfer
}

// compare opens a diff with these options, and gives the page that was asked for.
func (c Comparing) compare(ctx context.Context, open func(context.Context, browse.DiffOptions) (*browse.Diff, error)) (result browse.DiffResult, err error) {
	options := browse.DiffOptions{Key: c.Key, NoKey: c.NoKey, Ignore: c.Ignore, IgnoreCase: c.IgnoreCase}
	if options.Tolerances, err = lists.Parse(c.Tolerance, browse.ParseTolerance); err != nil {
		return result, err
	}
	if options.Renames, err = lists.Parse(c.Rename, browse.ParseRename); err != nil {
		return result, err
	}
	if options.Where, err = engines.ParseFilters(c.Where); err != nil {
		return result, err
	}
	ctx = c.agreed(ctx)
	diff, err := open(ctx, options)
	if err != nil {
		return result, err
	}
	defer diff.Close()
	return diff.Result(ctx, c.Offset, c.Limit, c.GroupBy)
}

func compareTables(ctx context.Context, a *app.App, in struct {
	Before string `json:"before" maxLength:"800" doc:"The earlier side: PROJECT/TABLE, or PROJECT/TABLE@SNAPSHOT with an id, a label, current~N, or a date or time."`
	After  string `json:"after" maxLength:"800" doc:"The later side, written in the same way."`
	Comparing
}) (browse.DiffResult, error) {
	return in.compare(ctx, func(ctx context.Context, options browse.DiffOptions) (diff *browse.Diff, err error) {
		request := ask.CompareRequest{DiffOptions: options}
		if request.Before, err = a.Ask.ParseTable(ctx, in.Before); err != nil {
			return nil, err
		}
		if request.After, err = a.Ask.ParseTable(ctx, in.After); err != nil {
			return nil, err
		}
		return a.Ask.Compare(ctx, request)
	})
}

// maxSQLDiskBytes keeps a caller from filling the workspace's disk.
const maxSQLDiskBytes = 2 << 30

type sqlPage struct {
	browse.RowPage
	Sides []browse.Side `json:"sides"`
}

func runSQL(ctx context.Context, a *app.App, in struct {
	Query   string   `json:"query" doc:"One SELECT statement, in DuckDB's SQL."`
	Tables  []string `json:"tables,omitempty" maxItems:"100" doc:"What the statement may read. Each is NAME=PROJECT/TABLE or NAME=PROJECT/TABLE@SNAPSHOT."`
	Project string   `json:"project,omitempty" maxLength:"255" doc:"Lets the statement read each of this project's tables under its own name."`
	At      string   `json:"at,omitempty" maxLength:"255" doc:"For each table that names no snapshot: a date, a time, an age such as 12h, or a checkpoint. Default: the live data."`
	Timeout int      `json:"timeout_seconds,omitempty" default:"30" minimum:"1" maximum:"300" doc:"When to stop the statement."`
	Limit   int64    `json:"limit,omitempty" default:"100" minimum:"1" maximum:"10000" doc:"The most rows to list."`
	Offset  int64    `json:"offset,omitempty" minimum:"0" maximum:"1000000000000000" doc:"How many rows to skip."`
	WithTransfer
}) (page sqlPage, err error) {
	question := ask.Question{
		Statement: in.Query, Project: in.Project, At: in.At,
		TimeLimit: time.Duration(in.Timeout) * time.Second, DiskLimit: maxSQLDiskBytes,
	}
	if question.Tables, err = ask.ParseNamed(ctx, in.Tables, a.Ask.ParseTable); err != nil {
		return page, err
	}
	answer, err := a.Ask.SQL(in.agreed(ctx), question)
	if err != nil {
		return page, err
	}
	defer answer.Close()
	page.Sides = answer.Sides
	page.RowPage, err = readPage(ctx, answer.ViewInfo, answer.Rows, in.Offset, in.Limit)
	return page, err
}
