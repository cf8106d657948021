// Package claude starts Claude Code and reads its events.
package claude

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"assay/internal/agentcli/cli"
)

// CLI is a [cli.CLI].
type CLI struct{}

// Title is in the keys of stored rollouts.
func (CLI) Title() string { return "Claude Code" }

// Program is installed by npm.
func (CLI) Program() (name, install string) {
	return "claude", "npm install -g @anthropic-ai/claude-code"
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

// CheckTool refuses the tools that reach the network.
func (CLI) CheckTool(name string) error {
	switch {
	case name == "WebSearch" || name == "WebFetch":
		return fmt.Errorf("%s needs the network, where the real change can be found; remove it", name)
	case !builtinTool.MatchString(name):
		return fmt.Errorf("%q is not a tool of Claude Code; list names such as [Read, Grep, Bash], and a server's tools under mcp_servers:", name)
	}
	return nil
}

// fixedEnv is what no arm may change.
var fixedEnv = map[string]string{
	"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
	"DISABLE_AUTOUPDATER":                      "1",
	"CLAUDE_CODE_DISABLE_AUTO_MEMORY":          "1",
	// An @name in a title is text, not a file to attach.
	"CLAUDE_CODE_DISABLE_FILE_MENTIONS": "1",
	// MCP tools are disclosed up front, as the built-in ones are.
	"ENABLE_TOOL_SEARCH": "false",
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

// Command leaves out all settings but the arm's, the repository's too.
func (c CLI) Command(l cli.Launch) (argv []string, env map[string]string) {
	agent := l.Agent
	servers, allowed := map[string]any{}, slices.Clone(agent.Tools)
	for _, name := range slices.Sorted(maps.Keys(agent.McpServers)) {
		server, variables := agent.McpServers[name], map[string]string{}
		maps.Copy(variables, server.Env)
		servers[name] = map[string]any{"type": "stdio", "command": server.Run[0], "args": server.Run[1:], "env": variables}
		if len(server.Tools) == 0 {
			allowed = append(allowed, strings.TrimSuffix(c.ToolName(name, ""), "__"))
		}
		for _, tool := range server.Tools {
			allowed = append(allowed, c.ToolName(name, tool))
		}
	}
	config, _ := json.Marshal(map[string]any{"mcpServers": servers})
	argv = []string{
		"claude", "-p", "--output-format", "stream-json", "--verbose", "--model", agent.Model,
		"--setting-sources", "", "--disable-slash-commands", "--strict-mcp-config", "--mcp-config", string(config),
		"--permission-mode", "default", "--tools", strings.Join(agent.Tools, ","), "--allowedTools", strings.Join(allowed, ","),
	}
	if agent.MaxTurns > 0 {
		argv = append(argv, "--max-turns", strconv.Itoa(int(agent.MaxTurns)))
	}
	if l.Resume {
		argv = append(argv, "--resume", l.Session)
	} else {
		argv = append(argv, "--session-id", l.Session)
	}
	env = map[string]string{"MCP_TIMEOUT": strconv.FormatInt(cli.ServerStart.Milliseconds(), 10)}
	if len(agent.OtherModels) == 0 {
		env["CLAUDE_CODE_SUBAGENT_MODEL"], env["ANTHROPIC_DEFAULT_HAIKU_MODEL"] = agent.Model, agent.Model
	}
	maps.Copy(env, l.Env)
	maps.Copy(env, fixedEnv)
	env["ANTHROPIC_API_KEY"], env["ANTHROPIC_BASE_URL"] = l.Token, l.URL
	return argv, env
}

// Input keeps a prompt from being taken for a slash command.
func (CLI) Input(prompt string) string {
	if strings.HasPrefix(prompt, "/") {
		return " " + prompt
	}
	return prompt
}

// SessionDir has a folder for each working directory, with the conversation as <id>.jsonl and large tool results under <id>/.
func (CLI) SessionDir() string { return ".claude/projects" }

// SessionHas looks in the conversation.
func (CLI) SessionHas(files map[string][]byte, calls []string) bool {
	for name, data := range files {
		lacks := func(id string) bool { return !bytes.Contains(data, []byte(`"tool_use_id":"`+id+`"`)) }
		if path.Ext(name) == ".jsonl" && !slices.ContainsFunc(calls, lacks) {
			return true
		}
	}
	return false
}
