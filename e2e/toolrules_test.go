package e2e

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"assay/internal/testenv"
	"assay/proto"
	"assay/worker/script"
)

func TestAnotherAuthorsCheckToolReachesGreenAndIsCorrectedForFree(t *testing.T) {
	testenv.Tool(t, "claude")
	write := script.Call{Tool: "Write", Input: map[string]any{"file_path": "A.cs", "content": "class A { }"}}
	check := script.Call{Tool: "mcp__lint__compile", Input: map[string]any{"query": "all"}}
	b := newRolloutBench(t, func(_ context.Context, _ string, _ int, r script.Request) script.Reply {
		return rolloutStep(r, "Done.", write, check, check)
	})
	b.Write(map[string]string{
		"corpus.yaml": testenv.ShellTasks(t, 1, ""),
		"lint": shellServer + `answer() { if mkdir "$HOME/asked" 2>/dev/null; then printf loading; else printf '0 errors'; fi; }
serve compile
`,
	})
	// Each want is reached_green, iterations_to_green and busy_answers.
	for _, c := range [][2]string{
		{"", "0 0 0"},
		{"verifies: [{tool: compile, green: ^no errors}]", "0 0 0"},
		{"verifies: [{tool: compile, green: ^0 errors}], busy: ^loading, error: ^Error", "1 2 1"},
	} {
		b.Write(map[string]string{"sweep.yaml": rolloutPrices + `
arms: {mine: {kind: claude, files: [lint], mcp_servers: {lint: {run: ["{{arm}}/lint"]}}, ` + c[0] + `}}
suites: [{suite: loop, arms: [mine], rollouts: 1}]`})
		card := runJSON(b.User, 0, "run", "sweep.yaml")
		m := card.Suites[0].Arms[0].Metrics
		job, _ := b.job(card.Run, "mine")
		got := fmt.Sprint(m["reached_green"].Value, m["iterations_to_green"].Value, m["busy_answers"].Value)
		if got != c[1] || job.Scores["reached_green"] != m["reached_green"].Value {
			t.Errorf("with %q: got %s, want %s; the job has %v", c[0], got, c[1], job.Scores)
		}
		if format := job.Steps[proto.StepEdit].TranscriptFormat; format != proto.KindClaude {
			t.Errorf("the transcript's format is %q", format)
		}
	}
	if n := len(b.requests("")); n != 4 {
		t.Errorf("the API got %d requests for one rollout of 4 turns", n)
	}
	if text := b.Run(0, "report", "--full").Stdout; !strings.Contains(text, "busy_answers") {
		t.Errorf("the scorecard should show busy_answers:\n%s", text)
	}
}
