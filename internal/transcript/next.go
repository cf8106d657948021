package transcript

import (
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"assay/internal/term"
	"assay/proto"
)

// Step is what becomes of a rollout whose process has ended.
type Step string

// The steps.
const (
	Score    Step = "score"    // the subject has answered, well or badly
	Continue Step = "continue" // it was interrupted, and goes on from its checkpoint
	Restart  Step = "restart"  // its session is worthless, and it starts over
	Pause    Step = "pause"    // no rollout can work until the user acts
)

// Why a rollout is continued or restarted. A pause has one of proto's reasons.
const (
	ReasonInterrupted = "interrupted"
	ReasonTruncated   = "truncated"
	ReasonRateLimit   = "rate-limit"
	ReasonAPIError    = "api-error"
	ReasonNoStart     = "no-start"
	ReasonNoSession   = "no-session"
	ReasonRejected    = "request-rejected"
	ReasonNoServer    = "mcp-unavailable"
	ReasonDenied      = "tool-denied"
)

// Decision is a step with its reason.
type Decision struct {
	Step Step
	// Reason is a word to count by and Detail a sentence to read; both are empty for Score.
	Reason, Detail string
	// Limit is the one at which the CLI stopped, if any.
	Limit string
}

var tooLong = regexp.MustCompile(`(?i)context.?(window|length|overflow)|maximum context|prompt is too long`)

// Failed returns the end of a process that gave up on an error, for a CLI that says no more than the text and perhaps the API's status.
// The gateway has already dealt with rate limits and with errors that only a user can fix.
func Failed(status int, text string, answered bool) End {
	d := Decision{Step: Continue, Reason: ReasonAPIError, Detail: term.Brief(text, 300)}
	switch {
	case tooLong.MatchString(text) && answered: // before any turn, the task or the arm's tools are too large
		d = Decision{Step: Score, Limit: proto.LimitContext}
	case tooLong.MatchString(text) || status == http.StatusBadRequest:
		d.Step, d.Reason = Restart, ReasonRejected // the same history would be rejected again
	}
	return End{Decision: d, Failed: true, Text: text}
}

// Next decides what follows the latest process. Its events decide, not its exit status, so one
// that had to be killed after its [End] is scored.
func (t *Transcript) Next(exit int, arm *proto.Agent) Decision {
	ended := fmt.Sprintf("%s ended with status %d", t.format.Title(), exit)
	d := Decision{Step: Continue, Reason: ReasonInterrupted, Detail: ended + " and no result"}
	if t.Ended() {
		d = t.end.Decision
	} else if !t.Started() {
		d = Decision{Step: Restart, Reason: ReasonNoStart, Detail: ended + " before it began"}
	}
	if fault := t.Fault(arm); fault != nil && d.Step != Pause {
		return *fault
	}
	return d
}

// Fault returns a restart if the arm has so far been without a tool that it is meant to have, and
// otherwise nil. It can be asked at any time, so that such a rollout is stopped before it costs more.
func (t *Transcript) Fault(arm *proto.Agent) *Decision {
	restart := func(reason, format string, args ...any) *Decision {
		return &Decision{Step: Restart, Reason: reason, Detail: fmt.Sprintf(format, args...)}
	}
	for _, start := range t.starts {
		for _, name := range slices.Sorted(maps.Keys(arm.GetMcpServers())) {
			if lack := start.lacks(t.format, name, arm.McpServers[name]); lack != "" {
				return restart(ReasonNoServer, "the MCP server %s %s", name, lack)
			}
		}
	}
	for _, c := range t.Calls() {
		if c.ServerGone && c.Kind == MCP && Allows(t.format, arm, c.Tool) {
			return restart(ReasonNoServer, "the MCP server died: %s answered %q", c.Tool, c.Result)
		}
	}
	for _, tool := range t.denied {
		if Allows(t.format, arm, tool) {
			return restart(ReasonDenied, "%s was denied, although the arm allows it", tool)
		}
	}
	return nil
}

// lacks says what is wrong with a server at a start, if anything.
func (e Start) lacks(f Format, name string, server *proto.Server) string {
	status := "absent"
	for _, s := range e.Servers {
		if s.Name == name {
			status = s.Status
		}
	}
	if status != Connected {
		return fmt.Sprintf("did not connect (%s)", status)
	}
	var has []string
	for _, tool := range e.Tools {
		if own, ok := strings.CutPrefix(tool, f.ToolName(name, "")); ok {
			has = append(has, own)
		}
	}
	if len(has) == 0 {
		return "has no tools"
	}
	for _, tool := range server.GetTools() {
		if !slices.Contains(e.Tools, f.ToolName(name, tool)) {
			return "has no tool " + tool + "; its tools are " + strings.Join(has, ", ")
		}
	}
	return ""
}

// Allows reports whether an arm is meant to have a tool.
func Allows(f Format, arm *proto.Agent, tool string) bool {
	for name, server := range arm.GetMcpServers() {
		if len(server.GetTools()) == 0 && strings.HasPrefix(tool, f.ToolName(name, "")) ||
			slices.ContainsFunc(server.GetTools(), func(own string) bool { return f.ToolName(name, own) == tool }) {
			return true
		}
	}
	return slices.Contains(arm.GetTools(), tool)
}
