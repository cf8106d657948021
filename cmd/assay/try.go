package main

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"assay/internal/fault"
	"assay/internal/ledger"
	"assay/internal/strict"
	"assay/orchestrator/api"
	"assay/orchestrator/plan"
	"assay/orchestrator/sweep"
	"assay/proto"
	"assay/results"
	"assay/suites"
)

func (a *app) tryCommand() *cobra.Command {
	var flags sweepFlags
	var arm, task, suite string
	cmd := &cobra.Command{
		Use:   "try SWEEP --arm ARM",
		Short: "Run one arm on one task, and print its raw output, parsed answer and score",
		Long: `Use this to debug an arm, which need not be listed in a suite yet. The job runs once, and is never taken from
the cache. In a loop suite, the task is also verified if necessary, and the patch is graded.`,
		Example: "  assay try sweep.yaml --arm mine\n" +
			"  assay try sweep.yaml --arm codegraph --task Scrutor@c2aa734500 --full",
		Args: arguments(1, 1, "a sweep file"),
		RunE: withSweep(func(ctx context.Context, s *sweep.Sweep) error {
			s.Rehearsal = flags.rehearse
			tools, err := keepArm(s, suite, arm)
			if err != nil {
				return err
			}
			draft, err := a.compileTry(ctx, s, task, &flags)
			if err != nil {
				return err
			}
			if tools != nil {
				draft.Plan.Suites[0].Arms[0].Agent.Tools = tools
			}
			run, err := a.runDraft(ctx, a.local, draft, &flags)
			if err != nil {
				return err
			}
			return a.showTry(context.WithoutCancel(ctx), run)
		}),
	}
	flags.register(cmd)
	flags.registerRehearse(cmd)
	a.output.registerPlain(cmd)
	cmd.Flags().StringVar(&arm, "arm", "", "the arm to try")
	cmd.Flags().StringVar(&task, "task", "", "the task's id, a prefix of it, or its commit (default the first usable task)")
	cmd.Flags().StringVar(&suite, "suite", "", "the suite's name (default the first that lists the arm)")
	_ = cmd.MarkFlagRequired("arm")
	return cmd
}

// compileTry compiles a sweep down to one attempt at one task.
func (a *app) compileTry(ctx context.Context, s *sweep.Sweep, task string, flags *sweepFlags) (*plan.Draft, error) {
	if err := a.checkSweep(s, flags); err != nil {
		return nil, err
	}
	flags.cut = func(p *proto.Plan) error {
		p.Name, p.Attempts = ledger.TryPrefix+p.Name, 1
		return keepTask(p.Suites[0], task)
	}
	return a.compile(ctx, s, flags)
}

// keepArm cuts a sweep down to one rollout of one arm in one suite. For an agent, it returns the built-in tools that it has beside
// the suite's other arms.
func keepArm(s *sweep.Sweep, suite, arm string) (tools []string, _ error) {
	at := max(0, slices.IndexFunc(s.Suites, func(e sweep.Suite) bool {
		return slices.ContainsFunc(e.Arms, func(ref sweep.ArmRef) bool { return ref.Arm == arm || strings.HasPrefix(ref.Arm, arm+"[") })
	}))
	if suite != "" {
		var names []string
		for _, e := range s.Suites {
			names = append(names, cmp.Or(e.Name, e.Suite))
		}
		at = slices.Index(names, suite)
		if at < 0 {
			return nil, fault.Inputf("the sweep has no suite %q; %s", suite, strict.Suggest(suite, names))
		}
	}
	s.Suites, s.Minimums, s.Gates = s.Suites[at:at+1], nil, nil
	if whole, err := plan.Check(s); err == nil { // a fault of another arm must not keep this one from being tried
		tools = suites.ArmNamed(whole.Suites[0], arm).GetAgent().GetTools()
	}
	s.Suites[0].Arms, s.Suites[0].Rollouts = []sweep.ArmRef{{Arm: arm}}, 1
	s.Suites[0].Tasks, s.Suites[0].StopEarly = 0, false
	if s.Suites[0].NewAPI == proto.NewAPIExclude {
		s.Suites[0].NewAPI = proto.NewAPIKeep
	}
	return tools, nil
}

func keepTask(s *proto.Suite, wanted string) error {
	at := slices.IndexFunc(s.Tasks, func(t *proto.Task) bool { return t.Id == wanted })
	matches := func(t *proto.Task) bool {
		return strings.HasPrefix(t.Id, wanted) || strings.HasPrefix(t.Change.GetHead(), wanted)
	}
	if at < 0 {
		at = slices.IndexFunc(s.Tasks, func(t *proto.Task) bool { return matches(t) && t.Skip == nil })
	}
	if at < 0 {
		at = slices.IndexFunc(s.Tasks, matches)
	}
	if at < 0 {
		var ids []string
		for _, t := range s.Tasks {
			ids = append(ids, t.Id)
		}
		return fault.Inputf("suite %s has no task %q; %s", s.Name, wanted, strict.Suggest(wanted, ids))
	}
	s.Tasks = s.Tasks[at : at+1]
	if m := s.Tasks[0].Mutation; m != nil { // it yields the tasks, and one is enough
		m.Mutants, m.Curated = 1, nil
	}
	return nil
}

// showTry prints the arm's own job, which is the first of the run that has an arm.
func (a *app) showTry(ctx context.Context, id string) error {
	jobs, err := ask(ctx, a, api.Jobs, api.RunRef{Run: id})
	var shown *results.Job
	scored := true
	for _, j := range jobs {
		scored = scored && j.Status == proto.Class_CLASS_SCORED.Word()
		if shown == nil || shown.Arm == "" {
			shown = j
		}
	}
	if err == nil && shown != nil {
		err = a.showJob(ctx, shown.Job)
	}
	return cmp.Or(err, exitIncomplete.unless(scored))
}
