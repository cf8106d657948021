package transcript

import (
	"regexp"
	"slices"
	"strings"

	"assay/proto"
)

// ServerOf returns the MCP server that a tool belongs to, and the tool's name there, or nothing for a built-in tool.
func (t *Transcript) ServerOf(tool string) (server, name string) {
	for _, s := range t.Servers {
		if rest, ok := strings.CutPrefix(tool, t.format.ToolName(s.Name, "")); ok && len(s.Name) > len(server) {
			server, name = s.Name, rest
		}
	}
	return server, name
}

// ServerTools returns the CLI's names for the servers' tools that an arm was offered. Where the CLI showed
// the model only a server's name, [Transcript.ServerOf] gives that entry no name.
func (t *Transcript) ServerTools(arm *proto.Agent) (tools []string) {
	if !t.Started() {
		return nil
	}
	for _, tool := range t.starts[0].Tools {
		if server, _ := t.ServerOf(tool); server != "" && Allows(t.format, arm, tool) {
			tools = append(tools, tool)
		}
	}
	return tools
}

// SkillName returns a skill's name without that of its plugin.
func SkillName(listed string) string {
	return strings.TrimPrefix(listed[strings.LastIndexByte(listed, ':')+1:], "/")
}

var skillFile = regexp.MustCompile(`([^/\s'"]+)/SKILL\.md`)

// classify tells the calls to servers, and those that read a skill's file, which is the only way to a skill in some CLIs.
func (t *Transcript) classify(c *Call) {
	if server, name := t.ServerOf(c.Tool); server != "" && c.Kind == Other {
		c.Kind, c.ServerTool = MCP, name
	}
	if c.Kind != Shell && c.Kind != Read {
		return
	}
	for _, found := range skillFile.FindAllStringSubmatch(c.Target, -1) {
		if slices.Contains(t.Offer.Skills, found[1]) {
			c.Skill = found[1]
		}
	}
}
