name: bm25
corpus: builtin:libraries
suites:
  - {suite: ranking, arms: [bm25]}
tune:
  arm: bm25
  search: grid
  objective: {mrr: 0.35, ndcg_at_10: 0.3, recall_at_20: 0.2, precision: 0.15}
  params:
    k1: [0.6, 1.2, 2.2]
    b: [0.3, 0.75, 1]
    path_weight: [3, 10, 30]
