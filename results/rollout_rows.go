package results

import (
	"cmp"
	"iter"
	"slices"

	"assay/internal/ledger"
	"assay/proto"
	"assay/results/score"
	"assay/results/use"
)

// The verdicts on a scored rollout, where the suite's deciding metric is a yes or a no.
const (
	Passed = "passed"
	Failed = "failed"
)

// RolloutVerdicts are all that a [Result] can have.
var RolloutVerdicts = []string{
	Passed, Failed, statusScored, proto.Class_CLASS_LOST.Word(), proto.Class_CLASS_SKIPPED.Word(), ledger.StatusPending,
}

// Result is what one rollout came to, and what it took.
type Result struct {
	// Verdict is "passed" or "failed", "scored" where the suite has no pass mark, or "lost", "skipped" or "pending".
	Verdict string `json:"verdict"`
	// Reason is the class of a failure, why another answer fell short, or why the rollout was lost or skipped.
	Reason string `json:"reason"`
	// Detail is the limit that ended it, or what grading found wrong with an edit to other files.
	Detail string `json:"detail"`
	// Score is its value of the suite's deciding metric.
	Score     *float64 `json:"score"`
	USD       *float64 `json:"cost_usd"`
	Turns     *float64 `json:"turns"`
	ElapsedMS *float64 `json:"elapsed_ms"`
	// Tools are the arm's tools, skills, hooks, subagents and programs from which the agent got a real answer.
	Tools []string `json:"tools"`
}

// RolloutRow is one rollout of a run.
type RolloutRow struct {
	Suite   string `json:"suite"`
	Repo    string `json:"repo"`
	Task    string `json:"task"`
	Arm     string `json:"arm"`
	Rollout int    `json:"rollout"`
	Result
	// Job is as in [CellJob].
	Job int64 `json:"job"`
}

// RolloutRows yields every planned rollout, by suite, task, arm and number.
func (c *Scorecard) RolloutRows() iter.Seq[RolloutRow] {
	return func(yield func(RolloutRow) bool) {
		for _, s := range c.Suites {
			for _, r := range s.Rows {
				for _, cell := range r.Cells {
					for _, job := range cell.Jobs {
						if !yield(RolloutRow{s.Name, r.Repo, r.Task, cell.Arm, job.Rollout, job.Result, job.Job}) {
							return
						}
					}
				}
			}
		}
	}
}

// unscoredResult has the cost of a rollout without an answer, whichever of its jobs that went to.
func (t *table) unscoredResult(task *ledger.Task, r *Rollout) Result {
	result, usd := Result{Verdict: r.Status, Reason: r.Reason, Tools: []string{}}, 0.0
	for _, job := range task.Jobs {
		if job.Arm == r.Arm && job.Rollout == r.Number {
			usd += t.evidence.costs[job.ID].Kept
		}
	}
	if usd > 0 {
		result.USD = &usd
	}
	return result
}

// scoredResult explains a rollout that fell short by the suite's own classes, and failing those by a limit or its setback.
func (t *table) scoredResult(r *Rollout, job CellJob, own score.Scores, setback string) Result {
	value := func(name string) *float64 {
		if v, ok := own[name]; ok {
			return &v
		}
		return nil
	}
	result := Result{Verdict: statusScored, Score: job.Value, USD: value(score.CostUSD), Turns: value("turns"),
		ElapsedMS: cmp.Or(value("wall_ms"), value("latency_ms")), Tools: []string{}}
	for tool, counts := range cmp.Or(job.Use, &use.Rollout{}).Called {
		if counts.Used() {
			result.Tools = append(result.Tools, tool.String())
		}
	}
	slices.Sort(result.Tools)
	if m := t.scorer.Metric(t.scorer.Deciding()); m.Kind == score.Rate && m.Better != score.Neutral && job.Value != nil {
		result.Verdict = Failed
		if *job.Value == score.Is(m.Better == score.Higher) {
			result.Verdict = Passed
			return result
		}
	}
	limit := score.LimitOf(r.Job.Outcome)
	switch {
	case t.suite.Imported != "":
		result.Reason = job.Reason
	case t.scorer.Failure != nil:
		result.Reason = t.scorer.Failure(r.Rollout)
	case setback != "" && limit != "":
		result.Reason = score.FailedAtLimit
	default:
		result.Reason = setback
	}
	switch result.Reason {
	case score.FailedAtLimit:
		result.Detail = limit
	case score.FailedOtherFiles:
		result.Detail = job.Reason
	}
	return result
}

// Failure counts an arm's failed rollouts of one class. The Reason is empty for those that are only wrong.
type Failure struct {
	Reason   string `json:"reason"`
	Rollouts int    `json:"rollouts"`
}

// describeFailures counts each arm's failures by class, the most common first.
func (t *table) describeFailures(s *Suite) {
	for i := range s.Arms {
		counts := map[string]int{}
		for _, r := range t.rows {
			for _, job := range r.Cells[i].Jobs {
				if job.Result.Verdict == Failed {
					counts[job.Result.Reason]++
				}
			}
		}
		a := &s.Arms[i]
		for reason, n := range counts {
			a.Failures = append(a.Failures, Failure{reason, n})
		}
		slices.SortFunc(a.Failures, func(x, y Failure) int { return cmp.Or(y.Rollouts-x.Rollouts, cmp.Compare(x.Reason, y.Reason)) })
	}
}
