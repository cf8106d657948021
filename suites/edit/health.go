package edit

import (
	"assay/orchestrator/sweep"
	"assay/proto"
	"assay/suites"
	"assay/suites/retrieval"
)

// health restores, builds and tests each repository's pinned commit, and has each arm index it.
var health = suites.Definition{
	Name:         proto.SuiteHealth,
	About:        "Does this repository restore, build and pass its tests?",
	Arms:         retrieval.Arms,
	ArmsOptional: true,
	Layout:       suites.ByRepo,
	Kinds:        []string{proto.KindCommand, proto.KindMCP},
	Settings:     func(_ *sweep.Suite, s *proto.Suite) { s.Tree = sweep.TreePinned },
	Tasks:        suites.PinnedTask,
	Jobs: func(d *suites.Drafter) {
		d.AddOracle(suites.Job{Step: proto.StepHealth})
		for arm, rollout := range d.Cells() {
			if rollout == 1 {
				addIndex(d, arm, arm)
			}
		}
	},
}

// addIndex drafts the job that has a tool index the task's tree, for an arm's scorecard or for none.
func addIndex(d *suites.Drafter, arm, tool *proto.Arm) {
	d.Add(suites.Job{Step: proto.StepIndex, Arm: arm, Rollout: 1, Tool: tool, Dotnet: true, Unprompted: true, Scope: suites.ReuseOf(tool)})
}
