# Does a skill make Claude Code solve more tasks, and is it used at all? See docs/treatments.md.
# Try it for free: assay run examples/skill/sweep.yaml --rehearse
name: skill
corpus: builtin:sample    # for a verdict, use builtin:verified and remove repos and per_repo
budget: {usd: 20, per_rollout_usd: 1}
arms:
  with-skill: {skills: [test-first]}
suites:
  - {suite: loop, arms: [native, with-skill], repos: [Pantry], per_repo: 1, rollouts: 1}
