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

// Watch reports the rows read so far as the progress of a step.
func Watch(ctx context.Context, rows Rows, step string, total int64) Rows {
	return &watchedRows{Rows: rows, report: func(done int64) { Report(ctx, step, done, total) }}
}

type watchedRows struct {
	Rows
	read   int64
	report func(done int64)
}

func (r *watchedRows) Next() bool {
	if r.read%4096 == 0 {
		r.report(r.read)
	}
	r.read++
	return r.Rows.Next()
}
