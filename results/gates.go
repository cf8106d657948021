package results

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"assay/internal/ledger"
	"assay/proto"
	"assay/results/gate"
)

// decideGates adds the verdicts on the plan's gates.
func (c *Scorecard) decideGates(gates []*proto.Gate) {
	for _, g := range gates {
		e := c.evidenceFor(g, g.Arm)
		switch {
		case e.Problem != "":
		case g.Against != "":
			other := c.evidenceFor(g, g.Against)
			e.Reference, e.Problem = other.Own, other.Problem
		case g.Baseline != "":
			e.Reference, e.Problem = g.Reference.GetSamples(), g.Reference.GetProblem()
		}
		r := gate.Judge(g, e)
		if s := c.SuiteNamed(g.Suite); e.Problem == "" && r.Verdict != gate.Pass {
			r.Sentence = strings.TrimSpace(r.Sentence + " " + s.SetbackSentence(s.ArmIndex(g.Arm)))
		}
		c.Gates = append(c.Gates, r)
	}
}

// SuiteNamed returns one of the scorecard's suites, or nil.
func (c *Scorecard) SuiteNamed(name string) *Suite {
	if i := slices.IndexFunc(c.Suites, func(s Suite) bool { return s.Name == name }); i >= 0 {
		return &c.Suites[i]
	}
	return nil
}

// ArmIndex returns where an arm stands among the suite's arms and in its rows, or -1.
func (s *Suite) ArmIndex(name string) int {
	return slices.IndexFunc(s.Arms, func(a Arm) bool { return a.Arm == name })
}

// BaselineOf returns where the arm stands that an arm is compared with, which is 0 for the first.
func (s *Suite) BaselineOf(arm int) int {
	if arm == 0 {
		return 0
	}
	return s.ArmIndex(s.Differences[arm-1].Baseline)
}

// IsBaseline reports whether an arm is the first, or another is compared with it.
func (s *Suite) IsBaseline(arm int) bool {
	return arm == 0 || slices.ContainsFunc(s.Differences, func(d Difference) bool { return d.Baseline == s.Arms[arm].Arm })
}

// evidenceFor returns an arm's samples of a gate's metric.
func (c *Scorecard) evidenceFor(g *proto.Gate, arm string) (e gate.Evidence) {
	s := c.SuiteNamed(g.Suite)
	if s == nil {
		return gate.Evidence{Problem: fmt.Sprintf("run %s has no suite %s", c.Run, g.Suite)}
	}
	metric, known := gate.Metrics(s.Scorer)[g.Metric]
	e.Metric, e.Alpha = metric, s.Alpha
	switch i := s.ArmIndex(arm); {
	case i < 0:
		e.Problem = fmt.Sprintf("suite %s of run %s has no arm %s", g.Suite, c.Run, arm)
	case !known:
		e.Problem = fmt.Sprintf("suite %s of run %s has no metric %s", g.Suite, c.Run, g.Metric)
	case c.Rehearsal:
		e.Problem = fmt.Sprintf("run %s is a rehearsal, which measures nothing", c.Run)
	case c.State != ledger.RunDone:
		e.Problem = fmt.Sprintf("run %s is unfinished", c.Run)
	default:
		for _, r := range s.Rows {
			e.Own = append(e.Own, r.sample(i, metric, g.Statistic != proto.StatisticMean))
		}
	}
	return e
}

func (r *Row) sample(arm int, metric gate.Metric, singly bool) *proto.Sample {
	c := &r.Cells[arm]
	s := &proto.Sample{Task: r.Task, Repo: r.Repo, Missing: int32(c.missing() + c.tally.Pending), Outcomes: c.outcomes, Reused: c.reused()}
	for m, own := range c.metrics {
		if own.Name != metric.Over || !c.has(m) {
			continue
		}
		s.Value, s.Rollouts = c.values[m], c.counts[m]
		s.Under, _ = c.Mean(metric.Under)
		if singly {
			s.Values = append(s.Values, c.samples(m)...)
		}
	}
	return s
}

// FixBaselines copies into a new run's gates what their named baselines have now.
func FixBaselines(ctx context.Context, l *ledger.Ledger, p *proto.Plan) error {
	cards := map[string]*Scorecard{}
	for _, g := range p.Gates {
		if g.Baseline == "" {
			continue
		}
		if cards[g.Baseline] == nil {
			run, err := l.Baseline(ctx, g.Baseline)
			if errors.Is(err, ledger.ErrNotFound) {
				g.Reference = &proto.Reference{Problem: fmt.Sprintf(
					"there was no baseline %s when the run began; name one with `assay baseline set`, and judge anew with `assay rescore RUN SWEEP`",
					g.Baseline)}
				continue
			}
			if err == nil {
				cards[g.Baseline], err = Load(ctx, l, run)
			}
			if err != nil {
				return fmt.Errorf("read the baseline %s: %w", g.Baseline, err)
			}
		}
		card := cards[g.Baseline]
		e := card.evidenceFor(g, g.Arm)
		g.Reference = &proto.Reference{Run: card.Run, Samples: e.Own, Problem: e.Problem, OtherCorpus: card.CorpusHash != p.CorpusHash}
		for _, own := range p.Suites {
			if s := card.SuiteNamed(g.Suite); s != nil && own.Name == g.Suite && (s.Suite != own.Suite || s.Tree != own.Tree) {
				g.Reference.Problem = fmt.Sprintf("suite %s of run %s asks another question, or on another tree", g.Suite, card.Run)
			}
		}
	}
	return nil
}
