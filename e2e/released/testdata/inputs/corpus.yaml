repos:
  - name: shop
    url: shop
    changes: [HEAD~1, HEAD]
    edges: edges.json
    findings: expected.json
    recipe: {test: [sh, run-tests.sh, "{{results}}"]}
