package edit

import (
	"strings"
	"testing"

	"assay/proto"
)

func TestTheDefaultPromptNamesDotnetOnlyWhereThatIsTrue(t *testing.T) {
	for program, named := range map[string]bool{"dotnet": true, "pytest": false} {
		agent, repo := &proto.Agent{Prompt: loopAgent.Prompt}, &proto.Repo{
			Recipe: &proto.Recipe{Test: &proto.TestCommand{Argv: []string{program}}},
		}
		wordForAnyLanguage(nil, &proto.Suite{Arms: []*proto.Arm{{}, {Agent: agent}}, Tasks: []*proto.Task{{Repo: repo}}})
		if strings.Contains(agent.Prompt, ".NET") != named {
			t.Errorf("with %s: %s", program, agent.Prompt)
		}
	}
}
