# The built-in agents that gather files. They have the suite's model, prompt, limits and built-in
# tools, and differ only in the server that they add.

native: {kind: claude}

fuse:
  kind: claude
  index: [fuse, index]
  format: fuse
  mcp_servers:
    fuse:
      run: [fuse, mcp, serve]
      tools: [fuse_find, fuse_context, fuse_impact, fuse_reduce]
  # The daemon stays on. Without it, and until it has run a build, each read takes a lock that Fuse often fails to release.
  warm_up: 30s
  busy: '^(internal_error: )?(index_state: )?(index_busy|index_rebuilding|building_syntax)\b'
  version: [fuse, --version]
  env: {FUSE_UPDATE_CHECK: "0", FUSE_AUTO_UPDATE: "0"}
  install: dotnet tool install -g Fuse --version 4.3.0

codegraph:
  kind: claude
  index: [codegraph, init, -y]
  mcp_servers:
    codegraph: {run: [codegraph, serve, --mcp, --no-watch, --path, "{{workspace}}"]}
  version: [codegraph, --version]
  env: {DO_NOT_TRACK: "1", CODEGRAPH_TELEMETRY: "0", CODEGRAPH_NO_UPDATE_CHECK: "1", CODEGRAPH_NO_DOWNLOAD: "1", CODEGRAPH_NO_DAEMON: "1"}
  install: npm install -g @colbymchenry/codegraph@1.6.1
