package fleettest

import (
	"context"
	"slices"
	"strings"
	"testing"

	"assay/internal/ledger"
	"assay/internal/testenv"
	"assay/proto"
	"assay/results/report"
	"assay/worker"
	"assay/worker/attempt"
)

// awaitUnserved waits until a run has jobs that no worker can take for this cause, and returns how it stands.
func awaitUnserved(t *testing.T, f *Fleet, id, cause string) (status ledger.Status) {
	t.Helper()
	testenv.Eventually(t, "jobs wait because "+cause, func() bool {
		run, err := f.Ledger.FindRun(t.Context(), id)
		testenv.Check(t, err)
		status, err = f.Ledger.Status(t.Context(), run)
		testenv.Check(t, err)
		return slices.ContainsFunc(status.Counts, func(c ledger.Count) bool {
			return c.Status == ledger.StatusPending && c.Reason == ledger.ReasonNoWorker && strings.HasPrefix(c.Detail, cause)
		})
	})
	return status
}

func TestAJobThatNoWorkerCanTakeIsShownAsSuch(t *testing.T) {
	f := slowFleet(t)
	f.Dispatch(forever)
	run := f.Submit(Run{Tasks: 2, Jobs: twoArms})
	awaitUnserved(t, f, run, "no worker is running")
	f.Work(worker.Config{Runner: lacking("b")})
	testenv.Eventually(t, "only the arm without a tool is left", func() bool {
		return report.Progress(awaitUnserved(t, f, run, "b is not installed")) == "2/4 jobs, 2 that no worker can take"
	})
	script, _ := Held("")
	f.Work(worker.Config{Runner: script})
	script.AwaitStarted(t, 1)
	counts, err := f.Ledger.Counts(t.Context(), run)
	testenv.Check(t, err)
	expect(t, "unserved beside an able worker", ledger.TallyOf(counts).Unserved, "0")
}

func TestANewOrchestratorSendsWorkWhereItsRepoIsKnown(t *testing.T) {
	f := slowFleet(t)
	stop, knowing := f.Dispatch(forever), &Script{}
	w := f.Work(worker.Config{Runner: knowing})
	f.Await(f.Submit(Run{}))
	testenv.Eventually(t, "the worker has told of the repository", func() bool {
		repos, err := f.Ledger.WorkerRepos(t.Context(), w.ID)
		return err == nil && slices.Equal(repos, []string{"repo"})
	})
	stop()
	f.Work(worker.Config{Runner: &Script{}, Slots: 8})
	run := f.Submit(Run{})
	awaitOffers(t, f, 2)
	f.Dispatch(forever)
	f.Await(run)
	expect(t, "jobs of the worker that knows it", len(knowing.Started()), "2")
}

func TestASmallRunPassesALargeOneThatIsUnderWay(t *testing.T) {
	f := slowFleet(t)
	f.Dispatch(forever)
	turn := make(chan struct{})
	script := &Script{Do: func(ctx context.Context, a *attempt.Attempt) (*proto.Outcome, error) {
		if a.Job.Step == "large" {
			select {
			case <-turn:
			case <-ctx.Done():
			}
		}
		return Scored(""), nil
	}}
	f.Work(worker.Config{Runner: script, Slots: 2})
	f.Submit(Run{Tasks: 500, Jobs: []ledger.Draft{{Arm: "a", Step: "large"}}})
	script.AwaitStarted(t, 2)
	small := f.Submit(Run{Tasks: 3})
	testenv.Eventually(t, "the small run is in line", func() bool { return f.Jobs(small)[0].State == "ready" })
	turn <- struct{}{}
	expect(t, "the small run, in the one slot that came free", endings(f.Await(small)), "[scored scored scored]")
}

func TestAJobWhoseClaimArrivedLateIsStillRun(t *testing.T) {
	f := slowFleet(t)
	w := f.Work(worker.Config{Runner: &Script{}})
	run := f.Submit(Run{})
	testenv.Exec(t, f.DatabaseURL, `UPDATE jobs SET state = 'running', fence = 1, key = 'k', worker = $1`, w.ID)
	f.Dispatch(forever)
	expect(t, "job", endings(f.Await(run)), "[scored]")
}
