# The built-in arms that are timed. An arm's own run is its operation "query".

# The program, so that it pays for its start as the others do.
grep:
  kind: command
  run: [grep, -rciE, "--include=*.cs", --exclude-dir=.git, -e, "{{words}}", .]
  operations:
    find: {run: [grep, -rnwF, "--include=*.cs", --exclude-dir=.git, -e, "{{symbol}}", .]}
  ok_exit: [0, 1]
  version: [sh, -c, grep --version | head -n 1]

codegraph:
  kind: command
  index: [codegraph, init, -y]
  run: [codegraph, explore, --max-files, "15", --, "{{query}}"]
  operations:
    find: {run: [codegraph, query, -j, --, "{{symbol}}"], expect: '^\['}
    impact: {run: [codegraph, impact, --, "{{symbol}}"]}
    reindex: {run: [codegraph, sync], edit: true}
  format: codegraph
  version: [codegraph, --version]
  env:
    DO_NOT_TRACK: "1"
    CODEGRAPH_TELEMETRY: "0"
    CODEGRAPH_NO_UPDATE_CHECK: "1"
    CODEGRAPH_NO_DOWNLOAD: "1"
    CODEGRAPH_NO_DAEMON: "1"
  install: npm install -g @colbymchenry/codegraph@1.6.1

# Fuse exits with 0 for most errors, so each operation names the line that an answer has.
fuse:
  kind: command
  index: [fuse, index]
  run: [fuse, localize, "--task={{query}}", --max-candidates, "{{limit}}"]
  operations:
    find: {run: [fuse, find, "{{symbol}}"], expect: '^  ➜ symbols \(\d+\):'}
    resolve: {run: [fuse, resolve, --symbol, "{{symbol}}"], expect: '^  ➜ resolve symbol: '}
    impact: {run: [fuse, impact, "{{symbol}}"], expect: '^impact of .*: \d+ impacted'}
    review: {run: [fuse, review, --changed-since, HEAD~1, --plan-only], expect: '^review plan: [1-9]|^  No changed files'}
    # Its command line always indexes everything.
    reindex: {run: [fuse, index], edit: true, runs: 3, expect: '^  ✔ Indexed '}
  format: fuse
  version: [fuse, --version]
  env: {FUSE_DAEMON: "0", FUSE_UPDATE_CHECK: "0", FUSE_AUTO_UPDATE: "0"}
  install: dotnet tool install -g Fuse --version 4.3.0
