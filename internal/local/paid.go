package local

import (
	"context"
	"slices"
	"strconv"

	"assay/internal/fault"
	"assay/internal/ledger"
	"assay/orchestrator"
	"assay/orchestrator/plan"
	"assay/proto"
	"assay/worker/gateway"
)

// SandboxFor returns the sandbox that a plan must name. A paid plan names docker by default, so that it cannot fall back.
func SandboxFor(p *proto.Plan, requested string) string {
	if requested == "" && p.PaidArm() != nil {
		return "docker"
	}
	return requested
}

// RequireKey refuses a plan that calls a model, if its provider's key or address is missing.
func (e Env) RequireKey(p *proto.Plan) error {
	if p.Rehearsal {
		return nil
	}
	for _, s := range p.Suites {
		for _, arm := range s.Agents() {
			if err := e.require(arm.Agent, "arm "+strconv.Quote(arm.Name), "try the sweep at no cost with `assay run --rehearse`"); err != nil {
				return err
			}
		}
	}
	return nil
}

// RequireKeyFor returns an error that names the caller of the model and an alternative, if there is no key for Anthropic.
func (e Env) RequireKeyFor(caller, alternative string) error {
	return e.require(nil, caller, alternative)
}

func (e Env) require(agent *proto.Agent, caller, alternative string) error {
	g, err := e.Gateway()
	if err == nil && g.UpstreamFor(agent) == nil {
		return fault.Inputf("%s calls the model, and there is %s, or %s", caller, gateway.ProviderOf(agent).Missing(), alternative)
	}
	return err
}

// requireTreatments refuses to pay for a baseline if the probes show that none of its treatments can start.
func requireTreatments(ctx context.Context, l *ledger.Ledger, pool string, p *proto.Plan, probes map[string]*proto.Probe) error {
	toolOf := func(arm *proto.Arm) string { return (&proto.Toolset{Arm: arm}).Digest() }
	problems := map[string]string{} // empty for a tool that starts in any of its toolsets
	for digest, toolset := range plan.Toolsets(p) {
		tool := toolOf(toolset.Arm)
		if problem, seen := problems[tool]; !seen || problem != "" {
			problems[tool] = probes[digest].Problem
		}
	}
	for _, s := range p.Suites {
		for _, g := range orchestrator.Groups(s) {
			if p.Rehearsal || g.Baseline.Agent == nil ||
				slices.ContainsFunc(g.Treatments, func(arm *proto.Arm) bool { return problems[toolOf(arm)] == "" }) {
				continue
			}
			outlook, err := orchestrator.Foresee(ctx, l, pool, p, probes)
			if err != nil {
				return err
			}
			if slices.ContainsFunc(outlook.Counts, func(c ledger.Count) bool {
				return c.Suite == s.Name && c.Arm == g.Baseline.Name && c.Status == ledger.StatusPending
			}) {
				return fault.Inputf("%s", g.NoTreatment(s, g.Treatments[0].Name+": "+problems[toolOf(g.Treatments[0])]))
			}
		}
	}
	return nil
}

// requireContainers refuses to pay for a run whose agents could read the key and the answers, unless that was asked for.
func (m *Runner) requireContainers(p *proto.Plan) error {
	if p.PaidArm() == nil || p.Sandbox == "process" || m.containers != nil {
		return nil
	}
	return fault.Inputf("this run calls the model, so its jobs need containers, and there are none (`assay doctor` says why); " +
		"start Docker or set DOCKER_HOST. `assay run --sandbox process` works without Docker, " +
		"but lets the agent reach your files and the network")
}
