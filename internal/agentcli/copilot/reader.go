package copilot

import (
	"cmp"
	"encoding/json"
	"regexp"
	"strings"
	"time"

	"assay/internal/agentcli/cli"
	"assay/internal/transcript"
)

// event is the part of any line of `--output-format json` that we read.
type event struct {
	Type      string
	Timestamp time.Time
	ExitCode  int
	Data      struct {
		MessageID, Content string
		ToolRequests       []request

		ToolCallID     string
		Success        bool
		Result         struct{ Content string }
		Error          struct{ Message string }
		ShellExecution struct{ ExitCode int }

		Message    string
		StatusCode int
	}
}

type request struct {
	ToolCallID, Name string
	Arguments        json.RawMessage
}

type reader struct {
	answered bool
	// turn names the model's present answer, which may be several messages.
	turn string
	// failure is the error since that answer, if any.
	failure *transcript.End
	// shells has what the commands that outlasted their calls have printed so far, by their shell.
	shells map[string]transcript.Answer
}

// NewReader reads `--output-format json`.
func (CLI) NewReader() transcript.Reader { return &reader{shells: map[string]transcript.Answer{}} }

func (r *reader) Read(line []byte, emit func(transcript.Event)) {
	var e event
	if !cli.Decode(line, &e) {
		return
	}
	switch e.Type {
	case "user.message":
		r.failure = nil
		clear(r.shells)
	case "assistant.turn_start":
		r.turn = ""
	case "assistant.message":
		r.answered, r.failure, r.turn = true, nil, cmp.Or(r.turn, e.Data.MessageID)
		m := transcript.Message{ID: r.turn, Turn: transcript.Turn{Text: e.Data.Content, At: e.Timestamp}}
		for _, asked := range e.Data.ToolRequests {
			m.Calls = append(m.Calls, asked.call(e.Timestamp))
		}
		emit(m)
	case "tool.execution_complete":
		r.answer(e, emit)
	case "session.error":
		r.failure = new(transcript.Failed(e.Data.StatusCode, e.Data.Message, r.answered))
	case "result":
		switch {
		case r.failure != nil:
			emit(*r.failure)
		case e.ExitCode == 0 && r.turn != "": // otherwise it was stopped while it waited for the model
			emit(transcript.End{Decision: transcript.Decision{Step: transcript.Score}})
		}
	}
}

var kinds = map[string]transcript.Kind{
	"bash": transcript.Shell, "view": transcript.Read, "edit": transcript.Edit, "create": transcript.Edit, "apply_patch": transcript.Edit,
}

func (r request) call(at time.Time) *transcript.Call {
	c := &transcript.Call{ID: r.ToolCallID, Tool: r.Name, Kind: kinds[r.Name], Input: r.Arguments, Began: at}
	var patch string
	_ = json.Unmarshal(r.Arguments, &patch) // only a patch is bare text
	if c.Kind != transcript.Other {
		c.Target = cmp.Or(c.Arg("command"), c.Arg("path"), cli.PatchedFile(patch+c.Arg("input")))
	}
	if r.Name == "skill" {
		c.Skill = c.Arg("skill")
	}
	return c
}

var (
	serverGone = regexp.MustCompile(`^MCP server '.*': MCP request failed: .*(?i:transport closed)`)
	refused    = regexp.MustCompile(`^Tool '.*' does not exist|^(Multiple validation errors|"\w+": (Required|Expected))`)
	// shellState closes what a shell has printed.
	shellState = regexp.MustCompile(`<[^<>]*shellId: ([\w-]+)[^<>]*>\s*$`)
	running    = regexp.MustCompile(`still running|started in background`)
)

// answer takes a command that is still running to have failed, until a later call reads its end.
func (r *reader) answer(e event, emit func(transcript.Event)) {
	d := e.Data
	a := transcript.Answer{
		Call: d.ToolCallID, Result: cmp.Or(d.Result.Content, d.Error.Message), Failed: !d.Success || d.ShellExecution.ExitCode != 0,
		Refused: refused.MatchString(d.Error.Message), ServerGone: serverGone.MatchString(d.Error.Message), Ended: e.Timestamp,
	}
	if state := shellState.FindStringSubmatch(a.Result); state != nil {
		shell, runs := state[1], running.MatchString(state[0])
		command, earlier := r.shells[shell]
		if earlier {
			command.Result, command.Ended = command.Result+"\n"+a.Result, a.Ended
			command.Failed = !strings.Contains(state[0], "completed with exit code 0")
			emit(command)
		} else {
			a.Failed = a.Failed || runs
			command = a
		}
		r.shells[shell] = command
		if !runs {
			delete(r.shells, shell)
		}
		emit(transcript.Working(len(r.shells) > 0)) // the CLI waits for those before it ends
	}
	emit(a)
}
