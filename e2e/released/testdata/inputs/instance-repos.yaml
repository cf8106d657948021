repos:
  - {name: shop, url: shop, recipe: {test: [sh, run-tests.sh, "{{results}}"]}}
