corpus: ../corpus.yaml
budget: {usd: 0.001}
suites:
  - {suite: loop, arms: [native], per_repo: 1}
