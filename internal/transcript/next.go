package transcript

import (
	"cmp"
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

// Decision is a step with its grounds.
type Decision struct {
	Step Step
	// Reason is a word to count by and Detail a sentence to read; both are empty for Score.
	Reason, Detail string
	// Limit is the one at which the CLI stopped, if any.
	Limit string
}

// Next decides what follows the latest process. The CLI reports success, with status 0, after many
// failures, so the events decide; a process that had to be killed after its result is scored.
func (t *Transcript) Next(exit int, arm *proto.Agent) Decision {
	d := t.ending(exit)
	if fault := t.Fault(arm); fault != nil && d.Step != Pause {
		return *fault
	}
	return d
}

// Limit returns the limit at which the CLI stopped itself, if any. Those of the model are its own behaviour, as a refusal is.
func (t *Transcript) Limit() string {
	switch r := t.result; {
	case r == nil:
		return ""
	case r.IsError && r.StopReason == "refusal":
		return proto.LimitRefusal
	case r.IsError && t.failure == "max_output_tokens":
		return proto.LimitOutput
	case r.IsError && r.Terminal == "prompt_too_long" && len(t.Turns) > 0: // before any turn, the task or the arm's tools are too large
		return proto.LimitContext
	}
	return map[string]string{"error_max_turns": proto.LimitTurns, "error_max_budget_usd": proto.LimitUSD}[t.result.Subtype]
}

func (t *Transcript) completed() bool {
	r, last := t.result, t.last()
	if r == nil || r.IsError || r.Subtype != "success" || !t.Started() {
		return false
	}
	// The model may answer a tool's result with an empty message, which is not printed: the result then says so.
	return cmp.Or(last.stop, r.StopReason) != "tool_use" && (len(last.Calls) == 0 || r.StopReason != "")
}

func (t *Transcript) ending(exit int) Decision {
	r := t.result
	switch {
	case r == nil && !t.Started():
		return Decision{Step: Restart, Reason: ReasonNoStart, Detail: fmt.Sprintf("Claude Code ended with status %d before it began", exit)}
	case r == nil:
		return Decision{Step: Continue, Reason: ReasonInterrupted, Detail: fmt.Sprintf("Claude Code ended with status %d and no result", exit)}
	case t.completed() || t.Limit() != "":
		return Decision{Step: Score, Limit: t.Limit()}
	}
	said := term.Brief(cmp.Or(r.Result, strings.Join(r.Errors, "; "), r.Subtype), 300)
	because := func(step Step, reason string) Decision { return Decision{Step: step, Reason: reason, Detail: said} }
	switch {
	case !t.Started() || r.IsError && strings.Contains(said, "No conversation found"):
		return because(Restart, ReasonNoSession)
	case !r.IsError:
		return Decision{Step: Continue, Reason: ReasonTruncated, Detail: "Claude Code reported success in the middle of a tool call"}
	case t.failure == "billing_error" || r.Status == http.StatusPaymentRequired:
		return because(Pause, proto.ReasonNoCredit)
	case t.failure == "authentication_failed" || r.Status == http.StatusUnauthorized:
		return because(Pause, proto.ReasonBadKey)
	case t.failure == "rate_limit" || r.Status == http.StatusTooManyRequests || r.Status == statusOverloaded:
		return because(Continue, ReasonRateLimit)
	case t.failure == "invalid_request" || r.Status/100 == 4 && r.Status != http.StatusRequestTimeout:
		// The same history would be rejected again.
		return because(Restart, ReasonRejected)
	case t.failure != "" || r.Status != 0:
		return because(Continue, ReasonAPIError)
	}
	return because(Continue, ReasonInterrupted)
}

const statusOverloaded = 529

var serverGone = regexp.MustCompile(`^(MCP error -32000: )?(Connection closed|Not connected|MCP server "[^"]*" is not connected)\.?$`)

// Fault returns a restart if the arm has so far been without a tool that it is meant to have, and
// otherwise nil. It can be asked at any time, so that such a rollout is stopped before it costs more.
func (t *Transcript) Fault(arm *proto.Agent) *Decision {
	restart := func(reason, format string, args ...any) *Decision {
		return &Decision{Step: Restart, Reason: reason, Detail: fmt.Sprintf(format, args...)}
	}
	for _, start := range t.starts {
		for _, name := range slices.Sorted(maps.Keys(arm.GetMcpServers())) {
			if lack := start.lacks(name, arm.McpServers[name]); lack != "" {
				return restart(ReasonNoServer, "the MCP server %s %s", name, lack)
			}
		}
	}
	for _, c := range t.Calls() {
		if c.Failed && c.MCP() && Allows(arm, c.Tool) && serverGone.MatchString(c.Result) {
			return restart(ReasonNoServer, "the MCP server died: %s answered %q", c.Tool, c.Result)
		}
	}
	for _, d := range t.denied {
		if Allows(arm, d.Tool) && !t.unsafe[d.Call] {
			return restart(ReasonDenied, "%s was denied, although the arm allows it", d.Tool)
		}
	}
	return nil
}

// lacks says what is wrong with a server at a start, if anything.
func (e *event) lacks(name string, server *proto.Server) string {
	status := "absent"
	for _, s := range e.Servers {
		if s.Name == name {
			status = s.Status
		}
	}
	if status != "connected" {
		return fmt.Sprintf("did not connect (%s)", status)
	}
	for _, tool := range server.GetTools() {
		if !slices.Contains(e.Tools, ToolName(name, tool)) {
			return "has no tool " + tool
		}
	}
	if !slices.ContainsFunc(e.Tools, func(tool string) bool { return strings.HasPrefix(tool, ToolName(name, "")) }) {
		return "has no tools"
	}
	return ""
}

var notInName = regexp.MustCompile(`[^A-Za-z0-9_-]`)

// ToolName returns what Claude Code calls a server's tool.
func ToolName(server, tool string) string {
	return notInName.ReplaceAllString("mcp__"+server+"__"+tool, "_")
}

// Allows reports whether an arm is meant to have a tool.
func Allows(arm *proto.Agent, tool string) bool {
	for name, server := range arm.GetMcpServers() {
		if len(server.GetTools()) == 0 && strings.HasPrefix(tool, ToolName(name, "")) ||
			slices.ContainsFunc(server.GetTools(), func(own string) bool { return ToolName(name, own) == tool }) {
			return true
		}
	}
	return slices.Contains(arm.GetTools(), tool)
}
