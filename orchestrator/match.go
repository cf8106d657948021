package orchestrator

import (
	"cmp"
	"fmt"

	"assay/internal/ledger"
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
}

// match finds the workers that can take a toolset's jobs. A toolset that is not yet fixed takes the
// version that most workers have.
func match(t ledger.Toolset, offers []ledger.Offer) matched {
	m := matched{probe: t.Probe}
	byPin := map[string][]string{}
	for _, o := range offers {
		if o.Toolset != t.Digest {
			continue
		}
		m.answers++
		pin := o.Probe.Pin()
		if pin == "" {
			m.problem = o.Probe.Problem
			continue
		}
		byPin[pin] = append(byPin[pin], o.Worker)
		if t.Probe == nil && len(byPin[pin]) > len(byPin[m.probe.Pin()]) {
			m.probe = o.Probe
		}
		if t.Probe != nil && pin != t.Probe.Pin() {
			m.other = o.Probe
		}
	}
	m.workers = byPin[m.probe.Pin()]
	return m
}

// whyUnserved explains that no worker can take the toolset's jobs.
func (m matched) whyUnserved(arm string) *proto.Skip {
	switch {
	case m.other != nil:
		return &proto.Skip{Reason: proto.ReasonToolAbsent,
			Detail: fmt.Sprintf("the run is fixed to %s %s, and the workers have %s", arm, describe(m.probe), describe(m.other))}
	case m.problem != "":
		return &proto.Skip{Reason: proto.ReasonToolAbsent, Detail: m.problem}
	}
	return &proto.Skip{Reason: ledger.ReasonNoWorker, Detail: "no worker was running"}
}

func describe(p *proto.Probe) string {
	if p.Image != "" {
		return fmt.Sprintf("%s in image %.19s", cmp.Or(p.Version, "(no version)"), p.Image)
	}
	return fmt.Sprintf("%s in the %s sandbox", cmp.Or(p.Version, "(no version)"), p.Sandbox)
}
