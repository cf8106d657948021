package plan_test

import (
	"context"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"assay/internal/files"
	"assay/internal/strict"
	"assay/internal/testenv"
	"assay/orchestrator/plan"
	"assay/orchestrator/sweep"
	"assay/proto"
)

func skill(name string) string {
	return "---\nname: " + name + "\ndescription: Finds things.\n---\nLook.\n"
}

const stopHook = `{"Stop": [{"hooks": [{"type": "command", "command": "%s"}]}]}`

var treatmentFiles = map[string]string{
	"RULES.md": "Be brief.\n", "skills/find/SKILL.md": skill("find"), "skills/fix/SKILL.md": skill("fix"), "skills/fix/notes.txt": "n",
	"hooks.json": fmt.Sprintf(stopHook, "{{arm}}/stop.sh"), "stop.sh": "true\n",
	"kit/skills/map/SKILL.md": skill("map"), "kit/.mcp.json": `{"map": {"command": "node", "args": ["${CLAUDE_PLUGIN_ROOT}/s.js"]}}`,
	"crew/agents/scout.md": "Scout.\n", "crew/.lsp.json": "{}", "again/find/SKILL.md": skill("find"),
}

// treated is a project with a file for each treatment. Its one task needs no mining.
func treated(t *testing.T) project {
	r := testenv.NewRepo(t)
	r.Commit("Start", map[string]string{"A.cs": "0"})
	p := newProject(t, "repos: [{name: a, url: %q, changes: [%s]}]", r.Dir, r.Commit("Change it", map[string]string{"A.cs": "1"}))
	testenv.Write(t, p.dir, treatmentFiles)
	return p
}

const openai = "providers: {openai: {prices: {gpt: {input: 5, output: 30}}}, local: {api: chat, prices: {qwen: {input: 0, output: 0}}}}\n" +
	"agents: {codex: {model: gpt}}\n"

func armNames(s *proto.Suite) string {
	var names []string
	for _, arm := range s.Arms {
		names = append(names, arm.Name)
	}
	return strings.Join(names, " ")
}

// unpacking is a store that unpacks each arm's files into a folder named as their blob.
type unpacking struct {
	plan.Store
	dir string
}

func (u unpacking) PutBlob(_ context.Context, r io.ReadSeeker) (string, error) {
	data, _ := io.ReadAll(r)
	return proto.BlobID(data), files.Unpack(strings.NewReader(string(data)), filepath.Join(u.dir, proto.BlobID(data)))
}

// shipped returns a sweep's first suite, and the folder with its arms' files.
func (p project) shipped(text string) (*proto.Suite, string) {
	p.t.Helper()
	draft, err := p.compile(budgeted + text)
	testenv.Check(p.t, err)
	store := unpacking{dir: p.t.TempDir()}
	testenv.Check(p.t, draft.ShipArms(p.t.Context(), store))
	return draft.Plan.Suites[0], store.dir
}

func TestTreatmentsReachThePlanAndTheWorker(t *testing.T) {
	s, dir := treated(t).shipped(`arms:
  mine: {instructions: RULES.md, system_prompt: Hurry., skills: skills, plugins: [kit], hooks: hooks.json, files: [stop.sh, skills/fix],
    effort: high, repo_setup: true, tool_search: true, programs: [rg]}
suites: [{suite: loop, arms: [native, mine]}]`)
	got, base := s.Arms[1].Agent, s.Arms[0].Agent
	want := proto.Clone(base)
	want.Instructions, want.SystemPrompt, want.Effort, want.RepoSetup, want.ToolSearch = "Be brief.\n", "Hurry.", "high", true, true
	want.Programs, want.Hooks = []string{"rg"}, `{"Stop":[{"hooks":[{"command":"{{arm}}/stop.sh","type":"command"}]}]}`
	want.Plugins = []*proto.Plugin{{Name: "kit", Path: "kit"}}
	want.Skills = []*proto.Skill{
		{Name: "find", Path: "skills/find"}, {Name: "fix", Path: "skills/fix"}, {Name: "map", Path: "kit/skills/map", Plugin: "kit"},
	}
	want.McpServers = map[string]*proto.Server{
		"map": {Run: []string{"node", "{{arm}}/kit/s.js"}, Env: map[string]string{"CLAUDE_PLUGIN_ROOT": "{{arm}}/kit"}},
	}
	if !slices.Equal(proto.Encode(got), proto.Encode(want)) || !slices.Contains(base.Tools, proto.ToolSkill) || s.Arms[0].Files != "" {
		t.Errorf("got %v\nwant %v", got, want)
	}
	for _, name := range []string{"stop.sh", "skills/find/SKILL.md", "skills/fix/notes.txt", "kit/skills/map/SKILL.md"} {
		_, err := os.Stat(filepath.Join(dir, s.Arms[1].Files, name))
		testenv.Check(t, err)
	}
}

func TestHowAFileWasSavedIsNoPartOfTheKey(t *testing.T) {
	p := treated(t)
	ship := func(skills string) (*proto.Arm, string) {
		s, dir := p.shipped("arms: {mine: {instructions: RULES.md, skills: " + skills + "}}\nsuites: [{suite: loop, arms: [mine]}]")
		text, err := os.ReadFile(filepath.Join(dir, s.Arms[0].Files, "skills/find/SKILL.md"))
		testenv.Check(t, err)
		return s.Arms[0], string(text)
	}
	clean, _ := ship("skills")
	wide := "\xff\xfe" + strings.Join(strings.Split(strings.ReplaceAll(skill("find"), "\n", "\r\n"), ""), "\x00") + "\x00"
	testenv.Write(t, p.dir, map[string]string{"RULES.md": "\uFEFFBe brief.\r\n", "skills/find/SKILL.md": wide})
	saved, text := ship("[skills/fix, skills/find/SKILL.md]")
	if !slices.Equal(proto.Encode(saved), proto.Encode(clean)) || text != skill("find") {
		t.Errorf("got %v with %q, want %v", saved, text, clean)
	}
	testenv.Write(t, p.dir, map[string]string{"skills/fix/notes.txt": "other"})
	if edited, _ := ship("skills"); edited.Files == clean.Files {
		t.Error("a skill's other files are not in the key")
	}
}

func TestAgentsAndTheirDefaults(t *testing.T) {
	p, err := checked(budgeted+`providers:
  openai: {prices: {gpt: {input: 5, output: 30}}}
  local: {api: chat, prices: {qwen: {input: 0, output: 0}}}
  proxy: {api: messages}
prices: {qwen: {input: 1, output: 1}, big: {input: 7, output: 7}}
agents: {codex: {model: gpt, effort: low}, copilot: {provider: local, model: qwen, max_turns: 3}}
arms:
  graph: {extends: codegraph, agent: codex, model: big, effort: ""}
  kept: {kind: opencode, provider: proxy}
  own: {agent: claude}
  cx: {agent: codex}
suites:
- {suite: loop, agent: [claude, codex, copilot], model: opus, effort: high, arms: [native, gold, graph, kept, own]}
- {suite: loop, agent: opencode, arms: [native]}`, false)
	testenv.Check(t, err)
	var got []string
	for _, arm := range append(p.Suites[0].Agents(), p.Suites[1].Arms...) {
		a := arm.Agent
		got = append(got, fmt.Sprintf("%s %s %s/%s %s $%v %s %d", arm.Name, arm.Kind, a.Provider, a.Api, a.Model,
			p.Budget.Prices[a.PriceName(a.Model)].Input, a.Effort, a.MaxTurns))
	}
	if want := []string{
		"native[agent=claude] claude / claude-opus-5-6 $4 high 40", "graph codex openai/responses big $7  40",
		"kept opencode proxy/ claude-opus-5-6 $4 high 40", "own claude / claude-opus-5-6 $4 high 40",
		"native[agent=codex] codex openai/responses gpt $5 low 40", "native[agent=copilot] copilot local/chat qwen $0 high 3",
		"native opencode / claude-sonnet-4-6 $3  40",
	}; !slices.Equal(got, want) {
		t.Errorf("got\n%s", strings.Join(got, "\n"))
	}
}

func TestArmsShareTheToolsThatTreatmentsNeed(t *testing.T) {
	draft, err := treated(t).compile(budgeted + openai + `arms: {crew: {plugins: crew}, codex: {agent: codex, skills: skills}}
suites: [{suite: loop, arms: [native, crew, codex], tools: [Bash]}, {suite: loop, name: plain, arms: [native], tools: [Bash]}]`)
	testenv.Check(t, err)
	var got []string
	for _, arm := range append(draft.Plan.Suites[0].Arms, draft.Plan.Suites[1].Arms...) {
		got = append(got, strings.Join(arm.Agent.Tools, " "))
	}
	remarks := draft.Remarks["loop"]
	if !slices.Equal(got, []string{"Agent Bash LSP Skill", "Agent Bash LSP Skill", "Bash Skill", "Bash"}) || len(remarks) != 3 ||
		!strings.HasPrefix(remarks[0], "since codex needs the built-in tool Skill") || !strings.HasSuffix(remarks[0], ": native, crew") {
		t.Errorf("got %q, with %q", got, remarks)
	}
}

func TestMatricesOfSettings(t *testing.T) {
	p := treated(t)
	for arm, want := range map[string]string{
		`{matrix: {model: [opus, haiku], effort: [low]}}`:            "m[effort=low,model=opus] m[effort=low,model=haiku]",
		`{matrix: {skills: [[], skills/find, [again, skills/fix]]}}`: "m[skills=none] m[skills=find] m[skills=again+fix]",
		`{matrix: {skills: [skills/find, again/find]}}`:              "m[skills=skills/find] m[skills=again/find]",
		`{matrix: {prompt: ["Do {{query}}", "Try {{query}}"]}}`:      "m[prompt=1] m[prompt=2]",
		`{matrix: {prompt: {terse: "Do {{query}}", plain: ~}}}`:      "m[prompt=terse] m[prompt=plain]",
		`{matrix: {agent: [codex, claude], repo_setup: [true]}}`:     "m[agent=codex,repo_setup=true] m[agent=claude,repo_setup=true]",
		`{matrix: {mcp_servers: [{}, {a: {run: [a]}}]}}`:             "m[mcp_servers=none] m[mcp_servers=a]",
	} {
		s, _ := p.shipped(openai + "arms: {m: " + arm + "}\nsuites: [{suite: loop, arms: [m]}]")
		digests := map[string]bool{}
		for _, arm := range s.Arms {
			digests[(&proto.Toolset{Arm: arm}).Digest()] = true
		}
		if armNames(s) != want || len(digests) != len(s.Arms) || len(s.Notes) > 0 {
			t.Errorf("%s: %s, of which %d differ, with the notes %q", arm, armNames(s), len(digests), s.Notes)
		}
	}
	s, _ := p.shipped(`arms: {m: {kind: claude, env: {M: "{{params.model}}"}, matrix: {model: [a]}}}` + "\nsuites: [{suite: loop, arms: [m]}]")
	if arm := s.Arms[0]; arm.Params["model"] != "a" || arm.Agent.Model != "claude-sonnet-4-6" {
		t.Errorf("a parameter called model became %v", arm)
	}
}

func TestAblationsOfSettings(t *testing.T) {
	keys := []string{"effort", "instructions", "mcp_servers", "plugins", "prompt", "skills"}
	s, _ := treated(t).shipped(openai + `arms:
  codegraph: {skills: skills, plugins: kit, instructions: RULES.md, effort: high, prompt: "Do {{query}}",
    ablations: [` + strings.Join(keys, ", ") + `]}
suites: [{suite: loop, agent: [claude, codex], arms: [codegraph]}]`)
	var found []string
	for _, a := range s.Ablations() {
		full, ablated := s.Arms[a.Full], s.Arms[a.Ablated]
		found = append(found, a.Param)
		if full.Kind != ablated.Kind || (&proto.Toolset{Arm: full}).Digest() == (&proto.Toolset{Arm: ablated}).Digest() {
			t.Errorf("%s is no ablation of %s", ablated.Name, full.Name)
		}
	}
	last, unserved := s.Arms[len(s.Arms)-1], s.Arms[3].Agent
	if !slices.Equal(found, slices.Concat(keys, keys)) || last.Name != "codegraph[agent=codex]-no-skills" || len(last.Agent.Skills) != 1 ||
		!slices.Equal(slices.Collect(maps.Keys(unserved.McpServers)), []string{"map"}) {
		t.Errorf("found %q among %s", found, armNames(s))
	}
}

func TestWhatIsSaidOfUnlikeAndIdenticalAgents(t *testing.T) {
	p := treated(t)
	for text, want := range map[string]string{
		"arms: {m: {skills: skills}}\nsuites: [{suite: loop, agent: [claude, codex], arms: [gold, native, m]}]": "",
		"arms: {m: {effort: high}}\nsuites: [{suite: loop, arms: [native, m]}]":                                 "",
		"arms: {m: {skills: skills, agent: codex, effort: low}}\nsuites: [{suite: loop, arms: [native, m]}]": "" +
			"m differs from native in more than its tools: agent, effort, model, provider.",
		"arms: {o: {model: opus}, codegraph: {model: opus}}\nsuites: [{suite: loop, arms: [native, o, codegraph]}]": "" +
			"o differs from native in more than its tools: model. codegraph differs from native in more than its tools: model.",
	} {
		if s, _ := p.shipped(openai + text); strings.Join(s.Notes, " ") != want {
			t.Errorf("%s\nhas the notes %q", text, s.Notes)
		}
	}
	draft, err := p.compile(budgeted + `arms: {m: {instructions: RULES.md, ablations: instructions}}
suites: [{suite: loop, arms: [native, m]}]`)
	testenv.Check(t, err)
	remarks := draft.Remarks["loop"]
	if len(remarks) != 1 || !strings.HasPrefix(remarks[0], "m-no-instructions has the very settings of native") {
		t.Errorf("got %q", remarks)
	}
}

func TestAGateComparesAnArmWithItsOwnAgentsBaseline(t *testing.T) {
	p, err := checked(budgeted+openai+`suites: [{suite: loop, agent: [claude, codex], arms: [native, codegraph]}]
gates: [{metric: pass_at_1, within_points: 5}]`, false)
	testenv.Check(t, err)
	var got []string
	for _, g := range p.Gates {
		got = append(got, g.Arm+" "+g.Against)
	}
	if !slices.Equal(got, []string{"codegraph[agent=claude] native[agent=claude]", "codegraph[agent=codex] native[agent=codex]"}) {
		t.Errorf("got %q", got)
	}
}

func TestBadAgentsAndTreatments(t *testing.T) {
	p := project{t, t.TempDir()}
	testenv.Write(t, p.dir, treatmentFiles)
	const suite = "suites: [{suite: loop, arms: [native]}]\n"
	const arm = suite + "arms:\n  native:\n    max_turns: 3\n    "
	for text, says := range map[string]string{
		arm + "agent: codx":                     `:7: unknown agent "codx"; did you mean "codex"?`,
		arm + "agent: codex":                    `:7: arm "native" needs model:, since Codex has no default`,
		arm + "kind: codex\n    agent: copilot": ":8: the arm has kind: codex and agent: copilot",
		arm + "provider: locl":                  `:7: unknown provider "locl"`,
		arm + "provider: openai":                `:7: arm "native": Claude Code speaks only messages, and the provider openai has api: responses`,
		arm + "effort: huge":                    `:7: arm "native": Claude Code has no effort "huge"`,
		arm + "programs: [/bin/x]":              ":7: \"/bin/x\" cannot name a program",
		arm + "instructions: RULE.md":           `:7: arm "native": cannot read`,
		arm + "system_prompt: RULES.md":         "system_prompt is the text itself",
		arm + "skills: [skills, again]":         "two skills are called find",
		arm + "hooks: hooks.json":               "uses {{arm}}/stop.sh, which the arm lacks",
		arm + "plugins: .":                      "contains the sweep",
		arm + "ablations: [skills]":             `:7: arm "native" has no skills of its own`,
		arm + "matrix: {effort: [low, low]}":    ":7: effort has a value twice",
		arm + "matrix: {prompt: [Go]}":          ":7: the prompt has no {{query}}",

		arm + "plugins: kit\n    mcp_servers: {map: {run: [m]}}":                 "the plugin kit has an MCP server called map",
		arm + "agent: opencode\n    plugins: crew":                               `:8: arm "native": opencode takes a plugin's skills`,
		arm + "agent: codex\n    model: gpt":                                     `add providers: {openai: {prices: {gpt:`,
		suite + "arms: {natve: {skills: skills}}":                                `did you mean "native"?`,
		suite + "arms: {unused: {skills: nowhere}}":                              "there is no folder",
		suite + "agents: {gemini: {}}":                                           `:4: unknown agent "gemini"`,
		suite + "providers: {my-lab: {api: chat, base_url: x}}":                  "set ASSAY_PROVIDER_MY_LAB_URL",
		suite + "providers: {openai: {api_key: x}}":                              "set ASSAY_OPENAI_KEY",
		suite + "providers: {Lab: {api: chat}}":                                  "cannot name a provider",
		suite + "providers: {lab: {}}":                                           "provider lab needs api:",
		suite + "providers: {anthropic: {api: chat}}":                            "anthropic is called by messages",
		suite + "providers: {openai: {prices: {a: {input: 1}}}}":                 "the price of a needs input: and output:",
		"arms: {serena: {model: opus}}\nsuites: [{suite: loop, arms: [serena]}]": `arm "serena" needs kind:`,
		"suites: [{suite: loop, arms: [native], agent: [codex, codex]}]":         `"codex" is listed twice`,
		"suites: [{suite: loop, arms: [native], agent: codex, model: sonnet}]":   "would ask openai for sonnet",
		"suites: [{suite: review, arms: [diff], effort: low}]":                   "suite review takes no effort",

		openai + "suites:\n- suite: agent\n  arms: [native]\n  agent: [claude, codex]": `:8: arm "native[agent=codex]": Codex reads`,
	} {
		doc, err := strict.Parse(filepath.Join(p.dir, "sweep.yaml"), []byte("corpus: c.yaml\n"+budgeted+text))
		testenv.Check(t, err)
		s, err := sweep.FromDoc(doc)
		if err == nil {
			_, err = plan.Check(s)
		}
		testenv.Refused(t, err, says)
	}
}

func TestAPlanSaysWhenAnAgentIsToldOfAToolThatItCannotRun(t *testing.T) {
	draft, err := treated(t).compile(budgeted + `arms:
  told: {system_prompt: Run codegraph explore first.}
  has: {system_prompt: Run codegraph explore first., programs: [codegraph]}
  prose: {system_prompt: Do not fuse two loops.}
suites: [{suite: loop, arms: [native, told, has, prose]}]`)
	testenv.Check(t, err)
	if remarks := draft.Remarks["loop"]; len(remarks) != 1 || !strings.HasPrefix(remarks[0], "told tells its agent of codegraph") {
		t.Errorf("got %q", remarks)
	}
}
