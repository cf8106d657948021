package claude

import (
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"assay/internal/agentcli/cli"
	"assay/proto"
)

const searchTool = "ToolSearch"

// treatments returns the flags, variables and files that give the agent what its arm declares, and nothing else.
func treatments(l cli.Launch) cli.Process {
	agent := l.Agent
	own := slices.DeleteFunc(slices.Clone(agent.Skills), func(s *proto.Skill) bool { return s.Plugin != "" })
	p := cli.Process{
		Env:   map[string]string{"ENABLE_TOOL_SEARCH": strconv.FormatBool(agent.ToolSearch)},
		Files: map[string]string{}, Links: cli.SkillLinks(".claude/skills", own),
	}
	flags := func(words ...string) { p.Argv = append(p.Argv, words...) }
	file := func(flag, name, text string) {
		p.Files[name] = text
		flags(flag, path.Join(l.Home, name))
	}
	var sources []string
	if agent.Instructions != "" {
		p.Files[".claude/CLAUDE.md"] = agent.Instructions
	}
	if agent.Instructions != "" || len(own) > 0 {
		sources = append(sources, "user")
	}
	if agent.RepoSetup {
		sources = append(sources, "project")
	}
	flags("--setting-sources", strings.Join(sources, ","))
	settings := map[string]any{}
	if slices.Contains(agent.Tools, proto.ToolSkill) {
		p.Env["CLAUDE_CODE_DISABLE_BUNDLED_SKILLS"] = "1"
		settings["skillOverrides"] = map[string]string{"doctor": "off", "plugin-authoring": "off"} // which that variable leaves
	} else {
		flags("--disable-slash-commands")
	}
	if len(l.Hooks) > 0 {
		settings["hooks"] = l.Hooks
		flags("--include-hook-events")
	}
	if agent.RepoSetup { // its hooks are no part of its setup, but they cannot be switched off alone
		settings["disableAllHooks"] = len(l.Hooks) == 0
	}
	if len(settings) > 0 {
		file("--settings", ".assay/settings.json", cli.JSON(settings))
	}
	if agent.SystemPrompt != "" {
		file("--append-system-prompt-file", ".assay/system-prompt.md", agent.SystemPrompt)
	}
	for _, plugin := range agent.Plugins {
		flags("--plugin-dir", plugin.Path)
	}
	if agent.Effort != "" {
		flags("--effort", agent.Effort)
	}
	return p
}

var (
	listedSkill     = regexp.MustCompile(`(?m)^- (\S+?)(?::$|: |$)`)
	listedTool      = regexp.MustCompile(`(?m)^(mcp__\S+)$`)
	instructionFile = regexp.MustCompile(`(?m)^Contents of .+\.md \(.*instructions`)
)

// Offered reads the reminders that precede the prompt.
func (CLI) Offered(tools []string, text string) cli.Offer {
	const end = "</system-reminder>"
	return cli.Offer{
		Tools: tools, Deferred: cli.Listed(text, "deferred tools are now available via "+searchTool, end, listedTool),
		Skills:       cli.Listed(text, "skills are available for use with the Skill tool", end, listedSkill),
		Instructions: instructionFile.MatchString(text),
	}
}
