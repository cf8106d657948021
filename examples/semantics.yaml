# Wiring edges on the bundled fixture, against its truth; and on real repos, for `assay edges sample` to draw from.
corpus: [builtin:wiring, builtin:libraries]
suites:
  - {suite: semantics, arms: [syntactic, fuse], restore: true}
  - {suite: semantics, name: corpus-edges, arms: [syntactic, fuse], restore: true, slice: small}
