corpus: ../dotnet.yaml
budget: {usd: 10, per_rollout_usd: 1}
arms:
  twin: {kind: claude}
  command: {kind: command, run: [tool, "{{query}}"], version: "1"}
  agent:
    kind: claude
    model: opus
    other_models: [haiku]
    prompt: "Do this: {{query}}"
    tools: [Read, Edit]
    max_turns: 7
    usd: 0.5
    stall: 1m
    timeout: 3m
    files: [../list-files]
    index: [tool, index]
    mcp_servers:
      one: {run: [tool, serve], env: {LOG: quiet}, tools: [search]}
      two: {run: [other, serve]}
  theirs: {kind: predictions, files: [../predictions.jsonl]}
suites:
  - {suite: loop, arms: [native, twin, agent, command, gold, noop], rollouts: 2}
  - {suite: loop, name: hint, arms: [native, gold], new_api: hint}
  - {suite: loop, name: recipe, corpus: ../recipe.yaml, arms: [native, gold]}
  - {suite: loop, name: instances, corpus: [../instance-repos.yaml, ../instances.jsonl], arms: [native, gold, theirs]}
