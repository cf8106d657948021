package report

import (
	"fmt"
	"strings"
	"testing"

	"assay/results"
	"assay/results/score"
	"assay/results/use"
)

func TestABriefReportFoldsTheToolsThatWereNeverCalled(t *testing.T) {
	called := results.ToolUse{Tool: use.Tool{Kind: use.Skill, Name: "review"}, Offered: 4, Called: 2, Used: 1, Calls: 3, MeanMS: new(0.2)}
	called.NotCausal.Without.Rollouts = 3
	u := &results.Use{Rollouts: 4, Total: called, Tools: []results.ToolUse{called}}
	for n := range namedIdle + 1 {
		u.Tools = append(u.Tools, results.ToolUse{Tool: use.Tool{Kind: use.MCP, Server: "s", Name: fmt.Sprint(n)}})
	}
	s := results.Suite{Arms: []results.Arm{{Arm: "base"}, {Arm: "new", Use: u}}, Scorer: score.Scorer{Headline: []string{score.ToolUseRate}}}
	brief, full := Use(s, false), Use(s, true)
	if got := strings.Join(brief[0].Rows[1], "|"); got != "new|skill review|4 of 4|2 (50%)|1 (25%)|–|3|0|0|0|–|<1" {
		t.Error(got)
	}
	remarks := strings.Join(brief[0].Remarks, " ")
	if len(brief[0].Rows) != 2 || len(full[0].Rows) != 8 || !strings.Contains(remarks, "never called 5") ||
		!strings.Contains(remarks, "only the calls to MCP") {
		t.Errorf("got %v, and in full %v", brief, full)
	}
	if len(brief[1].Rows) != 3 || len(full[1].Rows) != 5 || !strings.HasPrefix(brief[1].Remarks[0], "Not causal") {
		t.Errorf("with and without: %v, and in full %v", brief[1], full[1])
	}
}
