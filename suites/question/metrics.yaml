pass_at_limit:
  unit: rate
  better: higher
  about: The share of answers that pass the task's rule within a length that is the same for every arm.
pass_at_1:
  unit: rate
  better: higher
  about: The share of answers that pass the task's rule, however long they are.
precision:
  unit: share
  better: higher
  about: The share of the answer's files or numbers that are right.
recall:
  unit: share
  better: higher
  about: The share of the files that the truth lists that the answer contains.
files:
  unit: count
  better: neither
  about: The number of files in the answer.
tokens:
  unit: tokens
  better: lower
  about: The size of the answer's text.
model_judged_pass_rate:
  unit: rate
  better: higher
  about: The share of answers that meet every required item of their rubric, as graded by a model.
model_judged_item_rate:
  unit: share
  better: higher
  about: The share of the rubric's items that the answer meets, as graded by a model.
