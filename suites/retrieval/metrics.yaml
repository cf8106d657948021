recall:
  unit: share
  better: higher
  about: The share of the right files that the answer contains.
precision:
  unit: share
  better: higher
  about: The share of the answer's files that are right, or 0 for an empty answer.
f1:
  unit: share
  better: higher
  about: The harmonic mean of the answer's recall and precision.
mrr:
  unit: share
  better: higher
  about: One over the rank of the first right file, or 0 if there is none.
mrr_at_10:
  unit: share
  better: higher
  about: One over the rank of the first right file, or 0 if it is not among the first ten.
precision_at_10:
  unit: share
  better: higher
  about: The number of right files among the first ten, divided by ten.
ndcg_at_10:
  unit: share
  better: higher
  about: How near the top the right files are within the first ten, relative to the best possible order.
ndcg_at_limit:
  unit: share
  better: higher
  about: The same as ndcg_at_10, once every arm's answer is cut to the suite's candidates and token_budget.
recall_at_1:
  unit: share
  better: higher
  about: The share of the right files that the answer's first file covers.
recall_at_5:
  unit: share
  better: higher
  about: The share of the right files that are among the first five.
recall_at_10:
  unit: share
  better: higher
  about: The share of the right files that are among the first ten.
recall_at_20:
  unit: share
  better: higher
  about: The share of the right files that are among the first twenty.
files:
  unit: count
  better: neither
  about: The number of files in the answer.
tokens:
  unit: tokens
  better: lower
  about: The size of the text that the tool returned or, in the agent suite, of all that the model read and wrote.
file_tokens:
  unit: tokens
  better: lower
  about: The size of the returned files in full, which is what reading them would cost.
claimed_tokens:
  unit: tokens
  better: lower
  about: The tool's own estimate of the size of its answer, if it gives one.
refusal_rate:
  unit: rate
  better: neither
  about: The share of tasks that the tool declined, by grading its answer insufficient or by returning nothing.
false_rejection_rate:
  unit: rate
  better: lower
  about: The share of tasks with a meaningful query that the tool declined.
precision_answered:
  unit: share
  better: higher
  about: The precision on the tasks that the tool did not decline.
precision_confident:
  unit: share
  better: higher
  about: The precision on the tasks where the tool graded its answer confident.
low_signal_recall:
  unit: rate
  better: higher
  about: The share of meaningless titles that the tool recognized as such.
low_signal_precision:
  unit: rate
  better: higher
  about: The share of the titles that the tool called meaningless that really are.
low_signal_f1:
  unit: share
  better: higher
  about: The harmonic mean of low_signal_recall and low_signal_precision.
reading_recall:
  unit: share
  better: higher
  about: The share of the files that a reviewer must read that the answer contains.
reading_precision:
  unit: share
  better: higher
  about: The share of the answer's files that a reviewer must read.
reading_f1:
  unit: share
  better: higher
  about: The harmonic mean of reading_recall and reading_precision.
over_budget_rate:
  unit: rate
  better: lower
  about: The share of answers that are longer than the token budget.
