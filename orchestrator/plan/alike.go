package plan

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"assay/internal/files"
	"assay/proto"
)

// shareTools gives a suite's agents the built-in tools through which any of them reaches a treatment, so that they differ in that alone.
func (d *Draft) shareTools(s *proto.Suite) {
	for _, tool := range []string{proto.ToolSkill, proto.ToolSubagent, proto.ToolLSP} {
		var needing string
		var others []string
		for _, arm := range s.Arms {
			i := slices.IndexFunc(s.Arms, func(a *proto.Arm) bool {
				return needs(a.Agent, tool) && (tool == proto.ToolSkill || a.Kind == arm.Kind)
			})
			if i < 0 || arm.Agent == nil || slices.Contains(arm.Agent.Tools, tool) {
				continue
			}
			arm.Agent.Tools = slices.Sorted(slices.Values(append(arm.Agent.Tools, tool)))
			if !needs(arm.Agent, tool) {
				needing, others = s.Arms[i].Name, append(others, arm.Name)
			}
		}
		if len(others) > 0 {
			d.remark(s, "since %s needs the built-in tool %s, these arms get it too, and reuse no rollout made without it: %s",
				needing, tool, strings.Join(others, ", "))
		}
	}
}

func needs(agent *proto.Agent, tool string) bool {
	return tool == proto.ToolSkill && (len(agent.GetSkills()) > 0 || agent.GetRepoSetup()) ||
		slices.ContainsFunc(agent.GetPlugins(), func(p *proto.Plugin) bool {
			return tool == proto.ToolSkill && len(p.Commands) > 0 || tool == proto.ToolSubagent && len(p.Subagents) > 0 ||
				tool == proto.ToolLSP && p.LanguageServer
		})
}

func (d *Draft) remark(s *proto.Suite, format string, args ...any) {
	d.Remarks[s.Name] = append(d.Remarks[s.Name], fmt.Sprintf(format, args...))
}

// variesAgents reports whether a suite's notes and gates go by each arm's own baseline. A stored run is found by those,
// and in a suite that only lists arms of Claude Code at Anthropic, they have always gone by the first.
func (d *Draft) variesAgents(s *proto.Suite) bool {
	return slices.ContainsFunc(s.Arms, func(a *proto.Arm) bool {
		return a.Agent != nil && (a.Kind != proto.KindClaude || a.Agent.Provider != "" || len(d.sweep.Arms[a.Name].Varied) > 0)
	})
}

// compareAgents says so if more than their tools could explain a difference between a suite's agents, or nothing could.
func (d *Draft) compareAgents(s *proto.Suite) {
	agents := &proto.Suite{Arms: slices.DeleteFunc(slices.Clone(s.Arms), func(a *proto.Arm) bool { return a.Agent == nil })}
	several := d.variesAgents(s)
	for i := 1; i < len(agents.Arms); i++ {
		a, b := agents.Arms[i], agents.Arms[0]
		if several {
			b = agents.Arms[agents.BaselineOf(i)]
		}
		if unlike := d.unlike(a, b); len(unlike) > 0 {
			s.Notes = append(s.Notes, fmt.Sprintf("%s differs from %s in more than its tools: %s.", a.Name, b.Name, strings.Join(unlike, ", ")))
		}
		if d.same(a, b) {
			d.remark(s, "%s has the very settings of %s, so it is billed for a second sample of that arm, and only chance can tell them apart",
				a.Name, b.Name)
		}
	}
}

// unlike returns the settings that could explain a difference between two agents, unless those are what the two are there to compare.
func (d *Draft) unlike(a, b *proto.Arm) []string {
	x, y := a.Agent, b.Agent
	differs := map[string]bool{
		"model": x.Model != y.Model, "prompt": x.Prompt != y.Prompt, "max_turns": x.MaxTurns != y.MaxTurns,
		"timeout": a.TimeoutMs != b.TimeoutMs, "usd": x.Usd != y.Usd, "image": a.Image != b.Image,
		proto.KeyAgent: a.Kind != b.Kind, "provider": x.Provider != y.Provider, "effort": x.Effort != y.Effort,
	}
	meant := append([]string{proto.KeyAgent, "provider", "effort"}, d.sweep.Arms[a.Name].Varied...)
	if differs[proto.KeyAgent] || differs["provider"] {
		meant = append(meant, "model")
	}
	if !d.same(onlyTools(a), onlyTools(b)) {
		meant = nil
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(differs)), func(key string) bool { return !differs[key] || slices.Contains(meant, key) })
}

// onlyTools returns an arm with nothing but what it adds to its agent.
func onlyTools(arm *proto.Arm) *proto.Arm {
	a := arm.Agent
	return &proto.Arm{Name: arm.Name, Agent: &proto.Agent{
		McpServers: a.McpServers, Instructions: a.Instructions, SystemPrompt: a.SystemPrompt, Skills: a.Skills, Plugins: a.Plugins,
		Hooks: a.Hooks, Programs: a.Programs,
	}}
}

// same compares the arms' files by their paths, since those are not yet shipped.
func (d *Draft) same(a, b *proto.Arm) bool {
	members := func(arm *proto.Arm) (all []files.Member) {
		for _, f := range d.armFiles {
			if f.arm.Name == arm.Name {
				all = f.members
			}
		}
		return all
	}
	return (&proto.Toolset{Arm: a}).Digest() == (&proto.Toolset{Arm: b}).Digest() && slices.Equal(members(a), members(b))
}
