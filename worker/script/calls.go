package script

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// codeTool is the one through which Codex has some models call all the others, from JavaScript.
const codeTool = "functions__exec"

// shellWaitMs is the most that Claude Code's Bash allows.
const shellWaitMs = 600_000

// Has reports whether the model is offered a tool.
func (r Request) Has(tool string) bool {
	return slices.ContainsFunc(r.Tools, func(t Tool) bool { return t.Name == tool })
}

// Shell returns the call that runs a command under the request's CLI, and whether the agent has a shell.
func (r Request) Shell(command string) (Call, bool) {
	switch {
	case r.Has("exec_command"):
		return Call{Tool: "exec_command", Input: object{"cmd": command, "yield_time_ms": 30_000}}, true
	case r.Has(codeTool):
		return code(`let r = await tools.exec_command({cmd: %s}); text(r.output);
			while (r.session_id) { r = await tools.write_stdin({session_id: r.session_id}); text(r.output); }`, encode(command)), true
	case r.Has("read_bash"):
		return Call{Tool: "bash", Input: object{"command": command, "description": "Run it", "initial_wait": shellWaitMs / 1000}}, true
	case r.Has("bash"):
		return Call{Tool: "bash", Input: object{"command": command, "description": "Run it", "timeout": shellWaitMs}}, true
	}
	return Call{Tool: "Bash", Input: object{"command": command, "timeout": shellWaitMs}}, r.Has("Bash")
}

func code(format string, args ...any) Call {
	settings := fmt.Sprintf("// @exec: {\"yield_time_ms\": %d}\n", shellWaitMs)
	return Call{Tool: codeTool, Input: object{"input": settings + fmt.Sprintf(format, args...)}}
}

// Server returns the call to a server's tool, given the CLI's name for that.
func (r Request) Server(tool string, arguments map[string]any) Call {
	if r.Has(codeTool) {
		return code("text(await tools.%s(%s))", tool, encode(arguments))
	}
	return Call{Tool: tool, Input: arguments}
}

// Skill returns the call that loads a skill. Codex has no tool for that, and reads the file.
func (r Request) Skill(name string) Call {
	switch {
	case r.Has("Skill"):
		return Call{Tool: "Skill", Input: object{"skill": name}}
	case r.tool("skill").Schema.Properties["name"] != nil:
		return Call{Tool: "skill", Input: object{"name": name}}
	case r.Has("skill"):
		return Call{Tool: "skill", Input: object{"skill": name}}
	}
	call, _ := r.Shell(`cat "$CODEX_HOME"/skills/` + quote(name+"/SKILL.md"))
	return call
}

var stillRunning = regexp.MustCompile(`(?m)^Process running with session ID (\d+)`)

// Next returns the reply of an agent that makes the calls one by one, and then closes with a text.
// It decides from the history alone, so that a resumed session goes on where it was.
func (r Request) Next(calls []Call, closing string) Reply {
	made := r.Calls()
	if len(made) > 0 { // Codex waits for a command for half a minute at most
		var session int
		if found := stillRunning.FindStringSubmatch(made[len(made)-1].Result); found != nil {
			_, _ = fmt.Sscan(found[1], &session)
			return Reply{Calls: []Call{{Tool: "write_stdin", Input: object{"session_id": session, "yield_time_ms": 30_000}}}}
		}
	}
	if done := len(slices.DeleteFunc(made, func(c Call) bool { return c.Tool == "write_stdin" })); done < len(calls) {
		return Reply{Calls: calls[done : done+1]}
	}
	return Reply{Text: closing}
}

var (
	declaredTool      = regexp.MustCompile(`(?s)const tools: \{ (mcp__\w+)\(args: \{(.*?)\}\): Promise`)
	declaredParameter = regexp.MustCompile(`(?m)(?:^|;)\s*(\w+)(\??):`)
)

// callable returns the offered tools, with those that are only declared in the description of the tool for JavaScript.
func (r Request) callable() []Tool {
	tools := slices.Clone(r.Tools)
	for _, found := range declaredTool.FindAllStringSubmatch(r.tool(codeTool).Description, -1) {
		tool := Tool{Name: found[1]}
		tool.Schema.Properties = object{}
		for _, parameter := range declaredParameter.FindAllStringSubmatch(found[2], -1) {
			tool.Schema.Properties[parameter[1]] = object{}
			if parameter[2] == "" {
				tool.Schema.Required = append(tool.Schema.Required, parameter[1])
			}
		}
		tools = append(tools, tool)
	}
	return tools
}

func quote(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }
