package app

import (
	"context"
	"os"
	"os/user"
	"strconv"
	"sync"
)

// Caller is who acts, and through what, for the audit log.
type Caller struct {
	// Actor is a token's or an AI client's name. Empty means the OS user.
	Actor string
	// Via is gui, cli, rest, mcp or nightly.
	Via string
}

type (
	callerKey  struct{}
	offlineKey struct{}
	largeKey   struct{}
)

// WithCaller says who does the work under ctx.
func WithCaller(ctx context.Context, caller Caller) context.Context {
	return context.WithValue(ctx, callerKey{}, caller)
}

// Offline has work under ctx answer from what was last seen, at once, without trying any server.
func Offline(ctx context.Context) context.Context { return context.WithValue(ctx, offlineKey{}, true) }

// AllowLargeTransfers agrees to fetch any number of rows from a server. Without it, a diff that needs more than
// LargeTransfer rows gives a LargeTransferError.
func AllowLargeTransfers(ctx context.Context) context.Context {
	return context.WithValue(ctx, largeKey{}, true)
}

func callerOf(ctx context.Context) Caller {
	caller, _ := ctx.Value(callerKey{}).(Caller)
	if caller.Actor == "" {
		caller.Actor = osUser()
	}
	if caller.Via == "" {
		caller.Via = "app"
	}
	return caller
}

var osUser = sync.OnceValue(func() string {
	if current, err := user.Current(); err == nil {
		return current.Username
	}
	return "uid " + strconv.Itoa(os.Getuid())
})
