package e2e

import (
	"context"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"assay/internal/testenv"
	"assay/proto"
	"assay/results"
	"assay/worker/script"
)

// The model uses what it is offered, and makes the change only if it has a treatment. It is not told its arm.
func TestEveryAgentsUseAndSpendAreWhatTheAPISaw(t *testing.T) {
	needsAllAgents(t)
	armBy := func(r script.Request) string {
		switch {
		case r.Has(askPeer(r, "search").Tool):
			return "server"
		case strings.Contains(r.Text(), "SKILL.md)") || strings.Contains(r.Text(), "How to mend a widget."):
			return "skill"
		case strings.Contains(r.Text(), "Keep {env:HOME}"):
			return "rules"
		}
		return "native"
	}
	b := newAgentBench(t, func(_ context.Context, _, _ string, _ int, r script.Request) script.Reply {
		fix := shell(r, rolloutFix)
		return r.Next(map[string][]script.Call{
			"server": {askPeer(r, "search"), askPeer(r, "broken"), askPeer(r, "search"), fix}, "skill": {r.Skill("mend"), fix}, "rules": {fix},
		}[armBy(r)], "Done.")
	})
	b.WithDocker()
	b.Write(map[string]string{"corpus.yaml": rolloutCorpus, "sweep.yaml": agentSettings + `arms:
  server: {` + strings.Replace(peer, "src/1.txt", "src/Pantry/Basket.cs", 1) + `}
  skill: {skills: [mend]}
  rules: {instructions: RULES.md}
suites: [{suite: loop, agent: [claude, codex, opencode, copilot], arms: [native, server, skill, rules], rollouts: 1}]`})
	card := b.scorecard("--slots", "2")

	requests, calls := map[string]int{}, map[string]map[string]int{}
	for _, kind := range proto.AgentKinds {
		for _, r := range b.requests(" " + kind) {
			arm := under(armBy(r), kind)
			requests[arm]++
			calls[arm] = map[string]int{} // the last request has them all
			for _, c := range r.Calls() {
				for _, tool := range []string{"search", "broken", "mend"} {
					calls[arm][tool] += strings.Count(fmt.Sprint(c.Tool, c.Input), tool)
				}
			}
		}
	}
	total := 0.0
	for _, arm := range card.Suites[0].Arms {
		billed := answerUSD * float64(requests[arm.Arm])
		total += billed
		if billed == 0 || math.Abs(arm.Spent-billed) > 1e-9 || math.Abs(arm.Metrics["cost_usd"].Value-billed) > 1e-9 {
			t.Errorf("%s spent $%v, and the API billed $%v", arm.Arm, arm.Spent, billed)
		}
		for tool, want := range calls[arm.Arm] {
			if got := useOf(arm, tool); got.Calls != want || got.Errors != map[string]int{"broken": want}[tool] {
				t.Errorf("%s called %s %d times, and the scorecard has %+v", arm.Arm, tool, want, got)
			}
		}
		if search := useOf(arm, "search"); strings.HasPrefix(arm.Arm, "server") &&
			(search.Calls != 2 || search.Named == nil || *search.Named != 1 || useOf(arm, "die").Offered != 1) {
			t.Errorf("%s has the use %+v", arm.Arm, arm.Use)
		}
	}
	b.wantSpent(card.Run, total)
	for _, d := range card.Suites[0].Differences {
		name, agent, _ := strings.Cut(d.Arm, "[")
		if name != "native" && (d.Baseline != "native["+agent || d.Metrics["pass_at_1"].Value != 1) {
			t.Errorf("%s gains %v over %s", d.Arm, d.Metrics["pass_at_1"].Value, d.Baseline)
		}
	}
	b.Run(0, "export", card.Run, "--format", "atif", "-o", "atif")
	if files, _ := filepath.Glob(filepath.Join(b.Dir, "atif", "*.json")); len(files) != 16 || len(card.Suites[0].Arms) != 16 {
		t.Errorf("%d arms gave %d trajectories", len(card.Suites[0].Arms), len(files))
	}
	t.Log(b.Run(0, "report", card.Run).Stdout)
}

func useOf(arm results.Arm, tool string) results.ToolUse {
	if arm.Use != nil {
		if i := slices.IndexFunc(arm.Use.Tools, func(u results.ToolUse) bool { return u.Name == tool }); i >= 0 {
			return arm.Use.Tools[i]
		}
	}
	return results.ToolUse{}
}

func TestTheAgentExamplesAreRehearsedAsWritten(t *testing.T) {
	needsAllAgents(t)
	u := testenv.NewUser(t)
	u.WithDocker()
	testenv.Check(t, os.CopyFS(u.Dir, os.DirFS(filepath.Join(testenv.Root(), "examples"))))
	for example, tool := range map[string]string{"skill": "test-first", "node-server": "search"} {
		var card results.Scorecard
		u.Run(0, "run", example+"/sweep.yaml", "--rehearse", "--json").JSON(&card)
		for _, arm := range card.Suites[0].Arms {
			if treated := len(arm.Treatments) > 0; arm.Metrics["pass_at_1"].Value != 1 || treated != (useOf(arm, tool).Used > 0) {
				t.Errorf("in %s, %s passes %v with the use %+v", example, arm.Arm, arm.Metrics["pass_at_1"].Value, arm.Use)
			}
		}
	}
}
