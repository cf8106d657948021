name: performance
corpus: builtin:libraries
suites:
  - {suite: performance, repos: [Scrutor], rollouts: 3, runs: 3, arms: [grep, codegraph]}
