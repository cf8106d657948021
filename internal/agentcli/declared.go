package agentcli

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"assay/internal/placeholder"
	"assay/proto"
)

var (
	// commandWord is what may be a program's name or path, also amid a shell's syntax.
	commandWord = regexp.MustCompile(`[\w./@+-]+`)
	jsonSpaces  = strings.NewReplacer(`\n`, " ", `\t`, " ")
)

// Undeclared returns a test for the tools that an arm's agent must not reach: all but its own CLI, its programs,
// and those that the arm's commands and variables name. It is nil for an arm without an agent.
func Undeclared(arm *proto.Arm) func(tool string) bool {
	if arm.Agent == nil {
		return nil
	}
	texts := slices.Concat(arm.Agent.Programs, slices.Collect(maps.Values(arm.Env)), []string{jsonSpaces.Replace(arm.Agent.Hooks)})
	for _, command := range slices.Concat(arm.Setup, arm.Index, []*proto.Command{arm.Run, arm.VersionCommand}) {
		texts = append(texts, command.GetArgv()...)
	}
	for _, server := range arm.Agent.McpServers {
		texts = slices.AppendSeq(append(texts, server.Run...), maps.Values(server.Env))
	}
	for _, plugin := range arm.Agent.Plugins {
		texts = append(texts, jsonSpaces.Replace(plugin.Hooks))
	}
	if cli, ok := ByKind[arm.Kind]; ok {
		program, _ := cli.Program()
		texts = append(texts, program)
	}
	params := placeholder.Values{}
	for name, value := range arm.Params {
		params["params."+name] = value
	}
	words := commandWord.FindAllString(params.Fill(strings.Join(texts, " ")), -1)
	return func(tool string) bool {
		return !slices.ContainsFunc(words, func(word string) bool { return path.Base(word) == tool })
	}
}
