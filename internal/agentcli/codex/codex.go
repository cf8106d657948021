// Package codex starts OpenAI's Codex and reads its events.
package codex

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"assay/internal/agentcli/cli"
	"assay/proto"
)

// CLI is a [cli.CLI].
type CLI struct{}

// Title is in the keys of stored rollouts.
func (CLI) Title() string { return "Codex" }

// Program is installed by npm.
func (CLI) Program() (name, install string) { return "codex", "npm install -g @openai/codex" }

// Traits has a session folder with one file of JSON lines for each session.
func (CLI) Traits() cli.Traits {
	return cli.Traits{
		APIs: []string{proto.APIResponses}, SessionDir: ".codex/sessions", Terse: true, NoServer: "required MCP servers failed to initialize",
		Instructions: []string{"AGENTS.override.md", "AGENTS.md"}, SkillDirs: []string{".agents/skills", ".codex/skills"},
	}
}

var notInName = regexp.MustCompile(`[^A-Za-z0-9_]`)

// ToolName is mcp__SERVER__TOOL.
func (CLI) ToolName(server, tool string) string {
	return notInName.ReplaceAllString("mcp__"+server+"__"+tool, "_")
}

// tools are all in its shell and its patch tool, which cannot be taken away.
var tools = cli.Tools{"Bash": nil, "Read": nil, "Grep": nil, "Glob": nil, "Edit": nil, "Write": nil, proto.ToolSkill: nil}

// Check refuses an agent that is to have no shell.
func (c CLI) Check(agent *proto.Agent) *cli.Unsupported {
	if refused := tools.Check(c.Title(), agent); refused != nil || slices.Contains(agent.Tools, "Bash") {
		return cmp.Or(refused, cli.CheckEffort(c.Title(), agent, "none", "minimal", "low", "medium", "high", "xhigh", "max"),
			cli.CheckHooks(c.Title(), agent, "SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop"))
	}
	return cli.Refuse("tools", "Codex reads and searches only through its shell; give every arm tools: with Bash")
}

const tokenVariable = "ASSAY_GATEWAY_TOKEN"

type table = map[string]any

// Command writes the whole configuration, and leaves the repository's untrusted.
func (CLI) Command(l cli.Launch) cli.Process {
	agent := l.Agent
	p := cli.Process{
		Argv:  []string{"codex", "exec", "--json", "--strict-config", "--skip-git-repo-check", "-m", agent.Model, "-C", l.Workspace},
		Env:   cli.Merged(l.Env, map[string]string{tokenVariable: l.Token, "CODEX_HOME": path.Join(l.Home, ".codex")}),
		Files: map[string]string{}, Links: cli.SkillLinks(".codex/skills", agent.Skills),
	}
	var config strings.Builder
	_ = toml.NewEncoder(&config).Encode(settings(l)) // it has only types that TOML has
	p.Files[".codex/config.toml"] = config.String()
	if agent.Instructions != "" {
		p.Files[".codex/AGENTS.md"] = agent.Instructions
	}
	if len(l.Hooks) > 0 {
		p.Files[".codex/hooks.json"] = cli.JSON(table{"hooks": l.Hooks})
		p.Argv = append(p.Argv, "--dangerously-bypass-hook-trust") // nobody is there to approve the arm's own
	}
	if l.Resume {
		p.Argv = append(p.Argv, "resume", l.Session)
	}
	p.Argv = append(p.Argv, "-")
	return p
}

func settings(l cli.Launch) table {
	agent, off := l.Agent, table{"enabled": false}
	skills := table{"bundled": off, "include_instructions": slices.Contains(agent.Tools, proto.ToolSkill)}
	config := table{
		"approval_policy": "never", "sandbox_mode": "danger-full-access", // the box is the sandbox
		"allow_login_shell": false, // which would replace the PATH
		"web_search":        "disabled", "check_for_update_on_startup": false, "analytics": off, "feedback": off, "agents": off,
		"features":       table{"apps": false, "plugins": false, "goals": false, "unbounded_connection_retries": false},
		"model_provider": "assay", "model_providers": table{"assay": table{
			"name": "assay", "base_url": l.URL + "/v1", "env_key": tokenVariable, "wire_api": "responses",
			"request_max_retries": 1, "stream_max_retries": 1, "stream_idle_timeout_ms": cli.Forever.Milliseconds(),
		}},
		"shell_environment_policy": table{"exclude": []string{tokenVariable}}, "skills": skills, "mcp_servers": servers(l),
	}
	if !agent.RepoSetup {
		var disabled []table
		for _, skill := range l.Repo.Skills {
			disabled = append(disabled, table{"path": path.Join(l.Workspace, skill.Path, "SKILL.md"), "enabled": false})
		}
		config["project_doc_max_bytes"], skills["config"] = 0, disabled
	}
	if agent.SystemPrompt != "" {
		config["developer_instructions"] = agent.SystemPrompt
	}
	if agent.Effort != "" {
		config["model_reasoning_effort"] = agent.Effort
	}
	return config
}

// inherited are the box's variables that a server has under the other agents. Codex passes on only those that are named.
var inherited = []string{"DOTNET_ROOT", "DOTNET_CLI_TELEMETRY_OPTOUT", "DOTNET_NOLOGO", "LANG", "TZ", "NO_COLOR"}

func servers(l cli.Launch) table {
	all := table{}
	for name, server := range l.Agent.McpServers {
		own := table{
			"command": server.Run[0], "args": server.Run[1:], "env": cli.Merged(server.Env),
			"env_vars": slices.Concat(inherited, slices.Sorted(maps.Keys(l.Env))),
			// Otherwise one that is slow or dead is left out in silence.
			"required": true, "startup_timeout_sec": cli.ServerStart.Seconds(), "tool_timeout_sec": cli.Forever.Seconds(),
		}
		if len(server.Tools) > 0 {
			own["enabled_tools"] = server.Tools
		}
		if !l.Agent.ToolSearch {
			own["omit_tools_from"] = []string{"deferred"}
		}
		all[name] = own
	}
	return all
}

// Input is always text.
func (CLI) Input(prompt string) string { return prompt }

var (
	listedSkill  = regexp.MustCompile(`(?m)^- (\S+?):? (?:.* )?\(file: `)
	listedServer = regexp.MustCompile(`(?m)^- (mcp__\w+)`)
	// scriptedTool is how a tool is described to a model that calls them all from JavaScript.
	scriptedTool    = regexp.MustCompile("(?m)^### `(mcp__\\w+)`")
	instructionFile = regexp.MustCompile(`(?m)^# AGENTS\.md instructions`)
)

// Offered reads each of the forms that a request has, by its model.
func (CLI) Offered(tools []string, text string) cli.Offer {
	o := cli.Offer{
		Tools: slices.Clone(tools), Instructions: instructionFile.MatchString(text),
		Skills: cli.Listed(text, "### Available skills\n", "</skills_instructions>", listedSkill),
	}
	for _, found := range scriptedTool.FindAllStringSubmatch(text, -1) {
		o.Tools = append(o.Tools, found[1])
	}
	for _, server := range cli.Listed(text, "Deferred tool namespaces:", "</tools>", listedServer) {
		o.Deferred = append(o.Deferred, server+"__")
	}
	return o
}

// Session looks for the output of each kind of call.
func (CLI) Session(files map[string][]byte, id string, calls []string) (map[string][]byte, bool) {
	return cli.LinesSession(files, id, calls, `_output"`)
}
