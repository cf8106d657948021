package proto

import (
	"maps"
	"slices"
)

// A proposal is a job that asks the model which settings to try next. Its query is the prompt,
// and its artifact "output" the reply.
const (
	SuiteProposal = "proposal"
	StepPropose   = "propose"
	KindProposer  = "proposer"
)

// AblationName names the arm that is another with one parameter switched off.
func AblationName(arm, param string) string { return arm + "-no-" + param }

// Ablation is two of a suite's arms, by their places, that differ in one parameter.
type Ablation struct {
	Full, Ablated int
	Param         string
}

// Ablations returns the arms that are named as another's ablation and differ from it in nothing else.
func (s *Suite) Ablations() (found []Ablation) {
	places := map[string]int{}
	for i, arm := range s.Arms {
		places[arm.Name] = i
	}
	without := func(arm *Arm, param string) string {
		arm = Clone(arm)
		delete(arm.Params, param)
		return (&Toolset{Arm: arm}).Digest()
	}
	for i, arm := range s.Arms {
		for _, param := range slices.Sorted(maps.Keys(arm.Params)) {
			name := arm.Name[:max(0, len(arm.Name)-len(AblationName("", param)))]
			if full, ok := places[name]; ok && arm.Name == AblationName(name, param) && without(arm, param) == without(s.Arms[full], param) {
				found = append(found, Ablation{full, i, param})
			}
		}
	}
	return found
}
