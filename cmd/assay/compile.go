package main

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"assay/corpus"
	"assay/internal/fault"
	"assay/internal/git"
	"assay/orchestrator/plan"
	"assay/orchestrator/sweep"
	"assay/proto"
)

// cloneFlags map repositories to local clones.
type cloneFlags struct {
	dirs, pairs []string
}

func (f *cloneFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&f.dirs, "clones", nil, "use the clones in this `folder`, named as their repos, in place of the URLs (also $ASSAY_CLONES)")
	cmd.Flags().StringArrayVar(&f.pairs, "clone", nil, "use a local clone for one repo, as `NAME=PATH`")
}

func (f *cloneFlags) locator() (corpus.Locator, error) {
	dir, err := home()
	if err != nil {
		return corpus.Locator{}, err
	}
	l := corpus.Locator{Mirrors: git.MirrorsIn(dir), Clones: map[string]string{}}
	for _, given := range append(f.dirs, filepath.SplitList(os.Getenv("ASSAY_CLONES"))...) {
		if given, err = filepath.Abs(given); err != nil {
			return l, err
		}
		l.CloneDirs = append(l.CloneDirs, given)
	}
	for _, pair := range f.pairs {
		name, path, ok := strings.Cut(pair, "=")
		if !ok || path == "" {
			return l, fault.Inputf("--clone takes NAME=PATH, not %q; for a folder of clones use --clones", pair)
		}
		if l.Clones[name], err = filepath.Abs(path); err != nil {
			return l, err
		}
	}
	return l, nil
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
}

func (f *sweepFlags) register(cmd *cobra.Command) {
	f.cloneFlags.register(cmd)
	f.workerFlags.register(cmd)
	cmd.ValidArgsFunction = completeSweeps
}

func (f *sweepFlags) registerFresh(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.fresh, "fresh", false, "reuse no outcome of an earlier run")
}

// compile resolves a sweep. It starts no server, so bad input is refused at once.
func (a *app) compile(ctx context.Context, s *sweep.Sweep, f *sweepFlags) (*plan.Draft, error) {
	if err := f.check(); err != nil {
		return nil, err
	}
	locator, err := f.locator()
	if err != nil {
		return nil, err
	}
	a.console.setStatus("reading the corpus…")
	defer a.console.setStatus("")
	s.Rehearsal = f.rehearse
	if f.fewTasks > 0 {
		s.Minimums, s.Gates = nil, nil
	}
	draft, err := plan.Compile(ctx, s, locator)
	if err != nil {
		return nil, err
	}
	draft.Plan.Fresh, draft.Plan.Sandbox, draft.Plan.AssayVersion = f.fresh, f.sandbox, assayVersion()
	if f.sandbox == "" && draft.Plan.PaidArm() != nil {
		draft.Plan.Sandbox = "docker" // or it could fall back to the process sandbox
	}
	a.warnOfMissingTrees(draft.Plan)
	if f.fewTasks > 0 {
		for _, suite := range draft.Plan.Suites {
			keepFewTasks(suite, int(f.fewTasks))
		}
	}
	return draft, nil
}

// warnOfMissingTrees names the first few commits that are absent, since one may be a slip in the corpus.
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
		a.console.sayf("skipping jobs: %s; fetch it, or correct the corpus", cause)
	}
	if len(causes) > shown {
		a.console.sayf("and %d more like these", len(causes)-shown)
	}
}
