package proto

import (
	"maps"
	"slices"
)

// BaselineOf returns the place of the arm that arm i is compared with: the suite's first arm as it runs under i's agent and model.
// That is 0 for such an arm itself, and where the suite has none.
func (s *Suite) BaselineOf(i int) int {
	first, arm := s.Arms[0], s.Arms[i]
	if first.Agent == nil || arm.Agent == nil || arm.sameAgent(first) {
		return 0
	}
	peers := slices.DeleteFunc(slices.Clone(s.Arms), func(a *Arm) bool { return !a.sameAgent(arm) })
	// An exact counterpart wins over one that differs in what its agent may have brought.
	for _, ignore := range []func(*Arm){func(*Arm) {}, func(a *Arm) { a.clearDefaults(peers) }} {
		digest := func(a *Arm) string {
			a = Clone(a)
			a.Kind, a.Agent.Provider, a.Agent.Api, a.Agent.Model, a.Agent.OtherModels = "", "", "", "", nil
			ignore(a)
			return (&Toolset{Arm: a}).Digest()
		}
		wanted := digest(first)
		switch at := slices.IndexFunc(peers, func(a *Arm) bool { return digest(a) == wanted }); {
		case at >= 0 && peers[at] == arm:
			return 0
		case at >= 0:
			return slices.Index(s.Arms, peers[at])
		}
	}
	return 0
}

func (a *Arm) sameAgent(b *Arm) bool {
	return a.Agent != nil && a.Kind == b.Kind && a.Agent.ProviderName() == b.Agent.ProviderName() && a.Agent.Model == b.Agent.Model
}

// clearDefaults clears the limits and the effort, and of the settings that could be a treatment, those that all the peers share.
func (a *Arm) clearDefaults(peers []*Arm) {
	a.TimeoutMs, a.Agent.MaxTurns, a.Agent.Usd, a.Agent.StallMs, a.Agent.Effort, a.Agent.ToolSearch = 0, 0, 0, 0, "", false
	shared := func(same func(a, b *Arm) bool) bool {
		return !slices.ContainsFunc(peers, func(peer *Arm) bool { return !same(peer, peers[0]) })
	}
	if shared(func(a, b *Arm) bool { return a.Agent.RepoSetup == b.Agent.RepoSetup }) {
		a.Agent.RepoSetup = false
	}
	if shared(func(a, b *Arm) bool { return slices.Equal(a.Agent.Tools, b.Agent.Tools) }) {
		a.Agent.Tools = nil
	}
	if shared(func(a, b *Arm) bool { return a.Agent.Prompt == b.Agent.Prompt }) {
		a.Agent.Prompt = ""
	}
	if shared(func(a, b *Arm) bool { return a.Image == b.Image }) {
		a.Image = ""
	}
	if shared(func(a, b *Arm) bool { return maps.Equal(a.Env, b.Env) }) {
		a.Env = nil
	}
}
