name: verified-rehearsal
corpus: builtin:verified
suites:
  - {suite: loop, arms: [native], per_repo: 1, rollouts: 1}
