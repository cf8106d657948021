package all_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"assay/internal/testenv"
	"assay/proto"
	"assay/results/score"
)

var update = flag.Bool("update", false, "write docs/metrics.md")

const metricsIntro = `# Metrics

This page lists every metric of every suite. The dashboard and the HTML report show the same sentences.
It is generated from the metrics.yaml files by %s, so edit those.

A metric is computed for each rollout, averaged within each task, and then averaged over the tasks, unless its sentence says otherwise.
For example, if a change touches four files and an answer names two of them, that answer's recall is 0.5, which a report prints as 50%%.
A *share* lies between 0 and 1. A *rate* is 0 or 1 for each rollout. A metric that does not apply to a rollout is left out of the mean.
The deciding metric is the one on which an arm is called better or worse than the baseline.

K stands for a number of rollouts, LEVEL for each of the suite's levels, and OPERATION for each operation that is timed.
`

func TestTheMetricsPageIsCurrent(t *testing.T) {
	const command = "`go test ./suites/all -run MetricsPage -update`"
	text := fmt.Sprintf(metricsIntro, command)
	for _, def := range shipped {
		if def.Scorer == nil {
			continue
		}
		s := &proto.Suite{
			Rollouts: 2, Settings: &proto.Settings{Levels: []string{"LEVEL"}},
			Arms: []*proto.Arm{{Operations: []*proto.Operation{{Name: "OPERATION"}}}},
		}
		deciding := def.Scorer(s).Deciding()
		s.Settings.TokenBudget = 1 // which adds the metrics of an answer that is cut
		text += fmt.Sprintf("\n## `%s`\n\n%s The deciding metric is `%s`.\n\n", def.Name, def.About, deciding)
		text += "| Metric | Unit | Better | Meaning |\n|---|---|---|---|\n"
		for _, m := range def.Scorer(s).Metrics {
			better := map[score.Direction]string{score.Lower: "lower", score.Neutral: "neither", score.Higher: "higher"}[m.Better]
			text += strings.NewReplacer("_2`", "_K`", " 2 rollouts", " K rollouts").Replace(
				fmt.Sprintf("| `%s` | %s | %s | %s |\n", m.Name, m.Unit, better, m.About))
		}
	}
	path := filepath.Join(testenv.Root(), "docs", "metrics.md")
	if *update {
		testenv.Check(t, os.WriteFile(path, []byte(text), 0o644))
	}
	stored, err := os.ReadFile(path)
	testenv.Check(t, err)
	if string(stored) != text {
		t.Errorf("docs/metrics.md is stale; run %s", command)
	}
}
