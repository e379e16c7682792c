package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"lookback/app"
	"lookback/app/secrets"
	"lookback/engines"
	"lookback/engines/builtin"
)

// The exit codes.
const (
	exitOK     = 0
	exitDiffer = 1
	exitError  = 2
)

// errDiffer is the result of a diff that found differences, under --exit-code.
var errDiffer = errors.New("they differ")

// cli is one run of the program.
type cli struct {
	stdin io.Reader
	// out takes results, and notes takes everything else.
	out, notes *printer
	progress   *progress

	home                          string
	json, offline, largeTransfers bool

	app *app.App
	// started is whether the command line was understood, and answered whether a JSON object has been written.
	started, answered bool
	answers           *bufio.Reader
}

func run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	c := &cli{stdin: stdin, answers: bufio.NewReader(stdin), progress: newProgress(stderr)}
	c.out, c.notes = newPrinter(stdout, c.progress), newPrinter(stderr, c.progress)
	root := newRootCommand(c)
	root.SetArgs(args)
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)
	command, err := root.ExecuteContextC(ctx)
	if err != nil && !c.started {
		c.json = c.json || slices.Contains(args, "--json")
		err = engines.Errorf(engines.BadInput, "%s\nUsage: %s\nSee %s --help.", strings.TrimSpace(err.Error()), command.UseLine(), command.CommandPath())
	}
	if err == nil || errors.Is(err, errDiffer) {
		err = cmp.Or(c.out.err, err)
	}
	switch {
	case err == nil:
		return exitOK
	case errors.Is(err, errDiffer):
		return exitDiffer
	}
	c.fail(err, command)
	return exitError
}

// action makes a command's body, which runs with the workspace open.
func (c *cli) action(body func(ctx context.Context, args []string) error) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, args []string) error {
		c.started = true
		started := time.Now()
		if err := c.open(command.Context()); err != nil {
			return err
		}
		defer c.app.Close()
		defer c.progress.clear()
		ctx := engines.WithProgress(app.WithCaller(command.Context(), app.Caller{Via: "cli"}), c.progress.report)
		if c.offline {
			ctx = app.Offline(ctx)
		}
		if c.largeTransfers {
			ctx = app.AllowLargeTransfers(ctx)
		}
		err := body(ctx, args)
		defer c.tellNewNotices(ctx, started)
		var large *app.LargeTransferError
		if errors.As(err, &large) && c.interactive() && c.agree(ctx, large.Error()) {
			return body(app.AllowLargeTransfers(ctx), args)
		}
		return err
	}
}

// onTable is action for a command whose first argument is a table. The body gets the other arguments.
func (c *cli) onTable(body func(ctx context.Context, table app.TableRef, args []string) error) func(*cobra.Command, []string) error {
	return c.action(func(ctx context.Context, args []string) error {
		table, err := c.app.ParseTable(ctx, args[0])
		if err != nil {
			return err
		}
		return body(ctx, table, args[1:])
	})
}

func (c *cli) open(ctx context.Context) error {
	config, err := app.ConfigFromEnvironment(c.home)
	if err != nil {
		return err
	}
	config.NewEngine, config.Keyring = builtin.NewEngine, secrets.OS{}
	if c.interactive() {
		config.AskPassword = c.askPassword
	}
	c.app, err = app.Open(ctx, config)
	return err
}
