# goreleaser release --snapshot --clean
version: 2
project_name: batchscope
dist: .dist/archives
before:
  hooks:
    - sh -c 'mkdir -p .dist/completions && for shell in bash zsh fish powershell; do go run . completion $shell >.dist/completions/batchscope.$shell; done'
builds:
  - env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X main.release=v{{ .Version }}"]
archives:
  - formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files:
      - README.md
      - CHANGELOG.md
      - docs/*
      - src: .dist/completions/*
        dst: completions
        strip_parent: true
changelog:
  disable: true
