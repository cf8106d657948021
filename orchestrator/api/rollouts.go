package api

import (
	"context"
	"slices"
	"strings"

	"assay/internal/fault"
	"assay/internal/ledger"
	"assay/internal/strict"
	"assay/proto"
	"assay/results"
	"assay/results/score"
)

// RolloutRequest picks a run's rollouts. Those that are listed meet every filter that is given.
type RolloutRequest struct {
	RunRef
	Suite   string `json:"suite"`
	Arm     string `json:"arm"`
	Repo    string `json:"repo"`
	Task    string `json:"task"`
	Verdict string `json:"verdict"`
	Reason  string `json:"reason"`
	// Tool is one that was used, as a row names it, or its server. "any" and "none" pick among the scored rollouts by any use.
	Tool string `json:"tool"`
}

// RolloutList is some of a run's rollouts.
type RolloutList struct {
	Run       string               `json:"run"`
	Rehearsal bool                 `json:"rehearsal"`
	Rollouts  []results.RolloutRow `json:"rollouts"`
}

// Rollouts lists rollouts.
var Rollouts = define("GET /runs/{run}/rollouts", "List a run's rollouts, each with its verdict, reason, cost and the tools that it used",
	ofRun(func(ctx context.Context, s *Service, run ledger.Run, in RolloutRequest) (RolloutList, error) {
		card, err := results.Load(ctx, s.Ledger, run)
		if err != nil {
			return RolloutList{}, err
		}
		rows, err := in.pick(card)
		return RolloutList{run.ID, card.Rehearsal, rows}, err
	}))

// pick refuses a value that no rollout of the run could have, so that a typing error does not read as "none did".
func (in RolloutRequest) pick(card *results.Scorecard) ([]results.RolloutRow, error) {
	type row = results.RolloutRow
	all := slices.Collect(card.RolloutRows())
	picked := append([]row{}, all...)
	reasons := append([]string{score.FailedAtLimit, score.FailedNoEdit, score.FailedOtherFiles}, proto.FailureReasons...)
	for _, filter := range []struct {
		what, want string
		possible   []string
		values     func(row) []string
	}{
		{"suite", in.Suite, nil, func(r row) []string { return []string{r.Suite} }},
		{"arm", in.Arm, nil, func(r row) []string { return []string{r.Arm, strings.Split(r.Arm, "[")[0]} }},
		{"repo", in.Repo, nil, func(r row) []string { return []string{r.Repo} }},
		{"task", in.Task, nil, func(r row) []string { return []string{r.Task} }},
		{"verdict", in.Verdict, results.RolloutVerdicts, func(r row) []string { return []string{r.Verdict} }},
		{"reason", in.Reason, reasons, func(r row) []string { return []string{r.Reason} }},
		{"tool", in.Tool, offeredTools(card), usedTools},
	} {
		if filter.want == "" {
			continue
		}
		known := slices.Clone(filter.possible)
		for _, r := range all {
			known = append(known, filter.values(r)...)
		}
		slices.Sort(known)
		known = slices.DeleteFunc(slices.Compact(known), func(value string) bool { return value == "" })
		if !slices.Contains(known, filter.want) {
			return nil, fault.Inputf("no rollout of run %s has the %s %q; %s",
				card.Run, filter.what, filter.want, strict.Suggest(filter.want, known))
		}
		picked = slices.DeleteFunc(picked, func(r row) bool { return !slices.Contains(filter.values(r), filter.want) })
	}
	return picked, nil
}

func offeredTools(card *results.Scorecard) []string {
	names := []string{"any", "none"}
	for _, s := range card.Suites {
		for _, a := range s.Arms {
			if a.Use == nil {
				continue
			}
			for _, tool := range a.Use.Tools {
				names = append(names, tool.String(), tool.Server)
			}
		}
	}
	return names
}

func usedTools(r results.RolloutRow) []string {
	if len(r.Tools) == 0 && r.Score != nil {
		return []string{"none"}
	}
	var names []string
	for _, tool := range r.Tools {
		names = append(names, "any", tool, strings.Split(tool, "/")[0])
	}
	return names
}
