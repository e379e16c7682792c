package duck

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"

	"lookback/engines"
)

// scratch is a process's temporary folder. The lock on the file beside it shows that its owner is alive.
type scratch struct {
	dir  string
	lock *flock.Flock
}

func newScratch(root string) (*scratch, error) {
	if err := os.MkdirAll(root, 0o700); err != nil {
		return nil, err
	}
	for {
		dir := filepath.Join(root, engines.NewID())
		s := &scratch{dir: dir, lock: flock.New(dir + ".lock")}
		if err := s.lock.Lock(); err != nil {
			return nil, err
		}
		// ClearLeftovers may have taken the file between its creation and the lock.
		if _, err := os.Stat(s.lock.Path()); errors.Is(err, os.ErrNotExist) {
			_ = s.lock.Unlock()
			continue
		}
		if err := os.Mkdir(dir, 0o700); err != nil {
			return nil, errors.Join(err, s.remove())
		}
		return s, nil
	}
}

func (s *scratch) remove() error {
	err := os.RemoveAll(s.dir)
	// Removing before unlocking leaves no gap on Unix; Windows can only remove the file afterwards.
	_ = os.Remove(s.lock.Path())
	return errors.Join(err, s.lock.Unlock(), removeIfThere(s.lock.Path()))
}

// ClearLeftovers removes the scratch folders of processes that died, and counts them.
func (db *DB) ClearLeftovers() (int, error) {
	entries, err := os.ReadDir(db.config.TempRoot)
	if errors.Is(err, os.ErrNotExist) {
		return 0, nil
	}
	cleared := 0
	for _, entry := range entries {
		name, isLock := strings.CutSuffix(entry.Name(), ".lock")
		if !isLock {
			continue
		}
		dir := filepath.Join(db.config.TempRoot, name)
		s := &scratch{dir: dir, lock: flock.New(dir + ".lock")}
		if free, _ := s.lock.TryLock(); free {
			err = errors.Join(err, s.remove())
			cleared++
		}
	}
	return cleared, err
}
