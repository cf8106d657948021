// Package transcript reads what Claude Code prints with --output-format stream-json: live, for the
// watchdog, or whole, for scores.
package transcript

import (
	"encoding/json"
	"strings"
)

// Transcript is a rollout as far as it has been read, which may be the output of several processes,
// each resuming the one before. The zero value is empty. It is not safe for concurrent use.
type Transcript struct {
	// Model, Version (of the CLI), Session and Dir (the working directory) are those of the latest start.
	Model, Version, Session, Dir string
	Turns                        []*Turn

	lines   lines
	starts  []*event
	turns   map[string]*Turn // since the latest start, by message id
	calls   map[string]*Call
	running map[string]bool
	denied  []denial
	// unsafe has the calls that the CLI turns down whatever is allowed, such as a write under .git. Those are the model's own slips.
	unsafe map[string]bool
	// result is the CLI's last word, unless it went on afterwards, and failure its name for the API's refusal.
	result  *event
	failure string
	// settled is what results have accounted for, and open what messages have stated since.
	settled, open Usage
}

// Turn is one answer of the model.
type Turn struct {
	Text     string
	Calls    []*Call
	Subagent bool
	// Model is the one that answered, as the API names it.
	Model string

	stop string
}

// Call is one use of a tool.
type Call struct {
	// Tool is a name such as "Bash" or "mcp__fuse__fuse_check".
	Tool  string
	Input json.RawMessage
	// Result is the text that the model was given, once Answered.
	Result           string
	Answered, Failed bool
}

// Usage is tokens as the CLI counts them.
type Usage struct {
	Input      int64 `json:"inputTokens"`
	Output     int64 `json:"outputTokens"`
	CacheRead  int64 `json:"cacheReadInputTokens"`
	CacheWrite int64 `json:"cacheCreationInputTokens"`
}

// Tokens returns all the tokens read and written.
func (u Usage) Tokens() int64 { return u.Input + u.Output + u.CacheRead + u.CacheWrite }

func (u Usage) plus(v Usage) Usage {
	return Usage{u.Input + v.Input, u.Output + v.Output, u.CacheRead + v.CacheRead, u.CacheWrite + v.CacheWrite}
}

// Parse reads a whole transcript. Torn lines and unknown events are passed over.
func Parse(data []byte) *Transcript {
	t := &Transcript{}
	t.lines.split(data, t.add)
	t.Flush()
	return t
}

// Write takes the next piece of the stream, cut anywhere. It never fails.
func (t *Transcript) Write(data []byte) (int, error) {
	t.lines.split(data, t.add)
	return len(data), nil
}

// Flush takes in a last line that has no newline. Call it when a process has ended.
func (t *Transcript) Flush() { t.lines.split([]byte("\n"), t.add) }

// Started reports whether the CLI has said which tools and servers it has.
func (t *Transcript) Started() bool { return len(t.starts) > 0 }

// Tools returns the tools that the latest start has.
func (t *Transcript) Tools() []string {
	if !t.Started() {
		return nil
	}
	return t.starts[len(t.starts)-1].Tools
}

// Dirs returns the working directory of each start. Outside containers, a resumed rollout has several.
func (t *Transcript) Dirs() (dirs []string) {
	for _, start := range t.starts {
		dirs = append(dirs, start.Cwd)
	}
	return dirs
}

// ToolRunning reports whether a call of the latest process awaits its result.
func (t *Transcript) ToolRunning() bool { return len(t.running) > 0 }

// Ended reports whether a result has come, with no work after it. A background subagent can undo that.
func (t *Transcript) Ended() bool { return t.result != nil }

// Usage returns the tokens of all processes. One that died without a result states too few output tokens.
func (t *Transcript) Usage() Usage { return t.settled.plus(t.open) }

func (t *Transcript) add(e *event) {
	if t.calls == nil {
		t.turns, t.calls, t.running = map[string]*Turn{}, map[string]*Call{}, map[string]bool{}
		t.unsafe = map[string]bool{}
	}
	switch {
	case e.Type == "system" && e.Subtype == "init":
		t.start(e)
	case e.Type == "system" && e.Subtype == "permission_denied":
		t.denied = append(t.denied, e.denial)
		if e.DenialType == "safetyCheck" {
			t.unsafe[e.Call] = true
		}
	case e.Type == "assistant" && e.Message.Model == synthetic:
		if e.Parent == "" {
			t.failure = e.Error
		}
	case e.Type == "assistant":
		t.say(e)
	case e.Type == "user":
		t.answer(e)
	case e.Type == "result":
		t.end(e)
	}
}

// synthetic stands for the model in messages that the CLI makes up, such as an API's error.
const synthetic = "<synthetic>"

func (t *Transcript) start(e *event) {
	t.Model, t.Version, t.Session, t.Dir = e.Model, e.Version, e.Session, e.Cwd
	t.starts = append(t.starts, e)
	t.result, t.failure = nil, ""
	t.settled, t.open = t.Usage(), Usage{}
	clear(t.turns)
	clear(t.running)
}

// say adds a message, which comes as one event for each block, all repeating its id and usage.
func (t *Transcript) say(e *event) {
	turn := t.turns[e.Message.ID]
	if turn == nil {
		turn = &Turn{Subagent: e.Parent != "", Model: e.Message.Model}
		t.turns[e.Message.ID] = turn
		t.Turns = append(t.Turns, turn)
		t.open = t.open.plus(Usage(e.Message.Usage))
	}
	if !turn.Subagent {
		t.result, t.failure = nil, ""
	}
	turn.stop = e.Message.StopReason
	turn.Text = strings.TrimSpace(turn.Text + "\n" + e.Message.Content.text())
	for _, b := range e.Message.Content {
		if b.Type == "tool_use" {
			call := &Call{Tool: b.Name, Input: b.Input}
			turn.Calls = append(turn.Calls, call)
			t.calls[b.ID], t.running[b.ID] = call, true
		}
	}
}

func (t *Transcript) answer(e *event) {
	for _, b := range e.Message.Content {
		if call := t.calls[b.Call]; call != nil && b.Type == "tool_result" {
			call.Result, call.Answered, call.Failed = b.Content.text(), true, b.IsError
			delete(t.running, b.Call)
		}
	}
}

func (t *Transcript) end(e *event) {
	t.result = e
	clear(t.running)
	t.denied = append(t.denied, e.Denials...)
	// modelUsage may include the processes before this one, but only in versions that also state the new part.
	usage := e.NewUsage
	if usage == nil {
		usage = e.ModelUsage
	}
	if len(usage) > 0 {
		t.open = Usage{}
	}
	for _, u := range usage {
		t.settled = t.settled.plus(u)
	}
}

// last returns the latest turn of the agent itself, or an empty one.
func (t *Transcript) last() *Turn {
	for i := len(t.Turns) - 1; i >= 0; i-- {
		if !t.Turns[i].Subagent {
			return t.Turns[i]
		}
	}
	return &Turn{}
}

// Final returns the agent's closing words, or nothing if it did not end by itself.
func (t *Transcript) Final() string {
	if !t.completed() {
		return ""
	}
	return t.last().Text
}

// Calls returns the calls of all turns in order, those of subagents too.
func (t *Transcript) Calls() (calls []*Call) {
	for _, turn := range t.Turns {
		calls = append(calls, turn.Calls...)
	}
	return calls
}

// Arg returns an argument that is a string, such as Bash's "command".
func (c *Call) Arg(name string) string {
	var args map[string]any
	_ = json.Unmarshal(c.Input, &args) // Input that is no object has no arguments.
	text, _ := args[name].(string)
	return text
}

// MCP reports whether the tool is a server's.
func (c *Call) MCP() bool { return strings.HasPrefix(c.Tool, "mcp__") }

// Refused reports whether the CLI turned the call down unrun, as for an unknown tool or bad arguments.
func (c *Call) Refused() bool {
	return c.Failed && (strings.HasPrefix(c.Result, "<tool_use_error>") || strings.HasPrefix(c.Result, "Claude requested permissions"))
}

// Reads returns the paths that Read was given and could read, in order and as written.
func (t *Transcript) Reads() (paths []string) {
	for _, c := range t.Calls() {
		if c.Tool == "Read" && c.Answered && !c.Failed {
			paths = append(paths, c.Arg("file_path"))
		}
	}
	return paths
}

// ServerResults returns what MCP tools answered, in order. Errors are left out, since they only echo the question.
func (t *Transcript) ServerResults() (texts []string) {
	for _, c := range t.Calls() {
		if c.MCP() && c.Answered && !c.Failed {
			texts = append(texts, c.Result)
		}
	}
	return texts
}

// Texts returns what the model wrote in each turn in which it wrote anything.
func (t *Transcript) Texts() (texts []string) {
	for _, turn := range t.Turns {
		if turn.Text != "" {
			texts = append(texts, turn.Text)
		}
	}
	return texts
}
