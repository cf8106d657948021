# Given only a change's title, does the server find the files that the change touched? See docs/tutorial.md.
corpus: builtin:sample
arms:
  names:
    kind: mcp
    files: [server.js]
    run: [node, "{{arm}}/server.js"]
    version: "1"
    calls:
      - {tool: search, arguments: {query: "{{query}}"}}
    extract: '^(\S+\.cs) '
suites:
  - {suite: localize, arms: [grep, names]}
