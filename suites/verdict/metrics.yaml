accuracy:
  unit: rate
  better: higher
  about: The share of verdicts that agree with the compiler, abstentions aside.
false_green_rate:
  unit: rate
  better: lower
  about: The share of edits that break their own file and that the tool called clean, abstentions aside.
false_green_cross_file_rate:
  unit: rate
  better: lower
  about: The share of edits that break only another file and that the tool called clean, abstentions aside.
false_red_rate:
  unit: rate
  better: lower
  about: The share of edits that compile and that the tool called broken, abstentions aside.
curated_accuracy:
  unit: rate
  better: higher
  about: The accuracy on the curated edits alone.
id_accuracy:
  unit: rate
  better: higher
  about: The share of broken edits for which the tool gave exactly the compiler's error ids, abstentions aside.
abstention_rate:
  unit: rate
  better: lower
  about: The share of edits on which the tool gave no verdict, or ran out of time.
oracle_grade_rate:
  unit: rate
  better: neither
  about: The share of answers that the tool labelled with the grade oracle.
build_grade_rate:
  unit: rate
  better: neither
  about: The share of answers that the tool labelled with the grade build.
verdict_agreement:
  unit: rate
  better: higher
  about: The share of verdicts that equal those of the suite's first arm, where neither abstained.
id_agreement:
  unit: rate
  better: higher
  about: The share of answers whose error ids equal those of the suite's first arm, where neither abstained.
fixed_rate:
  unit: rate
  better: higher
  about: The share of typos for which the tool suggested a repair that compiles.
repair_rate:
  unit: rate
  better: higher
  about: The share of typos for which the tool suggested a repair.
repair_success_rate:
  unit: rate
  better: higher
  about: The share of suggested repairs that compile.
detection_rate:
  unit: rate
  better: higher
  about: The share of typos that the tool called broken.
