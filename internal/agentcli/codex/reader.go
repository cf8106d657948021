package codex

import (
	"cmp"
	"encoding/json"
	"net/http"
	"strconv"
	"strings"
	"time"

	"mvdan.cc/sh/v3/shell"

	"assay/internal/agentcli/cli"
	"assay/internal/transcript"
	"assay/proto"
)

// event is the part of any line of `exec --json` that we read. There, a "turn" is all that the process does.
type event struct {
	Type   string
	Thread string `json:"thread_id"`
	Error  struct{ Message string }
	Item   item
}

type item struct {
	ID, Type, Status, Text string

	Command string
	Output  string `json:"aggregated_output"`
	Changes []struct {
		Path string `json:"path"`
		Kind string `json:"kind"`
	}

	Server, Tool string
	Arguments    json.RawMessage
	Result       struct {
		Content    []struct{ Text string }
		Structured json.RawMessage `json:"structured_content"`
	}
	Error struct{ Message string }
}

// reader takes the time, and where a turn begins, from the worker's notes.
type reader struct {
	now   time.Time
	turns int
	// started has the items of this process whose calls are known.
	started map[string]bool
}

// NewReader reads `exec --json`.
func (CLI) NewReader() transcript.Reader { return &reader{started: map[string]bool{}} }

func (r *reader) Read(line []byte, emit func(transcript.Event)) {
	note := transcript.ReadNote(line)
	r.now = cmp.Or(note.At, r.now)
	if note.Usage != nil {
		r.turns++
		emit(r.message(""))
	}
	var e event
	if !cli.Decode(line, &e) {
		return
	}
	switch e.Type {
	case "thread.started":
		clear(r.started)
		emit(transcript.Session(e.Thread))
	case "item.started", "item.completed":
		r.item(e.Item, e.Type == "item.completed", emit)
	case "turn.completed":
		emit(transcript.End{Decision: transcript.Decision{Step: transcript.Score}})
	case "turn.failed":
		emit(r.failure(e.Error.Message))
	}
}

func (r *reader) message(text string, calls ...*transcript.Call) transcript.Message {
	return transcript.Message{ID: strconv.Itoa(r.turns), Turn: transcript.Turn{Text: text, Calls: calls, At: r.now}}
}

func (r *reader) item(i item, completed bool, emit func(transcript.Event)) {
	call := &transcript.Call{ID: i.ID, Began: r.now}
	answer := transcript.Answer{Call: i.ID, Failed: i.Status != "completed", Ended: r.now}
	switch i.Type {
	case "agent_message":
		emit(r.message(i.Text))
		return
	case "command_execution":
		call.Tool, call.Kind, call.Target, answer.Result = "exec_command", transcript.Shell, script(i.Command), i.Output
		call.Input = json.RawMessage(cli.JSON(map[string]string{"cmd": call.Target}))
	case "file_change":
		call.Tool, call.Kind, call.Input = "apply_patch", transcript.Edit, json.RawMessage(cli.JSON(map[string]any{"changes": i.Changes}))
		if len(i.Changes) > 0 {
			call.Target = i.Changes[0].Path
		}
	case "mcp_tool_call":
		call.Tool, call.Kind, call.ServerTool, call.Input = CLI{}.ToolName(i.Server, i.Tool), transcript.MCP, i.Tool, i.Arguments
		if strings.Contains(i.Tool, "_mcp_resource") { // Codex's own tools, which it prints as a server's
			call.Tool, call.Kind, call.ServerTool = i.Tool, transcript.Other, ""
		}
		answer.Result, answer.ServerGone = cmp.Or(i.Error.Message, i.text()), strings.HasSuffix(i.Error.Message, "Transport closed")
	default:
		return
	}
	if !r.started[i.ID] {
		r.started[i.ID] = true
		emit(r.message("", call))
	}
	if completed {
		emit(answer)
	}
}

// text is a server's answer as the model gets it.
func (i item) text() string {
	if structured := string(i.Result.Structured); structured != "" && structured != "null" {
		return structured
	}
	var texts []string
	for _, part := range i.Result.Content {
		texts = append(texts, part.Text)
	}
	return strings.Join(texts, "\n")
}

// script returns what the model wrote, out of the shell's command line.
func script(command string) string {
	words, err := shell.Fields(command, func(name string) string { return map[string]string{"IFS": " "}[name] })
	if err == nil && len(words) == 3 && (words[1] == "-c" || words[1] == "-lc") {
		return words[2]
	}
	return command
}

// failure has only a text to go by. That of a request which the API rejected is the API's own answer.
func (r *reader) failure(text string) transcript.End {
	status := 0
	if json.Valid([]byte(text)) || strings.Contains(text, "400 Bad Request") {
		status = http.StatusBadRequest
	}
	end := transcript.Failed(status, text, r.turns > 0)
	for reason, limit := range map[string]string{"max_output_tokens": proto.LimitOutput, "content_filter": proto.LimitRefusal} {
		if strings.HasSuffix(text, "reason: "+reason) {
			end.Decision = transcript.Decision{Step: transcript.Score, Limit: limit}
		}
	}
	return end
}
