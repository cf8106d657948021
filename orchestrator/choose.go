package orchestrator

import (
	"cmp"
	"math"
	"slices"
	"time"

	"assay/internal/ledger"
)

// chooser decides which ready job goes to which worker. Priority and fairness choose the run, the
// plan's order chooses the job, and cache affinity chooses the worker. What it remembers only
// makes its choices better; a new one starts from nothing.
type chooser struct {
	workers map[string]*seat
	chosen  time.Time
}

// seat is what the chooser knows of a worker.
type seat struct {
	ledger.Worker
	// held is how many jobs it has, queued or running.
	held int
	// pace is how many jobs it finished in about the last paceSpan.
	pace float64
	// repos are those that it has been sent, and so has mirrored, restored and indexed.
	repos map[string]bool
}

const (
	// A worker is sent, beyond its slots, as many jobs as it finishes in this time. That hides the
	// round trip for quick jobs and comes to nothing for slow ones, which are chosen as late as can be.
	paceSpan  = 50 * time.Millisecond
	maxWindow = 2000
)

func (s *seat) room() int {
	if s == nil || s.Resting != "" {
		return 0
	}
	return max(0, s.Slots+min(int(s.pace/2), maxWindow)-s.held)
}

func (c *chooser) setWorkers(workers []ledger.Worker) {
	known := c.workers
	c.workers = make(map[string]*seat, len(workers))
	for _, w := range workers {
		s := known[w.ID]
		if s == nil {
			s = &seat{repos: map[string]bool{}}
		}
		s.Worker, c.workers[w.ID] = w, s
	}
}

// observe brings the seats up to date, and returns how many jobs each run has with workers.
func (c *chooser) observe(loads []ledger.Load, now time.Time) map[string]int {
	byWorker, byRun := map[string]int{}, map[string]int{}
	for _, l := range loads {
		byWorker[l.Worker] += l.Jobs
		byRun[l.Run] += l.Jobs
	}
	fade := math.Exp(-float64(now.Sub(c.chosen)) / float64(paceSpan))
	c.chosen = now
	for id, s := range c.workers {
		s.pace = s.pace*fade + float64(max(0, s.held-byWorker[id]))
		s.held = byWorker[id]
	}
	return byRun
}

// line is a run's next jobs.
type line struct {
	*activeRun
	jobs []ledger.Candidate
}

type readyFunc func(run *activeRun, toolsets []string, limit int) ([]ledger.Candidate, error)

// choose assigns ready jobs to the workers that have room, and says which runs then have jobs out.
func (c *chooser) choose(runs []*activeRun, loads []ledger.Load, now time.Time, ready readyFunc) ([]ledger.Assignment, map[string]bool, error) {
	out := c.observe(loads, now)
	room := 0
	for _, s := range c.workers {
		room += s.room()
	}
	var lines []*line
	for _, run := range runs {
		var toolsets []string
		for digest, takers := range run.takers {
			if slices.ContainsFunc(takers, func(id string) bool { return c.workers[id].room() > 0 }) {
				toolsets = append(toolsets, digest)
			}
		}
		if len(toolsets) == 0 || run.probing {
			continue
		}
		jobs, err := ready(run, toolsets, room)
		if err != nil {
			return nil, nil, err
		}
		lines = append(lines, &line{run, jobs})
	}
	var assignments []ledger.Assignment
	for {
		if lines = slices.DeleteFunc(lines, func(l *line) bool { return len(l.jobs) == 0 }); len(lines) == 0 {
			break
		}
		// Among equals the newer run goes first: a small run must not wait behind a large one's every job.
		next := slices.MinFunc(lines, func(a, b *line) int {
			return cmp.Or(cmp.Compare(b.Priority, a.Priority), cmp.Compare(out[a.ID], out[b.ID]), b.CreatedAt.Compare(a.CreatedAt))
		})
		job := next.jobs[0]
		next.jobs = next.jobs[1:]
		if s := c.seatFor(job, next.takers[job.Toolset]); s != nil {
			s.held++
			s.repos[job.Repo] = true
			out[next.ID]++
			assignments = append(assignments, ledger.Assignment{Job: job.ID, Worker: s.ID})
		}
	}
	busy := map[string]bool{}
	for run, jobs := range out {
		busy[run] = jobs > 0
	}
	return assignments, busy, nil
}

// seatFor prefers a free slot to a place in a window, then a worker that knows the repository, then the emptiest.
func (c *chooser) seatFor(job ledger.Candidate, takers []string) *seat {
	var best *seat
	rank := func(s *seat) []int {
		return []int{count(s.held < s.Slots), count(s.repos[job.Repo]), s.room()}
	}
	for _, id := range takers {
		if s := c.workers[id]; s.room() > 0 && (best == nil || slices.Compare(rank(s), rank(best)) > 0) {
			best = s
		}
	}
	return best
}

func count(b bool) int {
	if b {
		return 1
	}
	return 0
}
