# The built-in arms that answer with edges.

syntactic: {kind: syntactic}

fuse:
  kind: command
  index: [fuse, index]
  # No command of Fuse lists all edges, so they are read from its index, inside the sandbox.
  run:
    - sqlite3
    - -batch
    - -readonly
    - .fuse/fuse.db
    - select json_group_array(json_object('from', from_node_id, 'to', to_node_id, 'type', edge_type)) from edges
  format: fuse
  version: [fuse, --version]
  env:
    FUSE_DAEMON: "0"
    FUSE_UPDATE_CHECK: "0"
    FUSE_AUTO_UPDATE: "0"
  install: dotnet tool install -g Fuse --version 4.3.0, and your system's sqlite3 package
