package plan

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"assay/deploy"
	"assay/internal/agentcli"
	"assay/proto"
)

// remarkHiddenPrograms says so if an agent is told to run a measured tool that its arm does not declare, and that it therefore cannot find.
func (d *Draft) remarkHiddenPrograms(s *proto.Suite) {
	for _, arm := range s.Arms {
		if arm.Agent == nil {
			continue
		}
		told := []string{arm.Agent.Prompt, arm.Agent.Instructions, arm.Agent.SystemPrompt}
		for _, f := range d.armFiles {
			if f.arm.Name == arm.Name {
				told = slices.AppendSeq(told, maps.Values(f.texts))
			}
		}
		hidden := agentcli.Undeclared(arm)
		for _, tool := range deploy.Tools() {
			asCommand := regexp.MustCompile("(?m)(^\\s*|`|[Rr]un )" + tool + "[ `]")
			if !slices.Contains(proto.AgentKinds, tool) && hidden(tool) && asCommand.MatchString(strings.Join(told, "\n")) {
				d.remark(s, "%s tells its agent of %s, which that cannot run unless the arm has programs: [%[2]s]", arm.Name, tool)
			}
		}
	}
}
