package proto

import (
	"maps"
	"slices"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"
)

// A proposal is a job that asks the model which settings to try next. Its query is the prompt,
// and its artifact "output" the reply.
const (
	SuiteProposal = "proposal"
	StepPropose   = "propose"
	KindProposer  = "proposer"
)

// AblationName names the arm that is another with one parameter or setting switched off.
func AblationName(arm, param string) string { return arm + "-no-" + param }

// Ablation is two of a suite's arms, by their places, that differ in one parameter.
type Ablation struct {
	Full, Ablated int
	Param         string
}

// KeyAgent is the key of a sweep that chooses an arm's CLI.
const KeyAgent = "agent"

// ablated has the fields of an agent that may change with each setting that can be switched off.
var ablated = map[string]string{
	KeyAgent: "provider api model", "provider": "provider api model", "model": "model", "prompt": "prompt", "tools": "tools",
	"mcp_servers": "mcp_servers", "instructions": "instructions", "system_prompt": "system_prompt", "skills": "skills",
	"plugins": "plugins skills mcp_servers", "hooks": "hooks", "effort": "effort", "repo_setup": "repo_setup",
	"tool_search": "tool_search", "programs": "programs",
}

// digestWithout identifies an arm but for one parameter or setting.
func digestWithout(arm *Arm, key string, isParam bool) string {
	arm = Clone(arm)
	if isParam || arm.Agent == nil {
		delete(arm.Params, key)
		return (&Toolset{Arm: arm}).Digest()
	}
	agent := arm.Agent.ProtoReflect()
	for field := range strings.FieldsSeq(ablated[key]) {
		agent.Clear(agent.Descriptor().Fields().ByName(protoreflect.Name(field)))
	}
	switch key {
	case KeyAgent:
		arm.Kind = ""
	case "skills", "plugins":
		arm.Files = ""
	}
	return (&Toolset{Arm: arm}).Digest()
}

// Ablations returns the arms that are named as another's ablation and differ from it in nothing else.
func (s *Suite) Ablations() (found []Ablation) {
	places := map[string]int{}
	for i, arm := range s.Arms {
		places[arm.Name] = i
	}
	for i, arm := range s.Arms {
		keys := slices.Collect(maps.Keys(arm.Params))
		if arm.Agent != nil {
			keys = slices.AppendSeq(keys, maps.Keys(ablated))
		}
		for _, key := range slices.Compact(slices.Sorted(slices.Values(keys))) {
			name, named := strings.CutSuffix(arm.Name, AblationName("", key))
			_, isParam := arm.Params[key]
			if full, ok := places[name]; ok && named && digestWithout(arm, key, isParam) == digestWithout(s.Arms[full], key, isParam) {
				found = append(found, Ablation{full, i, key})
			}
		}
	}
	return found
}
