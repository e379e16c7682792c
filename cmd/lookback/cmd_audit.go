package main

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"lookback/app/audit"
	"lookback/engines"
	"lookback/engines/say"
)

func newAuditCommand(c *cli) *cobra.Command {
	var filter audit.Filter
	var table, out string
	var since, until timeFlag
	command := &cobra.Command{
		Use:   "audit",
		Short: "List, export or verify the audit log",
		Example: `  lookback audit --table demo/products
  lookback audit --action revert --since 2026-01-01 --out reverts.csv
  lookback audit verify`,
		Args: cobra.NoArgs,
		RunE: c.action(func(ctx context.Context, _ []string) error {
			filter.Since = since.Time
			filter.Until = until.Time
			filter.UntilIsDay = until.isDay
			if table != "" {
				ref, err := c.app.Workspace.ParseTable(ctx, table)
				if err != nil {
					return err
				}
				filter.Table = &ref
			}
			log, err := c.app.Audit.List(ctx, filter)
			if err != nil || out == "" {
				return c.emit(log, err, func() { c.printAudit(log) })
			}
			return c.emit(log, audit.Export(log.Entries, out), func() {
				c.out.say("Wrote %s to %s.", say.Plural(int64(len(log.Entries)), "%s entry", "%s entries"), out)
			})
		}),
	}
	addFilled(command, &table, "table", "only this `TABLE`")
	addFilled(command, &filter.Project, "project", "only this `PROJECT`")
	command.Flags().Var(&since, "since", "only from this date or time on")
	command.Flags().Var(&until, "until", "only up to this time, or the end of this date")
	addFilled(command, &filter.Actor, "actor", "only by `WHO`: an OS user, an engine user, a token or an AI client")
	addFilled(command, &filter.Action, "action", "only this `WHAT`: "+strings.Join(audit.Actions, ", "))
	command.Flags().IntVar(&filter.Limit, "limit", 0, "list at most `N` entries (default all)")
	addFilled(command, &out, "out", "write the entries to a .csv or .jsonl `FILE`")
	command.AddCommand(newAuditVerifyCommand(c))
	return command
}

func (c *cli) printAudit(log audit.Listing) {
	g := newGrid("When", "Who", "Via", "Action", "On", "Snapshot", "Safety", "Outcome", "")
	g.clip = true
	for _, entry := range log.Entries {
		outcome, remark := green(string(entry.Outcome)), cmp.Or(entry.Reason, entry.NewTable)
		switch entry.Outcome {
		case audit.OutcomeRefused, audit.OutcomeFailed, audit.OutcomeUnknown:
			outcome, remark = red(string(entry.Outcome)), entry.Detail.String()
		}
		if entry.RowsChange != nil && entry.Outcome == audit.OutcomeSucceeded {
			remark = strings.TrimPrefix(remark+"; "+describeMend(entry), "; ")
		}
		if entry.SafetySnapshotID == "" {
			remark = cmp.Or(remark, entry.Label, entry.Detail.String())
		}
		g.add(timestamp(entry.Time), plain(who(entry)), plain(entry.Via), plain(entry.Action), plain(cmp.Or(entry.Table, entry.Project)),
			plain(engines.ShortID(entry.SnapshotID)), plain(engines.ShortID(entry.SafetySnapshotID)), outcome, plain(remark))
	}
	if c.out.gridOr(g, "No entry matches. Reverts, restores, holds, locks and cleanups are recorded here."); log.More {
		c.out.line(faint("There are older entries."))
	}
}

func who(entry audit.Entry) string {
	if entry.Computer == "" {
		return entry.Actor
	}
	return entry.Actor + "@" + entry.Computer
}

func describeMend(entry audit.Entry) string {
	text := fmt.Sprintf("rows: %s returned, %s vanished, %s changed", say.Number(*entry.RowsReturn), say.Number(*entry.RowsVanish), say.Number(*entry.RowsChange))
	if len(entry.Filters) > 0 {
		text += "; where " + strings.Join(entry.Filters, " and ")
	}
	if len(entry.Key) > 0 {
		text += "; key " + strings.Join(entry.Key, ", ")
	}
	return text
}

func newAuditVerifyCommand(c *cli) *cobra.Command {
	var head string
	command := &cobra.Command{
		Use:   "verify",
		Short: "Check the audit log's hash chain",
		Long: `Check the audit log's hash chain. Whoever can write the workspace could rebuild the whole chain,
so keep the head that this prints somewhere else, and give it to a later check.`,
		Example: "  lookback audit verify",
		Args:    cobra.NoArgs,
		RunE: c.action(func(ctx context.Context, _ []string) error {
			verified, err := c.app.Audit.Verify(ctx, head)
			return c.emit(verified, err, func() {
				if c.out.say("The chain holds, over %s.", say.Plural(int64(verified.Records), "%s record", "%s records")); verified.Head != "" {
					c.out.say("Head: %s", verified.Head)
				}
				for _, chain := range verified.Shared {
					c.out.say("The shared chain of project %s holds, over %s.", chain.Project, say.Plural(chain.Records, "%s record", "%s records"))
					c.out.say("Its head: %s", chain.Head)
					if chain.Offline {
						c.note("Its server is out of reach, so only this workspace's copy was checked.")
					}
				}
			})
		}),
	}
	addFilled(command, &head, "head", "the `HASH` from an earlier check, which must still be in the chain")
	return command
}
