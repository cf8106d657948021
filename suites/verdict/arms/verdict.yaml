# The built-in arms that say whether an edit compiles. Raise a version when worker/roslyn could answer differently.

syntax-only: &helper
  kind: mcp
  run: [/bin/sh, -c, 'exec dotnet "$ASSAY_ROSLYN" serve']
  calls: [{tool: syntax, arguments: &proposal {file: "{{file}}", content: "{{content}}"}}]
  version: built-in 1
  session: true

nearest-name:
  <<: *helper
  calls: [{tool: nearest_name, arguments: *proposal}]

dotnet-build:
  <<: *helper
  calls: [{tool: build, arguments: {<<: *proposal, projects: "{{projects}}", analyzers: true}}]
  timeout: 15m

dotnet-build-no-analyzers:
  <<: *helper
  calls: [{tool: build, arguments: {<<: *proposal, projects: "{{projects}}", analyzers: false}}]
  timeout: 15m

fuse: &fuse
  kind: mcp
  # Without an index it suggests no repair.
  index: [fuse, index]
  run: [fuse, mcp, serve]
  calls: [{tool: fuse_check, arguments: {<<: *proposal, analyzers: true}}]
  format: fuse
  version: [fuse, --version]
  env:
    FUSE_DAEMON: "0"
    FUSE_UPDATE_CHECK: "0"
    FUSE_AUTO_UPDATE: "0"
    # Only a resident workspace answers without a build, and only that one runs analyzers.
    FUSE_RESIDENT: "1"
  timeout: 15m
  session: true
  install: dotnet tool install -g Fuse --version 4.3.0

fuse-no-analyzers:
  <<: *fuse
  calls: [{tool: fuse_check, arguments: {<<: *proposal, analyzers: false}}]
