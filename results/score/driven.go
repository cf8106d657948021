package score

import (
	"slices"

	"assay/proto"
)

// The metrics that other metrics or tables are made from.
const (
	CostUSD      = "cost_usd"
	ToolUseRate  = "tool_use_rate"
	BusyAnswers  = "busy_answers"
	ModelTokens  = "model_tokens"
	PerSolved    = "cost_per_solved_usd"
	SolvedWallMS = "solved_wall_ms"
	TimeSaving   = "time_saving"
)

// DrivenMetrics are those of any arm that a model drives.
var DrivenMetrics = common(CostUSD, "turns", ToolUseRate, "tool_calls", "turn_limit_rate", "usd_limit_rate",
	BusyAnswers, "first_request_ms")

// AddDriven adds the [DrivenMetrics], with the model's tokens and the agent's time under the suite's names for those.
func (s Scores) AddDriven(r Rollout, tokens, elapsed string) {
	rollout := r.Driven().GetRollout()
	if rollout == nil {
		return
	}
	s[CostUSD], s[tokens] = r.USD, float64(rollout.Tokens)
	if rollout.ElapsedMs > 0 {
		s[elapsed] = float64(rollout.ElapsedMs)
	}
	if rollout.FirstRequestMs > 0 {
		s["first_request_ms"] = float64(rollout.FirstRequestMs)
	}
	s["turn_limit_rate"], s["usd_limit_rate"] = Is(rollout.Limit == proto.LimitTurns), Is(rollout.Limit == proto.LimitUSD)
	s["timeout_rate"] = max(s["timeout_rate"], Is(rollout.Limit == proto.LimitTime))
	if a := r.Activity; a != nil {
		s["turns"], s[ToolUseRate], s["tool_calls"] = float64(a.turns), Is(a.toolCalls > 0), float64(a.toolCalls)
		if a.watchesBusy {
			s[BusyAnswers] = float64(a.busy)
		}
	}
}

// Driven returns the outcome of the step that a model drove, or nil.
func (r Rollout) Driven() *proto.Outcome {
	for _, outcome := range r.Steps {
		if outcome.GetRollout() != nil {
			return outcome
		}
	}
	return nil
}

// SaidUnclearRate is the share of rollouts whose last message says neither that the change is done nor that it is not.
const SaidUnclearRate = "said_unclear_rate"

// VerifyingMetrics are those of an agent that edits.
var VerifyingMetrics = common(
	"false_done", "false_done_green", "false_done_said", "said_done_rate", "said_not_done_rate", SaidUnclearRate,
	"reached_green", "iterations_to_green", "builds_and_tests", "builds", "tests", proto.CountedChecks,
)

// AddVerifying adds how an agent checked its edit, and whether it was wrong to be content.
func (s Scores) AddVerifying(a *Activity, edit *proto.Outcome, passed bool) {
	verdicts := a.verdicts
	if !a.edited && len(edit.GetEdit().GetFiles()) > 0 {
		// It edited by means that we do not know, so only its last verification is taken to have come after.
		verdicts = []bool{a.latest}
	}
	first := slices.Index(verdicts, true)
	s["reached_green"] = Is(first >= 0)
	if first >= 0 {
		s["iterations_to_green"] = float64(first + 1)
	}
	green := first >= 0 && a.latest && !a.stale
	said := a.closing
	if edit.GetRollout().GetLimit() != "" || edit.GetTimedOut() {
		said = SaidNothing
	}
	s["said_done_rate"], s["said_not_done_rate"], s[SaidUnclearRate] = Is(said == SaidDone), Is(said == SaidNotDone), Is(said == SaidUnclear)
	s["false_done"], s["false_done_green"] = Is(said == SaidDone && !passed), Is(green && !passed)
	s["false_done_said"] = s["false_done"]
	s["builds"], s["tests"], s["builds_and_tests"] = float64(a.builds), float64(a.tests), float64(a.builds+a.tests)
	s[proto.CountedChecks] = float64(a.checks)
}

// Shown names the headline metrics of a default table. For agents these are six at most: success, cost, time, false claims and use.
func (s Scorer) Shown() []string {
	if !s.Agentic {
		return s.Headline
	}
	const most = 6
	shown := slices.DeleteFunc([]string{s.Deciding(), CostUSD, PerSolved, "wall_ms", "latency_ms", "false_done", ToolUseRate},
		func(name string) bool { return !slices.Contains(s.Headline, name) })
	if len(shown) >= most-1 {
		return shown
	}
	for _, name := range s.Headline {
		if len(shown) < most && !slices.Contains(shown, name) {
			shown = append(shown, name)
		}
	}
	return shown
}

// ShownFor leaves the count of one tool's checks out of the headline, unless one of the arms declares that tool or it was called.
func (s Scorer) ShownFor(arms []*proto.Arm, called bool) Scorer {
	s.Agentic = slices.ContainsFunc(arms, func(a *proto.Arm) bool { return a.Agent != nil })
	counts := func(rule *proto.ToolRule) bool { return rule.CountAs != "" }
	declares := func(a *proto.Arm) bool { return slices.ContainsFunc(a.Agent.GetRules().GetVerifies(), counts) }
	if !called && !slices.ContainsFunc(arms, declares) {
		s.Headline = slices.DeleteFunc(slices.Clone(s.Headline), func(name string) bool { return name == proto.CountedChecks })
	}
	return s
}
