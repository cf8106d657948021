# The newest three changes of each library, asked before and after the change.
name: peers
corpus: builtin:libraries
suites:
  - {suite: localize, name: localize-base, tree: base, per_repo: 3, arms: [grep, bm25, codegraph]}
  - {suite: localize, name: localize-head, tree: head, per_repo: 3, arms: [grep, bm25, codegraph]}
