package agent

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"assay/internal/placeholder"
	"assay/internal/transcript"
	"assay/proto"
	"assay/worker/sandbox"
)

// Program is the CLI, as a box finds it on its PATH.
const Program = "claude"

// serverStart is how long an MCP server may take to connect.
const serverStart = 3 * time.Minute

// fixedEnv is what no arm may change.
var fixedEnv = map[string]string{
	"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
	"DISABLE_AUTOUPDATER":                      "1",
	"CLAUDE_CODE_DISABLE_AUTO_MEMORY":          "1",
	// An @name in a title is text, not a file to attach.
	"CLAUDE_CODE_DISABLE_FILE_MENTIONS": "1",
	// MCP tools are disclosed up front, as the built-in ones are.
	"ENABLE_TOOL_SEARCH": "false",
	// The gateway may hold a request for hours. Stalls are the watchdog's, which knows when it does.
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

// command is the CLI's command line for this segment. access says how it reaches the gateway.
func (s *segment) command(access map[string]string) sandbox.Cmd {
	agent, values := s.agent, s.shell.Values
	servers, allowed := map[string]any{}, slices.Clone(agent.Tools)
	for _, name := range slices.Sorted(maps.Keys(agent.McpServers)) {
		server, env := agent.McpServers[name], map[string]string{}
		for variable, value := range server.Env {
			env[variable] = values.Fill(value)
		}
		argv := values.FillAll(server.Run)
		servers[name] = map[string]any{"type": "stdio", "command": argv[0], "args": argv[1:], "env": env}
		if len(server.Tools) == 0 {
			allowed = append(allowed, strings.TrimSuffix(transcript.ToolName(name, ""), "__"))
		}
		for _, tool := range server.Tools {
			allowed = append(allowed, transcript.ToolName(name, tool))
		}
	}
	config, _ := json.Marshal(map[string]any{"mcpServers": servers})
	argv := []string{
		Program, "-p", "--output-format", "stream-json", "--verbose", "--model", agent.Model,
		"--setting-sources", "", "--disable-slash-commands", "--strict-mcp-config", "--mcp-config", string(config),
		"--permission-mode", "default", "--tools", strings.Join(agent.Tools, ","), "--allowedTools", strings.Join(allowed, ","),
	}
	if agent.MaxTurns > 0 {
		argv = append(argv, "--max-turns", strconv.Itoa(int(agent.MaxTurns-s.from.Rollout.Turns)))
	}
	if s.resumed() {
		argv = append(argv, "--resume", s.id)
	} else {
		argv = append(argv, "--session-id", s.id)
	}
	env := map[string]string{"MCP_TIMEOUT": strconv.FormatInt(serverStart.Milliseconds(), 10)}
	if len(agent.OtherModels) == 0 {
		env["CLAUDE_CODE_SUBAGENT_MODEL"], env["ANTHROPIC_DEFAULT_HAIKU_MODEL"] = agent.Model, agent.Model
	}
	for _, layer := range []map[string]string{s.shell.Env, fixedEnv, access} {
		maps.Copy(env, layer)
	}
	return sandbox.Cmd{Argv: argv, Env: env, Stdin: strings.NewReader(s.prompt()), Stdout: s.output, Stderr: s.stderr}
}

// firstPrompt is the one that the rollout began with, or begins with.
func (r *Rollout) firstPrompt(values placeholder.Values) string {
	template := r.agent.Template()
	if r.resumed() {
		template = cmp.Or(r.from.Rollout.Prompt, r.agent.Prompt, template)
	}
	prompt := values.Fill(template)
	if strings.HasPrefix(prompt, "/") { // the CLI would take it for one of its commands
		return " " + prompt
	}
	return prompt
}

// prompt goes to standard input, where neither its length nor a leading dash matters.
func (s *segment) prompt() string {
	if !s.resumed() {
		return s.firstPrompt(s.shell.Values)
	}
	// Outside containers, each attempt has a folder of its own.
	if was, now := transcript.Parse(s.earlier).Dir, s.shell.Values["workspace"]; was != now {
		return fmt.Sprintf("Continue. The working directory has moved from %s to %s.", was, now)
	}
	return "Continue."
}

// hides reports whether a tool is one of a server's that the arm does not have. The CLI can remove
// tools only by name, and a server's other names are not known.
func hides(agent *proto.Agent, tool string) bool {
	return strings.HasPrefix(tool, "mcp__") && !transcript.Allows(agent, tool)
}

func newSessionID() string {
	var b [16]byte
	_, _ = rand.Read(b[:])
	b[6], b[8] = b[6]&0x0f|0x40, b[8]&0x3f|0x80
	return fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:])
}
