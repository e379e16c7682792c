// Package testserver gives tests a Databend, StarRocks or Iceberg database, a second client, and a proxy that injects faults.
package testserver

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

// The engines, as their URL schemes.
const (
	Databend  = "databend"
	StarRocks = "starrocks"
	Iceberg   = "iceberg"
)

// Options choose a server. Those that ask for nothing but an engine get the real one that
// LOOKBACK_TEST_DATABEND or LOOKBACK_TEST_STARROCKS names, if set, with LOOKBACK_TEST_PASSWORD.
type Options struct {
	Engine string
	// Tags simulates a licensed Databend.
	Tags bool
	// Mode is the StarRocks version to act as: 3.4, or 4.1 by default.
	Mode     string
	Password string
	TLS      bool
	// S3 keeps Iceberg's files on a local S3 server.
	S3 bool

	// catalog is the URL of the REST catalog that has StarRocks' tables.
	catalog string
}

// Server is a running test engine.
type Server struct {
	// URL is the root account's, and Password its password.
	URL, Password string
	// CAFile holds the certificate to trust, with Options.TLS.
	CAFile string
	// Real is whether this is somebody's own server, which simulates nothing and cannot be stopped.
	Real bool

	engine string
	stop   func()
}

var (
	sharedMu sync.Mutex
	shared   = map[Options]*Server{}
)

// Shared returns a server that starts on first use and ends with the test binary.
func Shared(t testing.TB, options Options) *Server {
	t.Helper()
	skipIfShort(t)
	if url := os.Getenv("LOOKBACK_TEST_" + strings.ToUpper(options.Engine)); url != "" && options.Engine != Iceberg && options == (Options{Engine: options.Engine}) {
		return &Server{URL: url, Password: os.Getenv("LOOKBACK_TEST_PASSWORD"), Real: true, engine: options.Engine}
	}
	sharedMu.Lock()
	defer sharedMu.Unlock()
	if shared[options] == nil {
		shared[options] = launch(t, options)
	}
	return shared[options]
}

// Start runs a server of the test's own, which it may Stop. It is never a real one.
func Start(t testing.TB, options Options) *Server {
	t.Helper()
	skipIfShort(t)
	server := launch(t, options)
	t.Cleanup(server.Stop)
	return server
}

// skipIfShort keeps every test that needs a server, simulated or real, out of the quick loop.
func skipIfShort(t testing.TB) {
	t.Helper()
	if testing.Short() {
		t.Skip("needs a server")
	}
}

// Stop ends a server that Start began.
func (s *Server) Stop() { s.stop() }

// The exit status with which the script says that this machine cannot run the engine.
const exitUnavailable = 69

func launch(t testing.TB, options Options) *Server {
	t.Helper()
	server := &Server{Password: options.Password, engine: options.Engine}
	command := script(options.Engine, "--password="+options.Password)
	if options.Tags {
		command.Args = append(command.Args, "--tags")
	}
	if options.S3 {
		command.Args = append(command.Args, "--s3")
	}
	if options.catalog != "" {
		command.Args = append(command.Args, "--catalog", options.catalog)
	}
	if options.Mode != "" {
		command.Args = append(command.Args, "--mode", options.Mode)
	}
	if options.TLS {
		server.CAFile = filepath.Join(t.TempDir(), "ca.pem")
		command.Args = append(command.Args, "--tls", server.CAFile)
	}
	line, _ := startScript(t, options.Engine, command)
	server.URL = strings.Replace(strings.TrimSpace(line), "//steward@", "//root@", 1)
	server.stop = sync.OnceFunc(func() {
		_ = command.Process.Signal(os.Interrupt)
		_ = command.Wait()
	})
	return server
}

func script(arguments ...string) *exec.Cmd {
	_, here, _, _ := runtime.Caller(0)
	return exec.Command(filepath.Join(here, "..", "..", "..", "scripts", "test-engine"), arguments...)
}

// startScript waits for the first line, which says that the engine is ready.
func startScript(t testing.TB, engine string, command *exec.Cmd) (first string, rest *bufio.Reader) {
	t.Helper()
	var complaints bytes.Buffer
	command.Stderr, command.Env = &complaints, startingEnvironment
	output, err := command.StdoutPipe()
	require.NoError(t, err)
	if err := command.Start(); err != nil {
		unavailable(t, engine, err.Error())
	}
	rest = bufio.NewReader(output)
	first, err = rest.ReadString('\n')
	if err != nil {
		var exit *exec.ExitError
		if errors.As(command.Wait(), &exit) && (exit.ExitCode() == exitUnavailable || exit.ExitCode() == 127) {
			unavailable(t, engine, complaints.String())
		}
		t.Fatalf("the %s test engine failed to start: %s", engine, complaints.String())
	}
	return first, rest
}

// A test that moves HOME must not make the script install itself anew.
var startingEnvironment = os.Environ()

func unavailable(t testing.TB, engine, reason string) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatalf("cannot run the %s test engine: %s", engine, reason)
	}
	fmt.Fprintf(os.Stderr, "WARNING: %s did NOT RUN, because the %s test engine cannot start here: %s\n", t.Name(), engine, reason)
	t.Skip(reason)
}
