name: review
corpus: [builtin:libraries, builtin:eshop]
suites:
  - {suite: review, per_repo: 3, arms: [diff-only, grep]}
