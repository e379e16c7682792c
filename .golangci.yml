version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - depguard
    - errorlint
    - misspell
    - nolintlint
    - revive
    - unconvert
  settings:
    errcheck:
      exclude-functions:
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
    nolintlint:
      require-explanation: true
      require-specific: true
    depguard:
      rules:
        fyne:
          files: ["$all", "!${base-path}/gui/**", "!${base-path}/assets/**", "!${base-path}/cmd/lookback-desktop/**"]
          deny:
            - { pkg: fyne.io, desc: "only gui, assets and the desktop main use Fyne" }
            - { pkg: lookback/gui, desc: "only the desktop main links the GUI" }
            - { pkg: lookback/assets, desc: "assets link Fyne" }
        bbolt:
          files: ["$all", "!${base-path}/catalog/**"]
          deny:
            - { pkg: go.etcd.io/bbolt, desc: "only catalog uses bbolt" }
        duckdb:
          files: ["$all", "!${base-path}/preview/**"]
          deny:
            - { pkg: github.com/duckdb, desc: "only preview uses DuckDB" }
        engines-is-a-leaf:
          files: ["${base-path}/engines/*.go", "!$test"]
          deny:
            - { pkg: lookback, desc: "engines imports nothing of ours" }
        remote-engines:
          files: ["${base-path}/engines/*/**", "!${base-path}/engines/local/**", "!${base-path}/engines/builtin/**", "!$test"]
          deny:
            - { pkg: lookback/app, desc: "imports point one way" }
            - { pkg: lookback/catalog, desc: "only the local engine is built on catalog" }
            - { pkg: lookback/preview, desc: "only the local engine is built on preview" }
        local-engine:
          files: ["${base-path}/engines/local/**", "!$test"]
          deny:
            - { pkg: lookback/app, desc: "imports point one way" }
        catalog:
          files: ["${base-path}/catalog/**", "!$test"]
          deny:
            - { pkg: lookback/app, desc: "imports point one way" }
            - { pkg: lookback/preview, desc: "catalog never holds row data" }
            - { pkg: lookback/engines/, desc: "catalog knows only the shared types" }
        preview:
          files: ["${base-path}/preview/**", "!$test"]
          deny:
            - { pkg: lookback/app, desc: "imports point one way" }
            - { pkg: lookback/catalog, desc: "preview knows nothing of the catalog" }
            - { pkg: lookback/engines/, desc: "preview knows only the shared types" }
        app:
          files: ["${base-path}/app/**", "!${base-path}/app/apptest/**", "!${base-path}/app/calls/**", "!${base-path}/app/rest/**", "!${base-path}/app/mcp/**", "!$test"]
          deny:
            - { pkg: lookback/engines/, desc: "engines are handed in" }
            - { pkg: lookback/app/calls, desc: "imports point one way" }
            - { pkg: lookback/app/rest, desc: "imports point one way" }
            - { pkg: lookback/app/mcp, desc: "imports point one way" }
        front-ends:
          files: ["${base-path}/gui/**", "${base-path}/app/calls/**", "${base-path}/app/rest/**", "${base-path}/app/mcp/**", "!$test"]
          deny:
            - { pkg: lookback/catalog, desc: "go through app" }
            - { pkg: lookback/preview, desc: "go through app" }
            - { pkg: lookback/engines/, desc: "go through app" }
            - { pkg: database/sql, desc: "front ends hold no SQL" }
  exclusions:
    presets:
      - std-error-handling

formatters:
  enable:
    - gofmt
    - goimports
  settings:
    goimports:
      local-prefixes: [lookback]

run:
  timeout: 30m
  allow-parallel-runners: true
