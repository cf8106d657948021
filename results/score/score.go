// Package score computes scores. Each is a pure function of a task and the outcomes of one rollout.
package score

import (
	"cmp"
	"strings"

	"assay/proto"
)

// Rollout is one arm's answer to one task.
type Rollout struct {
	Task *proto.Task
	// Steps are its outcomes by step, with those of the task's preparing jobs. All are scored.
	Steps map[string]*proto.Outcome
	// Beside returns the steps of another arm's scored rollout with the same number, or nil.
	Beside func(arm string) map[string]*proto.Outcome
	// Where a model drove it, USD is what all its attempts cost, and Activity what its transcript shows.
	USD      float64
	Activity *Activity
}

// Scores are values by metric. A metric that does not apply to the rollout is left out.
type Scores map[string]float64

// Kind decides a metric's interval and how it is printed.
type Kind int

// A share lies from 0 to 1; a rate is 0 or 1 for each rollout; an amount is anything from 0 up.
const (
	Share Kind = iota
	Rate
	Amount
)

// Direction says which way a metric is better.
type Direction int

// A neutral metric describes an arm without judging it.
const (
	Lower   Direction = -1
	Neutral Direction = 0
	Higher  Direction = 1
)

// Metric describes one of a suite's metrics.
type Metric struct {
	Name   string
	Kind   Kind
	Better Direction
}

// HasQuantiles reports whether the metric is a time or a count of tokens, whose tail says more than its mean.
func (m Metric) HasQuantiles() bool {
	return strings.HasSuffix(m.Name, "_ms") || strings.HasSuffix(m.Name, "tokens")
}

// Scorer is how a suite is scored.
type Scorer struct {
	Metrics []Metric
	// Headline names the metrics that a table shows, the deciding one first.
	Headline []string
	// Always names a metric besides the deciding one that every answer would have, so that missing answers are bounded on it too.
	Always string
	Score  func(Rollout) Scores
	// Across, if set, adds the scores that need all of an arm's scored rollouts of a task, such as pass@k.
	Across func(rollouts []Scores, planned int) Scores
	// PerTask names the metrics that Across gives, which are no means over rollouts.
	PerTask []string
	// Derive, if set, adds values that follow from an arm's means. They have no interval.
	Derive func(means Scores) Scores
	// Ratios and Savings define those of the Metrics that no single rollout has.
	Ratios  []Ratio
	Savings []Saving
	// Control, if set, keeps an arm that ignores the question from being called better.
	Control *Control
	// Median says that a task's amount is the median of its rollouts, not their mean.
	Median bool
	// Reported, if set, says whether a name is that of a number which the tool prints. The outcomes add these to Metrics.
	Reported func(name string) bool
}

// Reported describes a number that a tool prints, of which nothing says which way is better.
func Reported(name string) Metric { return Metric{name, Amount, Neutral} }

// Deciding names the metric by which arms are judged, or is empty for a suite without metrics.
func (s Scorer) Deciding() string { return cmp.Or(s.Headline...) }

// Ratio is a metric that is one metric's mean over another's.
type Ratio struct{ Name, Over, Under string }

// Saving is a metric of differences only: the share of the baseline's mean of an amount that an arm does without.
type Saving struct{ Name, Of string }

var scorers = map[string]func(*proto.Suite) Scorer{
	"localize": func(s *proto.Suite) Scorer {
		return ranked(s, retrieval("recall", "precision", "f1", "mrr", "tokens", "latency_ms"))
	},
	"ranking": func(s *proto.Suite) Scorer {
		return ranked(s, retrieval("mrr", "recall_at_1", "recall_at_5", "recall_at_10", "latency_ms"))
	},
	"agent":              func(s *proto.Suite) Scorer { return ranked(s, gathering()) },
	"loop":               func(s *proto.Suite) Scorer { return loop(int(s.Rollouts)) },
	"review":             review,
	"reduce":             reduce,
	"performance":        performance,
	"checkgate":          checkgate,
	"diagbench":          diagbench,
	proto.SuiteSemantics: semantics,
	proto.SuiteFindings:  findings,
	proto.SuiteSearch:    search,
	proto.SuiteNeedle:    needle,
	proto.SuiteQnA:       qna,
	proto.SuiteProposal:  listed,
	proto.SuiteVerify:    listed,
	proto.SuiteHealth:    listed,
}

// listed is the scorer of a suite whose findings are listed, not averaged.
func listed(*proto.Suite) Scorer { return Scorer{Score: func(Rollout) Scores { return nil }} }

// For returns the scorer of a suite, and whether there is one.
func For(suite *proto.Suite) (Scorer, bool) {
	if suite.Imported != "" {
		return imported(suite), true
	}
	scorer, ok := scorers[suite.Suite]
	if !ok {
		return Scorer{}, false
	}
	return scorer(suite), true
}

func is(b bool) float64 {
	if b {
		return 1
	}
	return 0
}
