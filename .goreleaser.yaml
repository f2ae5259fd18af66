# `goreleaser release --snapshot --clean` builds the archives into dist/.
version: 2
project_name: mcpadmit
builds:
  - main: ./cmd/mcpadmit
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X main.version={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"
archives:
  - formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files: [README.md, docs]
checksum:
  name_template: checksums.txt
