version: "2"

run:
  build-tags: [providers]

linters:
  default: standard
  enable:
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - gochecknoinits
    - gocognit
    - misspell
    - nolintlint
    - reassign
    - unconvert
    - usestdlibvars
    - wastedassign
  settings:
    gocognit:
      min-complexity: 30
    nolintlint:
      require-explanation: true
      require-specific: true
    # The layers: each library may import, of ours, only what is listed.
    depguard:
      rules:
        gitcore:
          list-mode: lax
          files: ["${base-path}/gitcore/**", "!$test"]
          allow: [sdj/gitcore]
          deny: [{pkg: sdj/, desc: gitcore imports nothing of ours}]
        events:
          list-mode: lax
          files: ["${base-path}/events/**", "!$test"]
          allow: [sdj/events, sdj/gitcore]
          deny: [{pkg: sdj/, desc: events imports only gitcore}]
        protect:
          list-mode: lax
          files: ["${base-path}/protect/**", "!$test"]
          allow: [sdj/protect, sdj/gitcore]
          deny: [{pkg: sdj/, desc: protect imports only gitcore}]
        worktree:
          list-mode: lax
          files: ["${base-path}/worktree/**", "!$test"]
          allow: [sdj/worktree, sdj/gitcore]
          deny: [{pkg: sdj/, desc: worktree imports only gitcore}]
        hooks:
          list-mode: lax
          files: ["${base-path}/hooks/**", "!$test"]
          allow: [sdj/hooks, sdj/gitcore, sdj/protect]
          deny: [{pkg: sdj/, desc: hooks imports only gitcore and protect}]
        testrepo:
          list-mode: lax
          files: ["${base-path}/testrepo/**", "!$test"]
          allow: [sdj/gitcore]
          deny: [{pkg: sdj/, desc: testrepo imports only gitcore}]
        product:
          list-mode: lax
          files: ["$all", "!$test", "!${base-path}/cmd/bench/**"]
          deny: [{pkg: sdj/testrepo, desc: testrepo is for tests and benchmarks}]
        processes:
          list-mode: lax
          files:
            - $all
            - "!$test"
            - "!${base-path}/gitcore/**"
            - "!${base-path}/protect/confine/**"
            - "!${base-path}/cmd/internal/cli/userprogram.go" # the editor and the pager
            - "!${base-path}/testrepo/**"
            - "!${base-path}/cmd/bench/**"
          deny: [{pkg: os/exec, desc: start git through gitcore and anything else through protect/confine}]
  exclusions:
    presets: [std-error-handling]
    rules:
      - path: _test\.go
        linters: [gocognit]

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
