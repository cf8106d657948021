package plan_test

import (
	"strings"
	"testing"

	"assay/internal/fault"
)

func TestBadToolRules(t *testing.T) {
	const arm = budgeted + "suites: [{suite: agent, arms: [native]}]\narms:\n  native:\n    "
	const served = arm + "mcp_servers: {a: {run: [a], tools: [check]}}\n    "
	for text, says := range map[string]string{
		arm + "edits: [{tool: fix}]":                                ":6: the arm has no mcp_servers:",
		served + "verifies: []":                                     ":7: verifies names no tool",
		served + "verifies: [{green: ok}]":                          ":7: this entry needs tool:",
		served + "verifies: [{tool: mcp__a__check, green: ok}]":     "the server's own name for the tool",
		served + "verifies: [{tool: chek, green: ok}]":              "chek is not among the tools of the arm's servers",
		served + "verifies: [{tool: check}]":                        "check needs green: or red:",
		served + "verifies: [{tool: check, red: '('}]":              ":7: red is not a pattern",
		served + "verifies: [{tool: check, red: a, count_as: own}]": `no metric "own"`,
		served + "edits: [{tool: check, green: ok}]":                `"green"`,
		served + "error: '['":                                       ":7: error is not a pattern",
	} {
		if _, err := checked(text, false); !fault.IsInput(err) || !strings.Contains(err.Error(), says) {
			t.Errorf("%s\ngot %v, want %q", text, err, says)
		}
	}
}
