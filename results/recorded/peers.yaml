# The first four changes of each repository, asked before and after the change.
name: peers
corpus: [builtin:libraries, builtin:eshop]
suites:
  - {suite: localize, name: localize-base, tree: base, per_repo: 4, arms: [grep, bm25, codegraph]}
  - {suite: localize, name: localize-head, tree: head, per_repo: 4, arms: [grep, bm25, codegraph]}
