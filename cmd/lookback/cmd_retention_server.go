package main

import (
	"context"

	"lookback/app/keep"
	"lookback/engines/errs"
	"lookback/engines/say"
)

// retentionOnServer takes the arguments that follow the project or the table.
func (c *cli) retentionOnServer(ctx context.Context, request keep.OnServerRequest, args []string) (err error) {
	if len(args) > 0 {
		request.Days = new(int)
		if args[0] != "inherit" || request.Table == "" {
			*request.Days, err = parseDays(args[0])
		}
	}
	if err != nil {
		return err
	}
	if !request.DryRun && request.Confirm == "" && c.interactive() {
		request.Confirm, err = c.askOnServer(ctx, request)
	}
	if err != nil {
		return err
	}
	result, err := c.app.Keep.RetentionOnServer(ctx, request)
	show := func() {
		c.out.gridOr(onServerGrid(result), "The project has no tables.")
		if result.DryRun {
			c.out.say("This was a dry run: nothing was changed.")
		}
		c.tell(result.Notes...)
	}
	return c.emitPartial(result, err, show)
}

func (c *cli) askOnServer(ctx context.Context, request keep.OnServerRequest) (confirm string, err error) {
	request.DryRun = true
	planned, err := c.app.Keep.RetentionOnServer(ctx, request)
	if err != nil && !errs.Is(err, errs.PartialFailure) {
		return "", err
	}
	c.notes.gridOr(onServerGrid(planned), "The project has no tables.")
	if planned.Shortens {
		c.tell(planned.Notes...)
		return c.askName(ctx, request.Project), nil
	}
	if !c.agree(ctx, "Apply it?") {
		return "", errs.New(errs.Cancelled, "the retention was not applied, and nothing was changed")
	}
	return "", nil
}

func onServerGrid(result keep.OnServer) *grid {
	hours := func(n int) string { return say.Plural(int64(n), "%s hour", "%s hours").String() }
	g := newGrid("Table", "Status", ">On the server", ">Becomes", "")
	for _, table := range result.Tables {
		from, remark := "not known", plain(table.Reason.String())
		if table.FromHours != nil {
			from = hours(*table.FromHours)
		}
		if table.Shortens && table.Reason.IsZero() {
			remark = yellow("shorter: exposes " + say.Plural(int64(table.Exposed), "%s snapshot", "%s snapshots").String() + " to other tools' cleanups")
		}
		g.add(plain(table.Name), statusSpan(table.Status), plain(from), plain(hours(table.ToHours)), remark)
	}
	return g
}
