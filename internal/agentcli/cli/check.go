package cli

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"assay/proto"
)

// Unsupported is a setting that a CLI cannot carry out: its Key in a sweep, and Why with what to do.
type Unsupported struct{ Key, Why string }

// Refuse returns an [Unsupported].
func Refuse(key, format string, args ...any) *Unsupported {
	return &Unsupported{key, fmt.Sprintf(format, args...)}
}

// Tools has a CLI's own names for each built-in tool that an arm may list.
type Tools map[string][]string

// Of returns the CLI's names for an agent's tools.
func (t Tools) Of(agent *proto.Agent) (names []string) {
	for _, tool := range agent.Tools {
		names = append(names, t[tool]...)
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// Check refuses the tools that the CLI lacks, and the parts of a plugin that only Claude Code loads.
func (t Tools) Check(title string, agent *proto.Agent) *Unsupported {
	for _, p := range agent.Plugins {
		if len(p.Subagents)+len(p.Commands) > 0 || p.LanguageServer {
			return Refuse("plugins", "%s takes a plugin's skills, MCP servers and hooks, but %s has subagents, commands or a language server; "+
				"run it under Claude Code, or give its other parts as skills:, mcp_servers: and hooks:", title, p.Name)
		}
	}
	for _, tool := range agent.Tools {
		if _, ok := t[tool]; !ok {
			return Refuse("tools", "%s cannot be given the tool %q; it takes %s", title, tool, strings.Join(slices.Sorted(maps.Keys(t)), ", "))
		}
	}
	return nil
}

// CheckEffort refuses a level that the CLI does not know.
func CheckEffort(title string, agent *proto.Agent, levels ...string) *Unsupported {
	if agent.Effort != "" && !slices.Contains(levels, agent.Effort) {
		return Refuse("effort", "%s has no effort %q; it takes %s", title, agent.Effort, strings.Join(levels, ", "))
	}
	return nil
}

// CheckHooks refuses hooks for other events than those given, and hooks that are no commands.
func CheckHooks(title string, agent *proto.Agent, events ...string) *Unsupported {
	sources := map[string]string{agent.Hooks: "hooks"}
	for _, p := range agent.Plugins {
		sources[p.Hooks] = "plugins"
	}
	others := func(g proto.HookGroup) bool {
		return slices.ContainsFunc(g.Hooks, func(hook map[string]any) bool { return hook["type"] != "command" })
	}
	for _, text := range slices.Sorted(maps.Keys(sources)) {
		hooks := proto.ParseHooks(text)
		for _, event := range slices.Sorted(maps.Keys(hooks)) {
			switch {
			case len(events) == 0:
				return Refuse(sources[text], "%s has no hooks; run this arm under another agent", title)
			case !slices.Contains(events, event):
				return Refuse(sources[text], "%s takes no hooks for %s; it takes %s", title, event, strings.Join(events, ", "))
			case slices.ContainsFunc(hooks[event], others):
				return Refuse(sources[text], "%s runs only hooks of the type command, and one for %s is not", title, event)
			}
		}
	}
	return nil
}
