# strip has no levels, so one stands for all.
name: reduce
corpus: [builtin:libraries, builtin:eshop]
suites:
  - {suite: reduce, levels: [standard], arms: [strip]}
