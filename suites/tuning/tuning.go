// Package tuning has the suite by which `assay tune` asks a model for settings to try.
package tuning

import (
	"assay/orchestrator/sweep"
	"assay/proto"
	"assay/suites"
	"assay/suites/retrieval"
)

// Suites are the definitions.
var Suites = []suites.Definition{proposal}

// proposal keys a reply by its task's id and not by the prompt,
// whose figures may be timings that differ each time.
var proposal = suites.Definition{
	Name:     proto.SuiteProposal,
	Internal: true,
	Arms:     retrieval.Arms,
	Kinds:    retrieval.Kinds,
	Settings: func(*sweep.Suite, *proto.Suite) {},
	Resolve: func(s *sweep.Sweep, e *sweep.Suite, _ *proto.Suite) error {
		return s.Doc.Errorf(e.Place.In("suite"), "only `assay tune` runs this suite; set search: model under tune:")
	},
	Jobs: func(d *suites.Drafter) {
		d.Add(suites.Job{Step: proto.StepPropose, Arm: d.Suite.Arms[0], Rollout: 1, Unprompted: true, Inputs: []string{d.Task.Id}})
	},
}
