package orchestrator

import (
	"context"

	"assay/internal/ledger"
	"assay/orchestrator/plan"
	"assay/proto"
)

// SubmitOnce is [Submit] for a submission that may arrive again, later or at another orchestrator at the
// same moment. Under the same key it gets the first one's run, however that stands by then.
func SubmitOnce(ctx context.Context, l *ledger.Ledger, pool, key string, p *proto.Plan) (s Submitted, err error) {
	s.Run, s.Continued, err = l.Once(ctx, pool, plan.Identity(p), key, func() (string, error) {
		first, err := Submit(ctx, l, pool, p)
		return first.Run, err
	})
	return s, err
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
