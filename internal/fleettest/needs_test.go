package fleettest

import (
	"bytes"
	"context"
	"fmt"
	"sync/atomic"
	"testing"

	"assay/internal/ledger"
	"assay/internal/testenv"
	"assay/proto"
	"assay/worker"
	"assay/worker/attempt"
)

func TestAFailedNeedSkipsWhatFollowsWithTheReason(t *testing.T) {
	f := slowFleet(t)
	f.Dispatch(forever)
	var fixed atomic.Bool
	script := &Script{Do: func(_ context.Context, a *attempt.Attempt) (*proto.Outcome, error) {
		switch id := a.Job.Task.Id + " " + a.Job.Step; {
		case id == "t1 verify":
			return nil, attempt.Lost(proto.ReasonCrash, "it broke")
		case id == "t2 verify" && !fixed.Load():
			return nil, attempt.Skipped("no-sdk", "install it")
		case id == "t3 verify":
			return &proto.Outcome{
				Class: proto.Class_CLASS_SCORED, Blocks: &proto.Skip{Reason: proto.ReasonTaskInvalid, Detail: "no test fails"},
			}, nil
		}
		return Scored(a.Job.Step + "<" + a.Job.Needs["rollout"].GetDetail()), nil
	}}
	f.Work(worker.Config{Runner: script, Slots: 4})
	run := f.Submit(Run{Tasks: 4, Jobs: []ledger.Draft{
		{Step: "verify"}, {Step: "rollout", Needs: []int{0}}, {Step: "grade", Needs: []int{1}, ReadsNeeds: true},
	}})
	jobs := f.Await(run)
	expect(t, "sound", endings(jobs[0:3]), "[scored scored scored]")
	expect(t, "what grading read", jobs[2].Outcome.Detail, "grade<rollout<")
	expect(t, "lost", endings(jobs[3:6]), "[lost:crash skipped:need-failed skipped:need-failed]")
	expect(t, "cause", jobs[5].Outcome.Detail, fmt.Sprintf("its verify job %d was lost: crash", jobs[3].ID))
	expect(t, "skipped", endings(jobs[6:9]), "[skipped:no-sdk skipped:no-sdk skipped:no-sdk]")
	expect(t, "blocked", endings(jobs[9:]), "[scored skipped:task-invalid skipped:task-invalid]")
	expect(t, "cause", jobs[11].Outcome.Detail, "no test fails")

	var archive bytes.Buffer
	testenv.Check(t, f.Ledger.Export(t.Context(), run, false, &archive))
	other := New(t)
	other.Submit(Run{Tasks: 20}) // uses up the numbers that the jobs have here
	_, _, err := other.Ledger.Restore(t.Context(), &archive)
	testenv.Check(t, err)
	restored := other.Jobs(run)
	expect(t, "restored cause", restored[5].Outcome.Detail, fmt.Sprintf("its verify job %d was lost: crash", restored[3].ID))

	before := len(script.Started())
	fixed.Store(true)
	testenv.Check(t, f.Ledger.Resume(t.Context(), run))
	expect(t, "resumed", endings(f.Await(run)[3:]),
		"[lost:crash skipped:need-failed skipped:need-failed scored scored scored scored skipped:task-invalid skipped:task-invalid]")
	expect(t, "jobs run by the resume", len(script.Started())-before, "3")
}

func TestAJobAddedLaterWakesWhenItsNeedEnds(t *testing.T) {
	f := slowFleet(t)
	run := f.Submit(Run{Open: true, Jobs: []ledger.Draft{{Step: "verify"}}})
	plan, err := f.Ledger.Plan(t.Context(), run)
	testenv.Check(t, err)
	testenv.Check(t, f.Ledger.Grow(t.Context(), run, 0, plan, Run{Jobs: []ledger.Draft{{Step: "rollout", Needs: []int{0}}}}.Work(1), false))
	f.Dispatch(forever)
	f.Work(worker.Config{Runner: &Script{}})
	expect(t, "jobs", endings(f.Await(run)), "[scored scored]")
}

func TestWhatAJobReadsIsPartOfItsKey(t *testing.T) {
	f := slowFleet(t)
	f.Dispatch(forever)
	var answer atomic.Pointer[proto.Outcome]
	f.Work(worker.Config{Runner: &Script{Do: func(context.Context, *attempt.Attempt) (*proto.Outcome, error) {
		return proto.Clone(answer.Load()), nil
	}}})
	for _, c := range []struct{ digest, detail, want string }{
		{"one", "", "[scored scored scored scored]"},
		{"one", "told otherwise", "[scored reused reused reused]"},
		{"two", "", "[scored scored reused reused]"},
		// Without a digest, the whole outcome stands for the answer.
		{"", "three", "[scored scored reused reused]"},
		{"", "four", "[scored scored reused reused]"},
		{"", "three", "[scored reused reused reused]"},
	} {
		answer.Store(&proto.Outcome{Class: proto.Class_CLASS_SCORED, Digest: c.digest, Detail: c.detail})
		expect(t, c.digest+" "+c.detail, endings(f.Await(f.Submit(Run{Jobs: []ledger.Draft{
			{Step: "rollout"},
			{Step: "reads", Needs: []int{0}, ReadsNeeds: true, Scope: ledger.ScopeAny},
			{Step: "follows", Needs: []int{0}, Scope: ledger.ScopeAny},
			{Step: "reads nothing", ReadsNeeds: true, Scope: ledger.ScopeAny},
		}}))), c.want)
	}
}

func TestWhichOutcomesAreReused(t *testing.T) {
	f := slowFleet(t)
	f.Dispatch(forever)
	do := func(_ context.Context, a *attempt.Attempt) (*proto.Outcome, error) {
		if a.Job.Step == "skip" {
			return nil, attempt.Skipped("no", "no")
		}
		return &proto.Outcome{Class: proto.Class_CLASS_SCORED, Detail: a.Job.Run, TimedOut: a.Job.Step == "slow"}, nil
	}
	w := f.Work(worker.Config{Runner: &Script{Do: do}, Slots: 4})
	run := func(name string, fresh bool) []ledger.Job {
		paid := ledger.SweepScope(name)
		return f.Await(f.Submit(Run{Name: name, Fresh: fresh, Jobs: []ledger.Draft{
			{Arm: "fixed", Scope: ledger.ScopeAny},
			{Arm: "model", Scope: paid},
			{Arm: "timing", Scope: ledger.ScopeNone},
			{Arm: "fixed", Step: "slow", Scope: ledger.ScopeAny},
			{Arm: "model", Step: "slow", Scope: paid},
			{Arm: "fixed", Step: "skip", Scope: ledger.ScopeAny},
		}}))
	}
	const anew = "[scored scored scored scored scored skipped:no]"
	expect(t, "first run", endings(run("x", false)), anew)
	expect(t, "same sweep", endings(run("x", false)), "[reused reused scored scored reused skipped:no]")
	expect(t, "another sweep", endings(run("y", false)), "[reused scored scored scored scored skipped:no]")
	fresh := run("x", true)
	expect(t, "fresh", endings(fresh), anew)
	expect(t, "the outcome reused after a fresh run", run("x", false)[1].Outcome.Detail, fresh[1].Run)
	w.Stop()
	f.Work(worker.Config{Runner: &Script{Do: do, Version: "2"}, Slots: 4})
	expect(t, "another version", endings(run("x", false)), anew)
}
