package results

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"assay/internal/agentcli"
	"assay/internal/ledger"
	"assay/internal/testenv"
	"assay/internal/transcript"
	"assay/proto"
	"assay/results/score"
)

// said is a rollout that costs a dollar for each call, and one more.
type said struct {
	passed bool
	format string
	lines  []string
}

const started = `{"type":"system","subtype":"init","cwd":"/work","tools":["Bash","mcp__mine__find","mcp__mine__idle","mcp__other__idle"],` +
	`"mcp_servers":[{"name":"mine"},{"name":"other"}],"plugins":[{"name":"kit"}]}`

// call is answered after two seconds. An answer that starts with ! is an error, and an empty one never comes.
func call(tool, input, answer string) string {
	id := proto.Hash(tool, input, answer)
	text := fmt.Sprintf(`{"type":"assistant","timestamp":"2026-01-01T00:00:00Z","message":{"id":%q,"content":`+
		`[{"type":"tool_use","id":%[1]q,"name":%q,"input":%s}]}}`, id, tool, input)
	if answer == "" {
		return text
	}
	answer, failed := strings.CutPrefix(answer, "!")
	return text + fmt.Sprintf("\n"+`{"type":"user","timestamp":"2026-01-01T00:00:02Z","message":{"content":`+
		`[{"type":"tool_result","tool_use_id":%q,"content":%q,"is_error":%t}]}}`, id, answer, failed)
}

func noted(n transcript.Note) string { return string(n.Line()) }

// foldUse folds a task for each rollout of an agent, beside a baseline without any.
func foldUse(t *testing.T, agent *proto.Agent, rollouts ...said) Suite {
	table := drivenTable(&proto.Suite{Suite: "loop"})
	table.suite.Arms[1].Agent = agent
	table.evidence = evidence{&proto.Plan{Suites: []*proto.Suite{table.suite}}, map[int64]ledger.Cost{},
		map[*proto.Outcome]*score.Activity{}, map[*proto.Outcome]readUse{}}
	for n, r := range rollouts {
		format, err := agentcli.For(r.format)
		testenv.Check(t, err)
		read, scored := transcript.Parse(format, []byte(strings.Join(r.lines, "\n"))), proto.Class_CLASS_SCORED
		task := &ledger.Task{Task: &proto.Task{Id: fmt.Sprint(n), Truth: &proto.Truth{Files: []string{"src/A.cs"}}}, Jobs: []ledger.Job{
			{ID: int64(n), Step: proto.StepEdit, Arm: "new", Outcome: &proto.Outcome{Class: scored, Rollout: &proto.Rollout{}}},
			{Step: proto.StepGrade, Arm: "new", Outcome: &proto.Outcome{Class: scored, Grade: &proto.Grade{Passed: r.passed}}},
		}}
		table.evidence.costs[int64(n)] = ledger.Cost{Kept: float64(1 + len(read.Calls()))}
		table.evidence.add(task, task.Jobs[0], read)
		table.add(ledger.Run{}, task)
	}
	return table.fold()
}

func wantUse(t *testing.T, u *Use, want ...string) {
	t.Helper()
	var got []string
	number := func(value *float64) string { return fmt.Sprintf("%.0f", *cmp.Or(value, new(-1.0))) }
	for _, u := range append([]ToolUse{u.Total}, u.Tools...) {
		got = append(got, fmt.Sprintf("%s: rollouts %v, calls %v, %s chars, %s ms", u.Tool,
			[]int{u.Offered, u.Called, u.Used, *cmp.Or(u.Named, new(-1))},
			[]int{u.Calls, u.Errors, u.Busy, u.Unanswered}, number(u.MeanChars), number(u.MeanMS)))
	}
	if got = append(got, u.Warnings...); !slices.Equal(got, want) {
		t.Errorf("got:\n%s", strings.Join(got, "\n"))
	}
}

func TestUseOfServers(t *testing.T) {
	find := func(input, answer string) string { return call("mcp__mine__find", input, answer) }
	servers := map[string]*proto.Server{"mine": {}, "other": {}}
	s := foldUse(t, &proto.Agent{McpServers: servers, Busy: "^wait", Rules: &proto.ToolRules{Error: "^oops"}},
		said{passed: true, lines: []string{started, find("{}", "/work/src/A.cs"), find("{}", "!wait")}},
		said{lines: []string{started, find(`{"file":"src/A.cs"}`, "src/A.cs"), call("mcp__madeup__x", "{}", "!no")}},
		said{lines: []string{started, find("{}", "oops src/A.cs"), find("{}", "!<tool_use_error>"), find("{}", "")}},
		said{lines: []string{started}})
	u := s.Arms[1].Use
	wantUse(t, u,
		"any: rollouts [4 3 2 1], calls [6 2 1 1], 11 chars, 2000 ms",
		"mine/find: rollouts [4 3 2 1], calls [6 2 1 1], 11 chars, 2000 ms",
		"mine/idle: rollouts [4 0 0 -1], calls [0 0 0 0], -1 chars, -1 ms",
		"other/idle: rollouts [4 0 0 -1], calls [0 0 0 0], -1 chars, -1 ms",
		"In 4 rollouts, new never used server other.",
		"In new, most calls got an error, a busy answer or none from mine/find (4 of 6).")
	with, without := u.Total.NotCausal.With, u.Total.NotCausal.Without
	got := fmt.Sprint(with.Score.Value, with.Cost.Value, without.Score.Value, without.Cost.Value, without.Rollouts)
	if got != "0.5 3 0 2.5 2" {
		t.Errorf("with and without: %s", got)
	}
	if !slices.Equal(s.Differences[0].Conclusion.Warnings, u.Warnings) || s.Arms[0].Use != nil ||
		s.Rows[0].Cells[1].Jobs[0].Use.Total.Calls != 2 {
		t.Errorf("the conclusion: %+v", s.Differences[0].Conclusion)
	}
}

func TestUseOfOtherTreatments(t *testing.T) {
	hook := func(h transcript.Hook) string { return noted(transcript.Note{Hook: &h}) }
	loaded := started + "\n" + hook(transcript.Hook{Event: transcript.HooksLoaded})
	s := foldUse(t, &proto.Agent{RepoSetup: true, Programs: []string{"sym"}, Hooks: `{"PostToolUse": [], "Stop": []}`,
		Skills: []*proto.Skill{{Name: "own"}}, Plugins: []*proto.Plugin{{Name: "kit", Subagents: []string{"scout"}}}},
		said{lines: []string{loaded, noted(transcript.Note{Offer: &transcript.Offer{Skills: []string{"own", "repos"}}}),
			call("Skill", `{"skill":"kit:own"}`, "text"), call("Bash", `{"command":"cat x/repos/SKILL.md; bash -c '/bin/sym A'"}`, "src/A.cs"),
			call("Bash", `{"command":"echo sym"}`, "sym"), call("Agent", `{"subagent_type":"Explore"}`, "done")}},
		said{lines: []string{loaded, noted(transcript.Note{Offer: &transcript.Offer{Skills: []string{"own"}, Ignored: []string{"~/CLAUDE.md"}}}),
			call("Agent", `{"subagent_type":"kit:scout"}`, "done"), hook(transcript.Hook{Event: "PostToolUse", Output: "src/A.cs"})}})
	wantUse(t, s.Arms[1].Use,
		"any: rollouts [2 2 2 1], calls [4 0 0 0], 6 chars, 2000 ms",
		"hook PostToolUse: rollouts [2 1 1 -1], calls [1 0 0 0], 8 chars, -1 ms",
		"program sym: rollouts [2 1 1 1], calls [1 0 0 0], 8 chars, 2000 ms",
		"skill own: rollouts [2 1 1 0], calls [1 0 0 0], 4 chars, 2000 ms",
		"skill repos: rollouts [1 1 1 1], calls [1 0 0 0], 8 chars, 2000 ms",
		"subagent scout: rollouts [2 1 1 0], calls [1 0 0 0], 4 chars, 2000 ms",
		"hook Stop: rollouts [2 0 0 -1], calls [0 0 0 0], -1 chars, -1 ms",
		"In 2 rollouts, new never used hook Stop.",
		"The index commands of new installed ~/CLAUDE.md, which the agent does not load; give such files as instructions: or skills:.",
		"In 1 of 2 rollouts of new, repo_setup found no instructions or skills to load.")
	if slices.Contains(s.Scorer.Headline, score.ToolUseRate) || s.Arms[1].Metrics[score.ToolUseRate].N != 2 {
		t.Errorf("the headline: %v", s.Scorer.Headline)
	}
}

func TestUseOfServersThatShowOnlyTheirNames(t *testing.T) {
	start := noted(transcript.Note{Start: &transcript.Start{
		Tools: []string{"mcp__mine__", "mcp__other__"}, Servers: []transcript.Server{{Name: "mine"}, {Name: "other"}}}})
	s := foldUse(t, &proto.Agent{McpServers: map[string]*proto.Server{"mine": {}, "other": {}}},
		said{format: proto.KindCodex, lines: []string{start}},
		said{format: proto.KindCodex, lines: []string{start,
			`{"type":"item.completed","item":{"id":"1","type":"mcp_tool_call","server":"mine","tool":"find","status":"completed"}}`}})
	wantUse(t, s.Arms[1].Use,
		"any: rollouts [2 1 1 0], calls [1 0 0 0], 0 chars, -1 ms",
		"mine/find: rollouts [2 1 1 0], calls [1 0 0 0], 0 chars, -1 ms",
		"server other: rollouts [2 0 0 -1], calls [0 0 0 0], -1 chars, -1 ms",
		"In 2 rollouts, new never used server other.")
}

func TestUseOfARecordingAgreesWithToolCalls(t *testing.T) {
	data, err := os.ReadFile("../internal/agentcli/claude/testdata/done.jsonl")
	testenv.Check(t, err)
	arm := foldUse(t, &proto.Agent{McpServers: map[string]*proto.Server{"peer": {}}}, said{lines: []string{string(data)}}).Arms[1]
	u := arm.Use.Tools[0]
	if u.String() != "peer/check" || u.Offered != 1 || u.Calls == 0 || float64(u.Calls) != arm.Metrics["tool_calls"].Value {
		t.Errorf("got %+v", u)
	}
}
