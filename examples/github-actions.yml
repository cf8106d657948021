# Copy to .github/workflows/assay.yml in the repository of the tool under test. It measures each
# pull request and compares it with the main branch's last passing run. It expects Assay's source in
# tools/assay, and bench/sweep.yaml with gates such as:
#
#   gates:
#     - {arm: mine, metric: ndcg_at_10, baseline: main, within_percent: 10, decide: value}
name: assay
on:
  pull_request:
  push: {branches: [main]}
permissions: {contents: read}
jobs:
  measure:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with: {submodules: true}
      - uses: actions/setup-go@v5
        with: {go-version: "1.26"}
      - run: go install -C tools/assay ./cmd/assay

      - uses: actions/cache/restore@v4
        id: baseline
        with:
          path: baseline.assay
          key: assay-baseline-${{ github.run_id }}
          restore-keys: assay-baseline-
      - if: steps.baseline.outputs.cache-matched-key != ''
        run: assay baseline set main "$(assay import baseline.assay --json | jq -r .run)"

      # Exit code 3 means a failed gate, and 4 an inconclusive gate or lost jobs. Both fail the step.
      # So does the very first run, which has no baseline yet: on main, it becomes the baseline.
      - run: assay run bench/sweep.yaml
      - if: ${{ !cancelled() }}
        run: assay report --format markdown >> "$GITHUB_STEP_SUMMARY"

      - id: export
        if: ${{ !cancelled() && github.event_name == 'push' && (job.status == 'success' || steps.baseline.outputs.cache-matched-key == '') }}
        run: assay export --without-repos -o baseline.assay
      - if: ${{ !cancelled() && steps.export.outcome == 'success' }}
        uses: actions/cache/save@v4
        with:
          path: baseline.assay
          key: assay-baseline-${{ github.run_id }}
