package iceberg

import (
	"context"
	"errors"
	"os"
	"sync"

	"golang.org/x/sync/errgroup"

	"lookback/engines/iceberg/storage"
	"lookback/preview/duck"
)

// parallelFiles bounds the files that are fetched or deleted at once.
const parallelFiles = 8

// job is some work on the rows of one table. Its relations can be read until it is closed.
type job struct {
	table
	work    *duck.Work
	scratch *duck.Work

	mu       sync.Mutex
	releases []func()
}

// begin takes a fresh look at a table.
func (e *Engine) begin(ctx context.Context, name string) (*job, error) {
	loaded, err := e.load(ctx, name)
	if err != nil {
		return nil, err
	}
	return loaded.begin()
}

func (t table) begin() (*job, error) {
	work, err := t.engine.db.Begin()
	if err != nil {
		return nil, err
	}
	return t.join(work)
}

// join makes a job of some work that has begun.
func (t table) join(work *duck.Work) (_ *job, err error) {
	e := t.engine
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.scratch == nil {
		e.scratch, err = e.db.Begin()
	}
	return &job{table: t, work: work, scratch: e.scratch}, err
}

func (j *job) close() {
	j.work.Close()
	j.release()
}

// release lets the cache have the job's files.
func (j *job) release() {
	j.mu.Lock()
	defer j.mu.Unlock()
	for _, release := range j.releases {
		release()
	}
	j.releases = nil
}

// cached gives the path of a file of the engine's cache, which write makes if need be.
func (j *job) cached(key string, write func(path string) error) (string, error) {
	path, release, err := j.engine.cache.use(key, func() string { return j.scratch.File(".cached") }, write)
	j.mu.Lock()
	defer j.mu.Unlock()
	j.releases = append(j.releases, release)
	return path, err
}

// fetch gives the path of a table's file on this computer.
func (j *job) fetch(ctx context.Context, location string) (string, error) {
	if path, isLocal := storage.LocalPath(location); isLocal {
		return path, j.files.Check(ctx, location)
	}
	return j.cached(j.UUID+location, func(path string) error {
		file, err := os.Create(path)
		if err != nil {
			return err
		}
		return errors.Join(j.files.CopyTo(ctx, location, file), file.Close())
	})
}

// inParallel does something with each of some files, and gives the results in their order.
func inParallel[In, Out any](ctx context.Context, files []In, do func(context.Context, In) (Out, error)) ([]Out, error) {
	results := make([]Out, len(files))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelFiles)
	for i, file := range files {
		group.Go(func() (err error) {
			results[i], err = do(ctx, file)
			return err
		})
	}
	return results, group.Wait()
}
