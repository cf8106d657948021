repo: shop
queries:
  - {query: where the cart is totalled, relevant_files: [src/Cart.cs]}
