package query

import (
	"context"
	"encoding/json"
	"io"
	"os"
	"os/exec"

	"lookback/engines"
	"lookback/engines/errs"
	"lookback/engines/say"
)

// workerVariable turns any program that links this package into the worker, so that no second one has to be installed.
const workerVariable = "LOOKBACK_SQL_WORKER"

func init() {
	if os.Getenv(workerVariable) != "" {
		serve(os.Stdin, os.Stdout)
	}
}

// task is the first message to a worker, which answers with the names in the statement. The second has the tables.
type task struct {
	Statement              string
	MemoryLimit, DiskLimit int64
	Threads                int
}

// reply is a worker's answer to either message.
type reply struct {
	Names   names
	Columns []engines.Column
	Rows    int64
	Fault   *fault
}

// worker is the process, as its parent sees it.
type worker struct {
	ctx     context.Context
	command *exec.Cmd
	in      io.WriteCloser
	out     *json.Decoder
}

func startWorker(ctx context.Context, folder string) (*worker, error) {
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	w := &worker{ctx: ctx, command: exec.CommandContext(ctx, program)}
	w.command.Dir = folder
	w.command.Env = []string{workerVariable + "=1", "LD_LIBRARY_PATH=" + os.Getenv("LD_LIBRARY_PATH")}
	if w.in, err = w.command.StdinPipe(); err != nil {
		return nil, err
	}
	out, err := w.command.StdoutPipe()
	if err != nil {
		return nil, err
	}
	w.out = json.NewDecoder(out)
	return w, w.command.Start()
}

func (w *worker) ask(message any) (answer reply, err error) {
	if err = json.NewEncoder(w.in).Encode(message); err == nil {
		err = w.out.Decode(&answer)
	}
	switch {
	case w.ctx.Err() != nil:
		return answer, w.ctx.Err()
	case err != nil:
		return answer, errs.New(errs.Internal, "the statement stopped DuckDB (%v), and nothing was changed; make it simpler, or give it fewer rows", w.command.Wait())
	case answer.Fault != nil:
		return answer, answer.Fault.explain()
	}
	return answer, nil
}

func (w *worker) stop() {
	_ = w.command.Process.Kill() // it may have ended
	_ = w.command.Wait()
}

// fault is why a worker gave no result. The parent words it, since a sentence's translation does not cross a pipe.
type fault struct {
	Kind   faultKind
	Detail string
}

type faultKind int

const (
	mistake faultKind = iota
	moreColumns
	notOneSelect
	outOfReach
	overMemory
	overDisk
	diskFull
)

func (f *fault) Error() string { return f.Detail }

func (f *fault) explain() error {
	switch f.Kind {
	case moreColumns:
		return ErrMoreColumns
	case notOneSelect:
		return errs.New(errs.BadInput, "SQL here is one statement that only reads; write one SELECT, and give a PIVOT its values with IN")
	case outOfReach:
		return errs.New(errs.AccessDenied, "SQL here reads only the tables that it is given, so it cannot use %.200s; name a file or a snapshot as a table instead", f.Detail)
	case overMemory:
		return errs.New(errs.NoSpace, "the statement needs more than the %s of memory that Lookback may use; make it simpler, or raise LOOKBACK_MEMORY_LIMIT", f.Detail)
	case overDisk:
		return errs.New(errs.NoSpace, "the statement needs more than the %s of disk that it may use here; have it give fewer rows, or run it on the command line", f.Detail)
	case diskFull:
		return errs.New(errs.NoSpace, "the workspace's disk is full, and nothing was changed; free some space and try again")
	}
	return errs.New(errs.BadInput, "%s", f.Detail)
}

func over(kind faultKind, limit int64) *fault {
	return &fault{Kind: kind, Detail: say.Size(limit).String()}
}
