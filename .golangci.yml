version: "2"

run:
  tests: true

linters:
  default: standard
  enable: [bodyclose, copyloopvar, depguard, errorlint, gocritic, lll, misspell, nolintlint, revive, unconvert, usestdlibvars]
  settings:
    errcheck:
      exclude-functions:
        # Closing what was only read, and writing to a terminal, have no failure to act on.
        - (*os.File).Close
        - (io.Closer).Close
        - (io.ReadCloser).Close
        - (*os.Root).Close
        - (io/fs.File).Close
        - (net.Listener).Close
        - (*database/sql.DB).Close
        - (*github.com/jackc/pgx/v5.Conn).Close
        - os.Remove
        - os.RemoveAll
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
    lll:
      line-length: 140
    staticcheck:
      # Errors are read by users, and may end in a sentence that says what to do.
      checks: [all, -ST1005, -QF1001, -QF1008]
    revive:
      rules:
        - name: exported
        - name: package-comments
        - name: var-naming
        - name: error-return
        - name: unused-parameter
        - name: indent-error-flow
    # Data flows one way: corpus, orchestrator, queue, worker, ledger, results.
    depguard:
      rules:
        worker:
          files: ["${base-path}/worker/**", "${base-path}/suites/*/run/**", "${base-path}/suites/all/steps/**"]
          deny:
            - {pkg: assay/orchestrator, desc: a worker knows only the job}
            - {pkg: assay/results, desc: a worker never scores}
            - {pkg: assay/suites$, desc: a worker runs steps and knows no definition}
            - {pkg: assay/suites/all$, desc: a worker runs steps and knows no definition}
        above-the-worker:
          files: ["${base-path}/orchestrator/**", "${base-path}/results/**", "${base-path}/corpus/**", "!$test"]
          deny:
            - {pkg: assay/worker, desc: only the queue and the ledger lead to a worker}
            - {pkg: assay/suites/all/steps, desc: only a worker runs steps}
        definitions:
          files: ["${base-path}/suites/**", "!${base-path}/suites/*/run/**", "!${base-path}/suites/all/steps/**", "!$test"]
          list-mode: lax
          allow: [assay/orchestrator/sweep$, assay/results/score$, assay/results/stats$]
          deny:
            - {pkg: assay/worker, desc: a step belongs in the family's package run}
            - {pkg: assay/orchestrator, desc: the engine calls a suite and not the reverse}
            - {pkg: assay/results, desc: the engine calls a suite and not the reverse}
        corpus:
          files: ["${base-path}/corpus/**", "${base-path}/results/**", "!$test"]
          deny:
            - {pkg: assay/orchestrator, desc: corpora and scores do not depend on how jobs are run}
        sql:
          files: ["$all", "!${base-path}/internal/ledger/**", "!${base-path}/internal/testenv/**", "!$test"]
          deny:
            - {pkg: github.com/jackc/pgx, desc: SQL lives in the ledger}
            - {pkg: database/sql, desc: SQL lives in the ledger}

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
