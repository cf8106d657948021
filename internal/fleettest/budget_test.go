package fleettest

import (
	"context"
	"crypto/rand"
	"errors"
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

var (
	paidEdit  = ledger.Draft{Step: "edit", Arm: "agent", Scope: ledger.SweepScope("sweep")}
	paidJobs  = []ledger.Draft{paidEdit, {Step: "grade", Needs: []int{0}}}
	errBroken = attempt.Lost(proto.ReasonCrash, "it broke")
)

// spender is a script whose edits cost a dollar each, and stop at the budget as the gateway does.
func spender(f *Fleet) *Script {
	return &Script{Do: func(ctx context.Context, a *attempt.Attempt) (*proto.Outcome, error) {
		if a.Job.Step != "edit" {
			return Scored(""), nil
		}
		if account, err := f.Ledger.Account(ctx, a.Job.Run); err != nil || account.Empty() {
			return nil, &attempt.Failure{Class: proto.Class_CLASS_SKIPPED, Reason: proto.ReasonBudgetSpent, Err: errors.New("spent"), HandBack: true}
		}
		return Scored(""), f.Ledger.AddSpend(ctx, a.Job, &proto.Spend{Id: rand.Text(), Usd: 1})
	}}
}

func (f *Fleet) awaitPause(t *testing.T, id string) ledger.Run {
	t.Helper()
	return f.awaitStop(t, id, ledger.RunPaused)
}

func (f *Fleet) awaitStop(t *testing.T, id, state string) (run ledger.Run) {
	t.Helper()
	testenv.Eventually(t, "the run stops", func() bool {
		var err error
		run, err = f.Ledger.FindRun(t.Context(), id)
		testenv.Check(t, err)
		return run.State != ledger.RunActive &&
			!slices.ContainsFunc(f.Jobs(id), func(j ledger.Job) bool { return j.State == ledger.StatusRunning })
	})
	expect(t, "state", run.State, state)
	return run
}

func (f *Fleet) account(t *testing.T, run string) ledger.Account {
	t.Helper()
	account, err := f.Ledger.Account(t.Context(), run)
	testenv.Check(t, err)
	return account
}

func TestASpentBudgetPausesTheRunOnceItsRolloutsAreGraded(t *testing.T) {
	f := slowFleet(t)
	f.Dispatch(forever)
	script := spender(f)
	f.Work(worker.Config{Runner: script})
	run := f.Submit(Run{Tasks: 4, Jobs: paidJobs, Budget: 2})
	paused := f.awaitPause(t, run)
	if paused.Reason != proto.ReasonBudgetSpent || !strings.Contains(paused.Detail, "($2.00 of $2.00), with 2 rollouts unfinished") {
		t.Errorf("paused for %s: %s", paused.Reason, paused.Detail)
	}
	expect(t, "jobs", endings(f.Jobs(run)), "[scored scored scored scored unspecified unspecified unspecified unspecified]")

	before := len(script.Started())
	testenv.Check(t, f.Ledger.Resume(t.Context(), run))
	f.awaitPause(t, run)
	testenv.Check(t, f.Ledger.SetBudget(t.Context(), run, 4))
	expect(t, "attempts without a higher budget", len(script.Started())-before, "0")
	testenv.Check(t, f.Ledger.Resume(t.Context(), run))
	f.Await(run)
	expect(t, "spend", f.account(t, run), "$4.00 of $4.00")

	again := f.Submit(Run{Tasks: 4, Jobs: paidJobs, Budget: 0.5})
	expect(t, "all reused", endings(f.Await(again)), "[reused scored reused scored reused scored reused scored]")
	expect(t, "their cost counts", f.account(t, again), "$4.00 of $0.50")
}

func TestAContinuedRunReusesWhatAnotherBoughtMeanwhile(t *testing.T) {
	f := slowFleet(t)
	f.Dispatch(forever)
	f.Work(worker.Config{Runner: spender(f)})
	first := f.Submit(Run{Tasks: 2, Jobs: []ledger.Draft{paidEdit}, Budget: 1})
	f.awaitPause(t, first)
	f.Await(f.Submit(Run{Tasks: 2, Jobs: []ledger.Draft{paidEdit}, Budget: 2}))
	testenv.Check(t, f.Ledger.Resume(t.Context(), first))
	expect(t, "jobs", endings(f.Await(first)), "[scored reused]")
}

func TestATryPaysAgainAndWithinItsBudget(t *testing.T) {
	f := slowFleet(t)
	f.Dispatch(forever)
	f.Work(worker.Config{Runner: spender(f)})
	const name = ledger.TryPrefix + "sweep"
	for range 2 {
		run := f.Submit(Run{Name: name, Budget: 5, Jobs: []ledger.Draft{{Step: "edit", Scope: ledger.SweepScope(name)}}})
		expect(t, "job", endings(f.Await(run)), "[scored]")
		expect(t, "spend", f.account(t, run), "$1.00 of $5.00")
	}
}

func TestBegunRolloutsGoFirst(t *testing.T) {
	f := slowFleet(t)
	f.Dispatch(forever)
	// The first run begins its last rollout only, and loses it.
	first := f.Work(worker.Config{Runner: &Script{Do: func(ctx context.Context, a *attempt.Attempt) (*proto.Outcome, error) {
		if a.Job.Task.Id != "t2" {
			return nil, attempt.Skipped("later", "not now")
		}
		return nil, errors.Join(errBroken, f.Ledger.PutCheckpoint(ctx, a.Job, &proto.Checkpoint{}))
	}}})
	described := Run{Tasks: 3, Jobs: []ledger.Draft{paidEdit}, Budget: 1}
	f.Await(f.Submit(described))
	first.Stop()
	f.Work(worker.Config{Runner: spender(f)})
	run := f.Submit(described)
	f.awaitPause(t, run)
	expect(t, "what the dollar paid for", endings(f.Jobs(run)), "[unspecified unspecified scored]")
}

func TestFiveLostAttemptsInARowPauseAnAgentsRun(t *testing.T) {
	f := slowFleet(t)
	f.Dispatch(forever)
	var edits atomic.Int32
	f.Work(worker.Config{Runner: &Script{Do: func(_ context.Context, a *attempt.Attempt) (*proto.Outcome, error) {
		if a.Job.Arm == "sound" || (a.Job.Arm == "agent" && edits.Add(1) == 5) {
			return Scored(""), nil
		}
		return nil, errBroken
	}}})
	sound := paidEdit
	sound.Arm = "sound"
	run := f.Submit(Run{Tasks: 20, Jobs: []ledger.Draft{paidEdit, sound}, Budget: 1})
	paused := f.awaitPause(t, run)
	// An attempt may begin while the one before is being recorded, so there can be more.
	before := edits.Load()
	if before < 10 {
		t.Errorf("paused after %d attempts, not after four lost, one scored and five lost", before)
	}
	if paused.Reason != ledger.ReasonArmFailing || !strings.Contains(paused.Detail, "arm agent lost 5 attempts in a row") ||
		!strings.Contains(paused.Detail, "it broke") {
		t.Errorf("paused for %s: %s", paused.Reason, paused.Detail)
	}
	testenv.Check(t, f.Ledger.Resume(t.Context(), run))
	f.awaitPause(t, run)
	if n := edits.Load() - before; n < 5 {
		t.Errorf("paused again after only %d attempts", n)
	}

	expect(t, "an arm without a model", endings(f.Await(f.Submit(Run{Tasks: 4}))), "[lost:crash lost:crash lost:crash lost:crash]")
}

func TestABadKeyPausesAtOnceAndUsesNoAttempt(t *testing.T) {
	f := slowFleet(t)
	f.Dispatch(forever)
	script := &Script{Do: func(_ context.Context, a *attempt.Attempt) (*proto.Outcome, error) {
		if a.Job.Task.Id == "t0" && a.Job.Fence <= Attempts {
			return nil, &attempt.Failure{
				Class: proto.Class_CLASS_SKIPPED, Reason: proto.ReasonBadKey, Err: errors.New("refused"), HandBack: true, Pause: true,
			}
		}
		return Scored(""), nil
	}}
	f.Work(worker.Config{Runner: script})
	run := f.Submit(Run{Jobs: []ledger.Draft{paidEdit}, Budget: 1})
	for n := range Attempts {
		expect(t, "reason", f.awaitPause(t, run).Reason, proto.ReasonBadKey)
		if got := len(script.Started()); got != n+1 {
			t.Errorf("%d attempts began by pause %d", got, n+1)
		}
		testenv.Check(t, f.Ledger.Resume(t.Context(), run))
	}
	expect(t, "attempts", f.Results(f.Await(run)[0].ID), "[handed-back handed-back scored]")
}

func TestRetryRepeatsOnlyWhatWasLost(t *testing.T) {
	f := slowFleet(t)
	f.Dispatch(forever)
	var fixed atomic.Bool
	script := &Script{Do: func(_ context.Context, a *attempt.Attempt) (*proto.Outcome, error) {
		if id := a.Job.Task.Id + " " + a.Job.Step; !fixed.Load() && (id == "t0 grade" || id == "t1 edit" || id == "t2 edit") {
			return nil, errBroken
		}
		return Scored(""), nil
	}}
	f.Work(worker.Config{Runner: script})
	run := f.Submit(Run{Tasks: 3, Jobs: paidJobs, Budget: 1})
	f.Await(run)
	lost, err := f.Ledger.Lost(t.Context(), run)
	testenv.Check(t, err)
	expect(t, "lost jobs", len(lost), "3")
	before := len(script.Started())
	fixed.Store(true)
	testenv.Check(t, f.Ledger.Retry(t.Context(), run, []int64{lost[0].ID, lost[1].ID}))
	expect(t, "jobs", endings(f.Await(run)), "[scored scored scored scored lost:crash skipped:need-failed]")
	expect(t, "a grading, and an edit with its own", len(script.Started())-before, "3")
}

func TestRetryLeavesTheRestOfAStoppedRunStopped(t *testing.T) {
	for _, state := range []string{ledger.RunCancelled, ledger.RunPaused} {
		t.Run(state, func(t *testing.T) {
			f := slowFleet(t)
			f.Dispatch(forever)
			var fixed atomic.Bool
			script := &Script{Do: func(_ context.Context, a *attempt.Attempt) (*proto.Outcome, error) {
				if !fixed.Load() {
					_, err := f.Ledger.Stop(t.Context(), a.Job.Run, state, &proto.Skip{Reason: state, Detail: "enough"})
					return nil, errors.Join(errBroken, err)
				}
				return Scored(""), nil
			}}
			run := f.Submit(Run{Tasks: 3, Jobs: []ledger.Draft{paidEdit, {Step: "grade", Arm: paidEdit.Arm, Needs: []int{0}}}, Budget: 1})
			testenv.Exec(t, f.DatabaseURL, `UPDATE runs SET attempts = 1`)
			f.Work(worker.Config{Runner: script, Slots: 1})
			var lost []ledger.LostJob
			testenv.Eventually(t, "the first edit is lost", func() bool {
				lost, _ = f.Ledger.Lost(t.Context(), run)
				return len(lost) > 0
			})
			fixed.Store(true)
			testenv.Exec(t, f.DatabaseURL, `UPDATE jobs SET state = 'held' WHERE task = 2`) // as for a later look
			testenv.Eventually(t, "the run takes a retry", func() bool { return f.Ledger.Retry(t.Context(), run, []int64{lost[0].ID}) == nil })
			stopped := f.awaitStop(t, run, state)
			expect(t, "the cause", stopped.Reason+" "+stopped.Detail, state+" enough")
			expect(t, "the lost edit, its retry and its grading", len(script.Started()), "3")
			testenv.Exec(t, f.DatabaseURL, `UPDATE jobs SET state = 'new' WHERE state = 'held'`)
			testenv.Check(t, f.Ledger.Resume(t.Context(), run))
			expect(t, "jobs", endings(f.Await(run)), "[scored scored scored scored scored scored]")
		})
	}
}
