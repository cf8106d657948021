package results

import (
	"cmp"
	"iter"
	"slices"
	"unique"

	"assay/internal/ledger"
	"assay/proto"
	"assay/results/score"
	"assay/results/use"
	"assay/suites"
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
						if !yield(RolloutRow{s.Name, r.Repo, r.Task, cell.Arm, job.Rollout, job.Result(), job.Job}) {
							return
						}
					}
				}
			}
		}
	}
}

const noFigure = -1.0

// ending is the words of a [Result].
type ending struct{ verdict, reason, detail string }

// Result returns the rollout's verdict, the class of its failure, its cost and the tools that it used.
func (j CellJob) Result() Result {
	known := func(figure float64) *float64 {
		if figure == noFigure {
			return nil
		}
		return &figure
	}
	e := ending{j.Status, j.Reason, ""}
	if j.ending != (unique.Handle[ending]{}) { // it is scored
		e = j.ending.Value()
	}
	result := Result{e.verdict, e.reason, e.detail, j.Value, known(j.usd), known(j.turns), known(j.elapsedMS), []string{}}
	for tool, counts := range cmp.Or(j.Use, &use.Rollout{}).Called {
		if counts.Used() {
			result.Tools = append(result.Tools, tool.String())
		}
	}
	slices.Sort(result.Tools)
	return result
}

// judged is how a rollout stands, with its scores and its setback if it is scored.
type judged struct {
	CellJob
	scores  score.Scores
	setback int
}

// judge scores a rollout of a task.
func (t *table) judge(task *ledger.Task, r *Rollout) judged {
	v := judged{CellJob{Job: r.Job.ID, Rollout: r.Number, Status: r.Status, Reason: r.Reason}, nil, noSetback}
	if r.Status != statusScored {
		t.endUnscored(&v.CellJob, task, r)
		return v
	}
	v.scores = t.scorer.Score(t.evidence.of(r))
	t.learn(v.scores)
	if value, ok := v.scores[t.scorer.Deciding()]; ok {
		v.Value = &value
	}
	v.Use, v.Reason = t.evidence.uses[r.Driven()].called, r.Steps[proto.StepGrade].GetGrade().GetFailure()
	if t.suite.Imported != "" {
		v.Reason = r.Job.Outcome.Reason
	}
	v.setback = t.setbackOf(suites.ArmIndex(t.suite, r.Arm), r.Job.Outcome, v.scores)
	cause := ""
	if v.setback != noSetback {
		cause = setbackKinds[v.setback].cause
	}
	t.endScored(&v.CellJob, r, v.scores, cause)
	return v
}

// endUnscored gives a rollout without an answer its cost, whichever of its jobs that went to.
func (t *table) endUnscored(j *CellJob, task *ledger.Task, r *Rollout) {
	usd := 0.0
	for _, job := range task.Jobs {
		if job.Arm == r.Arm && job.Rollout == r.Number {
			usd += t.evidence.costs[job.ID].Kept
		}
	}
	j.usd, j.turns, j.elapsedMS = cmp.Or(usd, noFigure), noFigure, noFigure
}

func (t *table) endScored(j *CellJob, r *Rollout, own score.Scores, setback string) {
	figure := func(names ...string) float64 {
		for _, name := range names {
			if value, ok := own[name]; ok {
				return value
			}
		}
		return noFigure
	}
	j.usd, j.turns, j.elapsedMS = figure(score.CostUSD), figure("turns"), figure("wall_ms", "latency_ms")
	j.ending = unique.Make(t.explain(r, j, setback))
}

// explain says why a rollout fell short by the suite's own classes, and failing those by a limit or its setback.
func (t *table) explain(r *Rollout, job *CellJob, setback string) ending {
	result := ending{verdict: statusScored}
	if m := t.scorer.Metric(t.scorer.Deciding()); m.Kind == score.Rate && m.Better != score.Neutral && job.Value != nil {
		result.verdict = Failed
		if *job.Value == score.Is(m.Better == score.Higher) {
			result.verdict = Passed
			return result
		}
	}
	limit := score.LimitOf(r.Job.Outcome)
	switch {
	case t.suite.Imported != "":
		result.reason = job.Reason
	case t.scorer.Failure != nil:
		result.reason = t.scorer.Failure(r.Rollout)
	case setback != "" && limit != "":
		result.reason = score.FailedAtLimit
	default:
		result.reason = setback
	}
	switch result.reason {
	case score.FailedAtLimit:
		result.detail = limit
	case score.FailedOtherFiles:
		result.detail = job.Reason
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
		a := &s.Arms[i]
		for reason, n := range t.tallies[i].failures {
			a.Failures = append(a.Failures, Failure{reason, n})
		}
		slices.SortFunc(a.Failures, func(x, y Failure) int { return cmp.Or(y.Rollouts-x.Rollouts, cmp.Compare(x.Reason, y.Reason)) })
	}
}
