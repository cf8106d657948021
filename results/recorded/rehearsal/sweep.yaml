name: rehearsal
corpus: corpus.yaml
arms:
  native: {stall: 30s}
  lister:
    kind: claude
    files: [server]
    version: "1"
    mcp_servers: {lister: {run: ["{{arm}}/server"]}}
    stall: 30s
suites:
  - {suite: loop, arms: [native, lister], rollouts: 2}
