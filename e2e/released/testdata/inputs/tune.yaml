corpus: pair.yaml
budget: {usd: 10}
arms:
  lister: {kind: command, files: [list-files], run: ["{{arm}}/list-files", "{{params.count}}"], params: {count: 1}, version: "1"}
suites:
  - {suite: ranking, arms: [lister]}
tune: {arm: lister, search: model, rounds: 1, candidates: 1, params: {count: [1, 2]}}
