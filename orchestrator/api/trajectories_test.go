package api

import (
	"bytes"
	"encoding/json"
	"os"
	"strings"
	"testing"

	"assay/internal/testenv"
	"assay/results"
	"assay/results/atif"
)

func TestAnEarlierReleasesRolloutsAreTrajectories(t *testing.T) {
	t.Parallel()
	c := clientOf(t, handlerOn(testenv.OpenLedger(t, testenv.MigratedURL(t))))
	archive, err := os.ReadFile("../../e2e/released/testdata/paid.assay")
	testenv.Check(t, err)
	_, err = Restore.Call(t.Context(), c, Upload{bytes.NewReader(archive)})
	testenv.Check(t, err)
	read := func(wanted results.Selection) (all []atif.Trajectory) {
		download, err := Trajectories.Call(t.Context(), c, TrajectoryRequest{Selection: wanted})
		testenv.Check(t, err)
		var lines bytes.Buffer
		testenv.Check(t, download(&lines))
		for line := range bytes.Lines(lines.Bytes()) {
			all = append(all, atif.Trajectory{})
			testenv.Check(t, json.Unmarshal(line, &all[len(all)-1]))
		}
		return all
	}
	all := read(results.Selection{})
	if len(all) != 7 {
		t.Fatalf("%d trajectories", len(all))
	}
	for _, got := range all {
		if prompt := got.Steps[0].Message; prompt == "" || strings.Contains(prompt, "{{query}}") || len(got.Steps) < 2 ||
			got.Totals.Prompt != nil || *got.Totals.USD == 0 || got.Extra.Scores["cost_usd"] == 0 {
			t.Errorf("got %+v", got)
		}
	}
	one, second := read(results.Selection{Job: all[3].Extra.Job}), read(results.Selection{Arm: "native", Rollout: 2})
	if len(one) != 1 || one[0].ID != all[3].ID || len(second) != 2 {
		t.Errorf("%d of one job, and %d second rollouts", len(one), len(second))
	}
}
