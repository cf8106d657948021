corpus: ../dotnet.yaml
budget: {usd: 10}
arms:
  command: {kind: command, index: [tool, index], run: [tool], version: "1"}
suites:
  - {suite: verify}
  - {suite: health, arms: [command]}
  - {suite: checkgate, arms: [command, syntax-only, dotnet-build, dotnet-build-no-analyzers], mutants: 1, edits: [../edits.yaml]}
  - {suite: diagbench, arms: [command, nearest-name], mutants: 1}
  - {suite: semantics, arms: [syntactic, command]}
  - {suite: semantics, name: restored, arms: [command], restore: true}
  - {suite: findings, arms: [command]}
  - {suite: reduce, arms: [strip, command]}
  - {suite: performance, arms: [grep, command], rollouts: 1}
  - {suite: needle, corpus: [../corpus.yaml, ../needles.yaml], arms: [native, command]}
  - {suite: qna, corpus: [../corpus.yaml, ../questions.jsonl], arms: [native, command]}
