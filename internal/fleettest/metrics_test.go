package fleettest_test

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"assay/internal/fleettest"
	"assay/internal/ledger"
	"assay/internal/testenv"
	"assay/proto"
	"assay/results"
	"assay/results/report"
	"assay/worker/attempt"
)

const editsAndBuilds = `{"type":"system","subtype":"init","model":"claude-sonnet-4-6","claude_code_version":"9.9"}
{"type":"assistant","message":{"id":"1","content":[{"type":"tool_use","id":"a","name":"Bash",` +
	`"input":{"command":"sed -i s/a/b/ A.cs && dotnet build"}}]}}
{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"a","content":"Build succeeded."}]}}
{"type":"assistant","message":{"id":"2","content":[{"type":"text","text":"Done."}]}}
{"type":"result","subtype":"success","stop_reason":"end_turn"}`

// answerAsAgent is answerLoop at a quarter of a dollar an attempt. The first attempt of a second rollout is lost.
func answerAsAgent(ctx context.Context, a *attempt.Attempt) (*proto.Outcome, error) {
	o, err := answerLoop(ctx, a)
	if job := a.Job; job.Step == proto.StepEdit {
		a.AddSpend(&proto.Spend{Id: fmt.Sprint(job.Id, "/", job.Fence), Usd: 0.25})
		a.Keep(proto.ArtifactTranscript, []byte(editsAndBuilds))
		if job.Rollout == 2 && job.Fence == 1 {
			return nil, attempt.Lost(proto.ReasonCrash, "wedged")
		}
		o.Rollout = &proto.Rollout{Model: job.Toolset.Arm.Agent.GetModel(), ElapsedMs: 1000, Tokens: 500, Resumes: job.Fence - 1}
	}
	return o, err
}

func TestLoopMetricsComeFromStoredTranscriptsAndSpend(t *testing.T) {
	f := newLoopFleet(t)
	f.script.Do = answerAsAgent
	const sweep = "suites: [{suite: loop, arms: [native], rollouts: 2, repos: a}]\nbudget: {usd: 10}"
	first, reusing := f.run(sweep), f.run(sweep)
	for _, card := range []*results.Scorecard{first, reusing} {
		arm := card.Suites[0].Arms[0]
		var got []float64
		for _, name := range strings.Fields("pass_at_1 false_done reached_green builds turns tokens wall_ms cost_usd cost_per_solved_usd") {
			got = append(got, arm.Metrics[name].Value)
		}
		mentions(t, fmt.Sprint(got, *arm.Driven), "[0.5 0.5 1 1 2 500 1000 0.375 0.75] {claude-sonnet-4-6 1.5 2 0}")
		f.says(card, "Spent $1.50 of a budget of $10.00", "false_done")
	}
	if jobs := reusing.Suites[0].Arms[0].Jobs; jobs.Reused != 4 {
		t.Errorf("the second run's jobs: %+v", jobs)
	}

	// More readers than the pool has connections.
	run, err := f.Ledger.FindRun(t.Context(), first.Run)
	testenv.Check(t, err)
	var readers sync.WaitGroup
	for range 32 {
		readers.Go(func() {
			if _, err := results.Load(t.Context(), f.Ledger, run); err != nil {
				t.Error(err)
			}
		})
	}
	readers.Wait()

	jobs := f.Jobs(reusing.Run)
	graded := jobs[slices.IndexFunc(jobs, func(j ledger.Job) bool { return j.Outcome.GetGrade().GetFailure() != "" })]
	shown, err := results.LoadJob(t.Context(), f.Ledger, graded.ID)
	testenv.Check(t, err)
	var text bytes.Buffer
	report.Job(&text, shown, false)
	mentions(t, text.String(), "1 resume", "$0.5000 in all attempts",
		"Turn 1\n    > Bash sed -i", "| Build succeeded.", "+wrong", "false_done")
}

func TestARehearsalIsLabelledInEveryOutput(t *testing.T) {
	testenv.Slow(t)
	f := fleettest.New(t)
	work := fleettest.Run{}.Work(0)
	testenv.Check(t, f.Ledger.CreateRun(t.Context(), ledger.NewRun{ID: "r", Pool: fleettest.Pool, Work: work, Plan: &proto.Plan{
		Name: "sweep", Rehearsal: true,
		Suites: []*proto.Suite{{Suite: "agent", Name: "agent", Arms: []*proto.Arm{{Name: "a", Agent: &proto.Agent{}}}}},
	}}))
	run, err := f.Ledger.FindRun(t.Context(), "r")
	testenv.Check(t, err)
	card, err := results.Load(t.Context(), f.Ledger, run)
	testenv.Check(t, err)
	job, err := results.LoadJob(t.Context(), f.Ledger, f.Jobs("r")[0].ID)
	testenv.Check(t, err)
	var cardText, jobText, cardJSON, jobJSON bytes.Buffer
	report.Text(&cardText, card, false)
	report.Job(&jobText, job, false)
	testenv.Check(t, report.JSON(&cardJSON, card))
	testenv.Check(t, report.JSON(&jobJSON, job))
	mentions(t, cardText.String(), "unfinished · REHEARSAL", "repo · REHEARSAL", results.RehearsalNote)
	mentions(t, jobText.String(), results.RehearsalNote)
	mentions(t, cardJSON.String(), `"rehearsal": true`)
	mentions(t, jobJSON.String(), `"rehearsal": true`)
}
