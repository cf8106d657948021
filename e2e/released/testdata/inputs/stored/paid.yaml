corpus: ../corpus.yaml
budget: {usd: 10}
suites:
  - {suite: loop, arms: [native, noop, gold], rollouts: 2}
  - {suite: loop, name: hint, arms: [native], new_api: hint, per_repo: 1}
  - {suite: agent, arms: [native], per_repo: 1}
  - {suite: qna, corpus: [../corpus.yaml, ../questions.jsonl], arms: [native]}
