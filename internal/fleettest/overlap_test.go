package fleettest

import (
	"testing"
	"time"

	"assay/internal/ledger"
	"assay/worker"
)

func TestOverlappingRunsOfASweepPayForEachRolloutOnce(t *testing.T) {
	t.Parallel()
	const tasks = 4
	f := New(t)
	script, release := Held("bought")
	paid := ledger.Draft{Arm: "a", Scope: ledger.SweepScope("sweep")}
	first := f.Submit(Run{Tasks: tasks, Budget: 10, Jobs: []ledger.Draft{paid}})
	second := f.Submit(Run{Tasks: tasks, Budget: 10, Jobs: []ledger.Draft{paid}})
	f.Dispatch(0)
	f.Work(worker.Config{Runner: script, Slots: 2 * tasks})
	script.AwaitStarted(t, tasks)
	time.Sleep(500 * time.Millisecond) // in which the others could start too
	release()
	f.Await(first)
	f.Await(second)
	if started := script.Started(); len(started) != tasks {
		t.Errorf("%d rollouts were paid for, of %d", len(started), tasks)
	}
}
