package main

import (
	"context"

	"github.com/spf13/cobra"

	"lookback/app"
)

func newUndoCommand(c *cli) *cobra.Command {
	return c.changeCommand(&cobra.Command{
		Use:     "undo TABLE",
		Short:   "Go back to the safety snapshot of the last revert",
		Example: "  lookback undo demo/products --confirm products",
		Args:    cobra.ExactArgs(1),
	}, func(ctx context.Context, request app.ChangeRequest, _ []string) (app.Change, error) {
		return c.app.Undo(ctx, request)
	})
}
