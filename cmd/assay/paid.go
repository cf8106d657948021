package main

import (
	"context"
	"slices"

	"assay/internal/fault"
	"assay/internal/ledger"
	"assay/orchestrator"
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

// requireTreatments refuses to buy a suite's baseline if the probes show that none of its other arms can start.
func requireTreatments(ctx context.Context, l *ledger.Ledger, pool string, p *proto.Plan, probes map[string]*proto.Probe) error {
	problems, found := map[string]string{}, map[string]bool{}
	for digest, toolset := range plan.Toolsets(p) {
		if tool := (&proto.Toolset{Arm: toolset.Arm}).Digest(); probes[digest].Problem == "" {
			found[tool] = true
		} else {
			problems[tool] = probes[digest].Problem
		}
	}
	problemOf := func(arm *proto.Arm) string {
		if tool := (&proto.Toolset{Arm: arm}).Digest(); !found[tool] {
			return problems[tool]
		}
		return ""
	}
	for _, s := range p.Suites {
		if p.Rehearsal || len(s.Arms) < 2 || s.Arms[0].Agent == nil ||
			slices.ContainsFunc(s.Arms[1:], func(arm *proto.Arm) bool { return problemOf(arm) == "" }) {
			continue
		}
		_, counts, err := orchestrator.Preview(ctx, l, pool, p, probes)
		if err != nil {
			return err
		}
		if slices.ContainsFunc(counts, func(c ledger.Count) bool {
			return c.Suite == s.Name && c.Arm == s.Arms[0].Name && c.Status == ledger.StatusPending
		}) {
			return fault.Inputf("%s", orchestrator.NoTreatment(s, s.Arms[1].Name+": "+problemOf(s.Arms[1])))
		}
	}
	return nil
}

// requireContainers refuses to pay for a run whose agents could read the key and the answers, unless that was asked for.
func (m *machine) requireContainers(p *proto.Plan) error {
	if p.PaidArm() == nil || p.Sandbox == "process" || m.containers != nil {
		return nil
	}
	return fault.Inputf("this run calls the model, so its jobs need containers, and there are none (`assay doctor` says why); start Docker or set DOCKER_HOST. " +
		"`assay run --sandbox process` does without, but keeps the agent from neither your files nor the network")
}
