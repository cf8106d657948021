package main

import (
	"context"
	"maps"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"assay/corpus"
	"assay/internal/fault"
	"assay/internal/git"
	"assay/internal/local"
	"assay/internal/strict"
	"assay/orchestrator/plan"
	"assay/orchestrator/sweep"
	"assay/proto"
)

// cloneFlags map repositories to local clones.
type cloneFlags struct {
	dirs, pairs []string
}

func (f *cloneFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&f.dirs, "clones", nil,
		"use the clones in this `folder`, matched by name, instead of the URLs (also $ASSAY_CLONES)")
	cmd.Flags().StringArrayVar(&f.pairs, "clone", nil, "use a local clone for one repo, as `NAME=PATH`")
}

func (f *cloneFlags) locator(env local.Env) (corpus.Locator, error) {
	dir, err := env.Home()
	if err != nil {
		return corpus.Locator{}, err
	}
	l := corpus.Locator{Mirrors: git.MirrorsIn(dir), Clones: map[string]string{}}
	for _, given := range append(f.dirs, env.Clones...) {
		given, err = filepath.Abs(given)
		if err != nil {
			return l, err
		}
		l.CloneDirs = append(l.CloneDirs, given)
	}
	for _, pair := range f.pairs {
		name, path, ok := strings.Cut(pair, "=")
		if !ok || path == "" {
			return l, fault.Inputf("--clone takes NAME=PATH, not %q; for a folder of clones use --clones", pair)
		}
		l.Clones[name], err = filepath.Abs(path)
		if err != nil {
			return l, err
		}
	}
	return l, nil
}

// workerFlags configure the worker that a command starts.
type workerFlags struct{ local.Options }

// oneSlot is for a command that has no --slots.
var oneSlot = workerFlags{local.Options{Slots: 1}}

func (f *workerFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.Sandbox, "sandbox", "", "where tools run: `docker|process` (default docker, if it is available)")
	cmd.Flags().IntVar(&f.Slots, "slots", runtime.NumCPU(), "how many jobs run at once")
	_ = cmd.RegisterFlagCompletionFunc("sandbox", cobra.FixedCompletions([]string{"docker", "process"}, cobra.ShellCompDirectiveNoFileComp))
}

const maxSlots = 10_000

func (f *workerFlags) check(env local.Env) error {
	switch {
	case f.Slots < 1 || f.Slots > maxSlots:
		return fault.Inputf("--slots must be from 1 to %d, not %d", maxSlots, f.Slots)
	case f.Sandbox != "" && f.Sandbox != "docker" && f.Sandbox != "process":
		return fault.Inputf("--sandbox must be docker or process, not %q", f.Sandbox)
	}
	_, err := env.Limits()
	return err
}

// sweepFlags are those of the commands that take a sweep.
type sweepFlags struct {
	// fleet leaves the jobs, and so the key, to the workers of the shared pool.
	fleet bool
	cloneFlags
	workerFlags
	fresh, rehearse bool
	// fewTasks is how many tasks of each suite a rehearsal asks; 0 for all.
	fewTasks uint16
	// cut, if set, takes out of the compiled plan what the command will not ask.
	cut func(*proto.Plan) error
	// beforeSubmit, if set, is called once the plan is shipped. It gets no probes if the jobs are the fleet's.
	beforeSubmit func(context.Context, map[string]*proto.Probe) error
}

func (f *sweepFlags) register(cmd *cobra.Command) {
	f.cloneFlags.register(cmd)
	f.workerFlags.register(cmd)
	cmd.ValidArgsFunction = completeSweeps
}

func (f *sweepFlags) registerFresh(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.fresh, "fresh", false, "do not reuse cached results")
}

func parseSweep(name string, text []byte) (*sweep.Sweep, error) {
	doc, err := strict.Parse(name, text)
	if err != nil {
		return nil, err
	}
	return sweep.FromDoc(doc)
}

// checkSweep refuses an invalid sweep or a missing API key, before any repository is cloned.
func (a *app) checkSweep(s *sweep.Sweep, f *sweepFlags) error {
	s.Rehearsal = f.rehearse
	p, err := plan.Check(s)
	if err != nil || f.fleet || a.env.Remote() {
		return err
	}
	return a.env.RequireKey(p)
}

// compile resolves a sweep. It starts no server, so bad input is refused at once.
func (a *app) compile(ctx context.Context, s *sweep.Sweep, f *sweepFlags) (*plan.Draft, error) {
	if err := f.check(a.env); err != nil {
		return nil, err
	}
	locator, err := f.locator(a.env)
	if err != nil {
		return nil, err
	}
	a.setStatus("reading the corpus…")
	defer a.setStatus("")
	s.Rehearsal = f.rehearse
	if f.fewTasks > 0 {
		s.Minimums, s.Gates = nil, nil
	}
	draft, err := plan.Compile(ctx, s, locator)
	if err != nil {
		return nil, err
	}
	draft.Plan.Fresh, draft.Plan.Sandbox, draft.Plan.AssayVersion = f.fresh, local.SandboxFor(draft.Plan, f.Sandbox), assayVersion()
	if f.cut != nil {
		if err := f.cut(draft.Plan); err != nil {
			return nil, err
		}
	}
	a.warnOfMissingTrees(draft.Plan)
	if f.fewTasks > 0 {
		for _, suite := range draft.Plan.Suites {
			keepFewTasks(suite, int(f.fewTasks))
		}
	}
	return draft, nil
}

// warnOfMissingTrees names the first few commits that are absent, since one may be a typo in the corpus.
func (a *app) warnOfMissingTrees(p *proto.Plan) {
	const shown = 5
	causes := map[string]bool{}
	for _, s := range p.Suites {
		for _, t := range s.Tasks {
			if t.Skip.GetReason() == proto.ReasonTreeMissing {
				causes[t.Skip.Detail] = true
			}
		}
	}
	for _, cause := range slices.Sorted(maps.Keys(causes))[:min(shown, len(causes))] {
		a.sayf("skipping jobs: %s; fetch it, or correct the corpus", cause)
	}
	if len(causes) > shown {
		a.sayf("and %d more like these", len(causes)-shown)
	}
}

// withSweep returns the RunE of a command whose argument is a sweep file.
func withSweep(run func(context.Context, *sweep.Sweep) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		s, err := sweep.Load(args[0])
		if err != nil {
			return err
		}
		return run(cmd.Context(), s)
	}
}
