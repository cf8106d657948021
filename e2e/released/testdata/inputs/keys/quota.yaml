corpus: ../dotnet.yaml
budget: {usd: 10}
minimums: {verified_tasks: 1, semantic_repos: 1, tool: indexer, below: reduced-scope}
arms:
  indexer: {kind: command, index: [tool, index], run: [tool], version: "1"}
suites:
  - {suite: loop, arms: [native], tasks: 1, new_api: exclude}
