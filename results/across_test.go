package results

import (
	"testing"

	"assay/internal/ledger"
	"assay/proto"
	"assay/results/gate"
)

// runOf25 is a run of 25 tasks in which the first ones are measured anew, with equal scores, and the others reused.
func runOf25(number int64, anew int) *Scorecard {
	answer := func(i int, tree []string, truth string) *proto.Outcome {
		o := listing(tree, tree[99], truth)
		o.LatencyMs = float64(100 + i)
		if i < anew {
			o.LatencyMs += float64(number) / 1000
		}
		if i%2 == 0 {
			o.Retrieval.Paths = o.Retrieval.Paths[:1]
		}
		return o
	}
	s := world{suite: "localize", files: 100, tasks: 25, repos: 5}.fold(answer, answer)
	for _, r := range s.Rows {
		c := &r.Cells[1]
		if latency, _ := c.Mean("latency_ms"); latency == float64(int(latency)) && number > 0 {
			c.tally.Reused = 1
		}
		c.Jobs[0].Job = number
	}
	return &Scorecard{State: ledger.RunDone, Suites: []Suite{s}}
}

func TestTheVerySameOutcomesDifferByExactlyNothing(t *testing.T) {
	baseline := runOf25(0, 0)
	equalButNotReused := runOf25(1, 0)
	for _, r := range equalButNotReused.Suites[0].Rows {
		r.Cells[1].tally.Reused = 0
	}
	for name, c := range map[string]struct {
		run       *Scorecard
		identical int
		// reach is how far the interval of the difference in recall goes.
		reach   float64
		verdict gate.Verdict
	}{
		"all reused":            {runOf25(1, 0), 25, 0, gate.Pass},
		"one measured anew":     {runOf25(1, 1), 24, 0.04, gate.Pass},
		"all measured anew":     {runOf25(1, 25), 0, 0.2357, gate.Inconclusive},
		"equal to the last bit": {equalButNotReused, 0, 0.2357, gate.Inconclusive},
	} {
		across := Pair(&baseline.Suites[0], &c.run.Suites[0], "new")
		d := across.Difference["recall"]
		if across.Identical != c.identical || d.Value != 0 || d.Decided() || *d.High < c.reach-1e-4 || *d.High > c.reach+1e-4 {
			t.Errorf("%s: %d identical, and recall differs by %v, up to %v", name, across.Identical, d.Value, *d.High)
		}
		gates := []*proto.Gate{
			{Metric: "recall", Statistic: proto.StatisticMean, Form: proto.FormDifference, Limit: -0.05},
			{Metric: "recall", Statistic: proto.StatisticMean, Form: proto.FormRatio, Limit: 0.9},
		}
		if c.identical == 25 {
			gates = append(gates,
				&proto.Gate{Metric: "latency_ms", Statistic: proto.StatisticP95, Form: proto.FormRatio, Limit: 1, AtMost: true},
				&proto.Gate{Metric: "tokens", Statistic: proto.StatisticMean, Form: proto.FormRatio, Limit: 1, AtMost: true})
		}
		for _, g := range gates {
			g.Arm, g.Baseline = "new", "main"
			g.Reference = &proto.Reference{Samples: baseline.evidenceFor(g, g.Arm).Own}
		}
		c.run.decideGates(gates)
		for _, r := range c.run.Gates {
			if r.Verdict != c.verdict {
				t.Errorf("%s: %s: %s", name, r.Verdict, r.Sentence)
			}
		}
	}
}
