package app

import (
	"os"
	"path/filepath"
	"runtime"
	"strconv"

	"github.com/dustin/go-humanize"

	"lookback/engines"
)

const minMemoryLimit = 256 << 20

// ConfigFromEnvironment reads LOOKBACK_HOME, LOOKBACK_MEMORY_LIMIT and LOOKBACK_THREADS. A home that is given wins.
func ConfigFromEnvironment(home string) (config Config, err error) {
	if config.Home = home; home == "" {
		if config.Home, err = defaultHome(); err != nil {
			return config, engines.Errorf(engines.BadInput, "there is no home folder for the workspace (%w); set LOOKBACK_HOME", err)
		}
	}
	if text := os.Getenv("LOOKBACK_MEMORY_LIMIT"); text != "" {
		limit, err := humanize.ParseBytes(text)
		if err != nil || limit < minMemoryLimit || limit > 1<<50 {
			return config, engines.Errorf(engines.BadInput, "LOOKBACK_MEMORY_LIMIT is %q; write a size of 256MiB or more, such as 4GB", text)
		}
		config.MemoryLimit = int64(limit)
	}
	if text := os.Getenv("LOOKBACK_THREADS"); text != "" {
		if config.Threads, err = strconv.Atoi(text); err != nil || config.Threads < 1 {
			return config, engines.Errorf(engines.BadInput, "LOOKBACK_THREADS is %q; write a whole number of 1 or more", text)
		}
	}
	return config, nil
}

func defaultHome() (string, error) {
	if home := os.Getenv("LOOKBACK_HOME"); home != "" {
		return home, nil
	}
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
