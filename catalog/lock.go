package catalog

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"math"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"lookback/engines/errs"
	"lookback/engines/progress"
	"lookback/engines/say"
)

const tableWait = 5 * time.Minute

var errStillLocked = errors.New("still locked")

// LockTable waits until no other goroutine or process is changing a table, and keeps them out until unlock.
// The lock ends with its process.
func (c *Catalog) LockTable(ctx context.Context, project, table string) (unlock func(), err error) {
	if unlock, free := c.TryLockTable(project, table); free {
		return unlock, nil
	}
	progress.Report(ctx, say.Text("Waiting for another change to %s", table), 0, 0)
	unlock, err = waitForLock(ctx, c.tableLockPath(project, table), tableWait)
	if errors.Is(err, errStillLocked) {
		return nil, errs.New(errs.Busy, "another change to table %q is still running; try again when it has finished", table)
	}
	return unlock, err
}

// LockHealth keeps others from profiling or judging a history's writes until unlock. It waits for as long as ctx lasts.
func (c *Catalog) LockHealth(ctx context.Context, historyID string) (unlock func(), err error) {
	return waitForLock(ctx, c.tableLockPath("", "health "+historyID), math.MaxInt64)
}

// LockShared keeps others from moving on this workspace's copy of a project's shared state until unlock.
func (c *Catalog) LockShared(ctx context.Context, project string) (unlock func(), err error) {
	return waitForLock(ctx, c.tableLockPath("", "shared "+project), math.MaxInt64)
}

// TryLockTable is LockTable without the wait.
func (c *Catalog) TryLockTable(project, table string) (unlock func(), free bool) {
	lock := flock.New(c.tableLockPath(project, table))
	free, _ = lock.TryLock()
	return func() { _ = lock.Unlock() }, free
}

// IsTableLocked is whether some goroutine or process is changing a table at this moment.
func (c *Catalog) IsTableLocked(project, table string) bool {
	unlock, free := c.TryLockTable(project, table)
	unlock()
	return !free
}

func (c *Catalog) tableLockPath(project, table string) string {
	sum := sha256.Sum256(key(project, table))
	return filepath.Join(c.home, "locks", hex.EncodeToString(sum[:16])+".lock")
}

// waitForLock queues in the kernel, which wakes a waiter as soon as the lock is free.
func waitForLock(ctx context.Context, path string, limit time.Duration) (_ func(), err error) {
	lock := flock.New(path)
	unlock := func() { _ = lock.Unlock() }
	if free, err := lock.TryLock(); free || err != nil {
		return unlock, err
	}
	acquired := make(chan error, 1)
	go func() { acquired <- lock.Lock() }()
	select {
	case err := <-acquired:
		return unlock, err
	case <-ctx.Done():
		err = ctx.Err()
	case <-time.After(limit):
		err = errStillLocked
	}
	// The wait itself cannot be interrupted, so give the lock up when it comes.
	go func() {
		if <-acquired == nil {
			unlock()
		}
	}()
	return nil, err
}
