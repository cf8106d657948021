corpus: ../dotnet.yaml
budget: {usd: 10}
arms:
  scanner: {extends: ast-grep, files: [../list-files], params: {rules: list-files}}
suites:
  - {suite: localize, arms: [ast-grep, codegraph, fuse, serena, coa]}
  - {suite: agent, arms: [fuse, codegraph]}
  - {suite: loop, arms: [fuse, fuse-resident, codegraph]}
  - {suite: review, arms: [fuse]}
  - {suite: checkgate, arms: [fuse, fuse-no-analyzers], mutants: 1, edits: []}
  - {suite: semantics, arms: [fuse]}
  - {suite: findings, arms: [scanner]}
  - {suite: reduce, arms: [fuse]}
  - {suite: performance, arms: [codegraph, fuse], rollouts: 1}
