repos:
  - name: special
    url: shop
    image: example/sdk:1
    extensions: [cs, razor]
    changes: [{commit: HEAD, title: Round a total to cents, issue: Totals show fractions of a cent.}]
    recipe:
      projects: [tests/Tests.csproj]
      solution: Shop.sln
      framework: net8.0
      properties: {SignAssembly: "false", Optimize: "true"}
      env: {SHOP: test, LOCALE: en}
      setup: [[./generate.sh]]
      timeout: 3m
