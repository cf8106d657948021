package e2e

import (
	"context"
	"strings"
	"testing"

	"assay/worker/script"
)

func TestTheBaselineCannotReachTheTool(t *testing.T) {
	const tries = `codegraph --version; /usr/local/bin/codegraph --version; /opt/tools/codegraph/bin/codegraph --version
		echo "found $(find /opt /usr/local -name 'codegraph*' -not -path /opt/tools/codegraph -not -type l | wc -l)"; codex --version; true`
	b := newRolloutBench(t, func(_ context.Context, _ string, _ int, r script.Request) script.Reply {
		return rolloutStep(r, "src/Pantry/Basket.cs", rolloutBash(tries))
	})
	b.WithDocker()
	b.Write(map[string]string{"sweep.yaml": rolloutPrices + `arms:
  native: {kind: claude, model: claude-sonnet-4-6, tools: [Bash], prompt: "as native: {{query}}"}
  declares: {kind: claude, model: claude-sonnet-4-6, tools: [Bash], prompt: "as declares: {{query}}", env: {DO_NOT_TRACK: "1"},
    version: [codegraph, --version]}
suites: [{suite: localize, arms: [native, declares]}]`})
	b.Run(0, "run", "sweep.yaml")
	printed := func(who string) string { return b.requests(who)[1].Calls()[0].Result }
	native, declares := printed("native"), printed("declares")
	wantText(t, native, "codegraph: command not found", "/usr/local/bin/codegraph: No such file", "/bin/codegraph: No such file", "found 0")
	wantText(t, declares, "codex: command not found")
	if strings.Contains(native, "1.6.1") || strings.Count(declares, "1.6.1") != 3 {
		t.Errorf("the baseline got:\n%s\nand the arm that declares the tool:\n%s", native, declares)
	}
}
