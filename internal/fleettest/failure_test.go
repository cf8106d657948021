package fleettest

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"assay/internal/ledger"
	"assay/internal/queue"
	"assay/internal/testenv"
	"assay/proto"
	"assay/worker"
	"assay/worker/attempt"
)

func TestAKilledWorkersJobGoesToAnotherWhenItsLeaseRunsOut(t *testing.T) {
	f := slowFleet(t)
	f.Dispatch(forever)
	stuck, _ := Held("never")
	victim := f.Work(worker.Config{Runner: stuck, Lease: 3 * time.Second})
	run := f.Submit(Run{Tasks: 3})
	stuck.AwaitStarted(t, 1)
	victim.Link.Cut()
	f.Work(worker.Config{Runner: &Script{}})

	jobs := f.Await(run)
	expect(t, "jobs", endings(jobs), "[scored scored scored]")
	if results := f.Results(jobs[0].ID); len(results) < 2 || results[len(results)-2] != ledger.AttemptExpired {
		t.Errorf("attempts: got %v, want an expired one before the last", results)
	}
}

func TestAStaleWorkersLateWriteIsKeptButChangesNothing(t *testing.T) {
	for _, late := range []string{"while the next attempt runs", "after it"} {
		t.Run(late, func(t *testing.T) {
			f := slowFleet(t)
			f.Dispatch(forever)
			first, finishFirst := Held("stale")
			stale := f.Work(worker.Config{Runner: first})
			run := f.Submit(Run{})
			first.AwaitStarted(t, 1)
			stale.Vanish()
			finishFirst()
			awaitSpool(t, stale.Home, 1)
			second, finishSecond := Held("current")
			f.Work(worker.Config{Runner: second})
			second.AwaitStarted(t, 1)
			if late == "after it" {
				finishSecond()
				f.Await(run)
			}
			stale.Link.Mend()
			awaitSpool(t, stale.Home, 0)
			finishSecond()

			job := f.Await(run)[0]
			expect(t, "outcome", job.Outcome.Detail, "current")
			expect(t, "attempts", f.Results(job.ID), "[stale scored]")
		})
	}
}

func TestAWorkerThatLostItsJobStopsWorkingOnIt(t *testing.T) {
	f := slowFleet(t)
	f.Dispatch(forever)
	causes := make(chan error, 1)
	script := &Script{Do: func(ctx context.Context, a *attempt.Attempt) (*proto.Outcome, error) {
		if a.Job.Fence > 1 {
			return Scored(""), nil
		}
		<-ctx.Done()
		causes <- context.Cause(ctx)
		return nil, ctx.Err()
	}}
	w := f.Work(worker.Config{Runner: script})
	run := f.Submit(Run{})
	script.AwaitStarted(t, 1)
	w.Vanish()
	w.Link.Mend()
	expect(t, "job", endings(f.Await(run)), "[scored]")
	expect(t, "cause", <-causes, worker.ErrFenced.Error())
}

func awaitSpool(t *testing.T, home string, outcomes int) {
	t.Helper()
	testenv.Eventually(t, "the outcomes on disk are as many as expected", func() bool {
		files, err := filepath.Glob(filepath.Join(home, "spool", "*.pb"))
		return err == nil && len(files) == outcomes
	})
}

func TestAnOutcomeWaitsOnDiskForTheLedger(t *testing.T) {
	for name, comeBack := range map[string]func(*Fleet, *Worker, *Script){
		"same worker": func(_ *Fleet, w *Worker, _ *Script) { w.Link.Mend() },
		"next worker of the home": func(f *Fleet, w *Worker, s *Script) {
			w.Stop()
			testenv.Check(f.t, os.WriteFile(filepath.Join(w.Home, "spool", "partial-1"), []byte("half"), 0o600))
			f.Work(worker.Config{Runner: s, Home: w.Home})
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := slowFleet(t)
			f.Dispatch(forever)
			script, finish := Held("paid for")
			w := f.Work(worker.Config{Runner: script})
			run := f.Submit(Run{})
			script.AwaitStarted(t, 1)
			w.Vanish()
			finish()
			awaitSpool(t, w.Home, 1)
			comeBack(f, w, script)

			job := f.Await(run)[0]
			awaitSpool(t, w.Home, 0)
			expect(t, "attempts", f.Results(job.ID), "[scored]")
			expect(t, "times run", len(script.Started()), "1")
			output, err := f.Ledger.Blob(t.Context(), job.Outcome.Artifacts["output"])
			testenv.Check(t, err)
			expect(t, "artifact", string(output), "paid for")
		})
	}
}

func TestAnOutcomeGoesToDiskWhileTheLedgerHangs(t *testing.T) {
	f := slowFleet(t)
	f.Dispatch(forever)
	script, finish := Held("paid for")
	w := f.Work(worker.Config{Runner: script})
	run := f.Submit(Run{})
	script.AwaitStarted(t, 1)
	conn, err := pgx.Connect(t.Context(), f.DatabaseURL)
	testenv.Check(t, err)
	_, err = conn.Exec(t.Context(), `BEGIN; LOCK blobs`)
	testenv.Check(t, err)
	finish()
	awaitSpool(t, w.Home, 1)
	testenv.Check(t, conn.Close(t.Context()))
	expect(t, "attempts", f.Results(f.Await(run)[0].ID), "[scored]")
	awaitSpool(t, w.Home, 0)
}

func TestALateAnswerReplacesASkipForWantOfWorkers(t *testing.T) {
	f := slowFleet(t)
	script, finish := Held("paid for")
	w := f.Work(worker.Config{Runner: script})
	f.Dispatch(time.Millisecond)
	run := f.Submit(Run{})
	script.AwaitStarted(t, 1)
	w.Vanish()
	finish()
	awaitSpool(t, w.Home, 1)
	expect(t, "job", endings(f.Await(run)), "[skipped:no-worker]")
	w.Link.Mend()
	awaitSpool(t, w.Home, 0)
	expect(t, "job after the worker came back", endings(f.Await(run)), "[scored]")
}

func TestARedeliveredJobRunsOnce(t *testing.T) {
	f := slowFleet(t)
	f.Dispatch(forever)
	script, finish := Held("once")
	workers := []*Worker{f.Work(worker.Config{Runner: script, Slots: 3}), f.Work(worker.Config{Runner: script, Slots: 3})}
	run := f.Submit(Run{})
	script.AwaitStarted(t, 1)
	job := script.Started()[0].Id
	stream, err := JetStream(t, f.NATSURL).Stream(t.Context(), queue.Stream)
	testenv.Check(t, err)
	redeliver := func(unacknowledged uint64) {
		for _, w := range slices.Repeat(workers, 2) {
			testenv.Check(t, f.Queue.Publish(t.Context(), []queue.Letter{{Worker: w.ID, Job: job}}))
		}
		testenv.Eventually(t, "only a running job's ticket is in the stream", func() bool {
			info, err := stream.Info(t.Context())
			return err == nil && info.State.Msgs == unacknowledged
		})
	}
	redeliver(1)
	finish()
	f.Await(run)
	redeliver(0)
	expect(t, "times run", len(script.Started()), "1")
	expect(t, "attempts", f.Results(job), "[scored]")
}

func TestARunOutlivesAWipedStreamAndItsDispatcher(t *testing.T) {
	f := slowFleet(t)
	stop, js := f.Dispatch(forever), JetStream(t, f.NATSURL)
	turn := make(chan struct{})
	script := &Script{Do: func(context.Context, *attempt.Attempt) (*proto.Outcome, error) {
		<-turn
		return Scored(""), nil
	}}
	f.Work(worker.Config{Runner: script, Slots: 2})
	run := f.Submit(Run{Tasks: 12})
	for n := range 12 {
		turn <- struct{}{}
		switch n {
		case 1, 5:
			testenv.Eventually(t, "the stream is wiped", func() bool { return js.DeleteStream(t.Context(), queue.Stream) == nil })
		case 8:
			f.Dispatch(forever)
			stop()
		}
	}
	for _, job := range f.Await(run) {
		expect(t, "attempts", f.Results(job.ID), "[scored]")
	}
	expect(t, "times run", len(script.Started()), "12")
}

func TestStoppingAndCancellingUseUpNoAttempts(t *testing.T) {
	f := slowFleet(t)
	f.Dispatch(forever)
	script, finish := Held("")
	run := f.Submit(Run{})
	for n := range Attempts {
		w := f.Work(worker.Config{Runner: script})
		script.AwaitStarted(t, n+1)
		w.Stop()
	}
	f.Work(worker.Config{Runner: script})
	script.AwaitStarted(t, Attempts+1)
	_, err := f.Ledger.Stop(t.Context(), run, ledger.RunCancelled, &proto.Skip{Reason: proto.ReasonCancelled})
	testenv.Check(t, err)
	testenv.Eventually(t, "the job is handed back", func() bool { return f.Jobs(run)[0].State != "running" })
	finish()
	testenv.Check(t, f.Ledger.Resume(t.Context(), run))
	expect(t, "attempts", f.Results(f.Await(run)[0].ID), "[handed-back handed-back handed-back scored]")
}

func TestEveryWayToFailEndsInAClass(t *testing.T) {
	f := slowFleet(t)
	f.Dispatch(forever)
	f.Work(worker.Config{Slots: 4, Runner: &Script{Do: func(_ context.Context, a *attempt.Attempt) (*proto.Outcome, error) {
		switch step := a.Job.Step; {
		case step == "crash", step == "flaky" && a.Job.Fence == 1:
			return nil, attempt.Lost(proto.ReasonCrash, "bad \xff\x00 bytes")
		case step == "panic":
			panic("oops")
		case step == "no class":
			return &proto.Outcome{}, nil
		case step == "skip":
			return nil, attempt.Skipped(proto.ReasonTaskInvalid, "nothing to ask")
		case step == "odd text":
			return &proto.Outcome{Class: proto.Class_CLASS_SCORED, Reason: "a\x00", Digest: "\x00", Blocks: &proto.Skip{Reason: "\x00"}}, nil
		}
		return Scored(a.Job.Task.Truth.String()), nil
	}}})
	jobs := f.Await(f.Submit(Run{Jobs: []ledger.Draft{
		{Step: "flaky"}, {Step: "crash"}, {Step: "panic"}, {Step: "no class"}, {Step: "skip"}, {Step: "odd text"},
	}}))
	expect(t, "jobs", endings(jobs), "[scored lost:crash lost:error lost:error skipped:task-invalid scored:a\uFFFD]")
	expect(t, "the truth that a worker sees", jobs[0].Outcome.Detail, "<nil>")
	expect(t, "attempts of a flaky job", f.Results(jobs[0].ID), "[lost scored]")
	expect(t, "attempts of a crashing job", f.Results(jobs[1].ID), "[lost lost]")
	expect(t, "attempts of a skipped job", f.Results(jobs[4].ID), "[skipped]")
}
