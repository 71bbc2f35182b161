version: "2"

run:
  build-tags: [hadoop]

linters:
  default: standard
  enable:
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
          files: ["!$test", "!**/internal/test/**", "!**/internal/bench/**"]
          deny:
            - pkg: github.com/stretchr/testify
              desc: testify is for tests only
            - pkg: github.com/yarnkit/yarnkit/internal/test
              desc: test rigs stay out of shipped code
        # A public package imports only those below it, as docs/architecture.md lists them.
        yarn:
          files: ["!$test", "${base-path}/yarn/*.go"]
          list-mode: lax
          deny: &upward [{pkg: github.com/yarnkit/yarnkit/, desc: it is not below this package}]
          allow: [&internal github.com/yarnkit/yarnkit/internal]
        protocol:
          files: ["!$test", "${base-path}/protocol/*.go"]
          list-mode: lax
          deny: *upward
          allow: [*internal, &yarn github.com/yarnkit/yarnkit/yarn$]
        yarnconf:
          files: ["!$test", "${base-path}/yarnconf/*.go"]
          list-mode: lax
          deny: *upward
          allow: [*internal, *yarn, &protocol github.com/yarnkit/yarnkit/protocol$]
        auth:
          files: ["!$test", "${base-path}/auth/*.go"]
          list-mode: lax
          deny: *upward
          allow: [github.com/yarnkit/yarnkit/auth/internal, *internal, *yarn, *protocol, &yarnconf github.com/yarnkit/yarnkit/yarnconf$]
        hadoopfs:
          files: ["!$test", "${base-path}/hadoopfs/*.go"]
          list-mode: lax
          deny: *upward
          allow: [github.com/yarnkit/yarnkit/hadoopfs/internal, *internal, *yarn, *protocol, *yarnconf, &auth github.com/yarnkit/yarnkit/auth$]
        client:
          files: ["!$test", "${base-path}/client/*.go"]
          list-mode: lax
          deny: *upward
          allow: [*internal, *yarn, *protocol, *yarnconf, *auth, &hadoopfs github.com/yarnkit/yarnkit/hadoopfs$]
        amrmclient:
          files: ["!$test", "${base-path}/amrmclient/*.go"]
          list-mode: lax
          deny: *upward
          allow: [github.com/yarnkit/yarnkit/amrmclient/internal, *internal, *yarn, *protocol, *yarnconf, *auth, *hadoopfs, &client github.com/yarnkit/yarnkit/client$]
        nmclient:
          files: ["!$test", "${base-path}/nmclient/*.go"]
          list-mode: lax
          deny: *upward
          allow: [*internal, *yarn, *protocol, *yarnconf, *auth, *hadoopfs, *client, &amrmclient github.com/yarnkit/yarnkit/amrmclient$]
        appsubmit:
          files: ["!$test", "${base-path}/appsubmit/*.go"]
          list-mode: lax
          deny: *upward
          allow: [*internal, *yarn, *protocol, *yarnconf, *auth, *hadoopfs, *client, *amrmclient, &nmclient github.com/yarnkit/yarnkit/nmclient$]
        applogs:
          files: ["!$test", "${base-path}/applogs/*.go"]
          list-mode: lax
          deny: *upward
          allow: [github.com/yarnkit/yarnkit/applogs/internal, *internal, *yarn, *protocol, *yarnconf, *auth, *hadoopfs, *client, *amrmclient, *nmclient, &appsubmit github.com/yarnkit/yarnkit/appsubmit$]
        worker:
          files: ["!$test", "${base-path}/worker/*.go"]
          list-mode: lax
          deny: *upward
          allow: [*internal, *yarn, *protocol, *yarnconf, *auth, *hadoopfs, *client, *amrmclient, *nmclient, *appsubmit, &applogs github.com/yarnkit/yarnkit/applogs$]
        appmaster:
          files: ["!$test", "${base-path}/appmaster/*.go"]
          list-mode: lax
          deny: *upward
          allow: [github.com/yarnkit/yarnkit/appmaster/internal, *internal, *yarn, *protocol, *yarnconf, *auth, *hadoopfs, *client, *amrmclient, *nmclient, *appsubmit, *applogs]
        job:
          files: ["!$test", "${base-path}/job/*.go"]
          list-mode: lax
          deny: [{pkg: github.com/yarnkit/yarnkit/cmd, desc: it is not below this package}, {pkg: github.com/yarnkit/yarnkit/hadoopfs/s3, desc: only programs that import S3 link it}]
        service:
          files: ["!$test", "${base-path}/service/**"]
          list-mode: lax
          deny: *upward
          allow: [github.com/yarnkit/yarnkit/service/internal, *internal, *yarn, *protocol, *yarnconf, *auth, *hadoopfs, *client, *amrmclient, *nmclient, *appsubmit]
        samples:
          files: ["!$test", "${base-path}/examples/**"]
          deny: [{pkg: github.com/yarnkit/yarnkit/internal, desc: a sample uses what its readers can}]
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
