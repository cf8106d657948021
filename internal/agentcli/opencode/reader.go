package opencode

import (
	"cmp"
	"encoding/json"
	"regexp"
	"strings"
	"time"

	"assay/internal/agentcli/cli"
	"assay/internal/transcript"
	"assay/proto"
)

// event is the part of any line of `run --format json` that we read.
type event struct {
	Type, SessionID string
	Timestamp       int64
	Part            part
	Error           struct {
		Name string
		Data struct {
			Message    string
			StatusCode int
		}
	}
}

type part struct {
	MessageID, Text, Reason, Tool, CallID string
	State                                 struct {
		Status, Output, Error string
		Input                 json.RawMessage
		// Exit is null for a command that was ended at its time limit.
		Metadata struct{ Exit *int }
		Time     struct{ Start, End int64 }
	}
}

type reader struct {
	// answered says that the model has had a turn, and called that the latest one called a tool.
	answered, called bool
}

// NewReader reads `run --format json`.
func (CLI) NewReader() transcript.Reader { return new(reader) }

// endings are the reasons of a last step, with the limit that each stands for.
var endings = map[string]string{"stop": "", "length": proto.LimitOutput, "content-filter": proto.LimitRefusal}

func (r *reader) Read(line []byte, emit func(transcript.Event)) {
	var e event
	if !cli.Decode(line, &e) {
		return
	}
	message := transcript.Message{ID: e.Part.MessageID, Turn: transcript.Turn{At: time.UnixMilli(e.Timestamp)}}
	switch e.Type {
	case "step_start":
		r.answered, r.called = true, false
		emit(transcript.Session(e.SessionID))
		emit(message)
		emit(transcript.Working(true))
	case "text":
		message.Text = e.Part.Text
		emit(message)
	case "tool_use":
		call, answer := e.Part.use()
		r.called, message.Calls = true, []*transcript.Call{call}
		emit(message)
		emit(answer)
	case "step_finish":
		emit(transcript.Working(false))
		if limit, last := endings[e.Part.Reason]; last && !r.called {
			emit(transcript.End{Decision: transcript.Decision{Step: transcript.Score, Limit: limit}})
		}
	case "error":
		emit(transcript.Failed(e.Error.Data.StatusCode, e.Error.Name+": "+e.Error.Data.Message, r.answered))
	}
}

var (
	kinds = map[string]transcript.Kind{
		"bash": transcript.Shell, "read": transcript.Read, "edit": transcript.Edit, "write": transcript.Edit, "apply_patch": transcript.Edit,
	}
	serverGone = regexp.MustCompile(`^(MCP error -32000: Connection closed|Not connected)$`)
)

func (p part) use() (*transcript.Call, transcript.Answer) {
	s := p.State
	c := &transcript.Call{ID: p.CallID, Tool: p.Tool, Kind: kinds[p.Tool], Input: s.Input, Began: time.UnixMilli(s.Time.Start)}
	if c.Kind != transcript.Other {
		c.Target = cmp.Or(c.Arg("command"), c.Arg("filePath"), cli.PatchedFile(c.Arg("patchText")))
	}
	if p.Tool == "skill" {
		c.Skill = c.Arg("name")
	}
	a := transcript.Answer{
		Call: p.CallID, Result: s.Output + s.Error, Ended: time.UnixMilli(s.Time.End), ServerGone: serverGone.MatchString(s.Error),
		Refused: p.Tool == "invalid" || strings.Contains(s.Error, "tool was called with invalid arguments"),
	}
	a.Failed = a.Refused || s.Status != "completed" || c.Kind == transcript.Shell && (s.Metadata.Exit == nil || *s.Metadata.Exit != 0)
	return c, a
}
