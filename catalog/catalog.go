// Package catalog keeps a workspace's projects, tables, snapshot metadata, holds and audit log in bbolt.
// It never holds rows or passwords.
package catalog

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strconv"
	"time"

	"lookback/engines/disk"
	"lookback/engines/errs"

	bolt "go.etcd.io/bbolt"

	bolterrors "go.etcd.io/bbolt/errors"

	"lookback/engines"
)

// Format is the version of the workspace format that this build writes.
const Format = 2

// FileName is the catalog's file in the workspace.
const FileName = "catalog.db"

// LocalProject is the project that always exists.
const LocalProject = "local"

const catalogWait = time.Minute

// Catalog is the catalog of one workspace. bbolt locks its file against readers too, so the file is open only for
// the length of a transaction, and several processes can use it.
type Catalog struct {
	home string
	disk disk.Disk
	// turn lets one goroutine at a time wait for the file lock. It guards broken too.
	turn chan struct{}
	// broken is the damage that made bbolt panic, after which it may still hold its lock.
	broken error
}

// Open checks the catalog in a folder and brings it up to this format, or makes a new one. A damaged or newer one is
// refused and left untouched.
func Open(ctx context.Context, home string, d disk.Disk) (*Catalog, error) {
	c := &Catalog{home: home, disk: d, turn: make(chan struct{}, 1)}
	if err := os.MkdirAll(filepath.Join(home, "locks"), 0o700); err != nil {
		return nil, err
	}
	return c, c.locked(ctx, func() error {
		if _, err := os.Stat(c.path()); errors.Is(err, fs.ErrNotExist) {
			return c.create()
		}
		current := false
		err := c.transact(false, func(tx *Tx) error {
			current = isCurrent(tx)
			return nil
		})
		if err != nil || current {
			return err
		}
		return c.transact(true, migrate)
	})
}

// isCurrent is false too for a catalog of this format that was made before there was sharing.
func isCurrent(tx *Tx) bool {
	defer blameFile()
	format := string(tx.bucket(metaBucket).Get([]byte(formatKey)))
	return format == strconv.Itoa(Format) && tx.raw.Bucket([]byte(sharedBucket)) != nil
}

// migrate brings a catalog of format 1 up to date, in one transaction. It adds buckets, and changes no record.
func migrate(tx *Tx) error {
	defer blameFile()
	for _, name := range secondFormatBuckets {
		if _, err := tx.raw.CreateBucketIfNotExists([]byte(name)); err != nil {
			return err
		}
	}
	return tx.bucket(metaBucket).Put([]byte(formatKey), []byte(strconv.Itoa(Format)))
}

func (c *Catalog) path() string { return filepath.Join(c.home, FileName) }

// create builds the file under another name, so that a catalog that exists is never half made.
func (c *Catalog) create() error {
	draft := c.path() + ".new"
	if err := os.RemoveAll(draft); err != nil {
		return err
	}
	db, err := bolt.Open(draft, 0o600, nil)
	if err != nil {
		return err
	}
	err = db.Update(func(raw *bolt.Tx) error {
		for _, name := range bucketNames {
			if _, err := raw.CreateBucket([]byte(name)); err != nil {
				return err
			}
		}
		tx := &Tx{raw: raw}
		tx.PutProject(Project{Name: LocalProject, ID: engines.NewID(), RetentionDays: 1})
		return errors.Join(tx.err, raw.Bucket([]byte(metaBucket)).Put([]byte(formatKey), []byte(strconv.Itoa(Format))))
	})
	if err = errors.Join(err, db.Close()); err != nil {
		return err
	}
	if err := os.Rename(draft, c.path()); err != nil || runtime.GOOS == "windows" {
		return err
	}
	dir, err := os.Open(c.home)
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}

// View reads the catalog. do must not call an engine or start another transaction.
func (c *Catalog) View(ctx context.Context, do func(*Tx) error) error {
	return c.locked(ctx, func() error { return c.transact(false, do) })
}

// Update changes the catalog, wholly or not at all, under the rules of View. It moves Revision on.
func (c *Catalog) Update(ctx context.Context, do func(*Tx) error) error {
	return c.UpdateCache(ctx, func(tx *Tx) error {
		tx.Touch()
		return do(tx)
	})
}

// UpdateCache is Update for what a server said, which leaves Revision alone.
func (c *Catalog) UpdateCache(ctx context.Context, do func(*Tx) error) error {
	return c.locked(ctx, func() error { return c.transact(true, do) })
}

// Try is Update for finding out what a change would do. Nothing of it is kept.
func (c *Catalog) Try(ctx context.Context, do func(*Tx) error) error {
	tried := errors.New("only tried")
	err := c.UpdateCache(ctx, func(tx *Tx) error { return cmp.Or(do(tx), tried) })
	if errors.Is(err, tried) {
		return nil
	}
	return err
}

// Read is View for one value.
func Read[T any](ctx context.Context, c *Catalog, read func(*Tx) T) (value T, err error) {
	err = c.View(ctx, func(tx *Tx) error {
		value = read(tx)
		return nil
	})
	return value, err
}

func (c *Catalog) locked(ctx context.Context, do func() error) error {
	if err := ctx.Err(); err != nil {
		return err // the select below would choose at random
	}
	select {
	case c.turn <- struct{}{}:
		defer func() { <-c.turn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	if c.broken != nil {
		return c.broken
	}
	// bbolt's own lock polls, and starves writers.
	unlock, err := waitForLock(ctx, filepath.Join(c.home, "locks", "catalog.lock"), catalogWait)
	if errors.Is(err, errStillLocked) {
		return errs.New(errs.Busy, "another Lookback has kept the catalog for over a minute; stop it, or try again")
	} else if err != nil {
		return err
	}
	defer unlock()
	return do()
}

func (c *Catalog) transact(write bool, do func(*Tx) error) (err error) {
	// bbolt has no page checksums: damage shows as a panic, or as a fault in its memory map.
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if cause := recover(); cause != nil {
			c.broken = c.damaged(fmt.Errorf("%v", cause))
			err = c.broken
		}
	}()
	info, err := os.Stat(c.path())
	if err != nil || info.Size() == 0 {
		return c.damaged(errors.New("it is missing or empty"))
	}
	db, err := bolt.Open(c.path(), 0o600, &bolt.Options{ReadOnly: !write, Timeout: 5 * time.Second})
	if err != nil {
		return c.openFailed(err)
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	raw, err := db.Begin(write)
	if err != nil {
		return err
	}
	defer func() { _ = raw.Rollback() }() // does nothing after a commit
	if raw.Size() > info.Size() {
		return c.damaged(errors.New("it was cut short"))
	}
	if err := c.checkFormat(raw); err != nil {
		return err
	}
	tx := &Tx{raw: raw}
	err = callBack(do, tx)
	if tx.err != nil {
		return c.damaged(tx.err)
	}
	if err != nil || !write {
		return err
	}
	return c.disk.Commit(raw.Commit)
}

// callBack keeps a fault in the caller's own code from being taken for damage to the file.
func callBack(do func(*Tx) error, tx *Tx) (err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case damage:
			panic(cause.cause)
		default:
			err = errs.New(errs.Internal, "Lookback failed (%v), and left the catalog as it was; please report this", cause)
		}
	}()
	return do(tx)
}

func (c *Catalog) openFailed(err error) error {
	var system *fs.PathError
	switch {
	case errors.Is(err, bolterrors.ErrTimeout):
		return errs.New(errs.Busy, "another program has %s open; close it and try again", c.path())
	case errors.As(err, &system):
		return err
	}
	return c.damaged(err)
}

func (c *Catalog) checkFormat(raw *bolt.Tx) error {
	meta := raw.Bucket([]byte(metaBucket))
	if meta == nil {
		return c.damaged(errors.New("it is not a Lookback catalog"))
	}
	format, err := strconv.Atoi(string(meta.Get([]byte(formatKey))))
	switch {
	case err != nil || format < 1:
		return c.damaged(errors.New("it has no format version"))
	case format > Format:
		return errs.New(errs.Unsupported,
			"the workspace %s has format %d, and this Lookback reads up to %d; upgrade Lookback to open it", c.home, format, Format)
	}
	return nil
}

func (c *Catalog) damaged(cause error) error {
	return errs.New(errs.Damaged, "the catalog %s is damaged (%v) and was left untouched; put it back from a backup", c.path(), cause)
}
