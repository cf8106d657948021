edits:
  - {name: misspelt-rate, repo: plain, file: src/Cart.cs, find: Tax.Rate, replace: Tax.Rat}
