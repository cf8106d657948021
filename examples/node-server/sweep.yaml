# Does an MCP server that is written for Node.js help Claude Code, and does it help Codex? See docs/agents.md.
# Try it for free: assay run examples/node-server/sweep.yaml --rehearse
name: node-server
corpus: builtin:sample    # for a verdict, use builtin:verified and remove repos and per_repo
budget: {usd: 20, per_rollout_usd: 1}
agents:
  codex: {model: gpt-5.5}
providers:
  # Dollars for a million tokens. These are placeholders: put in the current prices before you pay.
  openai: {prices: {gpt-5.5: {input: 5, output: 30}}}
arms:
  with-names:
    files: [../tutorial/server.js]
    version: "1"
    mcp_servers:
      names: {run: [node, "{{arm}}/server.js"]}
suites:
  - {suite: loop, agent: [claude, codex], arms: [native, with-names], repos: [Pantry], per_repo: 1, rollouts: 1}
