# The built-in arms that shorten source.

# Removes comments and white space, at every level alike.
strip: {kind: strip}

fuse:
  kind: command
  run: [fuse, reduce, "--files {{files}}", --level, "{{level}}"]
  format: fuse
  version: [fuse, --version]
  env: {FUSE_DAEMON: "0", FUSE_UPDATE_CHECK: "0", FUSE_AUTO_UPDATE: "0"}
  install: dotnet tool install -g Fuse --version 4.3.0
