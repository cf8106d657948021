# Given only a change's title, which tool finds the files that it touched?
# Check it with `assay run --rehearse` first. The jobs of a tool that is not installed are skipped.
name: peers
corpus: [builtin:libraries, builtin:eshop]
budget: {usd: 100, per_rollout_usd: 1}
suites:
  # A model drives serena and coa, so they run on only a sample of the tasks.
  - suite: localize
    per_repo: 3
    arms: [grep, bm25, ast-grep, codegraph, fuse, {arm: serena, sample: 24}, {arm: coa, sample: 24}]
  # One agent gathers the files: alone, and with each tool.
  - {suite: agent, per_repo: 1, rollouts: 2, arms: [native, fuse, codegraph]}
