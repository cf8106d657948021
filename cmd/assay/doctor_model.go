package main

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"assay/internal/strict"
	"assay/orchestrator/api"
	"assay/orchestrator/sweep"
	"assay/worker/gateway"
)

// checkKey says whether there is a key. It neither prints nor sends it.
func (a *app) checkKey(context.Context) result {
	f := result{Name: "model key"}
	g, err := a.env.Gateway()
	if err != nil {
		return f.is(statusWarning, err.Error(), "correct it, or unset it")
	}
	var keys []string
	if g.Upstream != nil {
		keys = append(keys, g.Upstream.Source, "use --model to test it")
	}
	for _, provider := range slices.Sorted(maps.Keys(g.Others)) {
		keys = append(keys, string(provider)+": "+g.Others[provider].Source)
	}
	if keys == nil {
		return f.is(statusWarning, "none; claude arms need one, except with --rehearse",
			"set "+gateway.KeyVariable+" or "+gateway.KeyFileVariable)
	}
	return f.is(statusOK, strings.Join(keys, "; "), "")
}

const (
	// trialModel is the one that `doctor --model` calls unless it is given another.
	trialModel = "claude-haiku-4-5"
	// The trial's request reads at most trialInput tokens, most of them Claude Code's own prompt, and writes at most trialOutput.
	trialInput, trialOutput = 10_000, 256
	trialTimeout            = 15 * time.Minute
)

const trialSweep = `name: doctor
corpus: builtin:sample
budget: {usd: 1}
arms:
  trial:
    kind: claude
    model: %q
    prompt: "This only tests the connection. Answer OK, and ignore the rest: {{query}}"
    tools: []
    max_turns: 1
    stall: 1m
    env: {CLAUDE_CODE_MAX_OUTPUT_TOKENS: "%d", MAX_THINKING_TOKENS: "0"}
suites: [{suite: localize, arms: [trial]}]
`

// checkModel has Claude Code send one small request, as a rollout would: from the sandbox, through the gateway, to the API.
func (a *app) checkModel(ctx context.Context, model string, flags *sweepFlags) result {
	f := result{Name: "model", Version: sweep.ModelID(model)}
	ctx, cancel := context.WithTimeout(ctx, trialTimeout)
	defer cancel()
	run, err := a.runTrial(ctx, model, flags)
	if err != nil {
		return f.is(statusFailed, err.Error(), "")
	}
	ctx = context.WithoutCancel(ctx)
	status, err := ask(ctx, a, api.Status, api.RunRef{Run: run})
	if err != nil {
		return f.is(statusFailed, err.Error(), "")
	}
	jobs, err := ask(ctx, a, api.Jobs, api.RunRef{Run: run})
	if err != nil {
		return f.is(statusFailed, err.Error(), "")
	}
	job, advice := jobs[0], fmt.Sprintf("`assay show %d` has the log", jobs[0].Job)
	switch {
	case status.Jobs.Scored > 0 && status.Account.Spent > 0:
		return f.is(statusOK, fmt.Sprintf("it answered Claude Code through the gateway, for $%.4f", status.Account.Spent), "")
	case job.Detail != "":
		return f.is(statusFailed, job.Detail, advice)
	}
	return f.is(statusFailed, "no answer came before the check ended", advice)
}

func (a *app) runTrial(ctx context.Context, model string, flags *sweepFlags) (run string, err error) {
	s, err := parseSweep("--model", fmt.Appendf(nil, trialSweep, model, trialOutput))
	if err != nil {
		return "", err
	}
	price := s.Price(sweep.ModelID(model))
	if price == nil {
		return "", fmt.Errorf("%q has no list price; %s", model, strict.Suggest(model, s.PricedModels()))
	}
	draft, err := a.compileTry(ctx, s, "", flags)
	if err != nil {
		return "", err
	}
	most := (trialInput*price.CacheWrite_1H + trialOutput*price.Output) / 1e6
	a.sayf("sending one request to %s, which will cost at most about $%.3f", sweep.ModelID(model), most)
	return a.runDraft(ctx, a.local, draft, flags)
}
