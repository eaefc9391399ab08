version: "2"
run:
  allow-serial-runners: true
linters:
  default: standard
  enable: [bodyclose, copyloopvar, errorlint, intrange, misspell, nilerr, nolintlint, rowserrcheck, unconvert, usestdlibvars, wastedassign]
  settings:
    nolintlint:
      require-explanation: true
      require-specific: true
      allow-unused: true # what is unused differs between the native and WebAssembly runs
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
