package plan

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"assay/internal/agentcli"
	"assay/internal/strict"
	"assay/orchestrator/sweep"
	"assay/proto"
)

func protoAgent(a sweep.Arm) *proto.Agent {
	agent := &proto.Agent{
		Model: sweep.ModelID(a.Model), Prompt: a.Prompt, Tools: slices.Compact(slices.Sorted(slices.Values(a.Tools))),
		McpServers: map[string]*proto.Server{}, MaxTurns: a.MaxTurns, Usd: a.USD, StallMs: a.Stall.Milliseconds(),
		Busy: a.Busy, WarmUpMs: a.WarmUp.Milliseconds(), Rules: a.ToolRules(),
		Effort: *cmp.Or(a.Effort, new("")), RepoSetup: *cmp.Or(a.RepoSetup, new(false)), ToolSearch: *cmp.Or(a.ToolSearch, new(false)),
		Programs: slices.Compact(slices.Sorted(slices.Values(a.Programs))),
	}
	for _, model := range a.OtherModels {
		agent.OtherModels = append(agent.OtherModels, sweep.ModelID(model))
	}
	for name, server := range a.Servers {
		agent.McpServers[name] = &proto.Server{Run: server.Run, Env: server.Env, Tools: server.Tools}
	}
	return agent
}

// checkAgent gives an agent its provider, and refuses what its CLI cannot do.
func (d *Draft) checkAgent(arm *proto.Arm, provider string, e *sweep.Suite) error {
	if provider != proto.ProviderAnthropic {
		arm.Agent.Provider = provider
	}
	if api := d.sweep.API(provider); api != proto.APIMessages {
		arm.Agent.Api = api
	}
	if refused := agentcli.ByKind[arm.Kind].Check(arm.Agent); refused != nil {
		return d.sweep.Doc.Errorf(d.sweep.PlaceOf(arm.Name, arm.Kind, e, refused.Key), "arm %q: %s", arm.Name, refused.Why)
	}
	return nil
}

// addPrices gives the plan the price of every model that it may call, and demands a budget for them.
func (d *Draft) addPrices() error {
	doc, budget := d.sweep.Doc, d.Plan.Budget
	budget.Prices = map[string]*proto.Price{}
	for n, suite := range d.Plan.Suites {
		for _, arm := range suite.Agents() {
			for i, model := range arm.Agent.Models() {
				provider := arm.Agent.ProviderName()
				if price := d.sweep.PriceAt(provider, model); price != nil {
					budget.Prices[arm.Agent.PriceName(model)] = price
					continue
				}
				at := d.sweep.PlaceOf(arm.Name, arm.Kind, &d.sweep.Suites[n], "model")
				if i > 0 {
					at = d.sweep.PlaceOf(arm.Name, arm.Kind, &d.sweep.Suites[n], "other_models").In(i - 1)
				}
				prices, priced := fmt.Sprintf("prices: {%s: {input: 3, output: 15}}", model), d.sweep.PricedModels()
				if provider != proto.ProviderAnthropic {
					prices = fmt.Sprintf("providers: {%s: {%s}}", provider, prices)
					priced = slices.AppendSeq(slices.Collect(maps.Keys(d.sweep.Prices)), maps.Keys(d.sweep.Providers[provider].Prices))
				}
				prices += " with its dollars for a million tokens"
				if len(priced) > 0 {
					prices += ", or check the name: " + strict.Suggest(model, priced)
				}
				return doc.Errorf(at, "the model %q has no price, so no budget applies; add %s", model, prices)
			}
		}
	}
	if arm := d.Plan.PaidArm(); arm != nil && budget.Usd == 0 {
		return doc.Errorf(strict.Place{"budget"},
			"arm %q calls the model, so the sweep needs a limit, such as budget: {usd: 20}; --rehearse needs none", arm.Name)
	}
	return nil
}

// numberDuplicates tells apart the agents that are asked the same question in the same way. Their rollouts
// are separate samples, which under one key a later run would replace with copies of one.
func numberDuplicates(p *proto.Plan) {
	seen := map[string]int32{}
	for _, s := range p.Suites {
		for _, arm := range s.Arms {
			if arm.Agent == nil {
				continue
			}
			how := proto.Hash((&proto.Toolset{Arm: arm}).Digest(), string(proto.Encode(s.Settings)))
			for _, t := range s.Tasks {
				if slices.Contains(t.WithoutArms, arm.Name) {
					continue
				}
				key := proto.Hash(how, t.Repo.GetName(), t.Commit, t.Query)
				seen[key]++
				if seen[key] == 1 {
					continue
				}
				if t.Twins == nil {
					t.Twins = map[string]int32{}
				}
				t.Twins[arm.Name] = seen[key]
			}
		}
	}
}
