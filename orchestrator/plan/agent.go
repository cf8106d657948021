package plan

import (
	"fmt"
	"slices"
	"strings"

	"assay/internal/strict"
	"assay/orchestrator/sweep"
	"assay/proto"
)

func protoAgent(a sweep.Arm) *proto.Agent {
	agent := &proto.Agent{
		Model: sweep.ModelID(a.Model), Prompt: a.Prompt, Tools: slices.Compact(slices.Sorted(slices.Values(a.Tools))),
		McpServers: map[string]*proto.Server{}, MaxTurns: a.MaxTurns, Usd: a.USD, StallMs: a.Stall.Milliseconds(),
		Busy: a.Busy, WarmUpMs: a.WarmUp.Milliseconds(), Rules: a.ToolRules(),
	}
	for _, model := range a.OtherModels {
		agent.OtherModels = append(agent.OtherModels, sweep.ModelID(model))
	}
	for name, server := range a.Servers {
		agent.McpServers[name] = &proto.Server{Run: server.Run, Env: server.Env, Tools: server.Tools}
	}
	return agent
}

// addPrices gives the plan the price of every model that it may call, and demands a budget for them.
func (d *Draft) addPrices() error {
	doc, budget := d.sweep.Doc, d.Plan.Budget
	budget.Prices = map[string]*proto.Price{}
	for n, suite := range d.Plan.Suites {
		for _, arm := range suite.Agents() {
			for i, model := range arm.Agent.Models() {
				if price := d.sweep.Price(model); price != nil {
					budget.Prices[model] = price
					continue
				}
				at := strict.Place{"arms", arm.Name, "model"}
				if i > 0 {
					at = strict.Place{"arms", arm.Name, "other_models", i - 1}
				} else if !doc.Has(at) {
					at = d.sweep.Suites[n].Place.In("model")
				}
				return doc.Errorf(at, "the model %q has no price, so no budget applies; add prices: {%[1]s: {input: 3, output: 15}} "+
					"with its dollars for a million tokens, or check the name: %s", model, strict.Suggest(model, d.sweep.PricedModels()))
			}
		}
	}
	if arm := d.Plan.PaidArm(); arm != nil && budget.Usd == 0 {
		return doc.Errorf(strict.Place{"budget"},
			"arm %q calls the model, so the sweep needs a limit, such as budget: {usd: 20}; --rehearse needs none", arm.Name)
	}
	return nil
}

// noteUnlikeAgents says so if more than their tools could explain a difference between a suite's agents.
func noteUnlikeAgents(s *proto.Suite) {
	agents := slices.DeleteFunc(slices.Clone(s.Arms), func(a *proto.Arm) bool { return a.Agent == nil })
	for i := 1; i < len(agents); i++ {
		a, b := agents[i], agents[0]
		var unlike []string
		for setting, differs := range map[string]bool{
			"model": a.Agent.Model != b.Agent.Model, "prompt": a.Agent.Prompt != b.Agent.Prompt, "max_turns": a.Agent.MaxTurns != b.Agent.MaxTurns,
			"timeout": a.TimeoutMs != b.TimeoutMs, "usd": a.Agent.Usd != b.Agent.Usd, "image": a.Image != b.Image,
		} {
			if differs {
				unlike = append(unlike, setting)
			}
		}
		slices.Sort(unlike)
		if len(unlike) > 0 {
			s.Notes = append(s.Notes, fmt.Sprintf("%s differs from %s in more than its tools: %s.", a.Name, b.Name, strings.Join(unlike, ", ")))
		}
	}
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
