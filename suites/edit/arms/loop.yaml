# The built-in arms that answer with an edit.

# The real change, which passes every task that holds.
gold: {kind: gold}

# No edit, which passes none.
noop: {kind: noop}

# The agents have the suite's model, prompt, limits and built-in tools, and differ only in the server that they add.
native: {kind: claude}

# Fuse as it is installed: its server starts a daemon, which keeps the compilation in memory.
fuse: &fuse
  kind: claude
  index:
    # A server that starts without an index can stay at syntax level.
    - [fuse, index]
    # The compilation is taken from the log of an incremental build, so that build must not be up to date.
    - [find, ., -name, "*.CoreCompileInputs.cache", -delete]
  format: fuse
  mcp_servers:
    fuse: {run: [fuse, mcp, serve]}
  # Until the compilation is in memory, each read takes a lock that Fuse often fails to release.
  warm_up: 1m
  busy: '^(internal_error: )?(index_state: )?(index_busy|index_rebuilding|building_syntax)\b'
  verifies:
    - {tool: fuse_check, green: '(?m)^clean: no errors', content: content, count_as: fuse_checks}
    - {tool: fuse_test, green: '\b[1-9]\d* passed, 0 failed', ran_tests: 'test\(s\) run'}
  edits:
    - {tool: fuse_workspace, when: {action: apply}}
  version: [fuse, --version]
  env: &fuse-env
    FUSE_UPDATE_CHECK: "0"
    FUSE_AUTO_UPDATE: "0"
  install: dotnet tool install -g Fuse --version 4.3.0

# The server itself keeps the compilation. Only so can it tell which errors an edit has introduced, or check several candidates.
fuse-resident:
  <<: *fuse
  env: {<<: *fuse-env, FUSE_DAEMON: "0", FUSE_RESIDENT: "1"}

codegraph:
  kind: claude
  index: [codegraph, init, -y]
  mcp_servers:
    codegraph: {run: [codegraph, serve, --mcp, --path, "{{workspace}}"]}
  version: [codegraph, --version]
  env:
    DO_NOT_TRACK: "1"
    CODEGRAPH_TELEMETRY: "0"
    CODEGRAPH_NO_UPDATE_CHECK: "1"
    CODEGRAPH_NO_DOWNLOAD: "1"
    CODEGRAPH_NO_DAEMON: "1"
  install: npm install -g @colbymchenry/codegraph@1.6.1
