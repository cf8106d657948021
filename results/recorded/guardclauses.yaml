# CodeGraph on ten changes of one repository, with created files kept in the truth.
name: guardclauses
corpus: builtin:libraries
suites:
  - {suite: localize, name: base, tree: base, repos: Ardalis.GuardClauses, keep_absent: true, arms: [codegraph]}
  - {suite: localize, name: head, tree: head, repos: Ardalis.GuardClauses, keep_absent: true, arms: [codegraph]}
