# `assay demo` runs this. It needs no key and no network.
name: demo
corpus: builtin:sample
suites:
  # Given only a change's title, which arm finds the files that it touched?
  - {suite: localize, arms: [grep, bm25, ast-grep, codegraph]}
  # Does an edit make the change's tests pass? The real change (gold) always does, and an empty edit (noop) never does.
  - {suite: loop, arms: [gold, noop], per_repo: 2}
