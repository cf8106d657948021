# The built-in arms that answer with findings.

# It has no rules of its own: the sweep ships them, as in ast-grep: {files: [rules.yml]}.
ast-grep:
  kind: command
  run: [ast-grep, scan, --format, sarif, --rule, "{{arm}}/{{params.rules}}", .]
  params: {rules: rules.yml}
  # 1 says that a rule of the severity error has matched.
  ok_exit: [0, 1]
  version: [ast-grep, --version]
  install: npm install -g @ast-grep/cli@0.51.3
