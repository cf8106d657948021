"*_p50_ms":
  unit: ms
  better: lower
  about: The median time of the operation *.
"*_p95_ms":
  unit: ms
  better: lower
  about: The 95th percentile of the time of the operation *.
"*_peak_mb":
  unit: MB
  better: lower
  about: The most memory that the operation * used.
index_peak_mb:
  unit: MB
  better: lower
  about: The most memory that building the index used.
"*_saved":
  unit: share
  better: higher
  about: The share of the source's tokens that the level * saves.
"*_types_kept":
  unit: share
  better: higher
  about: The share of the public types that are still declared at the level *.
"*_methods_kept":
  unit: share
  better: higher
  about: The share of the public methods that are still declared at the level *.
"*_names_kept":
  unit: share
  better: higher
  about: The share of the public names that still appear in the text at the level *.
"*_tokens":
  unit: tokens
  better: lower
  about: The size of the text that the tool returned at the level *.
source_tokens:
  unit: tokens
  better: neither
  about: The size of the source before it is shortened.
