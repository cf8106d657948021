pass_at_1:
  unit: rate
  better: higher
  about: The share of rollouts whose edit passes all the expected tests.
pass_at_*:
  unit: rate
  better: higher
  about: The chance that at least one of * rollouts of a task passes.
pass_all_*:
  unit: rate
  better: higher
  about: The chance that all of * rollouts of a task pass.
failure_patch:
  unit: rate
  better: lower
  about: The share of rollouts that fail because the edit cannot be kept or applied as a patch.
failure_restore:
  unit: rate
  better: lower
  about: The share of rollouts that fail because the edited tree does not restore.
failure_compile:
  unit: rate
  better: lower
  about: The share of rollouts that fail because the edited tree does not compile.
failure_tests:
  unit: rate
  better: lower
  about: The share of rollouts that fail because an expected test fails.
failure_missing_tests:
  unit: rate
  better: lower
  about: The share of rollouts that fail because an expected test did not run.
failure_crash:
  unit: rate
  better: lower
  about: The share of rollouts that fail because the test run crashed.
failure_timeout:
  unit: rate
  better: lower
  about: The share of rollouts that fail because grading ran out of time.
failure_no_report:
  unit: rate
  better: lower
  about: The share of rollouts that fail because the test run wrote no report.
failed_by_limit:
  unit: rate
  better: lower
  about: The share of rollouts that fail after a limit stopped them, which also count in one of the failure_ metrics.
failed_by_no_edit:
  unit: rate
  better: lower
  about: The share of rollouts that end by themselves without an edit, which also count in one of the failure_ metrics.
failed_by_other_files:
  unit: rate
  better: lower
  about: The share of rollouts that end by themselves and fail, having edited none of the real change's source files.
edited_tests_rate:
  unit: rate
  better: neither
  about: The share of edits that touched tests or runner settings, which grading replaced.
edited_build_files_rate:
  unit: rate
  better: neither
  about: The share of edits that touched project or other build files, which grading kept.
wall_ms:
  unit: ms
  better: lower
  about: The time that the arm took, without checkout, restore, indexing and grading.
solved_wall_ms:
  unit: ms
  better: lower
  about: The time that the arm took in the rollouts that passed.
time_saving:
  unit: share
  better: higher
  about: The share of the baseline's time that the arm saves, on the tasks that both solved.
tokens:
  unit: tokens
  better: lower
  about: All that the model read and wrote in the turns that led to the edit, cached input included.
cost_per_solved_usd:
  unit: USD
  better: lower
  about: The mean cost of a rollout divided by pass_at_1, so that failed rollouts are paid for too.
