repos:
  - {name: plain, url: shop, changes: [HEAD], edges: edges.json, findings: expected.json}
