package results

import (
	"strings"
	"testing"

	"assay/internal/ledger"
	"assay/proto"
	"assay/results/gate"
	"assay/results/score"
)

func TestWhatIsNoMeasurementPassesNoGate(t *testing.T) {
	scorer, _ := score.For(&proto.Suite{Suite: "localize"})
	skip := func(reason string) func(*Scorecard, *proto.Gate) {
		return func(c *Scorecard, _ *proto.Gate) {
			c.Suites[0].Rows[0].Cells[0].count(&Rollout{Status: "skipped", Reason: reason})
		}
	}
	for says, change := range map[string]func(*Scorecard, *proto.Gate){
		"meets the criterion.":    skip(proto.ReasonTaskInvalid),
		"could overturn":          skip(proto.ReasonToolAbsent),
		"1 job without an answer": skip(ledger.ReasonNoWorker),
		"without an answer could": skip("from-a-later-release"),
		"is a rehearsal":          func(c *Scorecard, _ *proto.Gate) { c.Rehearsal = true },
		"is unfinished":           func(c *Scorecard, _ *proto.Gate) { c.State = ledger.RunPaused },
		"has no suite":            func(_ *Scorecard, g *proto.Gate) { g.Suite = "other" },
		"has no arm other":        func(_ *Scorecard, g *proto.Gate) { g.Form, g.Against = proto.FormRatio, "other" },
		"has no metric":           func(_ *Scorecard, g *proto.Gate) { g.Metric = "pass_at_1" },
		"no task has a value":     func(_ *Scorecard, g *proto.Gate) { g.Metric = "cost_usd" },
	} {
		row := &Row{Cells: make([]Cell, 1)}
		row.Cells[0].average(scorer, []score.Scores{{"recall": 1}}, new(slab[float64]))
		card := &Scorecard{State: ledger.RunDone, Suites: []Suite{{Name: "s", Scorer: scorer, Arms: []Arm{{Arm: "a"}}, Rows: []*Row{row}}}}
		g := &proto.Gate{Suite: "s", Arm: "a", Metric: "recall", Statistic: proto.StatisticMean, Form: proto.FormValue, Limit: 0.9, ByValue: true}
		change(card, g)
		card.decideGates([]*proto.Gate{g})
		if r := card.Gates[0]; !strings.Contains(r.Sentence, says) || (r.Verdict == gate.Pass) != strings.HasPrefix(says, "meets") {
			t.Errorf("want %q, got %s: %s", says, r.Verdict, r.Sentence)
		}
	}
}

func TestSkipsDecideWhetherARunIsComplete(t *testing.T) {
	for reason, want := range map[string]bool{
		proto.ReasonTaskInvalid: true, proto.ReasonToolAbsent: true,
		proto.ReasonRehearsal: false, ledger.ReasonNoWorker: false, "unknown": false,
	} {
		arm := Arm{Jobs: Jobs{Planned: 20, Scored: 2, Skipped: 18}, Reasons: []Reason{{Class: "skipped", Reason: reason, Jobs: 18}}}
		if card := (&Scorecard{State: ledger.RunDone, Suites: []Suite{{Arms: []Arm{arm}}}}); card.Complete() != want {
			t.Errorf("with 18 jobs skipped as %s, complete is %v", reason, !want)
		}
	}
}
