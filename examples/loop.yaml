# Does a tool help an agent to make real changes, as judged by their tests?
# Check it with `assay run --rehearse` first. The jobs of a tool that is not installed are skipped.
name: loop
corpus: builtin:verified
# The real cost of these 480 rollouts has not been measured. If the budget runs out, raise it and repeat the command.
budget: {usd: 400, per_rollout_usd: 2}
suites:
  - suite: loop
    model: claude-sonnet-4-6
    arms: [native, fuse, fuse-resident, codegraph]
    tasks: 60
    rollouts: 2
# These are the criteria that Fuse's authors publish. A rehearsal leaves them inconclusive, and so exits with 4.
gates:
  - {name: solves as many, arm: fuse, metric: pass_at_1, within_points: 5}
  - {name: no more false-done, arm: fuse, metric: false_done, within_points: 0}
  - {name: half the builds, arm: fuse, metric: builds_and_tests, at_most_times: 0.5}
