# Does Claude Code solve more tasks when it has the server? See docs/tutorial.md.
corpus: builtin:sample
budget: {usd: 20, per_rollout_usd: 1}
arms:
  with-names:
    kind: claude
    files: [server.js]
    version: "1"
    mcp_servers:
      names: {run: [node, "{{arm}}/server.js"]}
suites:
  - {suite: loop, arms: [native, with-names], rollouts: 2}
