package results

import (
	"unique"

	"assay/results/score"
	"assay/results/use"
)

// Row is one task of a suite, with what each arm made of it.
type Row struct {
	Task   string            `json:"task"`
	Repo   string            `json:"repo"`
	Title  string            `json:"title"`
	Labels map[string]string `json:"labels"`
	// Cells are in the order of the suite's arms.
	Cells []Cell `json:"arms"`

	// truth has the sorted numbers of the files to find, where the suite's control tries lists on other tasks.
	truth []uint32
	lists lists
}

// Cell is one arm on one task.
type Cell struct {
	Arm string `json:"arm"`
	// Jobs has one entry for each rollout, in their order. [Summarize] may leave it empty.
	Jobs []CellJob `json:"jobs"`

	tally   Jobs
	reasons []Reason
	// counts are by metric; a count of 0 means that no rollout has the metric. Cells share both, so neither may be changed.
	metrics []score.Metric
	counts  []int32
	// values has each metric's mean, and then the single rollouts' values of each metric that has quantiles.
	values []float64
	// outcomes is a digest of the scored answers, in any order.
	outcomes uint64
	// setbacks counts the scored rollouts by [setbackKinds], if any has one, and empty those that say nothing, rightly or not.
	setbacks *[len(setbackKinds)]int32
	empty    int
	// unearned is the part of the deciding mean that needs no knowledge of the question.
	// Until the fold it is a sum, and lists are still to be added.
	unearned float64
}

// CellJob is how one rollout stands. A rollout and its grading count as one.
type CellJob struct {
	// Job is the first of the rollout's jobs that is not scored, or else the first of all.
	Job     int64 `json:"job"`
	Rollout int   `json:"rollout"`
	// Status is a class, or "pending". Reason says why it is lost or skipped, or why a scored edit failed.
	Status string `json:"status"`
	Reason string `json:"reason,omitempty"`
	// Value is its score on the suite's deciding metric, if it has one.
	Value *float64 `json:"value,omitempty"`
	// Use is what its agent called, if it is scored and has a transcript.
	Use *use.Rollout `json:"-"`

	// These are what [CellJob.Result] needs besides, in little room, since a run may have a million rollouts.
	ending                unique.Handle[ending]
	usd, turns, elapsedMS float64
}

// Counts accounts for the cell's jobs.
func (c *Cell) Counts() Jobs { return c.tally }

// Mean returns a metric's mean over the scored rollouts, and whether any of them has the metric.
func (c *Cell) Mean(name string) (float64, bool) {
	for m, metric := range c.metrics {
		if metric.Name == name && c.has(m) {
			return c.values[m], true
		}
	}
	return 0, false
}

// Means returns all the means that the cell has. They are built on demand, since a run may have a million cells.
func (c *Cell) Means() score.Scores {
	means := score.Scores{}
	for m, metric := range c.metrics {
		if c.has(m) {
			means[metric.Name] = c.values[m]
		}
	}
	return means
}

func (c *Cell) means() []float64 { return c.values[:len(c.metrics)] }

// samples returns the single rollouts' values of a metric, if that has quantiles.
func (c *Cell) samples(metric int) []float64 {
	if !c.has(metric) || !c.metrics[metric].HasQuantiles() {
		return nil
	}
	rest := c.values[len(c.metrics):]
	for m, earlier := range c.metrics[:metric] {
		if c.has(m) && earlier.HasQuantiles() {
			rest = rest[c.counts[m]:]
		}
	}
	return rest[:c.counts[metric]]
}

// missing counts the jobs that should have had an answer, and have ended without one.
func (c *Cell) missing() int { return missingAmong(c.reasons) }

// reused reports whether all the scored answers are an earlier job's.
func (c *Cell) reused() bool { return c.tally.Reused == c.tally.Scored }

func (c *Cell) has(metric int) bool { return metric < len(c.counts) && c.counts[metric] > 0 }
