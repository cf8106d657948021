package fleettest

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"assay/internal/ledger"
	"assay/internal/testenv"
	"assay/orchestrator"
	"assay/proto"
	"assay/results"
	"assay/results/report"
	"assay/worker"
	"assay/worker/attempt"
)

// lookingPlan is a loop suite that may stop early, with 24 valid tasks in one repo, and a flaky one. The first arm is "base".
func lookingPlan(arms ...string) *proto.Plan {
	s := &proto.Suite{Name: "loop", Suite: "loop", Rollouts: 1, StopEarly: true, Settings: &proto.Settings{}}
	for _, name := range append([]string{"base"}, arms...) {
		s.Arms = append(s.Arms, &proto.Arm{Name: name, Kind: proto.AgentKinds[0], Agent: &proto.Agent{Model: "m", Prompt: name}})
	}
	for n := range 25 {
		id := fmt.Sprint("t", n)
		s.Tasks = append(s.Tasks,
			&proto.Task{Id: id, Commit: id, Query: "Trim the names", Repo: &proto.Repo{Name: "repo"}, Change: &proto.Change{Head: id}})
	}
	return &proto.Plan{Name: "sweep", Seed: 1, Attempts: 1, Budget: &proto.Budget{Usd: 1000}, Suites: []*proto.Suite{s}}
}

// looker runs such plans. An edit passes if its arm is "good", and costs a dollar unless that is "cheap". It is lost if lose says.
type looker struct {
	*Fleet
	t      *testing.T
	script *Script
	lose   func(*proto.Job) bool
}

func newLooker(t *testing.T) *looker {
	f := &looker{Fleet: slowFleet(t), t: t, lose: func(*proto.Job) bool { return false }}
	f.script = &Script{Do: func(ctx context.Context, a *attempt.Attempt) (*proto.Outcome, error) {
		job, o := a.Job, Scored("")
		switch {
		case job.Step == proto.StepVerify && job.Task.Id == "t0":
			o.Blocks = &proto.Skip{Reason: proto.RejectFlaky}
		case job.Step == proto.StepEdit && f.lose(job):
			return nil, errBroken
		case job.Step == proto.StepEdit:
			if account, err := f.Ledger.Account(ctx, job.Run); err != nil || account.Empty() {
				return nil, &attempt.Failure{Class: proto.Class_CLASS_SKIPPED, Reason: proto.ReasonBudgetSpent, Err: errBroken, HandBack: true}
			}
			o.Digest, o.Rollout = job.Arm, &proto.Rollout{}
			return o, f.Ledger.AddSpend(ctx, job, &proto.Spend{Id: rand.Text(), Usd: cmp.Or(map[string]float64{"cheap": 0.5}[job.Arm], 1)})
		case job.Step == proto.StepGrade:
			o.Grade = &proto.Grade{Passed: job.Arm == "good"}
		}
		return o, nil
	}}
	f.Work(worker.Config{Runner: f.script, Slots: 4})
	return f
}

func (f *looker) submit(p *proto.Plan) string {
	submitted, err := orchestrator.Submit(f.t.Context(), f.Ledger, Pool, p)
	testenv.Check(f.t, err)
	return submitted.Run
}

func (f *looker) card(run, state string) *results.Scorecard {
	card, err := results.Load(f.t.Context(), f.Ledger, f.AwaitState(run, state))
	testenv.Check(f.t, err)
	return card
}

func (f *looker) stopping(run string) *proto.Stopping {
	p, err := f.Ledger.Plan(f.t.Context(), run)
	testenv.Check(f.t, err)
	return p.Suites[0].Stopping
}

// edits returns, for each edit that has begun, the look that first sees its task.
func (f *looker) edits(run string) (looks []int) {
	all := f.stopping(run).Looks
	for _, job := range f.script.Started() {
		if job.Step == proto.StepEdit {
			looks = append(looks, slices.IndexFunc(all, func(l *proto.Look) bool { return slices.Contains(l.Tasks, job.Task.Id) }))
		}
	}
	return looks
}

func (f *looker) expectLooks(card *results.Scorecard, want string) {
	f.t.Helper()
	var states []string
	for _, look := range card.Suites[0].Stopping.Looks {
		for _, c := range look.Comparisons {
			states = append(states, fmt.Sprint(look.Units, ":", c.State))
		}
	}
	expect(f.t, "looks", strings.Join(states, " "), want)
}

func TestAClearEffectStopsAtTheFirstLookAndStaysStopped(t *testing.T) {
	f, ctx := newLooker(t), t.Context()
	f.Dispatch(forever)
	run := f.submit(lookingPlan("good"))
	card := f.card(run, ledger.RunDone)
	var text, archive bytes.Buffer
	report.Text(&text, card, false)
	for _, want := range []string{"good is better than base", "after 12 of 24 tasks", "saved 24 of 48 rollouts", "99.69%", "runs high"} {
		if !strings.Contains(text.String(), want) || !card.Complete() {
			t.Errorf("the run is incomplete, or its scorecard lacks %q:\n%s", want, &text)
		}
	}
	// Neither a resume nor a later run buys more, and copies have the same look.
	testenv.Check(t, f.Ledger.Resume(ctx, run))
	f.expectLooks(f.card(run, ledger.RunDone), "12:decided")
	f.expectLooks(f.card(f.submit(lookingPlan("good")), ledger.RunDone), "12:decided")
	expect(t, "edits by look", fmt.Sprint(f.edits(run)), fmt.Sprint(make([]int, 24)))
	testenv.Check(t, f.Ledger.Export(ctx, run, false, &archive))
	elsewhere := &looker{Fleet: New(t), t: t}
	restored, _, err := elsewhere.Ledger.Restore(ctx, &archive)
	testenv.Check(t, err)
	f.expectLooks(elsewhere.card(restored, ledger.RunDone), "12:decided")
}

func TestFutilityStopsUnlessAGateIsOpen(t *testing.T) {
	f := newLooker(t)
	f.Dispatch(forever)
	card := f.card(f.submit(lookingPlan("same")), ledger.RunDone)
	f.expectLooks(card, "12:futile")
	expect(t, "verdict", card.Suites[0].Differences[0].Conclusion.Verdict, results.NotDecided)

	// With 18 tasks, "at most 30 points worse" holds at the second look's level. With 12 it would at 95%, but not at the first look's.
	gated := lookingPlan("same")
	gated.Gates = []*proto.Gate{{
		Suite: "loop", Arm: "same", Against: "base", Metric: "pass_at_1", Statistic: proto.StatisticMean, Form: proto.FormDifference, Limit: -0.3,
	}}
	card = f.card(f.submit(gated), ledger.RunDone)
	f.expectLooks(card, "12:futile 18:futile")
	expect(t, "gate", fmt.Sprintf("%s %.4f", card.Gates[0].Verdict, card.Gates[0].Alpha), "pass 0.0183")
}

func TestACheaperArmGoesOnUntilItIsShownToSolveNoFewer(t *testing.T) {
	f := newLooker(t)
	f.Dispatch(forever)
	p := lookingPlan("cheap")
	p.Suites[0].Margin = 30
	card := f.card(f.submit(p), ledger.RunDone)
	f.expectLooks(card, "12:open 18:cheaper")
	expect(t, "verdict", card.Suites[0].Differences[0].Conclusion.Summary,
		"cheap solves no fewer tasks than base (within 30 points), for 50% less on every task.")
}

func TestLostJobsKeepAComparisonOpenWhileAnotherKeepsItsVerdict(t *testing.T) {
	f := newLooker(t)
	var lost atomic.Int32
	f.lose = func(job *proto.Job) bool { return job.Arm == "same" && lost.Add(1)%6 == 0 }
	f.Dispatch(forever)
	run := f.submit(lookingPlan("good", "same"))
	card := f.card(run, ledger.RunDone)
	f.expectLooks(card, "12:decided 12:unsure 18:decided 18:unsure 24:decided 24:open")
	if edits := f.edits(run); len(edits) != 72 || !slices.IsSorted(edits) {
		t.Errorf("the edits began in the looks %v", edits)
	}
	for i, want := range []string{"better 1 12 0.0008", "not_decided 3 20 0.0225"} {
		d := card.Suites[0].Differences[i]
		v := d.Metrics["pass_at_1"]
		expect(t, d.Arm, fmt.Sprintf("%s %d %d %.4f", d.Conclusion.Verdict, d.Conclusion.Look, v.N, v.Alpha), want)
	}
}

func TestALookOutlastsAPauseAndARestartAndIsStoredOnce(t *testing.T) {
	f, ctx := newLooker(t), t.Context()
	stop := f.Dispatch(forever)
	p := lookingPlan("good")
	p.Budget.Usd = 10
	run := f.submit(p)
	f.awaitPause(t, run)
	paused := f.card(run, ledger.RunPaused).Suites[0]
	expect(t, "planned", fmt.Sprint(paused.Arms[1].Jobs.Planned), "25")
	expect(t, "between looks", paused.Differences[0].Conclusion.Sentence, "good against base has no verdict before look 1.")

	// The dispatcher ends when the look is due, as if it had been killed before it could store it.
	testenv.Exec(t, f.DatabaseURL, `UPDATE suites SET open = false`)
	expect(t, "continued", f.submit(lookingPlan("good")), run)
	testenv.Eventually(t, "the first look is due", func() bool {
		return !slices.ContainsFunc(f.Jobs(run), func(j ledger.Job) bool { return j.Outcome == nil && j.State != "held" })
	})
	stop()
	testenv.Exec(t, f.DatabaseURL, `UPDATE suites SET open = true`)
	f.Dispatch(forever)
	f.expectLooks(f.card(run, ledger.RunDone), "12:decided")

	// A dispatcher that has lost its lead may still try to store its own.
	testenv.Check(t, f.Ledger.StoreLook(ctx, run, 0, 0, &proto.Look{Standings: []*proto.Standing{{State: "open"}}}))
	f.expectLooks(f.card(run, ledger.RunDone), "12:decided")
	expect(t, "edits", fmt.Sprint(slices.Max(f.edits(run))), "0")
}
