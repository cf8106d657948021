name: diagbench
corpus: builtin:sample
suites:
  - {suite: diagbench, arms: [nearest-name, syntax-only], repos: Pantry, mutants: 100}
