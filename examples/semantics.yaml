# The first suite scores edges on the bundled fixture. The second collects edges from real repos for `assay edges sample`.
corpus: [builtin:wiring, builtin:libraries]
suites:
  - {suite: semantics, arms: [syntactic, fuse], restore: true}
  - {suite: semantics, name: corpus-edges, arms: [syntactic, fuse], restore: true, slice: small}
