# Every suite of Fuse's benchmark page, with Fuse beside other tools, and the criteria that its authors publish.
# See what it takes with `assay plan`, and check it with `assay run --rehearse`. The jobs of a tool that is not installed are skipped.
# Unlike that page, it checks out the commit before each change, which does not contain the answer. `tree:` changes that.
name: overnight
corpus: [builtin:libraries, builtin:eshop]
# Its real cost has not been measured. If the budget runs out, raise it and repeat the command.
budget: {usd: 400, per_rollout_usd: 2}
# Below these minimums, the loop suite still runs, and its scorecard is labelled as reduced in scope.
minimums: {verified_tasks: 60, semantic_repos: 20, below: reduced-scope}
suites:
  - {suite: semantics, corpus: builtin:wiring, arms: [syntactic, fuse], restore: true}
  # These repos have no ground truth. Label a sample of their edges with `assay edges sample`.
  - {suite: semantics, name: corpus-edges, arms: [syntactic, fuse], restore: true}
  - {suite: review, arms: [grep, diff-only, fuse], per_repo: 3, token_budget: 25000, restore: true}
  - {suite: localize, arms: [grep, bm25, fuse], per_repo: 3, restore: true}
  - {suite: ranking, arms: [grep, bm25, fuse], per_repo: 3, restore: true}
  - suite: localize
    name: peers
    per_repo: 1
    candidates: 10
    arms: [grep, ast-grep, codegraph, fuse, {arm: serena, sample: 12}, {arm: coa, sample: 12}]
  - {suite: reduce, arms: [strip, fuse], slice: small}
  - suite: checkgate
    corpus: builtin:sample
    mutants: 400
    sample: 1000
    arms: [{arm: dotnet-build, sample: 24}, syntax-only, fuse]
  - {suite: diagbench, corpus: builtin:sample, arms: [nearest-name, fuse]}
  - {suite: performance, arms: [grep, codegraph, fuse], repos: NodaTime, restore: true}
  - {suite: agent, arms: [native, fuse, codegraph], sample: 12, restore: true}
  - {suite: loop, corpus: builtin:verified, arms: [native, fuse, fuse-resident], tasks: 60, rollouts: 2}
# Fuse's page tests point estimates, not intervals. So do the gates on suites without a model.
gates:
  - {name: rejects few good titles, suite: localize, arm: fuse, metric: false_rejection_rate, at_most: 0.1, decide: value}
  - {name: no false green, suite: checkgate, arm: fuse, metric: false_green_rate, at_most: 0, decide: value}
  - {name: false red under 1%, suite: checkgate, arm: fuse, metric: false_red_rate, at_most: 0.0099, decide: value}
  # Fuse's page compares its in-memory check with its own build. This gate compares it with the suite's first arm.
  - {name: the errors of a build, suite: checkgate, arm: fuse, metric: id_agreement, at_least: 0.99, decide: value}
  - {name: solves as many, suite: loop, arm: fuse, metric: pass_at_1, within_points: 5}
  - {name: no more false-done, suite: loop, arm: fuse, metric: false_done, within_points: 0}
  - {name: half the builds, suite: loop, arm: fuse, metric: builds_and_tests, at_most_times: 0.5}
