// Package adjudicate measures precision where there is no truth: it draws a sample of an arm's edges
// for someone to judge, and estimates from their verdicts.
package adjudicate

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"assay/internal/fault"
	"assay/internal/ledger"
	"assay/internal/sets"
	"assay/internal/strict"
	"assay/proto"
	"assay/results"
)

// Row is an edge of a sample.
type Row struct {
	sets.Edge
	Repo   string `yaml:"repo" json:"repo"`
	Commit string `yaml:"commit" json:"commit"`
	// Pool is how many edges of its type it was drawn from.
	Pool    int    `yaml:"pool" json:"pool"`
	Verdict string `yaml:"verdict" json:"verdict"`
}

// Edges returns all that an arm answered in a run's semantics suites, taking one rollout of each
// task, and names the tasks that it has no answer to. The arm may be "" where there is only one.
func Edges(ctx context.Context, l *ledger.Ledger, run ledger.Run, arm string) (rows []Row, unanswered []string, err error) {
	plan, err := l.Plan(ctx, run.ID)
	if err != nil {
		return nil, nil, err
	}
	arm, err = pickArm(plan, run.ID, arm)
	if err != nil {
		return nil, nil, err
	}
	answered := map[string]bool{}
	err = l.EachTask(ctx, run.ID, func(task *ledger.Task) error {
		for _, r := range results.Rollouts(run, task) {
			if r.Arm != arm || r.Job.Step != proto.SuiteSemantics || answered[r.Task.Id] {
				continue
			}
			answered[r.Task.Id] = r.Job.Outcome.GetSet() != nil && !r.Job.Outcome.TimedOut
			for _, e := range r.Job.Outcome.GetSet().GetEdges() {
				rows = append(rows, Row{Edge: sets.Edge{From: e.From, To: e.To, Type: e.Type}, Repo: r.Task.Repo.Name, Commit: r.Task.Commit})
			}
		}
		return nil
	})
	maps.DeleteFunc(answered, func(_ string, has bool) bool { return has })
	return rows, slices.Sorted(maps.Keys(answered)), err
}

func pickArm(plan *proto.Plan, run, wanted string) (string, error) {
	var arms []string
	for _, s := range plan.Suites {
		for _, a := range s.Arms {
			if s.Suite == proto.SuiteSemantics && !slices.Contains(arms, a.Name) {
				arms = append(arms, a.Name)
			}
		}
	}
	switch {
	case len(arms) == 0:
		return "", fault.Inputf("run %s has no semantics suite, so it has no edges; name a run that has", run)
	case wanted == "" && len(arms) == 1:
		return arms[0], nil
	case wanted == "":
		return "", fault.Inputf("run %s has the edges of several arms; give --arm with one of %q", run, arms)
	case !slices.Contains(arms, wanted):
		return "", fault.Inputf("run %s has no edges of an arm %q; %s", run, wanted, strict.Suggest(wanted, arms))
	}
	return wanted, nil
}

// Sample draws up to so many edges of each type, in random order within it, so that one who stops
// early has still judged a random sample. With one seed, a larger sample begins with the smaller.
func Sample(rows []Row, perType int, seed int64) []Row {
	type ticket struct {
		lot string
		row Row
	}
	byType := map[string][]ticket{}
	for _, r := range rows {
		byType[r.Type] = append(byType[r.Type], ticket{proto.Hash(fmt.Sprint(seed), r.Type, r.Repo, r.From, r.To), r})
	}
	var sample []Row
	for _, name := range slices.Sorted(maps.Keys(byType)) {
		pool := byType[name]
		slices.SortFunc(pool, func(a, b ticket) int { return cmp.Compare(a.lot, b.lot) })
		for _, t := range pool[:min(perType, len(pool))] {
			t.row.Pool = len(pool)
			sample = append(sample, t.row)
		}
	}
	return sample
}
