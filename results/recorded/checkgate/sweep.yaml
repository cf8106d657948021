name: checkgate
corpus: corpus.yaml
suites:
  - {suite: checkgate, arms: [{arm: dotnet-build-no-analyzers, sample: 20}, syntax-only], mutants: 200}
gates:
  - {arm: dotnet-build-no-analyzers, metric: accuracy, at_least: 1, decide: value}
