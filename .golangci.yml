version: "2"

run:
  build-tags: [hadoop]

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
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
    depguard:
      rules:
        shipped:
          files: ["!$test", "!**/internal/conformance/**", "!**/internal/hadooptest/**", "!**/internal/realtest/**"]
          deny:
            - pkg: github.com/stretchr/testify
              desc: testify is for tests only
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
