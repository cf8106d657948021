// Package copilot starts GitHub Copilot CLI with a model of one's own, and reads its events.
package copilot

import (
	"bytes"
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"assay/internal/agentcli/cli"
	"assay/proto"
)

// CLI is a [cli.CLI].
type CLI struct{}

// Title is in the keys of stored rollouts.
func (CLI) Title() string { return "Copilot CLI" }

// Program is installed by npm.
func (CLI) Program() (name, install string) { return "copilot", "npm install -g @github/copilot" }

// Traits leaves out the events that only animate a terminal, which repeat a command's whole output as it grows.
func (CLI) Traits() cli.Traits {
	return cli.Traits{
		APIs: []string{proto.APIMessages, proto.APIResponses, proto.APIChat}, SessionDir: ".copilot/session-state",
		Instructions: []string{".github/copilot-instructions.md", "AGENTS.md", "CLAUDE.md"},
		SkillDirs:    []string{".github/skills", ".agents/skills", ".claude/skills"},
		Noise:        func(line []byte) bool { return bytes.Contains(line, []byte(`"ephemeral":true,`)) && ephemeral(line) },
	}
}

func ephemeral(line []byte) bool {
	var e struct{ Ephemeral bool }
	return cli.Decode(line, &e) && e.Ephemeral
}

var notInName = regexp.MustCompile(`[^A-Za-z0-9_-]`)

// ToolName is SERVER-TOOL.
func (CLI) ToolName(server, tool string) string {
	return notInName.ReplaceAllString(server+"-"+tool, "-")
}

// tools has the names for all models, of which each is offered some.
var tools = cli.Tools{
	"Bash": {"bash", "read_bash", "stop_bash", "list_bash"}, "Read": {"view"}, "Grep": {"grep", "rg"}, "Glob": {"glob"},
	"Edit": {"edit", "apply_patch"}, "Write": {"create", "apply_patch"}, proto.ToolSkill: {"skill"},
}

// Check refuses what it cannot keep apart.
func (c CLI) Check(agent *proto.Agent) *cli.Unsupported {
	switch {
	case agent.ToolSearch:
		return cli.Refuse("tool_search", "Copilot CLI decides itself when to hide a server's tools; remove tool_search")
	case agent.Instructions != "" && !agent.RepoSetup:
		return cli.Refuse("instructions", "Copilot CLI loads an instruction file only together with the repository's own; "+
			"give all its arms repo_setup: true, or use system_prompt")
	}
	return cmp.Or(tools.Check(c.Title(), agent), cli.CheckEffort(c.Title(), agent, "none", "minimal", "low", "medium", "high", "xhigh", "max"),
		cli.CheckHooks(c.Title(), agent, "SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop"))
}

type object = map[string]any

// Command needs no GitHub account, and leaves the repository's hooks and servers untrusted.
func (CLI) Command(l cli.Launch) cli.Process {
	agent := l.Agent
	servers := object{}
	for name, server := range agent.McpServers {
		own := object{
			"type": "local", "command": server.Run[0], "args": server.Run[1:], "env": cli.Merged(server.Env),
			"tools": []string{"*"}, "deferTools": "never", "timeout": cli.Forever.Milliseconds(),
		}
		if len(server.Tools) > 0 {
			own["tools"] = server.Tools
		}
		servers[name] = own
	}
	available := slices.Concat(tools.Of(agent), slices.Sorted(maps.Keys(servers)))
	p := cli.Process{
		Argv: []string{
			"copilot", "--output-format", "json", "-C", l.Workspace, "--allow-all", "--no-ask-user", "--disable-builtin-mcps",
			"--allow-all-mcp-server-instructions", "--available-tools=" + cmp.Or(strings.Join(available, ","), "none"),
		},
		Env: cli.Merged(l.Env, provider(l)), Links: cli.SkillLinks(".copilot/skills", agent.Skills),
		Files: map[string]string{".copilot/mcp-config.json": cli.JSON(object{"mcpServers": servers})},
	}
	flags := func(words ...string) { p.Argv = append(p.Argv, words...) }
	disabled := []string{"customize-cloud-agent", "discover-resources", "github-pr-media"} // its own
	if !agent.RepoSetup {
		flags("--no-custom-instructions")
		for _, skill := range l.Repo.Skills {
			disabled = append(disabled, skill.Name)
		}
	}
	p.Files[".copilot/settings.json"] = cli.JSON(object{"disabledSkills": disabled, "memory": false, "hooks": l.Hooks})
	if agent.Instructions != "" {
		p.Files[".copilot/copilot-instructions.md"] = agent.Instructions
	}
	if agent.SystemPrompt != "" { // a custom agent adds its text to the system prompt, and changes nothing else
		p.Files[".copilot/agents/assay.agent.md"] = "---\ndescription: The arm\ninclude-custom-instructions: true\n---\n" + agent.SystemPrompt
		flags("--agent", "assay")
	}
	if agent.Effort != "" {
		flags("--reasoning-effort", agent.Effort)
	}
	if l.Resume {
		flags("--resume=" + l.Session)
	} else {
		flags("--session-id", l.Session)
	}
	return p
}

func provider(l cli.Launch) map[string]string {
	env := map[string]string{
		"COPILOT_PROVIDER_TYPE": "openai", "COPILOT_PROVIDER_BASE_URL": l.URL + "/v1", "COPILOT_PROVIDER_API_KEY": l.Token,
		"COPILOT_MODEL": l.Agent.Model, "COPILOT_HOME": path.Join(l.Home, ".copilot"), "COPILOT_OFFLINE": "true", "COPILOT_AUTO_UPDATE": "false",
		"COPILOT_DISABLE_LOGIN_SHELL_ENV": "1", "COPILOT_NATIVE_HTTP_TIMEOUT_MS": strconv.FormatInt(cli.Forever.Milliseconds(), 10),
	}
	switch l.Agent.APIName() {
	case proto.APIMessages:
		env["COPILOT_PROVIDER_TYPE"], env["COPILOT_PROVIDER_BASE_URL"] = "anthropic", l.URL
	case proto.APIResponses:
		env["COPILOT_PROVIDER_WIRE_API"] = "responses"
	}
	return env
}

// Input is always text.
func (CLI) Input(prompt string) string { return prompt }

var listedSkill = regexp.MustCompile(`<name>(.*)</name>`)

// Offered reads the system prompt.
func (CLI) Offered(tools []string, text string) cli.Offer {
	skills := cli.Listed(text, "<available_skills>\n", "</available_skills>", listedSkill)
	return cli.Offer{Tools: tools, Skills: skills, Instructions: strings.Contains(text, "\n<custom_instruction>\n")}
}

// Session keeps the events alone. The other files name the former folder, or are locks.
func (CLI) Session(files map[string][]byte, id string, calls []string) (map[string][]byte, bool) {
	return cli.LinesSession(files, id+"/events.jsonl", calls, `{"type":"tool.execution_complete"`)
}
