# The built-in arms that answer with ranked files. A sweep can adjust one under its name, or extend it.

grep: {kind: grep, session: true}

bm25: {kind: bm25, session: true}

ast-grep:
  kind: command
  run:
    - ast-grep
    - scan
    - --json=stream
    - --inline-rules
    - '{"id":"title","language":"{{params.language}}","rule":{"kind":"identifier","regex":"(?i){{words}}"}}'
    - .
  params: {language: csharp}
  format: ast-grep
  version: [ast-grep, --version]
  session: true
  install: npm install -g @ast-grep/cli@0.51.3

codegraph:
  kind: command
  index: [codegraph, init, -y]
  run: [codegraph, explore, --max-files, "{{params.max_files}}", --, "{{query}}"]
  params: {max_files: 15}
  format: codegraph
  version: [codegraph, --version]
  # CODEGRAPH_NO_WATCH stays unset: with it, init installs git hooks.
  env:
    DO_NOT_TRACK: "1"
    CODEGRAPH_TELEMETRY: "0"
    CODEGRAPH_NO_UPDATE_CHECK: "1"
    CODEGRAPH_NO_DOWNLOAD: "1"
    CODEGRAPH_NO_DAEMON: "1"
  session: true
  install: npm install -g @colbymchenry/codegraph@1.6.1

fuse:
  kind: command
  index: [fuse, index]
  # Joined by =, or Fuse would read a title that starts with @ as a response file.
  run: [fuse, localize, "--task={{query}}", --max-candidates, "{{limit}}"]
  format: fuse
  version: [fuse, --version]
  env:
    FUSE_DAEMON: "0"
    FUSE_UPDATE_CHECK: "0"
    FUSE_AUTO_UPDATE: "0"
  session: true
  install: dotnet tool install -g Fuse --version 4.3.0
