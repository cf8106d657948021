package bench

import (
	"math"
	"math/rand/v2"
	"strconv"
	"testing"
	"time"

	"assay/proto"
)

const (
	slots    = 64
	noOpJobs = 50_000
	// rounds is how often the two sides take turns.
	rounds = 3
)

func BenchmarkNoOpJobs(b *testing.B) {
	var ours, theirs []time.Duration
	for range rounds * b.N {
		theirs = append(theirs, alone(b, func(t testing.TB) time.Duration {
			q := newRiver(t, func() {})
			return timed(func() { q.run(noOpJobs) })
		}))
		ours = append(ours, alone(b, func(t testing.TB) time.Duration {
			f, p := newFleet(t), planOf(noOpJobs)
			f.dispatch()
			f.addWorker(slots, func(*proto.Job) {})
			f.run(planOf(1)) // the worker has now probed the tool
			var run string
			took := timed(func() { run = f.run(p) })
			f.expectScored(run, noOpJobs)
			return took
		}))
	}
	report(b, map[string]float64{
		"assay-jobs/s": noOpJobs / median(ours), "river-jobs/s": noOpJobs / median(theirs), "ratio": median(theirs) / median(ours),
		"target-min-ratio": 1.25,
	})
}

func BenchmarkSubmitToStart(b *testing.B) {
	started := make(chan time.Time, 1)
	waits := func(run func()) (times []time.Duration) {
		for range 41 {
			time.Sleep(130 * time.Millisecond) // idle again, and out of step with either side's polling
			began := time.Now()
			run()
			times = append(times, (<-started).Sub(began))
		}
		return times[1:] // the first opens connections
	}
	var ours, theirs []time.Duration
	for range rounds * b.N {
		theirs = append(theirs, alone(b, func(t testing.TB) []time.Duration {
			q := newRiver(t, func() { started <- time.Now() })
			return waits(func() { q.run(1) })
		})...)
		ours = append(ours, alone(b, func(t testing.TB) []time.Duration {
			f := newFleet(t)
			f.dispatch()
			f.addWorker(slots, func(*proto.Job) { started <- time.Now() })
			return waits(func() { f.run(planOf(1)) })
		})...)
	}
	report(b, map[string]float64{
		"assay-p50-ms": 1000 * median(ours), "assay-p95-ms": 1000 * quantile(ours, 0.95),
		"river-p50-ms": 1000 * median(theirs), "river-p95-ms": 1000 * quantile(theirs, 0.95),
		"p95-ratio": quantile(ours, 0.95) / quantile(theirs, 0.95), "target-max-ratio": 1.5,
	})
}

// BenchmarkSleepingJobs compares a run with the shortest that any schedule could be.
// Assay knows the lengths in three ways: not at all, from a corpus's verify_seconds on a first run, and from the sweep's last run.
// The corpus's time is the true one times a log-normal error, so that a third are wrong by more than 2x and one in twenty by more than 4x.
func BenchmarkSleepingJobs(b *testing.B) {
	const jobs, workers = 2000, 8
	lengths, random := make([]time.Duration, jobs), rand.New(rand.NewPCG(1, 1))
	var total, longest time.Duration
	for n := range lengths {
		// Most take from 0.1 to 1 s, and one in fifty from 5 to 15 s.
		lengths[n] = time.Duration(100+random.IntN(900)) * time.Millisecond
		if n%50 == 49 {
			lengths[n] = time.Duration(5000+random.IntN(10_000)) * time.Millisecond
		}
		total, longest = total+lengths[n], max(longest, lengths[n])
	}
	f := newFleet(b)
	f.dispatch()
	for range workers {
		f.addWorker(slots/workers, func(j *proto.Job) {
			n, _ := strconv.Atoi(j.Task.Id)
			time.Sleep(lengths[n])
		})
	}
	unknown := timed(func() { f.expectScored(f.run(planOf(jobs)), jobs) })
	shipped := planOf(jobs)
	shipped.Name = "shipped" // another sweep, which has no last run
	for n, task := range shipped.Suites[0].Tasks {
		task.VerifySeconds = lengths[n].Seconds() * math.Exp2(random.NormFloat64())
	}
	guessed := timed(func() { f.expectScored(f.run(shipped), jobs) })
	var known []time.Duration
	for range b.N {
		known = append(known, timed(func() { f.expectScored(f.run(planOf(jobs)), jobs) }))
	}
	bound := max(total/slots, longest).Seconds()
	report(b, map[string]float64{
		"bound-s": bound, "ratio": median(known) / bound, "target-max-ratio": 1.05,
		"first-run-ratio": guessed.Seconds() / bound, "no-guess-ratio": unknown.Seconds() / bound,
	})
}
