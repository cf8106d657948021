name: checkgate
corpus: builtin:sample
suites:
  - {suite: checkgate, arms: [{arm: dotnet-build, sample: 24}, syntax-only], mutants: 400, sample: 1000}
gates:
  - {arm: dotnet-build, metric: accuracy, at_least: 1, decide: value}
