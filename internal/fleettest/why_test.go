package fleettest_test

import (
	"context"
	"encoding/xml"
	"fmt"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"assay/internal/testenv"
	"assay/orchestrator/api"
	"assay/proto"
	"assay/worker/attempt"
)

func TestRolloutsAreListedAndAChangeIsShown(t *testing.T) {
	f := newLoopFleet(t)
	f.script.Do = func(ctx context.Context, a *attempt.Attempt) (*proto.Outcome, error) {
		o, err := answerAsAgent(ctx, a)
		if err == nil && a.Job.Step == proto.StepEdit {
			o.Edit = &proto.Edit{Files: []string{map[string]string{"a": "A.cs", "b": "Other.cs"}[a.Job.Task.Repo.Name]}}
		}
		return o, err
	}
	ctx, service := t.Context(), &api.Service{Ledger: f.Ledger}
	before := f.run("name: x\nsuites: [{suite: loop, arms: [native], rollouts: 1}]\nbudget: {usd: 10}")
	card := f.run("name: '<b>@all|*'\nsuites: [{suite: loop, arms: [gold, native], rollouts: 2}]\nbudget: {usd: 10}")
	f.says(card, "other_files 2, tests 2", "native failed (tests), and gold passed.")
	run := api.RunRef{Run: card.Run}

	list, err := api.Rollouts.Call(ctx, service, api.RolloutRequest{RunRef: run, Repo: "b", Verdict: "failed", Tool: "none"})
	testenv.Check(t, err)
	r := list.Rollouts[0]
	mentions(t, fmt.Sprintln(len(list.Rollouts), r.Arm, r.Rollout, r.Reason, *r.USD, *r.Turns, *r.ElapsedMS),
		"2 native 2 other_files 0.5 2 1000")

	chart, err := api.Conclude.Call(ctx, service, api.ReportRequest{RunRef: run, Format: "svg"})
	testenv.Check(t, err)
	conn, err := pgx.Connect(ctx, f.DatabaseURL)
	testenv.Check(t, err)
	defer conn.Close(ctx)
	var counts string
	testenv.Check(t, conn.QueryRow(ctx, `SELECT string_agg(q::text, ' ') FROM (SELECT verdict, reason, count(*), sum(cost_usd)
		FROM report.rollouts WHERE arm = 'native' GROUP BY 1, 2 ORDER BY 1, 2) q`).Scan(&counts))
	mentions(t, counts, "(failed,other_files,2,1) (failed,tests,2,1) (passed,,4,1) (skipped,flaky,4,)")

	pair := api.Pair{A: before.Run, B: card.Run, Format: "markdown"}
	comment, err := api.Compare.Call(ctx, service, pair)
	testenv.Check(t, err)
	mentions(t, comment.Text, `### \<b\>@&#8288;all\|\*: `, "| native | 4 | 100.0% → 50.0% | -50.0", "loop: rollouts", "<details>")
	pair.Format = "svg"
	change, err := api.Compare.Call(ctx, service, pair)
	testenv.Check(t, err)
	for _, image := range []string{chart.Text, change.Text} {
		var svg struct {
			Title string `xml:"title"`
		}
		testenv.Check(t, xml.Unmarshal([]byte(image), &svg))
		mentions(t, image, "claude-sonnet-4-6", "−50.0")
		if !strings.HasPrefix(svg.Title, card.Name) {
			t.Errorf("the chart's title is %q", svg.Title)
		}
	}
}
