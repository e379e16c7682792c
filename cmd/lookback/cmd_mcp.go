package main

import (
	"context"

	"github.com/spf13/cobra"

	"lookback/app/mcp"
)

func newMCPCommand(c *cli) *cobra.Command {
	config := mcp.Config{Version: version}
	command := &cobra.Command{
		Use:   "mcp",
		Short: "Serve an AI assistant over the Model Context Protocol",
		Long: `Serve an AI assistant over the Model Context Protocol, on standard input and output.
Register this command in the assistant's client, which starts it. Changes are audited under the client's name.`,
		Example: "  lookback mcp --read-only",
		Args:    cobra.NoArgs,
	}
	command.RunE = c.unattended(func(ctx context.Context) error {
		return mcp.Serve(ctx, c.app, config, command.InOrStdin(), command.OutOrStdout())
	})
	command.Flags().BoolVar(&config.ReadOnly, "read-only", false, "offer no tool that changes anything")
	return command
}
