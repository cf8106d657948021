# Two scanners on a small target with planted bugs and decoys. The folder's expected.json is the ground truth, and no scanner sees it.
corpus: findings/uploads
arms:
  any-exec:
    kind: command
    run: [grep, -rn, "exec(", src]
    extract: '^(?P<file>[^:\n]+):(?P<line>\d+):'
    ok_exit: [0, 1]
  ast-grep: {files: [findings/rules.yml], params: {rules: findings/rules.yml}}
suites:
  - {suite: findings, arms: [any-exec, ast-grep], strict: true}
