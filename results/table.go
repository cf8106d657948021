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
	// paths numbers the hashes of the paths in lists and truths.
	paths map[uint64]uint32
	// lean leaves out the cells' jobs, and undigested the digests of their outcomes.
	lean, undigested bool
	cells            slab[Cell]
	values           slab[float64]
	// alpha is the level of a look, for all intervals and tests. It is 0 in a suite without looks.
	alpha float64
	// inGroup says that it describes one group of a breakdown.
	inGroup bool
}

func newTable(suite *proto.Suite, scorer score.Scorer) *table {
	t := &table{suite: suite, def: suites.Named(suite.Suite), scorer: scorer, alpha: levelOf(suite.Stopping), paths: map[uint64]uint32{}}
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
		Labels: map[string]string{}, Cells: t.cells.take(len(t.suite.Arms))}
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
		c, v := &r.Cells[arm], t.judge(task, rollout)
		c.count(rollout)
		if rollout.Status == statusScored {
			t.addScored(r, arm, rollout, v)
			scores[arm] = append(scores[arm], v.scores)
		}
		if !t.lean {
			c.Jobs = append(slices.Grow(c.Jobs, max(0, int(t.suite.Rollouts)-len(c.Jobs))), v.CellJob)
		}
	}
	for arm := range r.Cells {
		c := &r.Cells[arm]
		c.Arm = t.suite.Arms[arm].Name
		slices.SortFunc(c.Jobs, func(a, b CellJob) int { return a.Rollout - b.Rollout })
		c.average(t.scorer, scores[arm], &t.values)
		if n := len(t.rows); n > 0 && slices.Equal(c.counts, t.rows[n-1].Cells[arm].counts) {
			c.counts = t.rows[n-1].Cells[arm].counts
		}
	}
	if r.lists != nil {
		r.lists, r.truth = slices.Clone(r.lists), slices.Compact(slices.Sorted(slices.Values(t.number(task.Task.Truth.GetFiles()))))
	}
	t.rows = append(t.rows, r)
	t.truth, t.absent = t.truth+len(task.Task.Truth.GetFiles()), t.absent+len(task.Task.Truth.GetAbsent())
}

// addScored counts a scored rollout in its cell and for its arm.
func (t *table) addScored(row *Row, arm int, r *Rollout, v judged) {
	c, tally := &row.Cells[arm], &t.tallies[arm]
	if t.summary != nil {
		t.summary.Add(r.Arm, r.Number, r.Rollout)
	}
	if v.Value != nil {
		t.addToControl(row, arm, r, v.scores)
	}
	if read, ok := t.evidence.uses[r.Driven()]; ok {
		tally.offers.add(read.offer)
	}
	if isEmpty(r.Job.Outcome) {
		c.empty++
	}
	c.addSetback(v.setback)
	if !t.undigested {
		c.outcomes += hashOf(proto.Encode(r.Job.Outcome))
	}
	if t.suite.Imported != "" {
		tally.authors.add(v.scores)
	}
	if e := v.ending.Value(); e.verdict == Failed {
		tally.failures[e.reason]++
	}
	tally.add(t.suite.Arms[arm], r, v.scores)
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

func (c *Cell) average(scorer score.Scorer, rollouts []score.Scores, kept *slab[float64]) {
	if len(rollouts) == 0 {
		return
	}
	if scorer.Across != nil {
		rollouts = append(rollouts, scorer.Across(rollouts, c.tally.Planned))
	}
	c.metrics, c.counts = scorer.Metrics, make([]int32, len(scorer.Metrics))
	means := make([]float64, len(scorer.Metrics))
	var values, samples []float64
	for m, metric := range scorer.Metrics {
		values = values[:0]
		for _, scores := range rollouts {
			if value, ok := scores[metric.Name]; ok {
				means[m] += value
				values = append(values, value)
			}
		}
		if metric.HasQuantiles() {
			samples = append(samples, values...)
		}
		c.counts[m] = int32(len(values))
		means[m] /= float64(max(len(values), 1))
		if scorer.Median && metric.Kind == score.Amount && c.has(m) {
			means[m] = stats.Quantile(values, 0.5)
		}
	}
	c.values = kept.take(len(means) + len(samples))
	copy(c.values[copy(c.values, means):], samples)
}
