package engines

import "context"

// Progress is how far a long piece of work has come.
type Progress struct {
	// Step says what is being done, in words made by Say.
	Step string
	// Done and Total are in any one unit. Total is 0 when it is not known.
	Done, Total int64
}

type progressKey struct{}

// WithProgress has work under ctx report to the callback, which may be called from any goroutine and must not block.
func WithProgress(ctx context.Context, report func(Progress)) context.Context {
	return context.WithValue(ctx, progressKey{}, report)
}

// Report tells whoever watches ctx how far the work has come.
func Report(ctx context.Context, step string, done, total int64) {
	if report, ok := ctx.Value(progressKey{}).(func(Progress)); ok {
		report(Progress{Step: step, Done: done, Total: total})
	}
}
