name: performance
corpus: builtin:libraries
suites:
  - {suite: performance, repos: [Scrutor], rollouts: 3, runs: 5, arms: [grep, codegraph]}
