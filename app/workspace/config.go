package workspace

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"time"

	"github.com/dustin/go-humanize"

	"lookback/app/source"
	"lookback/app/team"
	"lookback/catalog"
	"lookback/engines"
	"lookback/engines/disk"
	"lookback/engines/errs"
	"lookback/preview/store"
)

// Config sets up a workspace.
type Config struct {
	// Home is the workspace's folder.
	Home string
	// NewEngine makes a project's engine. It must not connect yet.
	NewEngine func(project catalog.Project, passwords engines.Passwords, c *catalog.Catalog, s *store.Store, now func() time.Time) (engines.Engine, error)
	// Keyring keeps passwords. Nil means that there is none.
	Keyring source.Keyring
	// SecretFolder, outside the workspace, keeps a webhook's URL where the keyring cannot.
	SecretFolder string
	// AskPassword, if set, is asked for a password that is needed and is nowhere else.
	AskPassword func(project string) (string, error)
	// MemoryLimit in bytes and Threads bound DuckDB. Zero means the defaults.
	MemoryLimit int64
	Threads     int
	// LeaseTerm is how long colleagues wait for this workspace, should it die in a change. Zero means the default.
	LeaseTerm time.Duration
	// Now is the clock, and Disk makes the lasting changes to the folder. Nil means the real ones.
	Now  func() time.Time
	Disk disk.Disk
}

func (c Config) withDefaults() Config {
	if c.Now == nil {
		c.Now = time.Now
	}
	c.LeaseTerm = cmp.Or(c.LeaseTerm, team.DefaultLeaseTerm)
	if c.Disk == nil {
		c.Disk = disk.OS{}
	}
	return c
}

const (
	minMemoryLimit = 256 << 20
	maxMemoryLimit = 1 << 50
)

// ConfigFromEnvironment reads LOOKBACK_HOME, LOOKBACK_MEMORY_LIMIT and LOOKBACK_THREADS. A home that is given wins.
func ConfigFromEnvironment(home string) (config Config, err error) {
	config.Home = cmp.Or(home, os.Getenv("LOOKBACK_HOME"))
	if config.Home == "" {
		config.Home, err = defaultHome()
	}
	if err != nil {
		return config, errs.New(errs.BadInput, "there is no home folder for the workspace (%w); set LOOKBACK_HOME", err)
	}
	if settings, err := os.UserConfigDir(); err == nil {
		config.SecretFolder = filepath.Join(settings, "lookback-secrets")
	}
	if text := os.Getenv("LOOKBACK_MEMORY_LIMIT"); text != "" {
		limit, err := humanize.ParseBytes(text)
		if err != nil || limit < minMemoryLimit || limit > maxMemoryLimit {
			return config, errs.New(errs.BadInput, "LOOKBACK_MEMORY_LIMIT is %q; write a size of 256MiB or more, such as 4GB", text)
		}
		config.MemoryLimit = int64(limit)
	}
	if text := os.Getenv("LOOKBACK_THREADS"); text != "" {
		config.Threads, err = strconv.Atoi(text)
		if err != nil || config.Threads < 1 {
			return config, errs.New(errs.BadInput, "LOOKBACK_THREADS is %q; write a whole number of 1 or more", text)
		}
	}
	return config, nil
}

func defaultHome() (string, error) {
	switch runtime.GOOS {
	case "windows":
		local, err := os.UserCacheDir() // %LocalAppData%, which does not roam
		return filepath.Join(local, "Lookback"), err
	case "darwin":
		support, err := os.UserConfigDir()
		return filepath.Join(support, "Lookback"), err
	}
	if data := os.Getenv("XDG_DATA_HOME"); filepath.IsAbs(data) {
		return filepath.Join(data, "lookback"), nil
	}
	user, err := os.UserHomeDir()
	return filepath.Join(user, ".local", "share", "lookback"), err
}
