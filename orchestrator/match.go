package orchestrator

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"assay/internal/fault"
	"assay/internal/ledger"
	"assay/orchestrator/plan"
	"assay/proto"
)

// matched is how a pool's workers stand to one toolset.
type matched struct {
	// probe is what the toolset is fixed to, or should be.
	probe   *proto.Probe
	workers []string
	// answers is how many workers have looked for it.
	answers int
	// other is another version that a worker has, and problem why a worker has none.
	other   *proto.Probe
	problem string
	// refusal is why a worker whose steps are of another version takes no jobs.
	refusal string
}

// match finds the workers that can take a toolset's jobs. A toolset that is not yet fixed takes the
// version that most workers have.
func match(t ledger.Toolset, offers []ledger.Offer) matched {
	m := matched{probe: t.Probe}
	// Workers are alike if they have the same tools and call the same endpoint.
	kind := func(p *proto.Probe) string { return p.Pin() + p.GetEndpoint() }
	alike := map[string][]string{}
	for _, o := range offers {
		if o.Toolset != t.Digest {
			continue
		}
		m.answers++
		switch {
		case o.Probe.Pin() == "":
			m.problem = o.Probe.Problem
		case t.Probe != nil && !o.Probe.Serves(t.Probe):
			m.other = o.Probe
		default:
			alike[kind(o.Probe)] = append(alike[kind(o.Probe)], o.Worker)
			if len(alike[kind(o.Probe)]) > len(alike[kind(m.probe)]) {
				m.probe = o.Probe
			}
		}
	}
	m.workers = alike[kind(m.probe)]
	return m
}

// whyUnserved explains that no worker can take the toolset's jobs.
func (m matched) whyUnserved(arm string) *proto.Skip {
	switch {
	case m.refusal != "":
		return &proto.Skip{Reason: proto.ReasonStepVersion, Detail: m.refusal}
	case m.other != nil:
		return &proto.Skip{Reason: proto.ReasonToolAbsent,
			Detail: fmt.Sprintf("the run is fixed to %s %s, and the workers have %s", arm, describe(m.probe), describe(m.other))}
	case m.problem != "":
		return &proto.Skip{Reason: proto.ReasonToolAbsent, Detail: m.problem}
	}
	return &proto.Skip{Reason: ledger.ReasonNoWorker, Detail: "no worker was running"}
}

func describe(p *proto.Probe) string {
	text := cmp.Or(p.Version, "(no version)")
	if p.Image != "" {
		text += fmt.Sprintf(" in image %.19s", p.Image)
	} else if p.Sandbox != "" {
		text += fmt.Sprintf(" in the %s sandbox", p.Sandbox)
	}
	if p.Endpoint != "" {
		text += " at " + p.Endpoint
	}
	return text
}

// Probes returns what a pool's workers found for a plan's toolsets, by digest. Those that none has looked for are left out.
func Probes(ctx context.Context, l *ledger.Ledger, pool string, p *proto.Plan) (map[string]*proto.Probe, error) {
	offers, err := l.Offers(ctx, pool)
	probes := map[string]*proto.Probe{}
	for digest := range plan.Toolsets(p) {
		if m := match(ledger.Toolset{Digest: digest}, offers); m.probe != nil {
			probes[digest] = m.probe
		} else if m.problem != "" {
			probes[digest] = &proto.Probe{Problem: m.problem}
		}
	}
	return probes, err
}

// RequireTools refuses to reopen jobs whose tool the run once had, if its workers have looked for it and found none or another.
// Without any jobs it checks those that a resume would start.
func RequireTools(ctx context.Context, l *ledger.Ledger, run ledger.Run, jobs []int64) error {
	needed, err := l.ToolsetsToReopen(ctx, run.ID, jobs)
	if err != nil {
		return err
	}
	offers, err := l.Offers(ctx, run.Pool)
	if err != nil {
		return err
	}
	toolsets, err := l.Toolsets(ctx, run.ID)
	for _, t := range toolsets {
		if m := match(t, offers); t.Probe != nil && m.answers > 0 && len(m.workers) == 0 && slices.Contains(needed, t.Digest) {
			return fault.Inputf("run %s cannot continue here: %s. Continue it with the tools and the sandbox that it began with, "+
				"or repeat `assay run SWEEP` to use what is here now", run.ID, m.whyUnserved(t.Spec.Arm.Name).Detail)
		}
	}
	return err
}
