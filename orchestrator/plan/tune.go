package plan

import (
	"slices"

	"assay/proto"
)

// Part returns a plan of one suite with other arms, and with only the tasks of some repositories.
func Part(p *proto.Plan, arms []*proto.Arm, repos []string) *proto.Plan {
	part := withoutTasks(p)
	part.Suites[0].Arms, part.Suites[0].StopEarly = arms, false
	for _, t := range p.Suites[0].Tasks {
		if slices.Contains(repos, t.Repo.GetName()) {
			part.Suites[0].Tasks = append(part.Suites[0].Tasks, t)
		}
	}
	part.CorpusHash = CorpusHash(part)
	return part
}

// Proposal returns a plan like p that asks a model one question, which the id stands for.
func Proposal(p *proto.Plan, model string, price *proto.Price, id, prompt string) *proto.Plan {
	return &proto.Plan{
		Name: p.Name, Sweep: p.Sweep, Seed: p.Seed, Priority: p.Priority, Attempts: p.Attempts, Fresh: p.Fresh, AssayVersion: p.AssayVersion,
		Sandbox: "process", // it runs no program, so it needs no container
		Budget:  &proto.Budget{Prices: map[string]*proto.Price{model: price}},
		Suites: []*proto.Suite{{
			Name: proto.SuiteProposal, Suite: proto.SuiteProposal, Rollouts: 1,
			Arms:  []*proto.Arm{{Name: proto.KindProposer, Kind: proto.KindProposer, Agent: &proto.Agent{Model: model}}},
			Tasks: []*proto.Task{{Id: id, Repo: &proto.Repo{Name: proto.SuiteProposal}, Query: prompt}},
		}},
	}
}
