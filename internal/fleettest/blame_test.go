package fleettest

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"assay/internal/ledger"
	"assay/internal/testenv"
	"assay/proto"
	"assay/worker"
	"assay/worker/attempt"
)

// losing returns a script that loses the attempts picked, and scores the rest.
func losing(picked func(*proto.Job) bool) *Script {
	return &Script{Do: func(_ context.Context, a *attempt.Attempt) (*proto.Outcome, error) {
		if picked(a.Job) {
			return nil, attempt.Lost(proto.ReasonCrash, "the disk is read-only")
		}
		return Scored(""), nil
	}}
}

func listed(f *Fleet, w *Worker) ledger.Worker {
	workers, err := f.Ledger.Workers(f.t.Context(), Pool)
	testenv.Check(f.t, err)
	return workers[slices.IndexFunc(workers, func(l ledger.Worker) bool { return l.ID == w.ID })]
}

func TestAWorkerThatFailsEverythingIsTakenOutAndComesBack(t *testing.T) {
	f := slowFleet(t)
	var fixed atomic.Bool
	broken := losing(func(*proto.Job) bool { return !fixed.Load() })
	healthy, release := Held("")
	bad, good := f.Work(worker.Config{Runner: broken}), f.Work(worker.Config{Runner: healthy})
	// Agents with one attempt each: no job may be lost to the worker, nor the run paused for its arm.
	run := f.Submit(Run{Tasks: 60, Budget: 1, Jobs: []ledger.Draft{{Arm: "a", Scope: ledger.SweepScope("sweep")}}})
	testenv.Exec(t, f.DatabaseURL, `UPDATE runs SET attempts = 1`)
	awaitOffers(t, f, 2)
	f.Dispatch(forever)
	testenv.Eventually(t, "the worker is doubted", func() bool { return listed(f, bad).Doubted })
	release()
	expect(t, "jobs", slices.Compact(endings(f.Await(run))), "[scored]")
	testenv.Eventually(t, "the worker is out, with the cause", func() bool {
		return strings.Contains(listed(f, bad).Resting, "(crash: the disk is read-only); it is tried again at")
	})

	good.Stop()
	fixed.Store(true)
	run = f.Submit(Run{Name: "next"})
	awaitUnserved(t, f, run, "every worker that could is resting; "+bad.ID+" because it lost")
	testenv.Exec(t, f.DatabaseURL, `UPDATE workers SET out_until = now()`)
	expect(t, "after its time out", endings(f.Await(run)), "[scored]")
}

func TestBrokenJobsTakeOutNoWorkerAndAreRetriedOnAnother(t *testing.T) {
	f := slowFleet(t)
	script := losing(func(*proto.Job) bool { return true })
	workers := []*Worker{f.Work(worker.Config{Runner: script}), f.Work(worker.Config{Runner: script})}
	run := f.Submit(Run{Tasks: 14})
	awaitOffers(t, f, 2)
	f.Dispatch(forever)
	jobs, moved := f.Await(run), 0
	expect(t, "jobs", slices.Compact(endings(jobs)), "[lost:crash]")
	for _, j := range jobs {
		attempts, err := f.Ledger.Attempts(t.Context(), j.ID)
		testenv.Check(t, err)
		moved += len(slices.CompactFunc(attempts, func(a, b ledger.Attempt) bool { return a.Worker == b.Worker })) - 1
	}
	if moved < len(jobs)/2 { // not all, since a doubted worker gets none
		t.Errorf("%d of %d jobs were retried on the other worker", moved, len(jobs))
	}
	for _, w := range workers {
		if l := listed(f, w); l.Doubted || strings.Contains(l.Resting, "in a row") {
			t.Errorf("a healthy worker is blamed: %+v", l)
		}
	}
}

func TestAJobThatKillsItsWorkersIsStoppedAndItsNeighboursAreNot(t *testing.T) {
	f := slowFleet(t)
	f.Dispatch(forever)
	run := f.Submit(Run{Jobs: []ledger.Draft{{Step: "killer"}, {Step: "one"}, {Step: "two"}}})
	for _, together := range []int{3, 3, 1, 1} {
		script, _ := Held("never")
		w := f.Work(worker.Config{Runner: script, Slots: 3})
		script.AwaitStarted(t, together)
		w.Vanish()
		expect(t, "jobs on the worker", len(script.Started()), fmt.Sprint(together))
	}
	f.Work(worker.Config{Runner: &Script{}, Slots: 3})
	jobs := f.Await(run)
	expect(t, "jobs", endings(jobs), "[lost:worker-died scored scored]")
	expect(t, "attempts of the killer", f.Results(jobs[0].ID), "[expired expired expired expired]")
	expect(t, "attempts of a neighbour", f.Results(jobs[1].ID), "[expired expired scored]")
}
