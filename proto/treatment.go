package proto

import (
	"encoding/json"
	"maps"
	"slices"
)

// The built-in tools through which an agent reaches its skills, and a plugin's subagents and language server.
const (
	ToolSkill    = "Skill"
	ToolSubagent = "Agent"
	ToolLSP      = "LSP"
)

// Hooks are groups of hooks by their event, as in Claude Code's settings.
type Hooks map[string][]HookGroup

// HookGroup is the hooks for the tools or causes that its Matcher names. A hook has a "type", and usually a "command".
type HookGroup struct {
	Matcher string           `json:"matcher,omitempty"`
	Hooks   []map[string]any `json:"hooks"`
}

// ParseHooks reads the hooks of an agent or a plugin, which the plan has checked.
func ParseHooks(text string) Hooks {
	hooks := Hooks{}
	_ = json.Unmarshal([]byte(text), &hooks)
	return hooks
}

// Rewrite replaces each command.
func (h Hooks) Rewrite(with func(event, command string) string) Hooks {
	for event, groups := range h {
		for _, group := range groups {
			for _, hook := range group.Hooks {
				if command, ok := hook["command"].(string); ok {
					hook["command"] = with(event, command)
				}
			}
		}
	}
	return h
}

// HookEvents returns the events for which the agent or its plugins have hooks.
func (a *Agent) HookEvents() []string {
	all := ParseHooks(a.GetHooks())
	for _, plugin := range a.GetPlugins() {
		maps.Copy(all, ParseHooks(plugin.Hooks))
	}
	return slices.Sorted(maps.Keys(all))
}
