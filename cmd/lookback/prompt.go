package main

import (
	"context"
	"os"
	"strings"

	"golang.org/x/term"

	"lookback/engines/errs"
)

// interactive is whether there is a person to ask.
func (c *cli) interactive() bool { return isTerminal(c.stdin) && c.notes.terminal }

// ask reads one line. An interrupt, or the end of input, is an empty answer.
func (c *cli) ask(ctx context.Context, question string) string {
	c.notes.raw([]byte(printable(question)))
	answer := make(chan string, 1)
	go func() {
		line, _ := c.answers.ReadString('\n')
		answer <- strings.TrimRight(line, "\r\n")
	}()
	select {
	case line := <-answer:
		return line
	case <-ctx.Done():
		c.notes.say("")
		return ""
	}
}

func (c *cli) askName(ctx context.Context, name string) string {
	return c.ask(ctx, "Type "+name+" to confirm: ")
}

// shouldAsk is whether to ask for a name that a refusal wants. If so, it has shown the refusal.
func (c *cli) shouldAsk(refusal error, confirm string) bool {
	if !errs.Is(refusal, errs.ConfirmationRequired) || confirm != "" || !c.interactive() {
		return false
	}
	for line := range strings.Lines(refusal.Error()) {
		c.notes.say("%s", strings.TrimSpace(line))
	}
	return true
}

func (c *cli) agree(ctx context.Context, question string) bool {
	answer := strings.ToLower(c.ask(ctx, question+" [y/N] "))
	return answer == "y" || answer == "yes"
}

func (c *cli) askPassword(project string) (string, error) {
	c.notes.raw([]byte("Password for " + printable(project) + ": "))
	password, err := term.ReadPassword(int(c.stdin.(*os.File).Fd()))
	c.notes.say("")
	return string(password), err
}
