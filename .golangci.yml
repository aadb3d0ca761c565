version: "2"

run:
  tests: true
  timeout: 10m

linters:
  default: standard
  enable:
    - copyloopvar
    - errorlint
    - misspell
    - nolintlint
    - unconvert
    - unparam
    - usestdlibvars
    - wastedassign
  settings:
    errcheck:
      # Nothing can be done when a message for a person cannot be written, or a connection will not close.
      exclude-functions:
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
        - (io.Closer).Close
        - (net.Conn).Close
        - (net.Listener).Close
  # The exceptions are listed here and not in nolint comments. The linter's cache can refer to another checkout of the
  # same code, and once that has been deleted, the linter cannot find its comments.
  exclusions:
    rules:
      # These calls are deprecated for being slow, and are made only where the kernel offers nothing faster.
      - {path: owner/socket_linux\.go$, linters: [staticcheck], text: "SA1019: proc.NetTCP"}
      # The comparison must make the call that most applications make.
      - {path: comparesarama/admin\.go$, linters: [staticcheck], text: "SA1019: .*DescribeConfig"}
      # The message begins with the name Kerberos.
      - {path: settings/connection\.go$, linters: [staticcheck], text: ST1005}
      # errors.Is would also match a dial that timed out.
      - {path: producer/explain\.go$, linters: [errorlint], text: "comparing with =="}

formatters:
  enable:
    - gofmt

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
