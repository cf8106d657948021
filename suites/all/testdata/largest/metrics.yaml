right_rate:
  unit: rate
  better: higher
  about: The share of answers that name the largest file.
