package agent

import (
	"maps"
	"path"
	"slices"
	"strings"

	"assay/internal/transcript"
	"assay/proto"
)

const (
	sessionStart = "SessionStart"
	// hookRuns is the folder in HOME where recordHook leaves what a hook printed, as EVENT.RANDOM.STATUS.
	hookRuns   = ".assay-hooks"
	recordHook = `mkdir -p "$1" && f=$(mktemp "$1/$2.XXXXXXXX") || exit 1; bash -c "$3" >"$f" 2>"$f-"; status=$?; ` +
		`cat "$f"; cat "$f-" >&2; cat "$f-" >>"$f"; rm "$f-"; mv "$f" "$f.$status"; exit $status`
)

// hooks returns those that the CLI is configured with: the arm's, and one that shows that they were read.
// A CLI that neither loads a plugin nor prints the runs of hooks gets the plugins' too, and each is recorded.
func (s *segment) hooks(agent *proto.Agent) proto.Hooks {
	if len(agent.HookEvents()) == 0 {
		return proto.Hooks{}
	}
	all := proto.ParseHooks(agent.Hooks).Rewrite(func(_, command string) string { return s.shell.Values.Fill(command) })
	loaded := "echo " + transcript.HooksLoaded + " >&2"
	all[sessionStart] = append(all[sessionStart], proto.HookGroup{Hooks: []map[string]any{{"type": "command", "command": loaded}}})
	if s.cli.Traits().Announces {
		return all
	}
	for _, plugin := range agent.Plugins {
		inPlugin := func(_, command string) string {
			return "export CLAUDE_PLUGIN_ROOT=" + quote(plugin.Path) + "; " + command
		}
		for event, groups := range proto.ParseHooks(plugin.Hooks).Rewrite(inPlugin) {
			all[event] = append(all[event], groups...)
		}
	}
	return all.Rewrite(func(event, command string) string {
		if command == loaded {
			event = transcript.HooksLoaded
		}
		command = "export CLAUDE_PROJECT_DIR=" + quote(s.shell.Values["workspace"]) + "; " + command
		return "/bin/sh -c " + quote(recordHook, "sh", path.Join(s.shell.Box.Path(s.dir.Home()), hookRuns), event, command)
	})
}

func quote(words ...string) string {
	for i, word := range words {
		words[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	return strings.Join(words, " ")
}

// noteHooks adds the recorded runs that have ended to the transcript. With exit status 2, a hook blocks a call.
func (s *segment) noteHooks() {
	runs, _ := readFolder(s.dir.Home(), hookRuns) // without hooks, there is no such folder
	for _, name := range slices.Sorted(maps.Keys(runs)) {
		parts := strings.Split(path.Base(name), ".")
		if _, noted := s.hookRuns.LoadOrStore(name, true); !noted && len(parts) == 3 {
			run := &transcript.Hook{Event: parts[0], Output: string(runs[name]), Failed: parts[2] != "0" && parts[2] != "2"}
			s.output.note(transcript.Note{Hook: run})
		}
	}
}
