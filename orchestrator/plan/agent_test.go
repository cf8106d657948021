package plan_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"assay/internal/fault"
	"assay/internal/ledger"
	"assay/internal/strict"
	"assay/internal/testenv"
	"assay/orchestrator/plan"
	"assay/orchestrator/sweep"
	"assay/proto"
	"assay/suites"
)

const budgeted = "budget: {usd: 5}\n"

// checked resolves a sweep without its corpus. The text starts on line 2.
func checked(text string, rehearsal bool) (*proto.Plan, error) {
	doc, err := strict.Parse("s.yaml", []byte("corpus: c.yaml\n"+text))
	if err != nil {
		return nil, err
	}
	s, err := sweep.FromDoc(doc)
	if err != nil {
		return nil, err
	}
	s.Rehearsal = rehearsal
	return plan.Check(s)
}

func TestBuiltinAgentsDifferInToolsAlone(t *testing.T) {
	for _, settings := range []string{"", `, model: opus, prompt: "Do {{query}}"`} {
		p, err := checked(budgeted+strings.ReplaceAll(`suites:
- {suite: loop, arms: [native, fuse, fuse-resident, codegraph]@}
- {suite: agent, arms: [native, fuse, codegraph]@}
- {suite: localize, arms: [serena, coa]@}`, "@", settings), false)
		testenv.Check(t, err)
		for _, s := range p.Suites {
			first := s.Arms[0].Agent
			if len(s.Notes) > 0 || (settings != "") != (first.Model == "claude-opus-5-6" && first.Prompt == "Do {{query}}") {
				t.Errorf("%s: notes %q, first agent %v", s.Name, s.Notes, first)
			}
			for _, arm := range s.Arms {
				a := arm.Agent
				if a.Model != first.Model || a.Prompt != first.Prompt || !slices.Equal(a.Tools, first.Tools) || a.MaxTurns == 0 || arm.TimeoutMs == 0 ||
					(len(a.McpServers) == 0) != (arm.Name == "native") || (len(a.Tools) == 0) != (s.Suite == "localize") ||
					p.Budget.Prices[a.Model] == nil {
					t.Errorf("%s, %s: %v", s.Name, arm.Name, arm)
				}
			}
		}
		if env := p.Suites[0].Arms[2].Env; env["FUSE_RESIDENT"] != "1" || env["FUSE_AUTO_UPDATE"] != "0" {
			t.Errorf("fuse-resident has %v", env)
		}
	}
}

func TestAgentsThatDifferInMoreAreNoted(t *testing.T) {
	p, err := checked(budgeted+"arms: {fuse: {model: haiku, max_turns: 3}}\nsuites: [{suite: loop, arms: [gold, native, fuse]}]", false)
	testenv.Check(t, err)
	if want := []string{"fuse differs from native in more than its tools: max_turns, model."}; !slices.Equal(p.Suites[0].Notes, want) {
		t.Errorf("got %q", p.Suites[0].Notes)
	}
}

func TestPrices(t *testing.T) {
	p, err := checked(budgeted+`prices: {mine: {input: 2, output: 8, cache_write: 0}, claude-opus-4-5: {input: 1, output: 1}}
arms: {native: {model: mine, other_models: [claude-haiku-4-5-20251001, claude-opus-4-5-20251101]}}
suites: [{suite: agent, arms: [native]}]`, false)
	testenv.Check(t, err)
	for model, want := range map[string][5]float64{
		"mine": {2, 8, 0.2, 0, 4}, "claude-haiku-4-5-20251001": {1, 5, 0.1, 1.25, 2}, "claude-opus-4-5-20251101": {1, 1, 0.1, 1.25, 2},
	} {
		if p := p.Budget.Prices[model]; want != [5]float64{p.GetInput(), p.GetOutput(), p.GetCacheRead(), p.GetCacheWrite(),
			p.GetCacheWrite_1H()} {
			t.Errorf("%s costs %v, want %v", model, p, want)
		}
	}
}

func TestBadAgents(t *testing.T) {
	const suite = "suites: [{suite: agent, arms: [native]}]\n"
	const arm = budgeted + suite + "arms:\n  native:\n    "
	for text, says := range map[string]string{
		suite: `arm "native" calls the model, so the sweep needs a limit`,
		budgeted + "suites:\n- {suite: agent, arms: [native], model: claude-sonet-4-6}": `:4: the model "claude-sonet-4-6" has no price`,
		budgeted + "suites: [{suite: agent, arms: [native], prompt: Go}]":               ":3: the prompt has no {{query}}",
		budgeted + "suites: [{suite: agent, arms: [grep]}]":                             `unknown arm "grep" for this suite`,
		budgeted + suite + "prices: {a: {input: 1}}":                                    ":4: the price of a needs input: and output:",
		budgeted + suite + "prices: {a: {input: 1, output: -1}}":                        ":4: a price of a is below 0",
		arm + "other_models: [big]":                                                     `:6: the model "big" has no price`,
		arm + "model: --help":                                                           "cannot name a model",
		arm + `prompt: "{{title}}"`:                                                     ":6: {{title}} has no value in prompt",
		arm + `tools: ["Read,Bash"]`:                                                    "is not a tool of Claude Code",
		arm + "tools: [WebSearch]":                                                      "WebSearch needs the network",
		arm + "max_turns: 0":                                                            ":6: max_turns must be above 0",
		arm + "run: [claude]":                                                           "kind claude takes no run",
		arm + "mcp_servers: {a: {tools: [b]}}":                                          `server "a" needs run:`,
		arm + "mcp_servers: {a: {run: [a], tools: []}}":                                 "tools names nothing",
		arm + `mcp_servers: {a: {run: [a, "{{query}}"]}}`:                               "{{query}} has no value in mcp_servers",
	} {
		if _, err := checked(text, false); !fault.IsInput(err) || !strings.Contains(err.Error(), says) {
			t.Errorf("%s\ngot %v, want %q", text, err, says)
		}
	}
	if _, err := checked(suite, true); err != nil {
		t.Errorf("a rehearsal needs no budget: %v", err)
	}
}

// paidStems returns the stems by suite, task and arm.
func paidStems(p *proto.Plan) map[[3]string]string {
	stems := map[[3]string]string{}
	for _, task := range draftsOf(p) {
		for _, j := range task.Jobs {
			stems[[3]string{p.Suites[task.Suite].Name, task.Task.Id, j.Arm}] = j.Stem
		}
	}
	return stems
}

func TestRolloutKeys(t *testing.T) {
	project := threeRepos(t)
	alone := project.plan(budgeted + "suites: [{suite: agent, name: one, arms: [native], repos: a}]")
	more := paidStems(project.plan(`budget: {usd: 9, per_rollout_usd: 1}
prices: {claude-sonnet-4-6: {input: 1, output: 1}}
arms: {twin: {extends: native}}
suites:
- {suite: agent, name: other, arms: [native], repos: b}
- {suite: agent, name: one, arms: [native, twin], repos: a}
- {suite: agent, name: again, arms: [native], repos: a}`))
	for job, stem := range paidStems(alone) {
		if more[job] != stem {
			t.Errorf("%s would be bought again", job)
		}
	}
	distinct := map[string]bool{}
	for _, stem := range more {
		distinct[stem] = true
	}
	if len(more) != 12 || len(distinct) != 12 {
		t.Errorf("%d rollouts have %d keys", len(more), len(distinct))
	}

	identity := plan.Identity(alone)
	for rehearsal, scope := range map[bool]string{false: ledger.SweepScope("sweep"), true: ledger.ScopeNone} {
		alone.Rehearsal = rehearsal
		job := draftsOf(alone)[0].Jobs[0]
		if job.Scope != scope || plan.Toolsets(alone)[job.Toolset].Paid() == rehearsal || (plan.Identity(alone) == identity) == rehearsal {
			t.Errorf("rehearsal %v: scope %q", rehearsal, job.Scope)
		}
	}
}

func TestTheManualHasEveryDefaultPrompt(t *testing.T) {
	page, err := os.ReadFile(filepath.Join(testenv.Root(), "docs", "treatments.md"))
	testenv.Check(t, err)
	for _, def := range suites.All() {
		for line := range strings.SplitSeq(def.Agent.Prompt, "\n") {
			if !strings.Contains(string(page), line) {
				t.Errorf("docs/treatments.md lacks this line of the prompt of %s: %s", def.Name, line)
			}
		}
	}
}
