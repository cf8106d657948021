name: performance
corpus: builtin:libraries
suites:
  - {suite: performance, repos: [Scrutor, Ardalis.Specification, CommandLineParser, Dapper, NSubstitute], rollouts: 3, runs: 5, arms: [grep, codegraph]}
