corpus: ../corpus.yaml
attempts: 1
arms:
  lister: {kind: command, files: [../list-files], run: ["{{arm}}/list-files"], version: "1"}
  crashes: {kind: command, run: ["false"], version: "1"}
  absent: {kind: command, run: [no-such-tool], version: "1"}
  scanner: {kind: command, run: [echo, "src/Cart.cs:3"], extract: '(?P<file>\S+):(?P<line>\d+)', version: "1"}
suites:
  - {suite: localize, arms: [grep, bm25, lister, crashes, absent]}
  - {suite: ranking, arms: [grep, lister], tree: pinned}
  - {suite: review, arms: [diff-only, grep]}
  - {suite: search, corpus: [../corpus.yaml, ../queries.yaml], arms: [bm25]}
  - {suite: needle, corpus: [../corpus.yaml, ../needles.yaml], arms: [lister]}
  - {suite: semantics, arms: [syntactic]}
  - {suite: findings, arms: [scanner]}
  - {suite: performance, arms: [lister], rollouts: 1, runs: 2}
  - {suite: verify}
  - {suite: health}
gates:
  - {suite: localize, arm: lister, metric: recall, at_least: 0.9, decide: value}
