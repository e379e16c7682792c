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
          files: ["$all", "!${base-path}/gui/**", "!${base-path}/assets/*.go", "!${base-path}/cmd/lookback-desktop/**"]
          deny:
            - { pkg: fyne.io, desc: "only gui, assets and the desktop main use Fyne" }
            - { pkg: lookback/gui, desc: "only the desktop main links the GUI" }
            - { pkg: lookback/assets$, desc: "the icons link Fyne" }
        bbolt:
          files: ["$all", "!${base-path}/catalog/**"]
          deny:
            - { pkg: go.etcd.io/bbolt, desc: "only catalog uses bbolt" }
        duckdb:
          files: ["$all", "!${base-path}/preview/**", "!${base-path}/scripts/bench/peer/**"]
          deny:
            - { pkg: github.com/duckdb, desc: "only preview and the benchmark's peer use DuckDB" }
        engines-is-a-leaf:
          list-mode: lax
          files: ["${base-path}/engines/*.go", "${base-path}/engines/{say,errs,progress,disk}/**", "!$test"]
          allow: &leaves [lookback/engines/say, lookback/engines/errs, lookback/engines/progress, lookback/engines/disk]
          deny:
            - { pkg: lookback, desc: "engines and its leaves import nothing else of ours" }
        remote-engines:
          files: ["${base-path}/engines/*/**", "!${base-path}/engines/local/**", "!${base-path}/engines/builtin/**", "!${base-path}/engines/iceberg/*.go", "!$test"]
          deny:
            - { pkg: lookback/app, desc: "imports point one way" }
            - { pkg: lookback/catalog, desc: "only the local engine is built on catalog" }
            - { pkg: lookback/preview, desc: "only the local engine is built on preview" }
        iceberg-engine:
          list-mode: lax
          files: ["${base-path}/engines/iceberg/*.go", "!$test"]
          allow: [lookback/preview/duck]
          deny:
            - { pkg: lookback/app, desc: "imports point one way" }
            - { pkg: lookback/catalog, desc: "only the local engine is built on catalog" }
            - { pkg: lookback/preview, desc: "it reads its files with DuckDB, and knows nothing of the store" }
        local-engine:
          files: ["${base-path}/engines/local/**", "!$test"]
          deny:
            - { pkg: lookback/app, desc: "imports point one way" }
        catalog:
          list-mode: lax
          files: ["${base-path}/catalog/**", "!$test"]
          allow: *leaves
          deny:
            - { pkg: lookback/app, desc: "imports point one way" }
            - { pkg: lookback/preview, desc: "catalog never holds row data" }
            - { pkg: lookback/engines/, desc: "catalog knows only the shared types" }
        preview:
          list-mode: lax
          files: ["${base-path}/preview/**", "!$test"]
          allow: *leaves
          deny:
            - { pkg: lookback/app, desc: "imports point one way" }
            - { pkg: lookback/catalog, desc: "preview knows nothing of the catalog" }
            - { pkg: lookback/engines/, desc: "preview knows only the shared types" }
        app:
          list-mode: lax
          files: ["${base-path}/app/**", "!${base-path}/app/apptest/**", "!${base-path}/app/calls/**", "!${base-path}/app/rest/**", "!${base-path}/app/mcp/**", "!$test"]
          allow: *leaves
          deny:
            - { pkg: lookback/engines/, desc: "engines are handed in" }
            - { pkg: lookback/app/calls, desc: "imports point one way" }
            - { pkg: lookback/app/rest, desc: "imports point one way" }
            - { pkg: lookback/app/mcp, desc: "imports point one way" }
        # The layers of app, from the bottom. Each may import only those before it, and never an engine or a front.
        app-values:
          list-mode: lax
          files: ["${base-path}/app/lists/**", "${base-path}/app/naming/**", "${base-path}/app/retention/**", "${base-path}/app/findings/**", "!$test"]
          allow: [lookback/app/lists]
          deny:
            - { pkg: lookback/app, desc: "imports point down" }
        app-audit:
          list-mode: lax
          files: ["${base-path}/app/audit/**", "!$test"]
          allow: [lookback/app/lists, lookback/app/naming, lookback/app/retention, lookback/app/findings]
          deny:
            - { pkg: lookback/app, desc: "imports point down" }
        app-source:
          list-mode: lax
          files: ["${base-path}/app/source/**", "!$test"]
          allow: [lookback/app/lists, lookback/app/naming, lookback/app/retention, lookback/app/findings, lookback/app/audit]
          deny:
            - { pkg: lookback/app, desc: "imports point down" }
        app-team:
          list-mode: lax
          files: ["${base-path}/app/team/**", "!$test"]
          allow: [lookback/app/lists, lookback/app/naming, lookback/app/retention, lookback/app/findings, lookback/app/audit, lookback/app/source]
          deny:
            - { pkg: lookback/app, desc: "imports point down" }
        app-history:
          list-mode: lax
          files: ["${base-path}/app/history/**", "!$test"]
          allow: [lookback/app/lists, lookback/app/naming, lookback/app/retention, lookback/app/findings, lookback/app/audit, lookback/app/source, lookback/app/team]
          deny:
            - { pkg: lookback/app, desc: "imports point down" }
        app-workspace:
          list-mode: lax
          files: ["${base-path}/app/workspace/**", "!$test"]
          allow: [lookback/app/lists, lookback/app/naming, lookback/app/retention, lookback/app/findings, lookback/app/audit, lookback/app/source, lookback/app/team, lookback/app/history]
          deny:
            - { pkg: lookback/app, desc: "imports point down" }
        app-tools:
          list-mode: lax
          files: ["${base-path}/app/guard/**", "${base-path}/app/batch/**", "${base-path}/app/reading/**", "!$test"]
          allow: [lookback/app/lists, lookback/app/naming, lookback/app/retention, lookback/app/findings, lookback/app/audit, lookback/app/source, lookback/app/team, lookback/app/history, lookback/app/workspace]
          deny:
            - { pkg: lookback/app, desc: "imports point down" }
        app-projects:
          list-mode: lax
          files: ["${base-path}/app/projects/**", "${base-path}/app/access/**", "${base-path}/app/notes/**", "!$test"]
          allow: [lookback/app/lists, lookback/app/naming, lookback/app/retention, lookback/app/findings, lookback/app/audit, lookback/app/source, lookback/app/team, lookback/app/history, lookback/app/workspace, lookback/app/guard, lookback/app/batch, lookback/app/reading]
          deny:
            - { pkg: lookback/app, desc: "imports point down" }
        app-keep:
          list-mode: lax
          files: ["${base-path}/app/keep/**", "!$test"]
          allow: [lookback/app/lists, lookback/app/naming, lookback/app/retention, lookback/app/findings, lookback/app/audit, lookback/app/source, lookback/app/team, lookback/app/history, lookback/app/workspace, lookback/app/guard, lookback/app/batch, lookback/app/reading, lookback/app/projects, lookback/app/access, lookback/app/notes]
          deny:
            - { pkg: lookback/app, desc: "imports point down" }
        app-health:
          list-mode: lax
          files: ["${base-path}/app/health/**", "!$test"]
          allow: [lookback/app/lists, lookback/app/naming, lookback/app/retention, lookback/app/findings, lookback/app/audit, lookback/app/source, lookback/app/team, lookback/app/history, lookback/app/workspace, lookback/app/guard, lookback/app/batch, lookback/app/reading, lookback/app/projects, lookback/app/access, lookback/app/notes, lookback/app/keep]
          deny:
            - { pkg: lookback/app, desc: "imports point down" }
        app-tables:
          list-mode: lax
          files: ["${base-path}/app/browse/**", "${base-path}/app/change/**", "${base-path}/app/report/**", "!$test"]
          allow: [lookback/app/lists, lookback/app/naming, lookback/app/retention, lookback/app/findings, lookback/app/audit, lookback/app/source, lookback/app/team, lookback/app/history, lookback/app/workspace, lookback/app/guard, lookback/app/batch, lookback/app/reading, lookback/app/projects, lookback/app/access, lookback/app/notes, lookback/app/keep, lookback/app/health]
          deny:
            - { pkg: lookback/app, desc: "imports point down" }
        app-repair:
          list-mode: lax
          files: ["${base-path}/app/repair/**", "!$test"]
          allow: [lookback/app/lists, lookback/app/naming, lookback/app/retention, lookback/app/findings, lookback/app/audit, lookback/app/source, lookback/app/team, lookback/app/history, lookback/app/workspace, lookback/app/guard, lookback/app/batch, lookback/app/reading, lookback/app/projects, lookback/app/access, lookback/app/notes, lookback/app/keep, lookback/app/health, lookback/app/change]
          deny:
            - { pkg: lookback/app, desc: "imports point down" }
        app-files:
          list-mode: lax
          files: ["${base-path}/app/files/**", "!$test"]
          allow: [lookback/app/lists, lookback/app/naming, lookback/app/retention, lookback/app/findings, lookback/app/audit, lookback/app/source, lookback/app/team, lookback/app/history, lookback/app/workspace, lookback/app/guard, lookback/app/batch, lookback/app/reading, lookback/app/projects, lookback/app/access, lookback/app/notes, lookback/app/keep, lookback/app/health, lookback/app/browse, lookback/app/change]
          deny:
            - { pkg: lookback/app, desc: "imports point down" }
        app-ask:
          list-mode: lax
          files: ["${base-path}/app/ask/**", "!$test"]
          allow: [lookback/app/lists, lookback/app/naming, lookback/app/retention, lookback/app/findings, lookback/app/audit, lookback/app/source, lookback/app/team, lookback/app/history, lookback/app/workspace, lookback/app/guard, lookback/app/batch, lookback/app/reading, lookback/app/projects, lookback/app/access, lookback/app/notes, lookback/app/keep, lookback/app/health, lookback/app/browse, lookback/app/files]
          deny:
            - { pkg: lookback/app, desc: "imports point down" }
        front-ends:
          list-mode: lax
          files: ["${base-path}/gui/**", "${base-path}/app/calls/**", "${base-path}/app/rest/**", "${base-path}/app/mcp/**", "!$test"]
          allow: *leaves
          deny:
            - { pkg: lookback/catalog, desc: "go through app" }
            - { pkg: lookback/preview, desc: "go through app" }
            - { pkg: lookback/engines/, desc: "go through app" }
            - { pkg: lookback/app/guard, desc: "a change is asked of its service" }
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
