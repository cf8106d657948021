# The built-in arms that answer with the context of a diff.

# The files that best match the title, in full, until the budget is spent. It does not see the diff.
grep: {kind: grep, session: true}

# The diff of the source files, and nothing else.
diff-only: {kind: diff, session: true}

fuse:
  kind: command
  index: [fuse, index]
  run: [fuse, review, --changed-since, "{{base}}", --max-tokens, "{{budget}}"]
  format: fuse
  version: [fuse, --version]
  env: {FUSE_DAEMON: "0", FUSE_UPDATE_CHECK: "0", FUSE_AUTO_UPDATE: "0"}
  session: true
  install: dotnet tool install -g Fuse --version 4.3.0
