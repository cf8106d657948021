package tune

import (
	"maps"
	"math"
	"slices"

	"assay/internal/strict"
	"assay/orchestrator/api"
	"assay/orchestrator/sweep"
	"assay/proto"
	"assay/results/score"
)

// objective is a weighted sum of a task's metrics, of which more is better. The weights of its shares add up to 1.
type objective []weighted

type weighted struct {
	score.Metric
	weight float64
}

func newObjective(s *sweep.Sweep, suite *proto.Suite) (objective, error) {
	scorer, _ := score.For(suite)
	usable := map[string]score.Metric{}
	for _, m := range scorer.Metrics {
		if m.Better != score.Neutral {
			usable[m.Name] = m
		}
	}
	for _, r := range scorer.Ratios {
		delete(usable, r.Name)
	}
	for _, saving := range scorer.Savings {
		delete(usable, saving.Name)
	}
	weights, at := s.Tune.Objective, strict.Place{"tune", "objective"}
	if len(weights) == 0 {
		weights = map[string]float64{scorer.Deciding(): 1}
	}
	var o objective
	var shares float64
	for _, name := range slices.Sorted(maps.Keys(weights)) {
		m, ok := usable[name]
		if !ok {
			return nil, s.Doc.Errorf(at.In(name), "suite %s judges no single task by %q; %s",
				suite.Name, name, strict.Suggest(name, slices.Collect(maps.Keys(usable))))
		} else if !(weights[name] > 0) || math.IsInf(weights[name], 0) {
			return nil, s.Doc.Errorf(at.In(name), "the weight of %s must be above 0; a metric of which less is better counts that way by itself",
				name)
		}
		o = append(o, weighted{m, weights[name]})
		if m.Kind != score.Amount {
			shares += weights[name]
		}
	}
	for i := 0; i < len(o) && shares > 0; i++ {
		o[i].weight /= shares
	}
	return o, nil
}

// metric describes the objective itself.
func (o objective) metric() score.Metric {
	m := score.Metric{Name: "objective", Kind: score.Share, Better: score.Higher}
	if slices.ContainsFunc(o, func(w weighted) bool { return w.Kind == score.Amount }) {
		m.Kind = score.Amount
	}
	return m
}

// of returns a task's value. It has one only if every rollout is scored and every metric is there.
func (o objective) of(s api.TaskScore) (value float64, whole bool) {
	for _, w := range o {
		x, ok := s.Means[w.Name]
		switch {
		case !ok:
			return 0, false
		case w.Better == score.Lower && w.Kind == score.Amount:
			x = -x
		case w.Better == score.Lower:
			x = 1 - x
		}
		value += w.weight * x
	}
	return value, s.Jobs.Scored == s.Jobs.Planned
}
