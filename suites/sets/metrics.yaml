f1:
  unit: share
  better: higher
  about: The harmonic mean of the recall and the precision of the edges.
strict_f1:
  unit: share
  better: higher
  about: The F1 of a scan in which each flagged decoy and each finding that matches nothing counts as false.
recall:
  unit: share
  better: higher
  about: The share of the expected edges or bugs that the tool found.
precision:
  unit: share
  better: higher
  about: The share of the judged edges or findings that are right.
pooled_recall:
  unit: share
  better: higher
  about: The recall over the edges of all tasks together, so that a large repository counts for more.
pooled_precision:
  unit: share
  better: higher
  about: The precision over the edges of all tasks together, so that a large repository counts for more.
edges:
  unit: count
  better: neither
  about: The number of edges in the answer.
findings:
  unit: count
  better: neither
  about: The number of findings that the scanner has not set aside.
proven:
  unit: count
  better: neither
  about: The number of findings that the scanner claims to have proven.
false_proofs:
  unit: count
  better: lower
  about: The number of decoys that the scanner claims to have proven.
false_proof_rate:
  unit: share
  better: lower
  about: The number of false proofs divided by the number of proven findings.
true_positives:
  unit: count
  better: higher
  about: The number of expected edges or bugs that the tool found.
false_positives:
  unit: count
  better: lower
  about: The number of edges or findings that count as wrong.
false_negatives:
  unit: count
  better: lower
  about: The number of expected edges or bugs that the tool missed.
expected:
  unit: count
  better: neither
  about: The number of edges or bugs to find, by which recall divides.
judged:
  unit: count
  better: neither
  about: The number of true and false positives, by which precision divides.
