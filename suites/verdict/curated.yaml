# The curated edits of the bundled sample.
edits:
  - {name: local-variable, repo: Pantry, file: src/Pantry/Basket.cs, find: "return this;", replace: "var self = this; return self;"}
  - {name: warning-only, repo: Pantry, file: src/Pantry/Basket.cs, find: "return this;", replace: "int spare; return this;"}
  - {name: misspelt-member, repo: Pantry, file: src/Pantry/Shelf.cs, find: basket.Lines, replace: basket.Lnies}
  - {name: misspelt-type, repo: Pantry, file: src/Pantry/Receipt.cs, find: new StringBuilder(), replace: new StringBilder()}
  - {name: missing-argument, repo: Pantry, file: src/Pantry/Shelf.cs, find: Count(line.Product), replace: Count()}
  - {name: wrong-type, repo: Pantry, file: src/Pantry/BulkDiscount.cs, find: Threshold = 10, replace: Threshold = "ten"}
  - {name: missing-semicolon, repo: Pantry, file: src/Pantry/Basket.cs, find: "return this;", replace: return this}
  - {name: breaks-a-neighbour, repo: Pantry, file: src/Pantry/Money.cs, find: decimal Round(, replace: decimal ToCents(}
  - {name: breaks-another-project, repo: Pantry, file: src/Pantry/Receipt.cs, find: public static class, replace: internal static class}

  # The build stops before it reaches this file, so no error names it.
  - name: broken-reference
    repo: Pantry
    file: tests/Pantry.Tests/ReceiptTests.cs
    find: Receipt.For(basket)
    replace: Receipt.Four(basket)
    given: [{file: src/Pantry/Product.cs, find: "= price;", replace: "= price"}]

  # DateTime needs the implicit usings, which only the Directory.Build.props at the root turns on.
  - name: parent-props
    repo: Pantry
    file: src/Pantry/Product.cs
    find: "= price;"
    replace: "= price;\n    public DateTime? BestBefore { get; init; }"
