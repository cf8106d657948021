package results

import (
	"maps"
	"slices"

	"assay/internal/ledger"
	"assay/proto"
	"assay/results/score"
	"assay/results/stats"
	"assay/suites"
	_ "assay/suites/all" // registers the suites
)

// table is a suite's scores, averaged within each task.
type table struct {
	suite            *proto.Suite
	def              *suites.Definition
	scorer           score.Scorer
	rows             []*Row
	truth, absent    int
	lostPreparing    int
	skippedPreparing int
	asked            Asked
	verified         *Verified
	health           []RepoHealth
	machines         []Machine
	summary          suites.Summary
	evidence         evidence
	tallies          []tally // by arm
	baselines        []int   // by arm
	// alpha is the level of a look, for all intervals and tests. It is 0 in a suite without looks.
	alpha float64
	// inGroup says that it describes one group of a breakdown.
	inGroup bool
}

func newTable(suite *proto.Suite, scorer score.Scorer) *table {
	t := &table{suite: suite, def: suites.Named(suite.Suite), scorer: scorer, alpha: levelOf(suite.Stopping)}
	if t.def.Summary != nil {
		t.summary = t.def.Summary(suite)
	}
	for i := range suite.Arms {
		t.tallies, t.baselines = append(t.tallies, newTally()), append(t.baselines, suite.BaselineOf(i))
	}
	return t
}

func (t *table) add(run ledger.Run, task *ledger.Task) {
	r := &Row{Task: task.Task.Id, Repo: task.Task.Repo.GetName(), Title: task.Task.Title(),
		Labels: map[string]string{}, Cells: make([]Cell, len(t.suite.Arms))}
	maps.Copy(r.Labels, task.Task.Labels)
	if v := verificationOf(run, t.suite, task); v != nil {
		t.addVerification(v)
	} else if t.def.Layout == suites.ByRepo {
		t.health = append(t.health, healthOf(run, task))
	}
	for _, job := range task.Jobs {
		t.addMachine(job.Outcome.GetMeasurement().GetMachine())
		if usd := t.evidence.costs[job.ID].USD; usd > 0 && job.Arm != "" {
			t.tallies[suites.ArmIndex(t.suite, job.Arm)].Spent += usd
		}
		if job.Arm == "" && job.Outcome.GetClass() == proto.Class_CLASS_LOST {
			t.lostPreparing++
		}
		if job.Arm == "" && job.Outcome.GetClass() == proto.Class_CLASS_SKIPPED && proto.SkipLeavesIncomplete(job.Outcome.Reason) {
			t.skippedPreparing++
		}
		if job.Step == proto.StepIndex || job.Outcome.GetBlocks() != nil {
			continue // an index speaks for the repository, and a rejected task belongs to no group
		}
		// A label of one arm's outcome, such as its index mode, groups the task for all arms.
		for label, value := range job.Outcome.GetLabels() {
			if job.Arm != "" {
				label += ":" + job.Arm
			}
			r.Labels[label] = value
		}
	}
	rollouts := Rollouts(run, task)
	if len(rollouts) == 0 {
		return // it only prepared others
	}
	if slices.ContainsFunc(rollouts, func(r *Rollout) bool { return r.Status != proto.Class_CLASS_SKIPPED.Word() }) {
		t.asked.Add(t.suite, task.Task)
	}
	scores := make([][]score.Scores, len(r.Cells))
	for _, rollout := range rollouts {
		arm := suites.ArmIndex(t.suite, rollout.Arm)
		job := CellJob{Job: rollout.Job.ID, Rollout: rollout.Number, Status: rollout.Status, Reason: rollout.Reason}
		r.Cells[arm].count(rollout)
		if rollout.Status == statusScored {
			own := t.scorer.Score(t.evidence.of(rollout))
			t.learn(own)
			if t.summary != nil {
				t.summary.Add(rollout.Arm, rollout.Number, rollout.Rollout)
			}
			if value, ok := own[t.scorer.Deciding()]; ok {
				job.Value = &value
				r.Cells[arm].addToControl(t.scorer.Control, rollout, own)
			}
			if read, ok := t.evidence.uses[rollout.Driven()]; ok {
				job.Use = read.called
				t.tallies[arm].offers.add(read.offer)
			}
			setback := t.addSetback(&r.Cells[arm], arm, rollout.Job.Outcome, own)
			r.Cells[arm].outcomes += hashOf(proto.Encode(rollout.Job.Outcome))
			job.Reason = rollout.Steps[proto.StepGrade].GetGrade().GetFailure()
			if t.suite.Imported != "" {
				job.Reason = rollout.Job.Outcome.Reason
				t.tallies[arm].authors.add(own)
			}
			scores[arm] = append(scores[arm], own)
			t.tallies[arm].add(t.suite.Arms[arm], rollout, own)
			t.endScored(&job, rollout, own, setback)
		} else {
			t.endUnscored(&job, task, rollout)
		}
		r.Cells[arm].Jobs = append(slices.Grow(r.Cells[arm].Jobs, max(0, int(t.suite.Rollouts)-len(r.Cells[arm].Jobs))), job)
	}
	for arm := range r.Cells {
		c := &r.Cells[arm]
		c.Arm = t.suite.Arms[arm].Name
		slices.SortFunc(c.Jobs, func(a, b CellJob) int { return a.Rollout - b.Rollout })
		c.average(t.scorer, scores[arm])
	}
	if slices.ContainsFunc(r.Cells, func(c Cell) bool { return c.lists != nil }) {
		r.truth = slices.Compact(slices.Sorted(slices.Values(hashPaths(task.Task.Truth.GetFiles()))))
	}
	t.rows = append(t.rows, r)
	t.truth, t.absent = t.truth+len(task.Task.Truth.GetFiles()), t.absent+len(task.Task.Truth.GetAbsent())
}

func (c *Cell) count(r *Rollout) {
	c.tally.Planned++
	switch r.Status {
	case statusScored:
		c.tally.Scored++
		if r.Reused {
			c.tally.Reused++
		}
		return
	case ledger.StatusPending:
		c.tally.Pending++
		return
	case proto.Class_CLASS_LOST.Word():
		c.tally.Lost++
	default:
		c.tally.Skipped++
	}
	c.reasons = addReason(c.reasons, Reason{r.Status, r.Reason, 1, r.Job.ID, r.Detail})
}

func addReason(reasons []Reason, r Reason) []Reason {
	i := slices.IndexFunc(reasons, func(o Reason) bool { return o.Class == r.Class && o.Reason == r.Reason })
	if i < 0 {
		return append(reasons, r)
	}
	reasons[i].Jobs += r.Jobs
	return reasons
}

func (c *Cell) average(scorer score.Scorer, rollouts []score.Scores) {
	if len(rollouts) == 0 {
		return
	}
	if scorer.Across != nil {
		rollouts = append(rollouts, scorer.Across(rollouts, c.tally.Planned))
	}
	c.metrics, c.means, c.counts = scorer.Metrics, make([]float64, len(scorer.Metrics)), make([]int32, len(scorer.Metrics))
	var values []float64
	for m, metric := range scorer.Metrics {
		values = values[:0]
		for _, scores := range rollouts {
			if value, ok := scores[metric.Name]; ok {
				c.means[m] += value
				values = append(values, value)
				if metric.HasQuantiles() {
					c.samples = append(c.samples, sample{m, value})
				}
			}
		}
		c.counts[m] = int32(len(values))
		c.means[m] /= float64(max(len(values), 1))
		if scorer.Median && metric.Kind == score.Amount && c.has(m) {
			c.means[m] = stats.Quantile(values, 0.5)
		}
	}
}
