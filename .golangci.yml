version: "2"
run:
  timeout: 15m
  allow-serial-runners: true
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - gocognit
    - gocritic
    - intrange
    - misspell
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    - wastedassign
  settings:
    gocognit:
      min-complexity: 30
    errcheck:
      exclude-functions:
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
        - (io.Closer).Close
        - (io.ReadCloser).Close
    nolintlint:
      require-explanation: true
      require-specific: true
    # The direction of imports. docs/architecture.md draws it.
    depguard:
      rules:
        records:
          files: ["**/records/**"]
          deny:
            - {pkg: mcpadmit/collect, desc: records depends on no other folder}
            - {pkg: mcpadmit/scoring, desc: records depends on no other folder}
            - {pkg: mcpadmit/review, desc: records depends on no other folder}
            - {pkg: mcpadmit/tui, desc: records depends on no other folder}
        collect:
          files: ["**/collect/**", "!$test"]
          deny:
            - {pkg: mcpadmit/records/store, desc: collect stores nothing}
            - {pkg: mcpadmit/scoring, desc: collect judges nothing}
            - {pkg: mcpadmit/review, desc: collect judges nothing}
            - {pkg: mcpadmit/tui, desc: collect draws nothing}
        scoring:
          files: ["**/scoring/**", "!**/readfirst/internal/train/**", "!$test"]
          deny:
            - {pkg: mcpadmit/records/store, desc: scoring is pure}
            - {pkg: mcpadmit/collect, desc: scoring is pure}
            - {pkg: mcpadmit/review, desc: scoring is pure}
            - {pkg: mcpadmit/tui, desc: scoring is pure}
            - {pkg: net/http, desc: scoring is pure}
            - {pkg: os, desc: scoring is pure}
        review:
          files: ["**/review/**"]
          deny:
            - {pkg: mcpadmit/tui, desc: review draws nothing}
            - {pkg: github.com/charmbracelet, desc: review draws nothing}
            - {pkg: github.com/spf13/cobra, desc: review has no flags}
        admission:
          files: ["**/review/internal/admission/**", "!$test"]
          list-mode: lax
          allow: [mcpadmit/review/internal/phrase, mcpadmit/review/internal/lists]
          deny:
            - {pkg: mcpadmit/records/store, desc: the rules of admission do no I/O}
            - {pkg: mcpadmit/collect, desc: the rules of admission do no I/O}
            - {pkg: mcpadmit/review/internal, desc: the rules of admission do no I/O}
            - {pkg: mcpadmit/review/signature, desc: the rules of admission do no I/O}
            - {pkg: database/sql, desc: the rules of admission do no I/O}
            - {pkg: net/http, desc: the rules of admission do no I/O}
            - {pkg: os, desc: the rules of admission do no I/O}
        trust:
          files: ["**/review/internal/trust/**", "!$test"]
          list-mode: lax
          allow: [mcpadmit/collect/file]
          deny:
            - {pkg: mcpadmit/records/store, desc: trust judges what it is given}
            - {pkg: mcpadmit/collect, desc: trust judges what it is given}
            - {pkg: net/http, desc: trust judges what it is given}
        ledger:
          files: ["**/review/internal/ledger/**", "!$test"]
          deny:
            - {pkg: mcpadmit/collect, desc: the ledger reaches only the database}
            - {pkg: net/http, desc: the ledger reaches only the database}
            - {pkg: os, desc: the ledger reaches only the database}
        monitor:
          files: ["**/review/internal/monitor/**", "!$test"]
          deny:
            - {pkg: mcpadmit/review/internal/audit, desc: the monitor checks servers and nothing else}
            - {pkg: mcpadmit/review/internal/trust, desc: the monitor checks servers and nothing else}
            - {pkg: mcpadmit/collect/clientconfig, desc: the monitor checks servers and nothing else}
        audit:
          files: ["**/review/internal/audit/**", "!$test"]
          deny:
            - {pkg: mcpadmit/review/internal/live, desc: an audit starts and contacts nothing}
            - {pkg: mcpadmit/review/internal/monitor, desc: an audit starts and contacts nothing}
            - {pkg: mcpadmit/collect/wire, desc: an audit starts and contacts nothing}
            - {pkg: net/http, desc: an audit starts and contacts nothing}
        scan:
          files: ["**/review/internal/scan/**", "!$test"]
          deny:
            - {pkg: mcpadmit/records/store, desc: a scan needs no database or network}
            - {pkg: mcpadmit/review/internal/ledger, desc: a scan needs no database or network}
            - {pkg: mcpadmit/review/internal/live, desc: a scan needs no database or network}
            - {pkg: net/http, desc: a scan needs no database or network}
        front:
          files: ["**/tui/**", "**/cmd/**", "!$test"]
          deny:
            - {pkg: mcpadmit/records/store, desc: go through review}
            - {pkg: mcpadmit/collect, desc: go through review}
            - {pkg: database/sql, desc: go through review}
            - {pkg: net/http, desc: go through review}
formatters:
  enable:
    - gofmt
