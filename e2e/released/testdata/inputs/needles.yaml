repo: shop
tasks:
  - {id: rate, type: trace_call_chain, description: "Who calls Rate?", target_function: Rate, ground_truth: {direct_callers: [src/Cart.cs]}}
