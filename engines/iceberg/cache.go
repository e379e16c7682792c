package iceberg

import (
	"os"
	"slices"
	"sync"
)

// cacheBytes bounds the cached files that no job is using.
const cacheBytes = 2 << 30

// fileCache keeps temporary files whose content never changes: downloads, and the differences between snapshots.
type fileCache struct {
	mu sync.Mutex
	// files has the most recently used last.
	files []*cachedFile
}

type cachedFile struct {
	key, path string
	// size and users belong to the cache's lock.
	size  int64
	users int

	making sync.Mutex
	made   bool
}

// use gives the file of a key, which write makes at a new path if need be. It stays until it is released.
func (c *fileCache) use(key string, newPath func() string, write func(path string) error) (path string, release func(), err error) {
	file := c.take(key, newPath)
	file.making.Lock()
	defer file.making.Unlock()
	if !file.made {
		err = write(file.path)
		file.made = err == nil
	}
	return file.path, func() { c.release(file) }, err
}

func (c *fileCache) take(key string, newPath func() string) *cachedFile {
	c.mu.Lock()
	defer c.mu.Unlock()
	file := &cachedFile{key: key}
	if i := slices.IndexFunc(c.files, func(f *cachedFile) bool { return f.key == key }); i >= 0 {
		file = c.files[i]
		c.files = slices.Delete(c.files, i, i+1)
	} else {
		file.path = newPath()
	}
	file.users++
	c.files = append(c.files, file)
	return file
}

func (c *fileCache) release(file *cachedFile) {
	c.mu.Lock()
	defer c.mu.Unlock()
	file.users--
	if info, err := os.Stat(file.path); err == nil {
		file.size = info.Size()
	}
	var idle int64
	for i := len(c.files) - 1; i >= 0; i-- {
		if c.files[i].users > 0 {
			continue
		}
		idle += c.files[i].size
		if idle > cacheBytes {
			_ = os.Remove(c.files[i].path) // what stays goes with the scratch folder
			c.files = slices.Delete(c.files, i, i+1)
		}
	}
}
