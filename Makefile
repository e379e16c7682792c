VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
LDFLAGS := -X main.version=$(VERSION)
LINTER  := github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0
RUFF    := ruff==0.17.8
TOOLS   := $(CURDIR)/.cache/tools

.PHONY: run cli build test test-short test-spark lint bench install package clean

# Open the app on the demo, or with no display show the demo in the terminal.
run: cli
	@if scripts/has-display; then \
		$(MAKE) --no-print-directory build && bin/lookback-desktop --demo; \
	else \
		echo "There is no display, so here is the demo in the terminal."; \
		for command in "demo" "snapshots demo/orders" "diff demo/products"; do \
			printf '\n$$ bin/lookback %s\n' "$$command"; bin/lookback $$command || exit; \
		done; \
	fi

cli:
	@scripts/system-packages cli
	go build -ldflags "$(LDFLAGS)" -o bin/ ./cmd/lookback

build: cli
	@scripts/system-packages desktop
	@echo "The first build of the desktop app takes a few minutes."
	go build -ldflags "$(LDFLAGS)" -o bin/ ./cmd/lookback-desktop

# A machine that cannot run the test engines says so and skips their tests. In CI it fails.
test:
	@scripts/system-packages test
	@scripts/test-engine setup || { echo "WARNING: the test engines could not be set up; their tests will be skipped."; test -z "$$CI"; }
	go test -timeout 60m ./...
	go test -timeout 40m -race ./gui/...

# The quick tier: no test engines, fewer random cases, and none of the long fault runs.
test-short:
	@scripts/system-packages test
	go test -short ./...

# Iceberg tables that Spark writes and reads back. The first run downloads Spark, about 500 MB.
test-spark:
	@scripts/system-packages test
	CI=true go test -timeout 30m -count 1 -tags spark -run Spark ./engines/iceberg

lint:
	@scripts/system-packages desktop
	go vet ./...
	GOBIN="$(TOOLS)" go install $(LINTER)
	"$(TOOLS)/golangci-lint" run ./...
	test -x "$(TOOLS)/python/bin/ruff" || { python3 -m venv "$(TOOLS)/python" && "$(TOOLS)/python/bin/pip" install --quiet $(RUFF); }
	"$(TOOLS)/python/bin/ruff" check scripts scripts/test-engine
	"$(TOOLS)/python/bin/ruff" format --check scripts scripts/test-engine

bench:
	go run ./scripts/bench $(ARGS)

install:
	scripts/install

package:
	scripts/package

clean:
	rm -rf bin dist .cache
