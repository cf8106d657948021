// Package score computes scores. Each is a pure function of a task and the outcomes of one rollout.
package score

import (
	"cmp"
	"maps"
	"slices"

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

// AddTimes adds how long an outcome's index and answer took.
func (s Scores) AddTimes(o *proto.Outcome) {
	s["timeout_rate"] = Is(o.GetTimedOut())
	if o.GetLatencyMs() > 0 || !o.GetTimedOut() { // an index that timed out was never asked
		s["latency_ms"] = o.GetLatencyMs()
	}
	if o.GetStartupMs() > 0 {
		s["startup_ms"] = o.GetStartupMs()
	}
	if set := o.GetSet(); set != nil && set.IndexMs != nil {
		s["index_ms"] = *set.IndexMs
	}
	if found := o.GetRetrieval(); found != nil && found.IndexMs != nil {
		s["index_ms"] = *found.IndexMs
	}
}

// Scorer is how a suite is scored.
type Scorer struct {
	Metrics []Metric
	// Headline names the metrics that a table shows, the deciding one first.
	Headline []string
	// Agentic says that a model drives some arm, so that the default table keeps to the few metrics of [Scorer.Shown].
	Agentic bool
	// Always names a metric besides the deciding one that every answer would have, so that missing answers are bounded on it too.
	Always string
	Score  func(Rollout) Scores
	// Failure, if set, names the class of a rollout that has failed.
	Failure func(Rollout) string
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

// Deciding names the metric by which arms are judged, or is empty for a suite without metrics.
func (s Scorer) Deciding() string { return cmp.Or(s.Headline...) }

// Index returns where a metric stands among the Metrics, or -1.
func (s Scorer) Index(name string) int {
	return slices.IndexFunc(s.Metrics, func(m Metric) bool { return m.Name == name })
}

// Metric returns one of the Metrics, or an empty one.
func (s Scorer) Metric(name string) Metric {
	if m := s.Index(name); m >= 0 {
		return s.Metrics[m]
	}
	return Metric{}
}

// IsRatio reports whether a metric is one of the Ratios.
func (s Scorer) IsRatio(name string) bool {
	return slices.ContainsFunc(s.Ratios, func(r Ratio) bool { return r.Name == name })
}

// Ratio is a metric that is one metric's mean over another's.
type Ratio struct{ Name, Over, Under string }

// Saving is a metric of differences only: the share of the baseline's mean of an amount that an arm does without.
type Saving struct{ Name, Of string }

var scorers = map[string]func(*proto.Suite) Scorer{}

// Register adds a suite's scorer, and the one for its imported results. Either may be nil. Only suites.Register calls it.
func Register(name string, own, imported func(*proto.Suite) Scorer) {
	scorers[name] = func(suite *proto.Suite) Scorer {
		switch {
		case suite.Imported != "" && imported != nil:
			s := imported(suite)
			s.Score = recorded
			return s
		case own != nil:
			return own(suite)
		}
		return Scorer{Score: func(Rollout) Scores { return nil }}
	}
}

// The figures of an imported rollout that its authors count by. They are no metrics.
const (
	AuthorsJudged    = "authors_judged"
	AuthorsFalseDone = "authors_false_done"
)

// recorded takes the figures that another harness recorded, since it kept too little to compute them from.
func recorded(r Rollout) Scores {
	scores := Scores{}
	for _, outcome := range r.Steps {
		maps.Copy(scores, outcome.GetRecorded())
	}
	return scores
}

// For returns the scorer of a suite, and whether the suite is registered.
func For(suite *proto.Suite) (Scorer, bool) {
	scorer, ok := scorers[suite.Suite]
	if !ok {
		return Scorer{}, false
	}
	return scorer(suite), true
}

// Is returns 1 for true and 0 for false.
func Is(b bool) float64 {
	if b {
		return 1
	}
	return 0
}

// Names returns the names of metrics.
func Names(metrics []Metric) []string {
	all := make([]string, len(metrics))
	for i, m := range metrics {
		all[i] = m.Name
	}
	return all
}

// FailurePrefix starts the name of the share of rollouts that fail for one of [proto.FailureReasons].
const FailurePrefix = "failure_"

// PassAt1 names the share of rollouts that pass.
const PassAt1 = "pass_at_1"
