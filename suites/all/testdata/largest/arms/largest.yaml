by-size:
  kind: command
  run: [sh, -c, 'ls -S -- *"$0" | head -n 1', "{{query}}"]
