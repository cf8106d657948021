package results

import (
	"maps"
	"slices"

	"assay/internal/ledger"
	"assay/proto"
	"assay/results/score"
)

// table is a suite's scores, averaged within each task.
type table struct {
	suite  *proto.Suite
	scorer score.Scorer
	rows   []*row
	// toolsets are the digests that each arm's jobs ran with, and versions what its tool called itself.
	toolsets, versions []map[string]bool
	truth, absent      int
	lostPreparing      int
	verified           *Verified
	health             []RepoHealth
	evidence           evidence
	tallies            []tally // by arm
}

// row is one task.
type row struct {
	id, repo string
	labels   map[string]string
	cells    []cell // by arm
}

// cell is one arm on one task.
type cell struct {
	jobs    Jobs
	reasons []Reason
	// means and counts are by metric; a count of 0 means that no rollout has the metric.
	means  []float64
	counts []int32
}

func newTable(suite *proto.Suite, scorer score.Scorer) *table {
	t := &table{suite: suite, scorer: scorer}
	for range suite.Arms {
		t.toolsets, t.versions = append(t.toolsets, map[string]bool{}), append(t.versions, map[string]bool{})
		t.tallies = append(t.tallies, tally{models: map[string]bool{}, limits: map[float64]bool{}})
	}
	return t
}

func (t *table) add(run ledger.Run, task *ledger.Task) {
	r := &row{id: task.Task.Id, repo: task.Task.Repo.GetName(), labels: map[string]string{}, cells: make([]cell, len(t.suite.Arms))}
	maps.Copy(r.labels, task.Task.Labels)
	if v := verificationOf(run, task); v != nil {
		t.addVerification(v)
	} else if t.suite.Suite == proto.SuiteHealth {
		t.health = append(t.health, healthOf(run, task))
	}
	for _, job := range task.Jobs {
		if usd := t.evidence.costs[job.ID]; usd > 0 && job.Arm != "" {
			t.tallies[t.armNamed(job.Arm)].Spent += usd
		}
		if job.Arm == "" && job.Outcome.GetClass() == proto.Class_CLASS_LOST {
			t.lostPreparing++
		}
		if job.Step == proto.StepIndex || job.Outcome.GetBlocks() != nil {
			continue // an index speaks for the repository, and a rejected task belongs to no group
		}
		// A label of one arm's outcome, such as its index mode, groups the task for all arms.
		for label, value := range job.Outcome.GetLabels() {
			if job.Arm != "" {
				label += ":" + job.Arm
			}
			r.labels[label] = value
		}
	}
	rollouts := Rollouts(run, task)
	if len(rollouts) == 0 {
		return // it only prepared others
	}
	scores := make([][]score.Scores, len(r.cells))
	for _, rollout := range rollouts {
		arm := t.armNamed(rollout.Arm)
		if r.cells[arm].count(rollout); rollout.Status == statusScored {
			scores[arm] = append(scores[arm], t.scorer.Score(t.evidence.of(rollout)))
			t.tallies[arm].add(rollout.Driven().GetRollout())
			t.toolsets[arm][rollout.Job.Toolset] = true
			t.versions[arm][rollout.Job.Outcome.ToolVersion] = true
		}
	}
	for arm := range r.cells {
		r.cells[arm].average(t.scorer, scores[arm])
	}
	t.rows = append(t.rows, r)
	t.truth, t.absent = t.truth+len(task.Task.Truth.GetFiles()), t.absent+len(task.Task.Truth.GetAbsent())
}

func (t *table) armNamed(name string) int {
	return slices.IndexFunc(t.suite.Arms, func(a *proto.Arm) bool { return a.Name == name })
}

func (c *cell) count(r *Rollout) {
	c.jobs.Planned++
	switch r.Status {
	case statusScored:
		if c.jobs.Scored++; r.Reused {
			c.jobs.Reused++
		}
		return
	case ledger.StatusPending:
		c.jobs.Pending++
		return
	case proto.Class_CLASS_LOST.Word():
		c.jobs.Lost++
	default:
		c.jobs.Skipped++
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

func (c *cell) average(scorer score.Scorer, rollouts []score.Scores) {
	if len(rollouts) == 0 {
		return
	}
	if scorer.Across != nil {
		rollouts = append(rollouts, scorer.Across(rollouts, c.jobs.Planned))
	}
	c.means, c.counts = make([]float64, len(scorer.Metrics)), make([]int32, len(scorer.Metrics))
	for m, metric := range scorer.Metrics {
		for _, scores := range rollouts {
			if value, ok := scores[metric.Name]; ok {
				c.means[m] += value
				c.counts[m]++
			}
		}
		c.means[m] /= float64(max(c.counts[m], 1))
	}
}

func (c *cell) has(metric int) bool { return c.counts != nil && c.counts[metric] > 0 }
