corpus: ../dotnet.yaml
budget: {usd: 10}
arms:
  command:
    kind: command
    files: [../list-files]
    setup: [[make, tool]]
    index: [tool, index]
    run: ["{{arm}}/list-files", "{{params.count}}"]
    params: {count: 2, mode: quick}
    env: {LOG: quiet, COLOUR: "no"}
    version: [tool, --version]
    timeout: 1m
    index_timeout: 2m
    ok_exit: [0, 1]
    extract: '(\S+\.cs)'
    session: true
    image: example/tool:1
  unversioned: {kind: command, run: [tool, "{{query}}"]}
  server: {kind: mcp, run: [tool, serve], calls: [{tool: search, arguments: {query: "{{query}}", limit: 5}}], version: "1"}
  agent: {kind: claude}
suites:
  - {suite: localize, arms: [grep, bm25, command, unversioned, server, agent]}
  - {suite: localize, name: head, arms: [grep, agent], tree: head, candidates: 5, token_budget: 900}
  - {suite: localize, name: issue, corpus: ../recipe.yaml, arms: [grep, agent], query: issue}
  - {suite: ranking, arms: [grep, agent], rollouts: 2}
  - {suite: search, corpus: [../corpus.yaml, ../queries.yaml], arms: [grep, bm25, agent]}
  - {suite: agent, arms: [native]}
  - {suite: review, arms: [grep, diff-only, command]}
  - {suite: review, name: restored, arms: [grep, command], restore: true}
