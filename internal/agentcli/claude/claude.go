// Package claude starts Claude Code and reads its events.
package claude

import (
	"maps"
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
func (CLI) Title() string { return "Claude Code" }

// Program is installed by npm.
func (CLI) Program() (name, install string) {
	return "claude", "npm install -g @anthropic-ai/claude-code"
}

// Traits has a session folder with one for each working directory: the conversation is <id>.jsonl, and large results are under <id>/.
func (CLI) Traits() cli.Traits {
	return cli.Traits{
		APIs: []string{proto.APIMessages}, SessionDir: ".claude/projects", Announces: true,
		Instructions: []string{"CLAUDE.md", ".claude/CLAUDE.md", "AGENTS.md"}, SkillDirs: []string{".claude/skills"},
	}
}

var (
	notInName = regexp.MustCompile(`[^A-Za-z0-9_-]`)
	// builtinTool is the form of its own tools, whose set differs by version.
	builtinTool = regexp.MustCompile(`^[A-Z][A-Za-z0-9]*$`)
)

// ToolName is mcp__SERVER__TOOL.
func (CLI) ToolName(server, tool string) string {
	return notInName.ReplaceAllString("mcp__"+server+"__"+tool, "_")
}

// Check refuses the tools that reach the network.
func (c CLI) Check(agent *proto.Agent) *cli.Unsupported {
	for _, name := range agent.Tools {
		switch {
		case name == "WebSearch" || name == "WebFetch":
			return cli.Refuse("tools", "%s needs the network, where the real change can be found; remove it", name)
		case !builtinTool.MatchString(name):
			return cli.Refuse("tools",
				"%q is not a tool of Claude Code; list names such as [Read, Grep, Bash], and a server's tools under mcp_servers:", name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(agent.McpServers)) {
		if agent.ToolSearch && len(agent.McpServers[name].Tools) > 0 {
			return cli.Refuse("tool_search", "Claude Code's search finds all the tools of %s, so that server cannot list tools:", name)
		}
	}
	return cli.CheckEffort(c.Title(), agent, "low", "medium", "high", "xhigh", "max")
}

// fixedEnv is what no arm may change.
var fixedEnv = map[string]string{
	"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
	"DISABLE_AUTOUPDATER":                      "1",
	"CLAUDE_CODE_DISABLE_AUTO_MEMORY":          "1",
	// An @name in a title is text, not a file to attach.
	"CLAUDE_CODE_DISABLE_FILE_MENTIONS": "1",
	// A request may wait at the gateway for hours. Only the watchdog can tell that from a stall.
	"API_TIMEOUT_MS":                            "2000000000",
	"API_FORCE_IDLE_TIMEOUT":                    "0",
	"CLAUDE_ENABLE_BYTE_WATCHDOG":               "0",
	"CLAUDE_ENABLE_STREAM_WATCHDOG":             "0",
	"CLAUDE_CODE_DISABLE_NONSTREAMING_FALLBACK": "1",
	// A refusal is the model's answer, and another model would be another arm.
	"CLAUDE_CODE_DISABLE_REFUSAL_FALLBACK": "1",
	// Rate limits never reach the CLI. A few quick retries cover a cut stream; a longer outage ends the attempt.
	"CLAUDE_CODE_MAX_RETRIES": "3",
}

// Command leaves out all settings but the arm's.
func (c CLI) Command(l cli.Launch) cli.Process {
	agent, tools := l.Agent, slices.Clone(l.Agent.Tools)
	if agent.ToolSearch {
		tools = append(tools, searchTool)
	}
	servers, allowed := map[string]any{}, slices.Clone(tools)
	for _, name := range slices.Sorted(maps.Keys(agent.McpServers)) {
		server := agent.McpServers[name]
		servers[name] = map[string]any{"type": "stdio", "command": server.Run[0], "args": server.Run[1:], "env": cli.Merged(server.Env)}
		if len(server.Tools) == 0 {
			allowed = append(allowed, strings.TrimSuffix(c.ToolName(name, ""), "__"))
		}
		for _, tool := range server.Tools {
			allowed = append(allowed, c.ToolName(name, tool))
		}
	}
	p := treatments(l)
	argv := []string{
		"claude", "-p", "--output-format", "stream-json", "--verbose", "--model", agent.Model,
		"--strict-mcp-config", "--mcp-config", cli.JSON(map[string]any{"mcpServers": servers}),
		"--permission-mode", "default", "--tools", strings.Join(tools, ","), "--allowedTools", strings.Join(allowed, ","),
	}
	if agent.MaxTurns > 0 {
		argv = append(argv, "--max-turns", strconv.Itoa(int(agent.MaxTurns)))
	}
	if l.Resume {
		argv = append(argv, "--resume", l.Session)
	} else {
		argv = append(argv, "--session-id", l.Session)
	}
	env := map[string]string{"MCP_TIMEOUT": strconv.FormatInt(cli.ServerStart.Milliseconds(), 10)}
	if len(agent.OtherModels) == 0 {
		env["CLAUDE_CODE_SUBAGENT_MODEL"], env["ANTHROPIC_DEFAULT_HAIKU_MODEL"] = agent.Model, agent.Model
	}
	p.Argv, p.Env = append(argv, p.Argv...), cli.Merged(env, l.Env, fixedEnv, p.Env)
	p.Env["ANTHROPIC_API_KEY"], p.Env["ANTHROPIC_BASE_URL"] = l.Token, l.URL
	return p
}

// Input keeps a prompt from being taken for a slash command.
func (CLI) Input(prompt string) string {
	if strings.HasPrefix(prompt, "/") {
		return " " + prompt
	}
	return prompt
}

// Session looks in the conversation.
func (CLI) Session(files map[string][]byte, id string, calls []string) (map[string][]byte, bool) {
	return cli.LinesSession(files, id, calls, `"tool_use_id":`)
}
