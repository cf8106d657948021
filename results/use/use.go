// Package use reads from a rollout's transcript which of its arm's treatments the agent was offered, and what came of calling them.
package use

import (
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"assay/internal/transcript"
	"assay/proto"
	"assay/results/score"
)

// The kinds of tool.
const (
	MCP      = "mcp"
	Skill    = "skill"
	Hook     = "hook"
	Subagent = "subagent"
	Program  = "program"
)

// Tool is anything that an arm gives its agent to call. A hook's Name is its event.
// A Server without a Name stands for all its tools, where the CLI showed the model only the server.
type Tool struct {
	Kind   string `json:"kind"`
	Server string `json:"server,omitempty"`
	Name   string `json:"name,omitempty"`
}

// Whole returns the server of an MCP tool, and any other tool as it is.
func (t Tool) Whole() Tool {
	if t.Kind == MCP {
		t.Name = ""
	}
	return t
}

func (t Tool) String() string {
	switch {
	case t.Kind != MCP:
		return strings.TrimSpace(t.Kind + " " + t.Name)
	case t.Name == "":
		return "server " + t.Server
	}
	return t.Server + "/" + t.Name
}

// Counts is what came of some calls. A call is among at most one of Errors, Busy and Unanswered.
type Counts struct {
	Calls, Errors, Busy, Unanswered int
	// Chars is the size of all answers, and Took the time of those that are Timed.
	Chars, Timed int
	Took         time.Duration
	// Checked counts the real answers that could be searched for a file of the real change, and Named those that have one.
	Checked, Named int
}

// Used reports whether some call got a real answer.
func (c Counts) Used() bool { return c.Calls > c.Errors+c.Busy+c.Unanswered }

// Plus returns the sum of two counts.
func (c Counts) Plus(o Counts) Counts {
	return Counts{c.Calls + o.Calls, c.Errors + o.Errors, c.Busy + o.Busy, c.Unanswered + o.Unanswered,
		c.Chars + o.Chars, c.Timed + o.Timed, c.Took + o.Took, c.Checked + o.Checked, c.Named + o.Named}
}

// Rollout is what one rollout called. It is small enough to keep for each.
type Rollout struct {
	Called map[Tool]Counts
	// Total counts a call once, even if it ran several tools.
	Total Counts
}

// Offer is what one rollout had.
type Offer struct {
	Tools []Tool
	// Ignored is as in [transcript.Offer], and NoSetup says that repo_setup found nothing to load.
	Ignored []string
	NoSetup bool
}

// OfferOf returns what a transcript shows that an agent had.
func OfferOf(t *transcript.Transcript, agent *proto.Agent) Offer {
	o := Offer{Ignored: t.Offer.Ignored, NoSetup: agent.GetRepoSetup() && !t.Offer.Instructions}
	add := func(kind, server string, names ...string) {
		for _, name := range names {
			if tool := (Tool{kind, server, name}); !slices.Contains(o.Tools, tool) {
				o.Tools = append(o.Tools, tool)
			}
		}
	}
	for _, tool := range t.ServerTools(agent) {
		server, name := t.ServerOf(tool)
		add(MCP, server, name)
	}
	add(Skill, "", t.Offer.Skills...)
	add(Program, "", agent.GetPrograms()...)
	if t.HooksLoaded {
		add(Hook, "", agent.HookEvents()...)
	}
	var own []string
	for _, plugin := range agent.GetPlugins() {
		own = append(own, plugin.Commands...)
		if slices.Contains(t.Plugins, plugin.Name) {
			add(Subagent, "", plugin.Subagents...)
		}
	}
	for _, skill := range agent.GetSkills() {
		own = append(own, skill.Name)
	}
	o.NoSetup = o.NoSetup && !slices.ContainsFunc(t.Offer.Skills, func(name string) bool { return !slices.Contains(own, name) })
	return o
}

// Of returns what an agent made of an offer. The files are those of the real change, if they are known.
func Of(t *transcript.Transcript, agent *proto.Agent, offer Offer, files []string) *Rollout {
	r, change := &Rollout{}, newChange(files, t.Dirs())
	for _, c := range t.Calls() {
		tools := offer.calledBy(t, c)
		if len(tools) == 0 {
			continue
		}
		n := Counts{Calls: 1, Chars: utf8.RuneCountInString(c.Result)}
		if took, known := c.Took(); known {
			n.Timed, n.Took = 1, took
		}
		switch ofServer := c.Kind == transcript.MCP; {
		case !c.Answered:
			n.Unanswered = 1
		case ofServer && !c.Refused && c.Matches(agent.GetBusy()):
			n.Busy = 1
		case c.Failed || c.Refused || ofServer && c.Matches(agent.GetRules().GetError()):
			n.Errors = 1
		default:
			n.Checked, n.Named = change.search(c.Result, string(c.Input))
		}
		r.add(n, tools...)
	}
	for _, run := range t.Hooks {
		n := Counts{Calls: 1, Chars: utf8.RuneCountInString(run.Output), Took: run.Took}
		if run.Took > 0 {
			n.Timed = 1
		}
		if run.Failed {
			n.Errors = 1
		} else if !strings.Contains(run.Event, "ToolUse") { // such a hook is given a call's paths, and the transcript does not say which
			n.Checked, n.Named = change.search(run.Output, "")
		}
		r.add(n, Tool{Kind: Hook, Name: run.Event})
	}
	return r
}

// calledBy leaves out the CLI's own tools and subagents, and the servers and skills that the model made up.
func (o Offer) calledBy(t *transcript.Transcript, c *transcript.Call) (tools []Tool) {
	if server, name := t.ServerOf(c.Tool); c.Kind == transcript.MCP && server != "" {
		return []Tool{{MCP, server, name}}
	}
	var programs []string
	if c.Kind == transcript.Shell && slices.ContainsFunc(o.Tools, func(tool Tool) bool { return tool.Kind == Program }) {
		programs = score.ProgramsOf(c.Target)
	}
	for _, tool := range o.Tools {
		if tool == (Tool{Kind: Skill, Name: c.Skill}) || tool == (Tool{Kind: Subagent, Name: c.Subagent}) ||
			tool.Kind == Program && slices.Contains(programs, tool.Name) {
			tools = append(tools, tool)
		}
	}
	return tools
}

func (r *Rollout) add(n Counts, tools ...Tool) {
	if r.Called == nil {
		r.Called = map[Tool]Counts{}
	}
	r.Total = r.Total.Plus(n)
	for _, tool := range tools {
		r.Called[tool] = r.Called[tool].Plus(n)
	}
}
