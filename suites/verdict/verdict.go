// Package verdict has the suites that ask whether an edit compiles: checkgate and diagbench.
package verdict

import (
	"cmp"
	"context"
	"embed"
	"fmt"
	"strconv"
	"sync"

	"assay/internal/term"
	"assay/orchestrator/sweep"
	"assay/proto"
	"assay/results/score"
	"assay/suites"
)

//go:embed arms metrics.yaml
var files embed.FS

var metrics = score.Declare(files)

var arms = &sweep.ArmSet{Name: "verdict", Files: files, Placeholders: []string{"file", "content", "content_file", "projects"}}

// Suites are the definitions.
var Suites = []suites.Definition{checkgate(), diagbench()}

// checkgate asks whether mutants and curated edits compile.
func checkgate() suites.Definition {
	def := verdicts(&proto.Mutation{Mutants: 100}, func(d *suites.Drafter, arm *proto.Arm, rollout int) { addCheck(d, arm, rollout) })
	def.Name, def.About = "checkgate", "Would this edit compile?"
	def.Scorer, def.Keys = checkgateScorer, append(def.Keys, "edits")
	def.Read = func(s *sweep.Sweep, e *sweep.Suite) error { return readOptions(s, e, builtinEdits) }
	return def
}

// diagbench asks the same of typos, and builds what each suggested repair comes to.
func diagbench() suites.Definition {
	def := verdicts(&proto.Mutation{Mutants: 20, Typos: true}, func(d *suites.Drafter, arm *proto.Arm, rollout int) {
		d.AddOracle(suites.Job{Step: proto.StepJudge, Arm: arm, Rollout: rollout, Tool: compiler(),
			Inputs: []string{string(proto.Encode(d.Task.Proposal))}, Needs: []int{addCheck(d, arm, rollout)}, ReadsNeeds: true})
	})
	def.Name, def.About = "diagbench", "Does the repair that a tool suggests for a typo compile?"
	def.Scorer, def.Graded = diagbenchScorer, true
	def.Read = func(s *sweep.Sweep, e *sweep.Suite) error { return readOptions(s, e, nil) }
	return def
}

// compiler is the built-in arm that has the compiler's word alone.
var compiler = sync.OnceValue(func() *proto.Arm {
	const name = "dotnet-build-no-analyzers"
	builtins, err := sweep.Builtins(arms.Name)
	arm, invalid := builtins[name].Proto(name)
	err = cmp.Or(err, invalid)
	if err != nil {
		panic(err) // the file is embedded
	}
	return arm
})

// verdicts defines a suite with one task for each repository, which yields the proposals that are asked.
func verdicts(defaults *proto.Mutation, ask func(d *suites.Drafter, arm *proto.Arm, rollout int)) suites.Definition {
	jobs := func(d *suites.Drafter) {
		if d.Task.Mutation != nil && d.Stored == 0 {
			addMutate(d)
			return
		}
		for arm, rollout := range d.Cells() {
			ask(d, arm, rollout)
		}
	}
	return suites.Definition{
		Arms:        arms,
		CheckCorpus: checkEdits,
		NoTasks:     "it has no mutants, and no curated edit of its repos; raise mutants",
		Breakdowns:  []string{proto.LabelDiagnostic, proto.LabelFamily},
		Yields:      mostYielded,
		Grows:       func(_ *proto.Plan, s *proto.Suite) bool { return s.Sampling != nil },
		Outline: func(s *proto.Suite) {
			if s.Sampling != nil {
				s.Tasks, s.Sampling = withFullYield(s), nil
			}
		},
		Kinds:    []string{proto.KindCommand, proto.KindMCP},
		Keys:     []string{"mutants"},
		Settings: func(e *sweep.Suite, s *proto.Suite) { s.Tree, s.Sampling = sweep.TreePinned, suites.SamplingOf(e) },
		Tasks: func(ctx context.Context, r *suites.Repository, e *sweep.Suite, s *proto.Suite) ([]*proto.Task, error) {
			return mutationTask(ctx, r, e, s, proto.Clone(defaults))
		},
		Jobs: jobs,
		Grow: func(g *suites.Growth) bool { return mutateThenAsk(g, jobs) },
	}
}

func mutationTask(ctx context.Context, r *suites.Repository, e *sweep.Suite, s *proto.Suite, m *proto.Mutation) ([]*proto.Task, error) {
	if e.Mutants != nil {
		m.Mutants = *e.Mutants
	}
	m.Mutants = int32(suites.AtMost(suites.AtMost(int(m.Mutants), int(s.Sampling.PerRepo)), int(s.Sampling.Sample)))
	t := r.PinnedTask()
	t.Mutation = m
	if t.Skip == nil {
		var err error
		m.Curated, err = curated(ctx, r, e.Edits)
		if err != nil || int(m.Mutants)+len(m.Curated) == 0 {
			return nil, err
		}
	}
	t.Query = fmt.Sprintf("%s and %s (%.10s)",
		term.Count(int(m.Mutants), "mutant"), term.Count(len(m.Curated), "curated edit"), proto.Hash(proto.Encode(m)))
	return []*proto.Task{t}, nil
}

// mutateJob is the place of a repository's preparing job among its task's jobs.
const mutateJob = 0

func addMutate(d *suites.Drafter) {
	seed, _ := strconv.ParseInt(proto.Hash(fmt.Sprint(d.Plan.Seed), d.Task.Repo.GetName())[:7], 16, 32)
	d.Task = proto.Clone(d.Task)
	d.Task.Mutation.Seed = int32(seed)
	d.AddOracle(suites.Job{Step: proto.StepMutate, Inputs: []string{string(proto.Encode(d.Task.Mutation))}})
}

func addCheck(d *suites.Drafter, arm *proto.Arm, rollout int) int {
	check := suites.Job{Step: proto.StepCheck, Arm: arm, Rollout: rollout, Dotnet: true,
		Inputs: []string{string(proto.Encode(d.Task.Proposal))}, Scope: suites.ReuseOf(arm)}
	if d.Task.Proposal == nil {
		check.Needs = []int{mutateJob}
	}
	return d.Add(check)
}
