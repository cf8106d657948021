package plan

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"sync"

	"assay/internal/ledger"
	"assay/internal/term"
	"assay/orchestrator/sweep"
	"assay/proto"
)

const questionVerdict = "verdict"

// checkgate asks whether mutants and curated edits compile.
func checkgate() definition {
	def := verdicts(&proto.Mutation{Mutants: 100}, func(d *drafter, arm *proto.Arm, rollout int) { d.addCheck(arm, rollout) })
	def.keys = append(def.keys, "edits")
	return def
}

// diagbench asks the same of typos, and builds what each suggested repair comes to.
func diagbench() definition {
	def := verdicts(&proto.Mutation{Mutants: 20, Typos: true}, func(d *drafter, arm *proto.Arm, rollout int) {
		d.add(job{step: proto.StepJudge, arm: arm, rollout: rollout, tool: judge(), dotnet: true, unprompted: true,
			inputs: []string{string(proto.Encode(d.Task.Proposal))}, needs: []int{d.addCheck(arm, rollout)}, readsNeeds: true, scope: ledger.ScopeAny})
	})
	def.graded = true
	return def
}

// judge is the built-in arm that has the compiler's word alone.
var judge = sync.OnceValue(func() *proto.Arm {
	const name = "dotnet-build-no-analyzers"
	builtins, err := sweep.Builtins(questionVerdict)
	arm, invalid := protoArm(name, builtins[name])
	if err = cmp.Or(err, invalid); err != nil {
		panic(err) // the file is embedded
	}
	return arm
})

// verdicts defines a suite with one task for each repository, which yields the proposals that are asked.
func verdicts(defaults *proto.Mutation, ask func(d *drafter, arm *proto.Arm, rollout int)) definition {
	jobs := func(d *drafter) {
		if d.Task.Mutation != nil && d.Stored == 0 {
			d.addMutate()
			return
		}
		for arm, rollout := range d.cells() {
			ask(d, arm, rollout)
		}
	}
	return definition{
		question: questionVerdict,
		kinds:    []string{proto.KindCommand, proto.KindMCP},
		keys:     []string{"mutants"},
		settings: func(e *sweep.Suite, s *proto.Suite) { s.Tree, s.Sampling = sweep.TreePinned, samplingOf(e) },
		tasks: func(ctx context.Context, r *repository, e *sweep.Suite, s *proto.Suite) ([]*proto.Task, error) {
			return mutationTask(ctx, r, e, s, proto.Clone(defaults))
		},
		finish: func(context.Context, *repository, *sweep.Suite, *proto.Task) error { return nil },
		jobs:   jobs,
		grow:   func(g *growth) bool { return g.mutateThenAsk(jobs) },
	}
}

func mutationTask(ctx context.Context, r *repository, e *sweep.Suite, s *proto.Suite, m *proto.Mutation) ([]*proto.Task, error) {
	if e.Mutants != nil {
		m.Mutants = *e.Mutants
	}
	m.Mutants = int32(atMost(atMost(int(m.Mutants), int(s.Sampling.PerRepo)), int(s.Sampling.Sample)))
	t := &proto.Task{Id: fmt.Sprintf("%s@%.10s", r.Repo.Name, cmp.Or(r.Pinned, r.Repo.Commit)), Repo: r.proto, Commit: r.Pinned, Mutation: m}
	var err error
	if r.Pinned == "" {
		t.Skip = r.lacksPin()
	} else if m.Curated, err = curated(ctx, r, e.Edits); err != nil || int(m.Mutants)+len(m.Curated) == 0 {
		return nil, err
	}
	t.Query = fmt.Sprintf("%s and %s (%.10s)", term.Count(int(m.Mutants), "mutant"), term.Count(len(m.Curated), "curated edit"), proto.Hash(proto.Encode(m)))
	return []*proto.Task{t}, nil
}

// mutateJob is the place of a repository's preparing job among its task's jobs.
const mutateJob = 0

func (d *drafter) addMutate() {
	seed, _ := strconv.ParseInt(proto.Hash(fmt.Sprint(d.plan.Seed), d.Task.Repo.GetName())[:7], 16, 32)
	d.Task = proto.Clone(d.Task)
	d.Task.Mutation.Seed = int32(seed)
	d.add(job{step: proto.StepMutate, tool: oracle, dotnet: true, unprompted: true,
		inputs: []string{string(proto.Encode(d.Task.Mutation))}, scope: ledger.ScopeAny})
}

func (d *drafter) addCheck(arm *proto.Arm, rollout int) int {
	check := job{step: proto.StepCheck, arm: arm, rollout: rollout, dotnet: true,
		inputs: []string{string(proto.Encode(d.Task.Proposal))}, scope: reuseOf(arm)}
	if d.Task.Proposal == nil {
		check.needs = []int{mutateJob}
	}
	return d.add(check)
}
