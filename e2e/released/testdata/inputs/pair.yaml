repos:
  - {name: one, url: shop, changes: [HEAD~1, HEAD]}
  - {name: two, url: shop, changes: [HEAD~1, HEAD]}
