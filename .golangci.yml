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
          files: ["**/scoring/**", "!$test"]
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
