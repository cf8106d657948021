package claude

import (
	"cmp"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	"assay/internal/term"
	"assay/internal/transcript"
	"assay/proto"
)

// reader reads what is printed with --output-format stream-json.
type reader struct {
	started, answered bool
	// lastID is the agent's own latest message, with its stop reason and whether it called a tool.
	lastID, lastStop string
	lastCalled       bool
	// failure is the CLI's name for the API's refusal.
	failure string
	// unsafe has the calls that the CLI turns down whatever is allowed, such as a write under .git. Those are the model's own mistakes.
	unsafe map[string]bool
	// hooks has the start of each hook's run.
	hooks map[string]time.Time
	// loading has the calls to the Skill tool whose text is yet to come.
	loading []string
}

// NewReader reads stream-json.
func (CLI) NewReader() transcript.Reader {
	return &reader{unsafe: map[string]bool{}, hooks: map[string]time.Time{}}
}

// synthetic stands for the model in messages that the CLI makes up, such as an API's error.
const synthetic = "<synthetic>"

var serverGone = regexp.MustCompile(`^(MCP error -32000: )?(Connection closed|Not connected|MCP server "[^"]*" is not connected)\.?$`)

func (r *reader) Read(line []byte, emit func(transcript.Event)) {
	switch e := decode(line); {
	case e.Type == "system" && e.Subtype == "init":
		r.started, r.lastID, r.failure = true, "", ""
		emit(start(e))
	case e.Type == "system" && e.Subtype == "hook_started":
		r.hooks[e.Hook] = e.at()
	case e.Type == "system" && e.Subtype == "hook_response":
		emit(r.hook(e))
	case e.Type == "system" && e.Subtype == "api_retry":
		emit(transcript.Retry{Cause: e.Error})
	case e.Type == "system" && e.Subtype == "permission_denied":
		if e.DenialType == "safetyCheck" {
			r.unsafe[e.Call] = true
		}
		r.deny(emit, e.denial)
	case e.Type == "assistant" && e.Message.Model == synthetic:
		if e.Parent == "" {
			r.failure = e.Error
		}
	case e.Type == "assistant":
		emit(r.message(e))
	case e.Type == "user":
		r.answers(e, emit)
	case e.Type == "result":
		r.deny(emit, e.Denials...)
		said := cmp.Or(e.Result, strings.Join(e.Errors, "; "), e.Subtype)
		emit(transcript.End{Decision: r.decide(e, term.Brief(said, 300)), Failed: e.IsError, Text: said})
	}
}

func (r *reader) answers(e *event, emit func(transcript.Event)) {
	if e.Synthetic && len(r.loading) > 0 {
		emit(transcript.Answer{Call: r.loading[0], Result: e.Message.Content.text(), Ended: e.at()})
		r.loading = r.loading[1:]
	}
	for _, b := range e.Message.Content {
		if b.Type != "tool_result" {
			continue
		}
		text := b.Content.text()
		refused := strings.HasPrefix(text, "<tool_use_error>") || strings.HasPrefix(text, "Claude requested permissions")
		emit(transcript.Answer{
			Call: b.Call, Result: text, Ended: e.at(),
			Failed: b.IsError, Refused: b.IsError && refused, ServerGone: b.IsError && serverGone.MatchString(text),
		})
		if strings.HasPrefix(text, "Launching skill: ") {
			r.loading = append(r.loading, b.Call)
		}
	}
}

func start(e *event) transcript.Start {
	s := transcript.Start{Version: e.Version, Model: e.Model, Dir: e.Cwd, Tools: e.Tools, Servers: e.Servers}
	if slices.Contains(s.Tools, "Task") { // its former name
		s.Tools = append(s.Tools, proto.ToolSubagent)
	}
	for _, plugin := range e.Plugins {
		s.Plugins = append(s.Plugins, plugin.Name)
	}
	for _, failure := range e.PluginErrors {
		s.PluginErrors = strings.TrimPrefix(s.PluginErrors+"; "+failure.Message, "; ")
	}
	return s
}

// hook takes exit status 2, by which a hook blocks a call, for an answer.
func (r *reader) hook(e *event) transcript.Hook {
	if strings.TrimSpace(e.Stderr) == transcript.HooksLoaded {
		return transcript.Hook{Event: transcript.HooksLoaded}
	}
	h := transcript.Hook{Event: e.HookEvent, Output: e.Output, Failed: e.Outcome != "success" && e.ExitCode != 2}
	if began := r.hooks[e.Hook]; !began.IsZero() {
		h.Took = max(0, e.at().Sub(began))
	}
	return h
}

func (r *reader) deny(emit func(transcript.Event), denials ...denial) {
	for _, d := range denials {
		if !r.unsafe[d.Call] {
			emit(transcript.Denial{Tool: d.Tool})
		}
	}
}

var kinds = map[string]transcript.Kind{
	"Bash": transcript.Shell, "Read": transcript.Read,
	"Edit": transcript.Edit, "MultiEdit": transcript.Edit, "Write": transcript.Edit, "NotebookEdit": transcript.Edit,
}

// message reads a part of a message, which comes as one event for each block.
func (r *reader) message(e *event) transcript.Message {
	m := transcript.Message{ID: e.Message.ID}
	m.Turn = transcript.Turn{Text: e.Message.Content.text(), Model: e.Message.Model, Subagent: e.Parent != "", Parent: e.Parent, At: e.at()}
	if m.ID != r.lastID {
		r.loading = nil
	}
	for _, b := range e.Message.Content {
		if b.Type != "tool_use" {
			continue
		}
		c := &transcript.Call{ID: b.ID, Tool: b.Name, Input: b.Input, Kind: kinds[b.Name], Began: m.At}
		switch b.Name {
		case proto.ToolSkill:
			c.Skill = transcript.SkillName(c.Arg("skill"))
		case proto.ToolSubagent:
			c.Subagent = transcript.SkillName(c.Arg("subagent_type"))
		}
		c.Target = cmp.Or(c.Arg("command"), c.Arg("file_path"))
		if name, ok := strings.CutPrefix(b.Name, "mcp__"); ok {
			_, name, _ = strings.Cut(name, "__")
			c.Kind, c.ServerTool = transcript.MCP, strings.TrimLeft(name, "_") // a server's name may end with one
		}
		m.Calls = append(m.Calls, c)
	}
	r.answered = true
	if !m.Subagent {
		r.lastCalled = len(m.Calls) > 0 || r.lastCalled && r.lastID == m.ID
		r.lastID, r.lastStop, r.failure = m.ID, e.Message.StopReason, ""
	}
	return m
}

// limit returns the one at which the CLI stopped itself, if any. Those of the model are its own behaviour, as a refusal is.
func (r *reader) limit(e *event) string {
	switch {
	case e.IsError && e.StopReason == "refusal":
		return proto.LimitRefusal
	case e.IsError && r.failure == "max_output_tokens":
		return proto.LimitOutput
	case e.IsError && e.Terminal == "prompt_too_long" && r.answered: // before any turn, the task or the arm's tools are too large
		return proto.LimitContext
	}
	return map[string]string{"error_max_turns": proto.LimitTurns, "error_max_budget_usd": proto.LimitUSD}[e.Subtype]
}

const statusOverloaded = 529

// decide reads a result. The CLI reports success, with exit status 0, after many failures.
func (r *reader) decide(e *event, said string) transcript.Decision {
	// The model may answer a tool's result with an empty message, which is not printed: the result then says so.
	between := cmp.Or(r.lastStop, e.StopReason) != "tool_use" && (!r.lastCalled || e.StopReason != "")
	d := transcript.Decision{Step: transcript.Continue, Reason: transcript.ReasonInterrupted, Detail: said}
	switch limit := r.limit(e); {
	case limit != "" || !e.IsError && e.Subtype == "success" && r.started && between:
		return transcript.Decision{Step: transcript.Score, Limit: limit}
	case !r.started || e.IsError && strings.Contains(said, "No conversation found"):
		d.Step, d.Reason = transcript.Restart, transcript.ReasonNoSession
	case !e.IsError:
		d.Reason, d.Detail = transcript.ReasonTruncated, "Claude Code reported success in the middle of a tool call"
	case r.failure == "billing_error" || e.Status == http.StatusPaymentRequired:
		d.Step, d.Reason = transcript.Pause, proto.ReasonNoCredit
	case r.failure == "authentication_failed" || e.Status == http.StatusUnauthorized:
		d.Step, d.Reason = transcript.Pause, proto.ReasonBadKey
	case r.failure == "rate_limit" || e.Status == http.StatusTooManyRequests || e.Status == statusOverloaded:
		d.Reason = transcript.ReasonRateLimit
	case r.failure == "invalid_request" || e.Status/100 == 4 && e.Status != http.StatusRequestTimeout:
		d.Step, d.Reason = transcript.Restart, transcript.ReasonRejected // the same history would be rejected again
	case r.failure != "" || e.Status != 0:
		d.Reason = transcript.ReasonAPIError
	}
	return d
}
