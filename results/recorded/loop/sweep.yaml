name: verified
corpus: builtin:verified
suites:
  - {suite: loop, arms: [noop, gold], per_repo: 7}
