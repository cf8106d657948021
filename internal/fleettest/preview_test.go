package fleettest_test

import (
	"context"
	"crypto/rand"
	"errors"
	"path/filepath"
	"strings"
	"testing"

	"assay/corpus"
	"assay/internal/fleettest"
	"assay/internal/testenv"
	"assay/orchestrator"
	"assay/orchestrator/plan"
	"assay/orchestrator/sweep"
	"assay/proto"
	"assay/worker/attempt"
)

func TestAPreviewSaysWhatPaidWorkWouldBeLeftBehind(t *testing.T) {
	f, ctx := newLoopFleet(t), t.Context()
	f.script.Do = func(ctx context.Context, a *attempt.Attempt) (*proto.Outcome, error) {
		if a.Job.Step == proto.StepEdit {
			if account, err := f.Ledger.Account(ctx, a.Job.Run); err != nil || account.Empty() { // as the gateway does
				return nil, &attempt.Failure{
					Class: proto.Class_CLASS_SKIPPED, Reason: proto.ReasonBudgetSpent, Err: errors.New("spent"), HandBack: true,
				}
			}
			testenv.Check(t, f.Ledger.AddSpend(ctx, a.Job, &proto.Spend{Id: rand.Text(), Usd: 0.25}))
		}
		return answerLoop(ctx, a)
	}
	foresee := func(change func(*proto.Probe, *proto.Plan)) (orchestrator.Outlook, string) {
		s, err := sweep.Load(filepath.Join(f.dir, "sweep.yaml"))
		testenv.Check(t, err)
		draft, err := plan.Compile(ctx, s, corpus.Locator{})
		testenv.Check(t, err)
		probes := map[string]*proto.Probe{}
		for digest, toolset := range plan.Toolsets(draft.Plan) {
			probes[digest] = f.script.Probe(ctx, toolset)
			change(probes[digest], draft.Plan)
		}
		o, err := orchestrator.Foresee(ctx, f.Ledger, fleettest.Pool, draft.Plan, probes)
		testenv.Check(t, err)
		return o, strings.Join(o.Warnings, "\n")
	}
	newImage := func(p *proto.Probe, _ *proto.Plan) { p.Image = "sha256:new" }

	paused := f.run("budget: {usd: 0.25}\nsuites: [{suite: loop, arms: [native], rollouts: 3}]")
	if _, said := foresee(newImage); !strings.Contains(said, "the unfinished run "+paused.Run) {
		t.Errorf("with the run %s: %q", paused.State, said)
	}
	f.run("budget: {usd: 10}\nsuites: [{suite: loop, arms: [native], rollouts: 3}]")
	if o, said := foresee(func(*proto.Probe, *proto.Plan) {}); said != "" || o.Spent != 3 {
		t.Errorf("with the same tools, $%v is reused: %q", o.Spent, said)
	}
	const lost = "12 stored rollouts of this sweep, which cost $3.00, only because "
	for want, change := range map[string]func(*proto.Probe, *proto.Plan){
		lost + "the job image has changed": newImage,
		lost + "1 is now 2":                func(p *proto.Probe, _ *proto.Plan) { p.Version = "2" },
		"":                                 func(p *proto.Probe, of *proto.Plan) { p.Version, of.Fresh = "2", true },
	} {
		if o, said := foresee(change); !strings.Contains(said, want) || (said == "") != (want == "") || o.Spent != 0 {
			t.Errorf("got %q and $%v reused, want %q", said, o.Spent, want)
		}
	}
}
