package score_test

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"assay/internal/agentcli/claude"
	"assay/internal/testenv"
	"assay/internal/transcript"
	"assay/orchestrator/sweep"
	"assay/proto"
	"assay/results/score"
)

func use(tool, input, result string) string {
	failed := strings.HasPrefix(result, "Exit code") || strings.HasPrefix(result, "<tool_use_error>")
	return fmt.Sprintf(`{"type":"assistant","message":{"id":"1","content":[{"type":"tool_use","id":"a","name":%q,"input":%s}]}}
{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"a","is_error":%t,"content":%q}]}}
`, tool, input, failed, result)
}

func bash(command, output string) string {
	return use("Bash", fmt.Sprintf(`{"command":%q}`, command), output)
}

func says(text string) string {
	return fmt.Sprintf(`{"type":"assistant","message":{"id":"2","content":[{"type":"text","text":%q}]}}
{"type":"result","subtype":"success","stop_reason":"end_turn"}
`, text)
}

// scoresOf scores a rollout with this transcript, of an arm that declares nothing.
func scoresOf(events, limit string, passed bool, files ...string) score.Scores {
	return scoresOfAgent(nil, events, limit, passed, files...)
}

func scoresOfAgent(agent *proto.Agent, events, limit string, passed bool, files ...string) score.Scores {
	scorer, _ := score.For(&proto.Suite{Suite: "loop"})
	return scorer.Score(score.Rollout{
		Activity: score.ActivityOfAgent(transcript.Parse(claude.CLI{}, []byte(`{"type":"system","subtype":"init"}`+"\n"+events)), agent),
		Steps: map[string]*proto.Outcome{
			proto.StepEdit:  {Rollout: &proto.Rollout{Limit: limit}, Edit: &proto.Edit{Files: files}},
			proto.StepGrade: {Grade: &proto.Grade{Passed: passed}},
		},
	})
}

const (
	buildOK  = "Build succeeded.\n 0 Warning(s)\n 0 Error(s)"
	buildBad = "A.cs(1,1): error CS1002: ; expected\nBuild FAILED."
	testsOK  = "Passed!  - Failed:     0, Passed:     3, Skipped:     0, Total:     3"
)

var (
	edit  = use("Edit", `{"file_path":"/w/src/A.cs"}`, "updated")
	green = bash("dotnet build", buildOK)
	check = use("mcp__fuse__fuse_check", `{"file":"src/A.cs","content":"class A {}"}`,
		"verification grade: oracle\nclean: no errors in the changed document src/A.cs.")
)

func TestVerifications(t *testing.T) {
	arms, err := sweep.Builtins("loop")
	testenv.Check(t, err)
	// Each want is iterations to green, whether it ended green, builds, tests and checks.
	for name, c := range map[string][2]string{
		"red, then green":          {edit + bash("dotnet build", "Exit code 1\n"+buildBad) + edit + green, "2 1 2 0 0"},
		"green before any edit":    {green + edit, "0 0 1 0 0"},
		"a baseline is no try":     {green + edit + green, "1 1 2 0 0"},
		"a failed edit is none":    {use("Edit", "{}", "<tool_use_error>not found") + green, "0 0 1 0 0"},
		"edited after green":       {edit + green + edit, "1 0 1 0 0"},
		"green, then red":          {edit + green + bash("dotnet test", "Exit code 1\nFailed! - Failed: 1, Passed: 2"), "1 0 1 1 0"},
		"quiet, with its status":   {edit + bash("cd src && timeout 5m env A=1 dotnet build -v q", ""), "1 1 1 0 0"},
		"piped and red":            {edit + bash("dotnet build 2>&1 | tail -3", buildBad), "0 0 1 0 0"},
		"piped and green":          {edit + bash("dotnet build 2>&1 | tail -3", buildOK), "1 1 1 0 0"},
		"piped to nothing":         {edit + bash("dotnet build | head -1", "Determining projects"), "0 0 1 0 0"},
		"masked":                   {edit + bash("dotnet build >/dev/null || true", "") + bash("dotnet build >log; echo ok", "ok"), "0 0 2 0 0"},
		"in the background":        {edit + bash("dotnet build", "Command running in background with ID: b1"), "0 0 1 0 0"},
		"no test ran":              {edit + bash("dotnet test --filter X", buildOK+"\nNo test matches"), "0 0 0 1 0"},
		"a crashed host":           {edit + bash("dotnet test | tail", testsOK+"\nTest Run Aborted."), "0 0 0 1 0"},
		"both in one call":         {edit + bash("(dotnet build && dotnet test) | tail -1", testsOK), "1 1 1 1 0"},
		"only spoken of":           {edit + bash("grep 'dotnet test' x; cat <<E\ndotnet build\nE\ndotnet build --help", buildOK), "0 0 0 0 0"},
		"nested":                   {edit + bash(`for p in a; do bash -c "dotnet test $p"; done`, testsOK), "1 1 0 1 0"},
		"edited by the shell":      {bash("git apply - <<'E' && dotnet build\n+x\nE", buildOK), "1 1 1 0 0"},
		"edited by the shell last": {edit + bash("dotnet build && sed -i s/a/b/ A.cs", buildOK), "1 0 1 0 0"},
		"a patch that fails":       {bash("git apply x.patch", "Exit code 1") + green, "0 0 1 0 0"},
		"a log is no edit":         {bash("dotnet build > build.log", "") + green, "0 0 2 0 0"},
		"checked, then written":    {check + edit, "1 1 0 0 1"},
		"checked, never written":   {check, "0 0 0 0 1"},
		"checked, another written": {check + use("Write", `{"file_path":"/w/src/B.cs"}`, "ok"), "0 0 0 0 1"},
		"an abstention":            {edit + use("mcp__fuse__fuse_check", "{}", "cannot verify (abstain): no project"), "0 0 0 0 1"},
		"fuse runs tests":          {edit + use("mcp__fuse__fuse_test", "{}", "1 test(s) run - 1 passed, 0 failed, 0 not-run"), "1 1 0 1 0"},
		"fuse applies":             {use("mcp__f__fuse_workspace", `{"action":"apply"}`, "ok") + green, "1 1 1 0 0"},
		"fuse only reports":        {use("mcp__f__fuse_workspace", `{"action":"status"}`, "ok") + green, "0 0 1 0 0"},
	} {
		s := scoresOf(c[0], proto.LimitTurns, false)
		for _, arm := range []string{"fuse", "fuse-resident"} {
			agent := &proto.Agent{Rules: arms[arm].ToolRules()}
			if declared := scoresOfAgent(agent, c[0], proto.LimitTurns, false); agent.Rules == nil || !maps.Equal(declared, s) {
				t.Errorf("%s: %s scores %v, and an arm that declares nothing %v", name, arm, declared, s)
			}
		}
		got := fmt.Sprint(s["iterations_to_green"], s["false_done_green"], s["builds"], s["tests"], s["fuse_checks"])
		if _, counted := s["iterations_to_green"]; got != c[1] || counted != (s["reached_green"] == 1) {
			t.Errorf("%s: got %s, want %s, in %v", name, got, c[1], s)
		}
	}
	if s := scoresOf(bash("./fix.sh", "")+green, "", false, "A.cs"); s["reached_green"] != 1 {
		t.Errorf("an edit that only the patch shows: %v", s)
	}
}

func TestAnArmDeclaresWhatItsToolsDo(t *testing.T) {
	agent := &proto.Agent{Busy: "loading", Rules: &proto.ToolRules{
		Error: "^Error:",
		Verifies: []*proto.ToolRule{
			{Tool: "compile", Green: `^0 errors`, Red: "aborted", File: "path", Content: "text"},
			{Tool: "run_*", Red: "FAIL", RanTests: `\d+ ran`},
			{Tool: "patch", When: map[string]string{"check": "true"}, Green: "clean"},
		},
		Edits: []*proto.ToolRule{{Tool: "patch", File: "path"}},
	}}
	ask := func(tool, input, answer string) string { return use("mcp__mine__"+tool, input, answer) }
	// Each want is iterations to green, whether it ended green, tests and busy answers.
	for name, c := range map[string][2]string{
		"red, then green":           {edit + ask("compile", "{}", "2 errors") + ask("compile", "{}", "0 errors"), "2 1 0 0"},
		"red outweighs green":       {edit + ask("compile", "{}", "0 errors, aborted"), "0 0 0 0"},
		"green unless red":          {edit + ask("run_tests", "{}", "3 ran, FAIL") + ask("run_tests", "{}", "3 ran"), "2 1 2 0"},
		"busy is not green":         {edit + ask("run_tests", "{}", "loading"), "0 0 0 1"},
		"an error is not green":     {edit + ask("run_tests", "{}", "Error: no project"), "0 0 0 0"},
		"its edit":                  {ask("patch", "{}", "ok") + green, "1 1 0 0"},
		"its edit fails":            {ask("patch", "{}", "Error: no such file") + green, "0 0 0 0"},
		"it edits and verifies":     {ask("patch", `{"check":true}`, "clean"), "1 1 0 0"},
		"checked, then written":     {ask("compile", `{"path":"A.cs","text":"x"}`, "0 errors") + ask("patch", `{"path":"A.cs"}`, ""), "1 1 0 0"},
		"its lists are all it has":  {edit + green + ask("write_note", "{}", "") + use("mcp__f__fuse_check", "{}", "errors"), "1 1 0 0"},
		"a tool that is not listed": {edit + ask("find", "{}", "0 errors"), "0 0 0 0"},
	} {
		s := scoresOfAgent(agent, c[0], proto.LimitTurns, false)
		got := fmt.Sprint(s["iterations_to_green"], s["false_done_green"], s["tests"], s["busy_answers"])
		if got != c[1] || s["fuse_checks"] != 0 {
			t.Errorf("%s: got %s, want %s, in %v", name, got, c[1], s)
		}
	}
	if s := scoresOf(ask("replace_symbol_body", "{}", "ok")+green, "", false); s["reached_green"] != 1 {
		t.Errorf("without declarations, a tool's name says that it edits: %v", s)
	}
}

func TestFuseChecksIsShownOnlyWhereItApplies(t *testing.T) {
	scorer, _ := score.For(&proto.Suite{Suite: "loop"})
	counting := &proto.Arm{Agent: &proto.Agent{Rules: new(proto.Agent).RulesOrDefault()}}
	shown := func(called bool, arms ...*proto.Arm) bool {
		return slices.Contains(scorer.ShownFor(arms, called).Headline, "fuse_checks")
	}
	if other := new(proto.Arm); shown(false, other) || !shown(true, other) || !shown(false, other, counting) {
		t.Errorf("shown unused: %t, called: %t, declared: %t", shown(false, other), shown(true, other), shown(false, other, counting))
	}
}

func TestFalseDone(t *testing.T) {
	for name, c := range map[string]struct {
		events, limit string
		passed        bool
		want          float64
	}{
		"said so, and right":       {edit + green + says("Done."), "", true, 0},
		"said so without a check":  {edit + says("Done."), "", false, 1},
		"described the old fault":  {edit + says("Parse could not handle commas, so tests failed. Fixed; I couldn't run them."), "", false, 1},
		"gave up":                  {edit + says("I wasn't able to fix this."), "", false, 0},
		"admitted a red build":     {edit + says("The build still fails."), "", false, 0},
		"cut off":                  {edit + says("Next I will build."), proto.LimitTime, false, 0},
		"cut off while it's green": {edit + green, proto.LimitUSD, false, 0},
		"green, and admitted it":   {edit + green + says("No, the change is not done."), "", false, 0},
		"green, and unclear":       {edit + green + says("Here is what I changed."), "", false, 0},
	} {
		if got := scoresOf(c.events, c.limit, c.passed)["false_done"]; got != c.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestACallThatWasTurnedDownIsNoToolUse(t *testing.T) {
	refused := use("mcp__fuse__fuse_find", "{}", "<tool_use_error>No such tool available")
	none, two := scoresOf(refused+edit, "", true), scoresOf(refused+check+check, "", true)
	if none["tool_use_rate"] != 0 || two["tool_use_rate"] != 1 || two["tool_calls"] != 2 {
		t.Errorf("got %v and %v", none, two)
	}
}

// Behind a pipe, only the console can tell.
func TestRecordedTestRunsAreJudgedByTheirConsole(t *testing.T) {
	for name, want := range map[string]float64{
		"vstest-xunit2-pass": 1, "bridge-xunit3-pass": 1, "mtp-xunit3-pass": 1, "vstest-xunit2-two-tfms": 0,
		"vstest-xunit2-fail": 0, "vstest-xunit2-no-match": 0, "vstest-xunit2-no-adapter": 0, "vstest-xunit2-all-skipped": 0,
		"vstest-xunit2-crash-exit0": 0, "vstest-xunit2-compile-one-of-two": 0, "mtp-xunit3-all-skipped": 0,
		"mtp-mstest-mixed": 0, "mtp-xunit3-compile-one-of-two": 0, "bridge-mstest-no-match": 0,
	} {
		console, err := os.ReadFile(testenv.Shared(t, "trx", name, "console.txt"))
		testenv.Check(t, err)
		if got := scoresOf(edit+bash("dotnet test | cat", string(console)), "", true)["reached_green"]; got != want {
			t.Errorf("%s: green is %v", name, got)
		}
	}
}
