// Package task runs work in the background and hands the results to the window's thread.
// Everything here is called on that thread, except where it says otherwise.
package task

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"lookback/engines/progress"
)

// Runner knows all the work under way.
type Runner struct {
	// OnChange is told when work starts, ends or makes progress.
	OnChange func()

	ctx     context.Context
	stop    context.CancelFunc
	post    func(func())
	workers sync.WaitGroup
	running []*Task
}

// Task is one piece of work.
type Task struct {
	// Label says what is being done. Work with none is not shown.
	Label string
	// Changes marks work that must not be cut off without asking.
	Changes  bool
	Started  time.Time
	Progress progress.State
	// OnProgress is told when Progress moves.
	OnProgress func()

	cancel  context.CancelFunc
	dropped bool
}

// NewRunner runs work under ctx. post must run a function on the window's thread, and is called from any goroutine.
func NewRunner(ctx context.Context, post func(func())) *Runner {
	ctx, stop := context.WithCancel(ctx)
	return &Runner{ctx: ctx, stop: stop, post: post, OnChange: func() {}}
}

// Running lists the work under way, oldest first.
func (r *Runner) Running() []*Task { return r.running }

// Changing is whether some work is changing data.
func (r *Runner) Changing() bool {
	return slices.ContainsFunc(r.running, func(t *Task) bool { return t.Changes })
}

// Go runs a goroutine that Stop waits for.
func (r *Runner) Go(work func(ctx context.Context)) { r.workers.Go(func() { work(r.ctx) }) }

// Post runs do on the window's thread, unless the runner has stopped. It may be called from any goroutine.
func (r *Runner) Post(do func()) {
	if r.ctx.Err() != nil {
		return
	}
	r.post(func() {
		if r.ctx.Err() == nil {
			do()
		}
	})
}

// Stopped is closed once Stop has been called. It may be used from any goroutine.
func (r *Runner) Stopped() <-chan struct{} { return r.ctx.Done() }

// Stop cancels all work and waits for it to end. No result is delivered afterwards.
func (r *Runner) Stop() {
	r.stop()
	r.workers.Wait()
}

// Cancel asks the work to stop. Its result, most likely an error, is still delivered.
func (t *Task) Cancel() { t.cancel() }

// Start runs work, and then done on the window's thread.
func Start[T any](r *Runner, t *Task, work func(context.Context) (T, error), done func(T, error)) {
	ctx, cancel := context.WithCancel(r.ctx)
	t.cancel, t.Started = cancel, time.Now()
	r.running = append(r.running, t)
	r.OnChange()
	r.workers.Go(func() {
		defer cancel()
		result, err := work(progress.With(ctx, r.reporter(t)))
		r.Post(func() {
			r.running = slices.DeleteFunc(r.running, func(other *Task) bool { return other == t })
			if !t.dropped {
				done(result, err)
			} else if open, ok := any(result).(interface{ Close() }); ok && err == nil {
				r.Go(func(context.Context) { open.Close() })
			}
			r.OnChange()
		})
	})
}

// reporter keeps at most one report waiting for the window, however fast they come.
func (r *Runner) reporter(t *Task) func(progress.State) {
	var waiting atomic.Pointer[progress.State]
	return func(progress progress.State) {
		if waiting.Swap(&progress) != nil {
			return
		}
		r.Post(func() {
			if t.Progress = *waiting.Swap(nil); t.OnProgress != nil {
				t.OnProgress()
			}
			r.OnChange()
		})
	}
}

// Slot holds the one read that a view is waiting for, so that a late reply never overwrites a newer one.
type Slot struct{ task *Task }

// Busy is whether the slot is waiting for a read.
func (s *Slot) Busy() bool { return s.task != nil }

// Drop cancels the slot's read, whose result will be closed and never delivered.
func (s *Slot) Drop() {
	if s.task != nil {
		s.task.dropped, s.task.Label = true, ""
		s.task.cancel()
		s.task = nil
	}
}

// Latest is Start for a read that takes the place of the one in a slot.
func Latest[T any](r *Runner, slot *Slot, label string, work func(context.Context) (T, error), done func(T, error)) {
	slot.Drop()
	slot.task = &Task{Label: label}
	Start(r, slot.task, work, func(result T, err error) {
		slot.task = nil
		done(result, err)
	})
}

// Drop drops the reads of several slots.
func Drop(slots ...*Slot) {
	for _, slot := range slots {
		slot.Drop()
	}
}

// typingPause is how long a person has not typed when they are taken to have finished.
const typingPause = 500 * time.Millisecond

// AfterTyping calls do after a pause, unless the slot is used again before that.
func AfterTyping(r *Runner, slot *Slot, do func()) {
	pause := func(ctx context.Context) (any, error) {
		select {
		case <-ctx.Done():
		case <-time.After(typingPause):
		}
		return nil, nil
	}
	Latest(r, slot, "", pause, func(any, error) { do() })
}
