package orchestrator

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"assay/internal/ledger"
)

// chooser decides which ready job goes to which worker. Priority and fairness choose the run, the
// plan's order chooses the job, and cache affinity chooses the worker. What it remembers only
// makes its choices better; a new one starts from nothing.
type chooser struct {
	workers map[string]*workerState
	chosen  time.Time
	// passed is how many of each run's next jobs were left to wait for a certain worker, and must be looked past.
	passed map[string]int
	// emptying says that a worker is getting no jobs in this choice, to make way for one that must run alone.
	emptying bool
}

// workerState is what the chooser knows of a worker.
type workerState struct {
	ledger.Worker
	// assigned is how many jobs it runs or has tickets for.
	assigned int
	// pace is how many jobs it finished in about the last paceSpan.
	pace float64
	// repos are those that it has worked on or been sent, and so has mirrored, restored and indexed.
	repos map[string]bool
	// reserved says that it has a job that must run alone, or is being emptied for one.
	reserved bool
}

const (
	// A worker is sent, beyond its slots, as many jobs as it finishes in this time. That hides the
	// round trip for quick jobs and comes to nothing for slow ones, which are chosen as late as can be.
	paceSpan  = 50 * time.Millisecond
	maxWindow = 2000
)

func (s *workerState) room() int {
	if s == nil || s.Resting != "" || s.reserved {
		return 0
	}
	return max(0, s.Slots+min(int(s.pace), maxWindow)-s.assigned)
}

// setWorkers keeps the states of known workers, and asks which repositories the new ones have.
func (c *chooser) setWorkers(workers []ledger.Worker, reposOf func(worker string) ([]string, error)) error {
	known := c.workers
	c.workers = make(map[string]*workerState, len(workers))
	for _, w := range workers {
		s := known[w.ID]
		if s == nil {
			s = &workerState{repos: map[string]bool{}}
			repos, err := reposOf(w.ID)
			if err != nil {
				return err
			}
			for _, repo := range repos {
				s.repos[repo] = true
			}
		}
		s.Worker, c.workers[w.ID] = w, s
	}
	return nil
}

// stocked reports whether every worker has a full window of several jobs for each slot, as only those with very quick jobs do.
func (c *chooser) stocked() bool {
	for _, s := range c.workers {
		if s.room() > 0 || s.assigned < 3*s.Slots {
			return false
		}
	}
	return len(c.workers) > 0
}

// working reports whether a worker takes jobs when it has room.
func (c *chooser) working(id string) bool { return c.workers[id] != nil && c.workers[id].Resting == "" }

// trusted leaves out the doubted workers, unless only those would take jobs.
func (c *chooser) trusted(workers []string) []string {
	trusted := slices.DeleteFunc(slices.Clone(workers), func(id string) bool { return !c.working(id) || c.workers[id].Doubted })
	if len(trusted) == 0 {
		return workers
	}
	return trusted
}

// whyAllRest says why none of the workers takes jobs, or is empty if one does.
func (c *chooser) whyAllRest(workers []string) string {
	if s := c.workers[workers[0]]; s != nil && !slices.ContainsFunc(workers, c.working) {
		return fmt.Sprintf("every worker that could is resting; %s because %s", s.ID, s.Resting)
	}
	return ""
}

// observe brings the workers' states up to date, and returns how many jobs each run has with workers.
func (c *chooser) observe(loads []ledger.Load, now time.Time) map[string]int {
	byWorker, byRun, alone := map[string]int{}, map[string]int{}, map[string]bool{}
	for _, l := range loads {
		byWorker[l.Worker] += l.Jobs
		byRun[l.Run] += l.Jobs
		alone[l.Worker] = alone[l.Worker] || l.Alone
	}
	fade := math.Exp(-float64(now.Sub(c.chosen)) / float64(paceSpan))
	c.chosen, c.emptying = now, false
	for id, s := range c.workers {
		s.pace = s.pace*fade + float64(max(0, s.assigned-byWorker[id]))
		s.assigned, s.reserved = byWorker[id], alone[id]
	}
	return byRun
}

// line is a run's next jobs.
type line struct {
	*activeRun
	jobs []ledger.Candidate
}

type readyFunc func(run *activeRun, toolsets []string, limit int) ([]ledger.Candidate, error)

// choose assigns ready jobs to the workers that have room, and returns how many jobs each run then has with workers.
func (c *chooser) choose(
	runs []*activeRun, loads []ledger.Load, now time.Time, ready readyFunc,
) ([]ledger.Assignment, map[string]int, error) {
	out := c.observe(loads, now)
	room := 0
	for _, s := range c.workers {
		room += s.room()
	}
	hasRoom := func(id string) bool { return c.workers[id].room() > 0 }
	var lines []*line
	for _, run := range runs {
		var toolsets []string
		for digest, takers := range run.takers {
			if slices.ContainsFunc(takers, hasRoom) {
				toolsets = append(toolsets, digest)
			}
		}
		if len(toolsets) == 0 || run.probing {
			continue
		}
		jobs, err := ready(run, toolsets, room+c.passed[run.ID])
		if err != nil {
			return nil, nil, err
		}
		lines = append(lines, &line{run, jobs})
	}
	var assignments []ledger.Assignment
	c.passed = map[string]int{}
	for {
		lines = slices.DeleteFunc(lines, func(l *line) bool { return len(l.jobs) == 0 })
		if len(lines) == 0 {
			break
		}
		// Among equals the newer run goes first: a small run must not wait behind a large one's every job.
		next := slices.MinFunc(lines, func(a, b *line) int {
			return cmp.Or(cmp.Compare(b.Priority, a.Priority), cmp.Compare(out[a.ID], out[b.ID]), b.CreatedAt.Compare(a.CreatedAt))
		})
		job := next.jobs[0]
		next.jobs = next.jobs[1:]
		if s := c.workerFor(job, next.takers[job.Toolset]); s != nil {
			s.assigned++
			s.repos[job.Repo] = true
			out[next.ID]++
			assignments = append(assignments, ledger.Assignment{Job: job.ID, Worker: s.ID})
		} else if job.Alone || len(job.LostOn) > 0 {
			c.passed[next.ID] = min(c.passed[next.ID]+1, maxWindow)
		}
	}
	return assignments, out, nil
}

// workerFor prefers a free slot to a place in a window, then a worker that knows the repository, then the emptiest.
// A job that was lost waits for a worker that has not lost it, if there is one.
func (c *chooser) workerFor(job ledger.Candidate, takers []string) *workerState {
	if len(job.LostOn) > 0 {
		others := slices.DeleteFunc(slices.Clone(takers), func(id string) bool { return slices.Contains(job.LostOn, id) })
		if slices.ContainsFunc(others, c.working) {
			takers = others
		}
	}
	var best *workerState
	rank := func(s *workerState) []int {
		if job.Alone {
			return []int{-s.assigned}
		}
		return []int{count(s.assigned < s.Slots), count(s.repos[job.Repo]), s.room()}
	}
	for _, id := range takers {
		if s := c.workers[id]; s.room() > 0 && (best == nil || slices.Compare(rank(s), rank(best)) > 0) {
			best = s
		}
	}
	switch {
	case best == nil || !job.Alone:
	case best.assigned == 0:
		best.reserved = true
	default: // one worker at a time is emptied, so that the rest go on
		best.reserved, c.emptying = !c.emptying, true
		return nil
	}
	return best
}

func count(b bool) int {
	if b {
		return 1
	}
	return 0
}
