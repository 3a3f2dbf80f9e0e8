version: "2"

run:
  timeout: 10m

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

linters:
  default: standard
  enable:
    - bodyclose
    - depguard
    - errorlint
    - revive
    - unconvert
  exclusions:
    generated: strict
  settings:
    errcheck:
      exclude-functions:
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
    revive:
      rules:
        - name: context-as-argument
          arguments: [{allowTypesBefore: "*testing.T,testing.TB,*testing.B,*rapid.T"}]
        - name: error-return
        - name: error-strings
        - name: exported
          arguments: [disable-stuttering-check]
        - name: indent-error-flow
        - name: package-comments
        - name: superfluous-else
        - name: unreachable-code
        - name: var-naming
    # Data flows one way: see docs/architecture.md.
    depguard:
      rules:
        commands:
          files: ["**/cmd/**", "!$test"]
          deny:
            - {pkg: github.com/kernsweep/kernsweep/numerics, desc: commands only wire things together}
        scheduler:
          files: ["**/scheduler/**", "!$test"]
          deny:
            - {pkg: github.com/kernsweep/kernsweep/worker, desc: the scheduler and the workers meet in the ledger}
        worker:
          files: ["**/worker/**", "!$test"]
          deny:
            - {pkg: github.com/kernsweep/kernsweep/scheduler, desc: the scheduler and the workers meet in the ledger}
        tasks:
          files: ["**/tasks/**", "!$test"]
          deny:
            - {pkg: github.com/redis, desc: studies know nothing of queues}
            - {pkg: github.com/hibiken, desc: studies know nothing of queues}
            - {pkg: github.com/kernsweep/kernsweep/internal/ledger, desc: studies know nothing of queues}
            - {pkg: github.com/kernsweep/kernsweep/internal/report, desc: studies describe figures as plain data}
        numerics:
          files: ["**/numerics/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/kernsweep/kernsweep/numerics
            - github.com/kernsweep/kernsweep/internal/suggest
          deny:
            - {pkg: github.com/kernsweep/kernsweep, desc: numerics is a library that stands alone}
            - {pkg: github.com/redis, desc: numerics knows nothing of queues}
            - {pkg: github.com/hibiken, desc: numerics knows nothing of queues}
            - {pkg: go.opentelemetry.io, desc: numerics reports its phases through arith.Phase}
            - {pkg: encoding/csv, desc: numerics knows nothing of files}
        internal:
          files: ["**/internal/**", "!$test"]
          deny:
            - {pkg: github.com/kernsweep/kernsweep/scheduler, desc: internal packages serve the scheduler}
            - {pkg: github.com/kernsweep/kernsweep/worker, desc: internal packages serve the worker}
        drawing:
          files: ["!**/internal/report/**"]
          deny:
            - {pkg: gonum.org/v1/plot, desc: only the report draws}
