name: express-search
corpus: [corpus.yaml, express_git.yaml]
suites:
  - {suite: search, arms: [grep, ast-grep, bm25]}
