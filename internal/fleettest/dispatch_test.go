package fleettest

import (
	"context"
	"strings"
	"testing"
	"time"

	"assay/internal/ledger"
	"assay/internal/testenv"
	"assay/proto"
	"assay/worker"
)

var twoArms = []ledger.Draft{{Arm: "a"}, {Arm: "b"}}

func lacking(absent string) *Script {
	return &Script{Look: func(_ context.Context, arm string) string {
		if arm == absent {
			return arm + " is not installed"
		}
		return ""
	}}
}

func awaitOffers(t *testing.T, f *Fleet, n int) {
	t.Helper()
	testenv.Eventually(t, "the workers have probed", func() bool {
		offers, err := f.Ledger.Offers(t.Context(), Pool)
		return err == nil && len(offers) >= n
	})
}

func TestOnlyWorkersWithThePinnedVersionTakeJobs(t *testing.T) {
	f := slowFleet(t)
	f.Dispatch(0)
	pinned, _ := Held("")
	w := f.Work(worker.Config{Runner: pinned})
	run := f.Submit(Run{Tasks: 2})
	pinned.AwaitStarted(t, 1)
	newer := &Script{Version: "2"}
	f.Work(worker.Config{Runner: newer, Slots: 8})
	awaitOffers(t, f, 2)
	w.Stop()
	jobs := f.Await(run)
	expect(t, "jobs", endings(jobs), "[skipped:tool-absent skipped:tool-absent]")
	expect(t, "cause", jobs[0].Outcome.Detail, "the run is fixed to a 1 in the process sandbox, and the workers have 2 in the process sandbox")

	f.Work(worker.Config{Runner: &Script{}})
	testenv.Check(t, f.Ledger.Resume(t.Context(), run))
	expect(t, "resumed", endings(f.Await(run)), "[scored scored]")
	expect(t, "jobs of the newer worker", len(newer.Started()), "0")
}

func TestJobsWaitForAWorkerWithTheirTool(t *testing.T) {
	f := slowFleet(t)
	f.Dispatch(forever)
	f.Work(worker.Config{Runner: lacking("b")})
	run := f.Submit(Run{Jobs: twoArms})
	awaitOffers(t, f, 2)
	testenv.Eventually(t, "the other arm is done", func() bool { return f.Jobs(run)[0].Outcome != nil })
	f.Work(worker.Config{Runner: &Script{}})
	expect(t, "jobs", endings(f.Await(run)), "[scored scored]")
}

func TestJobsAreSkippedWhenPatienceEnds(t *testing.T) {
	f := slowFleet(t)
	f.Dispatch(300 * time.Millisecond)
	expect(t, "without workers", endings(f.Await(f.Submit(Run{}))), "[skipped:no-worker]")
	f.Work(worker.Config{Runner: lacking("b")})
	jobs := f.Await(f.Submit(Run{Jobs: twoArms}))
	expect(t, "without a tool", endings(jobs), "[scored skipped:tool-absent]")
	expect(t, "cause", jobs[1].Outcome.Detail, "b is not installed")
}

func TestNoArmRunsAheadWhileAnotherIsBeingProbed(t *testing.T) {
	f := slowFleet(t)
	probed := make(chan struct{})
	script := &Script{Look: func(ctx context.Context, arm string) string {
		if arm == "b" {
			select {
			case <-probed:
			case <-ctx.Done():
			}
		}
		return ""
	}}
	run := f.Submit(Run{Tasks: 3, Jobs: twoArms})
	f.Work(worker.Config{Runner: script})
	f.Dispatch(forever)
	// A run of the ready arm alone shows that the dispatcher has had its chance.
	f.Await(f.Submit(Run{Priority: -1}))
	close(probed)
	f.Await(run)
	var order []string
	for _, j := range script.Started() {
		if j.Run == run {
			order = append(order, j.Task.Id+j.Arm)
		}
	}
	expect(t, "order", order, "[t0a t0b t1a t1b t2a t2b]")
}

func TestPriorityComesFirstAndEqualRunsShareTheSlots(t *testing.T) {
	f := slowFleet(t)
	names := map[string]string{
		f.Submit(Run{Tasks: 20, Priority: -1}): "low", f.Submit(Run{Tasks: 20}): "old",
		f.Submit(Run{Tasks: 3, Priority: 1}): "urgent", f.Submit(Run{Tasks: 20}): "new",
	}
	script, _ := Held("")
	f.Work(worker.Config{Runner: script, Slots: 7})
	awaitOffers(t, f, 1)
	f.Dispatch(forever)
	script.AwaitStarted(t, 7)
	slots := map[string]int{}
	for _, j := range script.Started() {
		slots[names[j.Run]]++
	}
	expect(t, "slots", slots, "map[new:2 old:2 urgent:3]")
}

func TestARestingWorkerTakesNoJobs(t *testing.T) {
	f := slowFleet(t)
	f.Dispatch(forever)
	resting := &Script{}
	f.Work(worker.Config{Runner: resting, Slots: 8, Resting: func() string { return "the disk is full" }})
	run := f.Submit(Run{Tasks: 5})
	awaitOffers(t, f, 1)
	f.Work(worker.Config{Runner: &Script{}})
	f.Await(run)
	expect(t, "jobs of the resting worker", len(resting.Started()), "0")
}

func TestEveryJobOfALargeRunIsRunOnceAndAccountedFor(t *testing.T) {
	f := slowFleet(t)
	f.Dispatch(forever)
	script := &Script{}
	for range 2 {
		f.Work(worker.Config{Runner: script, Slots: 64, Ledger: f.Ledger})
	}
	run := f.Submit(Run{Tasks: 2500, Jobs: twoArms})
	expect(t, "scored", strings.Count(strings.Join(endings(f.Await(run)), " "), proto.Class_CLASS_SCORED.Word()), "5000")
	expect(t, "times run", len(script.Started()), "5000")
	counts, err := f.Ledger.Counts(t.Context(), run)
	testenv.Check(t, err)
	expect(t, "counts", counts, "[{suite  a scored  false 2500 } {suite  b scored  false 2500 }]")
}
