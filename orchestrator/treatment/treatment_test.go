package treatment_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"assay/internal/testenv"
	"assay/orchestrator/treatment"
	"assay/proto"
)

const (
	described = "---\ndescription: Finds things.\n---\nLook.\n"
	stop      = `{"Stop": [{"hooks": [{"type": "command", "command": "a && b"}]}]}`
	manifest  = "p/.claude-plugin/plugin.json"
)

// read reads one file as what its name says that it is.
func read(t *testing.T, name, text string) (result string, err error) {
	dir, texts := t.TempDir(), treatment.Texts{}
	testenv.Write(t, dir, map[string]string{name: text, "style.txt": "s"})
	switch file := filepath.Join(dir, name); {
	case strings.HasPrefix(name, "p/"):
		_, err = texts.Plugin(filepath.Join(dir, "p"), "p", nil)
	case name == "hooks.json":
		result, err = treatment.Hooks(file)
	case name == "RULES.md":
		result, err = treatment.Instructions(file)
	default:
		_, err = texts.Skills(filepath.Dir(file))
		result = texts[file]
	}
	return result, err
}

func TestFilesBecomeCanonical(t *testing.T) {
	const hooks = `{"Stop":[{"hooks":[{"command":"a && b","type":"command"}]}]}`
	const mentions = "Ask @ann, or a@style.txt.\n`@style.txt`\n```\n@other.md\n```\n"
	for _, c := range [][3]string{
		{"hooks.json", stop, hooks},
		{"hooks.json", "\uFEFF" + `{"model": "opus", "hooks": ` + stop + "}\r\n", hooks},
		{"RULES.md", "a\r\nb", "a\nb\n"},
		{"RULES.md", mentions, mentions},
		{"find/SKILL.md", "\uFEFF\r\n--- \r\ndescription: d\r\n---\r\nLook.\r\n", "---\nname: \"find\"\ndescription: d\n---\nLook.\n"},
	} {
		if got, err := read(t, c[0], c[1]); got != c[2] || err != nil {
			t.Errorf("%q became %q, %v", c[1], got, err)
		}
	}
}

func TestWhatWouldBeIgnoredIsRefused(t *testing.T) {
	hook := func(text string) string { return "{\"Stop\": [{\"hooks\": [\n" + text + "]}]}" }
	for _, c := range [][3]string{
		{"RULES.md", " \r\n", "is empty"},
		{"RULES.md", "```\n```\n@other.md\n", "RULES.md:3: @other.md imports"},
		{"RULES.md", "See @style.txt.", "RULES.md:1: @style.txt imports"},
		{"find/skill.md", described, "there is no SKILL.md"},
		{"find/SKILL.md", "Look.", "SKILL.md:1: a skill starts with"},
		{"find/SKILL.md", "---\nname: find\n---\n", "needs description:"},
		{"find/SKILL.md", "---\ndescription: Use when: asked\n---\n", "SKILL.md:2: not valid YAML"},
		{"find/SKILL.md", "---\ndescription: d\nname: seek\n---\n", `SKILL.md:3: the skill is called "seek" and its folder "find"`},
		{"find/SKILL.md", "---\ndescription: d\ndisable-model-invocation: true\n---\n", "SKILL.md:3: only a user"},
		{"my skill/SKILL.md", described, "cannot name a skill"},
		{"hooks.json", `{"hooks": {}}`, "has no hook"},
		{"hooks.json", `{"preToolUse": []}`, `did you mean "PreToolUse"?`},
		{"hooks.json", `{"Stop": [{"type": "command", "command": "a"}]}`, "has its hooks in a list"},
		{"hooks.json", hook(`{"type": "command", "command": "a"},`), "hooks.json:2: not valid JSON"},
		{"hooks.json", hook(`{"command": "a"}`), "hooks.json:2: the hook needs a type"},
		{"hooks.json", hook(`{"type": "command", "command": ["a"]}`), `needs "command" with text`},
		{"hooks.json", hook(`{"type": "command", "command": "a", "timeout": "5"}`), "timeout is a number"},
		{"hooks.json", hook(`{"type": "command", "command": "{{query}}"}`), "{{query}} has no value"},
		{manifest, `{"name": "p"}`, "has no skill, MCP server"},
		{manifest, `{"name": null}`, "cannot name a plugin"},
		{manifest, `{"name": "p", "skills": "./gone"}`, "which the plugin lacks"},
		{manifest, `{"name": "p", "hooks": "./../style.txt"}`, "stays in the plugin"},
		{"p/.mcp.json", `{"mcpServers": {"a": {"type": "http", "url": "u"}}}`, "only stdio"},
		{"p/.mcp.json", `{"a": {"command": "a", "env": {"T": "${TOKEN}"}}}`, "${TOKEN} has no value"},
	} {
		_, err := read(t, c[0], c[1])
		testenv.Refused(t, err, c[2])
	}
}

func TestAPluginsOwnPaths(t *testing.T) {
	dir, texts := t.TempDir(), treatment.Texts{}
	testenv.Write(t, dir, map[string]string{
		manifest: `{"name": "kit", "skills": "./more/", "agents": ["./crew/a.md"], "commands": "./do", "hooks": ["./hooks/hooks.json", ` + stop +
			`], "mcpServers": {"s": {"command": "${CLAUDE_PLUGIN_ROOT}/s", "args": ["${CLAUDE_PROJECT_DIR}", "${A}", "${B:-b}"]}}}`,
		"p/skills/one/SKILL.md": described, "p/more/two/SKILL.md": described,
		"p/more/hidden/SKILL.md": "---\ndisable-model-invocation: true\n---\n",
		"p/crew/a.md":            "---\nname: scout\ntools: mcp__plugin_kit_s__find\n---\n", "p/agents/replaced.md": "r", "p/do/check.md": "c",
		"p/hooks/hooks.json": `{"hooks": {"PreToolUse": [{"matcher": "mcp__plugin_kit_s__.*", "hooks": [{"type": "command", "command": "c"}]}]}}`,
	})
	p, err := texts.Plugin(filepath.Join(dir, "p"), "at", map[string]string{"A": "a"})
	testenv.Check(t, err)
	hooks := proto.ParseHooks(p.Hooks)
	got := fmt.Sprintln(p.Name, p.Skills, p.Subagents, p.Commands, p.Servers["s"].Run, len(hooks), hooks["PreToolUse"][0].Matcher)
	const want = "kit [/p/more/two /p/skills/one] [scout] [check] [{{arm}}/at/s {{workspace}} a b] 2 mcp__s__.*\n"
	if strings.ReplaceAll(got, dir, "") != want || !strings.Contains(texts[filepath.Join(dir, "p/crew/a.md")], "tools: mcp__s__find") {
		t.Errorf("got %s", got)
	}
}
