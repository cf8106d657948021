corpus: builtin:wiring
suites: [{suite: semantics, arms: [syntactic, fuse]}]
