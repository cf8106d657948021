package main

import (
	"assay/internal/fault"
	"assay/orchestrator/plan"
	"assay/orchestrator/sweep"
	"assay/proto"
	"assay/worker/gateway"
)

// requireKey refuses a plan that calls the model, if there is no key to call it with.
func requireKey(p *proto.Plan) error {
	arm := p.PaidArm()
	if arm == nil {
		return nil
	}
	upstream, err := gateway.FromEnvironment()
	if err == nil && upstream == nil {
		return fault.Inputf("arm %q calls the model, and there is no key; set %s or %s, or try the sweep for nothing with `assay run --rehearse`",
			arm.Name, gateway.KeyVariable, gateway.KeyFileVariable)
	}
	return err
}

// requireKeyFor is [requireKey] for a sweep, before any repository is mirrored.
func (f *sweepFlags) requireKeyFor(s *sweep.Sweep) error {
	s.Rehearsal = f.rehearse
	p, err := plan.Check(s)
	if err != nil || f.fleet || isRemote() {
		return err
	}
	return requireKey(p)
}

// requireContainers refuses to pay for a run whose agents could read the key and the answers, unless that was asked for.
func (m *machine) requireContainers(p *proto.Plan) error {
	if p.PaidArm() == nil || p.Sandbox == "process" || m.containers != nil {
		return nil
	}
	return fault.Inputf("this run calls the model, so its jobs need containers, and there are none (`assay doctor` says why); start Docker or set DOCKER_HOST. " +
		"`assay run --sandbox process` does without, but keeps the agent from neither your files nor the network")
}
