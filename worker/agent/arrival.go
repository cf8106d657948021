package agent

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"assay/internal/agentcli/cli"
	"assay/internal/term"
	"assay/internal/transcript"
	"assay/proto"
	"assay/worker/attempt"
	"assay/worker/gateway"
)

const (
	reasonAbsent     = "treatment-absent"
	reasonUndeclared = "treatment-undeclared"
)

// offer reads a first request. The task is left out, since it may quote anything.
func (s *segment) offer(turn gateway.Turn) cli.Offer {
	return s.cli.Offered(turn.Tools, strings.Replace(turn.Text, strings.TrimSpace(s.firstPrompt(s.shell.Values)), "", 1))
}

// noteRequest adds to the transcript what a CLI has not printed by the time of a request.
func (s *segment) noteRequest(ctx context.Context, turn gateway.Turn, first bool) {
	if s.cli.Traits().Announces {
		return
	}
	note := transcript.Note{Asks: true}
	if first {
		note.Start = s.startOf(ctx, s.offer(turn))
	}
	s.output.note(note)
	s.noteHooks()
}

// startOf takes a server to be connected if the request has a tool of it.
func (s *segment) startOf(ctx context.Context, offer cli.Offer) *transcript.Start {
	start := &transcript.Start{
		Version: s.Attempt.Job.Probe.CLI(), Model: s.agent.Model, Dir: s.shell.Values["workspace"],
		Tools: slices.Concat(offer.Tools, offer.Deferred),
	}
	for _, name := range slices.Sorted(maps.Keys(s.agent.McpServers)) {
		server, prefix := s.agent.McpServers[name], s.cli.ToolName(name, "")
		lacks := func(tool string) bool { return !slices.Contains(start.Tools, s.cli.ToolName(name, tool)) }
		// The CLI shows only the tools that the arm lists, and may not even name those. The server knows which there are.
		if slices.ContainsFunc(server.Tools, lacks) && s.shell.ListTools != nil {
			start.Tools = slices.DeleteFunc(start.Tools, func(tool string) bool { return strings.HasPrefix(tool, prefix) })
			for _, tool := range s.shell.ListTools(ctx, server) {
				start.Tools = append(start.Tools, s.cli.ToolName(name, tool))
			}
		}
		status := "the request has none of its tools"
		if hasPrefixed(start.Tools, prefix) {
			status = transcript.Connected
		}
		start.Servers = append(start.Servers, transcript.Server{Name: name, Status: status})
	}
	return start
}

func hasPrefixed(names []string, prefix string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return strings.HasPrefix(name, prefix) })
}

// checkArrival loses the attempt, before anything is billed, unless its first request has the arm's treatments and no others.
// A resumed session has them in its history, among whatever the agent has read since.
func (s *segment) checkArrival(turn gateway.Turn, first bool) (err error) {
	if !first || s.resumed() {
		return nil
	}
	offer := s.offer(turn)
	var absent, undeclared string
	s.output.with(func(t *transcript.Transcript) {
		absent = cmp.Or(s.absentText(turn, offer), s.absentTools(offer), s.absentSkills(offer), s.absentHooks(t), s.absentPlugins(t))
		undeclared = s.undeclared(offer, t)
	})
	switch {
	case absent != "":
		return attempt.Lost(reasonAbsent, "under %s, %s", s.cli.Title(), absent)
	case undeclared != "":
		return attempt.Lost(reasonUndeclared, "under %s, the agent has %s, which the arm does not declare", s.cli.Title(), undeclared)
	}
	noted := &transcript.Offer{Instructions: offer.Instructions, Ignored: s.ignored()}
	for _, skill := range offer.Skills {
		noted.Skills = append(noted.Skills, transcript.SkillName(skill))
	}
	s.output.note(transcript.Note{Offer: noted})
	return nil
}

func (s *segment) absentText(turn gateway.Turn, offer cli.Offer) string {
	a := s.agent
	switch line, appended := missingLine(a.Instructions, turn.Text), missingLine(a.SystemPrompt, turn.Text); {
	case a.Instructions != "" && !offer.Instructions:
		return "the first request has no instruction file"
	case line != "":
		return fmt.Sprintf("the first request lacks this line of the instructions: %q", line)
	case appended != "":
		return fmt.Sprintf("the first request lacks this line of the system prompt: %q", appended)
	case a.RepoSetup && len(s.repo.Instructions) > 0 && !offer.Instructions:
		return "the first request lacks the repository's " + s.repo.Instructions[0]
	case a.Effort != "" && turn.Effort != a.Effort:
		return fmt.Sprintf("the effort in the first request is %s, not %s; %s may not take that setting",
			cmp.Or(turn.Effort, "not set"), a.Effort, a.Model)
	}
	return ""
}

// unsent is what a CLI may take out of an instruction file, or replace: its front matter, comments and lines with imports.
var unsent = regexp.MustCompile(`(?s:\A---\n.*?\n---\n|<!--.*?-->)|.*@.*`)

// missingLine returns a line of a text that a request lacks, if any.
func missingLine(text, request string) string {
	for line := range strings.Lines(unsent.ReplaceAllString(text, "\n")) {
		if line = strings.TrimSpace(line); !strings.Contains(request, line) {
			return term.Brief(line, 100)
		}
	}
	return ""
}

func (s *segment) absentTools(offer cli.Offer) string {
	for _, name := range slices.Sorted(maps.Keys(s.agent.McpServers)) {
		prefix := s.cli.ToolName(name, "")
		switch shown := hasPrefixed(offer.Tools, prefix); {
		case !shown && !hasPrefixed(offer.Deferred, prefix):
			return "the first request has no tool of the MCP server " + name
		case shown && s.agent.ToolSearch:
			return fmt.Sprintf("the tools of %s are shown without a search; %s may have no tool search", name, s.agent.Model)
		case !shown && !s.agent.ToolSearch:
			return fmt.Sprintf("the tools of %s are hidden until the model searches for them; set tool_search: true", name)
		}
	}
	return ""
}

func (s *segment) absentSkills(offer cli.Offer) string {
	for _, skill := range s.agent.Skills {
		if !slices.ContainsFunc(offer.Skills, func(listed string) bool { return transcript.SkillName(listed) == skill.Name }) {
			return fmt.Sprintf("the first request does not list the skill %s; check the name and description in its SKILL.md", skill.Name)
		}
	}
	return ""
}

func (s *segment) absentHooks(t *transcript.Transcript) string {
	if len(s.agent.HookEvents()) > 0 && !t.HooksLoaded {
		return "the hooks were not loaded"
	}
	for _, run := range t.Hooks {
		if run.Failed {
			return fmt.Sprintf("the hook for %s failed: %s", run.Event, term.Brief(run.Output, 500))
		}
	}
	return ""
}

// absentPlugins is for the CLI that loads them whole. The others are given their parts.
func (s *segment) absentPlugins(t *transcript.Transcript) string {
	for _, plugin := range s.agent.Plugins {
		if s.cli.Traits().Announces && (t.PluginErrors != "" || !slices.Contains(t.Plugins, plugin.Name)) {
			return fmt.Sprintf("the plugin %s was not loaded whole: %s", plugin.Name, cmp.Or(t.PluginErrors, "it is not among the plugins"))
		}
	}
	return ""
}

func (s *segment) undeclared(offer cli.Offer, t *transcript.Transcript) string {
	a := s.agent
	for _, server := range t.Servers {
		if a.McpServers[server.Name] == nil {
			return "the MCP server " + server.Name
		}
	}
	switch {
	case a.RepoSetup:
		return ""
	case offer.Instructions && a.Instructions == "":
		return "an instruction file"
	case len(t.Hooks) > 0 && len(a.HookEvents()) == 0:
		return "a hook for " + t.Hooks[0].Event
	}
	for _, listed := range offer.Skills {
		own := func(skill *proto.Skill) bool { return skill.Name == listed }
		ofPlugin := func(plugin *proto.Plugin) bool { return strings.HasPrefix(listed, plugin.Name+":") }
		if !slices.ContainsFunc(a.Skills, own) && !slices.ContainsFunc(a.Plugins, ofPlugin) {
			return "the skill " + listed
		}
	}
	return ""
}
