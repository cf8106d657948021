package verdict

import (
	"cmp"
	"fmt"
	"slices"

	"assay/internal/ledger"
	"assay/proto"
	"assay/suites"
)

// mutateThenAsk first has each repository yield its proposals, and then asks those.
func mutateThenAsk(g *suites.Growth, jobs func(*suites.Drafter)) (more bool) {
	if len(g.Done) == 0 {
		for _, t := range slices.Clone(g.Suite.Tasks) {
			jobs(g.Begin(t))
		}
		return true
	}
	var yields [][]*proto.Task
	for _, t := range g.Done {
		o := t.Jobs[mutateJob].Outcome
		if len(o.GetTasks()) == 0 {
			jobs(g.Extend(t)) // they are skipped with the cause, so that each arm accounts for the repository
			continue
		}
		for _, yielded := range o.Tasks {
			yielded.Repo, yielded.Commit = t.Task.Repo, t.Task.Commit // a reused outcome knows neither
		}
		noteYield(g, t, o)
		yields = append(yields, o.Tasks)
	}
	asked, classes := selected(g.Suite, yields), map[string]int{}
	for _, t := range asked {
		classes[t.Labels[proto.LabelClass]]++
		jobs(g.Begin(t))
	}
	if len(asked) > 0 && !g.Done[0].Task.Mutation.Typos {
		g.Suite.Notes = append(g.Suite.Notes, fmt.Sprintf("By the compiler, %d edits break their own file, %d only another, and %d none.",
			classes[proto.ClassBreaking], classes[proto.ClassCrossFile], classes[proto.ClassNeutral]))
	}
	return false
}

func noteYield(g *suites.Growth, t *ledger.Task, o *proto.Outcome) {
	repo, m := t.Task.Repo.Name, t.Task.Mutation
	if mutants := len(o.Tasks) - len(m.Curated); mutants < int(m.Mutants) {
		g.Suite.Notes = append(g.Suite.Notes, fmt.Sprintf("%s yields %d of the %d mutants asked for.", repo, mutants, m.Mutants))
	}
	if o.Detail != "" {
		g.Suite.Notes = append(g.Suite.Notes, repo+": "+o.Detail)
	}
}

// selected returns the curated edits, and the sample of the mutants that takes one from each repository
// in turn. Those of a repository stay together, so that they can share its tool sessions.
func selected(suite *proto.Suite, yields [][]*proto.Task) []*proto.Task {
	var mutants []*proto.Task
	round, isCurated := map[*proto.Task]int{}, func(t *proto.Task) bool { return t.Labels[proto.LabelFamily] == proto.FamilyCurated }
	for _, tasks := range yields {
		for i, t := range slices.DeleteFunc(slices.Clone(tasks), isCurated) {
			mutants, round[t] = append(mutants, t), i
		}
	}
	slices.SortStableFunc(mutants, func(a, b *proto.Task) int { return cmp.Compare(round[a], round[b]) })
	taken := map[*proto.Task]bool{}
	for _, t := range suites.Sampled(suite, mutants, suite.Sampling, "mutants") {
		taken[t] = true
	}
	return slices.DeleteFunc(slices.Concat(yields...), func(t *proto.Task) bool { return !taken[t] && !isCurated(t) })
}

// mostYielded is how many tasks a suite asks if each repository yields all that it is asked for.
func mostYielded(suite *proto.Suite) int {
	mutants, curated := 0, 0
	for _, t := range suite.Tasks {
		mutants, curated = mutants+int(t.Mutation.GetMutants()), curated+len(t.Mutation.GetCurated())
	}
	return suites.AtMost(mutants, int(suite.Sampling.GetSample())) + curated
}

// withFullYield returns a suite's tasks, followed by a blank for each that they may yield.
func withFullYield(suite *proto.Suite) []*proto.Task {
	var yields [][]*proto.Task
	for _, t := range suite.Tasks {
		blanks := make([]*proto.Task, len(t.Mutation.Curated)+int(t.Mutation.Mutants))
		for i := range blanks {
			blanks[i] = &proto.Task{Id: fmt.Sprint(t.Id, "/", i), Repo: t.Repo, Commit: t.Commit, Skip: t.Skip, Proposal: new(proto.Proposal)}
			if i < len(t.Mutation.Curated) {
				blanks[i].Labels = map[string]string{proto.LabelFamily: proto.FamilyCurated}
			}
		}
		yields = append(yields, blanks)
	}
	return slices.Concat(suite.Tasks, selected(suite, yields))
}
